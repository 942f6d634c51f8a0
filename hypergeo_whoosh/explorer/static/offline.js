function unpacked(base64) {
  const text = atob(base64);
  const packed = new Uint8Array(text.length).map((_, i) => text.charCodeAt(i));
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream);
}

/** The page's source when it is a file: the answers of the JSON API, from what the file holds. */
async function openSource(data) {
  const [PAGE, SNIPPET, LEAD_IN] = [20, 200, 50];
  const { map, version } = data;
  const contents = await unpacked(data.contents).json();
  const bytes = new Uint8Array(await unpacked(data.arrays).arrayBuffer());
  const words = new WordList(contents.words, bytes);
  const { ids, titles, links, shown, texts } = contents;
  // The documents lie in the order of their nodes.
  const nodes = map.counts.flatMap((count, node) => Array(count).fill(node));
  const members = Map.groupBy(range(nodes.length), (id) => nodes[id]);

  /** Cut a text into what comes before, at and after the place where most `found` words meet. */
  function excerpt(text, found = new Set()) {
    const marks = found.size
      ? [...words.read(text)].filter(({ word }) => found.has(words.families[word]))
      : [];
    const worth = marks.map(({ start }, i) => {
      const near = marks.slice(i, i + 20).filter(({ end }) => end - start < SNIPPET - LEAD_IN);
      return new Set(near.map(({ word }) => words.families[word])).size;
    });
    const first = marks[worth.indexOf(largest(worth))]?.start ?? 0;
    const space = (from, to) => Math.min(to, text.indexOf(" ", from) + 1 || to);
    const start = first > LEAD_IN ? space(first - LEAD_IN, first) : 0;
    const end = space(start + SNIPPET, Math.min(text.length, start + SNIPPET + LEAD_IN));
    const pieces = (from, to) => {
      const inside = marks.filter((mark) => mark.start >= from && mark.end <= to);
      const cuts = [from, ...inside.flatMap((mark) => [mark.start, mark.end]), to];
      return cuts.slice(1).map((cut, i) => text.slice(cuts[i], cut));
    };
    return {
      before: pieces(0, start),
      passage: pieces(start, end),
      after: pieces(end, text.length),
    };
  }

  function snippet(text, found) {
    const { before, passage, after } = excerpt(text, found);
    if (before.join("")) passage[0] = `… ${passage[0]}`;
    if (after.join("")) passage[passage.length - 1] += "…";
    return passage;
  }

  const card = (id, found) => ({
    id: ids[id],
    node: nodes[id],
    title: titles[id],
    link: links[id] == null ? null : contents.linkPrefix + links[id],
    snippet: texts[id] ? snippet(texts[id], found) : null,
    fields: shown[id],
  });
  const page = (listed, offset = 0, found) => ({
    total: listed.length,
    documents: listed.slice(offset, offset + PAGE).map((id) => card(id, found)),
  });
  const ranked = (scores) => [...scores.keys()].sort((a, b) => scores.get(b) - scores.get(a));
  const lights = (listed, scoreOf) =>
    [...Map.groupBy(listed, (id) => nodes[id])].map(([node, hits]) => ({
      node,
      hits: hits.length,
      score: sum(hits.map(scoreOf)),
    }));

  function numberOf(id) {
    if (!ids.includes(id)) throw new Error("There is no such document on this map.");
    return ids.indexOf(id);
  }

  let titleWords; // Of each document, made when the list first lacks a word.
  function inTitles(text) {
    titleWords ??= titles.map((title, id) =>
      fold([title, ...Object.values(shown[id] ?? {})].join(" ")).match(LETTERS),
    );
    const wanted = fold(text);
    return range(titles.length).filter((id) => titleWords[id]?.includes(wanted));
  }

  return {
    version,
    labels: () => map,
    wordMap: () => contents.wordMap,
    field: (name) => contents.shadings[name],
    node: (node, offset) => page(members.get(node) ?? [], offset),
    locate: (text) => ({ node: words.locate(text, map.counts.length) }),
    word: (text) => ({ category: words.categories[words.find(lower(text))] ?? null, related: [] }),

    region(region, offset) {
      const depth = (id) => (id - members.get(nodes[id])[0]) / map.counts[nodes[id]];
      const listed = region.nodes.flatMap((node) => members.get(node));
      return page(
        listed.sort((a, b) => depth(a) - depth(b)),
        offset,
      );
    },

    search(asked, node, offset) {
      const { scores, found, ...answer } = searchFile(words, inTitles, asked);
      const hits = ranked(scores);
      const listed = hits.filter((id) => node === null || nodes[id] === node);
      const lit = lights(hits, (id) => (scores.get(id) / scores.get(hits[0])) ** 3);
      return { ...answer, ...page(listed, offset, found), nodes: lit, related: {} };
    },

    read(id, asked) {
      const [number, found] = [
        numberOf(id),
        asked ? searchFile(words, inTitles, asked).found : undefined,
      ];
      const parts = excerpt(texts[number] ?? "", found);
      const whole = { before: [], passage: [], after: [texts[number]] };
      return { document: card(number), ...(parts.passage.length > 1 ? parts : whole) };
    },

    similar(id) {
      const listed = contents.similar[numberOf(id)];
      return { document: card(numberOf(id)), ...page(listed), nodes: lights(listed, () => 1) };
    },

    category(node, offset) {
      const own = words.numbers.filter(
        (word) => words.leads[word] && words.categories[word] === node,
      );
      own.sort((a, b) => words.sizes[b] - words.sizes[a]);
      const scores = new Map();
      for (const { id, score, holds } of own.flatMap((word) => words.hits(word)))
        if (holds) scores.set(id, (scores.get(id) ?? 0) + score);
      const listed = page(ranked(scores), offset, new Set(own));
      return { words: own.map((word) => words.textOf(word)), ...listed };
    },
  };
}
