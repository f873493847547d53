"""copies/: the articles whose text another article has too. Copies fall on one side of the test split."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparklda import schemas
from sparklda.files.folder import Folder
from sparklda.rows import Columns, Rows
from sparklda.store.manifest import Manifest
from sparklda.store.workspace import Stage, Workspace

_TEXTS = pa.schema({"id": pa.string(), "text_key": pa.int64(), "copies": pa.int64()})


def ensure_copies(workspace: Workspace, sentences: Manifest) -> Manifest:
    def build(staged: Folder) -> dict[str, Any]:
        found = find_copies(workspace.read("sentences", schemas.SENTENCES, ["id", "keys"]))
        return found.with_counts(articles=lambda batch: np.ones(len(batch))).write(staged, schemas.COPIES)

    return workspace.ensure(Stage("copies", "finding copies", 1, {}, [sentences]), build)


def find_copies(sentences: Rows) -> Rows:
    """Copies differ only in case, numbers and punctuation. The lowest id is the `original`."""
    texts = sentences.map(_text_keys, _TEXTS)
    groups = texts.aggregate(["text_key"], {"id": "min", "copies": "sum"})
    shared = groups.filter(lambda batch: pc.greater(batch["copies"], 1))
    return (
        texts.select("id", "text_key")
        .join(shared.select("text_key", "copies", original="id"), "text_key", "inner")
        .select(*schemas.COPIES.names)
    )


def _text_keys(batch: pa.RecordBatch) -> Columns:
    """The sum of the sentences' hashes. Every article has at least one."""
    lengths = batch["keys"].value_lengths().to_numpy()
    sums = np.add.reduceat(batch["keys"].flatten().to_numpy(), lengths.cumsum() - lengths)
    return {"id": batch["id"], "text_key": sums, "copies": np.ones(len(batch), np.int64)}
