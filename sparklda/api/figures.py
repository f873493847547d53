"""Figures for a paper, from the table that `Model.trends` gives."""

from collections.abc import Iterable
from html import escape
from itertools import cycle
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go  # type: ignore[import-untyped]

from sparklda.analysis.trends.dates import days_spanned
from sparklda.errors import InputError
from sparklda.report.trend_table import slope_unit

Topics = int | str | Iterable[int | str] | None

# Okabe and Ito's, which readers who are colour-blind can tell apart, and line styles for print in grey.
_COLOURS = (
    "0, 114, 178",
    "213, 94, 0",
    "0, 158, 115",
    "204, 121, 167",
    "230, 159, 0",
    "86, 180, 233",
    "0, 0, 0",
)
_DASHES = ("solid", "dash", "dot", "dashdot", "longdash", "longdashdot")
_USUAL_COURSES, _USUAL_EFFECTS = 4, 30
_PLAIN = {"template": "simple_white", "width": 720, "margin": {"l": 10, "r": 20, "t": 20, "b": 10}}


def plot_course(trends: pd.DataFrame, topics: Topics = None) -> go.Figure:
    """Some themes' shares by date or number, with 95% bands. By default, the table's first four.

    Bursts are marked. A period with few documents is a hollow point, which sets no scale.
    """
    rows = _chosen(trends, topics, _USUAL_COURSES)
    if rows[0]["slope"] is None:
        raise InputError("a course needs trends by dates or numbers; plot_effects shows categories")
    names = [value["value"] for value in rows[0]["values"]]
    days = _first_days(trends, names)
    x = pd.Series(names if days is None else days.astype("datetime64[D]").astype(str), names)
    x = x if days is not None else x.str.split(" to ").map(lambda ends: np.mean(list(map(float, ends))))
    is_outcome = "mean" in rows[0]["values"][0]
    y, low, high = ("mean", "mean_low", "mean_high") if is_outcome else ("share", "low", "high")

    figure, top = go.Figure(), 0.0
    for row, colour, dash in zip(rows, cycle(_COLOURS), cycle(_DASHES)):
        values = pd.DataFrame(row["values"]).set_index("value").assign(x=x)
        ample, thin = values[~values.is_thin], values[values.is_thin]
        band, top = ample.dropna(subset=low), max(top, min(ample[high].max(), 1.5 * ample[y].max()))
        style = {"legendgroup": str(row["topic"]), "name": _text(row["name"]), "showlegend": False}
        fill = {"fill": "toself", "fillcolor": f"rgba({colour}, 0.15)", "mode": "none", "hoverinfo": "skip"}
        figure.add_scatter(x=[*band.x, *band.x[::-1]], y=[*band[high], *band[low][::-1]], **fill, **style)
        line = {"color": f"rgb({colour})", "dash": dash}
        figure.add_scatter(x=ample.x, y=ample[y], mode="lines", line=line, **style | {"showlegend": True})
        if len(thin):
            marker = {"symbol": "circle-open", "color": line["color"]}
            figure.add_scatter(x=thin.x, y=thin[y], mode="markers", marker=marker, **style)
        for burst in row["bursts"]:
            label = _text(
                " in ".join(filter(None, [f"{burst['value']}: {burst['lift']:.1f}×", burst["within"]]))
            )
            figure.add_annotation(x=x[burst["period"]], y=values[y][burst["period"]], text=label, ay=-20)

    shares = {"title": "Mean share of a document", "tickformat": "~%", "range": [0, 1.1 * top]}
    return figure.update_layout(
        **_PLAIN,
        height=420,
        xaxis={"title": _text(trends.attrs.get("by", "")), "type": "linear" if days is None else "date"},
        yaxis={"title": _text(f"Mean {rows[0]['of']}")} if is_outcome else shares,
        legend={"orientation": "h", "y": 1.02, "yanchor": "bottom"},
    )


