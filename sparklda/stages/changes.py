"""changes/: the articles that a snapshot has added, changed and removed since the one before."""

from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
from xxhash import xxh3_64_intdigest

from sparklda import schemas
from sparklda.files.folder import Folder
from sparklda.rows import Columns, Rows, has
from sparklda.schemas import ADDED, CHANGED, REMOVED
from sparklda.store.manifest import Manifest
from sparklda.store.workspace import Stage, Workspace

# Each side fills its own column with the hash of the text, and the other with 0.
_HASHES = pa.schema({"id": pa.string(), "now": pa.int64(), "before": pa.int64()})


def ensure_changes(workspace: Workspace, articles: Manifest, earlier: Workspace) -> Manifest:
    def build(staged: Folder) -> dict[str, Any]:
        now, before = (
            each.read("articles", schemas.ARTICLES, ["id", "text"]) for each in (workspace, earlier)
        )
        counts = {change: has("change", change) for change in (ADDED, CHANGED, REMOVED)}
        return changed_articles(now, before).with_counts(**counts).write(staged, schemas.CHANGES)

    settings = {"since": earlier.root.name, "earlier": earlier.require("articles").key}
    return workspace.ensure(Stage("changes", "finding changed articles", 1, settings, [articles]), build)


def changed_articles(articles: Rows, earlier: Rows) -> Rows:
    """`id` and `change`, for each article whose text is not the same in both."""
    both = articles.map(partial(_hashed, "now"), _HASHES).union(
        earlier.map(partial(_hashed, "before"), _HASHES)
    )
    return both.aggregate(["id"], {"now": "max", "before": "max"}).map(_changes, schemas.CHANGES)


def _hashed(side: str, batch: pa.RecordBatch) -> Columns:
    hashes = [xxh3_64_intdigest(text.as_buffer()) >> 1 | 1 for text in batch["text"]]
    return {"id": batch["id"], "now": [0] * len(batch), "before": [0] * len(batch), side: hashes}


def _changes(batch: pa.RecordBatch) -> Columns:
    now, before = batch["now"].to_numpy(), batch["before"].to_numpy()
    change = np.select([before == 0, now == 0], [ADDED, REMOVED], CHANGED)
    return pa.record_batch({"id": batch["id"], "change": change}).filter(now != before)
