"""Decide of each record whether it is an article, and if not, why."""

import hashlib
from collections.abc import Iterator
from functools import partial
from itertools import groupby
from operator import add
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparklda import schemas
from sparklda.errors import InputError
from sparklda.rows import Columns, Rows, columns_of
from sparklda.sources.limits import MAX_TEXT_CHARACTERS
from sparklda.sources.records import (
    CELL,
    GIVEN,
    KEPT,
    MADE_ID_DIGITS,
    POSITION,
    REASON,
    VERSION,
    Reason,
)
from sparklda.sources.tables.given import differ, remembered
from sparklda.store.draws import id_hashes
from sparklda.text.languages import Language, language_code

_MADE_ID = "sparklda_made_id"
_SAMPLE_BITS = 16
# What a spreadsheet shows for a formula that failed. #NV, #N/D and #N/B are #N/A in other languages.
_ERROR_VALUE = r"^\s*#(?:N/[ABD]|NV|NAME\?|(?:VALUE|REF|DIV/0|NUM|NULL|SPILL|CALC|ERROR)!)\s*$"


def judge_records(
    records: Rows, language: Language, foreign: list[str], parts: int, id_name: str | None
) -> Rows:
    """Every record, with an id, and with KEPT or why it is skipped in REASON.

    `foreign` has the labels of other languages than the corpus's. `id_name` is what the user calls the ids.
    """
    identified = records.map(
        partial(_judge_each, language, foreign, id_name is not None),
        schemas.extended(records.schema, **{_MADE_ID: pa.bool_()}),
    )
    judged = records.schema.remove(records.schema.get_field_index(VERSION))
    return identified.map_groups("id", partial(_mark_repeats, id_name), judged, parts=parts)


def _judge_each(language: Language, foreign: list[str], has_ids: bool, batch: pa.RecordBatch) -> Columns:
    text, cell = batch["text"], batch[CELL]
    if b"\r" in (text.buffers()[2] or pa.py_buffer(b"")).to_pybytes():
        text = pc.replace_substring(pc.replace_substring(text, "\r\n", "\n"), "\r", "\n")
        cell = pc.coalesce(cell, pc.if_else(differ(text, batch["text"]), batch["text"], None))
    is_large = pc.greater(pc.binary_length(text), MAX_TEXT_CHARACTERS)
    faults = {
        Reason.EMPTY: is_empty(text),
        Reason.TOO_LARGE: pc.greater(pc.utf8_length(text), MAX_TEXT_CHARACTERS)
        if is_large.true_count
        else is_large,
        Reason.OTHER_LANGUAGE: pc.is_in(batch["language"], pa.array(foreign, pa.string())),
    }
    reason = batch[REASON]
    for fault, is_found in faults.items():
        reason = pc.coalesce(reason, pc.if_else(is_found, fault.value, None))
    ids = pc.ascii_trim(batch["id"], " ").fill_null("")
    is_made = pc.equal(ids, "")
    ids = pc.replace_with_mask(ids, is_made, _made_ids(text.filter(is_made)))
    return columns_of(batch) | {
        "id": ids,
        CELL: cell,
        GIVEN: remembered(batch[GIVEN], "id", batch["id"], differ(ids, batch["id"]))
        if has_ids
        else batch[GIVEN],
        "text": pc.if_else(faults[Reason.TOO_LARGE], None, text) if is_large.true_count else text,
        "language": batch["language"].fill_null(language.code),
        REASON: reason.fill_null(KEPT),
        _MADE_ID: is_made,
    }


def is_empty(texts: pa.Array) -> pa.Array:
    return pc.match_substring_regex(texts, f"^[ \t\r\n\u00a0]*$|{_ERROR_VALUE}").fill_null(True)


def mark_short(judged: Rows, min_words: int, language: Language) -> Rows:
    def mark(batch: pa.RecordBatch) -> Columns:
        texts = batch["text"].fill_null("")
        contents = texts.cast(pa.binary()).to_pylist()
        is_short = pa.array([len(each.split(None, min_words)) < min_words for each in contents])
        for label in batch["language"].unique().to_pylist():
            if characters := Language.of(language_code(label) or language.code).characters_a_word:
                by_length = pc.less(pc.utf8_length(texts), min_words * characters)
                is_short = pc.if_else(pc.equal(batch["language"], label), by_length, is_short)
        return _left_out(batch, is_short, Reason.TOO_SHORT)

    return judged.map(mark, judged.schema)


