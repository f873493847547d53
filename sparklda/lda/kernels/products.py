"""The product of two sparse tables, a dense block of rows at a time."""

from collections.abc import Iterator

import numpy as np

from sparklda.lda.kernels.jit import kernel
from sparklda.lda.sparse_counts import SparseCounts

_BLOCK_CELLS = 2**18


def product_blocks(
    left: SparseCounts, right: SparseCounts, shape: tuple[int, int]
) -> Iterator[tuple[slice, np.ndarray]]:
    """`shape` is that of the whole product. Yields the rows that a block stands for, and the block."""
    n_rows, n_columns = shape
    starts, size = left.row_starts(n_rows), max(_BLOCK_CELLS // n_columns, 1)
    right_starts = right.row_starts(left.columns.max(initial=0) + 1)
    for first in range(0, n_rows, size):
        block = np.zeros((min(size, n_rows - first), n_columns), np.float32)
        _multiply(starts[first:], left.columns, left.values, right_starts, right.columns, right.values, block)
        yield slice(first, first + len(block)), block


@kernel
def _multiply(
    starts: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    right_starts: np.ndarray,
    right_columns: np.ndarray,
    right_values: np.ndarray,
    block: np.ndarray,
) -> None:
    for row in range(len(block)):
        for i in range(starts[row], starts[row + 1]):
            inner, value = columns[i], values[i]
            for j in range(right_starts[inner], right_starts[inner + 1]):
                block[row, np.uint32(right_columns[np.uint64(j)])] += value * right_values[np.uint64(j)]
