// What a reader who goes no further should know, on one sheet. General words are never headlined.
import { groupOf, toneOf } from "./data.js";
import { bar, h, joined, own } from "./dom.js";
import { findingsOf } from "./findings.js";
import { count, counted, largestFirst, percent, totalShare } from "./numbers.js";
import { figure, hueOf, signed, sparkline, subjectLink, toneBadge, topicLink } from "./parts.js";
import { quotation, sentenceOn } from "./quotations.js";
import { linkTo, within } from "./routes.js";

const [BRIEF_SUBJECTS, BRIEF_TOPICS, BRIEF_FINDINGS] = [12, 3, 4];
// With more subjects than this, and findings too, a quotation for each would not fit on the sheet.
const QUOTED_SUBJECTS = 8;
// With a standard deviation of 0.5, the gap is then about three standard errors.
const [LEAST_TONE_GAP, LEAST_TONED_DOCUMENTS] = [0.2, 50];

const aboutSomething = (model) => model.names.subjects().filter(({ isGeneral }) => !isGeneral);
const isTelling = ({ topics }) => !topics[0].is_filler && topics[0].words.length > 0;

/** It goes on from the number of documents. */
export function gist(model) {
  const [topics, subjects] = [model.names.themes().length, aboutSomething(model).length];
  return `, on ${counted(topics, "topic")}${subjects > 1 && subjects < topics ? ` in ${count(subjects)} subjects` : ""}`;
}

export function brief(model) {
  const used = new Set();
  const quote = (theme, isWanted) => {
    const sentence = sentenceOn(model, theme, used, isWanted);
    return sentence && quotation(model, sentence);
  };
  const findings = chosenFindings(model).map((finding) => findingItem(model, finding, quote));
  const subjects = aboutSomething(model).slice(0, BRIEF_SUBJECTS);
  const isQuoted = subjects.length <= QUOTED_SUBJECTS || !findings.length;
  const item = (subject) => subjectItem(model, subject, subjects[0].share, isQuoted ? quote : () => null);
  const note =
    "A percentage here is a topic's mean share of a document, and each difference in it is beyond chance.";
  return h(
    "div.brief",
    h("button.print", { onclick: printBrief }, "Print this brief"),
    h(
      "section",
      h("h2", "What it is about"),
      h("ol.subjects", subjects.map(item)),
      remainder(model, subjects),
    ),
    findings.length > 0 &&
      h("section", h("h2", "What stands out"), h("ol.findings", findings), h("p.note", note)),
  );
}

function printBrief() {
  const { classList } = document.documentElement;
  classList.add("brief-only");
  addEventListener("afterprint", () => classList.remove("brief-only"), { once: true });
  print();
}

function subjectItem(model, subject, largest, quote) {
  const themes = subject.themes.filter(isTelling);
  const links = themes.slice(0, BRIEF_TOPICS).map(({ topics }) => topicLink(model, topics[0]));
  const more = subject.themes.length - links.length;
  const isItsOwnTopic = subject.themes.length === 1 && subject.themes[0].name === subject.name;
  return h(
    "li.subject",
    hueOf(themes[0]?.topics[0] ?? subject.topics[0]),
    h("h3", h("span", subjectLink(subject.name), toneBadge(subject.topics)), figure(percent(subject.share))),
    bar(subject.share / largest),
    !isItsOwnTopic &&
      links.length > 0 &&
      h("p.members", joined(links, " · "), more > 0 && ` · ${count(more)}\u00a0more`),
    themes.length > 0 && quote(themes[0]),
  );
}

function remainder(model, shown) {
  const all = model.names.subjects();
  const smaller = aboutSomething(model).slice(shown.length);
  const general = all.filter(({ isGeneral }) => isGeneral);
  const hidden = 1 - totalShare(all);
  const parts = [
    smaller.length > 0 && `${counted(smaller.length, "smaller subject")} (${percent(totalShare(smaller))})`,
    general.length > 0 && `general words (${percent(totalShare(general))})`,
    hidden > 1e-6 && `hidden topics (${percent(hidden)})`,
  ].filter(Boolean);
  const rest = parts.length > 0 && ` The rest is ${new Intl.ListFormat("en").format(parts)}.`;
  return h("p.note", "Each figure is a share of all the text.", rest);
}

/** The best of each kind before the second best of any, and no theme twice. */
function chosenFindings(model) {
  const [seen, ranks] = [new Set(), new Map()];
  const ranked = [...findingsOf(model), ...toneFindings(model)]
    .filter(({ theme }) => isTelling(theme) && !seen.has(theme.name) && seen.add(theme.name))
    .map((finding) => {
      const kind = `${finding.kind} ${finding.column}`;
      return { ...finding, rank: ranks.set(kind, (ranks.get(kind) ?? 0) + 1).get(kind) };
    });
  return largestFirst(ranked, ({ rank }) => -rank).slice(0, BRIEF_FINDINGS);
}

function toneFindings(model) {
  const other_share = toneOf(model.topics);
  const scored = model.names
    .themes()
    .filter((theme) => isTelling(theme) && theme.share * model.corpus.n_documents >= LEAST_TONED_DOCUMENTS)
    .map((theme) => ({ kind: "tone", theme, share: toneOf(theme.topics), other_share }));
  const [lowest] = largestFirst(
    scored.filter(({ share }) => share != null),
    ({ share }) => -share,
  );
  return lowest && other_share - lowest.share >= LEAST_TONE_GAP ? [lowest] : [];
}

function findingItem(model, finding, quote) {
  const { kind, theme, column, value } = finding;
  const link = topicLink(model, theme.topics[0], null, value == null ? {} : within(column, value));
  const periods = finding.periods ?? [value];
  const isWanted =
    kind === "tone" ? undefined : (row) => row >= 0 && periods.includes(groupOf(model, column, row));
  return h(
    "li.finding",
    hueOf(theme.topics[0]),
    h(
      "p",
      column === model.time?.column && column && sparkline(model.time, theme),
      SENTENCES[kind](link, finding),
    ),
    quote(theme, isWanted),
  );
}

const strong = (share) => h("b", percent(share));
const span = (periods) => h("span.span", periods.replace(" to ", periods.includes("-") ? " – " : "–"));
const moved =
  (verb) =>
  (link, { share, other_share, since, until }) => [
    link,
    ` ${verb} from `,
    strong(other_share),
    " in ",
    span(since),
    " to ",
    strong(share),
    " in ",
    span(until),
    ".",
  ];
const SENTENCES = {
  rise: moved("rose"),
  fall: moved("fell"),
  burst: (link, { when, share, other_share }) => [
    link,
    " flared up in ",
    span(when),
    ", to ",
    strong(share),
    " from a usual ",
    strong(other_share),
    ".",
  ],
  group: (link, { column, value, share, other_share }) => [
    link,
    " is more common where ",
    own(column),
    " is ",
    h("a", { href: linkTo({ column, group: value }) }, own(value)),
    ": ",
    strong(share),
    ", against ",
    strong(other_share),
    " elsewhere.",
  ],
  tone: (link, { share, other_share }) => [
    link,
    " has the lowest tone: ",
    h("b", signed(share)),
    " from −1 to +1, where all the text has ",
    h("b", signed(other_share)),
    ".",
  ],
};
