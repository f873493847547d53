"""What a snapshot's page needs from the one before, which may be pruned later."""

from collections import defaultdict
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from sparklda import schemas
from sparklda.files.folder import Folder
from sparklda.report.details.documents import fair_limit
from sparklda.rows import Columns, Rows, columns_of
from sparklda.store.best_articles import places_in
from sparklda.store.draws import buckets
from sparklda.store.manifest import Manifest, read_manifest
from sparklda.store.models import StoredModel
from sparklda.store.workspace import Workspace

# Of each kind of change.
_SHOWN_DOCUMENTS = 2000
_SHOWN_CHARACTERS, _SHOWN_WORDS = 200, 10
_NO_TOPIC = -1
_OPENINGS = schemas.only(schemas.ARTICLES, "id", "title", "text")
_DRAWN = pa.schema({"id": pa.string(), "topic": pa.int64(), "draw": pa.int64(), "count": pa.int64()})


def changed_documents(workspace: Workspace, earlier: Folder, model: str) -> dict[str, list[dict[str, Any]]]:
    """For each kind of change, each main `topic` with its `count` and its `documents`, the largest first.

    Where there are too many, the largest topics have a random sample.
    """
    changes = workspace.read("changes", schemas.CHANGES)
    holders = {schemas.ADDED: workspace.root, schemas.CHANGED: workspace.root, schemas.REMOVED: earlier}
    return {
        kind: _by_topic(workspace, changes.where("change", kind).select("id"), holder, model)
        for kind, holder in holders.items()
    }


def _by_topic(workspace: Workspace, ids: Rows, snapshot: Folder, model: str) -> list[dict[str, Any]]:
    def drawn(batch: pa.RecordBatch) -> Columns:
        topics = batch["top_topic"].fill_null(_NO_TOPIC) if is_known else [_NO_TOPIC] * len(batch)
        return {
            "id": batch["id"],
            "topic": topics,
            "draw": buckets(batch["id"], 0),
            "count": [1] * len(batch),
        }

    if is_known := bool(read_manifest(mixtures := snapshot / model / "mixtures")):
        ids = ids.join(
            workspace.runner.read(mixtures, schemas.only(schemas.MIXTURES, "id", "top_topic")), "id", "left"
        )
    rows = ids.map(drawn, _DRAWN).hold(workspace.scratch)
    counts = rows.aggregate(["topic"], {"count": "sum"}).collect()
    if not len(counts):
        return []
    most = max(fair_limit(counts["count"].to_numpy(), _SHOWN_DOCUMENTS), 1)

    def firsts(*parts: pa.RecordBatch | pa.Table) -> pa.Table:
        ordered = pa.concat_tables(map(pa.table, parts)).sort_by(
            [(key, "ascending") for key in ("topic", "draw", "id")]
        )
        return ordered.filter(places_in(ordered["topic"].to_numpy()) < most)

    shown = rows.reduce(firsts, firsts)
    assert shown is not None
    known, documents = _openings(workspace, snapshot, shown["id"].to_pylist()), defaultdict(list)
    for row in shown.sort_by("id").to_pylist():
        documents[row["topic"]].append(known.get(row["id"], {"id": row["id"], "title": None, "text": ""}))
    return [
        row
        | {"topic": None if row["topic"] == _NO_TOPIC else row["topic"], "documents": documents[row["topic"]]}
        for row in counts.sort_by([("count", "descending"), ("topic", "ascending")]).to_pylist()
    ]


def _openings(workspace: Workspace, snapshot: Folder, ids: list[str]) -> dict[str, dict[str, Any]]:
    if not ids or not read_manifest(snapshot / "articles"):
        return {}

    def cut(batch: pa.RecordBatch) -> dict[str, Any]:
        return columns_of(batch) | {"text": pc.utf8_slice_codeunits(batch["text"], 0, _SHOWN_CHARACTERS)}

    rows = workspace.runner.read(snapshot / "articles", _OPENINGS)
    wanted = pa.array(ids)
    rows = rows.filter(lambda batch: pc.is_in(batch["id"], wanted)).map(cut, _OPENINGS)
    return {row["id"]: row for row in rows.collect().to_pylist()}


def retired_topics(workspace: Workspace, earlier: Folder, drift: Manifest) -> dict[str, dict[str, Any]]:
    """The `name` and `words` of each, by its topic_uid."""
    folder = earlier / drifted_model(drift)
    if not read_manifest(folder):
        return {}
    kept = set((workspace / "drift").read_small(schemas.DRIFT, ["topic_uid"])["topic_uid"].to_pylist())
    topics = StoredModel.read(folder, shown_only=True).topics(_SHOWN_WORDS)
    return {
        each.topic_uid: {"name": each.name, "words": each.words}
        for each in topics
        if each.topic_uid not in kept
    }


def drifted_model(drift: Manifest) -> str:
    return next(name for name in drift.inputs if name.startswith("models/"))
