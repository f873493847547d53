"""Rows as a list of parts, each of which a thread can read."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparklda.files.folder import Folder
from sparklda.rows import (
    Batches,
    Columns,
    Merge,
    NewScratch,
    Order,
    Rows,
    as_batches,
    columns_of,
    joined_schema,
    merged_schema,
)
from sparklda.runners.embedded.spool import BUCKETS, Spool, bucket_ranges, buckets_of
from sparklda.runners.embedded.writing import write_part

if TYPE_CHECKING:
    from sparklda.runners.embedded.runner import EmbeddedRunner

Part = Callable[[], Batches]

# A table up to this size is held whole, to be joined to each batch of another.
_LOOKUP_BYTES, _LOOKUP_ROWS = 2**26, 2**20
_FEW_OF_LOOKUP = 4
_KEYS_SAMPLED_A_BATCH = 256


class EmbeddedRows(Rows):
    """Maps wait until a result is asked for. Whatever needs all the rows runs at once, through a spool."""

    runner: "EmbeddedRunner"

    def __init__(self, runner: "EmbeddedRunner", schema: pa.Schema, parts: Sequence[Part]) -> None:
        self.runner, self.schema, self.parts = runner, schema, parts

    def map(
        self, function: Callable[[pa.RecordBatch], Columns], schema: pa.Schema, *, in_python: bool = False
    ) -> Rows:
        return super().map(self.runner.in_worker(function, schema) if in_python else function, schema)

    def map_parts(self, function: Callable[[Batches], Iterator[Columns]], schema: pa.Schema) -> Rows:
        def mapped(part: Part) -> Batches:
            return as_batches(function(part()), schema)

        return EmbeddedRows(self.runner, schema, [partial(mapped, part) for part in self.parts])

    def select(self, *names: str, **renamed: str) -> Rows:
        sources = dict(zip(names, names, strict=True)) | renamed
        schema = pa.schema({name: self.schema.field(source).type for name, source in sources.items()})
        return self.map(lambda batch: {name: batch[source] for name, source in sources.items()}, schema)

    def where(self, name: str, *values: Any) -> Rows:
        wanted = pa.array(values, self.schema.field(name).type)
        return self.filter(lambda batch: pc.is_in(batch[name], wanted))

    def union(self, other: Rows) -> Rows:
        alike = other.map(lambda batch: batch, self.schema)
        return EmbeddedRows(self.runner, self.schema, [*self.parts, *_embedded(alike).parts])

    def join(self, other: Rows, key: str, how: str) -> Rows:
        schema = joined_schema(self.schema, other.schema, key, how)
        right = _embedded(other.select(key) if how in ("semi", "anti") else other)._spooled(key)
        if right.size_bytes <= _LOOKUP_BYTES and right.n_rows <= _LOOKUP_ROWS:
            lookup = right.of_buckets(range(BUCKETS)).combine_chunks()
            return self.map(joining(lookup, key, how), schema)
        left = self._spooled(key)

        def part(buckets: range) -> Batches:
            return as_batches(joining(right.of_buckets(buckets), key, how)(left.of_buckets(buckets)), schema)

        return self._in_buckets(part, left.size_bytes + right.size_bytes, schema)

    def aggregate(self, keys: Sequence[str], merges: Mapping[str, Merge]) -> Rows:
        schema = merged_schema(self.schema, keys, merges)
        merged = partial(merged_groups, keys, merges)
        if not keys:
            return self.runner.rows(pa.table(merged(self.map(merged, schema).collect())).select(schema.names))
        spool = _embedded(self.select(*keys, *merges))._spooled(keys[0])
        return self._in_buckets(
            lambda buckets: as_batches(merged(spool.of_buckets(buckets)), schema), spool.size_bytes, schema
        )

    def clustered(self, key: str, parts: int | None = None) -> Rows:
        return self._sorted_within(self._spooled(key), key)

    def sort(self, key: str) -> Rows:
        held = self._held()
        samples = held.select(key).map(
            lambda batch: batch.take(np.arange(0, len(batch), len(batch) // _KEYS_SAMPLED_A_BATCH + 1)),
            pa.schema([self.schema.field(key)]),
        )
        seen = np.sort(samples.collect()[key].to_numpy())
        edges = seen[np.arange(1, BUCKETS) * len(seen) // BUCKETS] if len(seen) else seen
        spool = held._spooled(key, lambda keys: edges.searchsorted(keys.to_numpy(zero_copy_only=False)))
        return self._sorted_within(spool, key)

    def gather(self, parts: int = 1, *, after_shuffle: bool = False) -> Rows:
        given = self._held().parts if after_shuffle else self.parts
        joined = [partial(_in_turn, given[first::parts]) for first in range(min(parts, len(given)))]
        return EmbeddedRows(self.runner, self.schema, joined)

    def hold(self, scratch: NewScratch, *, large_rows: bool = False) -> Rows:
        return self._held()

    def _held(self) -> "EmbeddedRows":
        spool = Spool(self.schema)
        stored = self.runner.each(self.parts, lambda _, batches: list(map(spool.add, batches)))
        return self.runner.spooled(spool, list(chain.from_iterable(stored)), self.schema)

    def write(self, folder: Folder, schema: pa.Schema, *, split_by: str | None = None) -> dict[str, int]:
        summed = [name for name in self.schema.names if name not in (*schema.names, split_by)]
        sums = Counter(dict.fromkeys(summed, 0))
        for of_part in self.runner.each(self.parts, partial(write_part, folder, schema, summed, split_by)):
            sums.update(of_part)
        if not split_by and not folder.parts():
            folder.write_small(schema.empty_table(), schema)
        return dict(sums)

    def stream(self, scratch: NewScratch) -> Batches:
        return _in_turn(self.parts)

    def collect(self) -> pa.Table:
        by_part = self.runner.each(self.parts, lambda _, batches: list(batches))
        return pa.Table.from_batches(chain.from_iterable(by_part), self.schema)

    def top(self, count: int, order: Order) -> pa.Table:
        best = partial(best_rows, self.schema, count, order)
        by_part = self.map_parts(best, self.schema).gather(after_shuffle=True)
        return by_part.map_parts(best, self.schema).collect()

    def head(self, count: int) -> pa.Table:
        found: list[pa.RecordBatch] = []
        for batch in _in_turn(self.parts):
            found.append(batch)
            if sum(map(len, found)) >= count:
                break
        return pa.Table.from_batches(found, self.schema)[:count]

    def _spooled(self, key: str, buckets: Callable[[pa.Array], np.ndarray] = buckets_of) -> Spool:
        spool = Spool(self.schema)
        self.runner.each(
            self.parts, lambda _, batches: [spool.add(each, buckets(each[key])) for each in batches]
        )
        return spool

    def _in_buckets(self, part: Callable[[range], Batches], size_bytes: int, schema: pa.Schema) -> Rows:
        parts = [partial(part, buckets) for buckets in bucket_ranges(self.runner.parts_for(size_bytes))]
        return EmbeddedRows(self.runner, schema, parts)

    def _sorted_within(self, spool: Spool, key: str) -> Rows:
        schema = self.schema
        return self._in_buckets(
            lambda buckets: as_batches(spool.of_buckets(buckets).sort_by(key), schema),
            spool.size_bytes,
            schema,
        )


def _in_turn(parts: Sequence[Part]) -> Batches:
    return chain.from_iterable(part() for part in parts)


def _embedded(rows: Rows) -> EmbeddedRows:
    assert isinstance(rows, EmbeddedRows)
    return rows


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
