/** The map on the screen: it joins a painter, a camera, the labels, the pointer and the keys. */
class MapView {
  marks = {};
  backdrop = document.createElement("canvas");

  constructor({ onOpen, onMove }) {
    this.element = byId("map");
    this.canvas = this.element.querySelector("canvas");
    this.onOpen = onOpen;
    this.camera = new Camera(this.element, () => {
      this.follow();
      onMove();
    });
    followGestures(this.camera, {
      onPoint: (point) => this.rest(this.nodeAt(point)),
      onTap: (point) => this.nodeAt(point) !== null && onOpen(this.nodeAt(point)),
    });
    this.element.onkeydown = (event) => this.press(event);
    this.element.onblur = () => this.rest(null);
    byId("zoom-in").onclick = () => this.zoomBy(1.8);
    byId("zoom-out").onclick = () => this.zoomBy(1 / 1.8);
    byId("zoom-all").onclick = () => this.zoomBy(0);
    new ResizeObserver(() => this.redraw()).observe(this.element);
  }

  show(sheet, shading) {
    this.painter = new Painter(sheet, shading);
    if (sheet !== this.sheet) {
      Object.assign(this, { sheet, marks: {}, cursor: null });
      this.camera.measure(sheet.bounds);
      this.camera.moveTo({ zoom: 1 });
    }
    this.mark(this.marks);
  }

  mark(marks) {
    this.marks = marks;
    if (this.painter) fill(byId("legend"), legendOf(this.painter, marks));
    this.redraw();
  }

  point(nodes) {
    this.marks.pointed = nodes;
    this.redraw(false);
  }

  zoomBy(factor) {
    this.camera.flyTo({ zoom: this.camera.zoom * factor });
  }

  reveal(node) {
    const [x, y] = this.sheet.points[node];
    if (!this.camera.sees([x, y], -0.5)) this.camera.flyTo({ x, y });
  }

  nodeAt(point) {
    if (!point || !this.sheet) return null;
    const node = this.sheet.nearest(point);
    return distance(point, this.sheet.points[node]) < 0.65 && this.sheet.counts[node] ? node : null;
  }

  /** Put the cursor on a node, or on none. */
  rest(node) {
    if (node === this.cursor || !this.sheet) return;
    this.cursor = node;
    this.element.classList.toggle("pointing", node !== null);
    const { sheet, marks } = this;
    const hits = marks.hits ? `${counted(marks.hits.get(node) ?? 0, "hit")} among ` : "";
    const count = node !== null && el("small", {}, hits + counted(sheet.counts[node], sheet.noun));
    fill(byId("tip"), count && [sheet.labelsOf(node).join(" · "), count]);
    this.point(node === null ? null : [node]);
  }

  press(event) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const step = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[
      event.key
    ];
    const factor = { "+": 1.8, "=": 1.8, "-": 1 / 1.8, 0: 0 }[event.key];
    if (step) this.step(step);
    else if (factor !== undefined) this.zoomBy(factor);
    else if (["Enter", " "].includes(event.key) && this.cursor !== null) this.onOpen(this.cursor);
    else return;
    event.preventDefault();
  }

  step([dx, dy]) {
    const { sheet, camera } = this;
    const from = this.cursor ?? this.marks.chosen?.[0];
    const [x, y] = sheet.points[from] ?? [camera.x, camera.y];
    const ahead = sheet.occupied.filter(
      (node) =>
        from === undefined ||
        (sheet.points[node][0] - x) * dx + (sheet.points[node][1] - y) * dy > 0.1,
    );
    if (!ahead.length) return;
    // Aiming at the same column keeps a walk up or down the hexagons from drifting sideways.
    const column = from === undefined || dx ? x + dx : (from % sheet.columns) + 0.25;
    this.rest(sheet.nearest([column, y + dy], ahead));
    this.reveal(this.cursor);
  }

  /** Where painting is slower than a frame, slide the last picture until the camera rests. */
  follow() {
    const slow = this.painted?.milliseconds > 12;
    clearTimeout(this.repaint);
    if (slow) this.repaint = setTimeout(() => this.redraw(), 90);
    this.moved = true;
    this.redraw(!slow);
  }

  redraw(everything = true) {
    this.stale ||= everything;
    this.frame ??= requestAnimationFrame(() => {
      this.frame = null;
      if (this.painter && this.element.clientWidth && this.element.clientHeight) this.draw();
    });
  }

  draw() {
    const { camera, painter, marks } = this;
    const cleared = (canvas) => {
      canvas.width = Math.ceil(camera.width * devicePixelRatio);
      canvas.height = Math.ceil(camera.height * devicePixelRatio);
      return canvas.getContext("2d");
    };
    const aimed = (context) => {
      const [scale, x, y] = [camera.scale, ...camera.toScreen([0, 0])].map(
        (n) => n * devicePixelRatio,
      );
      context.setTransform(scale, 0, 0, scale, x, y);
      return context;
    };
    if (this.stale) {
      const start = performance.now();
      camera.measure();
      painter.paint(aimed(cleared(this.backdrop)), camera, marks);
      const size = [this.backdrop.width, this.backdrop.height].map(
        (n) => n / devicePixelRatio / camera.scale,
      );
      this.painted = {
        place: [...camera.toSheet([0, 0]), ...size],
        milliseconds: performance.now() - start,
      };
    }
    if (this.stale || this.moved) fill(byId("labels"), letter(this.sheet, camera, marks));
    this.stale = this.moved = false;
    const context = aimed(cleared(this.canvas));
    context.drawImage(this.backdrop, ...this.painted.place);
    painter.paintMarks(context, camera, marks);
    if (this.cursor !== null) this.placeTip(byId("tip"));
  }

  placeTip(tip) {
    const { camera } = this;
    const [x, y] = camera.toScreen(this.sheet.points[this.cursor]);
    const reach = 0.58 * camera.scale + 6;
    const above = y - reach - tip.offsetHeight;
    const left = clamp(x - tip.offsetWidth / 2, 4, camera.width - tip.offsetWidth - 4);
    tip.style.translate = `${left}px ${above < 4 ? y + reach : above}px`;
  }
}
