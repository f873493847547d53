"""The vectors of a workspace's articles, and the order in which articles are drawn to get one."""

from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparklda import schemas
from sparklda.embeddings.given import given_vectors
from sparklda.embeddings.stored import Meaning, as_lists
from sparklda.errors import InputError
from sparklda.rows import Columns, Rows
from sparklda.sources.tables.columns import folded
from sparklda.store.draws import id_hashes
from sparklda.store.manifest import fingerprint
from sparklda.store.workspace import Workspace


def embeddings_name(meaning: Meaning) -> str:
    return f"embeddings/setting={fingerprint(meaning.embedder, meaning.embed)}"


def first_drawn(rows: Rows, n_rows: int, count: int) -> pa.Table:
    """At most `count` of the `n_rows`, in the order drawn. It has no seed, so models share embeddings."""
    bound = min(int(2**64 * (1.1 * count + 100) / n_rows), 2**64 - 1)
    drawn = rows.filter(lambda batch: _places(batch["id"]) <= bound).collect()
    return drawn.take(np.argsort(_places(drawn["id"]))[:count]).combine_chunks()


def with_words(corpus: Rows) -> Rows:
    """Those without would all be alike, and take up a topic."""
    return corpus.filter(lambda batch: pc.greater(batch["word_ids"].value_lengths(), 0))


def rows_of(rows: Rows, ids: pa.ChunkedArray) -> pa.Table:
    """Those of a bounded number of ids, in their order. An id that has no row gets nulls."""
    wanted = ids.combine_chunks()
    found = rows.filter(lambda batch: pc.is_in(batch["id"], wanted)).collect()
    return found.take(pc.index_in(wanted, found["id"].combine_chunks())).combine_chunks()


def _places(ids: pa.Array) -> np.ndarray:
    return id_hashes(ids, "meaning").view(np.uint64)


def stored_column(workspace: Workspace, column: str) -> str | None:
    """What articles/ calls a column of the user's."""
    names = workspace.require("articles").facts["columns"]
    return next((stored for stored, own in names.items() if folded(own) == folded(column)), None)


def column_vectors(workspace: Workspace, column: str, dimensions: int | None = None) -> Rows:
    """EMBEDDINGS, with zeros for an empty cell."""
    if not (stored := stored_column(workspace, column)):
        names = ", ".join(dict.fromkeys(workspace.require("articles").facts["columns"].values()))
        raise InputError(
            f"the input has no column {column!r} for --embedding-column; it has {names or 'none'}"
        )
    cells = workspace.read("articles").select("id", vector=stored)
    if dimensions is None:
        filled = cells.filter(lambda batch: given_vectors(batch["vector"], column).any(axis=1)).head(1)
        if not len(filled):
            raise InputError(f"the column {column!r} holds no vector")
        dimensions = given_vectors(filled["vector"].combine_chunks(), column).shape[1]
    return cells.map(partial(_as_vectors, column, dimensions), schemas.EMBEDDINGS)


def _as_vectors(column: str, dimensions: int, batch: pa.RecordBatch) -> Columns:
    return {"id": batch["id"], "vector": as_lists(given_vectors(batch["vector"], column, dimensions))}
