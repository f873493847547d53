"""Turn the cells of a table into prose, and keep each cell that this changes."""

from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from sparklda.rows import Columns, Rows, columns_of
from sparklda.sources.records import CELL, KEPT, POSITION, REASON, Reason, first_position
from sparklda.text.languages import Language


def with_prose(judged: Rows, language: Language, tables: list[int]) -> Rows:
    """`text` is cleaned, and CELL has what it was, or null if that is the same.

    `tables` has the places in the input of the files with cells. The others' readers give prose.
    """
    return judged.map(partial(_cleaned, language, pa.array(tables)), judged.schema, in_python=True)


def is_in_tables(batch: pa.RecordBatch, tables: pa.Array) -> pa.Array:
    return pc.is_in(pc.divide(batch[POSITION], first_position(1)), tables)


def _cleaned(language: Language, tables: pa.Array, batch: pa.RecordBatch) -> Columns:
    is_cell = pc.and_(pc.equal(batch[REASON], KEPT), is_in_tables(batch, tables))
    cells = pc.if_else(is_cell, batch["text"], None).to_pylist()
    changed = pa.array(
        [None if cell is None or (prose := language.prose(cell)) == cell else prose for cell in cells],
        pa.string(),
    )
    has_prose = pc.match_substring_regex(changed, r"[^\s\pZ]")
    return columns_of(batch) | {
        "text": pc.if_else(has_prose.fill_null(False), changed, batch["text"]),
        CELL: pc.coalesce(batch[CELL], pc.if_else(has_prose, batch["text"], None)),
        REASON: pc.if_else(has_prose.fill_null(True), batch[REASON], Reason.NO_PROSE.value),
    }


def with_cells(rows: Rows) -> Rows:
    """The reverse: `text` as the user gave it."""
    if CELL not in rows.schema.names:
        return rows
    return rows.map(
        lambda batch: columns_of(batch) | {"text": pc.coalesce(batch[CELL], batch["text"])},
        rows.schema.remove(rows.schema.get_field_index(CELL)),
    )
