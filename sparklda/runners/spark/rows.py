"""Rows as a Spark DataFrame. Functions become Arrow UDFs, and Spark shuffles the rows between them."""

import functools
import itertools
import math
import uuid
from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyspark import StorageLevel, TaskContext
from pyspark.sql import Column, DataFrame, Observation, SparkSession
from pyspark.sql import functions as F

from sparklda.files.folder import PARTS, Folder
from sparklda.rows import (
    PICKLES,
    ROW_KEY,
    Batches,
    Columns,
    Merge,
    NewScratch,
    Order,
    Rows,
    Runner,
    Value,
    as_batch,
    joined_schema,
    merged_pickle,
    merged_schema,
    pickles,
    unpickled,
    with_row_key,
)
from sparklda.runners.embedded.writing import write_part
from sparklda.runners.in_task import best_rows, first_rows, joining, merged_groups
from sparklda.runners.spark import shuffle
from sparklda.runners.spark.chains import NUMBERS, Chain, of_whole_part, run_each_chain, run_steps
from sparklda.runners.spark.connect import is_connect, shipped
from sparklda.runners.spark.frames import (
    column,
    for_spark,
    is_among,
    key_in_part,
    to_arrow,
)
from sparklda.runners.spark.inputs import InputPaths
from sparklda.runners.spark.refusals import raising_refusals
from sparklda.runners.spark.shape import WideTasks

# Enough for a few hundred articles, so that a file can be split between tasks.
_TABLE: dict[str, Any] = {"parquet.block.size": 16 * 2**20}
# For rows of megabytes: a row group each, and no time spent on making them smaller.
_LARGE_ROWS: dict[str, Any] = {
    "compression": "none",
    "parquet.enable.dictionary": False,
    "parquet.block.size": 1,
    "parquet.page.size.row.check.min": 1,
    "parquet.page.size.row.check.max": 1,
}
_LARGE_ROWS_IN_ARROW: dict[str, Any] = {"compression": "none", "use_dictionary": False}
_MOST_MERGED_ON_DRIVER = _SOME_CORES = 16
# Of the side of a join that is sent to every task, which indexes it for each batch.
MOST_LOOKUP_BYTES = 2**23
# To sum what is made of so few stored bytes takes one task less time than a shuffle would.
_MOST_BYTES_OF_ONE_TASK = 2**21
_ROW_BITS = 33  # Of Spark's monotonically_increasing_id.
_JOINS = {"left": "left", "inner": "inner", "semi": "left_semi", "anti": "left_anti"}


class OnSpark(Runner):
    """What rows need of their runner."""

    # What Spark's own readers were last given, so that a failure can name its file.
    inputs: list[InputPaths]

    @property
    @abstractmethod
    def spark(self) -> SparkSession: ...

    @property
    @abstractmethod
    def wide(self) -> WideTasks: ...

    @abstractmethod
    def read(self, folder: Folder, schema: pa.Schema | None = None, *, large_rows: bool = False) -> Rows: ...


