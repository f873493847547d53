"""Shuffles of rows that are in Python on both sides. Spark moves whole buckets of them, each as one value.

Java would take every row apart on its way in and put it together on its way out, which costs more than the
sums and joins themselves.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from operator import itemgetter

import numpy as np
import pyarrow as pa

from sparklda.rows import Batches, Columns
from sparklda.runners.embedded.spool import BUCKETS, buckets_of

# `side` says which of a join's tables the rows are from.
PACKED = pa.schema({"bucket": pa.int32(), "side": pa.int32(), "rows": pa.binary()})

# Spark deals buckets to parts by a hash, which is even only for many.
_BUCKETS_A_PART = 32
_PACKED_BYTES, _UNPACKED_BYTES = 2**26, 2**23


def bucket_count(parts: int) -> int:
    return min(_BUCKETS_A_PART * parts, BUCKETS)


def tables_of(batches: Batches) -> Iterator[pa.Table]:
    """Of many batches each, so that a bucket's value is not just a few rows."""
    held, size = list[pa.RecordBatch](), 0
    for batch in batches:
        held.append(batch)
        if (size := size + batch.nbytes) >= _PACKED_BYTES:
            yield pa.Table.from_batches(held)
            held, size = [], 0
    if held:
        yield pa.Table.from_batches(held)


def packed(key: str, n_buckets: int, side: int, batches: Batches) -> Iterator[Columns]:
    for table in tables_of(batches):
        (rows,) = table.combine_chunks().to_batches()
        buckets = (buckets_of(rows[key]) % n_buckets).astype(np.uint16)
        order = np.argsort(buckets, kind="stable")
        used, starts = np.unique(buckets[order], return_index=True)
        values = [rows.take(order[first:last]).serialize() for first, last in pairwise([*starts, len(order)])]
        yield {"bucket": used, "side": [side] * len(used), "rows": [each.to_pybytes() for each in values]}


def unpacked(schemas: Sequence[pa.Schema], batches: Batches) -> Iterator[list[pa.Table]]:
    """A table for each side, with all the rows of some buckets. The batches are sorted by bucket."""
    values = (row for batch in batches for row in zip(*batch.to_pydict().values(), strict=True))
    sides, size = [list[pa.RecordBatch]() for _ in schemas], 0
    for _, of_bucket in groupby(values, itemgetter(0)):
        for _, side, rows in of_bucket:
            sides[side].append(pa.ipc.read_record_batch(pa.py_buffer(rows), schemas[side]))
            size += len(rows)
        if size >= _UNPACKED_BYTES:
            yield list(map(pa.Table.from_batches, sides, schemas))
            sides, size = [[] for _ in schemas], 0
    if size:
        yield list(map(pa.Table.from_batches, sides, schemas))
