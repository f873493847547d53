// What holds beyond chance, best first, for the brief.
import { keyOf } from "./chance.js";
import { movers } from "./time.js";

export function findingsOf(model) {
  const themes = new Map(model.names.themes().map((theme) => [keyOf(theme), theme]));
  const found = (model.findings ?? [])
    .filter(({ topics }) => themes.has(topics))
    .map((finding) => ({ ...finding, theme: themes.get(finding.topics), other_share: finding.usual }));
  return [...(model.time ? moves(model, found) : []), ...found.filter(({ value }) => value != null)];
}

/** A sentence gives two shares, so they must differ the way that the slope goes. */
function moves(model, found) {
  const { rose, fell, spans, periods } = movers(model);
  const told = (kind, some, sign) =>
    some
      .filter(({ theme }) => found.some((each) => each.kind === kind && each.topics === keyOf(theme)))
      .filter(({ early, late }) => sign * (late - early) > 0)
      .map(({ theme, early, late }) => ({
        kind,
        theme,
        column: model.time.column,
        share: late,
        other_share: early,
        since: spans[0],
        until: spans[1],
        periods: periods[sign > 0 ? 1 : 0],
      }));
  return [...told("rise", rose, 1), ...told("fall", fell, -1)];
}
