// The address says what the page shows, so every view can be shared, reloaded and gone back to.
// What is the visitor's own, such as a pasted text or a scroll position, lies in `history.state`.

const address = () => new URLSearchParams(location.hash.slice(1));
const remembered = () => history.state ?? {};
const PLACES = ["node", "topic", "at"]; // These mean nothing on a map that was trained again.

/** The link to a view. It stays on the same map, with the same shading, unless it says otherwise. */
function hrefTo(view = {}) {
  const now = address();
  return stamped(queryOf({ view: now.get("view"), shade: now.get("shade"), ...view }));
}

function stamped(parameters) {
  parameters.delete("map");
  if (PLACES.some((name) => parameters.has(name))) parameters.set("map", data.version.model);
  return `#${parameters}`;
}

/** Change some parts of the address, without a step in the history. */
function amend(changes) {
  const parameters = address();
  for (const name of Object.keys(changes)) parameters.delete(name);
  for (const [name, value] of queryOf(changes)) parameters.append(name, value);
  history.replaceState(history.state, "", stamped(parameters));
}

function remember(values) {
  history.replaceState({ ...history.state, ...values }, "");
}

/** Go to a view. The steps of typing a query replace one another. */
function go(view, state = {}) {
  const href = hrefTo(view);
  rememberPlace();
  if (href === location.hash || (remembered().typing && "q" in view))
    history.replaceState({ inside: remembered().inside, ...state }, "", href);
  else history.pushState({ inside: true, ...state }, "", href);
  if (!state.typing) showQuery();
  return render();
}
