// Ties the views to the history, the search box and the window.
import { drawCharts } from "./charts.js";
import { focusOn } from "./dom.js";
import { prepareForPrinting } from "./printing.js";
import { linkTo, route } from "./routes.js";
import { markTypicalWords } from "./typical.js";
import { hasUnstoredEdits, readEdits, redraw, refit, shownPane } from "./views.js";

const searchBox = document.getElementById("search");
const scrolledTo = new Map();
let [shownHash, shownWidth] = [location.hash, innerWidth];

function leave() {
  scrolledTo.set(shownHash, scrollY);
  shownHash = location.hash;
}

/** Show the view, and put the keyboard and the scroll bar where a new page would have them. */
function arrive({ isReturn }) {
  const chooser = document.activeElement.closest("select")?.id;
  leave();
  redraw();
  searchBox.value = route().get("search") ?? "";
  const parts = [...shownPane().querySelectorAll("[data-section]")];
  const part = parts.find((each) => each.dataset.section === route().get("section"));
  if (chooser) document.getElementById(chooser)?.focus();
  else focusOn((part ?? shownPane()).querySelector("h1, h2"), { preventScroll: true });
  if (isReturn) scrollTo(0, scrolledTo.get(shownHash) ?? 0);
  else if (part) part.scrollIntoView();
  else scrollTo(0, 0);
  history.replaceState("shown", "");
}

function search() {
  // One search is one step for Back, however many keys it took.
  history[route().has("search") ? "replaceState" : "pushState"](
    "shown",
    "",
    linkTo({ search: searchBox.value }),
  );
  leave();
  redraw();
  scrollTo(0, 0);
}

searchBox.addEventListener("input", search);
searchBox.form.addEventListener("submit", (event) => {
  event.preventDefault();
  arrive({ isReturn: false });
});
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.matches("input, select")) return;
  event.preventDefault();
  searchBox.focus();
  searchBox.select();
});
// Only an entry of the history that has been shown before has a state.
addEventListener("hashchange", () => arrive({ isReturn: history.state !== null }));
addEventListener("click", ({ target }) => {
  // A link to the view on show changes nothing in the address.
  if (target.closest("a[data-view]")?.href === location.href) arrive({ isReturn: false });
});
addEventListener("resize", () => {
  // A phone changes its height whenever it scrolls.
  if (innerWidth !== shownWidth) refit();
  shownWidth = innerWidth;
});
addEventListener("storage", readEdits);
addEventListener("beforeunload", (event) => hasUnstoredEdits() && event.preventDefault());
addEventListener("toggle", () => drawCharts(), true);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", refit);
prepareForPrinting(refit);
markTypicalWords();

history.scrollRestoration = "manual";
if (location.hash) arrive({ isReturn: false });
else redraw();
history.replaceState("shown", "");
