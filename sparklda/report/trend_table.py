"""What `trends` prints."""

import math

from sparklda.analysis.trends.estimates import Trend, Trends, Value
from sparklda.report.terminal import one_line, table

_BARS, _MOST_BARS, _CELL_CHARACTERS = "▁▂▃▄▅▆▇█", 24, 30


def trends_text(trends: Trends, unit: str | None) -> str:
    n_values, is_ordered = len(trends.themes[0].values), trends.kind != "category"
    about = f"{trends.documents:,} documents in {n_values:,} {trends.every or 'value'}s of {trends.by}"
    about += f", and {trends.left_out:,} left out for want of a value or of words" * bool(trends.left_out)
    about += (
        f".\nThey count as {trends.units:,} independent units, by {unit}."
        if unit
        else ".\nEach counts as independent. If some belong together, as one author's do, pass --unit."
    )
    slope = ["Points a year" if trends.kind == "time" else "Points a unit", "Course"] if is_ordered else []
    rows = [["Topic", "Name", "Share", *slope, "p", "", "Highest (95% interval)", "Lift", "Lowest"]]
    for trend in trends.themes:
        by_name = {value.value: value for value in trend.values}
        highest, lowest = by_name[trend.highest], by_name[trend.lowest]
        rows.append(
            [
                "+".join(map(str, trend.topics)),
                trend.name,
                f"{trend.share:.1%}",
                *([] if trend.slope is None else [f"{100 * trend.slope:+.3g}", _course(trend)]),
                f"{trend.p_value:.3f}" if trend.p_value >= 0.001 else "<0.001",
                "*" * trend.is_significant,
                f"{_at(highest)} ({100 * highest.low:.1f}-{100 * highest.high:.1f})",
                f"{highest.lift:.1f}",
                _at(lowest),
            ]
        )
    is_number = [True, False, True, *([True, False] if is_ordered else []), True, False, False, True, False]
    found = sum(trend.is_significant for trend in trends.themes)
    verdict = (
        f"* {found} of {len(trends.themes)} {'rise or fall' if is_ordered else 'differ'} by more than chance "
        "(p < 0.05, corrected for the number of topics)."
    )
    return f"{about}\n\n{table(rows, is_number)}\n\n{verdict}"


def _at(value: Value) -> str:
    return f"{one_line(value.value)[:_CELL_CHARACTERS]} {value.share:.1%}"


def _course(trend: Trend) -> str:
    """A bar for each value, or for each few. The tallest is the highest share, and the base is 0."""
    size = math.ceil(len(trend.values) / _MOST_BARS)
    runs = [trend.values[first : first + size] for first in range(0, len(trend.values), size)]
    shares = [
        sum(each.share * each.documents for each in run) / sum(each.documents for each in run) for run in runs
    ]
    return "".join(_BARS[round(share / max(shares) * (len(_BARS) - 1))] for share in shares)
