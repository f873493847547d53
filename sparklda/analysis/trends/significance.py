"""Whether shares really differ.

Most documents have almost none of a topic and a few have much, so the usual tests report too much. One that
pools the variance is fooled by a single large share in a small group. A cluster-robust one (Liang & Zeger
1986) is fooled by a small group that happens to have none. Each test here is made both ways, and gives the
larger p-value.
"""

import numpy as np
from scipy.special import chdtrc, ndtri, stdtr

from sparklda.analysis.trends.sums import Scatter, Totals

LEVEL = 0.05

_TINY = 1e-30


def slope_p_values(totals: Totals, scatter: Scatter) -> np.ndarray:
    """By theme, for a slope of 0."""
    if not totals.extent or scatter.units < 3:
        return np.ones(len(totals.overall))
    between, within = scatter.variance_components(totals.n)
    pooled = between * scatter.squared_unit_offsets + within * totals.extent
    degrees = max(totals.extent**2 / scatter.squared_unit_extents - 1, 1)
    return _larger_p(totals.slopes * totals.extent, pooled, scatter.slope_squares, degrees, scatter.units)


def difference_p_values(totals: Totals, scatter: Scatter) -> np.ndarray:
    """By theme, for the same share at every value. A value with one unit is no evidence."""
    is_tested = (scatter.cells > 1) & (totals.documents < totals.n)
    if not is_tested.any() or scatter.units < 3:
        return np.ones(len(totals.overall))
    against_rest = _p_values_against_rest(totals, scatter, is_tested)
    if np.count_nonzero(totals.documents) == 2:
        return np.asarray(against_rest.max(axis=0))
    one_stands_out = against_rest.min(axis=0) * len(against_rest)
    # Values that share units rise and fall together, so their evidence cannot be added up.
    if scatter.cells.sum() > scatter.units:
        return np.asarray(np.minimum(one_stands_out, 1))
    weights = 1 - totals.documents[is_tested] / totals.n
    squares = weights @ ndtri(np.maximum(against_rest / 2, 1e-300)) ** 2
    return np.asarray(np.minimum(2 * np.minimum(one_stands_out, chdtrc(weights.sum(), squares)), 1))


def _p_values_against_rest(totals: Totals, scatter: Scatter, chosen: np.ndarray) -> np.ndarray:
    n = totals.documents[chosen, None].astype(float)
    weight = n / totals.n

    def spread(own: np.ndarray, shared: np.ndarray, overall: np.ndarray | float) -> np.ndarray:
        """Over units, the sum of (its cell - weight x all of it) squared."""
        return np.asarray(own[chosen] - 2 * weight * shared[chosen] + weight**2 * overall)

    sizes, crossed = scatter.squared_cell_sizes[:, None], scatter.cell_unit_sizes[:, None]
    between, within = scatter.variance_components(totals.n)
    pooled = between * spread(sizes, crossed, scatter.squared_unit_sizes) + within * n * (1 - weight)
    robust = spread(scatter.cell_squares, scatter.cell_unit_products, scatter.unit_residual_squares)
    # Welch's degrees of freedom, for as many equal units as would be as informative.
    own = n**2 / sizes[chosen]
    rest = (totals.n - n) ** 2 / (scatter.squared_unit_sizes - 2 * crossed + sizes)[chosen]
    degrees = (1 / own + 1 / rest) ** 2 / sum(1 / (m**2 * np.maximum(m - 1, 1e-3)) for m in (own, rest))
    excess = totals.shares[chosen] - n * totals.overall
    return _larger_p(excess, pooled, robust, degrees, scatter.units)


def _larger_p(
    excess: np.ndarray, pooled: np.ndarray, robust: np.ndarray, degrees: np.ndarray | float, units: int
) -> np.ndarray:
    # The pooled variance includes the effect. Without it, this is the t of a correlation over units.
    explained = np.minimum(excess**2 / np.maximum(pooled, _TINY) / units, 1 - 1e-12)
    pooled_t = np.sqrt((units - 2) * explained / (1 - explained))
    robust_t = np.abs(excess) / np.sqrt(np.maximum(robust, _TINY))
    return np.asarray(2 * np.maximum(stdtr(units - 2, -pooled_t), stdtr(degrees, -robust_t)))


def holm(p_values: np.ndarray) -> np.ndarray:
    """Corrected so that the chance of any false finding among them all is at most the level (Holm 1979)."""
    order = np.argsort(p_values, kind="stable")
    corrected = np.empty(len(order))
    corrected[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(corrected, 1)
