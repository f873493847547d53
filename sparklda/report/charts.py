"""A study's charts, as Plotly figures. Plotly reads markup in labels, so they hold no user's text."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from sparklda.analysis.study.answers import NPMI_MARGIN, PERPLEXITY_MARGIN
from sparklda.analysis.study.labels import Row

Chart = dict[str, Any]

# Okabe and Ito's, which stay apart for the colour-blind.
_COLOURS = {
    "full": "#7b8494",
    "first": "#0072b2",
    "random": "#e69f00",
    "artex": "#009e73",
    "auto": "#56b4e9",
    "whole articles": "#cc79a7",
}
_PAPER_CHARTS = (
    ("figure_5", "topics", "perplexity", "Figure 5: perplexity by topics"),
    ("figure_6", "rate", "perplexity", "Figure 6: perplexity by rate"),
    ("figure_5", "topics", "perplexity_own_vocabulary", "Figure 5, on each model's own vocabulary"),
    ("figure_6", "rate", "perplexity_own_vocabulary", "Figure 6, on each model's own vocabulary"),
    ("figure_7", "topics", "js_paper", "Figure 7: divergence by topics"),
    ("figure_8", "rate", "js_paper", "Figure 8: divergence by rate"),
)
# With fewer, a table says it better.
_FEWEST_POINTS = 4
_FILLED_SHAPES = 25
_DECADES: dict[str, Any] = {"type": "log", "minorloglabels": "none"}


def trade_offs(settings: Sequence[Row], answers: Sequence[Row]) -> list[Row]:
    """For each number of topics with settings to choose from: those, numbered, and quality against time."""
    choices = []
    for answer in (answer for answer in answers if answer["compared"] > 1):
        rivals = [row for row in settings if row["topics"] == answer["topics"]]
        charts = []
        if len(rivals) >= _FEWEST_POINTS:
            if answer["perplexity"]:
                limit = min(row["perplexity"] for row in rivals) * (1 + PERPLEXITY_MARGIN)
                charts.append(_scatter(rivals, answer, "perplexity", "Perplexity (lower is better)", limit))
            best = max(row["npmi"] for row in rivals)
            limit = best - NPMI_MARGIN * abs(best)
            charts.append(_scatter(rivals, answer, "npmi", "Coherence, NPMI (higher is better)", limit))
        numbered = [row | {"numbered": f"{number}. {row['setting']}"} for number, row in enumerate(rivals, 1)]
        choices.append({"answer": answer, "settings": numbered, "charts": charts})
    return choices


def _scatter(rivals: Sequence[Row], answer: Row, measure: str, title: str, limit: float) -> Chart:
    """Colour tells the text that was sketched. Within a colour, each setting has a symbol of its own."""
    groups: dict[str, list[tuple[int, Row]]] = defaultdict(list)
    for number, row in enumerate(rivals, 1):
        groups["whole articles" if row["control_for"] else row["summarizer"]].append((number, row))
    traces: list[dict[str, Any]] = []
    for text, numbered in sorted(groups.items()):
        numbers, rows = zip(*numbered, strict=True)
        traces.append(
            {
                "name": text,
                "x": [row["core_seconds"] for row in rows],
                "y": [row[measure] for row in rows],
                "error_y": {"array": [row[f"{measure}_sd"] for row in rows], "thickness": 1, "width": 0},
                "text": list(map(str, numbers)),
                "textposition": "top right",
                "cliponaxis": False,
                "customdata": [row["setting"] for row in rows],
                "mode": "markers+text",
                "marker": {"color": _COLOURS.get(text), "symbol": _symbols(len(rows)), "size": 9},
                "hovertemplate": "%{customdata}<br>%{y:,.4r} in %{x:,.1f} core seconds<extra></extra>",
            }
        )
    ring = {"symbol": "circle-open", "size": 22, "color": "#d55e00", "line": {"width": 2}}
    place = {"x": [answer["core_seconds"]], "y": [answer[measure]]}
    traces.append(place | {"name": "the answer", "mode": "markers", "marker": ring, "hoverinfo": "skip"})
    margin = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": limit, "y1": limit}
    layout = {
        "xaxis": {
            "title": {"text": "Core seconds"},
            "type": "log",
            "dtick": "D2",
            "minorloglabels": "complete",
        },
        "shapes": [margin | {"line": {"color": "#d55e00", "dash": "dot", "width": 1}}],
    }
    return {"title": title, "data": traces, "layout": layout}


def _symbols(count: int) -> list[int]:
    """Plotly numbers its shapes, and those that can be filled come first."""
    return [place % _FILLED_SHAPES for place in range(count)]


def paper_charts(tables: Mapping[str, Sequence[Row]]) -> dict[str, list[Chart]]:
    """The paper's figures for each engine and number of iterations, where the study varied their axis."""
    charts = defaultdict(list)
    for protocol in dict.fromkeys((row["engine"], row["iterations"]) for row in tables["table_4"]):
        for table, x, y, title in _PAPER_CHARTS:
            rows = [row for row in tables[table] if (row["engine"], row["iterations"]) == protocol]
            ticks = sorted({row[x] for row in rows if x != "rate" or row["summarizer"] != "full"})
            if len(ticks) > 1 and any(row[y] is not None for row in rows):
                charts[f"{protocol[0]}, {protocol[1]:,} iterations"].append(_lines(rows, x, ticks, y, title))
    return dict(charts)


def _lines(rows: Sequence[Row], x: str, ticks: list[float], y: str, title: str) -> Chart:
    traces = []
    for summarizer in dict.fromkeys(row["summarizer"] for row in rows):
        points = [(row[x], row[y]) for row in rows if row["summarizer"] == summarizer]
        is_level = x == "rate" and summarizer == "full"
        xs, ys = zip(*([(tick, points[0][1]) for tick in ticks] if is_level else points), strict=True)
        line = {"color": _COLOURS.get(summarizer), "dash": "dash" if summarizer == "full" else "solid"}
        traces.append({"name": summarizer, "x": xs, "y": ys, "mode": "lines+markers", "line": line})
    by_topics = {"title": {"text": "Topics"}, "type": "log"}
    by_rate = {"title": {"text": "Share of sentences kept"}, "tickformat": ".0%"}
    layout = {
        "xaxis": (by_topics if x == "topics" else by_rate) | {"tickvals": ticks},
        "yaxis": {"hoverformat": ",.0f"} | (_DECADES if (x, y) == ("topics", "js_paper") else {}),
        "hovermode": "x unified",
    }
    return {"title": title, "data": traces, "layout": layout}
