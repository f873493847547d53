// Topics' shares in groups: the documents that have one value in a column.
import { countedAs, foundOf } from "./chance.js";
import { themeShares } from "./data.js";
import { documentList } from "./documents.js";
import { bar, h, own, section } from "./dom.js";
import { foldedList } from "./lists.js";
import { Words } from "./matching.js";
import { counted, greatest, largestFirst, percent, sum } from "./numbers.js";
import { figure, hueOf, sampleNote, topicLink } from "./parts.js";
import { linkTo, within } from "./routes.js";

const byColumn = (grouping) => ["By ", own(grouping.column)];

function groupLabel({ column, values, documents }, place) {
  const link = h("a.name", { href: linkTo({ column, group: values[place] }) }, own(values[place]));
  return [link, " ", h("small", counted(documents[place], "document"))];
}

/** Each `theme`, its first `topic`, its `shares` by group, and its share `overall`. */
function themesByGroup(model, grouping) {
  return model.names.themes().map((theme) => {
    const shares = themeShares(grouping, theme);
    return {
      theme,
      topic: theme.topics[0],
      shares,
      overall: sum(theme.topics.map(({ topic }) => grouping.overall[topic])),
    };
  });
}

const linkInGroup = (model, topic, { column, values }, place) =>
  topicLink(model, topic, null, within(column, values[place]));

const againstOverall = ({ shares, overall }, place) =>
  figure(percent(shares[place]), h("small", ` (${percent(overall)})`));

/** For the overview: what sets each group apart. */
export function groupContrasts(model, grouping) {
  const themes = themesByGroup(model, grouping);
  function card(place) {
    const excess = ({ shares, overall }) => shares[place] - overall;
    const typical = largestFirst(themes, excess)
      .filter(({ theme }) => foundOf(grouping, theme).stands_out.includes(place))
      .slice(0, 3);
    const row = (theme) =>
      h(
        "li",
        hueOf(theme.topic),
        linkInGroup(model, theme.topic, grouping, place),
        againstOverall(theme, place),
      );
    return h(
      "div.card",
      h("h3", groupLabel(grouping, place)),
      typical.length ? h("ol.contrast", typical.map(row)) : h("p.note", "No topic stands out."),
    );
  }
  const ample = [...grouping.values.keys()].filter((place) => !grouping.is_thin[place]);
  const places = largestFirst(ample, (place) => grouping.documents[place]);
  return section(
    byColumn(grouping),
    [
      "The topics that each group has more of than the others. The share in all groups is in brackets.",
      countedAs(grouping),
    ],
    foldedList("div.cards", places.map(card), 6),
  );
}

/** For a topic's view: its share in each group. */
export function acrossGroups(grouping, theme) {
  const shares = themeShares(grouping, theme);
  const most = greatest(shares.filter((_, place) => !grouping.is_thin[place]));
  const row = (place) =>
    h(
      "li",
      h("span", groupLabel(grouping, place)),
      bar(Math.min(shares[place] / most, 1)),
      figure(percent(shares[place])),
    );
  const places = largestFirst(shares.keys(), (place) => shares[place] - grouping.is_thin[place]);
  return section(
    byColumn(grouping),
    "Its mean share of a document in each group.",
    foldedList("ol.shares.groups", places.map(row), 10),
  );
}

export function groupView(model, column, value) {
  const grouping = model.groupings.find((each) => each.column === column);
  const place = grouping?.values.indexOf(value) ?? -1;
  if (place < 0) return h("h1", "No such group");
  const excess = ({ shares, overall }) => shares[place] - overall;
  const themes = largestFirst(themesByGroup(model, grouping), excess);
  const widest = greatest(themes.map((theme) => Math.abs(excess(theme))));
  const row = (theme) =>
    h(
      "li",
      hueOf(theme.topic),
      linkInGroup(model, theme.topic, grouping, place),
      bar(Math.abs(excess(theme)) / widest),
      againstOverall(theme, place),
    );
  const [more, less] = [
    themes.filter((theme) => excess(theme) > 0),
    themes.filter((theme) => excess(theme) <= 0),
  ];
  const cells = model.corpus.documents?.columns.find(({ name }) => name === column).values ?? [];
  const rows = [...cells.keys()].filter((each) => cells[each] === value);
  return [
    h("p.kind", own(column)),
    h("h1", own(value)),
    h("p.lead", counted(grouping.documents[place], "document"), "."),
    section(
      "What sets it apart",
      "A topic's mean share of a document here, and in brackets in all groups. The bar is the difference.",
      h(
        "div.sides",
        h("div", h("h3", "It has more of"), foldedList("ol.shares.compared", more.map(row), 8)),
        h("div", h("h3", "It has less of"), foldedList("ol.shares.compared", less.reverse().map(row), 8)),
      ),
    ),
    rows.length > 0 &&
      section("Its documents", sampleNote(model.corpus), documentList(model, rows, new Words([]))),
  ];
}