class SparkRows(Rows):
    runner: OnSpark
    _chain: Chain

    def __init__(self, runner: OnSpark, frame: DataFrame, schema: pa.Schema) -> None:
        self.runner, self.schema, self._chain = runner, schema, Chain(frame, schema)

    @staticmethod
    def numbered(runner: OnSpark, parts: int) -> "SparkRows":
        """A part for each `id` below that number."""
        return SparkRows(runner, runner.spark.range(0, parts, 1, parts), NUMBERS)._chained(numbers=parts)

    @cached_property
    def frame(self) -> DataFrame:
        chain = self._chain
        if not chain.steps:
            return chain.source
        names = [f"column_{number}" for number in range(len(chain.source_schema))]
        # Spark would read a dot in a user's column name as a nested field.
        plain = chain.source if chain.numbers else chain.source.toDF(*names)
        run = partial(
            run_steps, chain.source_schema, bool(chain.numbers), shipped(self.runner.spark, chain.steps)
        )
        return plain.mapInArrow(
            run, for_spark(self.schema), **self.runner.wide.options if chain.is_wide else {}
        )

    def _with(self, frame: DataFrame, schema: pa.Schema | None = None) -> "SparkRows":
        rows = SparkRows(self.runner, frame, schema or self.schema)
        rows._chain = replace(rows._chain, source_bytes=self._source_bytes)
        return rows

    def _source_bytes(self) -> float:
        return self._chain.source_bytes()

    def _chained(self, **changes: Any) -> "SparkRows":
        chain = replace(self._chain, **changes)
        rows = self._with(chain.source, chain.steps[-1][1] if chain.steps else chain.source_schema)
        rows._chain = chain
        return rows

    def map_parts(self, function: Callable[[Batches], Iterator[Columns]], schema: pa.Schema) -> "SparkRows":
        return self._chained(steps=(*self._chain.steps, (function, schema)))

    def reduce(
        self, function: Callable[[pa.RecordBatch], Value], merge: Callable[[Value, Value], Value]
    ) -> Value | None:
        """As a tree, whose root is the driver."""
        merged = self.map_parts(lambda batches: merged_pickle(map(function, batches), merge), PICKLES)
        if not 0 < (merged._chain.numbers or 0) <= _MOST_MERGED_ON_DRIVER:
            parts = min(math.isqrt(self.runner.cores), _MOST_MERGED_ON_DRIVER)
            merged = self._with(merged.frame.repartition(parts), PICKLES).map_parts(
                lambda batches: merged_pickle((each for rows in batches for each in unpickled(rows)), merge),
                PICKLES,
            )
        values = list(unpickled(merged.collect()))
        return functools.reduce(merge, values) if values else None

    def select(self, *names: str, **renamed: str) -> Rows:
        sources = dict(zip(names, names, strict=True)) | renamed
        schema = pa.schema({name: self.schema.field(source).type for name, source in sources.items()})
        if self._chain.steps:
            return self.map(lambda batch: {name: batch[source] for name, source in sources.items()}, schema)
        return self._with(
            self.frame.select(*(column(old).alias(new) for new, old in sources.items())), schema
        )

    def where(self, name: str, *values: Any) -> Rows:
        if self._chain.steps:
            wanted = pa.array(values, self.schema.field(name).type)
            return self.filter(lambda batch: pc.is_in(batch[name], wanted))
        return self._with(self.frame.where(is_among(name, values)))

    def union(self, other: Rows) -> Rows:
        first, second = self._in_tasks(), _spark(other)._in_tasks()
        chains = first._chain, second._chain
        if all(each.numbers and not each.is_coalesced for each in chains):
            numbers = SparkRows.numbered(self.runner, sum(each.numbers or 0 for each in chains))
            steps = [(each.numbers or 0, each.steps) for each in chains]
            both = numbers.map_parts(partial(run_each_chain, steps), self.schema)
        else:
            both = self._with(self.frame.union(_spark(other).frame.select(*map(column, self.schema.names))))
        return both._chained(source_bytes=lambda: self._source_bytes() + _spark(other)._source_bytes())

    def _in_tasks(self) -> "SparkRows":
        return self

    def _in_buckets(
        self,
        key: str,
        function: Callable[..., Columns],
        schema: pa.Schema,
        *others: "SparkRows",
        parts: int | None = None,
    ) -> "SparkRows":
        """The function gets a table of these rows and of each other's, with every row of each of its keys."""
        # A cluster may have more cores by the time that the job runs.
        cores = self.runner.cores if self.runner.is_one_machine else max(self.runner.cores, _SOME_CORES)
        sides, n_buckets = (self, *others), shuffle.bucket_count(max(parts or 0, cores))
        packed: list[Rows] = [
            each.map_parts(partial(shuffle.packed, key, n_buckets, side), shuffle.PACKED)
            for side, each in enumerate(sides)
        ]
        moved = functools.reduce(lambda first, second: first.union(second), packed).clustered("bucket", parts)
        schemas = [each.schema for each in sides]
        return _spark(moved).map_parts(
            lambda batches: itertools.starmap(function, shuffle.unpacked(schemas, batches)), schema
        )

    def map_groups(
        self,
        key: str,
        function: Callable[[pa.RecordBatch], Columns],
        schema: pa.Schema,
        *,
        in_python: bool = False,
        parts: int | None = None,
    ) -> Rows:
        if not self._is_in_python:
            return super().map_groups(key, function, schema, parts=parts)
        whole = self._in_buckets(key, lambda rows: rows.sort_by(key), self.schema, parts=parts)
        return whole.map(function, schema)

    def join(self, other: Rows, key: str, how: str) -> Rows:
        schema = joined_schema(self.schema, other.schema, key, how)
        right = _spark(other.select(key) if how in ("semi", "anti") else other)
        is_small = right._is_small()
        # A shuffle would take the left side through Java and back.
        if is_small and self._is_in_python and (lookup := right.collect()).nbytes <= 2 * MOST_LOOKUP_BYTES:
            return self.map(joining(lookup.combine_chunks(), key, how), schema)
        if not is_small and self._is_in_python and right._is_in_python and key != ROW_KEY:
            joined = self._in_buckets(
                key, lambda ours, theirs: joining(theirs, key, how)(ours), schema, right
            )
            return joined._chained(source_bytes=lambda: math.inf)
        # Left alone, Spark takes a UDF's output to be as small as its input, here a few numbers.
        frame = self.frame.join(right.frame.hint("broadcast" if is_small else "merge"), key, _JOINS[how])
        return SparkRows(self.runner, frame.select(*map(column, schema.names)), schema)

    @property
    def _is_in_python(self) -> bool:
        return bool(self._chain.steps)

    def _is_small(self) -> bool:
        """A map can make much of little only in lists, as inference does."""
        has_lists = any(pa.types.is_nested(kind) for kind in self.schema.types)
        return not has_lists and self._chain.source_bytes() <= MOST_LOOKUP_BYTES

    def aggregate(self, keys: Sequence[str], merges: Mapping[str, Merge]) -> Rows:
        if keys and self._is_in_python:
            schema, merge = merged_schema(self.schema, keys, merges), partial(merged_groups, keys, merges)
            rows = self.select(*keys, *merges)
            if self._source_bytes() <= _MOST_BYTES_OF_ONE_TASK:
                return rows.gather().map_parts(partial(of_whole_part, merge, rows.schema), schema)
            by_part = rows.map_parts(lambda batches: map(merge, shuffle.tables_of(batches)), schema)
            return _spark(by_part)._in_buckets(keys[0], merge, schema)
        merged = [
            (self._sum(name) if merge == "sum" else getattr(F, merge)(column(name))).alias(name)
            for name, merge in merges.items()
        ]
        groups = self.frame.groupBy(*map(column, keys)).agg(*merged)
        return self._with(groups, merged_schema(self.schema, keys, merges))

    def _sum(self, name: str) -> Column:
        is_count = pa.types.is_boolean(self.schema.field(name).type)
        return F.count_if(column(name)) if is_count else F.sum(column(name))

    def clustered(self, key: str, parts: int | None = None) -> Rows:
        partitioned = (
            self.frame.repartition(parts, column(key)) if parts else self.frame.repartition(column(key))
        )
        return self._with(partitioned.sortWithinPartitions(column(key)))

    def partitioned(self, key: str, parts: int) -> Rows:
        return self._with(self.frame.repartition(parts, key_in_part(column(key), parts, F.lit(0))))

    def sort(self, key: str) -> Rows:
        return self._with(self.frame.orderBy(column(key)))

    def gather(self, parts: int = 1, *, after_shuffle: bool = False) -> Rows:
        return self._with(self.frame.repartition(parts)) if after_shuffle else self._coalesced(parts)

    def widened(self, parts: int) -> Rows:
        return self._coalesced(parts)._chained(is_wide=True)

    def _coalesced(self, parts: int) -> "SparkRows":
        if numbers := self._chain.numbers:
            return self._chained(
                source=self._chain.source.coalesce(parts), numbers=min(numbers, parts), is_coalesced=True
            )
        return self._with(self.frame.coalesce(parts))

    @contextmanager
    def cached(self, scratch: NewScratch) -> Iterator[Rows]:
        """The cache is a copy of files, from which a lost executor's share is filled again."""
        runner, schema = self.runner, with_row_key(self.schema)
        if runner.is_one_machine and scratch().is_local:
            # The files are already where the tasks are.
            with super().cached(scratch) as in_files:
                yield in_files
            return
        numbered = self.frame.withColumn(ROW_KEY, F.monotonically_increasing_id())
        keyed = self._with(numbered.withColumn(ROW_KEY, _even_key(runner.wide_tasks)), schema)
        frame = _by_row_key(_spark(keyed.hold(scratch, large_rows=True)).frame, runner.wide_tasks)
        with ExitStack() as exits:
            # Serverless services refuse a cache. There each use reads the files.
            if not is_connect(runner.spark):
                # On disk, the system keeps it in memory as far as there is room, and Java's heap stays small.
                exits.callback(frame.persist(StorageLevel.DISK_ONLY).unpersist)
            yield _CachedRows(runner, frame, schema)

    def hold(self, scratch: NewScratch, *, large_rows: bool = False) -> Rows:
        """Unlike a cache, files survive a lost executor."""
        write = self._write_in_tasks if (folder := scratch()).is_local else self._write_in_java
        write(folder, self.schema, [], None, large_rows)
        return self.runner.read(folder, self.schema, large_rows=large_rows)

    def write(self, folder: Folder, schema: pa.Schema, *, split_by: str | None = None) -> dict[str, int]:
        summed = [name for name in self.schema.names if name not in (*schema.names, split_by)]
        write = self._write_in_tasks if folder.is_local else self._write_in_java
        sums = write(folder, schema, summed, split_by, False)
        return {name: sums.get(name) or 0 for name in summed}

    def _write_in_tasks(
        self, folder: Folder, schema: pa.Schema, summed: Sequence[str], split_by: str | None, large_rows: bool
    ) -> Mapping[str, int]:
        """Spark may try a task twice. Each try has its own folder, and the one that reports is taken."""
        tries, sums = folder.parent / f"{folder.name}-tries", Counter[str]()
        options = _LARGE_ROWS_IN_ARROW if large_rows else {}

        def write(batches: Batches) -> Iterator[Columns]:
            own, task = tries / uuid.uuid4().hex, TaskContext.get()
            assert task
            yield pickles(
                [(own, write_part(own, schema, summed, split_by, task.partitionId(), batches, **options))]
            )

        for own, of_part in unpickled(self.map_parts(write, PICKLES).collect()):
            sums.update(of_part)
            for file in Path(own.path).rglob(PARTS):
                folder.files.move(str(file), (folder / file.relative_to(own.path).as_posix()).path)
        tries.files.delete(tries.path)
        if not split_by and not folder.parts():
            folder.write_small(schema.empty_table(), schema)
        return sums

    def _write_in_java(
        self, folder: Folder, schema: pa.Schema, summed: Sequence[str], split_by: str | None, large_rows: bool
    ) -> Mapping[str, int]:
        frame, seen = self.frame, Observation()
        if summed:
            frame = frame.observe(seen, *(self._sum(name).alias(name) for name in summed))
        stored = frame.select(*map(column, [*schema.names, *([split_by] if split_by else [])]))
        with raising_refusals(self.runner.inputs):
            stored.write.options(**_LARGE_ROWS if large_rows else _TABLE).parquet(
                folder.uri, partitionBy=split_by
            )
        # Spark observes nothing of a job that it finds it can skip.
        has_run = summed and any(name.startswith(split_by or "part-") for name in folder.names())
        return seen.get if has_run else {}

    def stream(self, scratch: NewScratch) -> Batches:
        self.write(folder := scratch(), self.schema)
        return folder.batches(self.schema)

    def collect(self) -> pa.Table:
        with raising_refusals(self.runner.inputs):
            batches = to_arrow(self.frame).to_batches()
        return pa.Table.from_batches([as_batch(batch, self.schema) for batch in batches], self.schema)

    def top(self, count: int, order: Order) -> pa.Table:
        if self._is_in_python and self.runner.is_one_machine:
            best = partial(best_rows, self.schema, count, order)
            by_part = self.gather(self.runner.cores).map_parts(best, self.schema).collect()
            return next(best(iter(by_part.to_batches())))
        keys = [column(name).desc() if way == "descending" else column(name) for name, way in order]
        return self._with(self.frame.orderBy(*keys).limit(count)).collect()

    def head(self, count: int) -> pa.Table:
        if self.runner.is_one_machine and self._in_tasks()._chain.numbers:
            # Spark would end the Python process that it has stopped reading, and the next job start another.
            return self.gather().map_parts(partial(first_rows, self.schema, count), self.schema).collect()
        return self._with(self.frame.limit(count)).collect()


class _CachedRows(SparkRows):
    def join(self, other: Rows, key: str, how: str) -> Rows:
        """Spark leaves this side alone, since it is already partitioned and sorted as the other then is."""
        assert isinstance(other, SparkRows)
        assert (key, how) == (ROW_KEY, "inner")
        schema = joined_schema(self.schema, other.schema, key, how)
        joined = self.frame.join(_by_row_key(other.frame, self.runner.wide_tasks).hint("merge"), key, how)
        return self._with(joined.select(*map(column, schema.names)), schema)


def _by_row_key(frame: DataFrame, parts: int) -> DataFrame:
    return (frame.repartition(parts, ROW_KEY) if parts > 1 else frame.coalesce(1)).sortWithinPartitions(
        ROW_KEY
    )


def _even_key(parts: int) -> Column:
    """Each task deals its rows to the parts in turn."""
    number = F.col(ROW_KEY)
    turn = F.shiftright(number, _ROW_BITS) + F.pmod(number, F.lit(2**_ROW_BITS))
    return key_in_part(F.pmod(turn, F.lit(parts)), parts, number)


def _spark(rows: Rows) -> SparkRows:
    assert isinstance(rows, SparkRows)
    return rows
