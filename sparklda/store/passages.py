"""The passages that go with a model. They lie in its workspace, so that its own folder can be shared."""

import pyarrow as pa

from sparklda import schemas
from sparklda.files.folder import Folder
from sparklda.store.integrity import require_whole
from sparklda.store.manifest import Manifest, read_manifest

TOPIC_SUMMARIES = "topic_summaries"

Summaries = dict[int, list[dict[str, str]]]


def openings_name(model: Manifest) -> str:
    """Where a workspace keeps the openings of a model's top articles."""
    return f"openings/{model.name.rpartition('/')[2]}"


def read_openings(folder: Folder, model: Manifest) -> dict[str, str]:
    table = folder.parent.parent / openings_name(model)
    stored = read_manifest(table) if folder.parent.name == "models" else None
    if stored is None or model.key not in stored.inputs.values():
        return {}
    require_whole(table)
    return {row["id"]: row["opening"] for row in table.read_small(schemas.OPENINGS).to_pylist()}


def summaries_name(model: Manifest) -> str:
    """Where a workspace keeps the summaries of a model's topics."""
    return f"{TOPIC_SUMMARIES}/{model.name.rpartition('/')[2]}"


def summaries_by_topic(table: pa.Table) -> Summaries:
    found: Summaries = {}
    for row in table.to_pylist():
        found.setdefault(row["topic"], []).append({"id": row["id"], "text": row["text"]})
    return found


def read_summaries(folder: Folder, model: Manifest) -> Summaries | None:
    table = folder.parent.parent / summaries_name(model)
    stored = read_manifest(table) if folder.parent.name == "models" else None
    if stored is None or stored.settings["model"] != model.key:
        return None
    require_whole(table)
    return summaries_by_topic(table.read_small(schemas.TOPIC_SUMMARIES))
