"""From the sums to how each theme's share goes with a column."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from sparklda.analysis.subjects.themes import Theme
from sparklda.analysis.trends.axis import thin_below
from sparklda.analysis.trends.bursts import Window, find_bursts
from sparklda.analysis.trends.intervals import intervals_of_units
from sparklda.analysis.trends.passes import Measured
from sparklda.analysis.trends.planning.plan import Plan
from sparklda.analysis.trends.results import Burst, Group, Trend, Value
from sparklda.analysis.trends.significance import (
    LEVEL,
    Estimates,
    any_difference,
    differences,
    has_several_units,
    holm,
)

# A category with this many documents is never thin.
_AMPLE_GROUP = 10


def theme_trends(plan: Plan, themes: Sequence[Theme], measured: Measured) -> list[Trend]:
    def corrected_for_themes(p_values: np.ndarray) -> np.ndarray:
        return np.append(holm(p_values[: plan.n_tested]), np.ones(len(themes) - plan.n_tested))

    totals, scatter = measured.totals, measured.scatter
    is_thin = thin_values(plan, totals.documents)
    low, high = intervals(plan, measured)
    overall, means = np.maximum(totals.overall, 1e-30), np.clip(measured.means, low, high)
    columns = [means, low, high, means / overall, np.broadcast_to(is_thin[:, None], means.shape)]
    if plan.axis.kind == "category":
        effects = _against_rest(plan, measured, is_thin)
        are_apart = not plan.adjusted and scatter.cells.sum() == scatter.units
        p_values = plain = corrected_for_themes(
            any_difference(effects, totals.documents, are_apart=are_apart)
        )
        n_tested = (
            1
            if np.count_nonzero(totals.documents) == 2
            else max(np.isfinite(effects.errors[0, :, 0]).sum(), 1)
        )
        corrected = np.minimum(n_tested * effects.p_values, 1)
        columns += [
            *with_intervals(effects),
            corrected,
            (np.maximum(corrected, p_values) < LEVEL) & (effects.values > 0),
        ]
        slopes = np.full((4, len(themes)), None)
        between = totals.documents @ (measured.means - totals.overall) ** 2
    else:
        assert measured.plain and measured.held
        agree = measured.plain.values[0] * measured.held.values[0] > 0
        plain = corrected_for_themes(measured.plain.p_values[0])
        p_values = corrected_for_themes(
            np.where(agree, np.maximum(measured.plain.p_values, measured.held.p_values)[0], 1)
        )
        slopes = np.array(with_intervals(measured.held))[:, 0]
        between = measured.held.values[0] ** 2 * measured.extent
    explained = np.minimum(between / np.maximum(scatter.document_squares, 1e-30), 1)

    present = np.flatnonzero(totals.documents)
    names, documents = [plan.axis.names[value] for value in present], totals.documents[present].tolist()
    kind, bursts = Group if plan.axis.kind == "category" else Value, _bursts(plan, measured)
    confounders = [each.column.name for each in plan.confounders]
    return [
        Trend(
            topic=theme.topics[0],
            topics=list(theme.topics),
            name=theme.name,
            share=float(totals.overall[t]),
            p_value=float(p_values[t]),
            is_significant=bool(p_values[t] < LEVEL),
            slope=slopes[0, t],
            slope_low=slopes[1, t],
            slope_high=slopes[2, t],
            slope_error=slopes[3, t],
            explained=float(explained[t]),
            highest=plan.axis.names[surest(low[:, t], means[:, t] >= overall[t], is_thin)],
            lowest=plan.axis.names[surest(-high[:, t], means[:, t] <= overall[t], is_thin)],
            unit=plan.unit.name if plan.unit else None,
            adjusted_for=[each.column.name for each in plan.held],
            explained_by=confounders if plain[t] < LEVEL <= p_values[t] else [],
            bursts=bursts.get(t, []),
            values=list(map(kind, names, documents, *(each[present, t].tolist() for each in columns))),
        )
        for t, theme in enumerate(themes)
    ]


def surest(bounds: np.ndarray, is_on_that_side: np.ndarray, is_thin: np.ndarray) -> int:
    """The value with the greatest bound, preferring those that are not thin and on that side of the mean."""
    return int(np.lexsort([-bounds, ~is_on_that_side, is_thin])[0])


def thin_values(plan: Plan, documents: np.ndarray) -> np.ndarray:
    return documents < (
        thin_below(documents, _AMPLE_GROUP) if plan.axis.kind == "category" else thin_below(documents)
    )


def with_intervals(estimates: Estimates) -> list[np.ndarray]:
    """The estimates, their 95% bounds and their larger errors, as Python's numbers. None where untested."""
    values, margins = estimates.values, estimates.margins
    bounds = (values - margins, values + margins, estimates.errors.max(axis=0))
    return [
        values.astype(object),
        *(np.where(np.isfinite(each), each.astype(object), np.array(None)) for each in bounds),
    ]


