"""Tell whole archives from cut-off and damaged ones."""

import gzip
import io
import zlib
from collections.abc import Iterator
from enum import Enum
from functools import cache
from typing import BinaryIO

import numpy as np

_BLOCK_MARK, _END_MARK = 0x314159265359, 0x177245385090
# The five bytes that a mark fills wholly, for each number of bits that it is shifted by.
_BY_WHOLE_BYTES = {
    (mark >> shift) % 2**40: (mark, shift) for mark in (_BLOCK_MARK, _END_MARK) for shift in range(8)
}
_CHUNK_BYTES = 2**23
# A mark, its checksum, and the byte that a shift spills into.
_RECORD_BYTES = 11
_MASK = 0xFFFFFFFF


class Condition(Enum):
    WHOLE = "whole"
    CUT_OFF = "cut off"
    DAMAGED = "damaged"


def gzip_condition(stream: BinaryIO) -> Condition:
    try:
        gzip.open(stream).seek(0, io.SEEK_END)  # noqa: SIM115
    except EOFError:
        return Condition.CUT_OFF
    except (OSError, zlib.error):
        return Condition.DAMAGED
    return Condition.WHOLE


def bzip2_condition(stream: BinaryIO) -> Condition:
    """Without decompressing. A file cut between two of its streams looks whole.

    Spark splits bzip2 by searching for each block's 48-bit mark, and passes silently over a block whose
    mark is damaged. Each stream ends with a checksum of its blocks' checksums, which shows the loss.
    """
    combined, is_open = 0, True
    for mark, checksum in _marks(stream):
        is_open = mark == _BLOCK_MARK
        if is_open:
            combined = ((combined << 1 | combined >> 31) & _MASK) ^ checksum
        elif checksum != combined:
            return Condition.DAMAGED
        else:
            combined = 0
    return Condition.CUT_OFF if is_open else Condition.WHOLE


def _marks(stream: BinaryIO) -> Iterator[tuple[int, int]]:
    """Each mark and the checksum after it, in order. Blocks start at any bit."""
    tail = b""
    while True:
        chunk = stream.read(_CHUNK_BYTES)
        data = tail + (chunk or b"\0")
        for _, mark, checksum in sorted(_marks_within(data)):
            yield mark, checksum
        if not chunk:
            return
        tail = data[1 - _RECORD_BYTES :]


def _marks_within(data: bytes) -> Iterator[tuple[int, int, int]]:
    """A mark fills five whole bytes, so a look at the first two of every four bytes meets each mark."""
    octets = np.frombuffer(data, np.uint8)
    met = 4 * np.flatnonzero(_pairs_in_marks().take(octets[: len(data) // 4 * 4].view(">u2")[::2]))
    starts = (met[:, None] - np.arange(1, 5)).ravel()
    starts = starts[(starts >= 0) & (starts + _RECORD_BYTES <= len(data))]
    fives = octets[starts[:, None] + np.arange(1, 6)] @ 256 ** np.arange(4, -1, -1)
    for at, five in zip(
        *(each[np.isin(fives, list(_BY_WHOLE_BYTES))].tolist() for each in (starts, fives)), strict=True
    ):
        mark, shift = _BY_WHOLE_BYTES[five]
        bits = int.from_bytes(data[at : at + _RECORD_BYTES]) >> 8 - shift
        if (bits >> 32) % 2**48 == mark:
            yield at, mark, bits & _MASK


@cache
def _pairs_in_marks() -> np.ndarray:
    pairs = [(five >> 8 * place) % 2**16 for five in _BY_WHOLE_BYTES for place in range(4)]
    return np.isin(np.arange(2**16), pairs)
