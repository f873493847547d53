"""What a snapshot's page needs from the one before, which may be pruned later."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from sparklda import schemas
from sparklda.files.folder import Folder
from sparklda.rows import columns_of
from sparklda.store.manifest import Manifest, read_manifest
from sparklda.store.models import StoredModel
from sparklda.store.workspace import Workspace

_KINDS = (schemas.ADDED, schemas.CHANGED, schemas.REMOVED)
_SHOWN_DOCUMENTS, _SHOWN_CHARACTERS, _SHOWN_WORDS = 20, 200, 10
_OPENINGS = schemas.only(schemas.ARTICLES, "id", "title", "text")


def changed_documents(workspace: Workspace, earlier: Folder) -> dict[str, list[dict[str, Any]]]:
    """For each kind of change, the `id`, `title` and opening `text` of the documents with the first ids."""

    def firsts(rows: pa.RecordBatch | pa.Table) -> pa.Table:
        ordered = pa.table(rows).sort_by("id")
        return pa.concat_tables(_first_of(ordered, kind) for kind in _KINDS)

    changes = workspace.read("changes", schemas.CHANGES)
    found = changes.reduce(firsts, lambda one, other: firsts(pa.concat_tables([one, other])))
    if found is None:
        return {}
    ids = {kind: _first_of(found, kind)["id"].to_pylist() for kind in _KINDS}
    known = {
        kind: _openings(workspace, earlier if kind == schemas.REMOVED else workspace.root, ids[kind])
        for kind in _KINDS
    }
    unknown = {"title": None, "text": ""}
    return {kind: [known[kind].get(id_, unknown | {"id": id_}) for id_ in ids[kind]] for kind in _KINDS}


def _first_of(changes: pa.Table, kind: str) -> pa.Table:
    shown = changes.filter(pc.equal(changes["change"], kind))
    # A slice would be pickled with all of its table.
    return shown.take(pa.array(range(min(len(shown), _SHOWN_DOCUMENTS)), pa.int32()))


def _openings(workspace: Workspace, snapshot: Folder, ids: list[str]) -> dict[str, dict[str, Any]]:
    if not ids or not read_manifest(snapshot / "articles"):
        return {}

    def cut(batch: pa.RecordBatch) -> dict[str, Any]:
        return columns_of(batch) | {"text": pc.utf8_slice_codeunits(batch["text"], 0, _SHOWN_CHARACTERS)}

    rows = workspace.runner.read(snapshot / "articles", _OPENINGS).where("id", *ids).map(cut, _OPENINGS)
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
