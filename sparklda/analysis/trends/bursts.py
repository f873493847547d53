"""Bursts: a few days or periods in which a theme has far more than its usual share.

Time is cut into *slots*, and each *window* of neighbouring slots is set against a line through the others.
It must come from several units, and stand out from two kinds of chance: that of its own documents, whose
mean has the long tail of a beta distribution, and the theme's ordinary ups and downs, on a log scale.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.special import betainc, ndtri, rel_entr, stdtr

from sparklda.analysis.trends.axis import thin_below
from sparklda.analysis.trends.sums import Sums, squares, sums_by

# Below that of slopes, so that a run's chance of a false finding of either kind stays near 5%.
LEVEL = 0.01

_LEAST_SLOTS, _LEAST_DOCUMENTS, _LEAST_LIFT, _MOST_BURSTS = 5, 10, 1.5, 3
# The other themes' ups and downs count as so many more slots of a theme's own.
_BORROWED_SLOTS = 10
# Ups and downs come in lumps, such as one long speech, so their tail is never taken as lighter than this t's.
# It was set on speeches.
_MOST_DEGREES = 10
_LEAST_CONTRIBUTORS, _LEAST_SHARE = 5, 1e-6


@dataclass(frozen=True)
class Slots(Sums):
    """Sums by slot, and then by theme. A *cell* is the documents that one unit has in a slot.

    The slots of several groups follow each other.
    """

    documents: np.ndarray
    cells: np.ndarray
    squared_cell_sizes: np.ndarray
    shares: np.ndarray
    squared_shares: np.ndarray
    # Of each cell's size times its squared mean.
    cell_squares: np.ndarray
    # What the columns that are held fixed add to the shares.
    offsets: np.ndarray
    # Of what each cell has beyond the overall share, squared.
    excess_squares: np.ndarray

    @classmethod
    def of(
        cls,
        shares: np.ndarray,
        overall: np.ndarray,
        offsets: np.ndarray | None,
        slots: np.ndarray,
        units: np.ndarray,
        n: int,
    ) -> Self:
        width = units.max() + 1
        codes, cells, sizes = np.unique(slots * width + units, return_inverse=True, return_counts=True)
        slot_of, sums = codes // width, sums_by(cells, shares)
        return cls(
            np.bincount(slots, minlength=n),
            np.bincount(slot_of, minlength=n),
            np.bincount(slot_of, sizes.astype(float) ** 2, n),
            sums_by(slot_of, sums, n),
            sums_by(slots, shares**2, n),
            sums_by(slot_of, sums**2 / sizes[:, None], n),
            np.zeros((n, len(overall))) if offsets is None else sums_by(slots, offsets, n),
            sums_by(slot_of, np.maximum(sums - np.outer(sizes, overall), 0) ** 2, n),
        )

    def __getitem__(self, slots: slice | np.ndarray) -> Self:
        return type(self)(*(each[slots] for each in vars(self).values()))


class Window(NamedTuple):
    """Slots from `first` to `last`. `excess` is, for each, the theme's documents' worth beyond the usual."""

    theme: int
    first: int
    last: int
    documents: int
    share: float
    usual: float
    p_value: float
    excess: dict[int, float]


def find_bursts(slots: Slots, times: np.ndarray, n_series: int) -> Iterator[Window]:
    """In one of `n_series`."""
    present = np.flatnonzero(slots.documents)
    if len(present) < _LEAST_SLOTS:
        return
    series = _Series(slots[present], times[present])
    tests = n_series * slots.shares.shape[1] * sum(len(present) / length for length in series.lengths)
    scores, lengths = series.scores()
    # The rough z is the more lenient, so a window whose own is well below the bar is not tested.
    scores[scores < -ndtri(LEVEL / tests) - 0.5] = 0
    for theme in np.flatnonzero(scores.any(axis=0)).tolist():
        windows = _best_apart(scores[:, theme].copy(), lengths[:, theme])
        # One burst would hide another, so they are first tried with all left out (Rosner 1983).
        while windows and series.test(theme, windows[-1], windows)[0] * tests > LEVEL:
            windows.pop()
        for window in windows:
            p_value, usual = series.test(theme, window, windows)
            n, found = series.n[window], series.slots.shares[window, theme]
            if p_value * tests <= LEVEL:
                first, last = present[window][[0, -1]].tolist()
                excess = dict(zip(present[window].tolist(), found - usual * n, strict=True))
                yield Window(
                    theme, first, last, int(n.sum()), found.sum() / n.sum(), usual, p_value * tests, excess
                )


def _best_apart(scores: np.ndarray, lengths: np.ndarray) -> list[slice]:
    """Each slot starts one window. Those chosen neither overlap nor touch."""
    windows: list[slice] = []
    starts = np.arange(len(scores))
    while len(windows) < _MOST_BURSTS and scores[first := int(scores.argmax())]:
        windows.append(slice(first, first + lengths[first]))
        scores[(starts <= windows[-1].stop) & (starts + lengths >= first)] = 0
    return windows


class _Series:
    def __init__(self, slots: Slots, times: np.ndarray) -> None:
        self.slots, self.n, self._times = slots, slots.documents.astype(float), times - times.mean()
        self._means, self._offsets = (each / self.n[:, None] for each in (slots.shares, slots.offsets))
        self.lengths = [
            length
            for length in np.unique(np.round(1.4 ** np.arange(20)).astype(int))
            if 3 * length <= len(times)
        ]
        self._least = max(thin_below(slots.documents), _LEAST_DOCUMENTS)
        # Where a slot is one unit, their likeness is among the ups and downs from slot to slot.
        self._has_units = slots.cells.sum() >= 1.5 * len(times)

    def _variances(self, is_used: np.ndarray) -> np.ndarray:
        """Of each slot's sums, as multiples of mean x (1 - mean), from the spread within some slots."""
        used = self.slots[is_used]
        n, n_cells, n_slots = used.documents.sum(), used.cells.sum(), len(used.cells)
        usual = np.clip(used.shares.sum(axis=0) / n, _LEAST_SHARE, 1 - _LEAST_SHARE)
        if n < 2 * n_slots:
            return np.outer(self.n, np.ones_like(usual))
        total = used.squared_shares.sum(axis=0) - (used.shares * self._means[is_used]).sum(axis=0)
        between, within = np.zeros_like(total), total / (n - n_slots)
        if self._has_units and n_slots < n_cells < n:
            within = (used.squared_shares - used.cell_squares).sum(axis=0) / (n - n_cells)
            spread = n - (used.squared_cell_sizes / used.documents).sum()
            between = np.maximum(total - within * (n - n_slots), 0) / spread
        variances = np.outer(self.slots.squared_cell_sizes, between) + np.outer(self.n, within)
        return np.asarray(np.maximum(variances / (usual * (1 - usual)), 1e-3 * self.n[:, None]))

    def _usual(self, is_used: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Slots by themes: a line through some slots, and their mean. Both with what is held fixed."""
        weights, own = self.n * is_used, self._means - self._offsets
        level, x = weights @ own / weights.sum(), self._times - weights @ self._times / weights.sum()
        fitted = level + np.outer(x, (weights * x) @ own / (weights @ x**2))
        line, mean = (
            np.clip(each + self._offsets, _LEAST_SHARE, 1 - _LEAST_SHARE) for each in (fitted, level)
        )
        return line, mean

    def scores(self) -> tuple[np.ndarray, np.ndarray]:
        """Slots by themes: the best rough z of a window that starts there, and its length."""
        n_slots, usual = len(self.n), np.maximum(*self._usual(np.ones(len(self.n))))
        # Without the slots that differ most, whose own spread would hide them.
        gaps = self.n * np.abs(self._means - usual).sum(axis=1) ** 2
        variances = self._variances(gaps <= np.quantile(gaps, 0.9))
        sums = (self.n[:, None], self.slots.shares, usual * self.n[:, None], variances)
        n, found, expected, variance = (np.pad(np.cumsum(each, axis=0), [(1, 0), (0, 0)]) for each in sums)
        best, lengths = np.zeros_like(usual), np.ones(usual.shape, int)
        for length in self.lengths:
            size, *rest = (each[length:] - each[:-length] for each in (n, found, expected, variance))
            share, mean = np.clip(rest[0] / size, 0, 1), rest[1] / size
            is_high = (share > mean) & (size >= self._least)
            deviance = 2 * (rel_entr(share, mean) + rel_entr(1 - share, 1 - mean)) * size**2 / rest[2]
            # The window itself has drawn the line towards it.
            scores = np.sqrt(np.where(is_high, np.maximum(deviance, 0), 0)) / np.maximum(
                1 - size / n[-1], 0.1
            )
            if length > max(n_slots // 10, 2):
                scores[[0, -1]] = 0  # A long stretch at either end is a step.
            is_better = scores > best[: len(scores)]
            best[: len(scores)][is_better], lengths[: len(scores)][is_better] = scores[is_better], length
        return best, lengths

    def test(self, theme: int, window: slice, left_out: list[slice]) -> tuple[float, float]:
        """The p-value, and the share that is usual for the window."""
        is_used = np.ones(len(self.n), bool)
        for each in left_out:
            # A window's length is rough, and a burst may take another slot to fade.
            margin = (each.stop - each.start) // 4
            is_used[max(each.start - margin, 0) : each.stop + max(margin, len(self.n) > 7)] = False
        if is_used.sum() < max(_LEAST_SLOTS - 1, len(is_used) / 2):
            return 1, 0
        line, mean = self._usual(is_used)
        n = self.n[window]
        share, usual = (n @ each[window, theme] / n.sum() for each in (self._means, np.maximum(line, mean)))
        if share < _LEAST_LIFT * usual or not self._is_peak(theme, window, share / usual, mean):
            return 1, usual
        # As many equal units as would give the excess. Two long texts on a topic may meet by chance.
        contributors = ((share - usual) * n.sum()) ** 2 / max(
            self.slots.excess_squares[window, theme].sum(), 1e-30
        )
        if self._has_units and contributors < _LEAST_CONTRIBUTORS:
            return 1, usual

        variances = self._variances(is_used)
        trials = max(n.sum() ** 2 / variances[window, theme].sum() - 1, 1e-3)
        z = -ndtri(
            max(betainc((1 - usual) * trials, usual * trials, max(1 - share, 1 / (2 * trials + 2))), 1e-300)
        )
        if z <= 0:
            return 1, usual
        own = (np.log(share / usual) / z) ** 2
        ordinary, degrees = self._ups_and_downs(theme, is_used, line, mean, variances)
        # Neighbouring slots are neither independent nor the same.
        ordinary /= len(n) ** 0.5
        x = self._times - np.average(self._times, weights=self.n * is_used)
        reach = 1 / is_used.sum() + x[window].mean() ** 2 / np.square(x[is_used]).sum()
        variance = own * (1 + n.sum() / self.n[is_used].sum()) + ordinary * (1 + reach)
        # Satterthwaite's degrees of freedom, since only the ups and downs are uncertain.
        degrees *= (variance / max(ordinary * (1 + reach), variance / 10)) ** 2
        return float(stdtr(degrees, -np.log(share / usual) / np.sqrt(variance))), usual

    def _is_peak(self, theme: int, window: slice, lift: float, mean: np.ndarray) -> bool:
        """Whether the slots on each side are well below it, as they are not after a step."""
        reach = max(window.stop - window.start, 3, len(self.n) // 30)
        sides = slice(max(window.start - reach, 0), window.start), slice(window.stop, window.stop + reach)
        return all(
            _LEAST_LIFT * self.slots.shares[side, theme].sum() <= lift * (self.n[side] @ mean[side, theme])
            for side in sides
            if self.n[side].sum() >= self._least
        )

    def _ups_and_downs(
        self, theme: int, is_used: np.ndarray, line: np.ndarray, mean: np.ndarray, variances: np.ndarray
    ) -> tuple[float, float]:
        """The variance of a slot's log share beyond sampling (DerSimonian & Laird 1986), and its degrees."""
        level = np.maximum(line, mean)[is_used]
        precisions = self.n[is_used, None] ** 2 / (variances[is_used] * level * (1 - level))
        free = is_used.sum() - 2
        ratios = (precisions * (self._means - line)[is_used] ** 2).sum(axis=0) / free
        ratios = (free * ratios + _BORROWED_SLOTS * np.median(ratios)) / (free + _BORROWED_SLOTS)
        weights = precisions * level**2
        total = weights.sum(axis=0)
        # Up to one standard error above 1 is put down to sampling, whose own tail is allowed for.
        by_chance = 1 + np.sqrt(2 / (free + _BORROWED_SLOTS))
        excess = np.maximum(ratios - by_chance, 0) * (free + 1) / (total - squares(weights) / total)
        # A theme that has been calm so far is no safer from a lump than the others are.
        return float(np.log1p(max(excess[theme], np.median(excess)))), min(
            free + _BORROWED_SLOTS, _MOST_DEGREES
        )
