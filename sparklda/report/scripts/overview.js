import { brief } from "./brief.js";
import { chanceNote } from "./chance.js";
import { h, section } from "./dom.js";
import { groupContrasts } from "./groups.js";
import { foldedList } from "./lists.js";
import { inTreeOrder, topicMap } from "./map.js";
import { count, counted, greatest, percent, totalShare } from "./numbers.js";
import { alone, subjectLink, themeRow, toneBadge } from "./parts.js";
import { linkTo, route } from "./routes.js";
import { overTime } from "./time.js";
import { branches } from "./tree.js";

const UNFOLDED_TOPICS = 40;

export function overview(model, width) {
  return [
    brief(model),
    h(
      "div",
      { "data-section": "topics" },
      h("div.map-place", topicMap(model, width)),
      h("div", { "data-section": "list" }, topicList(model)),
    ),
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

function topicList(model) {
  const { time } = model;
  const themes = model.names.themes();
  const hidden = model.topics.filter((topic) => model.names.of(topic).is_hidden);
  const largest = greatest([...themes, ...hidden].map(({ share }) => share));
  const rows = (some) => some.map((theme) => themeRow(model, theme, largest));
  const isBySubject = route().get("order") === "subject" && model.families.length > 0;
  const order = (name, label, isChosen) =>
    h("a", { href: linkTo({ order: name, section: "list" }), "aria-current": isChosen }, label);
  const course = time ? `, its course from ${time.values[0]} to ${time.values.at(-1)},` : "";
  return section(
    `The ${counted(model.topics.length - hidden.length, "topic")}`,
    `Each one's number, its likeliest words${course} and its share of the text.` +
      (isBySubject ? " The further right two branches meet, the more alike their topics' words are." : ""),
    model.families.length > 1 &&
      h(
        "p.switch",
        order("share", "Largest first", !isBySubject),
        order("subject", "By subject", isBySubject),
      ),
    isBySubject
      ? inTreeOrder(model).map((subject) => [
          h(
            "h3",
            subjectLink(subject.name),
            " ",
            h("small", percent(subject.share)),
            toneBadge(subject.topics),
          ),
          h("ol.topics.tree", withBranches(rows(subject.themes), branches(model, subject.themes))),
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
