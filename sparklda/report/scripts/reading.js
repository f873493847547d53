// A topic's documents, which can be narrowed to a period and to groups.
import { documentsOn, groupOf, relevantWords } from "./data.js";
import { documentItem } from "./documents.js";
import { h, own, section } from "./dom.js";
import { growingList } from "./lists.js";
import { Words } from "./matching.js";
import { percent } from "./numbers.js";
import { figure, sampleNote } from "./parts.js";
import { amendRoute, narrowedTo, within } from "./routes.js";

const MARKED_TOPICS = 5;

export function topDocuments(model, theme) {
  if (!model.mixtures) return null;
  const wordsOf = (topic) => [...topic.words, ...relevantWords(model, topic, 0.5).map(({ word }) => word)];
  const words = new Words(theme.topics.slice(0, MARKED_TOPICS).flatMap(wordsOf));
  const item = ({ row, share }) => documentItem(model, row, words, figure(percent(share)));
  const list = h("div");
  function refill() {
    const found = documentsOn(model, theme, (row) => isWithin(model, row));
    const none = h(
      "p",
      { role: "status" },
      "No such document on this page has a tenth or more of the topic.",
    );
    list.replaceChildren(...(found.length ? growingList("ol.documents", found, item, 5) : [none]));
  }
  refill();
  const menus = model.breakdowns.map((breakdown) => groupMenu(breakdown, refill));
  return h(
    "div",
    { "data-section": "documents" },
    section(
      "Documents",
      `${sampleNote(model.corpus)}The figure is its share of the document.`,
      menus.length > 0 && h("p.menus", menus),
      list,
    ),
  );
}

const isWithin = (model, row) =>
  model.breakdowns.every(({ column }) => [null, groupOf(model, column, row)].includes(narrowedTo(column)));

function groupMenu({ column, values }, refill) {
  const option = (value) => h("option", { value, selected: value === narrowedTo(column) }, value);
  function onchange({ target }) {
    amendRoute(within(column, target.value));
    refill();
  }
  return h(
    "label",
    own(column),
    " ",
    h("select", { onchange }, h("option", { value: "" }, "any"), values.map(option)),
  );
}
