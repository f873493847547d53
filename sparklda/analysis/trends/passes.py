"""The two passes over the mixtures: the means and the fits, and then the scatter of the units about them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from typing import Any

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from sparklda.analysis.trends.bursts import Slots
from sparklda.analysis.trends.columns import Articles
from sparklda.analysis.trends.covariates import indicators, line, side_by_side, slope_contrast
from sparklda.analysis.trends.planning.plan import Plan
from sparklda.analysis.trends.regression import Fit, Moments, Pulls
from sparklda.analysis.trends.significance import Estimates
from sparklda.analysis.trends.sums import Scatter, Totals
from sparklda.errors import InputError
from sparklda.rows import PICKLES, Columns, Rows, pickles, unpickled

# Documents by themes: the numbers whose means are asked about.
Respond = Callable[[pa.RecordBatch], np.ndarray]
Parts = dict[str, Any]


@dataclass(frozen=True)
class Measured:
    """`means` by value and the `plain` fit hold the user's columns fixed, and `held` the confounders too.

    A fit's contrasts are the slope, or for categories each value against the rest and then each value's mean.
    """

    totals: Totals
    scatter: Scatter
    means: np.ndarray
    plain: Estimates | None
    held: Estimates | None
    # The positions' sum of squares that is left to the slope.
    extent: float
    slots: Slots | None


def located(plan: Plan, articles: Articles, mixtures: Rows) -> Rows:
    """The mixtures of the documents that have all that the plan needs, with its numbers and any `unit`."""

    units = {name: unit for name, unit in {"unit": plan.unit, "inner": plan.inner_unit}.items() if unit}

    def places(batch: pa.RecordBatch) -> Columns:
        is_whole, numbers = plan.locate(lambda column: column.texts(batch))
        keys = {name: unit.keys(batch) for name, unit in units.items()}
        return pa.record_batch({"id": batch["id"]} | numbers | keys).filter(is_whole)

    _, numbers = plan.locate(lambda column: pa.array([None], pa.string()))
    keys = dict.fromkeys(["id", *units], pa.string())
    schema = pa.schema(keys | dict.fromkeys(numbers, pa.float64()))
    return mixtures.join(articles.with_columns(plan.columns).map(places, schema), "id", "inner")


def codes(batch: pa.RecordBatch, name: str) -> np.ndarray:
    return np.asarray(batch[name].to_numpy().astype(np.int64))


def measure(plan: Plan, documents: Rows, respond: Respond) -> Measured:
    first = require_documents(plan, documents.reduce(partial(_first_sums, plan, respond), _added))
    totals = first["totals"]
    fits = {name: Fit.of(first[name], _contrasts(plan, totals, first[name])) for name in _fitted(plan)}
    if plan.adjusted and np.count_nonzero(totals.documents) > 1:
        _require_estimable(plan, fits["plain"], totals)

    of_whole_units = partial(_second_sums, plan, respond, totals, fits)
    if plan.unit:
        by_batch = documents.map_groups("unit", lambda batch: pickles([of_whole_units(batch)]), PICKLES)
        second = by_batch.reduce(lambda batch: reduce(_added, unpickled(batch)), _added)
    else:
        second = documents.reduce(of_whole_units, _added)
    assert second is not None

    means = totals.means
    if plan.adjusted:
        given = first["covariates"]
        means = means - (given.means - given.overall) @ fits["plain"].coefficients[-len(given.overall) :]
    estimates = {name: second[name].estimates(fit) for name, fit in fits.items()}
    last = second.get("held", second.get("plain"))
    return Measured(
        totals,
        second["scatter"],
        means,
        estimates.get("plain"),
        estimates.get("held", estimates.get("plain")),
        1 / (last.squared_weights[0] or np.inf) if last else 0,
        second.get("slots"),
    )


def require_documents(plan: Plan, sums: Any) -> Any:
    if sums is None:
        names = " and ".join(
            dict.fromkeys(
                repr(each.name)
                for each in [plan.by, plan.outcome, *(c.column for c in plan.adjusted)]
                if each
            )
        )
        raise InputError(
            f"no document has both a value in the column {names} and a word that the model knows"
        )
    return sums


def _fitted(plan: Plan) -> dict[str, int]:
    """The regressions, each with the number of columns that it holds fixed. Plain means need none."""
    plain = {"plain": len(plan.adjusted)} if plan.adjusted or plan.axis.kind != "category" else {}
    return plain | ({"held": len(plan.held)} if plan.confounders else {})


def _covariates(plan: Plan, batch: pa.RecordBatch) -> list[csr_array]:
    return [each.design(batch[f"held_{n}"].to_numpy()) for n, each in enumerate(plan.held)]


def _designs(plan: Plan, batch: pa.RecordBatch, covariates: Sequence[csr_array]) -> dict[str, csr_array]:
    if plan.axis.kind == "category":
        asked = indicators(codes(batch, "value"), len(plan.axis.names))
    else:
        asked = line(batch["position"].to_numpy())
    return {name: side_by_side([asked, *covariates[:count]]) for name, count in _fitted(plan).items()}


def _contrasts(plan: Plan, totals: Totals, moments: Moments) -> np.ndarray:
    width, n_values = len(moments.gram), len(totals.documents)
    if plan.axis.kind != "category":
        return slope_contrast(width)
    own, weights = np.eye(n_values, width), np.pad(totals.documents / totals.n, (0, width - n_values))
    usual_covariates = moments.gram[:n_values].sum(axis=0) / totals.n - weights
    against_rest = (own - weights) / np.maximum(1 - weights[:n_values, None], 1e-12)
    return np.vstack([against_rest, own + usual_covariates])


def _require_estimable(plan: Plan, fit: Fit, totals: Totals) -> None:
    is_present = totals.documents > 0 if plan.axis.kind == "category" else np.ones(1, bool)
    if not fit.is_estimable[: len(is_present)][is_present].all():
        fixed = ", ".join(repr(each.column.name) for each in plan.adjusted)
        raise InputError(
            f"the effect of {plan.by.name!r} cannot be told from that of {fixed}, since the one settles the "
            "other; adjust for less, or narrow the documents with --where"
        )


def _first_sums(plan: Plan, respond: Respond, batch: pa.RecordBatch) -> Parts:
    shares, values, covariates = respond(batch), codes(batch, "value"), _covariates(plan, batch)
    sums: Parts = {
        name: Moments.of(design, shares) for name, design in _designs(plan, batch, covariates).items()
    }
    n_values = len(plan.axis.names)
    if plan.adjusted:
        by_value = indicators(values, n_values).T @ side_by_side(covariates[: len(plan.adjusted)])
        sums["covariates"] = Totals(np.bincount(values, minlength=n_values), by_value.toarray())
    return sums | {"totals": Totals.of(shares, values, n_values)}


def _second_sums(
    plan: Plan, respond: Respond, totals: Totals, fits: dict[str, Fit], batch: pa.RecordBatch
) -> Parts:
    shares, covariates = respond(batch), _covariates(plan, batch)
    units = _numbered(batch["unit"]) if plan.unit else np.arange(len(batch))
    designs = _designs(plan, batch, covariates)
    sums: Parts = {name: Pulls.of(design, shares, units, fits[name]) for name, design in designs.items()}
    if plan.slots:
        slots, n_slots = codes(batch, "slot"), len(plan.slots.names)
        tested, coefficients = slice(plan.n_tested), fits[list(fits)[-1]].coefficients
        offsets = side_by_side(covariates) @ coefficients[2:, tested] if covariates else None
        sums_in = partial(Slots.of, np.ascontiguousarray(shares[:, tested]), totals.overall[tested], offsets)
        inner = _numbered(batch["inner"]) if plan.inner_unit else units
        # All the documents come first, and then each group's.
        n = n_slots * (1 + (plan.within.width if plan.within else 0))
        sums["slots"] = sums_in(slots, inner, n)
        if plan.within:
            slots = (1 + codes(batch, "group")) * n_slots + slots
            sums["slots"] += sums_in(slots, inner, n)
    return sums | {"scatter": Scatter.of(shares, codes(batch, "value"), units, totals)}


def _numbered(keys: pa.Array) -> np.ndarray:
    return np.asarray(keys.dictionary_encode().indices.to_numpy())


def _added(first: Parts, second: Parts) -> Parts:
    return {name: first[name] + second[name] for name in first}
