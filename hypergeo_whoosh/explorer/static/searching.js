// The views of a search, of similar documents, of one document's text and of a pasted text.

/** How bright each node is, and how many hits it has. */
function lightsOf(nodes) {
  const most = largest(nodes.map(({ score }) => score)) || 1;
  return {
    lit: new Map(nodes.map(({ node, score }) => [node, Math.max(0, score / most) ** 0.7])),
    hits: new Map(nodes.map(({ node, hits }) => [node, hits])),
  };
}

/** The parts of an address that make up its query. */
function askedIn(parameters) {
  const [q, prefix, typos] = ["q", "prefix", "typos"].map((name) => parameters.get(name));
  return q?.trim() ? { q, prefix, typos, off: parameters.getAll("off") } : null;
}

function completionList(completions = []) {
  const link = (q) => el("a", { href: hrefTo({ q }), dir: "auto" }, q);
  const about = { id: "completions", class: "chips", role: "group", "aria-label": "Completions" };
  return completions.length > 0 && el("div", about, completions.map(link));
}

function correction(asked, corrected) {
  const typed = el("a", { href: hrefTo({ q: asked.q, typos: 0 }) }, asked.q);
  const instead = !asked.prefix && [" Search instead for ", typed, "."];
  return el(
    "p",
    { class: "corrected" },
    "Showing results for ",
    el("b", {}, corrected),
    ".",
    instead,
  );
}

async function searchView(asked, node) {
  const page = await paged((offset) => source.search(asked, node, offset));
  const where =
    node === null ? counted(page.nodes.length, "node") : `“${nodeName(documentMap, node)}”`;
  const found = `${counted(page.total, "hit")} in ${where}`;
  return {
    marks: { ...lightsOf(page.nodes), chosen: node === null ? null : [node] },
    panel: [
      node === null ? back("All topics") : back("All hits", asked),
      completionList(page.completions),
      page.corrected && correction(asked, page.corrected),
      page.notes?.map(notice),
      el("p", { role: "status" }, page.total ? found : "Nothing was found. Try other words."),
      section("Related words, which you can switch off", relatedWords(page.related, asked.off)),
      documentList(page, asked),
    ],
  };
}

const similarList = (page) => documentList(page) || el("p", {}, "No other document is like it.");

async function similarView(id) {
  const page = await source.similar(id);
  return {
    marks: { ...lightsOf(page.nodes), matches: "likeness", pin: page.document.node },
    panel: [
      back("All topics"),
      el("h3", {}, "More like"),
      el("h2", { dir: "auto" }, page.document.title),
      similarList(page),
    ],
  };
}

async function readerView(id, asked) {
  const [text, similar] = await Promise.all([source.read(id, asked), source.similar(id)]);
  const { title, link, node, heading } = text.document;
  const leave = back("Back", asked ?? {});
  leave.onclick = (event) => {
    if (!remembered().inside) return;
    event.preventDefault(); // Only the history knows the list as it was left.
    history.back();
  };
  const best = text.passage.join("") && el("span", { class: "best" }, marked(text.passage));
  return {
    reader: [
      el(
        "div",
        { class: "bar" },
        leave,
        el("bdi", {}, heading ? `${title} › ${heading}` : title),
        link && el("a", { class: "back", href: link }, "Original ↗"),
      ),
      el("h2", { dir: "auto" }, title),
      el("div", { class: "text", dir: "auto" }, marked(text.before), best, marked(text.after)),
    ],
    panel: [
      section("Similar documents", similarList(similar)),
      section("On the map", nodeChips(documentMap, [node])),
    ],
  };
}

function pasteView() {
  const about = { "aria-label": "Text to place", maxlength: 100000, "data-focus": "" };
  const text = el("textarea", about, remembered().pasted);
  return {
    panel: [
      back("All topics"),
      el("h2", {}, "Place a text"),
      el("p", {}, "Paste a paragraph to see where it belongs on the map."),
      text,
      el("button", { class: "action", onclick: () => place(text.value) }, "Place it"),
      el("p", { id: "outcome", role: "status" }),
    ],
  };
}

async function place(text) {
  const outcome = byId("outcome");
  try {
    const { node } = await source.locate(text);
    if (isOutdated()) await follow();
    if (node === null) fill(outcome, "None of these words is on the map.");
    else if (outcome.isConnected) go({ view: null, ...toNode(documentMap, node), pin: 1 });
  } catch (error) {
    fill(outcome, error.message);
  }
}
