// Many topics' courses at once: a strip for each, in the order of their peaks.
import { foundOf } from "./chance.js";
import { themeShares } from "./data.js";
import { h } from "./dom.js";
import { count, largestFirst, percent } from "./numbers.js";
import { hueOf, topicLink } from "./parts.js";
import { linkTo, within } from "./routes.js";

const [FEWEST_PERIODS, FEWEST_STRIPS, MOST_STRIPS, MOST_TICKS] = [4, 2, 30, 5];

export function timeline(model) {
  const { time } = model;
  const changes = ({ direction, bursts }) => direction !== 0 || bursts.length > 0;
  const varying = model.names.themes().filter((theme) => changes(foundOf(time, theme)));
  if (time.values.length < FEWEST_PERIODS || varying.length < FEWEST_STRIPS) return null;
  const courses = varying.slice(0, MOST_STRIPS).map((theme) => courseOf(time, theme));
  const row = (each) => h("li", hueOf(each.topic), topicLink(model, each.topic), strip(time, each));
  return h(
    "div.card.timeline",
    h("h3", "When each topic was at its height"),
    h(
      "p.note",
      "The stronger the colour, the nearer a topic is to its own peak.",
      model.mixtures && " Choose a spot to read its documents.",
      varying.length > MOST_STRIPS &&
        ` These are the ${MOST_STRIPS} largest of the ${count(varying.length)} that change.`,
    ),
    h("ol", largestFirst(courses, ({ peak }) => -peak).map(row)),
    ticks(time.values),
  );
}

/** Its `peak` is where its share is most surely high, so a few stray documents set neither that nor the `top`. */
function courseOf(time, theme) {
  const [shares, peak] = [themeShares(time, theme), time.values.indexOf(foundOf(time, theme).highest)];
  return { topic: theme.topics[0], shares, top: shares[peak], peak };
}

function strip({ column, values, is_thin }, { topic, shares, top, peak }) {
  const stops = shares.map((share, place) => {
    const strength = is_thin[place] ? 0 : Math.round(100 * Math.min(share / top, 1));
    const colour = `color-mix(in srgb, var(--paint) ${strength}%, transparent)`;
    return `${colour} 0 ${(100 * (place + 1)) / shares.length}%`;
  });
  const placeOf = ({ offsetX, target }) =>
    Math.min(Math.max(Math.floor((shares.length * offsetX) / target.offsetWidth), 0), shares.length - 1);
  return h("span.strip", {
    role: "img",
    "aria-label": `Highest around ${values[peak]}`,
    style: `background: linear-gradient(to right, ${stops})`,
    onpointermove: (event) =>
      (event.target.title = `${values[placeOf(event)]}: ${percent(shares[placeOf(event)])}`),
    onclick: (event) =>
      (location.hash = linkTo({ topic: topic.topic, ...within(column, values[placeOf(event)]) })),
  });
}

/** Evenly spaced names of periods, each under the middle of its own. */
function ticks(values) {
  const step = Math.ceil(values.length / MOST_TICKS);
  const places = [...values.keys()].filter((place) => place % step === Math.floor(step / 2));
  const tick = (place) =>
    h("span", { style: `left: ${(100 * (place + 0.5)) / values.length}%` }, values[place]);
  return h("div.ticks", { "aria-hidden": "true" }, places.map(tick));
}
