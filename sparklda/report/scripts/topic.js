import { relevantWords } from "./data.js";
import { h, joined, own, section } from "./dom.js";
import { editor } from "./editing.js";
import { acrossGroups } from "./groups.js";
import { count, greatest, largestFirst, percent } from "./numbers.js";
import {
  alone,
  badges,
  figure,
  hueOf,
  numberLink,
  spelled,
  subjectLink,
  toneBadge,
  topicLink,
  wordList,
} from "./parts.js";
import { summaryOf } from "./quotations.js";
import { topDocuments } from "./reading.js";
import { amendRoute, linkTo, route } from "./routes.js";
import { themeView } from "./theme.js";
import { course } from "./time.js";

const QUALITIES = [
  ["npmi", "Coherence", "Whether its top words occur together: 0 is chance, and 1 is always."],
  ["exclusivity", "Exclusivity", "How much its top words belong to it alone, from 0 to 1."],
  [
    "support",
    "Support",
    "The model combines several independent sketches. This is the share of them that found the topic.",
  ],
];

export function topicView(model, topic, redraw) {
  if (!topic) return h("h1", "No such topic");
  const theme = model.names.themeOf(topic);
  if (theme.topics.length > 1 && !route().has("alone")) return themeView(model, theme, redraw);
  const words = model.vocabulary ? weightedWords(model, topic) : plainWords(model, topic);
  const groups = model.groupings.map((grouping) => acrossGroups(grouping, alone(topic)));
  return h(
    "div",
    hueOf(topic),
    steps(model, topic),
    h("p.kind", `Topic ${topic.topic} in `, subjectLink(model.names.of(topic).subject), badges(model, topic)),
    h("h1", own(model.names.of(topic).name)),
    standing(model, topic),
    topic.description && h("p.description", own(topic.description)),
    topic.phrases.length > 0 &&
      h(
        "p.note.phrases",
        "Typical phrases: ",
        joined(
          topic.phrases.map((phrase) => own(phrase)),
          " · ",
        ),
      ),
    editor(model, [topic], redraw),
    summaryOf(model, alone(topic)),
    h(
      "div.columns",
      words,
      h("div", model.time && course(model, alone(topic)), topDocuments(model, alone(topic)), groups),
      h("div", neighbourList(model, topic), qualities(topic)),
    ),
  );
}

/** For going through all the topics, largest first. */
function steps(model, topic) {
  const order = largestFirst(model.topics);
  const step = (by, label) => {
    const other = order[order.indexOf(topic) + by];
    return other && h("a", { href: linkTo({ topic: other.topic, alone: 1 }) }, label);
  };
  return h("p.steps", step(-1, "‹ Previous"), step(1, "Next ›"));
}

function standing(model, topic) {
  const rank = model.topics.filter((other) => other.share > topic.share).length + 1;
  const theme = model.names.themeOf(topic);
  const others = theme.topics.filter((other) => other !== topic).map((other) => numberLink(other.topic));
  return h(
    "p.lead",
    h("b", percent(topic.share)),
    ` of the text, which ranks it ${count(rank)} of ${count(model.topics.length)}.`,
    others.length > 0 && [
      " It has the name of ",
      joined(others, ", "),
      ", so they are ",
      h("a", { href: linkTo({ topic: topic.topic }) }, "one theme"),
      `, of ${percent(theme.share)}.`,
    ],
    !topic.words.length && " Too few documents have its words for a private page to show them.",
    topic.is_filler && " It seems to hold general words rather than a subject.",
    topic.twin != null && [" It is nearly the same as ", numberLink(topic.twin), "."],
    toneBadge([topic]),
  );
}

function plainWords(model, topic) {
  const command = h("code", `sparklda topics ${model.path}`);
  return section(
    "Words",
    ["The page has only the top words of this model. For more, run ", command],
    wordList(topic.words),
  );
}

function weightedWords(model, topic) {
  const value = route().get("relevance") ?? 1;
  const slider = h("input", { type: "range", min: 0, max: 1, step: 0.1, value, "aria-label": "Relevance" });
  const [list, weight] = [h("ol.shares.weights"), h("output")];
  function fill() {
    const words = relevantWords(model, topic, slider.valueAsNumber);
    const most = greatest(words.map(({ probability }) => probability));
    weight.value = `relevance ${slider.valueAsNumber.toFixed(1)}`;
    list.replaceChildren(...words.map((word) => wordRow(word, most)));
  }
  slider.addEventListener("input", () => {
    amendRoute({ relevance: slider.value });
    fill();
  });
  fill();
  return section(
    "Words",
    "Each word's share of the topic. The pale bar adds its uses in other topics.",
    h("div.slider", slider, h("span", "Only here"), weight, h("span", "Frequent")),
    list,
  );
}

function wordRow({ word, probability, everywhere }, most) {
  const width = (value) => ({ style: `width: ${100 * Math.min(value / most, 1)}%` });
  return h(
    "li",
    h("a", { href: linkTo({ search: spelled(word) }) }, own(spelled(word))),
    h(
      "span.bar",
      h(everywhere > 1.001 * most ? "span.everywhere.beyond" : "span.everywhere", width(everywhere)),
      h("span", width(probability)),
    ),
    figure(`${(100 * probability).toFixed(2)}%`),
  );
}

function neighbourList(model, topic) {
  const near = (model.neighbours[topic.topic] ?? []).map((other) => model.topics[other]);
  const shown = near.filter((other) => !model.names.of(other).is_hidden);
  const row = (other) => h("li", hueOf(other), topicLink(model, other), wordList(other.words.slice(0, 5)));
  return shown.length > 0 && section("Related topics", null, h("ol.related", shown.map(row)));
}

function qualities(topic) {
  const known = QUALITIES.filter(([key]) => topic[key] != null);
  const entry = ([key, name, meaning]) => [h("dt", `${name} ${topic[key].toFixed(2)}`), h("dd", meaning)];
  return known.length > 0 && section("How good is it?", null, h("dl.stacked", known.map(entry)));
}
