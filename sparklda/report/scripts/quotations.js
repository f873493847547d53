// Whole sentences that stand for a topic, each traced to its document. A private page has none.
import { documentsOn, groupOf } from "./data.js";
import { h, joined, own, section } from "./dom.js";
import { Words } from "./matching.js";
import { largestFirst } from "./numbers.js";
import { linkTo } from "./routes.js";

// In letters: three lines of the printed brief.
const [SHORTEST_QUOTATION, LONGEST_QUOTATION] = [40, 160];
const [QUOTED_DOCUMENTS, SUMMARY_SENTENCES] = [12, 5];

/** For the view of a topic or of several: the best sentences of each in turn. */
export function summaryOf(model, { topics }) {
  const ranked = topics.flatMap(({ summary }) => summary.map((sentence, rank) => ({ ...sentence, rank })));
  const sentences = largestFirst(ranked, ({ rank }) => -rank).slice(0, SUMMARY_SENTENCES);
  const item = (sentence) => h("li", quotation(model, sentence));
  return (
    sentences.length > 0 && section("What its documents say", null, h("ul.summary", sentences.map(item)))
  );
}

/** The `id` and `text` of a short sentence on a theme, from a document whose row `isWanted`, and not yet `used`. */
export function sentenceOn(model, theme, used, isWanted) {
  const { documents } = model.corpus;
  const fits = ({ id, text }) =>
    !used.has(text) && text.length <= LONGEST_QUOTATION && (!isWanted || isWanted(documents?.id.indexOf(id)));
  const found =
    theme.topics[0].summary.find(fits) ??
    (model.mixtures && fromDocuments(model, theme, isWanted).find(fits));
  if (found) used.add(found.text);
  return found;
}

/** Those with the most of the theme's words first. */
function fromDocuments(model, theme, isWanted = () => true) {
  const { id, text } = model.corpus.documents;
  const words = new Words(theme.topics[0].words.slice(0, 15));
  const splitter = new Intl.Segmenter("en", { granularity: "sentence" });
  const sentences = documentsOn(model, theme, isWanted)
    .slice(0, QUOTED_DOCUMENTS)
    .flatMap(({ row }) => {
      const all = [...splitter.segment(text[row])].map(({ segment }) => ({
        id: id[row],
        text: segment.trim(),
      }));
      return model.corpus.documents.percent_held[row] < 100 ? all.slice(0, -1) : all;
    });
  const held = ({ text }) => new Set(words.spans(text).map((span) => text.slice(...span).toLowerCase())).size;
  // The splitter also stops after "Mr." and "U.S.".
  const isWhole = ({ text }) =>
    text.length >= SHORTEST_QUOTATION && !/\b\p{Lu}\p{Ll}?\.$|^\p{Ll}/u.test(text);
  return largestFirst(sentences.filter(held), (sentence) => held(sentence) + 100 * isWhole(sentence));
}

export function quotation(model, { id, text }) {
  const { documents } = model.corpus;
  const row = documents?.id.indexOf(id) ?? -1;
  // An id that was made from the text tells a reader nothing.
  const label =
    documents?.title[row] || (/^[0-9a-f]{16}/.test(id) ? "source" : /^\d+$/.test(id) ? `id ${id}` : id);
  const source = row < 0 ? own(label) : h("a", { href: linkTo({ document: id }) }, own(label));
  const period = model.time && row >= 0 && groupOf(model, model.time.column, row);
  const isDated = period && !source.textContent.includes(period);
  return h(
    "blockquote",
    h("q", { dir: "auto" }, own(text.replace(/^[\s\p{Pd}•*]+(?!\d)/u, ""))),
    " ",
    h("cite", joined([source, isDated && period].filter(Boolean), ", ")),
  );
}
