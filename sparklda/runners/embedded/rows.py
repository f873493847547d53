"""Rows as a list of parts, each of which a thread can read."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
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
    joined_schema,
    merged_schema,
)
from sparklda.runners.embedded.spool import BUCKETS, Spool, bucket_ranges, buckets_of
from sparklda.runners.embedded.writing import write_part
from sparklda.runners.in_task import best_rows, first_rows, joining, merged_groups

if TYPE_CHECKING:
    from sparklda.runners.embedded.runner import EmbeddedRunner

Part = Callable[[], Batches]

# A table up to this size is held whole, to be joined to each batch of another.
_LOOKUP_BYTES, _LOOKUP_ROWS = 2**26, 2**20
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
        return next(first_rows(self.schema, count, _in_turn(self.parts)))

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
