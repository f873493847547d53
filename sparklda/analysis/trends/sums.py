"""What `trends` needs to know of each value's documents, as sums that add up across batches.

The first pass finds the means. The second finds how far the *units* are from them: a unit is the documents
that belong together, and a *cell* is the documents of one unit that have one value.
"""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csc_array

# A unit that alone decides a mean has no residual, which would be divided by zero.
_MOST_LEVERAGE = 0.99


@dataclass(frozen=True)
class Sums:
    def __add__(self, other: Self) -> Self:
        return type(self)(*(getattr(self, each.name) + getattr(other, each.name) for each in fields(self)))


@dataclass(frozen=True)
class Totals(Sums):
    documents: np.ndarray  # By value.
    shares: np.ndarray  # Values by themes.

    @classmethod
    def of(cls, shares: np.ndarray, values: np.ndarray, n_values: int) -> Self:
        return cls(np.bincount(values, minlength=n_values), sums_by(values, shares, n_values))

    @cached_property
    def n(self) -> int:
        return int(self.documents.sum())

    @cached_property
    def overall(self) -> np.ndarray:
        return np.asarray(self.shares.sum(axis=0) / self.n)

    @cached_property
    def means(self) -> np.ndarray:
        return np.asarray(self.shares / np.maximum(self.documents, 1)[:, None])


@dataclass(frozen=True)
class Scatter(Sums):
    """Each is a sum over documents, units or cells. Residuals are scaled up for their leverage."""

    units: int
    # About the overall means, by theme.
    document_squares: np.ndarray
    unit_squares: np.ndarray
    squared_unit_sizes: float
    # About each value's means, by value and theme.
    cell_squares: np.ndarray
    cell_unit_products: np.ndarray
    unit_residual_squares: np.ndarray
    # By value.
    cells: np.ndarray
    squared_cell_sizes: np.ndarray
    cell_unit_sizes: np.ndarray

    @classmethod
    def of(cls, shares: np.ndarray, values: np.ndarray, units: np.ndarray, totals: Totals) -> Self:
        """`units` numbers them from 0, and every document of each is here."""
        n_values, sizes = len(totals.documents), np.bincount(units).astype(float)
        centred = shares - totals.overall
        codes, cells, cell_sizes = np.unique(
            units.astype(np.int64) * n_values + values, return_inverse=True, return_counts=True
        )
        unit_of, value_of = np.divmod(codes, n_values)
        residuals = sums_by(cells, shares - totals.means[values])
        residuals *= for_leverage(cell_sizes / totals.documents[value_of])
        unit_residuals = sums_by(unit_of, residuals)
        return cls(
            units=len(sizes),
            document_squares=squares(centred),
            unit_squares=squares(sums_by(units, centred)),
            squared_unit_sizes=np.square(sizes).sum(),
            cell_squares=sums_by(value_of, residuals**2, n_values),
            cell_unit_products=sums_by(value_of, residuals * unit_residuals[unit_of], n_values),
            unit_residual_squares=squares(unit_residuals),
            cells=np.bincount(value_of, minlength=n_values),
            squared_cell_sizes=np.bincount(value_of, cell_sizes.astype(float) ** 2, n_values),
            cell_unit_sizes=np.bincount(value_of, cell_sizes * sizes[unit_of], n_values),
        )

    def variance_components(self, documents: int) -> tuple[np.ndarray, np.ndarray]:
        """By theme, the variance that a unit's documents share, and the rest, if nothing else matters."""
        variance, pairs = self.document_squares / documents, self.squared_unit_sizes - documents
        between = np.clip((self.unit_squares - self.document_squares) / (pairs or np.inf), 0, variance)
        return between, variance - between


def membership(
    groups: np.ndarray, n_groups: int | None = None, weights: np.ndarray | None = None
) -> csc_array:
    """Groups by rows: each row's weight, or 1, in its group."""
    n = len(groups)
    entries = np.ones(n) if weights is None else weights
    return csc_array((entries, groups, np.arange(n + 1)), (n_groups or groups.max() + 1, n))


def sums_by(groups: np.ndarray, rows: np.ndarray, n_groups: int | None = None) -> np.ndarray:
    return np.asarray(membership(groups, n_groups) @ rows)


def squares(rows: np.ndarray) -> np.ndarray:
    return np.asarray(np.einsum("dt,dt->t", rows, rows))


def for_leverage(leverages: np.ndarray) -> np.ndarray:
    """A fit is drawn to its heaviest units, whose residuals are then too small (Bell & McCaffrey 2002)."""
    return np.asarray(1 / np.sqrt(1 - np.minimum(leverages, _MOST_LEVERAGE))[:, None])
