// What holds beyond chance, best first, for the brief.
import { movers } from "./time.js";

export function findingsOf(model) {
  if (!model.time) return [];
  const { rose, fell, spans } = movers(model);
  const { column, values } = model.time;
  const between = ([first, last = first]) => values.slice(values.indexOf(first), values.indexOf(last) + 1);
  const finding =
    (kind, span) =>
    ({ theme, early, late }) => ({
      kind,
      theme,
      column,
      share: late,
      other_share: early,
      since: spans[0],
      until: spans[1],
      periods: between(span.split(" to ")),
    });
  return [...rose.map(finding("rise", spans[1])), ...fell.map(finding("fall", spans[0]))];
}
