/** The page's source when it is served. `version` is that of the JSON API's latest answer. */
function openSource({ version }) {
  async function ask(path, parameters = {}, options = {}) {
    // A site that wants a login redirects, perhaps to another host.
    const request = fetch(`api/${path}?${queryOf(parameters)}`, { redirect: "manual", ...options });
    const response = await request.catch(() => {
      throw new Error("The server does not answer.");
    });
    if (response.type === "opaqueredirect" || response.status === 401)
      throw new Error("You are not signed in. Reload the page to sign in again.");
    const answer = await response.json().catch(() => null);
    source.version = answer?.version ?? source.version;
    if (response.ok && answer) return answer;
    throw new Error(answer?.error ?? `The server answered with status ${response.status}.`);
  }

  const query = ({ off, ...asked }) => ({ ...asked, without: off });
  const json = { method: "POST", headers: { "Content-Type": "application/json" } };
  const source = {
    version,
    overview: () => ask("overview"),
    labels: () => ask("nodes"),
    wordMap: () => ask("categories"),
    field: (field) => ask("shading", { field }),
    node: (node, offset) => ask(`nodes/${node}`, { offset }),
    region: ({ depth, anchor }, offset) => ask(`nodes/${anchor}/regions/${depth}`, { offset }),
    search: (asked, node, offset) => ask("search", { ...query(asked), node, offset }),
    read: (id, asked) => ask("document", { id, ...query(asked ?? {}) }),
    similar: (id) => ask("similar", { id }),
    word: (word) => ask("related", { word }),
    category: (node, offset) => ask(`categories/${node}`, { offset }),
    locate: (text) => ask("locate", {}, { ...json, body: JSON.stringify({ text }) }),
  };
  return source;
}
