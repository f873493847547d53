"""What both runners do to the rows that one task holds: firsts, tops, sums and joins."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparklda.rows import Batches, Columns, Merge, Order, columns_of

_FEW_OF_LOOKUP = 4


def first_rows(schema: pa.Schema, count: int, batches: Batches) -> Iterator[pa.Table]:
    found: list[pa.RecordBatch] = []
    for batch in batches:
        found.append(batch)
        if sum(map(len, found)) >= count:
            break
    yield pa.Table.from_batches(found, schema)[:count]


def best_rows(schema: pa.Schema, count: int, order: Order, batches: Batches) -> Iterator[pa.Table]:
    kept = schema.empty_table()
    for batch in batches:
        both = pa.concat_tables([kept, pa.table(batch)])
        kept = both.take(pc.sort_indices(both, list(order))[:count])
    yield kept


def merged_groups(
    keys: Sequence[str], merges: Mapping[str, Merge], rows: pa.Table | pa.RecordBatch
) -> Columns:
    groups = pa.table(rows).group_by(list(keys), use_threads=False).aggregate(list(merges.items()))
    return columns_of(groups) | {name: groups[f"{name}_{merge}"] for name, merge in merges.items()}


def joining(right: pa.Table, key: str, how: str) -> Callable[[pa.Table | pa.RecordBatch], Columns]:
    """Arrow's own join takes no column of lists, so rows are matched by their keys and then taken."""
    is_lookup = how in ("semi", "anti") or pc.count_distinct(right[key], "all").as_py() == len(right)
    return _Lookup(right, key, how) if is_lookup else partial(_all_matches, right, key, how)


def _all_matches(right: pa.Table, key: str, how: str, left: pa.Table | pa.RecordBatch) -> Columns:
    ours, theirs = (
        pa.table({"key": rows[key], side: np.arange(len(rows))})
        for side, rows in (("left", left), ("right", right))
    )
    pairs = ours.join(theirs, "key", join_type="left outer" if how == "left" else how, use_threads=False)
    return columns_of(right.take(pairs["right"])) | columns_of(pa.table(left).take(pairs["left"]))


@dataclass(frozen=True)
class _Lookup:
    """A join in which a row needs at most one match."""

    right: pa.Table
    key: str
    how: str

    def __call__(self, left: pa.Table | pa.RecordBatch) -> Columns:
        keys = left[self.key]
        # Arrow indexes the whole right side in every call, which only pays for many rows.
        if len(keys) * _FEW_OF_LOOKUP < len(self.right):
            at = pa.array(list(map(self._rows.get, keys.to_pylist())), pa.int32())
        else:
            at = pc.index_in(keys, self.right[self.key].combine_chunks(), skip_nulls=True)
        is_kept = pc.is_null(at) if self.how == "anti" else pc.is_valid(at)
        if self.how != "left" and not pc.all(is_kept).as_py():
            left, at = left.filter(is_kept), at.filter(is_kept)
        return columns_of(self.right.take(at)) | columns_of(left)

    @cached_property
    def _rows(self) -> dict[Any, int]:
        return {key: row for row, key in enumerate(self.right[self.key].to_pylist()) if key is not None}
