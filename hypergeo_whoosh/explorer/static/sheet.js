/** One map's geometry, in units of the distance between neighbours, and its nested regions. */
class Sheet {
  constructor(data, noun) {
    Object.assign(this, data, { noun });
    const { rows, columns, hexagonal, counts } = data;
    const sides = hexagonal ? 6 : 4;
    const radius = 0.5 / Math.cos(Math.PI / sides);
    this.corners = range(sides).map((i) => {
      const angle = ((2 * i + 1) * Math.PI) / sides;
      return [radius * Math.cos(angle), radius * Math.sin(angle)];
    });
    this.nodes = range(rows * columns);
    this.points = this.nodes.map((node) => {
      const row = Math.floor(node / columns);
      const column = node % columns;
      return hexagonal ? [column + (row % 2) / 2, row * Math.sqrt(0.75)] : [column, row];
    });
    this.occupied = this.nodes.filter((node) => counts[node]);
    this.bounds = this.boundsOf(this.nodes);
    this.regions = data.levels.map((level, depth) =>
      range(largest(level) + 1).map((number) => this.region(depth, number)),
    );
    this.topics = this.regions[0];

    // Topics get hues far apart if they touch on the map, or follow each other in the list.
    const top = this.levels[0];
    const listed = this.topics.slice(1).map(({ number }) => [number - 1, number]);
    const touching = this.nodes.flatMap((node) =>
      [1, columns - 1, columns, columns + 1]
        .map((step) => node + step)
        .filter((other) => top[node] >= 0 && top[other] >= 0 && top[other] !== top[node])
        .filter((other) => distance(this.points[node], this.points[other]) < 1.01)
        .map((other) => [top[node], top[other]].sort((a, b) => a - b)),
    );
    const pairs = [...Map.groupBy([...touching, ...listed], String).values()].map(([pair]) => pair);
    huesApart(this.topics.length, pairs).forEach((hue, i) => (this.topics[i].hue = hue));
  }

  region(depth, number) {
    const land = this.nodes.filter((node) => this.levels[depth][node] === number);
    const nodes = land.filter((node) => this.counts[node]);
    const count = sum(nodes.map((node) => this.counts[node]));
    let point = [0, 1].map((axis) => sum(land.map((n) => this.points[n][axis])) / land.length);
    // The centre of a crescent lies outside it.
    const nearest = this.nearest(point, land);
    if (distance(point, this.points[nearest]) > 0.6) point = this.points[nearest];
    const labels = () => this.labels.regions[depth]?.[number] ?? []; // The finer ones come later.
    return {
      depth,
      number,
      land,
      nodes,
      count,
      point,
      anchor: nodes.reduce((a, b) => (this.counts[b] > this.counts[a] ? b : a)),
      get labels() {
        return labels();
      },
    };
  }

  topicOf(node) {
    return this.topics[this.levels[0][node]];
  }

  hueOf(node) {
    return this.topicOf(node)?.hue ?? 260;
  }

  labelsOf(node) {
    return this.labels.nodes?.[node] ?? [];
  }

  boundsOf(nodes) {
    const [xs, ys] = [0, 1].map((axis) => nodes.map((node) => this.points[node][axis]));
    const [left, top] = [xs, ys].map((values) => -largest(values.map((value) => -value)));
    const [right, bottom] = [xs, ys].map(largest);
    const [width, height] = [right - left + 1.1, bottom - top + 1.25];
    return { x: (left + right) / 2, y: (top + bottom) / 2, width, height };
  }

  nearest(point, nodes = this.nodes) {
    const gap = (node) => distance(point, this.points[node]);
    return nodes.reduce((best, node) => (gap(node) < gap(best) ? node : best));
  }

  neighbours(node) {
    const gap = (other) => distance(this.points[node], this.points[other]);
    return this.occupied.filter((other) => other !== node && gap(other) < 1.01);
  }

  /** The shore of a set of nodes, drawn `inset` inside their edges, with rounded corners. */
  outline(nodes, inset) {
    const key = ([x, y]) => `${Math.round(x * 8)},${Math.round(y * 64 + 0.01)}`;
    const edges = new Map();
    for (const node of nodes) {
      const [x, y] = this.points[node];
      const ring = this.corners.map(([dx, dy]) => [x + dx, y + dy]);
      ring.forEach((from, i) => {
        const to = ring[(i + 1) % ring.length];
        // Two nodes of the set walk their shared edge in opposite directions.
        if (!edges.delete(`${key(to)} ${key(from)}`))
          edges.set(`${key(from)} ${key(to)}`, [from, to]);
      });
    }
    const leaving = Map.groupBy(edges.values(), ([from]) => key(from));
    const path = new Path2D();
    for (const unwalked of leaving.values()) {
      const loop = [];
      for (let edge = unwalked.pop(); edge; edge = leaving.get(key(edge[1])).pop())
        loop.push(edge[0]);
      if (loop.length) addShore(path, loop, inset);
    }
    return path;
  }
}

const distance = (a, b) => Math.sqrt((a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2);

function addShore(path, loop, inset) {
  const inward = (a, b) => [(a[1] - b[1]) / distance(a, b), (b[0] - a[0]) / distance(a, b)];
  const corners = loop.map((corner, i) => {
    const [u, v] = [inward(loop.at(i - 1), corner), inward(corner, loop[(i + 1) % loop.length])];
    const reach = inset / (1 + u[0] * v[0] + u[1] * v[1]);
    return [corner[0] + reach * (u[0] + v[0]), corner[1] + reach * (u[1] + v[1])];
  });
  const towards = (a, b) => [0.8 * a[0] + 0.2 * b[0], 0.8 * a[1] + 0.2 * b[1]];
  corners.forEach((corner, i) => {
    path[i ? "lineTo" : "moveTo"](...towards(corner, corners.at(i - 1)));
    path.quadraticCurveTo(...corner, ...towards(corner, corners[(i + 1) % corners.length]));
  });
  path.closePath();
}