def _left_out(batch: pa.RecordBatch, is_left: pa.Array, reason: Reason) -> Columns:
    is_newly_left = pc.and_(pc.equal(batch[REASON], KEPT), is_left)
    return columns_of(batch) | {REASON: pc.if_else(is_newly_left, reason.value, batch[REASON])}


def _made_ids(texts: pa.Array) -> pa.Array:
    """From the text alone, so that they survive reordering, and edits to other columns."""
    contents = texts.fill_null("").cast(pa.binary()).to_pylist()
    return pa.array([hashlib.sha256(each).hexdigest()[:MADE_ID_DIGITS] for each in contents], pa.string())


def _mark_repeats(id_name: str | None, batch: pa.RecordBatch) -> Columns:
    """The batch is sorted by id."""
    follows_twin = np.asarray(pc.equal(batch["id"][1:], batch["id"][:-1]))
    if not follows_twin.any():
        return batch
    is_repeated = np.append(follows_twin, False) | np.append(False, follows_twin)
    ids, reasons = batch["id"].to_pylist(), batch[REASON].to_pylist()
    numbered = zip(np.flatnonzero(is_repeated).tolist(), batch.filter(is_repeated).to_pylist(), strict=True)
    for _, twins in groupby(numbered, lambda each: each[1]["id"]):
        for number, id_, reason in _outcomes(dict(twins), id_name):
            ids[number], reasons[number] = id_, reason
    return columns_of(batch) | {"id": ids, REASON: reasons}


def _outcomes(twins: dict[int, dict[str, Any]], id_name: str | None) -> Iterator[tuple[int, str, str]]:
    """Of records with one id, the newest stands. Without an id, other columns tell equal texts apart."""
    working = ("id", "text", "language", REASON, VERSION, POSITION, CELL, GIVEN, _MADE_ID)
    others = {
        number: repr([row[name] for name in row if name not in working]) for number, row in twins.items()
    }
    order = sorted(
        twins, key=lambda number: (others[number], twins[number][POSITION] or 0, twins[number]["text"] or "")
    )
    order.sort(key=lambda number: (twins[number][VERSION] is not None, twins[number][VERSION]), reverse=True)
    order.sort(key=lambda number: twins[number][REASON] == Reason.OTHER_LANGUAGE)
    first, copy, before = twins[order[0]], 0, None
    for number in order:
        row = twins[number]
        # A text that is missing, or was too large to be read, has no twin.
        about = (
            others[number],
            row[REASON],
            row[REASON] in (Reason.EMPTY, Reason.TOO_LARGE, Reason.FOOTER) and number + 1,
        )
        is_new, before = about != before, about
        copy += is_new
        if row is first or (row[_MADE_ID] and is_new) or row[REASON] == Reason.OTHER_LANGUAGE:
            reason = row[REASON]
        elif row[VERSION] is None and row["text"] != first["text"]:
            # Outside a wiki there is no telling which text is meant.
            raise InputError(
                f"the id {row['id']!r} has two different texts, with the column {id_name or 'id'!r} "
                "taken for the id; make ids unique, name another --id-column, or pass --id-column none"
            )
        else:
            is_older = row[VERSION] is not None and row[VERSION] < first[VERSION]
            reason = Reason.OLD_REVISION if is_older else Reason.DUPLICATE
        yield number, f"{row['id']}-{copy}" if row[_MADE_ID] and copy > 1 else row["id"], reason


def sample_records(judged: Rows, size: int, seed: int) -> Rows:
    """Keep the articles whose ids hash lowest. A larger sample holds every smaller one."""

    def bins(hashes: np.ndarray) -> np.ndarray:
        return np.asarray((hashes >> 64 - _SAMPLE_BITS) + 2 ** (_SAMPLE_BITS - 1))

    hashed = (
        judged.where(REASON, KEPT)
        .select("id")
        .map(lambda batch: {"hash": id_hashes(batch["id"], seed)}, pa.schema({"hash": pa.int64()}))
    )
    # A histogram first, so that only the hashes around the last one come to the driver.
    by_bin = hashed.reduce(
        lambda batch: np.bincount(bins(batch["hash"].to_numpy()), None, 2**_SAMPLE_BITS), add
    )
    if by_bin is None or by_bin.sum() <= size:
        return judged
    last_bin = int(by_bin.cumsum().searchsorted(size))
    around = hashed.filter(lambda batch: bins(batch["hash"].to_numpy()) == last_bin).collect()
    last = np.sort(around["hash"].to_numpy())[size - by_bin[:last_bin].sum() - 1]

    return judged.map(
        lambda batch: _left_out(batch, id_hashes(batch["id"], seed) > last, Reason.NOT_SAMPLED), judged.schema
    )
