const MOST_DOTS = 14000; // More would not stay smooth on a phone.
const MOST_DOTS_IN_A_NODE = 150;
const WARM = 0.15; // The heat from which a lit node stands out.

/** Paints a sheet on a canvas: topics as islands, nodes as cells, and what they hold as dots. */
class Painter {
  constructor(sheet, shading) {
    Object.assign(this, { sheet, shading });
    const crowd = scaled(sheet.counts, sheet.occupied).high ?? 1;
    this.perDot = Math.ceil(
      Math.max(sum(sheet.counts) / MOST_DOTS, crowd / MOST_DOTS_IN_A_NODE, 1),
    );
    this.spacing = 0.39 / Math.sqrt(Math.max((0.8 * crowd) / this.perDot, 8));
    this.gap = Math.min(0.17, 0.02 + sheet.columns / 330);
    this.shores = sheet.topics.map(
      (topic) => (topic.shore ??= sheet.outline(topic.land, this.gap)),
    );
    this.fills = sheet.nodes.map((node) => (sheet.counts[node] ? shading.fill(node) : blank()));
    this.dots = sheet.nodes.map((node) => this.dotsOf(node));
  }

  /** Lay a node's dots out as the seeds of a sunflower, as [colour, [[x, y], ...]] for each ink. */
  dotsOf(node) {
    const [x, y] = this.sheet.points[node];
    const count = Math.ceil(this.sheet.counts[node] / this.perDot);
    const spacing = Math.min(this.spacing, 0.39 / Math.sqrt(count));
    const dots = range(count).map((i) => {
      const [reach, angle] = [spacing * Math.sqrt(count > 1 ? i + 0.5 : 0), 2.39996 * i + node];
      return [x + reach * Math.cos(angle), y + reach * Math.sin(angle)];
    });
    return [...Map.groupBy(dots, (_, i) => this.shading.ink(node, (i + 0.5) / count))];
  }

  /** `marks` holds what to stress: `lit` (node to 0..1), `chosen` and `pointed` (nodes), `pin`. */
  paint(context, camera, marks) {
    const { sheet } = this;
    const pixel = 1 / camera.scale;
    const sea = getComputedStyle(document.body).getPropertyValue("--sea");
    const seen = (node) => camera.sees(sheet.points[node], 1);
    const stroke = (path, colour, width) => {
      Object.assign(context, { strokeStyle: colour, lineWidth: width * pixel, lineJoin: "round" });
      context.stroke(path);
    };
    context.fillStyle = blank();
    for (const node of sheet.nodes)
      if (!sheet.topicOf(node) && seen(node)) this.cell(context, node, 0.44);

    sheet.topics.forEach((topic, i) => {
      const nodes = topic.land.filter(seen);
      if (!nodes.length) return;
      const [shore, colour] = [this.shores[i], this.shading.shore(topic)];
      context.save();
      context.clip(shore, "evenodd");
      for (const node of nodes) this.paintNode(context, node, pixel, marks.lit);
      context.globalAlpha = 1;
      for (const part of sheet.regions[1] ?? []) {
        if (sheet.topicOf(part.nodes[0]) !== topic) continue;
        part.shore ??= sheet.outline(part.land, 0);
        stroke(part.shore, sea, clamp(camera.scale / 14, 1, 5));
      }
      // Wide, faint strokes inside the clip make the shore glow, at a fraction of a blur's cost.
      context.globalAlpha = marks.lit ? 0.02 : 0.05;
      for (const width of [6, 13, 22])
        stroke(shore, colour, width * Math.min(1, camera.scale / 60));
      context.restore();
      context.globalAlpha = marks.lit ? 0.35 : 0.85;
      stroke(shore, colour, 1.2);
      context.globalAlpha = 1;
    });
  }

  paintNode(context, node, pixel, lit) {
    const size = 0.5 - Math.min(0.6 * pixel, 0.02);
    const opacity = lit ? 0.2 : 1;
    const heat = lit?.get(node) ?? 0;
    Object.assign(context, { globalAlpha: opacity, fillStyle: this.fills[node] });
    if (lit?.has(node)) {
      Object.assign(context, { globalAlpha: 1, fillStyle: glow(heat) });
    }
    this.cell(context, node, size);
    const radius = Math.min(0.36 * this.spacing, 1.2 * pixel + 1 / 60);
    if (radius < 0.3 * pixel) return;
    context.globalAlpha = heat > WARM ? 0.6 : 0.8 * opacity;
    for (const [colour, dots] of this.dots[node]) {
      context.fillStyle = heat > WARM ? neutral(1) : colour;
      paintDots(context, dots, radius, pixel);
    }
  }

  /** What changes as the pointer moves is painted apart, over a copy of the rest. */
  paintMarks(context, camera, { chosen, pointed, pin }) {
    context.lineJoin = "round";
    for (const [nodes, alpha] of [
      [pointed, 0.6],
      [chosen, 1],
    ]) {
      Object.assign(context, { strokeStyle: neutral(alpha), lineWidth: 2.5 / camera.scale });
      if (nodes) context.stroke(this.sheet.outline(nodes, 0.02));
    }
    if (pin == null) return;
    const [x, y] = this.sheet.points[pin];
    context.translate(x, y - 0.25);
    context.scale(1 / camera.scale, 1 / camera.scale);
    const shape = new Path2D("M0 0C-4-8-11-13-11-21a11 11 0 0 1 22 0C11-13 4-8 0 0z");
    Object.assign(context, { fillStyle: "#f0462d", strokeStyle: "#fff", lineWidth: 2 });
    context.fill(shape);
    context.stroke(shape);
    context.fillStyle = "#fff";
    paintDots(context, [[0, -21]], 4, 1);
  }

  cell(context, node, size) {
    const [x, y] = this.sheet.points[node];
    context.beginPath();
    for (const [dx, dy] of this.sheet.corners) context.lineTo(x + 2 * size * dx, y + 2 * size * dy);
    context.fill();
  }
}

function paintDots(context, dots, radius, pixel) {
  if (radius < 1.1 * pixel) {
    // Too small to look round, and squares are much quicker.
    for (const [x, y] of dots) context.fillRect(x - radius, y - radius, 1.8 * radius, 1.8 * radius);
    return;
  }
  context.beginPath();
  for (const [x, y] of dots) {
    context.moveTo(x + radius, y);
    context.arc(x, y, radius, 0, 2 * Math.PI);
  }
  context.fill();
}
