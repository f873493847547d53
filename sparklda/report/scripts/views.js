// Shows the view that the address names.
import { gist } from "./brief.js";
import { drawCharts } from "./charts.js";
import { paint, readCorpus } from "./data.js";
import { documentView } from "./documents.js";
import { h, useLanguage } from "./dom.js";
import { editsNotice } from "./editing.js";
import { groupView } from "./groups.js";
import { topicMap } from "./map.js";
import { overview } from "./overview.js";
import { linkTo, route } from "./routes.js";
import { searchView } from "./search.js";
import { subjectView } from "./theme.js";
import { topicView } from "./topic.js";

const pageTitle = document.title;
const articles = [...document.querySelectorAll("article")];
const corpora = [...document.querySelectorAll("script.corpus")].map(readCorpus);

let overviewOrder = {};

const fill = (element, ...content) => element.replaceChildren(...h("div", content).childNodes);
const byId = (id) => document.getElementById(id);
export const shownPane = () => articles.find((article) => !article.hidden) ?? byId("view");

function chosenModel() {
  const named = (items, key) => items.find(({ name }) => name === route().get(key)) ?? items[0];
  return named(named(corpora, "corpus").models, "model");
}

/** Nothing for the overview. */
function chosenView(model, view) {
  if (view.has("topic")) return topicView(model, model.topics[Number(view.get("topic"))], redraw);
  if (view.has("subject")) return subjectView(model, view.get("subject"));
  if (view.has("document")) return documentView(model, view.get("document"));
  if (view.has("group")) return groupView(model, view.get("column"), view.get("group"));
  const query = view.get("search")?.trim();
  return query ? searchView(model, query) : null;
}

function chooser(label, items, chosen, link) {
  const options = items.map((item) => h("option", { selected: item === chosen }, item.label ?? item.name));
  const choose = ({ target }) => (location.hash = link(items[target.selectedIndex].name));
  return (
    items.length > 1 &&
    h("label", `${label} `, h("select", { id: label.toLowerCase(), onchange: choose }, options))
  );
}

export function redraw() {
  const model = chosenModel();
  useLanguage(model.corpus.language);
  paint(model);
  const [article, view] = [articles[corpora.indexOf(model.corpus)], chosenView(model, route())];
  for (const each of articles) each.hidden = each !== article || Boolean(view);
  fill(byId("view"), view && [h("a.back", { href: linkTo(overviewOrder) }, "← All topics"), view]);
  if (!view) {
    overviewOrder = route().has("order") ? { order: route().get("order") } : {};
    fill(article.querySelector(".gist"), gist(model));
    fill(article.querySelector(".overview"), overview(model, article.clientWidth));
  }
  fill(byId("notices"), editsNotice(model, redraw));
  fill(
    byId("choosers"),
    chooser("Corpus", corpora, model.corpus, (corpus) => new URLSearchParams({ corpus })),
    chooser("Model", model.corpus.models, model, (name) => linkTo({ model: name })),
  );
  byId("to-trends").hidden = !model.breakdowns.length;
  for (const link of document.querySelectorAll("a[data-view]"))
    link.href = linkTo(JSON.parse(link.dataset.view));
  document.title = view ? `${byId("view").querySelector("h1").textContent} · ${pageTitle}` : pageTitle;
  // The words are painted first, and the charts a moment later.
  requestAnimationFrame(() => setTimeout(drawCharts));
}

/** After an edit in another tab. A name that is half typed here stays. */
export function readEdits() {
  for (const model of corpora.flatMap(({ models }) => models)) model.names.read();
  const box = document.querySelector(".editor input");
  if (box && box.value !== box.defaultValue) fill(byId("notices"), editsNotice(chosenModel(), redraw));
  else redraw();
}

export const hasUnstoredEdits = () =>
  corpora.some(({ models }) => models.some(({ names }) => !names.isStored && names.edited().length));

/** After a change of width or of colours. */
export function refit() {
  const place = shownPane().querySelector(".map-place");
  if (place) fill(place, topicMap(chosenModel(), place.clientWidth));
  drawCharts({ again: true });
}
