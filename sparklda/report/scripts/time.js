// Topics' shares over time.
import { isClearGap } from "./chance.js";
import { chart } from "./charts.js";
import { meanShare, themeShares } from "./data.js";
import { bar, h, own, section } from "./dom.js";
import { counted, greatest, largestFirst, percent, sum } from "./numbers.js";
import { figure, hueOf, sparkline, topicLink } from "./parts.js";
import { linkTo, route, within } from "./routes.js";
import { timeline } from "./timeline.js";

const SHOWN_MOVES = 5;

/** The themes that clearly `rose` and `fell` from the first third of the documents to the last, most first. */
export function movers({ time, names }) {
  const { values, documents } = time;
  const earlyEnd = Math.min(periodsInThird(documents), values.length - 1);
  const lateStart = Math.max(values.length - periodsInThird(documents.toReversed()), earlyEnd);
  const thirds = (items) => [items.slice(0, earlyEnd), items.slice(lateStart)];
  const moves = names.themes().flatMap((theme) => {
    const shares = themeShares(time, theme);
    const [early, late] = [meanShare(time, shares, 0, earlyEnd), meanShare(time, shares, lateStart)];
    return isClearGap(time, theme, late - early, thirds(documents).map(sum)) ? { theme, early, late } : [];
  });
  const most = (change) => largestFirst(moves, change).filter((move) => change(move) > 0);
  return {
    rose: most(({ early, late }) => late - early),
    fell: most(({ early, late }) => early - late),
    spans: thirds(values).map((periods) => [...new Set([periods[0], periods.at(-1)])].join(" to ")),
  };
}

/** For the overview. */
export function overTime(model) {
  const { rose, fell, spans } = movers(model);
  const row = ({ theme, early, late }) =>
    h(
      "li",
      hueOf(theme.topics[0]),
      topicLink(model, theme.topics[0]),
      sparkline(model.time, theme),
      figure(percent(early), " → ", percent(late)),
    );
  const card = (heading, moves) =>
    h(
      "div.card",
      h("h3", heading),
      moves.length
        ? h("ol.contrast", moves.slice(0, SHOWN_MOVES).map(row))
        : h("p.note", "None, beyond chance."),
    );
  return section(
    "Over time",
    [
      "By the column “",
      own(model.time.column),
      `”: a topic's mean share of a document in ${spans.join(", and then in ")}.`,
    ],
    h("div.cards.halves", card("Rose most", rose), card("Fell most", fell)),
    timeline(model),
  );
}

function periodsInThird(documents) {
  let left = sum(documents) / 3;
  return documents.findIndex((number) => (left -= number) <= 0) + 1;
}

/** For a topic's view: its share in each period. Intervals do not add up, so several topics have no band. */
export function course({ time, mixtures }, theme) {
  const [shares, hasBand] = [themeShares(time, theme), theme.topics.length === 1];
  const [low, high] = ["low", "high"].map((name) => (hasBand ? time[name][theme.topics[0].topic] : shares));
  const most = greatest(shares);
  const x = time.positions;
  const edge = { x, mode: "lines", line: { width: 0 }, hoverinfo: "skip" };
  const line = { x, y: shares, text: time.values, hovertemplate: "%{text}: %{y:.1%}<extra></extra>" };
  const data = [
    { ...edge, y: low },
    { ...edge, y: high, fill: "tonexty", fillcolor: "rgba(128, 140, 155, .22)" },
    { ...line, mode: x.length < 30 ? "lines+markers" : "lines" },
  ];
  const layout = {
    showlegend: false,
    hovermode: "x",
    xaxis: {
      type: "date",
      showgrid: false,
      showspikes: false,
      ...(x.length <= 6 && { tickvals: x, ticktext: time.values }),
    },
    // The band of a period with few documents must not flatten the line.
    yaxis: { tickformat: "~%", range: [0, 1.05 * Math.min(Math.max(greatest(high), most), 1.5 * most)] },
  };
  const row = (share, place) =>
    h(
      "li",
      h("span", time.values[place], " ", h("small", counted(time.documents[place], "document"))),
      bar(share / most),
      figure(percent(share)),
    );
  return section(
    "Over time",
    [
      "Its mean share of a document, by “",
      own(time.column),
      "”.",
      hasBand && " The band is a 95% interval, if documents are independent.",
      mixtures && " Choose a point to read its documents.",
    ],
    chart(
      { data, layout },
      `The share is highest in ${time.values[shares.indexOf(most)]}, at ${percent(most)}`,
      (place) =>
        (location.hash = linkTo({
          ...Object.fromEntries(route()),
          ...within(time.column, time.values[place]),
        })),
    ),
    h("details.on-request", h("summary", "The figures"), h("ol.shares.periods", shares.map(row))),
  );
}
