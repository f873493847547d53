"""Rows as a Spark DataFrame. Functions become Arrow UDFs; joins, sums and sorts are Spark's own."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property, partial
from typing import Any

import pyarrow as pa
from pyspark import StorageLevel
from pyspark.sql import Column, DataFrame, Observation, SparkSession
from pyspark.sql import functions as F

from sparklda.files.folder import Folder
from sparklda.rows import (
    ROW_KEY,
    Batches,
    Columns,
    Merge,
    NewScratch,
    Order,
    Rows,
    Runner,
    as_batch,
    as_batches,
    joined_schema,
    merged_schema,
    with_row_key,
)
from sparklda.runners.spark.connect import is_connect, shipped
from sparklda.runners.spark.frames import column, for_spark, key_in_part, to_arrow, verifying, without_globs
from sparklda.runners.spark.inputs import InputPaths
from sparklda.runners.spark.refusals import raising_refusals, reporting_refusals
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
_ROW_BITS = 33  # Of Spark's monotonically_increasing_id.
_JOINS = {"left": "left", "inner": "inner", "semi": "left_semi", "anti": "left_anti"}

Step = tuple[Callable[[Batches], Iterator[Columns]], pa.Schema]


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


class SparkRows(Rows):
    """Maps in a row are kept as `steps` and become one UDF, so that rows cross into Python only once."""

    runner: OnSpark

    def __init__(
        self,
        runner: OnSpark,
        source: DataFrame,
        source_schema: pa.Schema,
        steps: Sequence[Step] = (),
        *,
        is_small: bool = False,
        is_wide: bool = False,
    ) -> None:
        self.runner, self._source, self._source_schema, self._steps = runner, source, source_schema, steps
        self.schema, self._is_small = steps[-1][1] if steps else source_schema, is_small
        self._is_wide = is_wide

    @cached_property
    def frame(self) -> DataFrame:
        if not self._steps:
            return self._source
        # Spark would read a dot in a user's column name as a nested field.
        plain = self._source.toDF(*(f"column_{number}" for number in range(len(self._source_schema))))
        run = partial(_run_steps, self._source_schema, shipped(self.runner.spark, self._steps))
        options = self.runner.wide.options if self._is_wide else {}
        return plain.mapInArrow(run, for_spark(self.schema), **options)

    def _with(self, frame: DataFrame, schema: pa.Schema | None = None) -> "SparkRows":
        return SparkRows(self.runner, frame, schema or self.schema)

    def map_parts(self, function: Callable[[Batches], Iterator[Columns]], schema: pa.Schema) -> Rows:
        steps = [*self._steps, (function, schema)]
        return SparkRows(
            self.runner,
            self._source,
            self._source_schema,
            steps,
            is_small=self._is_small,
            is_wide=self._is_wide,
        )

    def select(self, *names: str, **renamed: str) -> Rows:
        sources = dict(zip(names, names, strict=True)) | renamed
        schema = pa.schema({name: self.schema.field(source).type for name, source in sources.items()})
        if self._steps:
            return self.map(lambda batch: {name: batch[source] for name, source in sources.items()}, schema)
        return self._with(
            self.frame.select(*(column(old).alias(new) for new, old in sources.items())), schema
        )

    def where(self, name: str, *values: Any) -> Rows:
        listed = [value for value in values if value is not None]
        is_listed = column(name).isin(listed) if listed else F.lit(False)
        return self._with(
            self.frame.where(is_listed | column(name).isNull() if None in values else is_listed)
        )

    def union(self, other: Rows) -> Rows:
        return self._with(self.frame.union(_spark(other).frame.select(*map(column, self.schema.names))))

    def join(self, other: Rows, key: str, how: str) -> Rows:
        schema, right = joined_schema(self.schema, other.schema, key, how), _spark(other)
        joined = self.frame.join(
            F.broadcast(right.frame) if right._is_small else right.frame, key, _JOINS[how]
        )
        return self._with(joined.select(*map(column, schema.names)), schema)

    def aggregate(self, keys: Sequence[str], merges: Mapping[str, Merge]) -> Rows:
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
        return self._with(self.frame.repartition(parts) if after_shuffle else self.frame.coalesce(parts))

    def widened(self, parts: int) -> Rows:
        return SparkRows(self.runner, self.frame.coalesce(parts), self.schema, is_wide=True)

    @contextmanager
    def cached(self, scratch: NewScratch) -> Iterator[Rows]:
        """The cache is a copy of files, from which a lost executor's share is filled again."""
        runner, schema = self.runner, with_row_key(self.schema)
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
        folder = scratch()
        with raising_refusals(self.runner.inputs):
            self.frame.write.options(**_LARGE_ROWS if large_rows else _TABLE).parquet(folder.uri)
        return self._with(
            verifying(self.runner.spark).schema(self.frame.schema).parquet(without_globs(folder.uri))
        )

    def write(self, folder: Folder, schema: pa.Schema, *, split_by: str | None = None) -> dict[str, int]:
        stored = [*schema.names, *([split_by] if split_by else [])]
        summed = [name for name in self.schema.names if name not in stored]
        frame, seen = self.frame, Observation()
        if summed:
            frame = frame.observe(seen, *(self._sum(name).alias(name) for name in summed))
        with raising_refusals(self.runner.inputs):
            frame.select(*map(column, stored)).write.options(**_TABLE).parquet(
                folder.uri, partitionBy=split_by
            )
        # Spark observes nothing of a job that it finds it can skip.
        has_run = summed and any(name.startswith(split_by or "part-") for name in folder.names())
        sums = seen.get if has_run else {}
        return {name: sums.get(name) or 0 for name in summed}

    def stream(self, scratch: NewScratch) -> Batches:
        self.write(folder := scratch(), self.schema)
        return folder.batches(self.schema)

    def collect(self) -> pa.Table:
        with raising_refusals(self.runner.inputs):
            batches = to_arrow(self.frame).to_batches()
        return pa.Table.from_batches([as_batch(batch, self.schema) for batch in batches], self.schema)

    def top(self, count: int, order: Order) -> pa.Table:
        keys = [column(name).desc() if way == "descending" else column(name) for name, way in order]
        return self._with(self.frame.orderBy(*keys).limit(count)).collect()

    def head(self, count: int) -> pa.Table:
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


def _run_steps(source_schema: pa.Schema, steps: Sequence[Step], received: Batches) -> Batches:
    with reporting_refusals():
        batches = as_batches((batch.rename_columns(source_schema.names) for batch in received), source_schema)
        for function, schema in steps:
            batches = as_batches(function(batches), schema)
        yield from batches
