"""Least squares of every theme's share on a few columns, as sums that add up across batches.

The first pass sums the normal equations. A *contrast* is a weighted sum of the coefficients, such as a slope,
and so also of the documents' shares. The second pass sums how far each unit's residuals pull each contrast.
Memory: the square of the design's width.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from sparklda.analysis.trends.significance import Estimates
from sparklda.analysis.trends.sums import Sums, for_leverage, membership, squares

# A unit's leverage on a contrast is at most the sum of its documents'. Below this, that sum will do.
_SLIGHT_LEVERAGE = 0.002


@dataclass(frozen=True)
class Moments(Sums):
    gram: np.ndarray
    products: np.ndarray  # The design's columns by themes.

    @classmethod
    def of(cls, design: csr_array, shares: np.ndarray) -> Self:
        return cls((design.T @ design).toarray(), design.T @ shares)


@dataclass(frozen=True)
class Fit:
    """`contrasts` has a row for each. One `is_estimable` if the design can tell it from other effects."""

    inverse: np.ndarray
    coefficients: np.ndarray
    rank: int
    contrasts: np.ndarray
    is_estimable: np.ndarray

    @classmethod
    def of(cls, moments: Moments, contrasts: np.ndarray) -> Self:
        inverse = generalized_inverse(moments.gram)
        projection = inverse @ moments.gram
        is_estimable = np.isclose(contrasts @ projection, contrasts, atol=1e-5).all(axis=1)
        return cls(inverse, inverse @ moments.products, round(projection.trace()), contrasts, is_estimable)

    def leverages(self, rows: csr_array) -> np.ndarray:
        return np.asarray(rows.multiply(rows @ self.inverse).sum(axis=1))


def generalized_inverse(gram: np.ndarray) -> np.ndarray:
    """Columns may be empty, or sums of others, as the groups of two columns are."""
    lengths = np.sqrt(np.where(gram.diagonal() > 0, gram.diagonal(), 1))
    scale = np.outer(lengths, lengths)
    return np.asarray(np.linalg.pinv(gram / scale, 1e-11, hermitian=True) / scale)


@dataclass(frozen=True)
class Pulls(Sums):
    documents: int
    units: int
    # Contrasts by themes: over units, the square of the sum of weight x residual.
    squared_pulls: np.ndarray
    # By contrast: squares of the weights, of each unit's sum of them, and of its sum of their squares.
    squared_weights: np.ndarray
    squared_unit_weights: np.ndarray
    squared_unit_extents: np.ndarray
    # By theme.
    residual_squares: np.ndarray
    unit_residual_squares: np.ndarray
    # Over units, what the fit leaves of a shift of the whole unit, times 1, its size and its size squared.
    unfitted: np.ndarray

    @classmethod
    def of(cls, design: csr_array, shares: np.ndarray, units: np.ndarray, fit: Fit) -> Self:
        """`units` numbers them from 0, and every document of each is here."""
        residuals, weights = shares - design @ fit.coefficients, design @ (fit.inverse @ fit.contrasts.T)
        members, sizes = membership(units), np.bincount(units).astype(float)
        extents, bounds = members @ weights**2, members @ fit.leverages(design)
        heavy = np.flatnonzero((bounds > _SLIGHT_LEVERAGE) & (sizes > 1))
        squared_pulls = []
        for own, extent in zip(weights.T, extents.T, strict=True):
            weighted, leverages = membership(units, weights=np.ascontiguousarray(own)), bounds.copy()
            leverages[heavy] = fit.leverages(weighted.tocsr()[heavy] @ design) / np.maximum(
                extent[heavy], 1e-300
            )
            squared_pulls.append(squares((weighted @ residuals) * for_leverage(leverages)))
        left = np.maximum(1 - fit.leverages(csr_array(members @ design)) / sizes, 0)
        return cls(
            documents=len(units),
            units=len(sizes),
            squared_pulls=np.array(squared_pulls),
            squared_weights=extents.sum(axis=0),
            squared_unit_weights=squares(members @ weights),
            squared_unit_extents=squares(extents),
            residual_squares=squares(residuals),
            unit_residual_squares=squares(members @ residuals),
            unfitted=np.array([left.sum(), left @ sizes, left @ sizes**2]),
        )

    def estimates(self, fit: Fit) -> Estimates:
        """Contrasts by themes."""
        between, within = self._variance_components(fit)
        pooled = np.outer(self.squared_unit_weights, between) + np.outer(self.squared_weights, within)
        # As many equal units as would be as informative.
        equal_units = self.squared_weights**2 / np.maximum(self.squared_unit_extents, 1e-300)
        is_tested = fit.is_estimable & (self.units > 2) & (self.documents > fit.rank)
        # A fit that takes up whole units, as one with a level for each does, leaves them all free.
        free = self.unfitted[0] if self.unfitted[0] > 0.5 else self.units - 1
        return Estimates(
            fit.contrasts @ fit.coefficients,
            np.where(is_tested[:, None], np.sqrt([pooled, self.squared_pulls]), np.inf),
            (max(free, 1), np.maximum(equal_units - 1, 1)[:, None]),
        )

    def _variance_components(self, fit: Fit) -> tuple[np.ndarray, np.ndarray]:
        """By theme, those under which both sums of squares are what they are expected to be."""
        free, (_, by_size, by_squared_size) = max(self.documents - fit.rank, 1), self.unfitted
        determinant = by_squared_size * free - by_size**2
        excess = self.unit_residual_squares * free - self.residual_squares * by_size
        if self.units == self.documents or determinant < 1e-6 * free:
            return np.zeros_like(excess), self.residual_squares / free
        between = np.clip(excess / determinant, 0, self.residual_squares / by_size)
        return between, np.maximum(self.residual_squares - between * by_size, 0) / free


def regress(design: csr_array, shares: np.ndarray, units: np.ndarray, contrasts: np.ndarray) -> Estimates:
    """Both passes, for documents that are in memory."""
    fit = Fit.of(Moments.of(design, shares), contrasts)
    return Pulls.of(design, shares, units, fit).estimates(fit)
