"""What a document is: several columns joined into one text, or one text split into several."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from sparklda.rows import Columns, columns_of
from sparklda.sources.judging import is_empty
from sparklda.sources.records import CELL, GIVEN, KEPT, REASON, SOURCE, Reason, Records
from sparklda.sources.tables.columns import folded, free_name, missing_column
from sparklda.sources.tables.csv_types import written
from sparklda.sources.tables.given import forgotten, remembered
from sparklda.sources.tables.prose import is_in_tables
from sparklda.sources.tables.types import leaves
from sparklda.text.markup import without_markup
from sparklda.text.pasted import lines_in, paragraphs_in

# Pieces repeat their row's other cells.
_PIECES_A_BATCH = 2**12


def with_joined_text(records: Records, others: Sequence[str], where: str) -> Records:
    """`text` has the first text column. The `others` follow it, each as a paragraph."""
    fields = {
        folded(".".join([records.names[name], *steps])): (name, steps)
        for name in records.names
        if name in records.rows.schema.names
        for steps, _ in leaves([], records.rows.schema.field(name).type)
    }
    found = []
    for other in others:
        # A path through a list has made its items the records.
        tails = [other, *(other[dot.end() :] for dot in re.finditer(r"\.", other))]
        if not (field := next(filter(None, map(fields.get, map(folded, tails))), None)):
            raise missing_column(where, "text", other, list(dict.fromkeys(records.names.values())))
        found.append(field)
    return replace(
        records, rows=records.rows.map(partial(_joined, found, records.forms), records.rows.schema)
    )


def _joined(fields: list[tuple[str, list[str]]], forms: dict[str, str], batch: pa.RecordBatch) -> Columns:
    is_record = batch[REASON].is_null()
    text = pc.if_else(is_empty(batch["text"]), None, batch["text"])
    for name, steps in fields:
        cells = written(pc.struct_field(batch[name], steps) if steps else batch[name], forms.get(name))
        cells = pc.if_else(is_empty(cells), None, cells)
        text = pc.coalesce(pc.binary_join_element_wise(text, cells, "\n\n"), text, cells)
    return columns_of(batch) | {
        "text": pc.if_else(is_record, text, batch["text"]),
        GIVEN: remembered(batch[GIVEN], "text", batch["text"], is_record),
    }


def split_records(judged: Records, unit: str, tables: list[int]) -> Records:
    """Each line or paragraph is a record with the id SOURCE#N, and with its text's id in the source column.

    `tables` has the places in the input of the files with cells. The others' readers give a paragraph a line.
    """
    kept = [field for field in judged.rows.schema if field.name != SOURCE]
    column = free_name("source", [*judged.rows.schema.names, *judged.names.values()])
    split = partial(_split, unit, judged.language or "en", pa.array(tables, pa.int64()), column)
    return replace(
        judged,
        rows=judged.rows.map(split, pa.schema([*kept, (column, pa.string())]), in_python=True),
        names=judged.names and judged.names | {column: column},
        forms={name: form for name, form in judged.forms.items() if name != "id"},
        types={name: sample for name, sample in judged.types.items() if name not in ("id", "text")},
        source_column=column,
    )


def _split(
    unit: str, language: str, tables: pa.Array, column: str, batch: pa.RecordBatch
) -> Iterator[Columns]:
    sources = batch[SOURCE] if SOURCE in batch.schema.names else pa.nulls(len(batch), pa.string())
    is_whole = pc.and_(pc.equal(batch[REASON], KEPT), sources.is_null())
    columns = columns_of(batch) | {
        column: pc.coalesce(sources, batch["id"]),
        GIVEN: forgotten(batch, "id", "text"),
    }
    pieces = []
    for row, (id_, text, is_to_split, is_cell) in enumerate(
        zip(
            *(
                each.to_pylist()
                for each in (batch["id"], batch["text"], is_whole, is_in_tables(batch, tables))
            ),
            strict=True,
        )
    ):
        if not is_to_split:
            pieces.append((row, id_, text, batch[REASON][row].as_py()))
            continue
        texts = (
            paragraphs_in(text, language)
            if is_cell and unit == "paragraphs"
            else lines_in(without_markup(text) if is_cell else text)
        )
        own = [(row, f"{id_}#{number}", each, KEPT) for number, each in enumerate(texts, 1)]
        pieces += own or [(row, id_, text, Reason.NO_PROSE.value)]
    for first in range(0, len(pieces), _PIECES_A_BATCH):
        rows, ids, texts, reasons = map(list, zip(*pieces[first : first + _PIECES_A_BATCH], strict=True))
        new = {"id": ids, "text": texts, REASON: reasons, CELL: pa.nulls(len(ids))}
        yield {name: values.take(rows) for name, values in columns.items() if name not in new} | new
