"""How each theme's share goes with a column."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sparklda.analysis.subjects.themes import Theme
from sparklda.analysis.trends import significance
from sparklda.analysis.trends.axis import Axis
from sparklda.analysis.trends.intervals import intervals_of_units
from sparklda.analysis.trends.sums import Scatter, Totals


@dataclass(frozen=True)
class Value:
    """`share` is the documents' mean, `low` to `high` its 95% interval, and `lift` share / overall."""

    value: str
    documents: int
    share: float
    low: float
    high: float
    lift: float


@dataclass(frozen=True)
class Trend:
    """`topic` is the theme's first. The column accounts for the part `explained` of its variance.

    `highest` and `lowest` go by the intervals, so that a value with a few documents is neither by luck.
    """

    topic: int
    topics: list[int]
    name: str
    share: float
    p_value: float
    is_significant: bool
    slope: float | None
    explained: float
    highest: str
    lowest: str
    values: list[Value]


@dataclass(frozen=True)
class Trends:
    by: str
    kind: str
    every: str | None
    documents: int
    units: int
    left_out: int
    themes: list[Trend]


def ranked_trends(axis: Axis, themes: Sequence[Theme], totals: Totals, scatter: Scatter) -> list[Trend]:
    """The significant first, and then by how much the column explains, which favours no size of theme."""
    has_slope = axis.kind != "category"
    test = significance.slope_p_values if has_slope else significance.difference_p_values
    p_values = significance.holm(test(totals, scatter))
    low, high = intervals_of_units(totals, scatter)
    between = totals.documents @ (totals.means - totals.overall) ** 2
    explained = totals.slopes**2 * totals.extent if has_slope else between
    explained = explained / np.maximum(scatter.document_squares, 1e-30)

    present = np.flatnonzero(totals.documents)
    names, documents = [axis.names[value] for value in present], totals.documents[present].tolist()
    columns = np.stack([totals.means, low, high, totals.means / totals.overall])[:, present]
    trends = [
        Trend(
            topic=theme.topics[0],
            topics=list(theme.topics),
            name=theme.name,
            share=float(totals.overall[t]),
            p_value=float(p_values[t]),
            is_significant=bool(p_values[t] < significance.LEVEL),
            slope=float(totals.slopes[t]) if has_slope else None,
            explained=float(explained[t]),
            highest=names[low[present, t].argmax()],
            lowest=names[high[present, t].argmin()],
            values=list(map(Value, names, documents, *columns[:, :, t].tolist())),
        )
        for t, theme in enumerate(themes)
    ]
    return sorted(trends, key=lambda trend: (not trend.is_significant, -trend.explained, trend.topic))
