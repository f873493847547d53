"""Batches set aside on disk, so that memory does not grow with the corpus."""

import mmap
import os
import tempfile
import threading
import weakref
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa

# Rows are partitioned into this many buckets, and buckets into parts once their size is known.
BUCKETS = 2048

_BYTE_CODES = np.random.default_rng(0).integers(2**63, size=256, dtype=np.uint64)
_SPREAD = np.uint64(0x9E3779B97F4A7C15)


class Stored(NamedTuple):
    """Where a batch is. Its bucket n has the rows from `bucket_starts[n]` to `bucket_starts[n + 1]`."""

    offset: int
    size: int
    bucket_starts: np.ndarray | None


class Spool:
    """Its file has no name, so the system frees it however the process ends."""

    def __init__(self, schema: pa.Schema) -> None:
        self._schema, self._lock, self._end = schema, threading.Lock(), 0
        self._file = tempfile.TemporaryFile(prefix="sparklda-")  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self.stored: list[Stored] = []
        self.n_rows = 0

    @property
    def size_bytes(self) -> int:
        return sum(each.size for each in self.stored)

    def add(self, batch: pa.RecordBatch, buckets: np.ndarray | None = None) -> Stored:
        bucket_starts = None
        if buckets is not None:
            order = np.argsort(buckets.astype(np.uint16), kind="stable")
            batch, bucket_starts = (
                batch.take(order),
                buckets[order].searchsorted(np.arange(BUCKETS + 1)).astype(np.int32),
            )
        content = batch.serialize()
        with self._lock:
            stored = Stored(self._end, content.size, bucket_starts)
            self._end += content.size + -content.size % mmap.ALLOCATIONGRANULARITY
            self._file.seek(stored.offset, os.SEEK_SET)
            self._file.write(content)
            self._file.flush()
            self.stored.append(stored)
            self.n_rows += len(batch)
        return stored

    def read(self, stored: Stored) -> pa.RecordBatch:
        """Only the pages that are used are read, and they are let go with the batch."""
        pages = mmap.mmap(self._file.fileno(), stored.size, offset=stored.offset, access=mmap.ACCESS_READ)
        return pa.ipc.read_record_batch(pa.py_buffer(pages), self._schema)

    def batches(self) -> Iterator[pa.RecordBatch]:
        return map(self.read, self.stored)

    def of_buckets(self, buckets: range) -> pa.Table:
        pieces = []
        for stored in self.stored:
            assert stored.bucket_starts is not None
            first, last = stored.bucket_starts[[buckets.start, buckets.stop]]
            if last > first:
                # A copy, so that the file is not mapped once for each batch in it.
                pieces.append(pa.concat_batches([self.read(stored)[first:last]]))
        return pa.Table.from_batches(pieces, self._schema)


def bucket_ranges(n_parts: int) -> list[range]:
    edges = np.linspace(0, BUCKETS, min(n_parts, BUCKETS) + 1).astype(int)
    return [range(first, last) for first, last in pairwise(edges)]


def buckets_of(keys: pa.Array) -> np.ndarray:
    """A bucket for each key, the same for equal keys."""
    if pa.types.is_integer(keys.type):
        codes = keys.fill_null(0).to_numpy().astype(np.uint64)
    else:
        codes = _text_codes(keys.cast(pa.string()).fill_null(""))
    return np.asarray(((codes ^ codes >> np.uint64(29)) * _SPREAD >> np.uint64(32)) % np.uint64(BUCKETS))


def _text_codes(texts: pa.StringArray) -> np.ndarray:
    """The sum over a text's bytes of a random number for the byte, times its place."""
    _, offset_buffer, content = texts.buffers()
    offsets = np.frombuffer(offset_buffer, np.int32, len(texts) + 1, 4 * texts.offset)
    letters = np.frombuffer(content or b"", np.uint8)[offsets[0] : offsets[-1]]
    offsets = offsets - offsets[0]
    places = np.arange(1, len(letters) + 1) - np.repeat(offsets[:-1], np.diff(offsets))
    sums = np.zeros(len(letters) + 1, np.uint64)
    np.cumsum(_BYTE_CODES[letters] * places.astype(np.uint64), out=sums[1:])
    return np.asarray(np.diff(sums[offsets]))
