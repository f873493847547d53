"""Columns that are held fixed, as the columns of a regression's design."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array, hstack

from sparklda.analysis.trends.axis import Axis, choose_axis, order_for
from sparklda.analysis.trends.column_survey import Survey
from sparklda.analysis.trends.columns import Column
from sparklda.analysis.trends.sums import membership

# Up to this many dates are each a group, since a curve through them would save little.
_FEW_DATES, _MOST_KNOTS = 12, 8


@dataclass(frozen=True)
class Covariate:
    """Groups each get a level, a number a line, and time a natural cubic spline with these `knots`.

    With `has_rest`, the cells that are in none of the axis's groups make one more.
    """

    column: Column
    axis: Axis
    knots: tuple[float, ...] = ()
    has_rest: bool = False

    @classmethod
    def of(cls, column: Column, survey: Survey, order: str | None) -> Self:
        axis = choose_axis(survey, column.name, stated=order_for(survey, order))
        if axis.kind == "category":
            return cls(column, axis)
        if axis.kind == "number":
            return cls(column, axis, (0, survey.readings[axis.reading].distinct[-1] - axis.starts[0] or 1))
        days = axis.days(survey)
        if len(days) <= _FEW_DATES:
            return cls(column, axis.by_day(survey))
        knots = np.quantile(days, np.linspace(0, 1, min(len(days) // 2, _MOST_KNOTS)))
        return cls(column, axis, tuple(axis.positions(knots)))

    @property
    def width(self) -> int:
        return len(self.knots) - 1 if self.knots else len(self.axis.names) + self.has_rest

    def read(self, cells: pa.Array) -> np.ndarray:
        """Each cell's group or position, or NaN."""
        values, positions = self.axis.locate(cells)
        missing = len(self.axis.names) if self.has_rest else np.nan
        return np.where(values < 0, missing, positions if self.knots else values).astype(float)

    def design(self, read: np.ndarray) -> csr_array:
        if not self.knots:
            return indicators(read.astype(int), self.width)
        # The basis of Hastie, Tibshirani & Friedman (2009), section 5.2.1.
        x, knots = (np.subtract(each, self.knots[0]) / np.ptp(self.knots) for each in (read, self.knots))
        cubes = np.maximum(x[:, None] - knots, 0) ** 3
        scaled = (cubes[:, :-1] - cubes[:, -1:]) / (1 - knots[:-1])
        return csr_array(np.column_stack([x, scaled[:, :-1] - scaled[:, -1:]]))


def indicators(groups: np.ndarray, n_groups: int | None = None) -> csr_array:
    return csr_array(membership(groups, n_groups).T)


def line(positions: np.ndarray) -> csr_array:
    """Its second coefficient is the slope."""
    return csr_array(np.column_stack([np.ones(len(positions)), positions]))


def slope_contrast(width: int) -> np.ndarray:
    return np.eye(1, width, 1)


def side_by_side(designs: Sequence[csr_array]) -> csr_array:
    return designs[0] if len(designs) == 1 else hstack(designs, format="csr")
