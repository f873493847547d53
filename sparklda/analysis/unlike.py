"""Which of a workspace's articles are unlike the corpus that a model was trained on."""

import pyarrow as pa

from sparklda import schemas
from sparklda.files.folder import Folder
from sparklda.rows import Columns, Rows
from sparklda.store.integrity import require_whole
from sparklda.store.manifest import read_manifest
from sparklda.store.text_rules import term_rules, usage_of
from sparklda.store.workspace import Workspace

_MARKS = pa.schema({"id": pa.string(), schemas.IS_UNLIKE: pa.bool_()})


def unlike_marks(workspace: Workspace, model: Folder, only: Rows | None = None) -> Rows | None:
    """`id` and IS_UNLIKE of the workspace's articles, or `only` of some. None if the model cannot tell."""
    manifest = read_manifest(model)
    if not (manifest and "usage_limits" in manifest.facts and workspace.manifest("sentences")):
        return None
    require_whole(model)
    usage = usage_of((model / "usage").read_small(schemas.USAGE), manifest)
    rules = term_rules(
        manifest.facts["text"], {"repeated": (model / "repeated").read_small(schemas.REPEATED)}
    )

    def marks(batch: pa.RecordBatch) -> Columns:
        return {"id": batch["id"], schemas.IS_UNLIKE: usage.is_unlike(batch["words"], batch["keys"], rules)}

    sentences = workspace.read("sentences", schemas.SENTENCES, ["id", "words", "keys"])
    return (sentences if only is None else sentences.join(only, "id", "semi")).map(marks, _MARKS)


def count_unlike(workspace: Workspace, last_model: Folder) -> int | None:
    """Among a snapshot's added and changed articles. None if there is no such model, or it cannot tell."""
    new = workspace.read("changes", schemas.CHANGES).where("change", schemas.ADDED, schemas.CHANGED)
    marks = unlike_marks(workspace, last_model, new)
    return None if marks is None else marks.where(schemas.IS_UNLIKE, True).count()
