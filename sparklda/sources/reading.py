"""Read files of any mix of formats into one table of records."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial, reduce

import pyarrow as pa

from sparklda.config import InputConfig
from sparklda.errors import InputError
from sparklda.files.folder import Folder
from sparklda.rows import Columns, NewScratch, Runner
from sparklda.sources.formats import DOCUMENTS, WITH_CELLS, WITH_TYPES, Format, InputFile
from sparklda.sources.judging import judge_records, mark_short, sample_records
from sparklda.sources.languages import choose_language, with_told_languages, without_other_languages
from sparklda.sources.readers import rows_of
from sparklda.sources.records import GIVEN, RECORD, Records
from sparklda.sources.splitting import split_records, with_joined_text
from sparklda.sources.tables.columns import folded
from sparklda.sources.tables.csv_types import written
from sparklda.sources.tables.given import differ, remembered
from sparklda.sources.tables.prose import with_prose
from sparklda.sources.tables.text_tables import read_text_tables
from sparklda.sources.tables.typed_tables import TypedTables
from sparklda.sources.tables.types import as_type, common_type
from sparklda.sources.text_file import TextFile
from sparklda.sources.wiki.dumps import Dumps
from sparklda.sources.zips import on_disk
from sparklda.text.languages import Language, require_spaces

_READ_AS_PROSE = (Format.DUMP, *DOCUMENTS)
_FILES_TRIED_EARLY, _FILES_LOOKED_FOR = 10, 100
# Beyond this, trying a file could mean parsing all of it.
_MOST_BYTES_TRIED = 2**20
# Of input, which is mostly compressed.
_SMALLEST_PART_BYTES, _LARGEST_PART_BYTES = 2**18, 2**25


class Sources:
    """Making one runs the quick checks, so that most mistakes are named before Spark starts."""

    def __init__(self, files: Sequence[InputFile], config: InputConfig, *, needs_text: bool = True) -> None:
        def numbered(*formats: Format) -> dict[int, InputFile]:
            return {number: file for number, file in enumerate(files) if file.format in formats}

        self._files, self._config = files, config
        dumps = list(numbered(Format.DUMP).values())
        self._dumps = Dumps(dumps, config) if dumps else None
        self._typed = TypedTables(numbered(*WITH_TYPES), config, needs_text=needs_text)
        others = set(Format) - {Format.DUMP, Format.UNKNOWN, *WITH_TYPES, *WITH_CELLS}
        self._text_tables = list(filter(None, [numbered(*WITH_CELLS), numbered(*others)]))
        self._unread = numbered(Format.UNKNOWN)
        local = [file for file in files if file.is_local and file.format is not Format.UNKNOWN]
        for file in local[:_FILES_TRIED_EARLY]:
            file.require_modest_start()
        tables = [file for file in local if file.format not in (*_READ_AS_PROSE, *WITH_TYPES)]
        one_of_each = {file.format: file for file in reversed(local) if file.format in DOCUMENTS}
        for file in [*tables[:_FILES_TRIED_EARLY], *one_of_each.values()]:
            if file.format is Format.DELIMITED or file.entry.size < _MOST_BYTES_TRIED:
                next(rows_of(TextFile.of(file, config.encoding), config), None)
        # Spark and others write an empty part for a task without rows.
        if all(file.format is Format.DELIMITED and not file.head().strip() for file in files):
            raise InputError(f"{files[0].path} is empty; export it again")

    def judged(
        self,
        runner: Runner,
        scratch: NewScratch,
        earlier_pages: Folder | None = None,
        usual: str | None = None,
    ) -> Records:
        """Every record, with an id, with its text as prose, and with KEPT or why it is skipped.

        `language` is the corpus's main one, or None if nothing tells it. A `usual` one stays so.
        """
        records = self.read(runner, scratch, earlier_pages)
        choice = choose_language(records, self._config, usual)
        require_spaces(language := Language.of(choice.code or "en"))
        rows = without_other_languages(records.rows, choice) if self._config.only_language else records.rows
        size = sum(file.entry.size for file in self._files)
        waves = math.ceil(size / _LARGEST_PART_BYTES / runner.cores)
        parts = max(min(waves * runner.cores, size // _SMALLEST_PART_BYTES), 1)
        rows = judge_records(rows, language, choice.foreign, parts, records.names.get("id"))
        tables = [number for number, file in enumerate(self._files) if file.format not in _READ_AS_PROSE]
        if self._config.split:
            records = split_records(
                replace(records, rows=rows, language=choice.code), self._config.split, tables
            )
            rows = records.rows
        if tables:
            rows = with_prose(rows, language, tables)
        if not (records.has_language_column or self._config.only_language):
            rows = with_told_languages(rows, choice)
        if self._config.min_words > 1:
            rows = mark_short(rows, self._config.min_words, language)
        if self._config.sample:
            rows = sample_records(rows.hold(scratch), self._config.sample, self._config.sample_seed)
        return replace(records, rows=rows, language=choice.code, language_counts=choice.counts)

    def read(self, runner: Runner, scratch: NewScratch, earlier_pages: Folder | None = None) -> Records:
        """The rows have the columns of RECORD, and then the user's own."""
        runner.start([on_disk(file.path) for file in self._files[:_FILES_LOOKED_FOR] if file.is_local])
        tables = self._typed.read(runner, scratch)
        tables += [read_text_tables(runner, alike, self._config, scratch) for alike in self._text_tables]
        unread = [read_text_tables(runner, self._unread, self._config, scratch)] if self._unread else []
        if self._dumps:
            pages = self._dumps.read(runner, scratch, earlier_pages)
            return replace(
                pages, rows=_united([pages, *tables], unread).rows, has_language_column=bool(tables)
            )
        records, others = _united(tables, unread), self._config.text_columns[1:]
        return (
            with_joined_text(records, others, self._files[0].given) if others and records.names else records
        )


