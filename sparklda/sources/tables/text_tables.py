"""From text files to records, in two steps, since a column's type is known only after its last row.

The first parses each file or piece, and sets its values aside with a survey. The second gives them types.
"""

import json
import math
import pickle
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from sparklda.config import InputConfig
from sparklda.errors import InputError
from sparklda.rows import PATH, Columns, NewScratch, Rows, Runner, pickles, unpickled
from sparklda.sources.formats import WITH_CELLS, InputFile
from sparklda.sources.limits import MAX_TEXT_CHARACTERS
from sparklda.sources.readers import rows_of
from sparklda.sources.records import GIVEN, POSITION, REASON, Reason, Records, first_position
from sparklda.sources.tables import csv_types, json_values
from sparklda.sources.tables.columns import NamedRow, folded
from sparklda.sources.tables.given import differ, remembered
from sparklda.sources.tables.nested import rich_text
from sparklda.sources.tables.survey import Column, Survey, require_few_columns
from sparklda.sources.tables.types import as_json
from sparklda.sources.text_file import TextFile

# Spark hands over a remote file as one value.
MAX_REMOTE_BYTES = 2**30

_PARSED = pa.schema({"pickle": pa.binary(), "values": pa.binary()})
_BATCH_CHARACTERS, _BATCH_CELLS = 2**22, 2**19
_ALWAYS_TEXT = ("title", "language", "text", "url")


def read_text_tables(
    runner: Runner, files: dict[int, InputFile], config: InputConfig, scratch: NewScratch
) -> Records:
    """`files` is by place in the input. They are all WITH_CELLS, or none is."""
    whole = {file.path: TextFile.of(file, config.encoding, number) for number, file in files.items()}
    remote = [file for file in files.values() if not file.is_local]
    local = {file.path: whole[file.path].pieces() for file in files.values() if file.is_local}
    while True:
        pieces = [piece for of_file in local.values() for piece in of_file]
        parsed = _parsed(runner, pieces, remote, whole, config, scratch).hold(scratch, large_rows=True)
        survey = parsed.select("pickle").reduce(_survey_of, Survey.merged) or Survey()
        if not survey.miscut:
            break
        # Read whole, a file either turns out well or names its line.
        local |= {path: [whole[path]] for path in survey.miscut}
    columns = survey.in_order()
    kinds = {column.name: column.type for column in columns.values()}
    schema = pa.schema(kinds | {POSITION: pa.int64(), GIVEN: pa.string()})
    own = [column for column in columns.values() if column.users_name]
    return Records(
        parsed.select("values").map(partial(_with_types, columns), schema),
        names={column.name: column.users_name for column in columns.values() if column.users_name},
        headings={str(each.users_name): each.heading for each in own if each.heading is not None},
        types={column.name: pa.array([], column.given_type) for column in own},
        forms={column.name: column.form for column in columns.values() if column.form},
    )


def _parsed(
    runner: Runner,
    pieces: Sequence[TextFile],
    remote: Sequence[InputFile],
    whole: dict[str, TextFile],
    config: InputConfig,
    scratch: NewScratch,
) -> Rows:
    def parse_local(listed: pa.RecordBatch) -> Iterator[Columns]:
        return _parse(unpickled(listed), config)

    def parse_remote(contents: pa.RecordBatch) -> Iterator[Columns]:
        return _parse(
            (replace(whole[row[PATH]], content=row["chunk"]) for row in contents.to_pylist()), config
        )

    for file in remote:
        if file.entry.size > MAX_REMOTE_BYTES:
            raise InputError(f"{file.path}: a remote {file.format.value} file must be under 1 GiB; split it")
    parsed = runner.rows(pickles(pieces), spread=True).map(parse_local, _PARSED, in_python=True)
    return (
        parsed.union(runner.remote_contents(remote, scratch).map(parse_remote, _PARSED)) if remote else parsed
    )


