"""Arrays made small for the way between driver and executors, without loss."""

from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa

from sparklda.lda.kernels import bitmaps


class Compressed(NamedTuple):
    """A flat array. The first bytes of all its numbers are compressed together, then the second, and so on.

    Bytes of one rank are alike, and the high ones of small numbers are all 0, so those are left out.
    """

    dtype: np.dtype
    length: int
    planes: dict[int, bytes]

    @classmethod
    def of(cls, numbers: np.ndarray) -> Self:
        numbers = np.ascontiguousarray(numbers)
        by_rank = numbers.view(np.uint8).reshape(len(numbers), numbers.itemsize)
        used_bits = np.bitwise_or.reduce(numbers.view(f"u{numbers.itemsize}"), keepdims=True)
        planes = {
            int(rank): pa.compress(by_rank[:, rank].copy(), "zstd", asbytes=True)
            for rank in np.flatnonzero(used_bits.view(np.uint8))
        }
        return cls(numbers.dtype, len(numbers), planes)

    def array(self) -> np.ndarray:
        by_rank = np.zeros((self.length, self.dtype.itemsize), np.uint8)
        for rank, plane in self.planes.items():
            by_rank[:, rank] = np.frombuffer(pa.decompress(plane, self.length, "zstd"), np.uint8)
        return by_rank.view(self.dtype).ravel()


class SparseBlock(NamedTuple):
    """Some words' rows of a table of int32 or float32 that is mostly zeros."""

    first_word: int
    shape: tuple[int, ...]
    bits: Compressed
    values: Compressed

    @classmethod
    def of(cls, rows: np.ndarray, first_word: int) -> Self:
        bits, values = bitmaps.split(rows.ravel())
        return cls(first_word, rows.shape, Compressed.of(bits.view(np.uint8)), Compressed.of(values))

    @property
    def size_bytes(self) -> int:
        return sum(len(plane) for each in (self.bits, self.values) for plane in each.planes.values())

    def add_to(self, table: np.ndarray, first_word: int) -> None:
        """The table is contiguous, and starts at that word. If it is of floats, these rows are still 0."""
        rows = table[self.first_word - first_word :][: self.shape[0]]
        assert (rows.shape, rows.itemsize) == (self.shape, 4)
        bitmaps.add(self.bits.array().view(np.uint64), self.values.array(), rows.reshape(-1, copy=False))
