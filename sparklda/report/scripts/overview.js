import { chanceNote } from "./chance.js";
import { h, joined, own, section } from "./dom.js";
import { groupContrasts } from "./groups.js";
import { foldedList } from "./lists.js";
import { inFamilies, topicMap } from "./map.js";
import { count, counted, greatest, largestFirst, percent, totalShare } from "./numbers.js";
import { alone, hueOf, themeRow, topicLink } from "./parts.js";
import { linkTo, route } from "./routes.js";
import { movers, overTime } from "./time.js";
import { branches } from "./tree.js";

const UNFOLDED_TOPICS = 40;

export function overview(model, width) {
  return [
    gist(model),
    h("div.map-place", topicMap(model, width)),
    h("div", { "data-section": "topics" }, topicList(model)),
    model.breakdowns.length > 0 &&
      h(
        "div",
        { "data-section": "trends" },
        model.time && overTime(model),
        model.groupings.map((grouping) => groupContrasts(model, grouping)),
        chanceNote(model),
      ),
  ];
}

/** For a reader who goes no further. Topics of general words say nothing here. */
function gist(model) {
  const isSubject = ({ topics }) => !topics[0].is_filler;
  const link = ({ topics }) => topicLink(model, topics[0]);
  const largest = model.names.themes().find(isSubject);
  const { rose = [], fell = [] } = model.time ? movers(model) : {};
  const first = (moves) => moves.find(({ theme }) => isSubject(theme));
  const fact = (label, theme, amount) =>
    h("li", hueOf(theme.topics[0]), h("small", label), link(theme), h("span", amount));
  const moved = (label, move) =>
    move && fact(label, move.theme, `${percent(move.early)} → ${percent(move.late)}`);
  const facts = [moved("Rising subject", first(rose)), moved("Falling subject", first(fell))].filter(Boolean);
  return (
    facts.length > 0 &&
    h("ul.gist", fact("Largest subject", largest, `${percent(largest.share)} of the text`), facts)
  );
}

function topicList(model) {
  const { time } = model;
  const themes = model.names.themes();
  const hidden = model.topics.filter((topic) => model.names.of(topic).is_hidden);
  const largest = greatest([...themes, ...hidden].map(({ share }) => share));
  const rows = (some) => some.map((theme) => themeRow(model, theme, largest));
  const isByFamily = route().get("order") === "family" && model.families.length > 0;
  const order = (name, label, isChosen) =>
    h("a", { href: linkTo({ order: name, section: "topics" }), "aria-current": isChosen }, label);
  const course = time ? `, its course from ${time.values[0]} to ${time.values.at(-1)},` : "";
  return section(
    `The ${counted(model.topics.length - hidden.length, "topic")}`,
    `Each one's number, its likeliest words${course} and its share of the text.` +
      (isByFamily ? " The further right two branches meet, the more alike their topics' words are." : ""),
    model.families.length > 1 &&
      h("p.switch", order("share", "Largest first", !isByFamily), order("family", "As a tree", isByFamily)),
    isByFamily
      ? inFamilies(model, themes).map((family) => [
          familyHeading(family),
          h("ol.topics.tree", withBranches(rows(family.themes), branches(model, family.themes))),
        ])
      : foldedList("ol.topics", rows(themes), UNFOLDED_TOPICS),
    hidden.length > 0 &&
      h(
        "details.on-request",
        h("summary", `${count(hidden.length)} hidden, with ${percent(totalShare(hidden))} of the text`),
        h("ol.topics", rows(hidden.map(alone))),
      ),
  );
}

function withBranches(rows, drawings) {
  for (const [place, row] of rows.entries()) row.prepend(drawings[place]);
  return rows;
}

function familyHeading({ themes, share }) {
  const names = largestFirst(themes)
    .slice(0, 3)
    .map(({ name }) => own(name));
  return h("h3", joined(names, " · "), " ", h("small", percent(share)));
}
