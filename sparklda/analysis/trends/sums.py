"""What `trends` needs to know of the documents, as sums that add up across batches.

The first pass finds the means and the line. The second finds how far the *units* are from them: a unit is
the documents that belong together, and a *cell* is the documents of one unit that have one value.
"""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Self

import numpy as np

# A unit that alone decides a mean has no residual, which would be divided by zero.
_MOST_LEVERAGE = 0.99


@dataclass(frozen=True)
class Observed:
    """By document: its themes' `shares`, the number of its value, and its `position` in time or number."""

    shares: np.ndarray
    values: np.ndarray
    positions: np.ndarray


@dataclass(frozen=True)
class _Sums:
    def __add__(self, other: Self) -> Self:
        return type(self)(*(getattr(self, each.name) + getattr(other, each.name) for each in fields(self)))


@dataclass(frozen=True)
class Totals(_Sums):
    documents: np.ndarray  # By value.
    shares: np.ndarray  # Values by themes.
    positions: float
    squared_positions: float
    products: np.ndarray  # Of position and share, by theme.

    @classmethod
    def of(cls, seen: Observed, n_values: int) -> Self:
        return cls(
            np.bincount(seen.values, minlength=n_values),
            sums_by(seen.values, seen.shares, n_values),
            seen.positions.sum(),
            np.square(seen.positions).sum(),
            np.einsum("d,dt->t", seen.positions, seen.shares),
        )

    @cached_property
    def n(self) -> int:
        return int(self.documents.sum())

    @cached_property
    def overall(self) -> np.ndarray:
        return np.asarray(self.shares.sum(axis=0) / self.n)

    @cached_property
    def means(self) -> np.ndarray:
        return np.asarray(self.shares / np.maximum(self.documents, 1)[:, None])

    @cached_property
    def extent(self) -> float:
        """The positions' sum of squares about their mean: 0 if they are all the same, up to rounding."""
        extent = self.squared_positions - self.positions**2 / self.n
        return extent if extent > 1e-12 * self.squared_positions else 0.0

    @cached_property
    def slopes(self) -> np.ndarray:
        """By least squares."""
        return np.asarray((self.products - self.positions * self.overall) / (self.extent or np.inf))


@dataclass(frozen=True)
class Scatter(_Sums):
    """Each is a sum over documents, units or cells. Residuals are scaled up for their leverage."""

    units: int
    # About the overall means, by theme.
    document_squares: np.ndarray
    unit_squares: np.ndarray
    squared_unit_sizes: float
    # About the line.
    slope_squares: np.ndarray
    squared_unit_offsets: float
    squared_unit_extents: float
    # About each value's means, by value and theme.
    cell_squares: np.ndarray
    cell_unit_products: np.ndarray
    unit_residual_squares: np.ndarray
    # By value.
    cells: np.ndarray
    squared_cell_sizes: np.ndarray
    cell_unit_sizes: np.ndarray

    @classmethod
    def of(cls, seen: Observed, units: np.ndarray, totals: Totals) -> Self:
        """`units` numbers them from 0, and every document of each is here."""
        n_values, sizes = len(totals.documents), np.bincount(units).astype(float)
        centred, offsets = seen.shares - totals.overall, seen.positions - totals.positions / totals.n

        extents = np.bincount(units, offsets**2)
        pulls = sums_by(units, centred * offsets[:, None]) - np.outer(extents, totals.slopes)
        pulls *= _for_leverage(sizes / totals.n + extents / (totals.extent or np.inf))

        codes, cells, cell_sizes = np.unique(
            units.astype(np.int64) * n_values + seen.values, return_inverse=True, return_counts=True
        )
        unit_of, value_of = np.divmod(codes, n_values)
        residuals = sums_by(cells, seen.shares - totals.means[seen.values])
        residuals *= _for_leverage(cell_sizes / totals.documents[value_of])
        unit_residuals = sums_by(unit_of, residuals)
        return cls(
            units=len(sizes),
            document_squares=_squares(centred),
            unit_squares=_squares(sums_by(units, centred)),
            squared_unit_sizes=np.square(sizes).sum(),
            slope_squares=_squares(pulls),
            squared_unit_offsets=np.square(np.bincount(units, offsets)).sum(),
            squared_unit_extents=np.square(extents).sum(),
            cell_squares=sums_by(value_of, residuals**2, n_values),
            cell_unit_products=sums_by(value_of, residuals * unit_residuals[unit_of], n_values),
            unit_residual_squares=_squares(unit_residuals),
            cells=np.bincount(value_of, minlength=n_values),
            squared_cell_sizes=np.bincount(value_of, cell_sizes.astype(float) ** 2, n_values),
            cell_unit_sizes=np.bincount(value_of, cell_sizes * sizes[unit_of], n_values),
        )

    def variance_components(self, documents: int) -> tuple[np.ndarray, np.ndarray]:
        """By theme, the variance that a unit's documents share, and the rest, if nothing else matters."""
        variance, pairs = self.document_squares / documents, self.squared_unit_sizes - documents
        between = np.clip((self.unit_squares - self.document_squares) / (pairs or np.inf), 0, variance)
        return between, variance - between


def sums_by(groups: np.ndarray, rows: np.ndarray, n_groups: int | None = None) -> np.ndarray:
    sums = np.empty((rows.shape[1], n_groups or groups.max() + 1))
    for column, values in enumerate(np.ascontiguousarray(rows.T)):
        sums[column] = np.bincount(groups, values, sums.shape[1])
    return sums.T


def _squares(rows: np.ndarray) -> np.ndarray:
    return np.asarray(np.einsum("dt,dt->t", rows, rows))


def _for_leverage(leverages: np.ndarray) -> np.ndarray:
    """A fit is drawn to its heaviest units, whose residuals are then too small (Bell & McCaffrey 2002)."""
    return np.asarray(1 / np.sqrt(1 - np.minimum(leverages, _MOST_LEVERAGE))[:, None])
