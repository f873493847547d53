"""Where a comparison's sentences are from: the text around each, its row, and the cells asked for."""

import operator
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa

from sparklda.analysis.compare.results import Pick
from sparklda.rows import PICKLES, Columns, Rows, pickles, unpickled
from sparklda.sources.records import KEPT, POSITION, REASON, first_position
from sparklda.sources.tables.columns import folded
from sparklda.sources.tables.types import as_text

# By document and sentence.
Origins = dict[tuple[str, str], dict[str, Any]]

_CONTEXT_CHARACTERS, _CELL_CHARACTERS = 300, 200


def is_shown(column: str, named: Sequence[str]) -> bool:
    return folded(column) in ("id", "url", *map(folded, named))


@dataclass(frozen=True)
class Input:
    """`records` include the skipped ones. `tables` names the files that have rows, by their place."""

    records: Rows
    tables: Mapping[int, str] = field(default_factory=dict)

    def origins(self, picks: Sequence[Pick], named: Sequence[str]) -> Origins:
        sentences: dict[str, set[str]] = {}
        for pick in picks:
            sentences.setdefault(pick.document, set()).add(pick.text)

        def trace(batch: pa.RecordBatch) -> Columns:
            return pickles(_traced(batch.slice(row, 1), sentences, named) for row in range(len(batch)))

        picked = self.records.where("id", *sentences)
        picked = picked.where(REASON, KEPT) if REASON in picked.schema.names else picked
        found = list(unpickled(picked.map(trace, PICKLES).collect())) if picks else []
        rows = self._rows([position for position, _ in found if position is not None])
        return {
            key: origin | {"row": rows.get(position)}
            for position, origins in found
            for key, origin in origins.items()
        }

    def _rows(self, positions: Sequence[int]) -> dict[int, str]:
        """Positions rise through a file but have gaps, so the records before each are counted."""
        file_of = {each: each // first_position(1) for each in positions}
        wanted = [each for each in positions if file_of[each] in self.tables]
        if not wanted:
            return {}
        bounds = np.array([[first_position(file_of[each]), each] for each in wanted])

        def before(batch: pa.RecordBatch) -> np.ndarray:
            return np.asarray(np.diff(np.sort(batch[POSITION].drop_null()).searchsorted(bounds))[:, 0])

        counts = self.records.select(POSITION).reduce(before, operator.add)
        assert counts is not None
        return {
            each: f"row {count + 1:,} of {self.tables[file_of[each]]}"
            for each, count in zip(wanted, counts, strict=True)
        }


def _traced(
    record: pa.RecordBatch, sentences: Mapping[str, set[str]], named: Sequence[str]
) -> tuple[int | None, Origins]:
    id_, prose = record["id"][0].as_py(), record["text"][0].as_py()
    names = [name for name in record.schema.names if is_shown(name, named)]
    cells = [
        (name, value[:_CELL_CHARACTERS]) for name in names if (value := as_text(record[name])[0].as_py())
    ]
    origins = {(id_, text): _around(text, prose) | {"cells": cells} for text in sentences[id_]}
    return record[POSITION][0].as_py() if POSITION in record.schema.names else None, origins


def _around(sentence: str, prose: str) -> dict[str, Any]:
    before, _, after = prose.partition(sentence) if sentence in prose else ("", "", "")
    if len(before) > _CONTEXT_CHARACTERS:
        before = "… " + before[-_CONTEXT_CHARACTERS:].split(" ", 1)[-1]
    if len(after) > _CONTEXT_CHARACTERS:
        after = after[:_CONTEXT_CHARACTERS].rsplit(" ", 1)[0] + " …"
    return {"before": before, "after": after}
