"""Which articles are held out for testing. The id decides, and for copies of a text, the lowest id."""

import hashlib
import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparklda import schemas
from sparklda.rows import Columns, Rows, columns_of
from sparklda.store.workspace import Workspace

# A text with so many copies is trained on: held out, it would be much of the test set.
_MANY_COPIES = 10


def is_held_out(ids: pa.Array, test_share: float) -> np.ndarray:
    """True when the first 8 bytes of SHA-256(id), over 2^64, are below the share."""
    bound = math.ceil(Fraction(test_share) * 2**64).to_bytes(8)
    return np.array([hashlib.sha256(id_).digest() < bound for id_ in ids.cast(pa.binary()).to_pylist()], bool)


def sentences_with_split(workspace: Workspace, columns: Sequence[str], test_share: float) -> Rows:
    """These columns of sentences/, of which `id` is one, and `split`."""
    rows = workspace.read("sentences", schemas.SENTENCES, columns)
    schema = schemas.extended(rows.schema, split=pa.string())
    copies = workspace.manifest("copies")
    if has_copies := bool(copies and copies.facts["articles"] and workspace.is_current(copies)):
        rows = rows.join(workspace.read("copies", schemas.COPIES), "id", "left")

    def with_split(batch: pa.RecordBatch) -> Columns:
        if has_copies:
            is_test = is_held_out(pc.coalesce(batch["original"], batch["id"]), test_share)
            is_test &= batch["copies"].fill_null(1).to_numpy() < _MANY_COPIES
        else:
            is_test = is_held_out(batch["id"], test_share)
        return columns_of(batch) | {"split": pc.if_else(is_test, schemas.TEST, schemas.TRAIN)}

    return rows.map(with_split, schema)


def training_sentences(workspace: Workspace, columns: Sequence[str], test_share: float) -> Rows:
    rows = sentences_with_split(workspace, columns, test_share)
    return rows.filter(lambda batch: pc.equal(batch["split"], schemas.TRAIN))