def _united(tables: Sequence[Records], unread: Sequence[Records]) -> Records:
    """Columns whose names differ only in letter case are one. Those that a table lacks are null."""
    has_typed_ids = all("id" in table.types for table in tables)
    tables = [*tables, *unread]
    names = {name: name for name in RECORD.names}
    kinds: dict[str, list[pa.DataType]] = {}
    for field in (field for table in tables for field in table.rows.schema):
        kinds.setdefault(names.setdefault(folded(field.name), field.name), []).append(field.type)
    own = {
        name: common_type(each)
        for name, each in kinds.items()
        if name == "revision" or name not in RECORD.names
    }
    schema = pa.schema(dict(zip(RECORD.names, RECORD.types, strict=True)) | own)
    alike = [
        table.rows.map(partial(_in_schema, schema, table.forms, "language" in table.names), schema)
        for table in tables
    ]
    users_names: dict[str, str] = {}
    for name, users_name in (pair for table in tables for pair in table.names.items()):
        users_names.setdefault(names[folded(name)], users_name)
    samples: dict[str, list[pa.Array]] = {}
    for name, sample in (pair for table in tables for pair in table.types.items()):
        samples.setdefault(names[folded(name)], []).append(sample)
    if not has_typed_ids:
        samples.pop("id", None)
    return Records(
        reduce(lambda first, second: first.union(second), alike),
        users_names,
        {names[folded(name)]: form for table in tables for name, form in table.forms.items()},
        has_language_column="language" in kinds,
        headings={name: heading for table in tables for name, heading in table.headings.items()},
        types={name: each[0] for name, each in samples.items() if len({one.type for one in each}) == 1},
    )


def _in_schema(schema: pa.Schema, forms: dict[str, str], has_labels: bool, batch: pa.RecordBatch) -> Columns:
    own_names = {folded(name): name for name in batch.schema.names}
    columns = {GIVEN: pa.nulls(len(batch), pa.string())}
    for field in sorted(schema, key=lambda field: field.name != GIVEN):
        name = own_names.get(folded(field.name))
        values = pa.nulls(len(batch), field.type) if name is None else batch[name]
        try:
            columns[field.name] = as_type(values, field.type)
        except pa.ArrowInvalid as error:
            raise InputError(f"the column {field.name!r} cannot be read as {field.type}: {error}") from error
        if name and values.type != field.type:
            cells = written(values, forms.get(name))
            is_changed = differ(cells, written(columns[field.name], forms.get(name)))
            columns[GIVEN] = remembered(columns[GIVEN], name, cells, is_changed)
    if has_labels:  # They are filled in later.
        columns[GIVEN] = remembered(
            columns[GIVEN], "language", columns["language"], pa.repeat(True, len(batch))
        )
    return columns
