"""changes/: the articles that a snapshot has added, changed and removed since the one before.

edits/ has every id whose text differs. A text that has only moved to another id is no change.
"""

from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
from xxhash import xxh3_64_intdigest

from sparklda import schemas
from sparklda.files.folder import Folder
from sparklda.rows import Columns, Merge, Rows, has
from sparklda.schemas import ADDED, CHANGED, REMOVED
from sparklda.store.best_articles import places_in
from sparklda.store.manifest import Manifest
from sparklda.store.workspace import Stage, Workspace

_BOTH_SIDES: dict[str, Merge] = {"now": "max", "before": "max"}
_ONE_SIDE = schemas.extended(schemas.EDITS, text=pa.int64())
# Two pages that swap their texts do not show that ids are row numbers.
_LEAST_MOVED = 3


def ensure_changes(workspace: Workspace, articles: Manifest, earlier: Workspace) -> Manifest:
    def build_edits(staged: Folder) -> None:
        texts = (each.read("articles", schemas.ARTICLES, ["id", "text"]) for each in (workspace, earlier))
        edited_ids(*texts).write(staged, schemas.EDITS)

    def build(staged: Folder) -> dict[str, Any]:
        counts = {change: has("change", change) for change in (ADDED, CHANGED, REMOVED)}
        changes = changed_articles(workspace.read("edits", schemas.EDITS))
        return changes.with_counts(**counts).write(staged, schemas.CHANGES)

    settings = {"since": earlier.root.name, "earlier": earlier.require("articles").key}
    edits = workspace.ensure(Stage("edits", "comparing texts by id", 1, settings, [articles]), build_edits)
    return workspace.ensure(Stage("changes", "finding changed articles", 2, settings, [edits]), build)


def edited_ids(articles: Rows, earlier: Rows) -> Rows:
    now, before = (
        rows.map(partial(_hashed, side), schemas.EDITS)
        for side, rows in (("now", articles), ("before", earlier))
    )
    both = now.union(before).aggregate(["id"], _BOTH_SIDES)
    return both.filter(lambda batch: batch["now"].to_numpy() != batch["before"].to_numpy())


def changed_articles(edits: Rows) -> Rows:
    """`id` and `change`. Where more texts moved than changed, an id means nothing, and none is `changed`."""
    sides = edits.map(_each_side, _ONE_SIDE)
    unmatched = sides.map_groups("text", _without_moved, schemas.EDITS)
    by_id = unmatched.aggregate(["id"], _BOTH_SIDES).map(_changes, schemas.CHANGES)
    n_moved = (sides.count() - unmatched.count()) // 2
    are_row_numbers = n_moved >= _LEAST_MOVED and n_moved > by_id.where("change", CHANGED).count()
    return unmatched.map(_changes, schemas.CHANGES) if are_row_numbers else by_id


def _hashed(side: str, batch: pa.RecordBatch) -> Columns:
    hashes = [xxh3_64_intdigest(text.as_buffer()) >> 1 | 1 for text in batch["text"]]
    return {"id": batch["id"], "now": [0] * len(batch), "before": [0] * len(batch), side: hashes}


def _each_side(edits: pa.RecordBatch) -> Columns:
    for side in _BOTH_SIDES:
        own = edits.filter(edits[side].to_numpy() != 0)
        nothing = dict.fromkeys(_BOTH_SIDES, np.zeros(len(own), np.int64))
        yield nothing | {"id": own["id"], side: own[side], "text": own[side]}


def _without_moved(sides: pa.RecordBatch) -> Columns:
    """Each copy of a text that went cancels one that came. The highest ids are left."""
    ordered = sides.sort_by([("text", "ascending"), ("now", "ascending"), ("id", "ascending")])
    _, texts = np.unique(ordered["text"], return_inverse=True)
    groups = 2 * texts + (ordered["now"].to_numpy() != 0)
    on_other_side = np.bincount(groups, minlength=groups[-1] + 2)[groups ^ 1]
    return ordered.filter(places_in(groups) >= on_other_side)


def _changes(batch: pa.RecordBatch) -> Columns:
    now, before = batch["now"].to_numpy(), batch["before"].to_numpy()
    return {"id": batch["id"], "change": np.select([before == 0, now == 0], [ADDED, REMOVED], CHANGED)}
