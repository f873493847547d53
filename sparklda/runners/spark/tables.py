"""Tables that Spark reads by its own connectors: Delta, Iceberg, and whatever its catalog has."""

from collections.abc import Iterator
from contextlib import contextmanager

from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from sparklda.errors import InputError, root_cause
from sparklda.files.systems import Entry
from sparklda.rows import PATH, ROW
from sparklda.runners.spark.frames import column
from sparklda.runners.spark.hadoop import HadoopFiles
from sparklda.runners.spark.shape import count_cores
from sparklda.sources.table_formats import ROW_NUMBERS, LiveTable
from sparklda.store.manifest import fingerprint

# A task's rows are numbered among so many, which keeps their order for all but a huge task.
_ROWS_A_TASK = 2**22
_BYTES_A_CORE = 2**27
# What changes with each commit, by the format's name.
_VERSIONS = {
    "delta": "DESCRIBE HISTORY {} LIMIT 1",
    "iceberg": "SELECT file FROM {}.metadata_log_entries ORDER BY timestamp DESC LIMIT 1",
}


def catalog_table(spark: SparkSession, given: str) -> LiveTable:
    """`given` is table:NAME. A table or view that keeps no versions is known by the hashes of its rows."""
    name = given.partition(":")[2]
    with _refusing(f"Spark cannot read {given}"):
        frame = spark.table(name)
        about = spark.sql(f"DESCRIBE EXTENDED {name}").collect()
        provider = {row[0]: row[1] for row in about}.get("Provider", "").lower()
        if provider in _VERSIONS:
            state = spark.sql(_VERSIONS[provider].format(name)).select(F.to_json(F.struct("*")))
        else:
            hashes = F.xxhash64(F.to_json(F.struct("*"))).cast("decimal(38)")
            state = frame.select(F.count("*"), F.sum(hashes).cast("string"))
        version = fingerprint(frame.schema.json(), list(state.collect()[0]))
    size = int(frame._jdf.queryExecution().optimizedPlan().stats().sizeInBytes())
    # Spark takes what it cannot measure to be as large as can be.
    size = size if size < 2**60 else _BYTES_A_CORE * count_cores(spark)
    files, entry = HadoopFiles(spark, "file:/"), Entry(given, True, size, 0)
    return LiveTable(files=files, entry=entry, label=name, given=given, kind="catalog", version=version)


def live_rows(spark: SparkSession, table: LiveTable) -> DataFrame:
    """The table's columns, PATH and ROW."""
    remedy = "give Spark its connector with --packages"
    remedy += ", or pip install '.[lakehouse]' in a clone of sparklda" if table.is_local else ""
    with _refusing(f"Spark cannot read the table {table.path}; {remedy}"):
        if table.kind == "catalog":
            frame = spark.table(table.path.partition(":")[2])
        elif table.kind == "delta":
            frame = spark.read.load(table.files.uri(table.path), "delta", versionAsOf=table.at)
        else:
            frame = spark.read.load(table.files.uri(table.at), "iceberg")
        row = (
            F.spark_partition_id().cast("long") * _ROWS_A_TASK
            + F.monotonically_increasing_id() % _ROWS_A_TASK
        )
        return frame.select(
            *map(column, frame.columns), F.lit(table.path).alias(PATH), (row % ROW_NUMBERS).alias(ROW)
        )


@contextmanager
def _refusing(message: str) -> Iterator[None]:
    try:
        yield
    except (PySparkException, Py4JJavaError) as error:
        raise InputError(f"{message}: {root_cause(error)}") from error
