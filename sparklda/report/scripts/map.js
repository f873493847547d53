// A treemap made of links, not drawn, so that it wraps its names, takes the keyboard and prints.
import { h, own, section } from "./dom.js";
import { count, largestFirst, percent, totalShare } from "./numbers.js";
import { hueOf, spelled } from "./parts.js";
import { linkTo } from "./routes.js";

const TILE_AREA = 12500;
// Names are wide, so tiles are best so too.
const BEST_SHAPE = 2.2;
// In pixels, and in parts of the font's size.
const [PADDING, LETTER_WIDTH, LINE_HEIGHT] = [18, 0.6, 1.3];

export function topicMap(model, width) {
  const themes = model.names.themes();
  if (themes.length < 3 || !model.families.length) return null;
  const largest = themes.slice(0, width < 600 ? 20 : 80);
  const height = Math.max((largest.length * TILE_AREA) / width, Math.min(120 + 16 * largest.length, 430));
  const shown = new Set(largest.map(({ name }) => name));
  const subjects = inTreeOrder(model)
    .map((subject) => subject.themes.filter(({ name }) => shown.has(name)))
    .filter((members) => members.length)
    .map((members) => ({ members, share: totalShare(members) }));
  const tiles = divide(subjects, { x: 0, y: 0, width, height })
    .flatMap(([{ members }, box]) => divide(members, box))
    .map(([theme, box]) => tile(theme, box, width, height));
  const note = [
    "A topic is a set of words that occur together. Its area is its share of the text, and its colour is its subject's.",
    largest.some(({ topics }) => topics[0].is_filler) && " Grey ones seem to hold only general words.",
    largest.length < themes.length && ` These are the ${largest.length} largest of ${count(themes.length)}.`,
  ];
  return section(
    "A map of the topics",
    note,
    h("div.map", { style: `aspect-ratio: ${width / height}` }, tiles),
  );
}

/** The subjects, with their themes in the order of the tree, so that neighbours are alike. */
export function inTreeOrder(model) {
  const places = new Map(model.families.flat().map((topic, place) => [topic, place]));
  const ordered = (themes) => largestFirst(themes, ({ topics }) => -places.get(topics[0].topic));
  return model.names.subjects().map((subject) => ({ ...subject, themes: ordered(subject.themes) }));
}

/** Cut the list and the box in two, again and again. Neighbours in the list stay so on the map. */
function divide(items, box) {
  if (items.length === 1) return [[items[0], box]];
  const total = totalShare(items);
  let [cut, first] = [1, items[0].share];
  while (cut < items.length - 1 && first + items[cut].share / 2 < total / 2) first += items[cut++].share;
  const ways = [halves(box, "x", "width", first / total), halves(box, "y", "height", first / total)];
  const oddness = ({ width, height }) => Math.abs(Math.log(width / height / BEST_SHAPE));
  const [one, other] = largestFirst(ways, (boxes) => -Math.max(...boxes.map(oddness)))[0];
  return [...divide(items.slice(0, cut), one), ...divide(items.slice(cut), other)];
}

function halves(box, start, extent, share) {
  const length = box[extent] * share;
  return [
    { ...box, [extent]: length },
    { ...box, [start]: box[start] + length, [extent]: box[extent] - length },
  ];
}

function tile({ name, topics: [topic], share }, box, width, height) {
  const room = Math.max(box.width - PADDING, 1);
  const longest = Math.max(...name.split(" ").map(breadth));
  const fitting = Math.min(
    Math.sqrt((box.width * box.height) / Math.max(breadth(name), 18)) / 1.9,
    room / (LETTER_WIDTH * longest),
  );
  const pixels = Math.max(11, Math.min(fitting, 18));
  const lines = Math.max(Math.floor((box.height - PADDING / 1.5) / (LINE_HEIGHT * pixels)), 1);
  const spareLines = lines - Math.ceil((1.25 * LETTER_WIDTH * pixels * breadth(name)) / room);
  const place = {
    left: box.x / width,
    top: box.y / height,
    width: box.width / width,
    height: box.height / height,
  };
  const style = [
    hueOf(topic).style,
    `font-size: ${(100 * pixels) / width}cqw`,
    ...Object.entries(place).map(([side, part]) => `${side}: ${100 * part}%`),
  ];
  const clamped = (most) => ({ style: `-webkit-line-clamp: ${most}` });
  const words = topic.words
    .map(spelled)
    .filter((word) => !name.toLowerCase().includes(word))
    .slice(0, 5)
    .join(", ");
  return h(
    "a.tile",
    {
      href: linkTo({ topic: topic.topic }),
      style: style.join("; "),
      title: `${name}, ${percent(share)}: ${words}`,
    },
    h("b", clamped(lines), own(name)),
    spareLines > 0 &&
      h("small", clamped(Math.min(spareLines, 2)), percent(share), words && [" · ", own(words)]),
  );
}

/** In Latin letters. One of Chinese, Japanese or Korean is about as wide as two. */
const breadth = (text) => text.replace(/[\u2e80-\ud7af]/g, "xx").length;
