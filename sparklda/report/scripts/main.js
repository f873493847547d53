// Ties the views to the history, the search box and the window.
import { drawCharts } from "./charts.js";
import { focusOn } from "./dom.js";
import { placeIn, returnTo } from "./places.js";
import { prepareForPrinting } from "./printing.js";
import { linkTo, route } from "./routes.js";
import { markTypicalWords } from "./typical.js";
import { hasUnstoredEdits, readEdits, redraw, refit, shownPane } from "./views.js";

const searchBox = document.getElementById("search");
// By the state of an entry in the history. Only one that has been shown has a state.
const places = new Map();
let [shownEntry, lastOverview, shownWidth] = [null, null, innerWidth];

function leave() {
  places.set(shownEntry, placeIn(shownPane()));
  if (shownPane().matches("article")) lastOverview = shownEntry;
}

function enter() {
  shownEntry = history.state ?? Math.random();
  history.replaceState(shownEntry, "");
}

/** Show the view, as the reader left it or else with the keyboard and the scroll bar where a new page has them. */
function arrive(entry) {
  const chooser = document.activeElement.closest("select")?.id;
  leave();
  redraw();
  searchBox.value = route().get("search") ?? "";
  const parts = [...shownPane().querySelectorAll("[data-section]")];
  const part = parts.find((each) => each.dataset.section === route().get("section"));
  if (chooser) document.getElementById(chooser)?.focus();
  else focusOn((part ?? shownPane()).querySelector("h1, h2"), { preventScroll: true });
  if (entry && places.has(entry)) returnTo(shownPane(), places.get(entry));
  else if (part) part.scrollIntoView();
  else scrollTo(0, 0);
  enter();
}

function search() {
  leave();
  // One search is one step for Back, however many keys it took.
  history[route().has("search") ? "replaceState" : "pushState"](
    null,
    "",
    linkTo({ search: searchBox.value }),
  );
  redraw();
  scrollTo(0, 0);
  enter();
}

searchBox.addEventListener("input", search);
searchBox.form.addEventListener("submit", (event) => {
  event.preventDefault();
  arrive();
});
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.matches("input, select")) return;
  event.preventDefault();
  searchBox.focus();
  searchBox.select();
});
addEventListener("hashchange", () =>
  arrive(history.state ?? (document.activeElement.matches(".back") && lastOverview)),
);
addEventListener("click", ({ target }) => {
  // Not every browser gives a link the focus when it is clicked.
  target.closest("a[href]")?.focus({ preventScroll: true });
  // A link to the view on show changes nothing in the address.
  if (target.closest("a[data-view]")?.href === location.href) arrive();
});
addEventListener("resize", () => {
  // A phone changes its height whenever it scrolls.
  if (innerWidth !== shownWidth) refit();
  shownWidth = innerWidth;
});
addEventListener("storage", () => {
  const place = placeIn(shownPane());
  readEdits();
  returnTo(shownPane(), place);
});
addEventListener("beforeunload", (event) => hasUnstoredEdits() && event.preventDefault());
addEventListener("toggle", () => drawCharts(), true);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", refit);
prepareForPrinting(refit);
markTypicalWords();

history.scrollRestoration = "manual";
if (location.hash) arrive();
else redraw();
enter();
