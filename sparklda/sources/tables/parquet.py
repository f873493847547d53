"""Parquet. Tasks read a local file's row groups with Arrow; Spark's own reader fetches remote files."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from sparklda import schemas
from sparklda.config import InputConfig
from sparklda.errors import InputError
from sparklda.rows import PATH, ROW, Columns, NewScratch, Rows, Runner, columns_of
from sparklda.sources.formats import InputFile
from sparklda.sources.limits import ANY_STREAMED_BYTES, MAX_ROW_CHARACTERS, require_modest, too_large
from sparklda.sources.records import GIVEN, POSITION, Records, first_position
from sparklda.sources.tables import csv_types
from sparklda.sources.tables.columns import folded, record_names
from sparklda.sources.tables.given import with_lost_cells
from sparklda.sources.tables.types import as_type, storable
from sparklda.sources.wiki.extracts import extract_columns, is_extract

_TEXT_TYPES = (pa.string(), pa.binary())
_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"
_BATCH_BYTES, _BATCH_ROWS = 2**23, 2**16
# A dictionary's longest value could fill every row of a batch.
_WORST_BATCH_BYTES = 2**27


class ParquetFiles:
    """Making one reads the local files' footers, and checks their columns. `files` is by their number."""

    def __init__(self, files: dict[int, InputFile], config: InputConfig, *, needs_text: bool) -> None:
        self._config, self._needs_text = config, needs_text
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
            with _opened(file.path) as stored:
                schema, about = stored.schema_arrow, stored.metadata
        except pa.ArrowException as error:
            raise _damaged(file.path) from error
        self._row_groups[file.path] = [
            about.row_group(group).num_rows for group in range(about.num_row_groups)
        ]
        for group in map(about.row_group, range(about.num_row_groups)):
            require_modest(file.path, file.entry.size, group.total_byte_size, _WORST_BATCH_BYTES)
            if group.total_byte_size > 4 * MAX_ROW_CHARACTERS * max(group.num_rows, 1):
                raise too_large(file.path, f"rows of over {4 * MAX_ROW_CHARACTERS:,} bytes")
        if "=" not in file.label:
            record_names([*schema.names, *self._nested_fields(schema)], self._config, file.path)
        return schema.remove_metadata()

    def read(self, runner: Runner, scratch: NewScratch) -> list[Records]:
        tables = []
        for (_, schema), files in self._groups.items():
            if schema:
                listed = self._listed_groups(runner, files)
                tables.append(self._as_records(schema, files, listed, _read_row_groups))
            else:
                stored = runner.remote_parquet(files, scratch)
                tables.append(
                    self._as_records(stored.schema, files, stored, lambda batch: iter([columns_of(batch)]))
                )
        return tables

    def _listed_groups(self, runner: Runner, files: list[InputFile]) -> Rows:
        groups = [
            {"path": file.path, "group": group, "first_row": int(first_row)}
            for file in files
            for group, first_row in enumerate(np.cumsum([0, *self._row_groups[file.path]])[:-1])
        ]
        listing = pa.schema({"path": pa.string(), "group": pa.int64(), "first_row": pa.int64()})
        return runner.rows(pa.Table.from_pylist(groups, listing), spread=True)

    def _nested_fields(self, schema: pa.Schema) -> dict[str, tuple[list[str], pa.DataType]]:
        """The steps to each field that the user named by a path, such as `body.text`, and its type."""
        named = {folded(path) for path in (self._config.text_column, self._config.id_column) if path}
        return {
            path: (steps, kind)
            for field in schema
            for steps, kind in _leaves([field.name], field.type)
            if folded(path := ".".join(steps)) in named and path not in schema.names
        }

    def _as_records(
        self,
        given: pa.Schema,
        files: list[InputFile],
        source: Rows,
        read: Callable[[pa.RecordBatch], Iterator[Columns]],
    ) -> Records:
        """`read` gives the files' columns, PATH and ROW, for a batch of the source."""
        paths = pa.array([file.path for file in files])
        by_file = {key: values for key, values in _folder_values(files).items() if key not in given.names}
        kinds = {field.name: field.type for field in given if field.name not in (PATH, ROW)}
        kinds |= {key: values.type for key, values in by_file.items()}
        nested = self._nested_fields(given)
        kinds |= {path: kind for path, (_, kind) in nested.items()}
        names = [name for name in kinds if not name.startswith("__index_level_")]
        pairs = dict(record_names(names, self._config, files[0].path))
        # `compare --pairs` reads the values of a column, which may be numbers, in place of a text.
        if (text_type := storable(kinds[pairs["text"]])) not in _TEXT_TYPES and self._needs_text:
            raise InputError(f"{files[0].path}: the text column holds {text_type}; pass --text-column")
        firsts = np.array([first_position(self._numbers[file.path]) for file in files])
        own = {
            name: pa.string() if name in schemas.ARTICLES.names else storable(kinds[source])
            for name, source in pairs.items()
        }
        schema = own | {POSITION: pa.int64(), GIVEN: pa.string()}

        def as_records(batch: pa.RecordBatch) -> Iterator[Columns]:
            for columns in read(batch):
                file = pc.index_in(columns[PATH], paths)
                columns |= {key: values.take(file) for key, values in by_file.items()}
                columns |= {path: pc.struct_field(columns[at[0]], at[1:]) for path, (at, _) in nested.items()}
                positions = firsts[file.to_numpy()] + np.asarray(columns[ROW])
                yield _stored({name: columns[source] for name, source in pairs.items()}, own) | {
                    POSITION: positions
                }

        rows = source.map(as_records, pa.schema(schema))
        if is_extract(names) and pairs["text"] == "text":
            rows = rows.map(extract_columns, pa.schema(schema | {"language": pa.string()}), in_python=True)
        return Records(
            rows, pairs, types={name: _sample(files[0], each, kinds[each]) for name, each in pairs.items()}
        )


