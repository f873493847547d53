"""Whether shares really differ.

Most documents have almost none of a topic and a few have much, so the usual tests report too much. One that
pools the variance is fooled by a single large share in a small group. A cluster-robust one (Liang & Zeger
1986) is fooled by a small group that happens to have none. Each estimate here has an error of each kind, and
the larger p-value and the wider interval count.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import chdtrc, ndtri, stdtr, stdtrit

from sparklda.analysis.trends.sums import Scatter, Totals

LEVEL = 0.05

# Less than this, in a share, is rounding.
_LEAST_ERROR = 1e-12


@dataclass(frozen=True)
class Estimates:
    """Contrasts by themes. `errors` and `degrees` of freedom are first pooled and then robust.

    What cannot be tested has infinite errors.
    """

    values: np.ndarray
    errors: np.ndarray
    degrees: tuple[float, np.ndarray]

    @cached_property
    def p_values(self) -> np.ndarray:
        sizes = np.abs(self.values) / np.maximum(self.errors, _LEAST_ERROR)
        return np.asarray(2 * np.maximum(*map(stdtr, self.degrees, -sizes)))

    @cached_property
    def margins(self) -> np.ndarray:
        """Half the width of the 95% interval."""
        pooled, robust = (stdtrit(degrees, 1 - LEVEL / 2) for degrees in self.degrees)
        return np.asarray(np.maximum(pooled * self.errors[0], robust * self.errors[1]))

    def __getitem__(self, contrasts: slice) -> Self:
        degrees = self.degrees[0], self.degrees[1][contrasts]
        return type(self)(self.values[contrasts], self.errors[:, contrasts], degrees)

    def tested_only(self, is_tested: np.ndarray) -> Self:
        return type(self)(self.values, np.where(is_tested[:, None], self.errors, np.inf), self.degrees)


def differences(totals: Totals, scatter: Scatter) -> Estimates:
    """Each value's mean share less that of all the other documents. A value with one unit is no evidence."""
    n = np.maximum(totals.documents[:, None], 1.0)
    weight, others = n / totals.n, np.maximum(totals.n - n, 1)

    def spread(own: np.ndarray, shared: np.ndarray, overall: np.ndarray | float) -> np.ndarray:
        """Over units, the sum of (its cell - weight x all of it) squared."""
        return np.asarray(own - 2 * weight * shared + weight**2 * overall)

    sizes, crossed = np.maximum(scatter.squared_cell_sizes[:, None], 1), scatter.cell_unit_sizes[:, None]
    between, within = scatter.variance_components(totals.n)
    excess, free = totals.shares - totals.documents[:, None] * totals.overall, max(scatter.units - 2, 1)
    pooled = between * spread(sizes, crossed, scatter.squared_unit_sizes) + within * n * (1 - weight)
    # That variance includes the effect. Without it, this gives the t of a correlation over units.
    pooled = (scatter.units * pooled - excess**2) / free
    robust = spread(scatter.cell_squares, scatter.cell_unit_products, scatter.unit_residual_squares)
    # Welch's degrees of freedom, for as many equal units as would be as informative.
    own, rest = n**2 / sizes, others**2 / np.maximum(scatter.squared_unit_sizes - 2 * crossed + sizes, 1)
    degrees = (1 / own + 1 / rest) ** 2 / sum(1 / (m**2 * np.maximum(m - 1, 1e-3)) for m in (own, rest))
    scale = totals.n / (n * others)
    estimates = Estimates(excess * scale, np.sqrt(np.maximum([pooled, robust], 0)) * scale, (free, degrees))
    return estimates.tested_only(has_several_units(totals, scatter))


def has_several_units(totals: Totals, scatter: Scatter) -> np.ndarray:
    return np.asarray((scatter.cells > 1) & (totals.documents < totals.n) & (scatter.units > 2))


def any_difference(against_rest: Estimates, documents: np.ndarray, *, are_apart: bool) -> np.ndarray:
    """By theme, the p-value for the same share at every value.

    Values that share units or an adjustment rise and fall together. Only if they `are_apart` does their
    evidence add up.
    """
    is_tested = np.isfinite(against_rest.errors[0, :, 0])
    if not is_tested.any():
        return np.ones(against_rest.values.shape[1])
    p_values = against_rest.p_values[is_tested]
    if np.count_nonzero(documents) == 2:
        return np.asarray(p_values.max(axis=0))
    one_stands_out = p_values.min(axis=0) * len(p_values)
    if not are_apart:
        return np.asarray(np.minimum(one_stands_out, 1))
    weights = 1 - documents[is_tested] / documents.sum()
    total = weights @ ndtri(np.maximum(p_values / 2, 1e-300)) ** 2
    return np.asarray(np.minimum(2 * np.minimum(one_stands_out, chdtrc(weights.sum(), total)), 1))


def holm(p_values: np.ndarray) -> np.ndarray:
    """Corrected so that the chance of any false finding among them all is at most the level (Holm 1979)."""
    order = np.argsort(p_values, kind="stable")
    corrected = np.empty(len(order))
    corrected[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(corrected, 1)
