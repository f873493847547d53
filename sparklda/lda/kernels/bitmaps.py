"""Numbers of 32 bits that are mostly 0, as a bit for each and a list of the others."""

import numpy as np

from sparklda.lda.kernels.jit import kernel, trailing_zeros


def split(cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The bits of a flat array, 64 to a number, and its cells that are not 0."""
    cells, bits = cells.view(np.uint32), np.zeros(-(-len(cells) // 64), np.uint64)
    marks = np.packbits(cells != 0, bitorder="little")
    bits.view(np.uint8)[: len(marks)] = marks
    values = np.empty(np.bitwise_count(bits).sum(), np.uint32)
    _exchange(bits, values, cells, False)
    return bits, values


def add(bits: np.ndarray, values: np.ndarray, cells: np.ndarray) -> None:
    """It adds as integers do, so cells of floats must be 0 before."""
    _exchange(bits, values, cells.view(np.uint32), True)


@kernel
def _exchange(bits: np.ndarray, values: np.ndarray, cells: np.ndarray, is_adding: bool) -> None:
    one, listed = np.uint64(1), np.uint64(0)
    for group in range(len(bits)):
        left = bits[group]
        while left:
            cell = np.uint64(64 * group) + trailing_zeros(left)
            if is_adding:
                cells[cell] += values[listed]
            else:
                values[listed] = cells[cell]
            left, listed = left & (left - one), listed + one