def _parse(files: Iterable[TextFile], config: InputConfig) -> Iterator[Columns]:
    rows: list[dict[str, Any]] = []
    n_characters = n_cells = 0
    for file in files:
        try:
            for position, row in enumerate(rows_of(file, config), first_position(file.number) + file.start):
                _check_text(row, file.path)
                n_characters += sum(len(value) for value in row.values() if type(value) is str)
                n_cells += len(row)
                row[POSITION] = position
                rows.append(row)
                if n_characters > _BATCH_CHARACTERS or n_cells > _BATCH_CELLS:
                    yield _by_column(rows, are_cells=file.format in WITH_CELLS)
                    rows, n_characters, n_cells = [], 0, 0
        except InputError:
            if not file.is_piece:
                raise
            yield {"pickle": [pickle.dumps(Survey(miscut={file.path}))], "values": [None]}
    if rows:
        yield _by_column(rows, are_cells=file.format in WITH_CELLS)


def _check_text(row: dict[str, Any], path: str) -> None:
    """A text that is too large goes no further, since it could bring a JVM down."""
    text = row.get("text")
    if isinstance(text, float) and math.isnan(text):
        row["text"] = None  # Python writes a table's missing cell so.
    if isinstance(text, dict | list):
        if (plain := rich_text(text)) is None:
            raise InputError(f"{path}: a record's text is {str(text)[:40]}; it must be a string")
        row[GIVEN], row["text"] = f'"text":{json.dumps(as_json(text), ensure_ascii=False)}', (text := plain)
    if len(str(text)) > MAX_TEXT_CHARACTERS:
        row.update({"text": None, REASON: Reason.TOO_LARGE})


def _by_column(rows: list[dict[str, Any]], *, are_cells: bool) -> Columns:
    values: dict[str, Any] = {
        POSITION: [row.pop(POSITION) for row in rows],
        GIVEN: json_values.as_array([row.pop(GIVEN, None) for row in rows], pa.string()),
    }
    found: dict[str, Column] = {}
    keys: dict[str, str] = {}
    last_pairs = None
    for number, row in enumerate(rows):
        pairs = row.pairs if isinstance(row, NamedRow) else [(name, None) for name in row]
        if pairs is not last_pairs or REASON in row:
            last_pairs = pairs
            for place, (name, users_name) in enumerate([*pairs, (REASON, None)]):
                if keys.setdefault(name, folded(name)) not in found:
                    heading = (getattr(row, "headings", None) or {}).get(users_name)
                    found[keys[name]] = Column((values[POSITION][number], place), name, users_name, heading)
                    values[keys[name]] = [None] * len(rows)
            require_few_columns(len(found))
        for name, value in row.items():
            values[keys[name]][number] = value
    for key, column in found.items():
        if are_cells or key in _ALWAYS_TEXT:
            values[key] = json_values.as_array(values[key], pa.string())
            if key not in _ALWAYS_TEXT:
                found[key] = column._replace(
                    forms=csv_types.fitting_forms(_outside_footer(values[key], values))
                )
        else:
            found[key] = column._replace(kind=json_values.kind_of(values[key]))
    return {"pickle": [pickle.dumps(Survey(found))], "values": [pickle.dumps(values, protocol=5)]}


def _outside_footer(cells: pa.Array, values: dict[str, Any]) -> pa.Array:
    """A footer's lines must not make a column of numbers text."""
    reasons = pa.array(values[REASON], pa.string())
    return pc.if_else(pc.equal(reasons, Reason.FOOTER.value).fill_null(False), None, cells)


def _survey_of(parsed: pa.RecordBatch) -> Survey:
    survey = Survey()
    for each in unpickled(parsed):
        survey.merged(each)
    return survey


def _with_types(columns: dict[str, Column], parsed: pa.RecordBatch) -> Iterator[Columns]:
    for values in unpickled(parsed, "values"):
        absent = [None] * len(values[POSITION])
        arrays, given = {}, values[GIVEN]
        for key, column in columns.items():
            cells = values.get(key, absent)
            if isinstance(cells, pa.Array):
                arrays[column.name] = typed = csv_types.typed(
                    _outside_footer(cells, values) if column.form else cells, column.form
                )
                if column.form:
                    given = remembered(
                        given, key, cells, differ(cells, csv_types.written(typed, column.form))
                    )
            else:
                arrays[column.name] = json_values.as_array(cells, column.type)
                if column.type == pa.float64():
                    whole = pa.array(
                        [str(each) if type(each) is int else None for each in cells], pa.string()
                    )
                    given = remembered(given, key, whole, whole.is_valid())
        yield arrays | {POSITION: values[POSITION], GIVEN: given}
