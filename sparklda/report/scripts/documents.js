import { HUES, documentsLike, mainTopics } from "./data.js";
import { h, joined, own, prose, section } from "./dom.js";
import { growingList } from "./lists.js";
import { Words } from "./matching.js";
import { percent, totalShare } from "./numbers.js";
import { hueOf, sampleNote, shareList, signed, topicLink } from "./parts.js";
import { linkTo } from "./routes.js";

const ALIKE_SHOWN = 5;

const titleOf = (documents, row) => documents.title[row] || documents.id[row];
const isWebAddress = (url) => /^https?:\/\//i.test(url);
const originalLink = (url) => h("a", { href: url, rel: "noreferrer" }, "Open the original");

/** Its id, its columns and its address. Only a web address becomes a link. */
function particulars(documents, row, found) {
  const [id, url] = [documents.id[row], documents.url[row]];
  const parts = [
    documents.title[row] && h("span", "id ", own(found?.marked(id) ?? id)),
    ...documents.columns.map(
      ({ name, values }) => values[row] && h("span", { title: name }, own(values[row])),
    ),
    documents.tones?.[row] != null && `tone ${signed(documents.tones[row])}`,
    isWebAddress(url) ? originalLink(url) : url && own(url),
  ];
  return h("p.note", joined(parts.filter(Boolean), " · "));
}

/** An entry in a list of documents, with the words `found` marked in an excerpt. */
export function documentItem({ corpus: { documents } }, row, found, aside) {
  const link = h(
    "a.name",
    { href: linkTo({ document: documents.id[row] }) },
    own(found.marked(titleOf(documents, row))),
  );
  return h(
    "li.document",
    h("div.heading", link, aside),
    row < documents.text.length &&
      prose(found.excerpt(documents.text[row], documents.percent_held[row] < 100)),
    particulars(documents, row, found),
  );
}

/** Such entries, each with its largest topics. */
export function documentList(model, rows, found) {
  function item(row) {
    const entry = documentItem(model, row, found);
    const chip = ({ topic, share }) =>
      h("span.chip", hueOf(topic), topicLink(model, topic), ` ${percent(share)}`);
    entry.append(h("p.mixture", mainTopics(model, model.mixtures, row).slice(0, 3).map(chip)));
    return entry;
  }
  return growingList("ol.documents", rows, item, 8);
}

export function documentView(model, id) {
  const { documents } = model.corpus;
  const row = documents?.id.indexOf(id) ?? -1;
  if (row < 0) return [h("h1", "No such document here"), h("p", sampleNote(model.corpus))];
  // Its topics may be of one family, so here each has a colour of its own.
  const mixture = mainTopics(model, model.mixtures, row).map((item, place) => ({
    ...item,
    hue: HUES[place],
  }));
  return [
    h("p.kind", "Document"),
    h("h1", own(titleOf(documents, row))),
    particulars(documents, row),
    h("div.columns", itsTopics(model, mixture), h("div", itsText(model, row, mixture), likeIt(model, row))),
  ];
}

function likeIt(model, row) {
  const rows = documentsLike(model, row).slice(0, ALIKE_SHOWN);
  const note = `Those with the most similar topics. ${sampleNote(model.corpus)}`;
  return rows.length > 0 && section("Documents like it", note, documentList(model, rows, new Words([])));
}

function itsTopics(model, mixture) {
  if (!model.mixtures) return section("Its topics", "The page does not hold them for this model.");
  if (!mixture.length) return section("Its topics", "It has none of the model's words, and so no topics.");
  const rest = 1 - totalShare(mixture);
  return section(
    "Its topics",
    "Each one's share of the document.",
    shareList(model, mixture),
    rest >= 0.005 && h("p.note", `All other topics have about ${Math.round(100 * rest)}%.`),
  );
}

function itsText(model, row, mixture) {
  const { text, percent_held } = model.corpus.documents;
  if (row >= text.length) return section("Its text", `It is not on this page. ${sampleNote(model.corpus)}`);
  const markers = mixture.map((item) => marker(model, item));
  // A word of several topics goes to the largest.
  const marked = (paragraph) => markers.reduce((parts, mark) => parts.flatMap(mark), [paragraph]);
  const isCut = percent_held[row] < 100;
  const shown = isCut ? `${text[row].replace(/\s+\S{0,30}$/, "")} …` : text[row];
  return section(
    "Its text",
    "A topic's top words have its colour.",
    shown.split(/\n+/).map((paragraph) => prose(marked(paragraph))),
    isCut && wayToTheRest(model, row),
  );
}

function wayToTheRest({ corpus: { documents }, path }, row) {
  const table = JSON.stringify(path.replace(/models\/[^/]+$/, "articles"));
  const id = JSON.stringify(documents.id[row]);
  return h(
    "p.cut",
    h("b", `The text is cut here, after ${documents.percent_held[row] || "less than 1"}% of it. `),
    isWebAddress(documents.url[row]) && [originalLink(documents.url[row]), ". "],
    "In the workspace's folder, this gives all of it: ",
    h("code", `pandas.read_parquet(${table}, filters=[("id", "==", ${id})]).text.item()`),
  );
}

function marker(model, { topic, hue }) {
  const words = new Words(topic.words);
  const attributes = { ...hueOf({ hue }), title: model.names.of(topic).name };
  return (part) => (typeof part === "string" ? words.marked(part, attributes) : part);
}
