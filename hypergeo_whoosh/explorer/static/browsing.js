// Each view gives the `panel`'s content, the `marks` on the map, and perhaps nodes to `frame` or
// the `reader`'s content. These are the views of the maps' own parts.

function homeView(sheet) {
  const total = sum(sheet.counts);
  const about =
    sheet === documentMap
      ? "Similar documents lie close together."
      : "Words that are used alike share a node.";
  const summary = total
    ? `${counted(total, sheet.noun)}. ${about}`
    : `There are no ${sheet.noun}s to show.`;
  return { panel: [el("p", {}, summary), section("Topics", topicList(sheet, sheet.topics))] };
}

async function regionView(sheet, region, name) {
  const { depth, nodes } = region;
  const parent = sheet.regions[depth - 1]?.[sheet.levels[depth - 1][nodes[0]]];
  const parts = sheet.regions[depth + 1]?.filter((part) => nodes.includes(part.nodes[0])) ?? [];
  const fullest = [...nodes].sort((a, b) => sheet.counts[b] - sheet.counts[a]);
  const page = sheet === documentMap && (await paged((offset) => source.region(region, offset)));
  const renamed = name && fold(name) !== fold(topicName(region));
  return {
    frame: region.land,
    marks: { chosen: region.land },
    panel: [
      parent ? back(topicName(parent), toTopic(parent)) : back("All topics"),
      renamed && notice(`The map has changed. “${name}” was here.`),
      heading(page.labels ?? region.labels, topicName(region)),
      el("p", {}, counted(page.total ?? region.count, sheet.noun)),
      section(
        "Within it",
        parts.length > 1 ? topicList(sheet, parts) : nodeChips(sheet, fullest.slice(0, 8)),
      ),
      page && section("Typical documents", documentList(page)),
    ],
  };
}

function backToTopic(sheet, node) {
  const topic = sheet.topicOf(node);
  return topic ? back(topicName(topic), toTopic(topic)) : back("All topics");
}

async function nodeView(node, pinned) {
  const page = await paged((offset) => source.node(node, offset));
  return {
    marks: { chosen: [node], pin: pinned ? node : null },
    panel: [
      backToTopic(documentMap, node),
      pinned && el("h3", {}, "The text lands here"),
      heading(page.labels ?? documentMap.labelsOf(node), `Node ${node}`),
      el("p", {}, `${counted(page.total, "document")}, the most typical first`),
      documentList(page),
      section("Neighbours", nodeChips(documentMap, documentMap.neighbours(node))),
    ],
  };
}

async function categoryView(sheet, node, word, related = []) {
  const page = await paged((offset) => source.category(node, offset));
  const link = (text) =>
    el("a", { href: hrefTo({ word: text }), "aria-current": text === word }, text);
  const [x, y] = sheet.points[node];
  return {
    frame: word && sheet.nodes.filter((other) => distance([x, y], sheet.points[other]) < 2.5),
    marks: { chosen: [node], caption: word },
    panel: [
      backToTopic(sheet, node),
      heading(word ? [word] : page.words.slice(0, 3), `Node ${node}`),
      word &&
        el(
          "a",
          { class: "back", href: hrefTo({ view: null, q: word }) },
          "Search the documents for it →",
        ),
      section("Words on this node", chips(page.words.map(link))),
      section("Related in searches", chips(related.map((relative) => link(relative.word)))),
      section("Neighbours", nodeChips(sheet, sheet.neighbours(node))),
      section(`${counted(page.total, "document")} with this node's words`, documentList(page)),
    ],
  };
}

async function wordView(sheet, word) {
  const { category, related } = await source.word(word);
  if (category === null) throw new Error(`“${word}” is not on the word map.`);
  return categoryView(sheet, category, word, related);
}

/** The topic that has this name now, or else the one around the node that it was given by. */
function topicAt(sheet, topic, name) {
  const [wanted, anchor] = topic.split(".").map(Number);
  const depth = Math.min(wanted, sheet.levels.length - 1);
  const around = sheet.regions[depth]?.[sheet.levels[depth][anchor]];
  const named = (region) => region && name && fold(topicName(region)) === fold(name);
  return [around, ...(sheet.regions[depth] ?? [])].find(named) ?? around;
}

async function viewAt(parameters, sheet) {
  const get = (name) => parameters.get(name) || null;
  const node =
    /^\d+$/.test(get("node")) && get("node") < sheet.nodes.length ? Number(get("node")) : null;
  if (sheet === documentMap && (node !== null || get("topic"))) await labelled();
  const region = get("topic") && topicAt(sheet, get("topic"), get("name"));
  if (region) return regionView(sheet, region, get("name"));
  if (get("topic")) news = notice("That topic is no longer on the map.");
  if (sheet !== documentMap) {
    if (get("word")) return wordView(sheet, get("word"));
    return node === null ? homeView(sheet) : categoryView(sheet, node);
  }
  const asked = askedIn(parameters);
  if (get("read")) return readerView(get("read"), asked);
  if (asked) return searchView(asked, node);
  if (get("like")) return similarView(get("like"));
  if (get("paste")) return pasteView();
  return node === null ? homeView(sheet) : nodeView(node, get("pin"));
}
