"""Parquet and Arrow files. Tasks read a local file's groups of rows, and Spark fetches remote files."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparklda import schemas
from sparklda.config import InputConfig
from sparklda.errors import InputError
from sparklda.rows import PATH, ROW, Columns, NewScratch, Rows, Runner, columns_of
from sparklda.sources.formats import Format, InputFile
from sparklda.sources.limits import ANY_STREAMED_BYTES, require_modest
from sparklda.sources.records import GIVEN, POSITION, Records, first_position
from sparklda.sources.table_formats import LiveTable
from sparklda.sources.tables import arrow, csv_types, lakehouse, parquet
from sparklda.sources.tables.columns import folded, record_names
from sparklda.sources.tables.given import with_lost_cells
from sparklda.sources.tables.types import as_type, leaves, storable
from sparklda.sources.wiki.extracts import extract_columns, is_extract

_TEXT_TYPES = (pa.string(), pa.binary())
_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"
_SLICE_BYTES = 2**24
_READERS = {Format.PARQUET: parquet, Format.ARROW: arrow}


class TypedTables:
    """Making one reads the local files' footers, and checks their columns. `files` is by their number."""

    def __init__(self, files: dict[int, InputFile], config: InputConfig, *, needs_text: bool) -> None:
        self._config, self._needs_text = config, needs_text
        self._numbers = {file.path: number for number, file in files.items()}
        self._row_groups: dict[str, list[int]] = {}
        # Files are read together if they share their columns, and the root of their key=value folders.
        self._groups: dict[tuple[str, pa.Schema | None], list[InputFile]] = defaultdict(list)
        self._live = [file for file in files.values() if isinstance(file, LiveTable)]
        for file in files.values():
            if not isinstance(file, LiveTable):
                self._groups[file.root, self._schema(file)].append(file)

    def _schema(self, file: InputFile) -> pa.Schema | None:
        if file.compression:
            raise InputError(f"{file.path} is {file.format.value} inside {file.compression}; unpack it")
        if not file.is_local:
            if file.format is Format.ARROW:
                raise InputError(f"{file.path}: Arrow files are read by path; copy it here, or write Parquet")
            return None
        schema, self._row_groups[file.path] = _READERS[file.format].layout(file)
        if "=" not in file.label:
            record_names([*schema.names, *self._nested_fields(schema)], self._config, file.path)
        return schema.remove_metadata()

    def read(self, runner: Runner, scratch: NewScratch) -> list[Records]:
        tables = [self._live_records(runner, table) for table in self._live]
        for (_, schema), files in self._groups.items():
            if schema:
                listed = self._listed_groups(runner, files)
                tables.append(self._as_records(schema, files, listed, _read_groups))
            else:
                stored = runner.remote_parquet(files, scratch)
                tables.append(self._as_records(stored.schema, files, stored, _as_they_are))
        return tables

    def _live_records(self, runner: Runner, table: LiveTable) -> Records:
        if lakehouse.has_library(table):
            schema, pieces = lakehouse.pieces_of(table)
            return self._as_records(schema, [table], runner.rows(pieces, spread=True), lakehouse.read_pieces)
        rows = runner.live_rows(table)
        return self._as_records(rows.schema, [table], rows, _as_they_are)

    def _listed_groups(self, runner: Runner, files: list[InputFile]) -> Rows:
        groups = [
            {
                "path": file.path,
                "kind": file.format.name,
                "size": file.entry.size,
                "group": group,
                "first_row": int(first_row),
            }
            for file in files
            for group, first_row in enumerate(np.cumsum([0, *self._row_groups[file.path]])[:-1])
        ]
        listing = pa.schema(
            dict.fromkeys(["path", "kind"], pa.string())
            | dict.fromkeys(["size", "group", "first_row"], pa.int64())
        )
        return runner.rows(pa.Table.from_pylist(groups, listing), spread=True)

    def _nested_fields(self, schema: pa.Schema) -> dict[str, tuple[list[str], pa.DataType]]:
        """The steps to each field that the user named by a path, such as `body.text`, and its type."""
        named = {folded(path) for path in (self._config.main_text, self._config.id_column) if path}
        return {
            path: (steps, kind)
            for field in schema
            for steps, kind in leaves([field.name], field.type)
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


def _as_they_are(batch: pa.RecordBatch) -> Iterator[Columns]:
    yield columns_of(batch)


def _sample(file: InputFile, name: str, kind: pa.DataType) -> pa.Array:
    """An empty column of the type, with the categories of an ordered one."""
    if pa.types.is_dictionary(kind) and kind.ordered:
        for first in _READERS[file.format].batches(file.path) if file.is_local else ():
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


def _folder_values(files: list[InputFile]) -> dict[str, pa.Array]:
    """For each key of a key=value folder, each file's value. They get a type as the cells of a CSV do."""
    found = [dict(part.split("=", 1) for part in file.label.split("/")[:-1] if "=" in part) for file in files]
    columns = {}
    for key in dict.fromkeys(key for of_file in found for key in of_file):
        texts = [None if each.get(key, _NO_VALUE) == _NO_VALUE else unquote(each[key]) for each in found]
        values = pa.array(texts, pa.string())
        columns[unquote(key)] = csv_types.typed(values, csv_types.narrowest(csv_types.fitting_forms(values)))
    return columns


def _read_groups(listed: pa.RecordBatch) -> Iterator[Columns]:
    for path, kind, size, group, first_row in zip(*listed.to_pydict().values(), strict=True):
        n_bytes = 0
        for whole in _READERS[Format[kind]].batches(path, group):
            for batch in _in_slices(whole):
                require_modest(path, size, n_bytes := n_bytes + _decoded_bytes(batch), ANY_STREAMED_BYTES)
                yield columns_of(batch) | {
                    PATH: pa.repeat(path, len(batch)),
                    ROW: first_row + np.arange(len(batch)),
                }
                first_row += len(batch)


def _in_slices(batch: pa.RecordBatch) -> Iterator[pa.RecordBatch]:
    n_rows = max(len(batch) * _SLICE_BYTES // max(_decoded_bytes(batch), 1), 1)
    return (batch.slice(first, n_rows) for first in range(0, len(batch), n_rows))


def _decoded_bytes(batch: pa.RecordBatch) -> int:
    def size(column: pa.Array) -> int:
        if pa.types.is_dictionary(column.type) and storable(column.type) in _TEXT_TYPES:
            return int(
                pc.sum(
                    pc.binary_length(column.dictionary.cast(pa.large_binary())).take(column.indices)
                ).as_py()
                or 0
            )
        return int(column.nbytes)

    return sum(map(size, batch.columns))
