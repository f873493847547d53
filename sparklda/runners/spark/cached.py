"""Large rows that stay on their executors, while small ones are brought to them again and again."""

from collections.abc import Iterator
from contextlib import contextmanager

from pyspark import StorageLevel
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from sparklda.rows import ROW_KEY, NewScratch, Rows, joined_schema, with_row_key
from sparklda.runners.spark.frames import column, key_in_part
from sparklda.runners.spark.rows import SparkRows

_ROW_BITS = 33  # Of Spark's monotonically_increasing_id.


class CachedRows(SparkRows):
    def join(self, other: Rows, key: str, how: str) -> Rows:
        """Spark leaves this side alone, since it is already partitioned and sorted as the other then is."""
        assert isinstance(other, SparkRows)
        assert (key, how) == (ROW_KEY, "inner")
        schema = joined_schema(self.schema, other.schema, key, how)
        joined = self.frame.join(_partitioned(other.frame, self.runner.wide_tasks).hint("merge"), key, how)
        return self._with(joined.select(*map(column, schema.names)), schema)


@contextmanager
def cached(rows: SparkRows, scratch: NewScratch) -> Iterator[Rows]:
    """The cache is a copy of files, from which a lost executor's share is filled again."""
    runner, schema = rows.runner, with_row_key(rows.schema)
    numbered = rows.frame.withColumn(ROW_KEY, F.monotonically_increasing_id())
    keyed = SparkRows(runner, numbered.withColumn(ROW_KEY, _even_key(runner.wide_tasks)), schema)
    held = keyed.hold(scratch, large_rows=True)
    assert isinstance(held, SparkRows)
    # On disk, the system keeps it in memory as far as there is room, and Java's heap stays small.
    frame = _partitioned(held.frame, runner.wide_tasks).persist(StorageLevel.DISK_ONLY)
    try:
        yield CachedRows(runner, frame, schema)
    finally:
        frame.unpersist()


def _partitioned(frame: DataFrame, parts: int) -> DataFrame:
    return (frame.repartition(parts, ROW_KEY) if parts > 1 else frame.coalesce(1)).sortWithinPartitions(
        ROW_KEY
    )


def _even_key(parts: int) -> Column:
    """Each task deals its rows to the parts in turn."""
    number = F.col(ROW_KEY)
    turn = F.shiftright(number, _ROW_BITS) + F.pmod(number, F.lit(2**_ROW_BITS))
    return key_in_part(F.pmod(turn, F.lit(parts)), parts, number)
