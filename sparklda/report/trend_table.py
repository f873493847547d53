"""What `trends` prints."""

import math
from collections.abc import Iterator

from sparklda.analysis.trends.planning.units import ROW_ORDER
from sparklda.analysis.trends.results import Burst, Group, OutcomeTrend, OutcomeValue, Trend, Trends, Value
from sparklda.report.terminal import one_line, table

_BARS, _THIN_BAR, _MOST_BARS, _CELL_CHARACTERS = "▁▂▃▄▅▆▇█", "·", 24, 30
# Each with its length in years. A slope is given in the longest that the dates span twice.
_SLOPE_UNITS = {"year": 1, "month": 1 / 12, "week": 7 / 365.2425, "day": 1 / 365.2425}
_CORRECTED = "corrected for the number of topics"
_TO_THE_LEFT = ("Name", "Course", "", "Highest", "Highest (95% interval)", "Lowest", "When", "Within")


def trends_text(trends: Trends) -> str:
    parts = [
        "\n".join(_about(trends)),
        _table([_row(trends, each) for each in trends.themes]),
        "\n".join(_verdict(trends)),
    ]
    if bursts := [_burst_row(trend, burst) for trend in trends.themes for burst in trend.bursts]:
        parts.append(f"Bursts (p < 0.01, {_CORRECTED} and periods):\n{_table(bursts)}")
    return "\n\n".join(parts)


def slope_unit(years: float) -> tuple[str, float]:
    """For dates that span so many years: a name, and its length in years."""
    return next((each for each in _SLOPE_UNITS.items() if years >= 2 * each[1]), ("day", _SLOPE_UNITS["day"]))


def _about(trends: Trends) -> Iterator[str]:
    left_out = f", and {trends.left_out:,} left out for want of a value or of words" * bool(trends.left_out)
    values = f"{len(trends.themes[0].values):,} {trends.every or 'value'}s"
    yield f"{trends.documents:,} documents in {values} by {trends.by}{left_out}."
    if trends.unit:
        by = "runs of neighbouring rows, which are alike" if trends.unit == ROW_ORDER else trends.unit
        yield f"They count as {trends.units:,} independent units, by {by}. --unit chooses otherwise."
    else:
        yield "Each counts as independent. If some belong together, as one author's do, pass --unit."
    if trends.adjusted:
        yield f"Held fixed: {', '.join(trends.adjusted)}."
    if trends.confounders:
        names = " and ".join(trends.confounders)
        yield f"Slopes are within each group of {names}, since their mix may shift."


def _verdict(trends: Trends) -> Iterator[str]:
    found = sum(trend.is_significant for trend in trends.themes)
    claim = "differ" if trends.kind == "category" else "rise or fall"
    if trends.of:
        claim = f"go with a high or low {trends.of}" if trends.of == trends.by else f"{claim} in {trends.of}"
    yield f"* {found} of {len(trends.themes)} {claim} by more than chance (p < 0.05, {_CORRECTED})."
    if explained := [trend for trend in trends.themes if trend.explained_by]:
        names = " and ".join(explained[0].explained_by)
        yield f"mix: {len(explained)} change overall, but not within each group of {names}, whose mix shifts."
    if (
        trends.kind != "category"
        and not trends.of
        and any(value.is_thin for value in trends.themes[0].values)
    ):
        yield f"A {trends.every or 'value'} with few documents sets no peak or scale."


def _table(rows: list[dict[str, str]]) -> str:
    headings = [heading for heading in rows[0] if any(row[heading] for row in rows)]
    cells = [headings, *([row[heading] for heading in headings] for row in rows)]
    return table(cells, [heading not in _TO_THE_LEFT for heading in headings])


def _row(trends: Trends, trend: Trend) -> dict[str, str]:
    row = _named(trend) | {"Share": f"{trend.share:.1%}"}
    verdict = {"p": _p(trend.p_value), "": "*" if trend.is_significant else "mix" * bool(trend.explained_by)}
    highest, lowest = (
        next(each for each in trend.values if each.value == name) for name in (trend.highest, trend.lowest)
    )
    step, length = slope_unit(trends.years) if trends.kind == "time" else ("unit", 1)
    if isinstance(trend, OutcomeTrend):
        effect = _interval(trend.effect, trend.effect_low, trend.effect_high, 1)
        row |= {f"Mean {trend.of}": f"{trend.mean:.4g}", "Against all (95% interval)": effect}
        if trends.of == trends.by:
            return row | verdict
        row[f"Change a {step}"] = _interval(trend.slope, trend.slope_low, trend.slope_high, length)
        return row | verdict | {"Highest": _at(highest), "Lowest": _at(lowest)}
    if isinstance(highest, Group):
        row["Against the rest"] = _interval(highest.effect, highest.effect_low, highest.effect_high, 100)
    else:
        row[f"Points a {step}"] = _interval(trend.slope, trend.slope_low, trend.slope_high, 100 * length)
        row["Course"] = _course(trend.values)
    ends = {
        "Highest (95% interval)": f"{_at(highest)} ({100 * highest.low:.1f}-{100 * highest.high:.1f})",
        "Lift": f"{highest.lift:.1f}",
        "Against the rest": row.pop("Against the rest", ""),
        "Lowest": _at(lowest),
    }
    return row | verdict | ends


def _burst_row(trend: Trend, burst: Burst) -> dict[str, str]:
    return _named(trend) | {
        "When": burst.value if burst.start == burst.end else f"{burst.value} ({burst.start} to {burst.end})",
        "Within": _cell(burst.within or ""),
        "Documents": f"{burst.documents:,}",
        "Share": f"{burst.share:.1%}",
        "Usual": f"{burst.usual:.1%}",
        "Lift": f"{burst.lift:.1f}",
        "p": _p(burst.p_value),
    }


def _named(trend: Trend) -> dict[str, str]:
    return {"Topic": _cell("+".join(map(str, trend.topics))), "Name": trend.name}


def _cell(text: str) -> str:
    return text if len(text := one_line(text)) <= _CELL_CHARACTERS else text[: _CELL_CHARACTERS - 1] + "…"


def _p(p_value: float) -> str:
    return f"{p_value:.3f}" if p_value >= 0.001 else "<0.001"


def _interval(estimate: float | None, low: float | None, high: float | None, scale: float) -> str:
    """To the second digit of its margin."""
    if estimate is None or low is None or high is None:
        return "" if estimate is None else f"{scale * estimate:+.3g}"
    margin = scale * (high - low) / 2
    digits = min(max(1 - math.floor(math.log10(margin or 1)), 0), 12)
    return f"{scale * estimate:+.{digits}f} ± {margin:.{digits}f}"


def _at(value: Value) -> str:
    return f"{_cell(value.value)} " + (
        f"{value.mean:.3g}" if isinstance(value, OutcomeValue) else f"{value.share:.1%}"
    )


def _course(values: list[Value]) -> str:
    """A bar for each value, or for each few. The tallest is the highest share, and the base is 0."""
    size = math.ceil(len(values) / _MOST_BARS)
    runs = [
        [each for each in values[first : first + size] if not each.is_thin]
        for first in range(0, len(values), size)
    ]
    shares = [
        sum(each.share * each.documents for each in run) / (sum(each.documents for each in run) or 1)
        for run in runs
    ]
    step = max(shares) / (len(_BARS) - 1) or 1
    return "".join(
        _BARS[round(share / step)] if run else _THIN_BAR for run, share in zip(runs, shares, strict=True)
    )
