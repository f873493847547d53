"""The live rows of a local Delta or Iceberg table, read by its own library, a task for each of its files."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from importlib.util import find_spec
from typing import Any

import numpy as np
import pyarrow as pa

from sparklda.errors import InputError
from sparklda.rows import PATH, ROW, Batches, Columns, columns_of, pickles, unpickled
from sparklda.sources.table_formats import ROW_NUMBERS, LiveTable

_Piece = Callable[[], Batches]

_BATCH_ROWS = 1024


def has_library(table: LiveTable) -> bool:
    return table.is_local and find_spec("deltalake" if table.kind == "delta" else "pyiceberg") is not None


def pieces_of(table: LiveTable) -> tuple[pa.Schema, pa.Table]:
    """Its columns, and a row for each piece of work, which `read_pieces` takes."""
    with _refusing(table.path):
        schema, pieces = (_delta if table.kind == "delta" else _iceberg)(table)
    room = ROW_NUMBERS // max(len(pieces), 1)
    return schema, pickles((table.path, schema, number * room, read) for number, read in enumerate(pieces))


def read_pieces(listed: pa.RecordBatch) -> Iterator[Columns]:
    """The table's columns, PATH and ROW."""
    for path, schema, first_row, read in unpickled(listed):
        with _refusing(path):
            for whole in read():
                for start in range(0, len(whole), _BATCH_ROWS):
                    batch = whole.slice(start, _BATCH_ROWS).cast(schema)
                    place = {PATH: pa.repeat(path, len(batch)), ROW: first_row + np.arange(len(batch))}
                    yield columns_of(batch) | place
                    first_row += len(batch)


@contextmanager
def _refusing(path: str) -> Iterator[None]:
    """The libraries' errors have no common kind."""
    try:
        yield
    except (ImportError, MemoryError):
        raise
    except Exception as error:
        cause = (str(error) or type(error).__name__).splitlines()[0]
        raise InputError(f"cannot read the table {path}: {cause}") from error


def _delta(table: LiveTable) -> tuple[pa.Schema, list[_Piece]]:
    import pyarrow.dataset as ds
    from deltalake import DeltaTable
    from deltalake.exceptions import DeltaProtocolError
    from pyarrow.fs import LocalFileSystem, SubTreeFileSystem

    delta = DeltaTable(table.path, int(table.at))
    schema = pa.schema(delta.schema().to_arrow())
    try:
        dataset = delta.to_pyarrow_dataset(
            filesystem=SubTreeFileSystem(table.path, LocalFileSystem()),
            parquet_read_options=ds.ParquetReadOptions(coerce_int96_timestamp_unit="us"),
        )
    except DeltaProtocolError:
        # Only the library's own engine applies deletion vectors and renamed columns, and it takes no file.
        return schema, [partial(_scan_delta, table.path, int(table.at))]
    added = pa.table(delta.get_add_actions())
    written = dict(zip(*(added[name].to_pylist() for name in ("path", "modification_time")), strict=True))
    files = sorted(dataset.get_fragments(), key=lambda file: (written.get(file.path, 0), file.path))
    return schema, [partial(file.to_batches, schema, batch_size=_BATCH_ROWS) for file in files]


def _scan_delta(path: str, version: int) -> Batches:
    from deltalake import DeltaTable

    yield from pa.RecordBatchReader.from_stream(DeltaTable(path, version).scan())


def _iceberg(table: LiveTable) -> tuple[pa.Schema, list[_Piece]]:
    from pyiceberg.expressions import AlwaysTrue
    from pyiceberg.io.pyarrow import ArrowScan
    from pyiceberg.table import StaticTable

    scan = StaticTable.from_metadata(table.at).scan()
    reader: Any = ArrowScan(scan.table_metadata, scan.io, scan.projection(), AlwaysTrue())
    tasks = sorted(scan.plan_files(), key=lambda task: task.file.file_path)
    return scan.projection().as_arrow(), [partial(reader.to_record_batches, [task]) for task in tasks]
