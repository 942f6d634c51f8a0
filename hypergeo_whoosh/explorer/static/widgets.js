// The pieces that the panel is made of.

const heading = (labels, fallback) => el("h2", {}, capital(labels.join(" · ")) || fallback);
const section = (title, content) => content && [el("h3", {}, title), content];
const back = (text, view) => el("a", { class: "back", href: hrefTo(view) }, `← ${text}`);
const chips = (items) => items.length > 0 && el("div", { class: "chips" }, items);
const topicName = (region) => capital(region.labels[0] ?? `topic ${region.number + 1}`);
const notice = (content) => el("p", { class: "notice", role: "note" }, content);
const nodeName = (sheet, node) =>
  sheet.labelsOf(node).slice(0, 2).join(" · ") || sheet.topicOf(node)?.labels[0] || `Node ${node}`;
/** A text's pieces are plain and matched in turn. */
const marked = (pieces) => pieces.map((piece, i) => (i % 2 ? el("mark", {}, piece) : piece));

// An address gives a place by a node, which only training changes, and by its name.
const toTopic = ({ depth, anchor, labels }) => ({ topic: `${depth}.${anchor}`, name: labels[0] });
const toNode = (sheet, node) => ({ node, name: sheet.labelsOf(node)[0] });

/** Attributes that outline some nodes on the map while an element has the pointer or the focus. */
function pointing(nodes) {
  const [on, off] = [() => mapView.point(nodes), () => mapView.point(null)];
  return { onpointerenter: on, onpointerleave: off, onfocus: on, onblur: off };
}

function topicList(sheet, regions) {
  const row = (region) =>
    el(
      "a",
      { href: hrefTo(toTopic(region)), ...pointing(region.land) },
      swatch(sheet.hueOf(region.nodes[0])),
      el(
        "div",
        {},
        el("b", {}, topicName(region)),
        el("small", {}, region.labels.slice(1).join(" · ")),
      ),
      el("small", {}, region.count.toLocaleString("en")),
    );
  return (
    regions.length > 0 &&
    el(
      "ol",
      { class: "topics" },
      regions.map((region) => el("li", {}, row(region))),
    )
  );
}

function nodeChips(sheet, nodes) {
  return chips(
    nodes.map((node) =>
      el("a", { href: hrefTo(toNode(sheet, node)), ...pointing([node]) }, nodeName(sheet, node)),
    ),
  );
}

/** The title opens the reader if the page has the text, and otherwise the document's own link. */
function documentItem({ id, node, title, link, snippet, heading, fields }, asked) {
  const href = snippet ? hrefTo({ view: null, read: id, ...asked }) : link;
  const place = hrefTo({ view: null, ...toNode(documentMap, node) });
  return el(
    "li",
    mapView.sheet === documentMap ? pointing([node]) : {},
    el(href ? "a" : "span", { class: "title", href, dir: "auto" }, title),
    heading && heading !== title && el("small", { dir: "auto" }, ` › ${heading}`),
    snippet && el("p", { dir: "auto" }, marked(snippet)),
    Object.entries(fields ?? {}).map(([name, value]) =>
      el("p", { dir: "auto" }, `${name}: ${value}`),
    ),
    el(
      "div",
      {},
      swatch(documentMap.hueOf(node)),
      el("a", { href: place }, nodeName(documentMap, node)),
      snippet && link && el("a", { class: "original", href: link }, "Original ↗"),
      el("a", { class: "like", href: hrefTo({ view: null, like: id }) }, "More like this"),
    ),
  );
}

/** Ask `more(offset)` for a list's first page, or for as much as the visitor had unfolded. */
async function paged(more) {
  const { listed = 0 } = remembered();
  const page = { ...(await more(0)), more };
  while (page.documents.length < Math.min(listed, page.total)) {
    const { documents } = await more(page.documents.length);
    if (!documents.length) break;
    page.documents.push(...documents);
  }
  return page;
}

/** A page of documents, and a button that asks for the next. `asked` is the query that found them. */
function documentList({ total, documents, more }, asked) {
  const item = (card) => documentItem(card, asked);
  const list = el("ol", { class: "documents" }, documents.map(item));
  const button = el("button", { class: "action" }, "Show more");
  button.hidden = !more || documents.length >= total;
  button.onclick = async () => {
    button.disabled = true;
    try {
      const items = (await more(list.children.length)).documents.map(item);
      list.append(...items);
      button.textContent = "Show more";
      button.hidden = !items.length || list.children.length >= total;
      items[0]?.querySelector("a").focus();
      rememberPlace();
      if (isOutdated()) render(); // The pages are of different commits.
    } catch (error) {
      button.textContent = `${error.message} Try again`;
    }
    button.disabled = false;
  };
  return documents.length > 0 && [list, button];
}

const RELATIVES_SHOWN = 3;
const unfolded = new Set(); // The typed words that show all of their relatives.

/** A row of switches for each typed word's relatives, and one for those that are switched off. */
function relatedWords(related, without) {
  const button = (text, attributes, act) =>
    el(
      "button",
      {
        ...attributes,
        onclick() {
          act();
          render();
        },
      },
      text,
    );
  const toggle = (word) => {
    const off = without.includes(word);
    const next = off ? without.filter((other) => other !== word) : [...without, word];
    return button(word, { "aria-pressed": !off, "data-focus": word }, () => amend({ off: next }));
  };
  const rows = Object.entries(related).map(([typed, all]) => {
    const shown = unfolded.has(typed) ? all : all.slice(0, RELATIVES_SHOWN);
    const rest = all.slice(shown.length);
    const about = { "aria-label": `More words for ${typed}`, "data-focus": rest[0]?.word };
    const more = rest.length > 0 && button(`+${rest.length}`, about, () => unfolded.add(typed));
    return chips([el("b", {}, typed), shown.map(({ word }) => toggle(word)), more]);
  });
  if (without.length) rows.push(chips([el("b", {}, "Switched off"), without.map(toggle)]));
  return rows.length > 0 && rows;
}
