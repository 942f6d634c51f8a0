// Make the page show what the address says, on the latest map.

const MOST_TRIES = 3; // To catch up with a model that is being trained again and again.

const data = JSON.parse(byId("data").textContent);
const source = await openSource(data);
const [panel, reader] = [byId("panel"), byId("reader")];
let documentMap = new Sheet(data.map, "document");
let wordMap;
let labelling;
let shaded = {}; // What the painter was made from.
let news; // For the next view to show above itself.
let renders = 0;
let cameraTimer;

const mapView = new MapView({
  onOpen(node) {
    const asked = mapView.marks.lit?.has(node) && askedIn(address());
    go({ ...asked, ...toNode(mapView.sheet, node) });
  },
  onMove: rememberCamera,
});

const isBusy = () => panel.getAttribute("aria-busy") === "true";
const isOutdated = (part) =>
  (part ? [part] : ["model", "index"]).some((name) => source.version[name] !== data.version[name]);

/** Take the map that the server has now, after a commit or a new training. */
async function follow() {
  const latest = await source.overview();
  if (latest.version.model !== data.version.model) news = notice("The map has changed.");
  Object.assign(data, latest);
  documentMap = new Sheet(data.map, "document");
  wordMap = labelling = null;
}

/** The finer labels take longest to work out, so only the views that need them wait. */
function labelled() {
  const sheet = documentMap;
  labelling ??= (async () => {
    const { levels, labels, version } = await source.labels();
    // After a commit the regions may be others, but the nodes are the same.
    if (String(levels) === String(sheet.levels)) sheet.labels = labels;
    else if (version.model === data.version.model) sheet.labels.nodes = labels.nodes;
    mapView.redraw();
  })();
  labelling.catch(() => (labelling = null));
  return labelling;
}

/** Drop the parts of an address that were meant for another map, and say so. */
function checkAddress() {
  const parameters = address();
  const [map, name] = [parameters.get("map"), parameters.get("name")];
  if (map ? map === data.version.model : !parameters.has("topic")) return parameters;
  const search =
    name && el("a", { href: hrefTo({ view: null, q: name }) }, `Search for “${name}”.`);
  news = notice(["The map has changed since this address was made. ", search]);
  amend({ node: null, topic: null, at: null, name: null, pin: null });
  return address();
}

async function render(tries = 0) {
  const turn = ++renders;
  clearTimeout(cameraTimer);
  panel.setAttribute("aria-busy", true);
  const view = await viewOrError(turn, tries);
  if (turn !== renders) return; // A later view has been asked for.
  // On a site that commits all the time, the page catches up once and then shows what it has.
  if (tries < MOST_TRIES && isOutdated(tries ? "model" : null)) return render(tries + 1);
  showView(view);
  mapView.mark(view.marks ?? {});
  if (mapView.sheet) aim(view, address().get("at"));
}

async function viewOrError(turn, tries) {
  try {
    if (tries) await follow();
    if (turn !== renders) return null;
    const parameters = checkAddress();
    const words = parameters.get("view") === "words";
    const shade = showControls(parameters, words);
    const sheet = words ? (wordMap ??= new Sheet(await source.wordMap(), "word")) : documentMap;
    if (sheet !== shaded.sheet || shade !== shaded.shade) {
      const field = shade.startsWith("field:") ? await source.field(shade.slice(6)) : null;
      if (turn !== renders) return null;
      if (isOutdated("model")) throw new Error("The map is changing.");
      shaded = { sheet, shade, field };
      paint();
    }
    labelled();
    return await viewAt(parameters, sheet);
  } catch (error) {
    const again = el("button", { class: "action", onclick: () => render() }, "Try again");
    return { panel: [back("All topics"), el("p", { role: "alert" }, error.message), again] };
  }
}

function paint() {
  document.body.classList.toggle("shaded", Boolean(shaded.shade));
  if (shaded.sheet) mapView.show(shaded.sheet, shadingOf(shaded.sheet, shaded.shade, shaded.field));
}

function showView(view) {
  const focused = document.activeElement;
  const hadFocus = panel.contains(focused) || reader.contains(focused);
  const { scroll = 0, read, typing } = remembered();
  document.body.classList.toggle("typing", Boolean(typing && box.value));
  document.body.classList.toggle("reading", Boolean(view.reader));
  fill(panel, news, view.panel).setAttribute("aria-busy", false);
  fill(reader, view.reader);
  news = null;
  // Keep the keyboard's place: on the same switch, on a field to type in, or else in the view.
  const next = [...panel.querySelectorAll("[data-focus]")].find((element) =>
    [focused.dataset.focus, ""].includes(element.dataset.focus),
  );
  (view.reader ? reader : (next ?? (hadFocus ? panel : null)))?.focus({ preventScroll: true });
  panel.scrollTop = scroll;
  reader.scrollTop =
    read ?? (reader.querySelector(".best")?.offsetTop ?? 0) - reader.clientHeight / 3;
}

/** Note how far the visitor has come in this view, for when Back leads here again. */
function rememberPlace() {
  if (isBusy() || panel.querySelector("[role=alert]")) return;
  remember({
    scroll: panel.scrollTop,
    read: reader.scrollTop,
    listed: panel.querySelectorAll(".documents li").length,
    pasted: panel.querySelector("textarea")?.value,
  });
}

function aim({ frame, marks }, at) {
  const [x, y, zoom] = at?.split("_").map(Number) ?? [];
  mapView.camera.measure();
  if ([x, y, zoom].every(Number.isFinite)) mapView.camera.moveTo({ x, y, zoom });
  else if (frame) mapView.camera.frame(mapView.sheet.boundsOf(frame));
  else if (marks?.chosen) mapView.reveal(marks.chosen[0]);
  else mapView.zoomBy(0);
  rememberCamera();
}

function rememberCamera() {
  clearTimeout(cameraTimer);
  cameraTimer = setTimeout(() => {
    const { x, y, zoom } = mapView.camera;
    const at = zoom > 1.001 ? [x, y, zoom].map((n) => n.toFixed(2)).join("_") : null;
    if (!isBusy() && at !== address().get("at")) amend({ at });
  }, 150);
}
