"""Which documents are copies of each other: the near copies that training found, or else equal texts."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparklda import schemas
from sparklda.analysis.disclosure import copy_keys
from sparklda.rows import Rows
from sparklda.store.draws import id_hashes
from sparklda.store.workspace import Workspace

_KEYS = pa.schema({"id": pa.string(), "key": pa.int64()})


def keys_of(workspace: Workspace, articles: pa.Table) -> np.ndarray:
    """For a few articles, a number that copies share."""
    ids = articles["id"].combine_chunks()
    copies = _copies(workspace).filter(lambda batch: pc.is_in(batch["id"], ids)).collect()
    return _keys(articles["text"], copies["original"].take(pc.index_in(ids, copies["id"].combine_chunks())))


def one_of_each(workspace: Workspace, articles: Rows) -> Rows:
    """The lowest `id` of each group of copies among these articles."""
    keyed = articles.join(_copies(workspace), "id", "left").map(
        lambda batch: {"id": batch["id"], "key": _keys(batch["text"], batch["original"])}, _KEYS
    )
    return keyed.aggregate(["key"], {"id": "min"})


def _copies(workspace: Workspace) -> Rows:
    schema, stored = schemas.only(schemas.COPIES, "id", "original"), workspace.manifest("copies")
    is_current = stored and workspace.is_current(stored)
    return workspace.read("copies", schema) if is_current else workspace.runner.rows(schema.empty_table())


def _keys(texts: pa.Array, originals: pa.Array) -> np.ndarray:
    return np.where(
        originals.is_valid(), id_hashes(originals.fill_null(""), "copy"), copy_keys(texts.to_pylist())
    )
