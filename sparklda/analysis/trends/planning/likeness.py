"""Which rows belong together, judged on a sample that is in memory.

Rows that are alike and share the value asked about inflate the variance of an estimate by the factor
1 + (rows a unit - 1) x their likeness x their agreement on the value (Moulton 1986). Of the groupings that
are on offer, the one with the largest factor is the unit. Without one, runs of the input's order are tried.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from scipy.sparse import csr_array, diags_array
from scipy.special import chdtrc

from sparklda.analysis.trends.covariates import indicators, line, side_by_side
from sparklda.analysis.trends.regression import generalized_inverse
from sparklda.analysis.trends.sums import membership, squares, sums_by

# To take a unit needlessly costs a little power, and to miss one gives false findings.
_LEVEL, _LEAST_INFLATION = 0.005, 1.05
# A grouping whose rows only partly agree on the value counts if it has this many units, which costs no power.
_MANY_UNITS, _FULL_AGREEMENT, _LEAST_AGREEMENT = 30, 0.9, 0.1
# With fewer units a value than the first, a finer grouping is preferred. Below the second, one is just the
# column under another name.
_ENOUGH_A_VALUE, _LEAST_A_VALUE, _LEAST_ON_A_LINE = 4, 1.5, 5
# Groupings whose factors are this near the largest are as good.
_AS_GOOD = 0.85
_MOST_BLOCKS, _LONGEST_BLOCK = 200, 300
# For subheadings. They were set on bills, whose labels have sublabels, against speeches.
_FEW_A_VALUE, _SUBJECTS, _FAR_MORE = 5, 0.15, 3

Name = TypeVar("Name")


@dataclass(frozen=True)
class _Evidence:
    """`ratio` is the variance of units' sums over what it would be for independent rows."""

    ratio: float
    is_clear: bool


