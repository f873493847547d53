"""`--of`: a number, such as a rating, for each theme. Documents count by their share of the theme.

A theme's mean differs from that of all documents by its share's covariance with the number, over its mean
share. So the test is that of the share's slope. To ask how that mean goes with another column, each document
gives share x (its number - the theme's mean) / the mean share, whose own mean is 0 wherever nothing differs.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import partial
from operator import add
from typing import Any, Self

import numpy as np
import pyarrow as pa
from scipy.special import stdtrit

from sparklda.analysis.subjects.themes import Theme
from sparklda.analysis.trends.estimates import surest, theme_trends, thin_values
from sparklda.analysis.trends.passes import Measured, Respond, codes, measure, require_documents
from sparklda.analysis.trends.planning.plan import Plan
from sparklda.analysis.trends.results import OutcomeTrend, OutcomeValue, Trend, Value
from sparklda.analysis.trends.sums import Sums, sums_by
from sparklda.rows import Rows

_TINY = 1e-30


@dataclass(frozen=True)
class Weighted(Sums):
    """Each is weighted by the themes' shares, and in a last column by 1."""

    # Values by themes.
    shares: np.ndarray
    outcomes: np.ndarray
    # Of the positions, and of their squares.
    positions: np.ndarray

    @classmethod
    def of(cls, plan: Plan, respond: Respond, batch: pa.RecordBatch) -> Self:
        weights, x = np.column_stack([respond(batch), np.ones(len(batch))]), batch["position"].to_numpy()
        by_value = partial(sums_by, codes(batch, "value"), n_groups=len(plan.axis.names))
        return cls(
            by_value(weights), by_value(weights * batch["outcome"].to_numpy()[:, None]), [x, x**2] @ weights
        )

    @property
    def weights(self) -> np.ndarray:
        return np.asarray(np.maximum(self.shares.sum(axis=0), _TINY))

    @property
    def means(self) -> np.ndarray:
        return np.asarray(self.outcomes.sum(axis=0) / self.weights)

    @property
    def variances(self) -> np.ndarray:
        """Of the positions."""
        mean, mean_square = self.positions / self.weights
        return np.asarray(np.maximum(mean_square - mean**2, _TINY))


def weighted_sums(plan: Plan, documents: Rows, respond: Respond) -> Weighted:
    sums: Weighted = require_documents(plan, documents.reduce(partial(Weighted.of, plan, respond), add))
    return sums


def with_outcome(
    trends: Sequence[Trend], name: str, sums: Weighted, measured: Measured
) -> list[OutcomeTrend]:
    """`trends` are those of the shares by the outcome itself."""
    found = []
    for t, trend in enumerate(trends):
        scale = float(measured.extent / sums.weights[t])
        effect, low, high = (
            each and each * scale for each in (trend.slope, trend.slope_low, trend.slope_high)
        )
        mean = float(sums.means[-1] + (effect or 0))
        found.append(
            OutcomeTrend(
                **vars(trend),
                of=name,
                mean=mean,
                effect=effect or 0,
                effect_low=low,
                effect_high=high,
                effect_p_value=trend.p_value,
            )
        )
    return found


def outcome_trends(
    plan: Plan, documents: Rows, respond: Respond, themes: Sequence[Theme], overall: Sequence[OutcomeTrend]
) -> tuple[list[OutcomeTrend], Measured]:
    """How each theme's mean goes with the plan's column. `overall` is how it stands among all documents."""
    sums = weighted_sums(plan, documents, respond)
    usual_shares, usual = sums.weights[:-1] / sums.weights[-1], sums.means[:-1]

    def deviations(batch: pa.RecordBatch) -> np.ndarray:
        return np.asarray(respond(batch) * (batch["outcome"].to_numpy()[:, None] - usual) / usual_shares)

    plain = replace(plan, adjusted=(), confounders=())
    measured, of_shares = measure(plan, documents, deviations), measure(plain, documents, respond)
    counts = measured.totals.documents
    present, is_thin = counts > 0, thin_values(plan, counts)[counts > 0]
    # A value's mean deviation stands for more where the theme is rarer.
    scales = usual_shares / np.maximum(of_shares.totals.means, _TINY)
    means = (usual + scales * measured.means)[present]
    margins = (scales * _margins(plan, measured, scales))[present]
    shares = theme_trends(plain, themes, of_shares)

    found = []
    for t, trend in enumerate(theme_trends(plan, themes, measured)):
        low, high = means[:, t] - margins[:, t], means[:, t] + margins[:, t]
        values: list[Value] = [
            OutcomeValue(
                *(getattr(value, each.name) for each in fields(Value)),
                *(x if np.isfinite(x) else None for x in numbers),
            )
            for value, *numbers in zip(
                shares[t].values, means[:, t].tolist(), low.tolist(), high.tolist(), strict=True
            )
        ]
        # The slope is that among the theme's own documents, which may span less than all do.
        scale = float(sums.variances[-1] / sums.variances[t])
        slopes = {key: each and each * scale for key, each in vars(trend).items() if key.startswith("slope")}
        ends = {
            "highest": values[surest(low, means[:, t] >= usual[t], is_thin)].value,
            "lowest": values[surest(-high, means[:, t] <= usual[t], is_thin)].value,
        }
        own: dict[str, Any] = vars(trend) | slopes | ends | {"share": shares[t].share, "values": values}
        found.append(replace(overall[t], **own))
    return found, measured


def _margins(plan: Plan, measured: Measured, scales: np.ndarray) -> np.ndarray:
    """Of each value's mean deviation, by the larger of its own variance and a pooled one."""
    totals, scatter = measured.totals, measured.scatter
    n, sizes = np.maximum(totals.documents, 1)[:, None], np.maximum(scatter.squared_cell_sizes, 1)[:, None]
    between, within = scatter.variance_components(totals.n)
    variances = np.maximum(scatter.cell_squares, (between * sizes + within * n) / scales)
    units = n**2 / sizes
    margins = np.where(units > 1, stdtrit(np.maximum(units - 1, 1), 0.975) * np.sqrt(variances) / n, np.inf)
    if plan.axis.kind == "category" and measured.plain:
        return np.asarray(np.maximum(margins, measured.plain[len(n) :].margins))
    return np.asarray(margins)
