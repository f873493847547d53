// What `sparklda trends` found. The page tests nothing itself.
import { h, joined, own } from "./dom.js";
import { count } from "./numbers.js";

const UNTESTED = { direction: 0, bursts: [], stands_out: [] };

export const keyOf = ({ topics }) =>
  topics
    .map(({ topic }) => topic)
    .sort((one, other) => one - other)
    .join("+");

/** Nothing was found of a theme that the reader has made since. */
export const foundOf = ({ found }, theme) => found[keyOf(theme)] ?? UNTESTED;

const named = (column) => ["“", own(column), "”"];

/** How the documents were counted, as a sentence that follows another. */
export function countedAs({ unit, units }) {
  if (unit == null) return null;
  const by = unit === "row order" ? ", by their order" : unit && [", by ", named(unit)];
  return [` Documents that belong together count as one, which makes ${count(units)}`, by, "."];
}

export function mixNote({ confounders }) {
  const columns = confounders.every(Boolean) ? joined(confounders.map(named), " and ") : "another column";
  return [
    "The mix of ",
    columns,
    " shifts over time, so a change is listed only if it also holds within each group.",
  ];
}

export function chanceNote(model) {
  const [{ found }] = model.breakdowns;
  const isEdited = model.names.themes().some((theme) => !found[keyOf(theme)]);
  return h(
    "p.note.chance",
    "Only differences beyond chance are listed. ",
    isEdited && "Topics that you have joined or brought back here are tested once you apply your names. ",
    "For their sizes and intervals, run ",
    h("code", `sparklda trends ${model.path} --by COLUMN`),
  );
}
