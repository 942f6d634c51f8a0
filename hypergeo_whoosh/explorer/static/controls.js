// The search box, the menus, the keys and the theme. This file starts the page.

const LONGEST_QUERY = 200; // Characters. What is longer is a text to place.
const PAUSE = 100; // Milliseconds without a key or a scroll, after which the page acts on them.

const box = byId("query");
const onWords = () => address().get("view") === "words";
let typingTimer;
let placeTimer;

function showQuery() {
  clearTimeout(typingTimer);
  box.value = address().get(onWords() ? "word" : "q") ?? "";
}

/** Returns the shading, which is the address's if the menu offers that. */
function showControls(parameters, words) {
  byId("view-documents").setAttribute("aria-current", !words);
  byId("view-words").setAttribute("aria-current", words);
  byId("paste").hidden = words;
  byId("paste").href = hrefTo({ paste: 1 });
  box.placeholder = words ? "Find a word" : "Search the collection";
  const fields = words ? [] : data.shadeBy.map((name) => [`field:${name}`, `By ${name}`]);
  const shadings = [["", "Topics"], ["density", "Density"], ["distance", "U-matrix"], ...fields];
  const option = ([value, text]) =>
    el("option", { value, selected: value === parameters.get("shade") ? "" : null }, text);
  return fill(byId("shade"), shadings.map(option)).value;
}

box.oninput = () => {
  clearTimeout(typingTimer);
  const q = box.value.trimStart();
  if (onWords() || q.length > LONGEST_QUERY) return;
  const view = { q: q || null, prefix: /\S$/.test(q) ? 1 : null };
  typingTimer = setTimeout(() => go(view, { typing: true }), PAUSE);
};

byId("search").onsubmit = async (event) => {
  event.preventDefault();
  const text = box.value.trim() || null;
  if (matchMedia("(pointer: coarse)").matches) box.blur(); // Puts the keyboard away.
  if (onWords()) return go({ word: text });
  if (!(text?.length > LONGEST_QUERY)) return go({ q: text });
  await go({ paste: 1 }, { pasted: text });
  place(text);
};

/** The arrow keys lead from the box through its completions. */
function stepThroughCompletions(event) {
  const stops = [box, ...(byId("completions")?.children ?? [])];
  const at = stops.indexOf(event.target);
  const sideways = at > 0 ? { ArrowRight: 1, ArrowLeft: -1 } : {};
  const next = at >= 0 && stops[at + { ArrowDown: 1, ArrowUp: -1, ...sideways }[event.key]];
  if (!next || event.isComposing) return;
  event.preventDefault();
  next.focus();
}

addEventListener("keydown", (event) => {
  stepThroughCompletions(event);
  if (event.target.matches("input, textarea, select")) return;
  if (event.key === "Escape") reader.firstChild ? reader.querySelector("a").click() : go({});
  if (event.key !== "/") return;
  event.preventDefault();
  box.select();
});

byId("shade").onchange = (event) => {
  rememberPlace();
  amend({ shade: event.target.value || null });
  render();
};

// A click may leave the view. Back and Forward give no warning, so changes are noted as they come.
addEventListener("click", rememberPlace, true);
for (const kind of ["scroll", "input"])
  addEventListener(
    kind,
    () => {
      clearTimeout(placeTimer);
      placeTimer = setTimeout(rememberPlace, PAUSE);
    },
    true,
  );
addEventListener("popstate", () => {
  if (!history.state) remember({ inside: true });
  showQuery();
  render();
});

/** Read the visitor's choice of theme, or store it. A browser may refuse either. */
function chosenTheme(theme) {
  try {
    if (theme) sessionStorage.hypergeoTheme = theme;
    return sessionStorage.hypergeoTheme;
  } catch {
    return theme;
  }
}

function setTheme(theme = darkness.matches ? "dark" : "light") {
  document.documentElement.classList.toggle("dark", theme === "dark");
  paint();
}

const darkness = matchMedia("(prefers-color-scheme: dark)");
darkness.onchange = () => setTheme(chosenTheme());
byId("theme").onclick = () => setTheme(chosenTheme(isDark() ? "light" : "dark"));
setTheme(chosenTheme());
remember({});
showQuery();
render();
