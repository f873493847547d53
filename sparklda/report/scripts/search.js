import { mainTopics } from "./data.js";
import { documentList } from "./documents.js";
import { bar, h, joined, own, section } from "./dom.js";
import { growingList } from "./lists.js";
import { Words } from "./matching.js";
import { count, counted, greatest, largestFirst, percent } from "./numbers.js";
import { alone, figure, hueOf, sampleNote, shareList, spelled, subjectLink, themeRow } from "./parts.js";
import { linkTo } from "./routes.js";

const COUNTED_MENTIONS = 5;
const SUGGESTIONS = 8;
// Punctuation, but not the sign of C#.
const AROUND_A_WORD = /^\p{P}+|(?:(?!#)\p{P})+$/gu;

/** What was typed. A text matches if it has every word of it. */
class Query {
  constructor(text) {
    this.text = text;
    this.terms = text
      .normalize()
      .split(/[\s,"“”]+/)
      .map((term) => term.replace(AROUND_A_WORD, ""))
      .filter(Boolean);
    const loose = (...words) => new Words(words, { isLoose: true });
    this.each = this.terms.map((term) => loose(term));
    this.phrase = loose(this.terms.join(" "), text);
    this.any = loose(this.terms.join(" "), ...this.terms);
  }

  isIn(...texts) {
    return this.each.length > 0 && this.each.every((term) => texts.some((text) => term.isIn(text)));
  }
}

export function searchView(model, text) {
  const query = new Query(text);
  const topics = matchingTopics(model, query);
  const { exact, named, mentioning } = matchingDocuments(model.corpus.documents, query);
  const largest = greatest(model.topics.map(({ share }) => share));
  const topicRow = (topic) =>
    themeRow(
      model,
      alone(topic),
      largest,
      query.any,
      model.names.themeOf(topic).topics.length > 1 ? { alone: 1 } : {},
    );
  const documents = (heading, rows) =>
    rows.length > 0 && section(heading, null, documentList(model, rows, query.any));
  const totals = [counted(topics.length, "topic")];
  if (model.corpus.documents)
    totals.push(counted(exact.length + named.length + mentioning.length, "document"));
  const topicList =
    topics.length > 0 &&
    section("Topics", "By number, name or top words.", growingList("ol.topics", topics, topicRow, 10));
  const byNumber = topics.length > 0 && topics[0].topic === topicNumber(query);
  return [
    h("p.kind", "Search"),
    h("h1", own(text)),
    h("p.lead", { role: "status" }, `Found, as whole words, in ${totals.join(" and ")}.`),
    h("p.note", searchLimits(model)),
    unsearched(model),
    longerWords(model, query),
    byNumber && topicList,
    matchingSubjects(model, query),
    documents("With exactly that title or id", exact),
    !byNumber && topicList,
    wordUses(model, query),
    documents("With that in the title or id", named),
    documents("With that in the text", mentioning),
  ];
}

const topicNumber = (query) => Number(/^(?:topic\s*|#)?(\d+)$/i.exec(query.text)?.[1]);

/** By their own names or by those of their topics, so that "tennis" leads to all of sport. */
function matchingSubjects(model, query) {
  const isFound = ({ name, themes, isGeneral }) =>
    !isGeneral && [name, ...themes.map((theme) => theme.name)].some((each) => query.isIn(each));
  const found = model.names.subjects().filter(isFound);
  const row = ({ name, topics, share }) =>
    h(
      "li",
      hueOf(topics[0]),
      h("span", subjectLink(name, query.any), " ", h("small", counted(topics.length, "topic"))),
      bar(share / found[0].share),
      figure(percent(share)),
    );
  return found.length > 0 && section("Subjects", null, h("ol.totals", found.map(row)));
}

function matchingTopics(model, query) {
  const hasNumber = (topic) => topic.topic === topicNumber(query);
  const name = (topic) => model.names.of(topic).name;
  const found = model.topics.filter(
    (topic) => hasNumber(topic) || query.isIn(name(topic), topic.words.join(", ")),
  );
  return largestFirst(found, (topic) => 4 * hasNumber(topic) + 2 * query.isIn(name(topic)) + topic.share);
}

function matchingDocuments(documents, query) {
  const [exact, named, mentioning] = [[], [], []];
  const { id = [], title, text } = documents ?? {};
  const isExact = (name) => query.phrase.whole.test(name);
  for (let row = 0; row < id.length; row++) {
    if (isExact(id[row]) || isExact(title[row])) exact.push(row);
    else if (query.isIn(title[row], id[row])) named.push(row);
    else if (row < text.length && query.isIn(title[row], text[row])) mentioning.push(row);
  }
  const mentions = (row) => query.phrase.spans(text[row], COUNTED_MENTIONS).length;
  return { exact, named, mentioning: largestFirst(mentioning, mentions) };
}

function wordUses(model, query) {
  const { words = [], uses } = model.vocabulary ?? {};
  return [...words.keys()]
    .filter((id) => query.any.whole.test(words[id]))
    .map((id) =>
      section(
        ["The word “", own(spelled(words[id])), "”"],
        "How its uses divide among its main topics.",
        shareList(model, mainTopics(model, uses, id)),
      ),
    );
}

/** Only for a word that the model lacks, which is probably half typed. */
function longerWords({ vocabulary }, query) {
  const start = query.terms.join("_").toLowerCase();
  if (!start || !vocabulary || vocabulary.words.some((word) => query.phrase.whole.test(word))) return null;
  const words = vocabulary.words
    .filter((word) => word.startsWith(start))
    .slice(0, SUGGESTIONS)
    .map(spelled);
  const links = words.map((word) => h("a", { href: linkTo({ search: word }) }, own(word)));
  return links.length > 0 && h("p.suggestions", "Words that begin so: ", joined(links, ", "));
}

function unsearched({ corpus: { documents }, path }) {
  const cut = documents?.percent_held.filter((held) => held < 100).length;
  return (
    cut > 0 &&
    h(
      "p.cut",
      `Of ${counted(cut, "long document")}, only the opening is on this page and was searched. `,
      "In the workspace's folder, this finds documents by the topics of their whole text: ",
      h("code", `sparklda find ${path} --text WORDS`),
    )
  );
}

function searchLimits({ corpus, vocabulary }) {
  const [known, size] = [vocabulary?.words.length, vocabulary?.size];
  return [
    sampleNote(corpus),
    known < size && `The page knows the topics of ${count(known)} of the model's ${count(size)} words.`,
  ];
}
