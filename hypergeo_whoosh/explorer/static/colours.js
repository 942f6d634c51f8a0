const oklch = (lightness, chroma, hue, alpha = 1) =>
  `oklch(${lightness.toFixed(3)} ${chroma.toFixed(3)} ${Math.round(hue)} / ${alpha})`;
const tint = (hue, strength) =>
  isDark()
    ? oklch(0.28 + 0.19 * strength, 0.05 + 0.065 * strength, hue)
    : oklch(0.94 - 0.12 * strength, 0.035 + 0.08 * strength, hue);
const ink = (hue) => (isDark() ? oklch(0.82, 0.14, hue) : oklch(0.58, 0.15, hue));
const ramp = (t) =>
  isDark()
    ? oklch(0.3 + 0.38 * t, 0.08 + 0.05 * t, 290 - 125 * t)
    : oklch(0.95 - 0.38 * t, 0.08 + 0.05 * t, 120 + 140 * t);
function glow(heat) {
  const alpha = Math.min(1, 0.35 + 1.2 * heat);
  return isDark()
    ? oklch(0.5 + 0.24 * heat, 0.13 + 0.04 * heat, 35 + 35 * heat, alpha)
    : oklch(0.89 - 0.15 * heat, 0.14 + 0.04 * heat, 90 - 40 * heat, alpha);
}
const neutral = (alpha) => oklch(isDark() ? 0.95 : 0.25, 0.01, 260, alpha);

/** One of sixteen colours: eight hues, light and deep. Those that follow each other differ most. */
function valueColour(number, count, shift = 0) {
  const hue = 255 + 135 * number;
  const deep = count > 8 && number % 2 !== Math.floor(number / 8);
  const lightness = isDark() ? (deep ? 0.4 : 0.6) : deep ? 0.64 : 0.83;
  return oklch(lightness + (isDark() ? shift : -shift), 0.125, hue % 360);
}

/** Spread hues over `count` topics so that those in `pairs` are far apart. */
function huesApart(count, pairs) {
  const hues = range(count).map((i) => Math.round(200 + (360 * i) / count) % 360);
  const gap = ([a, b]) => 180 - Math.abs(Math.abs(hues[a] - hues[b]) - 180);
  const likeness = () => sum(pairs.map((pair) => gap(pair) ** -3));
  const swap = (a, b) => ([hues[a], hues[b]] = [hues[b], hues[a]]);
  for (let before = Infinity, now = likeness(); now < before;) {
    before = now;
    for (const a of range(count))
      for (const b of range(a)) {
        swap(a, b);
        if (likeness() < now) now = likeness();
        else swap(a, b);
      }
  }
  return hues;
}
