"""Which articles are trained on, and which are held out. The id decides, and for copies, their original's."""

import hashlib
import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparklda import schemas
from sparklda.rows import Columns, Rows, columns_of
from sparklda.store.manifest import Manifest
from sparklda.store.workspace import Workspace

CORPUS_WITH_COPIES = schemas.extended(schemas.CORPUS, is_copy=pa.bool_())

# A text with so many copies is trained on: held out, it would be much of the test set.
_MANY_COPIES = 10


def is_held_out(ids: pa.Array, test_share: float) -> np.ndarray:
    """True when the first 8 bytes of SHA-256(id), over 2^64, are below the share."""
    bound = math.ceil(Fraction(test_share) * 2**64).to_bytes(8)
    return np.array([hashlib.sha256(id_).digest() < bound for id_ in ids.cast(pa.binary()).to_pylist()], bool)


def sentences_with_split(workspace: Workspace, columns: Sequence[str], test_share: float) -> Rows:
    """These columns of sentences/, of which `id` is one, `split`, and `stands_for`.

    In training an original stands for all the articles of its group, and a copy for none.
    """
    rows = workspace.read("sentences", schemas.SENTENCES, columns)
    schema = schemas.extended(rows.schema, split=pa.string(), stands_for=pa.int64())
    if copies := _current_copies(workspace):
        rows = rows.join(workspace.read("copies", schemas.COPIES), "id", "left")
    has_copies, counts_once = bool(copies), bool(copies and copies.facts.get("left_out"))

    def with_split(batch: pa.RecordBatch) -> Columns:
        originals = pc.coalesce(batch["original"], batch["id"]) if has_copies else batch["id"]
        sizes = batch["copies"].fill_null(1).to_numpy() if has_copies else np.ones(len(batch), np.int64)
        is_test = is_held_out(originals, test_share) & (sizes < _MANY_COPIES)
        return columns_of(batch) | {
            "split": pc.if_else(is_test, schemas.TEST, schemas.TRAIN),
            "stands_for": np.where(pc.equal(originals, batch["id"]), sizes, 0)
            if counts_once
            else np.ones_like(sizes),
        }

    return rows.map(with_split, schema)


def training_sentences(workspace: Workspace, columns: Sequence[str], test_share: float) -> Rows:
    """Those that are trained on."""
    rows = sentences_with_split(workspace, columns, test_share)
    return rows.filter(
        lambda batch: pc.and_(pc.equal(batch["split"], schemas.TRAIN), pc.greater(batch["stands_for"], 0))
    )


def training_corpus(workspace: Workspace, columns: Sequence[str] = ()) -> Rows:
    """The rows of corpus/ that are trained on: neither held out, nor a copy of another."""
    wanted = list(columns or schemas.CORPUS.names)
    # A corpus of an earlier format has no `is_copy`.
    has_copies = workspace.require("corpus").facts.get("copies")
    needed = dict.fromkeys([*wanted, "split", *(["is_copy"] if has_copies else [])])
    rows = workspace.read("corpus", CORPUS_WITH_COPIES, list(needed)).where("split", schemas.TRAIN)
    return (rows.where("is_copy", False) if has_copies else rows).select(*wanted)


def without_copies(workspace: Workspace, rows: Rows) -> Rows:
    """Of the rows of a group of near copies, by their `id`, only the original's."""
    # With its manifest damaged, the table would pass for one that was never made.
    if (repeated := workspace.manifest("repeated")) and "copies" in repeated.inputs:
        workspace.require("copies")
    if not _current_copies(workspace):
        return rows
    groups = workspace.read("copies", schemas.COPIES)
    return rows.join(groups.filter(lambda batch: pc.not_equal(batch["id"], batch["original"])), "id", "anti")


def _current_copies(workspace: Workspace) -> Manifest | None:
    """None if there are none, or if they were not looked for."""
    copies = workspace.manifest("copies")
    return copies if copies and copies.facts["articles"] and workspace.is_current(copies) else None
