"""names/: what the user calls topics, and which are hidden, by `topic_uid`.

A workspace, or a series of snapshots, has one such table, which outlives its models. Each model also has a
copy of its own rows, so that they travel with it.
"""

from collections.abc import Mapping
from typing import NamedTuple

import pyarrow as pa

from sparklda import schemas
from sparklda.errors import DamagedError
from sparklda.files.folder import Folder
from sparklda.store import publishing
from sparklda.store.integrity import require_whole
from sparklda.store.manifest import MANIFEST, Manifest, fingerprint, read_manifest
from sparklda.store.workspace import is_workspace

NAMES = "names"


class Naming(NamedTuple):
    """Without a name, the topic has its guide's or its automatic one."""

    name: str | None = None
    is_hidden: bool = False


def keeper_of(model: Folder) -> Folder | None:
    """The workspace that keeps the names of a model's topics, unless the model stands alone."""
    home = model.parent.parent
    if model.parent.name != "models" or not is_workspace(home):
        return None
    series = home.parent.parent
    return series if home.parent.name == "snapshots" and is_workspace(series) else home


def read_names(owner: Folder | None) -> dict[str, Naming]:
    if owner is None or not (owner / NAMES / MANIFEST).head(1):
        return {}
    if not read_manifest(owner / NAMES):
        raise DamagedError(f"{(owner / NAMES).path} is damaged; restore it, or delete it")
    require_whole(owner / NAMES)
    rows = (owner / NAMES).read_small(schemas.NAMES).to_pylist()
    return {row["topic_uid"]: Naming(row["name"], row["is_hidden"]) for row in rows}


def write_names(owner: Folder, names: Mapping[str, Naming]) -> None:
    if read_names(owner) == names:
        return
    rows = [{"topic_uid": uid, **names[uid]._asdict()} for uid in sorted(names)]
    with publishing.staged_beside(owner / NAMES) as staged:
        staged.write_small(pa.Table.from_pylist(rows, schemas.NAMES), schemas.NAMES)
        publishing.publish(
            staged, owner / NAMES, Manifest(name=NAMES, key=fingerprint(rows), settings={}, inputs={})
        )
