import { Names } from "./names.js";
import { largestFirst, sum, totalShare } from "./numbers.js";

// Neighbours in the list are far apart, and the first eight stay apart at one lightness.
export const HUES = [245, 50, 170, 320, 100, 205, 15, 285, 140, 350, 75, 225];

const WITHOUT_DETAILS = { families: [], neighbours: [], top: [], breakdowns: [] };
const LEAST_DOCUMENT_SHARE = 0.1;
const LEAST_OVERLAP = 0.5;

/** The element holds the corpus's topics, and the next one the details that were gathered for them. */
export function readCorpus(element) {
  const corpus = JSON.parse(element.textContent);
  const { documents, models } = JSON.parse(element.nextElementSibling.textContent);
  corpus.documents = documents;
  for (const model of corpus.models) {
    Object.assign(
      model,
      WITHOUT_DETAILS,
      models.find(({ name }) => name === model.name),
    );
    Object.assign(model, { corpus, names: new Names(model) });
    model.time = model.breakdowns.find((breakdown) => breakdown.is_time);
    model.groupings = model.breakdowns.filter((breakdown) => !breakdown.is_time);
    for (const lists of [model.mixtures, model.vocabulary?.uses].filter(Boolean)) addOffsets(lists);
  }
  return corpus;
}

/** A topic has its subject's hue. The model's own subjects choose first, so that an edit recolours no other. */
export function paint({ topics, names }) {
  const totals = new Map();
  for (const { subject, share } of topics.filter(({ is_filler }) => !is_filler))
    totals.set(subject, (totals.get(subject) ?? 0) + share);
  const own = largestFirst(totals.keys(), (subject) => totals.get(subject));
  const hues = new Map();
  for (const { name, topics: members } of names.subjects({ withHidden: true })) {
    const place = own.indexOf(own.includes(name) ? name : members[0].subject);
    const isSplitOff = !own.includes(name) && topics.some((topic) => names.of(topic).subject === own[place]);
    hues.set(name, HUES[(isSplitOff || place < 0 ? own.length + hues.size : place) % HUES.length]);
  }
  for (const topic of topics) topic.hue = hues.get(names.of(topic).subject);
}

/** The mean tone of some topics' text, from -1 to 1, or null. */
export function toneOf(topics) {
  const scored = topics.filter(({ sentiment }) => sentiment != null);
  return scored.length
    ? sum(scored.map(({ sentiment, share }) => sentiment * share)) / totalShare(scored)
    : null;
}

function addOffsets(lists) {
  let end = 0;
  lists.offsets = [0, ...lists.lengths.map((length) => (end += length))];
}

/** The main topics of a document or a word, largest first, from `mixtures` or `uses`. */
export function mainTopics(model, lists, item) {
  if (!lists) return [];
  const [start, end] = lists.offsets.slice(item, item + 2);
  return lists.topics.slice(start, end).map((topic, place) => ({
    topic: model.topics[topic],
    share: lists.per_mille[start + place] / 1000,
  }));
}

/** The `row` and `share` of the wanted documents on a theme, largest first, and each text only once. */
export function documentsOn(model, theme, isWanted) {
  const { offsets, topics, per_mille } = model.mixtures;
  const { text } = model.corpus.documents;
  const members = new Set(theme.topics.map(({ topic }) => topic));
  const found = [...members]
    .flatMap((topic) => model.top[topic])
    .map(([row, share]) => ({ row, share: share / 1000 }));
  for (let row = 0; row < text.length; row++) {
    let total = 0;
    for (let place = offsets[row]; place < offsets[row + 1]; place++) {
      if (members.has(topics[place])) total += per_mille[place];
    }
    if (total >= 1000 * LEAST_DOCUMENT_SHARE) found.push({ row, share: Math.min(total / 1000, 1) });
  }
  return withNewText(text, largestFirst(found.filter(({ row }) => isWanted(row))));
}

/** The rows of the documents with text whose main topics overlap most with this one's (Bhattacharyya). */
export function documentsLike(model, original) {
  const { text } = model.corpus.documents;
  const main = (row) => mainTopics(model, model.mixtures, row);
  const its = new Map(main(original).map(({ topic, share }) => [topic, share]));
  const overlap = (row) => sum(main(row).map(({ topic, share }) => Math.sqrt(share * (its.get(topic) ?? 0))));
  const others = [...text.keys()].filter((row) => text[row] !== text[original]);
  const alike = others
    .map((row) => ({ row, share: overlap(row) }))
    .filter(({ share }) => share >= LEAST_OVERLAP);
  return withNewText(text, largestFirst(alike)).map(({ row }) => row);
}

function withNewText(text, documents) {
  const seen = new Set();
  return documents.filter(({ row }) => !seen.has(text[row]) && seen.add(text[row]));
}

/** A document's period or group in a column. */
export function groupOf({ corpus: { documents } }, column, row) {
  const { values, periods, places } = documents.columns.find(({ name }) => name === column);
  return periods ? periods[places[row]] : values[row];
}

/** Sievert & Shirley 2014: at weight 1 a topic's likeliest words, and at 0 those most its own. */
export function relevantWords(model, topic, weight) {
  const { words, overall, sliders, shown } = model.vocabulary;
  const slider = sliders[topic.topic];
  const scored = slider.words.map((id, place) => {
    const probability = slider.probabilities[place];
    const relevance = Math.log(probability) - (1 - weight) * Math.log(overall[id]);
    return { word: words[id], probability, relevance, everywhere: overall[id] / topic.share };
  });
  return largestFirst(scored, ({ relevance }) => relevance).slice(0, shown);
}

/** A theme's mean share of a document, at each value of a column. */
export function themeShares(breakdown, theme) {
  return breakdown.values.map((_, place) =>
    theme.topics.reduce((total, { topic }) => total + breakdown.shares[topic][place], 0),
  );
}

/** The mean of those over the documents of some of the values. */
export function meanShare({ documents }, shares, start = 0, end = shares.length) {
  let [total, weight] = [0, 0];
  for (let place = start; place < end; place++) {
    total += documents[place] * shares[place];
    weight += documents[place];
  }
  return total / weight;
}
