// The view of several topics together: those that have one name, or those of one subject.
import { h, own, section } from "./dom.js";
import { editor, subjectEditor } from "./editing.js";
import { acrossGroups } from "./groups.js";
import { counted, greatest, percent } from "./numbers.js";
import { alone, hueOf, themeRow, toneBadge } from "./parts.js";
import { summaryOf } from "./quotations.js";
import { topDocuments } from "./reading.js";
import { course } from "./time.js";

export const themeView = (model, theme, redraw) =>
  together(model, theme, "Theme", theme.topics.map(alone), editor(model, theme.topics, redraw));

export function subjectView(model, name) {
  const subject = model.names.subjects().find((each) => each.name === name);
  if (!subject) return h("h1", "No such subject");
  const described = subject.topics.find((topic) => topic.subject === name)?.subject_description;
  return together(model, subject, "Subject", subject.themes, [
    described && h("p.description", own(described)),
    subjectEditor(model, subject),
  ]);
}

function together(model, theme, kind, members, controls) {
  const largest = greatest(members.map(({ share }) => share));
  const row = (member) => themeRow(model, member, largest, null, kind === "Theme" ? { alone: 1 } : {});
  return h(
    "div",
    hueOf(theme.topics[0]),
    h("p.kind", kind),
    h("h1", own(theme.name)),
    h(
      "p.lead",
      h("b", percent(theme.share)),
      ` of the text, in ${counted(theme.topics.length, "topic")}.`,
      toneBadge(theme.topics),
    ),
    controls,
    summaryOf(model, theme),
    section("Its topics", null, h("ol.topics", members.map(row))),
    model.time && course(model, theme),
    topDocuments(model, theme),
    model.groupings.map((grouping) => acrossGroups(grouping, theme)),
  );
}