class Likeness:
    """`features` describe the rows, which are in the input's order and are one in `scale` of them all.

    `values` numbers their values from 0. With `positions`, the question is about a line through these.
    """

    def __init__(
        self,
        features: np.ndarray,
        values: np.ndarray,
        positions: np.ndarray | None = None,
        covariates: Sequence[csr_array] = (),
        scale: float = 1,
    ) -> None:
        self._values, self._scale = np.unique(values, return_inverse=True)[1], scale
        self._n_values, self._centred = self._values.max() + 1, features - features.mean(axis=0)
        self._positions = None if positions is None else positions - positions.mean()
        asked = (
            [indicators(self._values)]
            if self._positions is None
            else _line_and_step(features, self._positions)
        )
        self._design = side_by_side([*asked, *covariates])
        gram = self._design.T @ self._design
        is_diagonal = positions is None and not covariates
        self._inverse = (
            diags_array(1 / gram.diagonal()) if is_diagonal else generalized_inverse(gram.toarray())
        )
        residuals = features - self._design @ (self._inverse @ (self._design.T @ features))
        free = max(len(values) - gram.multiply(self._inverse).sum(), 1)
        deviations = np.sqrt(squares(residuals) / free)
        self._residuals = residuals[:, deviations > 1e-9] / deviations[deviations > 1e-9]
        # As many independent features as would be as informative.
        correlations = self._residuals.T @ self._residuals / free
        self._dimensions = len(correlations) ** 2 / max(np.square(correlations).sum(), 1)

    def best(self, groupings: Mapping[Name, np.ndarray]) -> Name | None:
        """Each numbers the rows' groups from 0. Of those that are as good, the first is taken."""
        found: dict[Name, tuple[int, float]] = {}
        for name, groups in groupings.items():
            agreement, standing = self._standing(groups)
            if (
                standing
                and (evidence := self._evidence(groups)).is_clear
                and not self._are_subheadings(groups)
            ):
                inflation = 1 + agreement * (evidence.ratio - 1) * self._scale
                found |= {name: (standing, inflation)} if inflation >= _LEAST_INFLATION else {}
        standing, inflation = max(found.values(), default=(0, 0))
        return next((name for name in found if found[name] >= (standing, _AS_GOOD * inflation)), None)

    def blocks(self) -> np.ndarray | None:
        """The first row of each, if neighbouring rows share their value and are alike.

        Blocks are runs of one value, cut into pieces that are long enough to be independent of each other:
        twice the length at which the variance of their sums levels off, as with batch means.
        """
        n, shares = len(self._values), np.bincount(self._values) / len(self._values)
        starts = np.flatnonzero(np.diff(self._values, prepend=-1))
        if self._n_values < 2 or _beyond_chance(1 - len(starts) / n, shares) < max(
            _LEAST_AGREEMENT, 3 / n**0.5
        ):
            return None
        is_sorted = self._positions is None and len(starts) < _LEAST_A_VALUE * self._n_values
        # A slow drift never levels off, and would leave a large sorted file too few blocks to show anything.
        a_value = np.clip(n // self._n_values // _LONGEST_BLOCK, _ENOUGH_A_VALUE, _FEW_A_VALUE * 2)
        least = a_value * self._n_values if is_sorted else 2 * _ENOUGH_A_VALUE
        ladder = [pieces(starts, n, 2**power) for power in range(2, n.bit_length() + 1)]
        ladder = [cuts for cuts in ladder if len(cuts) >= least]
        evidence = [self._evidence(numbered(cuts, n)) for cuts in ladder]
        if not any(
            each.is_clear and (each.ratio - 1) * self._scale > _LEAST_INFLATION - 1 for each in evidence[::2]
        ):
            return None
        ratios = np.array([each.ratio for each in evidence])
        cuts = ladder[min(int(np.argmax(ratios >= 0.9 * ratios.max())) + 1, len(ladder) - 1)]
        if self._are_subheadings(numbered(cuts, n)):
            return None
        return cuts[:: max(len(cuts) // max(_MOST_BLOCKS, 10 * self._n_values), 1)]

    def _standing(self, groups: np.ndarray) -> tuple[float, int]:
        """How far a group's rows agree on the value, and 2, 1 or 0 for a good, a poor or no unit."""
        sizes, n = np.bincount(groups).astype(float), len(groups)
        if not (pairs := sizes @ sizes - n):
            return 0, 0
        cells = np.unique(groups * self._n_values + self._values, return_counts=True)[1].astype(float)
        shares = np.bincount(self._values) / n
        agreement = same_value = _beyond_chance((cells @ cells - n) / pairs, shares)
        enough, least = _ENOUGH_A_VALUE * self._n_values, _LEAST_A_VALUE * self._n_values
        if (x := self._positions) is not None:
            variance = max(x @ x / n, 1e-300)
            agreement = 1 - (sizes @ np.bincount(groups, x**2) - np.square(np.bincount(groups, x)).sum()) / (
                pairs * variance
            )
            enough = least = _LEAST_ON_A_LINE
        if same_value >= _FULL_AGREEMENT:
            return agreement, int(len(sizes) >= enough) + int(len(sizes) >= least)
        is_ample = n**2 / (sizes @ sizes) >= _MANY_UNITS and len(sizes) >= least
        return agreement, 2 * int(is_ample and agreement >= _LEAST_AGREEMENT)

    def _are_subheadings(self, groups: np.ndarray) -> bool:
        """Whether the values name subjects that the groups only divide further, as subcategories do.

        They then account for much of the features, and for far more than their few groups would by chance.
        """
        sizes, counts, n = np.bincount(groups).astype(float), np.bincount(self._values), len(groups)
        squared_sizes = np.bincount(self._values, sizes[groups])
        if self._positions is not None or np.median(counts**2 / squared_sizes) > _FEW_A_VALUE:
            return False
        total, by_value, by_group = (
            np.square(sums_by(each, self._centred)).sum(axis=1) @ (1 / np.bincount(each))
            for each in (np.arange(n), self._values, groups)
        )
        within, usual_size = (total - by_group) / max(n - len(sizes), 1), (squared_sizes / counts).sum()
        between = max(by_group - by_value - within * (len(sizes) - len(counts)), 0) / max(n - usual_size, 1)
        by_chance = between * (usual_size - sizes @ sizes / n) + within * (len(counts) - 1)
        return bool(by_value > max(_SUBJECTS * total, _FAR_MORE * by_chance))

    def _evidence(self, groups: np.ndarray) -> _Evidence:
        """By chi-squared tests of all the features together, and of each."""
        members, sizes, n = membership(groups), np.bincount(groups).astype(float), len(groups)
        summed = members @ self._design
        expected, pairs = n - (summed.T @ summed).multiply(self._inverse).sum(), sizes @ sizes - n
        if expected < 1e-6 * n or not pairs or not self._dimensions:
            return _Evidence(1, False)
        ratios, degrees = squares(members @ self._residuals) / expected, expected * n / pairs
        together = chdtrc(degrees * self._dimensions, ratios.mean() * degrees * self._dimensions)
        alone = chdtrc(degrees, ratios.max() * degrees) * len(ratios)
        if ratios.max() > 2 * ratios.mean() and alone < _LEVEL:
            return _Evidence(max(ratios.mean(), 1 + (ratios.max() - 1) / len(ratios) ** 0.5), True)
        return _Evidence(ratios.mean(), together < _LEVEL)


def _beyond_chance(agreement: float, shares: np.ndarray) -> float:
    by_chance = float(shares @ shares)
    return (agreement - by_chance) / max(1 - by_chance, 1e-12)


def _line_and_step(features: np.ndarray, positions: np.ndarray) -> list[csr_array]:
    """A rise that is not straight must not pass for likeness, so the best middle step is fitted too."""
    distinct, places, sizes = np.unique(positions, return_inverse=True, return_counts=True)
    cuts = np.arange(len(distinct) // 4 + 1, len(distinct) - len(distinct) // 4)
    if len(distinct) <= _LEAST_ON_A_LINE:
        return [line(positions)]
    centred = (features - features.mean(axis=0)) / np.maximum(features.std(axis=0), 1e-9)
    residuals = centred - np.outer(positions, positions @ centred / (positions @ positions))
    before, moment = np.cumsum(sizes)[cuts - 1], np.cumsum(sizes * distinct)[cuts - 1]
    lengths = before - before**2 / len(positions) - moment**2 / (positions @ positions)
    gains = np.square(np.cumsum(sums_by(places, residuals), axis=0)[cuts - 1]).sum(axis=1) / np.maximum(
        lengths, 1e-9
    )
    return [line(positions), csr_array((places >= cuts[gains.argmax()]).astype(float)[:, None])]


def pieces(starts: np.ndarray, n: int, length: int) -> np.ndarray:
    """The first row of each, when each run is cut into equal pieces of about that length."""
    sizes = np.diff(starts, append=n)
    counts = np.maximum(np.round(sizes / length).astype(int), 1)
    run = np.repeat(np.arange(len(starts)), counts)
    place = np.arange(len(run)) - (np.cumsum(counts) - counts)[run]
    return np.asarray(starts[run] + place * sizes[run] // counts[run])


def numbered(starts: np.ndarray, n: int) -> np.ndarray:
    return np.repeat(np.arange(len(starts)), np.diff(starts, append=n))
