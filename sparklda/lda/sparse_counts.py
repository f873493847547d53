"""A table that is mostly zeros, as a list of its other cells."""

from typing import NamedTuple, Self

import numpy as np


def run_starts(ordered: np.ndarray) -> np.ndarray:
    """Where each run of equal values starts, and then the end."""
    is_start = np.ones(len(ordered) + 1, bool)
    is_start[1:-1] = ordered[1:] != ordered[:-1]
    return np.flatnonzero(is_start)


class SparseCounts(NamedTuple):
    """In order of row, and then of column."""

    rows: np.ndarray
    columns: np.ndarray
    values: np.ndarray

    @classmethod
    def of(cls, table: np.ndarray) -> Self:
        rows, columns = table.nonzero()
        return cls(rows.astype(np.int32), columns.astype(np.int32), table[rows, columns].astype(np.float32))

    @classmethod
    def summed(cls, rows: np.ndarray, columns: np.ndarray, values: np.ndarray | None = None) -> Self:
        """Adds values[i], or 1, to the cell (rows[i], columns[i]). Whole values add up in any order."""
        shift = int(columns.max(initial=0)).bit_length()
        # Sorting 32 bits takes half the time.
        kind = np.uint32 if int(rows.max(initial=0)).bit_length() + shift < 32 else np.uint64
        codes = np.left_shift(rows.astype(kind), shift) | columns.astype(kind)
        if values is None:
            codes.sort()
            sums = np.diff(starts := run_starts(codes))
        else:
            codes = codes[order := codes.argsort()]
            sums = np.add.reduceat(values[order], (starts := run_starts(codes))[:-1], dtype=np.float64)
        codes = codes[starts[:-1]]
        rows, columns = codes >> shift, codes & (2**shift - 1)
        return cls(rows.astype(np.int32), columns.astype(np.int32), sums.astype(np.float32))

    def where(self, is_kept: np.ndarray) -> Self:
        kept = np.flatnonzero(is_kept)
        return type(self)(self.rows[kept], self.columns[kept], self.values[kept])

    def transposed(self) -> Self:
        return self.summed(self.columns, self.rows, self.values)

    def at_length(self, length: float) -> Self:
        """Each row scaled to about this Euclidean length, in whole numbers."""
        lengths = np.sqrt(np.bincount(self.rows, np.square(self.values, dtype=np.float64)))
        scales = (length / np.maximum(lengths, 1e-9)).astype(np.float32)
        return self._replace(values=np.rint(self.values * scales[self.rows]))

    def row_starts(self, n_rows: int) -> np.ndarray:
        """Row r has the cells from row_starts[r] to row_starts[r + 1]."""
        return self.rows.searchsorted(np.arange(n_rows + 1, dtype=np.int32))

    def table(self, n_rows: int, n_columns: int) -> np.ndarray:
        table = np.zeros((n_rows, n_columns), np.float32)
        table[self.rows, self.columns] = self.values
        return table
