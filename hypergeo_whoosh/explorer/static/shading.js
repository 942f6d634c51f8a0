// A shading gives each node a `fill`, its dots an `ink`, each topic a `shore`, and has a `legend`.

const grey = () => neutral(0.16);
const blank = () => neutral(0.035);

/** Scale values to 0..1 between their 3rd and 97th percentiles, so that outliers flatten nothing. */
function scaled(values, nodes) {
  const sorted = nodes.map((node) => values[node]).sort((a, b) => a - b);
  const [low, high] = [0.03, 0.97].map((share) => sorted[Math.round(share * (sorted.length - 1))]);
  return {
    low,
    high,
    below: sorted[0] < low,
    above: sorted.at(-1) > high,
    at: (node) => (high > low ? clamp((values[node] - low) / (high - low), 0, 1) : 0.5),
  };
}

const keyTo = (colour, text) =>
  el("span", {}, el("i", { class: "swatch", style: `background:${colour}` }), el("bdi", {}, text));

function scaleKey(colourAt, [from, to], unit) {
  const colours = range(6).map((i) => colourAt(i / 5));
  const bar = el("i", { class: "ramp", style: `background:linear-gradient(90deg,${colours})` });
  return el("span", {}, el("bdi", {}, unit), from, bar, to);
}

/** Write a scale's ends with no more digits than tell them apart. Years get no separator. */
function endsOf({ low = 0, high = 0, below, above }, dates) {
  const digits = clamp(1 - Math.floor(Math.log10(high - low || 1)), 0, 8);
  const years = low >= 1000 && high < 2200;
  const options = { maximumFractionDigits: years ? Number(high - low < 3) : digits };
  const number = (value) => value.toLocaleString("en", { ...options, useGrouping: !years });
  const month = (year) =>
    `${Math.floor(year)}-${`${Math.floor((year % 1) * 12) + 1}`.padStart(2, 0)}`;
  const write = dates ? month : number;
  return [(below ? "≤ " : "") + write(low), (above ? "≥ " : "") + write(high)];
}

function byTopic(sheet) {
  const density = scaled(sheet.counts, sheet.occupied);
  const depth = (share) => 0.12 + 0.88 * share ** 0.8;
  const hues = sheet.topics.slice(0, 3).map(({ hue }) => swatch(hue));
  return {
    fill: (node) => tint(sheet.hueOf(node), depth(density.at(node))),
    ink: (node) => ink(sheet.hueOf(node)),
    shore: (topic) => ink(topic.hue),
    legend: [
      el("span", {}, hues, "a hue for each topic"),
      scaleKey(
        (t) => tint(sheet.hueOf(sheet.occupied[0]), depth(t)),
        endsOf(density),
        `${sheet.noun}s in a node:`,
      ),
    ],
  };
}

function byNumber(sheet, values, unit, { ends, dates } = {}) {
  const known = sheet.occupied.filter((node) => values[node] != null);
  const scale = scaled(values, known);
  return {
    fill: (node) => (values[node] == null ? grey() : ramp(scale.at(node))),
    ink: () => neutral(0.4),
    shore: () => neutral(0.35),
    legend: [
      scaleKey(ramp, ends ?? endsOf(scale, dates), `${unit}:`),
      known.length < sheet.occupied.length && keyTo(grey(), "no value"),
    ],
  };
}

/** `tallies[node]` lists [value, documents], commonest first; `values` names the values. */
function byValue(sheet, { values, others, tallies }, name) {
  const rest = (node) => sheet.counts[node] - sum(tallies[node].map(([, count]) => count));
  return {
    fill(node) {
      const [value, count] = tallies[node][0] ?? [];
      return count ? valueColour(value, values.length) : grey();
    },
    ink(node, share) {
      let left = share * sheet.counts[node];
      const tally = tallies[node].find(([, count]) => (left -= count) < 0);
      return tally ? valueColour(tally[0], values.length, 0.22) : neutral(0.4);
    },
    shore: () => neutral(0.3),
    legend: [
      el("span", {}, el("bdi", {}, `commonest ${name}:`)),
      values.map((value, i) => keyTo(valueColour(i, values.length), value)),
      sheet.occupied.some(rest) && keyTo(grey(), others ? `${others} others, or none` : "no value"),
    ],
  };
}

function shadingOf(sheet, shade, field) {
  const name = shade.replace("field:", "");
  if (field?.means) return byNumber(sheet, field.means, `mean ${name}`, field);
  if (field) return byValue(sheet, field, name);
  if (shade === "density") return byNumber(sheet, sheet.counts, `${sheet.noun}s in a node`);
  if (shade !== "distance") return byTopic(sheet);
  return byNumber(sheet, sheet.distances, "neighbours", { ends: ["alike", "far apart"] });
}

/** What every colour on the map stands for. A search paints over the shading. */
function legendOf({ sheet, shading, perDot }, { lit, matches = "hits" }) {
  const dot = perDot > 1 ? counted(perDot, sheet.noun) : `a ${sheet.noun}`;
  return [
    lit
      ? [scaleKey(glow, ["weak", "strong"], `${matches}:`), keyTo(neutral(0.08), "faded: none")]
      : shading.legend,
    !lit && sheet.occupied.length < sheet.nodes.length && keyTo(blank(), "empty"),
    el("span", {}, `• ${dot}`),
  ];
}
