// Topics' shares over time.
import { countedAs, foundOf, keyOf, mixNote } from "./chance.js";
import { chart } from "./charts.js";
import { meanShare, themeShares } from "./data.js";
import { bar, h, joined, own, section } from "./dom.js";
import { counted, greatest, largestFirst, percent, sum } from "./numbers.js";
import { figure, hueOf, sparkline, topicLink } from "./parts.js";
import { linkTo, route, within } from "./routes.js";
import { timeline } from "./timeline.js";

const SHOWN_MOVES = 5;

/** The themes that `rose` and `fell`, most first, with their shares in the first and last third of the documents. */
export function movers({ time, names }) {
  const { values, documents } = time;
  const earlyEnd = Math.min(periodsInThird(documents), values.length - 1);
  const lateStart = Math.max(values.length - periodsInThird(documents.toReversed()), earlyEnd);
  const moves = names.themes().map((theme) => {
    const shares = themeShares(time, theme);
    return { theme, early: meanShare(time, shares, 0, earlyEnd), late: meanShare(time, shares, lateStart) };
  });
  const most = (direction) =>
    largestFirst(
      moves.filter(({ theme }) => foundOf(time, theme).direction === direction),
      ({ early, late }) => direction * (late - early),
    );
  const periods = [values.slice(0, earlyEnd), values.slice(lateStart)];
  const spans = periods.map((some) => [...new Set([some[0], some.at(-1)])].join(" to "));
  return { rose: most(1), fell: most(-1), periods, spans };
}

/** For the overview. */
export function overTime(model) {
  const { time, names } = model;
  const { rose, fell, spans } = movers(model);
  const row = ({ theme, early, late, when, period }) =>
    h(
      "li",
      hueOf(theme.topics[0]),
      topicLink(model, theme.topics[0], null, period ? within(time.column, period) : {}),
      when && h("small", when),
      sparkline(time, theme),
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
  const bursts = names
    .themes()
    .flatMap((theme) =>
      foundOf(time, theme).bursts.map((each) => ({ ...each, theme, early: each.usual, late: each.share })),
    );
  const explained = names.themes().filter((theme) => foundOf(time, theme).is_explained);
  const links = explained.slice(0, SHOWN_MOVES).map(({ topics }) => topicLink(model, topics[0]));
  return section(
    "Over time",
    [
      "By the column “",
      own(time.column),
      `”: a topic's mean share of a document in ${spans.join(", and then in ")}.`,
      countedAs(time),
    ],
    h(
      "div.cards.halves",
      card("Rose most", rose),
      card("Fell most", fell),
      bursts.length > 0 &&
        card(
          "Bursts, above the usual share",
          largestFirst(bursts, ({ early, late }) => late - early),
        ),
    ),
    time.confounders.length > 0 &&
      h(
        "p.note.mix",
        mixNote(time),
        links.length > 0 && [
          " That leaves out ",
          joined(links, ", "),
          explained.length > links.length ? " and more." : ".",
        ],
      ),
    timeline(model),
  );
}

function periodsInThird(documents) {
  let left = sum(documents) / 3;
  return documents.findIndex((number) => (left -= number) <= 0) + 1;
}

/** For a topic's view: its share in each period. One with few documents is not drawn. */
export function course({ time, mixtures }, theme) {
  const [shares, band] = [themeShares(time, theme), time.bands[keyOf(theme)]];
  const drawn = (series) => series.map((each, place) => (time.is_thin[place] ? null : each));
  const [low, high] = (band ?? [shares, shares]).map(drawn);
  const most = greatest(drawn(shares));
  const x = time.positions;
  const edge = { x, mode: "lines", line: { width: 0 }, hoverinfo: "skip", connectgaps: true };
  const line = {
    x,
    y: drawn(shares),
    text: time.values,
    hovertemplate: "%{text}: %{y:.1%}<extra></extra>",
    connectgaps: true,
  };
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
    // A wide band must not flatten the line.
    yaxis: { tickformat: "~%", range: [0, 1.05 * Math.min(Math.max(greatest(high), most), 1.5 * most)] },
  };
  const row = (share, place) =>
    h(
      "li",
      h("span", time.values[place], " ", h("small", counted(time.documents[place], "document"))),
      bar(Math.min(share / most, 1)),
      figure(percent(share)),
    );
  return section(
    "Over time",
    [
      "Its mean share of a document, by “",
      own(time.column),
      "”.",
      band && " The band is a 95% interval.",
      time.is_thin.includes(true) && " Periods with few documents are not drawn.",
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
