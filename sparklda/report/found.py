"""What `find` prints."""

import json
import math
from typing import Any

import pyarrow as pa

from sparklda.report.terminal import one_line
from sparklda.sources.tables.types import as_text

_SHOWN_CHARACTERS, _CELL_CHARACTERS, _SHOWN_COLUMNS = 300, 40, 8


def found_text(found: pa.Table) -> str:
    paragraphs = []
    for row in _plain_rows(found):
        heading = f"{row.pop('score'):.3f}  [{row.pop('id')}] {one_line(row.pop('title') or '')}".rstrip()
        text = one_line(row.pop("text")[: 2 * _SHOWN_CHARACTERS])
        cells = [
            f"{name}: {_cut(str(cell), _CELL_CHARACTERS)}" for name, cell in row.items() if cell is not None
        ]
        lines = [heading, ", ".join(cells[:_SHOWN_COLUMNS]), _cut(text, _SHOWN_CHARACTERS)]
        paragraphs.append("\n       ".join(filter(None, lines)))
    return "\n\n".join(paragraphs) or "No other document is left that has words."


def _cut(text: str, characters: int) -> str:
    return text if len(text := one_line(text)) <= characters else text[: characters - 1] + "…"


def found_json(found: pa.Table) -> str:
    return json.dumps(_plain_rows(found))


def _plain_rows(found: pa.Table) -> list[dict[str, Any]]:
    """With only what JSON has. Dates and times are written as the exports write them."""
    columns = [
        as_text(each.combine_chunks()) if pa.types.is_temporal(each.type) else each for each in found.columns
    ]
    return list(map(_plain, pa.table(columns, found.column_names).to_pylist()))


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _plain(each) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, bytes):
        return value.hex().upper()
    return value if value is None or isinstance(value, int | str) else str(value)