def _opened(path: str, **options: Any) -> pq.ParquetFile:
    # Spark's INT96 times span more years than nanoseconds can count.
    return pq.ParquetFile(path, coerce_int96_timestamp_unit="us", **options)


def _sample(file: InputFile, name: str, kind: pa.DataType) -> pa.Array:
    """An empty column of the type, with the categories of an ordered one."""
    if pa.types.is_dictionary(kind) and kind.ordered:
        with _opened(file.path) as stored:
            for first in stored.iter_batches(1, columns=[name]):
                if name in first.schema.names:
                    return first[name][:0]
    return pa.nulls(0, kind)


def _stored(columns: dict[str, pa.Array], kinds: dict[str, pa.DataType]) -> Columns:
    stored = {GIVEN: pa.nulls(len(columns["text"]), pa.string())}
    for name, values in columns.items():
        try:
            stored[name] = as_type(values, kinds[name])
        except pa.ArrowInvalid as error:
            if name == "text" or storable(values.type) != pa.binary():
                raise InputError(f"the column {name!r} cannot be read as {kinds[name]}: {error}") from error
            stored[name] = csv_types.written(values, None)  # Bytes that are no text, such as a hash.
        if values.type != kinds[name]:
            stored[GIVEN] = with_lost_cells(stored[GIVEN], name, values, stored[name])
    return stored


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
            with _opened(path) as stored:
                n_bytes, size = 0, os.path.getsize(path)
                for batch in stored.iter_batches(
                    _batch_rows(path, stored, group), [group], use_threads=False
                ):
                    require_modest(path, size, n_bytes := n_bytes + batch.nbytes, ANY_STREAMED_BYTES)
                    yield columns_of(batch) | {
                        PATH: pa.repeat(path, len(batch)),
                        ROW: first_row + np.arange(len(batch)),
                    }
                    first_row += len(batch)
        except (pa.ArrowInvalid, OSError) as error:
            raise _damaged(path) from error


def _batch_rows(path: str, stored: pq.ParquetFile, group: int) -> int:
    """The footer counts a repeated value once, so the columns' dictionaries are looked at too."""
    about = stored.metadata.row_group(group)
    coded = [
        column.path_in_schema
        for column in map(about.column, range(about.num_columns))
        if column.physical_type == "BYTE_ARRAY"
        and column.has_dictionary_page
        and column.path_in_schema in stored.schema_arrow.names
    ]
    with _opened(path, metadata=stored.metadata, read_dictionary=coded) as again:
        first = next(again.iter_batches(1, [group], coded, use_threads=False), None) if coded else None
    longest = sum(
        pc.max(pc.binary_length(column.dictionary)).as_py() or 0
        for column in (first.columns if first else [])
        if pa.types.is_dictionary(column.type)
    )
    usual = about.num_rows * _BATCH_BYTES // max(about.total_byte_size, 1)
    return int(max(min(usual, _WORST_BATCH_BYTES // max(longest, 1), _BATCH_ROWS), 1))


def _damaged(path: str) -> InputError:
    return InputError(f"{path} is a damaged or cut-off Parquet file; write it again")