def intervals(plan: Plan, measured: Measured) -> tuple[np.ndarray, np.ndarray]:
    """Those of the plain means move with any adjustment. For categories, its uncertainty may widen them."""
    shift = measured.means - measured.totals.means
    low, high = (bound + shift for bound in intervals_of_units(measured.totals, measured.scatter))
    if plan.axis.kind == "category" and measured.plain:
        margins = measured.plain[len(shift) :].margins
        low, high = np.minimum(low, measured.means - margins), np.maximum(high, measured.means + margins)
    return np.clip(low, 0, 1), np.clip(high, 0, 1)


def _against_rest(plan: Plan, measured: Measured, is_thin: np.ndarray) -> Estimates:
    totals, scatter = measured.totals, measured.scatter
    effects = measured.plain[: len(is_thin)] if measured.plain else differences(totals, scatter)
    return effects.tested_only(has_several_units(totals, scatter) & ~is_thin)


def _bursts(plan: Plan, measured: Measured) -> dict[int, list[Burst]]:
    """By theme, largest first. One of all the documents is left out where a group's accounts for it."""
    if not (plan.slots and measured.slots and plan.n_tested):
        return {}
    groups = [None, *(plan.within.axis.names if plan.within else ())]
    times = np.array(plan.slots.starts, float)
    found = [
        list(find_bursts(measured.slots[n * len(times) : (n + 1) * len(times)], times, len(groups)))
        for n in range(len(groups))
    ]
    found[0] = [
        whole
        for whole in found[0]
        if not any(
            part.theme == whole.theme and part.first <= whole.last and whole.first <= part.last
            for part in chain(*found[1:])
        )
    ]
    bursts: dict[int, list[Burst]] = {}
    named = [(group, window) for group, windows in zip(groups, found, strict=True) for window in windows]
    for group, window in sorted(named, key=lambda each: -sum(each[1].excess.values())):
        bursts.setdefault(window.theme, []).append(_dated(plan, window, group))
    return bursts


def _dated(plan: Plan, window: Window, group: str | None) -> Burst:
    """One that lies mostly in one day goes by that day."""
    assert plan.slots
    slots, excess = np.array(list(window.excess)), np.array(list(window.excess.values()))
    periods = np.searchsorted(plan.axis.starts, np.take(plan.slots.starts, slots), side="right") - 1
    is_one = excess.max() > excess.sum() / 2
    period = plan.axis.names[
        periods[excess.argmax()] if is_one else np.bincount(periods, np.maximum(excess, 0)).argmax()
    ]
    return Burst(
        value=plan.slots.names[slots[excess.argmax()]] if is_one else period,
        lift=float(window.share / window.usual),
        within=group,
        period=period,
        start=plan.slots.names[window.first],
        end=plan.slots.names[window.last],
        documents=window.documents,
        share=float(window.share),
        usual=float(window.usual),
        p_value=window.p_value,
    )
