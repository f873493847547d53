"""Parquet. Tasks read a local file's row groups with Arrow; Spark's own reader fetches remote files."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from sparklda.config import InputConfig
from sparklda.errors import InputError
from sparklda.files.folder import row_group_batches
from sparklda.rows import PATH, ROW, Columns, NewScratch, Rows, Runner, columns_of
from sparklda.sources.formats import InputFile
from sparklda.sources.records import POSITION, Records, first_position
from sparklda.sources.tables import csv_types
from sparklda.sources.tables.columns import folded, record_names
from sparklda.sources.tables.types import as_type, storable
from sparklda.sources.wiki.extracts import extract_columns, is_extract

_TEXT_TYPES = (pa.string(), pa.binary())
_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"


class ParquetFiles:
    """Making one reads the local files' footers, and checks their columns. `files` is by their number."""

    def __init__(
        self, files: dict[int, InputFile], config: InputConfig, rules_version: int, *, needs_text: bool
    ) -> None:
        self._config, self._rules_version, self._needs_text = config, rules_version, needs_text
        self._numbers = {file.path: number for number, file in files.items()}
        self._row_groups: dict[str, list[int]] = {}
        # Files are read together if they share their columns, and the root of their key=value folders.
        self._groups: dict[tuple[str, pa.Schema | None], list[InputFile]] = defaultdict(list)
        for file in files.values():
            self._groups[file.root, self._schema(file)].append(file)

    def _schema(self, file: InputFile) -> pa.Schema | None:
        if file.compression:
            raise InputError(f"{file.path} is Parquet inside {file.compression}; unpack it")
        if not file.is_local:
            return None
        try:
            with pq.ParquetFile(file.path) as stored:
                schema, about = stored.schema_arrow, stored.metadata
        except pa.ArrowException as error:
            raise _damaged(file.path) from error
        self._row_groups[file.path] = [
            about.row_group(group).num_rows for group in range(about.num_row_groups)
        ]
        if "=" not in file.label:
            record_names([*schema.names, *self._nested_fields(schema)], self._config, file.path)
        return schema.remove_metadata()

    def read(self, runner: Runner, scratch: NewScratch) -> list[Records]:
        return [
            self._as_records(
                self._local(runner, files, schema) if schema else runner.remote_parquet(files, scratch), files
            )
            for (_, schema), files in self._groups.items()
        ]

    def _local(self, runner: Runner, files: list[InputFile], schema: pa.Schema) -> Rows:
        groups = [
            {"path": file.path, "group": group, "first_row": int(first_row)}
            for file in files
            for group, first_row in enumerate(np.cumsum([0, *self._row_groups[file.path]])[:-1])
        ]
        listing = pa.schema({"path": pa.string(), "group": pa.int64(), "first_row": pa.int64()})
        kinds = {field.name: storable(field.type) for field in schema} | {PATH: pa.string(), ROW: pa.int64()}
        listed = runner.rows(pa.Table.from_pylist(groups, listing), spread=True)
        return listed.map(_read_row_groups, pa.schema(kinds))

    def _nested_fields(self, schema: pa.Schema) -> dict[str, tuple[list[str], pa.DataType]]:
        """The steps to each field that the user named by a path, such as `body.text`, and its type."""
        named = {folded(path) for path in (self._config.text_column, self._config.id_column) if path}
        return {
            path: (steps, kind)
            for field in schema
            for steps, kind in _leaves([field.name], field.type)
            if folded(path := ".".join(steps)) in named and path not in schema.names
        }

    def _as_records(self, stored: Rows, files: list[InputFile]) -> Records:
        paths = pa.array([file.path for file in files])
        by_file = {
            key: values for key, values in _folder_values(files).items() if key not in stored.schema.names
        }
        kinds = {field.name: field.type for field in stored.schema if field.name not in (PATH, ROW)}
        kinds |= {key: values.type for key, values in by_file.items()}
        nested = self._nested_fields(stored.schema)
        kinds |= {path: kind for path, (_, kind) in nested.items()}
        names = [name for name in kinds if not name.startswith("__index_level_")]
        pairs = dict(record_names(names, self._config, files[0].path))
        # `compare --pairs` reads the values of a column, which may be numbers, in place of a text.
        if (text_type := kinds[pairs["text"]]) not in _TEXT_TYPES and self._needs_text:
            raise InputError(f"{files[0].path}: the text column holds {text_type}; pass --text-column")
        firsts = np.array([first_position(self._numbers[file.path]) for file in files])

        def as_records(batch: pa.RecordBatch) -> Columns:
            file = pc.index_in(batch[PATH], paths)
            columns = columns_of(batch) | {key: values.take(file) for key, values in by_file.items()}
            columns |= {path: pc.struct_field(batch[at[0]], at[1:]) for path, (at, _) in nested.items()}
            positions = firsts[file.to_numpy()] + batch[ROW].to_numpy()
            return {name: columns[source] for name, source in pairs.items()} | {POSITION: positions}

        schema = {name: kinds[source] for name, source in pairs.items()} | {POSITION: pa.int64()}
        rows = stored.map(as_records, pa.schema(schema))
        if is_extract(names, self._rules_version) and pairs["text"] == "text":
            rows = rows.map(
                partial(extract_columns, self._rules_version),
                pa.schema(schema | {"language": pa.string()}),
                in_python=True,
            )
        return Records(rows, pairs)


def _leaves(steps: list[str], kind: pa.DataType) -> Iterator[tuple[list[str], pa.DataType]]:
    if not pa.types.is_struct(kind):
        yield steps, kind
        return
    for field in kind:
        yield from _leaves([*steps, field.name], field.type)


def _folder_values(files: list[InputFile]) -> dict[str, pa.Array]:
    """For each key of a key=value folder, each file's value. They get a type as the cells of a CSV do."""
    found = [dict(part.split("=", 1) for part in file.label.split("/")[:-1] if "=" in part) for file in files]
    columns = {}
    for key in dict.fromkeys(key for of_file in found for key in of_file):
        texts = [None if each.get(key, _NO_VALUE) == _NO_VALUE else unquote(each[key]) for each in found]
        values = pa.array(texts, pa.string())
        columns[unquote(key)] = csv_types.typed(values, csv_types.narrowest(csv_types.fitting_forms(values)))
    return columns


def _read_row_groups(listed: pa.RecordBatch) -> Iterator[Columns]:
    for path, group, first_row in zip(*listed.to_pydict().values(), strict=True):
        try:
            with pq.ParquetFile(path) as stored:
                for batch in row_group_batches(stored, group):
                    columns = {
                        name: as_type(each, storable(each.type)) for name, each in columns_of(batch).items()
                    }
                    yield columns | {
                        PATH: pa.repeat(path, len(batch)),
                        ROW: first_row + np.arange(len(batch)),
                    }
                    first_row += len(batch)
        except (pa.ArrowInvalid, OSError) as error:
            raise _damaged(path) from error


def _damaged(path: str) -> InputError:
    return InputError(f"{path} is a damaged or cut-off Parquet file; write it again")
