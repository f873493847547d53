"""An export as a Delta table. Each export is one commit, so a reader sees the last or the next, whole."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from sparklda.errors import ConfigError, InputError
from sparklda.files.folder import Folder, row_group_batches
from sparklda.files.temporary import temporary_folder
from sparklda.rows import as_batch, columns_of
from sparklda.sources.tables.types import as_type, storable

_OURS = {"sparklda": "export"}


@contextmanager
def exported_to_delta(target: Folder, *, overwrite: bool) -> Iterator[Path]:
    """A Parquet file to write, whose rows then become the table's. Its types are narrowed to Spark's."""
    if not target.is_local:
        raise InputError(f"a Delta table is written to a local or mounted folder, and {target.path} is none")
    if not find_spec("deltalake"):
        raise ConfigError("to write a Delta table, pip install '.[lakehouse]' in a clone of sparklda")
    from deltalake import CommitProperties, write_deltalake

    _require_replaceable(target, overwrite)
    Path(target.path).parent.mkdir(parents=True, exist_ok=True)
    with temporary_folder(target.parent.path or "/") as folder:
        yield (file := Path(folder, "rows.parquet"))
        _require_replaceable(target, overwrite)
        with pq.ParquetFile(file) as rows:
            schema = pa.schema({field.name: storable(field.type) for field in rows.schema_arrow})
            batches = (
                as_batch(
                    {name: as_type(each, storable(each.type)) for name, each in columns_of(batch).items()},
                    schema,
                )
                for group in range(rows.num_row_groups)
                for batch in row_group_batches(rows, group)
            )
            write_deltalake(
                target.path,
                pa.RecordBatchReader.from_batches(schema, batches),
                mode="overwrite",
                schema_mode="overwrite",
                commit_properties=CommitProperties(custom_metadata=_OURS),
            )


def _require_replaceable(target: Folder, overwrite: bool) -> None:
    from deltalake import DeltaTable

    entry = target.files.find(target.path)
    if entry is None or (entry.is_folder and not target.names()):
        return
    if not (target / "_delta_log").names():
        raise InputError(f"{target.path} exists and is not a Delta table; name another folder")
    if not (overwrite or next(iter(DeltaTable(target.path).history(1))).items() >= _OURS.items()):
        raise InputError(
            f"the last commit to {target.path} was no export; name another table, or pass --overwrite"
        )
