"""Take what the last snapshot has of unchanged articles, and compute only the rest."""

from collections.abc import Callable

from sparklda import schemas
from sparklda.rows import Rows
from sparklda.store.manifest import fingerprint
from sparklda.store.text_rules import language_of
from sparklda.store.workspace import Stage, Workspace


def by_article(
    rows: Rows, compute: Callable[[Rows], Rows], stage: Stage, workspace: Workspace, earlier: Workspace | None
) -> Rows:
    """For a stage whose row for an article depends on that article alone."""
    stored = earlier and earlier.manifest(stage.name)
    is_alike = stored and stored.key == fingerprint(stage.version, stage.settings, stored.inputs)
    if not (earlier and is_alike and language_of(earlier) == language_of(workspace)):
        return compute(rows)
    changed = workspace.read("edits", schemas.EDITS, ["id"])
    computed = compute(rows.join(changed, "id", "semi"))
    return computed.union(earlier.read(stage.name, computed.schema).join(changed, "id", "anti"))
