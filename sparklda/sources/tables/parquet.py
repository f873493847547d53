"""A local Parquet file, a row group at a time."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from sparklda.errors import InputError
from sparklda.sources.formats import DECOMPRESSION_ERRORS, InputFile
from sparklda.sources.limits import ANY_BATCH_BYTES, MAX_ROW_CHARACTERS, require_modest, too_large
from sparklda.sources.zips import ZipFolders

_BATCH_BYTES, _BATCH_ROWS = 2**23, 2**16


def layout(file: InputFile) -> tuple[pa.Schema, list[int]]:
    """Its columns, and the size of each row group."""
    with _opened(file.path) as stored:
        groups = list(map(stored.metadata.row_group, range(stored.num_row_groups)))
        for group in groups:
            require_modest(file.path, file.entry.size, group.total_byte_size, ANY_BATCH_BYTES)
            if group.total_byte_size > 4 * MAX_ROW_CHARACTERS * max(group.num_rows, 1):
                raise too_large(file.path, f"rows of over {4 * MAX_ROW_CHARACTERS:,} bytes")
        return stored.schema_arrow, [group.num_rows for group in groups]


def batches(path: str, group: int = 0) -> Iterator[pa.RecordBatch]:
    with _opened(path) as stored:
        if group < stored.num_row_groups:
            yield from stored.iter_batches(_batch_rows(path, stored, group), [group], use_threads=False)


def _batch_rows(path: str, stored: pq.ParquetFile, group: int) -> int:
    """The footer counts a repeated value once, yet a dictionary's longest could fill every row of a batch."""
    about, names = stored.metadata.row_group(group), set(stored.schema_arrow.names)
    coded = [
        column.path_in_schema
        for column in map(about.column, range(about.num_columns))
        if column.physical_type == "BYTE_ARRAY"
        and column.has_dictionary_page
        and column.path_in_schema in names
    ]
    with _opened(path, metadata=stored.metadata, read_dictionary=coded) as again:
        first = next(again.iter_batches(1, [group], coded, use_threads=False), None) if coded else None
    longest = sum(
        pc.max(pc.binary_length(column.dictionary)).as_py() or 0
        for column in (first.columns if first else [])
        if pa.types.is_dictionary(column.type)
    )
    usual = about.num_rows * _BATCH_BYTES // max(about.total_byte_size, 1)
    return int(max(min(usual, ANY_BATCH_BYTES // max(longest, 1), _BATCH_ROWS), 1))


@contextmanager
def _opened(path: str, **options: Any) -> Iterator[pq.ParquetFile]:
    try:
        with ExitStack() as exits:
            source = path if os.path.isfile(path) else exits.enter_context(ZipFolders().open(path))
            # Spark's INT96 times span more years than nanoseconds can count.
            yield exits.enter_context(pq.ParquetFile(source, coerce_int96_timestamp_unit="us", **options))
    except (pa.ArrowException, *DECOMPRESSION_ERRORS) as error:
        raise InputError(f"{path} is a damaged or cut-off Parquet file; write it again") from error
