"""names/: what the user calls topics and their subjects, and which are hidden, by `topic_uid`.

A workspace, or a series of snapshots, has one such table, which outlives its models. Each model also has a
copy of its own rows, so that they travel with it.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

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
    """Without a name, the topic has its guide's, the language model's or its automatic one, in that order."""

    name: str | None = None
    is_hidden: bool = False
    subject: str | None = None
    llm_name: str | None = None
    llm_subject: str | None = None
    description: str | None = None
    subject_description: str | None = None
    # Hashes of what the language model was asked.
    llm_question: str | None = None
    llm_subject_question: str | None = None
    # The same as `subject` if the user never typed that, and only kept it by a move.
    made_subject: str | None = None


def naming_of(row: Mapping[str, Any]) -> Naming:
    return Naming(**{field: row[field] for field in Naming._fields if field in row})


def subjects_of(automatic: Sequence[str], namings: Sequence[Naming]) -> list[str]:
    """By topic. One that was given no subject goes where most of its automatic subject has gone.

    So a topic that is new after retraining joins the subject that the user named.
    """
    given = [naming.subject or naming.llm_subject for naming in namings]
    votes: dict[str, Counter[str | None]] = defaultdict(Counter)
    for group, subject in zip(automatic, given, strict=True):
        votes[group][subject] += 1
    usual = {
        group: subject
        for group, own in votes.items()
        for subject, count in own.items()
        if subject and 2 * count >= own.total()
    }
    return [subject or usual.get(group, group) for group, subject in zip(automatic, given, strict=True)]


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
    return {row["topic_uid"]: naming_of(row) for row in rows}


def write_names(owner: Folder, names: Mapping[str, Naming]) -> None:
    if read_names(owner) == names:
        return
    rows = [{"topic_uid": uid, **names[uid]._asdict()} for uid in sorted(names)]
    with publishing.staged_beside(owner / NAMES) as staged:
        staged.write_small(pa.Table.from_pylist(rows, schemas.NAMES), schemas.NAMES)
        publishing.publish(
            staged, owner / NAMES, Manifest(name=NAMES, key=fingerprint(rows), settings={}, inputs={})
        )
