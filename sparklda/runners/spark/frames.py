"""Between Arrow and DataFrames, and names that Spark must take literally."""

import re
from collections.abc import Sequence
from inspect import signature
from typing import Any

import pyarrow as pa
from pyspark.sql import Column, DataFrame, DataFrameReader, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema, to_arrow_schema
from pyspark.sql.types import StructType

# So that all of them miss a part less than once in 10^20 rows.
_KEYS_A_PART = 50


def column(name: str) -> Column:
    """A column by its exact name, dots and backticks included."""
    return F.col("`" + name.replace("`", "``") + "`")


def is_among(name: str, values: Sequence[Any]) -> Column:
    listed = [value for value in values if value is not None]
    is_listed = column(name).isin(listed) if listed else F.lit(False)
    return is_listed | column(name).isNull() if None in values else is_listed


def key_in_part(part: Column, parts: int, salt: Column) -> Column:
    """Spark deals rows by the hash of their key, which is uneven for few rows.

    This is the first, of keys that follow from the salt, that hashes to the given part.
    """
    keys = F.transform(F.sequence(F.lit(1), F.lit(_KEYS_A_PART * parts)), lambda each: F.xxhash64(salt, each))
    return F.filter(keys, lambda key: F.pmod(F.hash(key), F.lit(parts)) == part)[0]


def without_globs(uri: str) -> str:
    """Spark reads every path as a pattern."""
    return re.sub(r"[][{}*?\\]", r"\\\g<0>", uri)


def verifying(spark: SparkSession) -> DataFrameReader:
    """Spark writes a checksum for each page of Parquet, and by default reads none."""
    return spark.read.option("parquet.page.verify-checksum.enabled", True).option("ignoreCorruptFiles", False)


def for_spark(schema: pa.Schema) -> StructType:
    return from_arrow_schema(schema, prefer_timestamp_ntz=True)


def for_arrow(frame: DataFrame) -> pa.Schema:
    # Later releases of Spark must be told the zone, and earlier ones cannot be.
    zone: dict[str, Any] = {"timezone": "UTC"} if "timezone" in signature(to_arrow_schema).parameters else {}
    return to_arrow_schema(frame.schema, **zone)


def to_arrow(frame: DataFrame) -> pa.Table:
    """Bring a small result to the driver."""
    if hasattr(DataFrame, "toArrow"):
        return frame.toArrow()
    # Spark 3.5 has only the method beneath it.
    batches = frame._collect_as_arrow()  # type: ignore[operator]
    return pa.Table.from_batches(batches) if batches else for_arrow(frame).empty_table()
