// Small pieces that several views show.
import { themeShares, toneOf } from "./data.js";
import { bar, h, joined, own } from "./dom.js";
import { count, greatest, percent } from "./numbers.js";
import { linkTo } from "./routes.js";

const LEAST_TONE = 0.1;

/** A topic of general words is grey. */
export const hueOf = ({ hue, is_filler }) => ({ style: is_filler ? "--chroma: 0" : hue && `--hue: ${hue}` });
export const alone = (topic) => ({ topics: [topic], share: topic.share });
export const spelled = (word) => word.replaceAll("_", " ");
export const figure = (...parts) => h("span.figure", parts);

/** Here and below, `found` marks what a search matched. */
export function wordList(words, found) {
  const shown = words.map(spelled).map((word) => found?.marked(word) ?? word);
  return h("span.words", own(joined(shown, ", ")));
}

export function topicLink(model, topic, found, view = {}) {
  const { name } = model.names.of(topic);
  return h("a.name", { href: linkTo({ topic: topic.topic, ...view }) }, own(found?.marked(name) ?? name));
}

export const subjectLink = (name, found) =>
  h("a.name", { href: linkTo({ subject: name }) }, own(found?.marked(name) ?? name));

export const signed = (tone) => `${tone < 0 ? "−" : "+"}${Math.abs(tone).toFixed(2)}`;

/** Nothing unless the documents' tone was scored. */
export function toneBadge(topics) {
  const tone = toneOf(topics);
  const word = Math.abs(tone) < LEAST_TONE ? "neutral" : tone > 0 ? "positive" : "negative";
  return (
    tone != null && [
      " ",
      h(`span.badge.tone.${word}`, { title: "The mean tone, from −1 to +1" }, `${word} ${signed(tone)}`),
    ]
  );
}

export const numberLink = (topic) => h("a", { href: linkTo({ topic, alone: 1 }) }, `topic ${topic}`);

export function badges(model, topic) {
  const labels = [
    topic.is_new && "new",
    model.names.of(topic).is_hidden && "hidden",
    topic.is_filler && !/^general words/i.test(model.names.of(topic).name) && "general words",
    topic.twin != null && `much like ${topic.twin}`,
  ];
  return labels.filter(Boolean).map((label) => [" ", h("span.badge", label)]);
}

/** Topics with their shares of something, such as a document, largest first. An item's own `hue` replaces its topic's. */
export function shareList(model, items) {
  const row = ({ topic, share, hue }) =>
    h(
      "li",
      hueOf(hue ? { hue } : topic),
      h("span", topicLink(model, topic), badges(model, topic)),
      bar(share / items[0].share),
      figure(percent(share)),
    );
  return h("ol.shares", items.map(row));
}

export function sparkline(time, theme) {
  const shares = themeShares(time, theme);
  const places = [...shares.keys()].filter((place) => !time.is_thin[place]);
  const top = greatest(places.map((place) => shares[place])) || 1;
  const [first, last] = [time.positions[0], time.positions.at(-1)];
  const points = places.map((place) => [
    (100 * (time.positions[place] - first)) / (last - first),
    23 - (22 * shares[place]) / top,
  ]);
  const feet = [points.at(-1), points[0]].filter(Boolean).map(([x]) => [x, 24]);
  return h(
    "svg.spark",
    { viewBox: "0 0 100 24", preserveAspectRatio: "none", "aria-hidden": "true" },
    h("polygon", { points: [...points, ...feet].join(" ") }),
    h("polyline", { points: points.join(" ") }),
  );
}

/** The row of a theme, or of one topic. Its bar is full at the share `largest`. */
export function themeRow(model, theme, largest, found, view) {
  const [topic] = theme.topics;
  const words = topic.words.filter((word, place) => place < 10 || found?.isIn(spelled(word)));
  const members = theme.topics.map((each) => numberLink(each.topic));
  return h(
    "li.topic",
    hueOf(topic),
    h("span.number", topic.topic),
    h(
      "div",
      topicLink(model, topic, found, view),
      badges(model, topic),
      toneBadge(theme.topics),
      members.length > 1 && h("small", " ", joined(members, ", ")),
      wordList(words, found),
    ),
    model.time && sparkline(model.time, theme),
    bar(theme.share / largest),
    figure(percent(theme.share)),
  );
}

export function sampleNote({ documents, n_documents }) {
  if (!documents) return "This page holds no documents. ";
  if (documents.text.length >= n_documents) return "";
  const titles = documents.id.length > documents.text.length ? ", and the titles and ids of the rest" : "";
  return (
    `This page holds a sample: the text of ${count(documents.text.length)} of the ${count(n_documents)} ` +
    `documents, each topic's top ones among them${titles}. `
  );
}
