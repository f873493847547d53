// The view of several topics together: those that have one name, or those of one subject.
import { h, own, section } from "./dom.js";
import { editor } from "./editing.js";
import { acrossGroups } from "./groups.js";
import { counted, greatest, percent } from "./numbers.js";
import { alone, hueOf, themeRow } from "./parts.js";
import { topDocuments } from "./reading.js";
import { course } from "./time.js";

export function themeView(model, theme, redraw) {
  const largest = greatest(theme.topics.map(({ share }) => share));
  const row = (topic) => themeRow(model, alone(topic), largest, null, { alone: 1 });
  return h(
    "div",
    hueOf(theme.topics[0]),
    h("p.kind", "Theme"),
    h("h1", own(theme.name)),
    h(
      "p.lead",
      h("b", percent(theme.share)),
      ` of the text, in ${counted(theme.topics.length, "topic")} that have this name.`,
    ),
    editor(model, theme.topics, redraw),
    section("Its topics", null, h("ol.topics", theme.topics.map(row))),
    model.time && course(model, theme),
    topDocuments(model, theme),
    model.groupings.map((grouping) => acrossGroups(grouping, theme)),
  );
}