def plot_effects(trends: pd.DataFrame, topics: Topics = None, *, value: str | None = None) -> go.Figure:
    """A forest plot: each theme's effect with its 95% interval, filled where it is significant.

    The effect is a slope, or that on an outcome, or for categories that of one `value` against the rest.
    """
    rows = _chosen(trends, topics, _USUAL_EFFECTS)
    effects, title = _effects(trends, rows, value)
    effects = effects.assign(name=[_text(row["name"]) for row in rows]).sort_values("effect")
    figure = go.Figure()
    for is_found, some in effects.groupby("is_found"):
        colour = f"rgb({_COLOURS[0]})" if is_found else "rgb(110, 110, 110)"
        figure.add_scatter(
            x=some.effect,
            y=some.name,
            mode="markers",
            name="p < 0.05, corrected for the number of topics" if is_found else "Within chance",
            marker={"color": colour, "symbol": "circle" if is_found else "circle-open", "size": 8},
            error_x={
                "array": some.high - some.effect,
                "arrayminus": some.effect - some.low,
                "color": colour,
                "width": 0,
            },
        )
    return figure.add_vline(0, line={"color": "grey", "width": 1, "dash": "dot"}, opacity=1).update_layout(
        **_PLAIN,
        height=130 + 22 * len(rows),
        xaxis_title=_text(f"{title}, with 95% intervals"),
        yaxis={"type": "category", "categoryorder": "array", "categoryarray": effects.name.tolist()},
        legend={"orientation": "h", "y": 1, "yanchor": "bottom"},
        showlegend=True,
    )


def _effects(trends: pd.DataFrame, rows: list[dict[str, Any]], value: str | None) -> tuple[pd.DataFrame, str]:
    table, first = pd.DataFrame(rows), rows[0]
    names = [each["value"] for each in first["values"]]
    if "of" in first:
        key, scale, is_found = "effect", 1.0, table.effect_p_value < 0.05
        title = f"Mean {first['of']} against that of all documents"
    elif first["slope"] is not None:
        step, length = (
            slope_unit(trends.attrs.get("years", 2))
            if _first_days(trends, names) is not None
            else ("unit", 1)
        )
        key, scale, is_found, title = "slope", 100 * length, table.is_significant, f"Points of share a {step}"
    else:
        value = names[0] if value is None and len(names) == 2 else value
        if value not in names:
            raise InputError(
                f"pass as value the group to set against the rest, one of: {', '.join(names[:20])}"
            )
        table, is_significant = (
            pd.DataFrame(row["values"][names.index(value)] for row in rows),
            table.is_significant,
        )
        key, scale = "effect", 100
        is_found = is_significant & (table.effect_p_value < 0.05)
        rest = names[1 - names.index(value)] if len(names) == 2 else "the rest"
        title = f"Points of share, {value} against {rest}"
    effects = scale * table[[key, f"{key}_low", f"{key}_high"]].astype(float)
    return effects.set_axis(["effect", "low", "high"], axis=1).assign(is_found=is_found), title


def _first_days(trends: pd.DataFrame, names: list[str]) -> np.ndarray | None:
    """None if the values are numbers."""
    spans = [days_spanned(name, None) for name in names]
    is_time = all(spans) and trends.attrs.get("kind", "time") == "time"
    return np.array([span[0] for span in spans if span], np.int64) if is_time else None


def _chosen(trends: pd.DataFrame, topics: Topics, usual: int) -> list[dict[str, Any]]:
    rows: list[dict[str, Any]] = trends.astype(object).where(trends.notna(), None).to_dict("records")
    if not rows:
        raise InputError("the table of trends has no rows")
    if topics is None:
        return rows[:usual]
    found = {key: row for row in rows for key in (row["name"].casefold(), *row["topics"])}
    wanted = [topics] if isinstance(topics, str | int | Integral) else list(topics)
    keys = [each.casefold() if isinstance(each, str) else each for each in wanted]
    if not keys or (missing := [each for each, key in zip(wanted, keys, strict=True) if key not in found]):
        raise InputError(
            f"the table of trends has no topic {missing[0]!r}" if keys else "name at least one topic"
        )
    return list({found[key]["topic"]: found[key] for key in keys}.values())


def _text(text: str) -> str:
    """Plotly reads tags in its labels."""
    return escape(text, quote=False)
