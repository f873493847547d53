"""The functions that one Arrow UDF runs in a row."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import pyarrow as pa
from pyspark.sql import DataFrame

from sparklda.rows import Batches, Columns, as_batches
from sparklda.runners.spark.refusals import reporting_refusals

NUMBERS = pa.schema({"id": pa.int64()})

Step = tuple[Callable[[Batches], Iterator[Columns]], pa.Schema]


@dataclass(frozen=True)
class Chain:
    """Maps in a row become one UDF, so that rows cross into Python only once.

    `numbers` is how many parts the source has, if it only numbers them, and the first step brings the rows.
    `source_bytes` estimates the stored columns that the rows were made from.
    """

    source: DataFrame
    source_schema: pa.Schema
    steps: tuple[Step, ...] = ()
    numbers: int | None = None
    is_wide: bool = False
    is_coalesced: bool = False
    source_bytes: Callable[[], float] = lambda: math.inf


def of_whole_part(
    function: Callable[[pa.Table], Columns], schema: pa.Schema, batches: Batches
) -> Iterator[Columns]:
    yield function(pa.Table.from_batches(batches, schema))


def run_each_chain(chains: Sequence[tuple[int, Sequence[Step]]], numbers: Batches) -> Batches:
    """Each chain has so many of the numbers, in turn."""
    ids = [each for batch in numbers for each in batch["id"].to_pylist()]
    for count, steps in chains:
        if own := [each for each in ids if 0 <= each < count]:
            yield from _after_steps(steps, iter([pa.record_batch([own], schema=NUMBERS)]))
        ids = [each - count for each in ids]


def _after_steps(steps: Sequence[Step], batches: Batches) -> Batches:
    for function, schema in steps:
        batches = as_batches(function(batches), schema)
    return batches


def run_steps(
    source_schema: pa.Schema, is_numbered: bool, steps: Sequence[Step], received: Batches
) -> Batches:
    with reporting_refusals():
        # Spark keeps a process for the next task only if it has read all of its input.
        received = iter(list(received)) if is_numbered else received
        batches = as_batches((batch.rename_columns(source_schema.names) for batch in received), source_schema)
        yield from _after_steps(steps, batches)
