"""95% intervals of mean shares. Bounds are values by themes.

Each is Wilson's interval, for as many yes-or-no trials as would give the same variance (Korn & Graubard
1998). So it is longer above a small share than below it. A few documents that happen to lack a theme look far
more alike than they are, so a value borrows variance from the other values, and a rare theme from the others.
"""

import numpy as np
from scipy.special import stdtrit

from sparklda.analysis.trends.sums import Scatter, Totals

Bounds = tuple[np.ndarray, np.ndarray]

# A variance is half trusted when it rests on this many units' worth of the theme. It was tuned for coverage,
# on the mixtures of speeches and of newsgroup posts.
_TRUSTED_UNITS = 5
_TINY = 1e-30


def intervals_of_units(totals: Totals, scatter: Scatter) -> Bounds:
    between, within = scatter.variance_components(totals.n)
    # The number of equal units that would be as informative.
    units = totals.n**2 / scatter.squared_unit_sizes
    n, sizes = (
        np.maximum(each, 1)[:, None].astype(float) for each in (totals.documents, scatter.squared_cell_sizes)
    )
    means, overall = totals.means, totals.overall
    if units <= 1:
        return np.zeros_like(means), np.ones_like(means)

    # Variances are of each value's sum, as multiples of mean x (1 - mean).
    own, degrees = scatter.cell_squares / _binomial(means), n**2 / sizes - 1
    expected = np.maximum((between * sizes + within * n) / _binomial(overall), _TINY)
    # Real differences between values inflate what is expected, so it is scaled to what is seen within them.
    weights, whole = degrees * _binomial(means), _binomial(overall)
    usual = expected * ((weights * own / expected).sum(axis=0) + whole) / (weights.sum(axis=0) + whole)
    usual = np.maximum(usual, _blend(usual, overall * units, usual.mean(axis=1, keepdims=True)))

    reach = stdtrit(max(units - 1, 1), 0.975) ** 2 * _blend(own, degrees * means, usual) / n**2
    half = np.sqrt(reach * _binomial(means) + reach**2 / 4)
    low, high = ((means + reach / 2 + sign * half) / (1 + reach) for sign in (-1, 1))
    return np.clip(low, 0, means), np.clip(high, means, 1)


def _blend(own: np.ndarray, worth: np.ndarray, borrowed: np.ndarray) -> np.ndarray:
    return np.asarray((worth * own + _TRUSTED_UNITS * borrowed) / (worth + _TRUSTED_UNITS))


def _binomial(shares: np.ndarray) -> np.ndarray:
    return np.asarray(np.maximum(shares * (1 - shares), _TINY))
