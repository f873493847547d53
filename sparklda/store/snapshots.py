"""The folder that `refresh` keeps, with its snapshots and status, and what one reuses of the last."""

from collections.abc import Callable
from typing import Any

from sparklda import schemas
from sparklda.config.dates import is_snapshot, snapshot_date
from sparklda.files.folder import Folder
from sparklda.progress import log
from sparklda.rows import Rows
from sparklda.store import publishing
from sparklda.store.downloads import remove_downloads
from sparklda.store.manifest import Manifest, fingerprint, versioned
from sparklda.store.text_rules import language_of
from sparklda.store.workspace import Stage, Workspace, is_workspace

# The stage that a snapshot gets last of all.
ACCEPTED = "accepted"


class Snapshots:
    def __init__(self, root: Workspace) -> None:
        self.root = root

    def names(self) -> list[str]:
        """Oldest first."""
        return sorted(filter(is_snapshot, (self.root / "snapshots").names()), key=snapshot_date)

    def stored_name(self, snapshot: str) -> str:
        """A date has two spellings, and one folder."""
        return next(
            (name for name in self.names() if snapshot_date(name) == snapshot_date(snapshot)), snapshot
        )

    def workspace(self, snapshot: str) -> Workspace:
        return self.root.beneath(f"snapshots/{snapshot}")

    def accepted(self, snapshot: str) -> Manifest | None:
        return self.root.manifest(f"snapshots/{snapshot}/{ACCEPTED}")

    def latest(self) -> str | None:
        named = (self.root / "LATEST").head(100).decode(errors="replace").strip()
        if is_snapshot(named) and self.accepted(named):
            return named
        # Without an atomic rename, a run that is killed while it moves LATEST leaves none.
        found = next(filter(self.accepted, reversed(self.names())), None)
        if found:
            self.move_latest(found)
        return found

    def accepted_or_latest(self, snapshot: str | None) -> str | None:
        return name if snapshot and self.accepted(name := self.stored_name(snapshot)) else self.latest()

    def move_latest(self, snapshot: str) -> None:
        self._write(self.root / "LATEST", f"{snapshot}\n".encode())

    def go_back_to(self, snapshot: str) -> None:
        for name in filter(self.accepted, self.names()):
            if snapshot_date(name) > snapshot_date(snapshot):
                self._write(self._left_mark(name), versioned({"for": snapshot}))
        self.move_latest(snapshot)

    def was_left(self, snapshot: str) -> bool:
        return self._left_mark(snapshot).exists()

    def _left_mark(self, snapshot: str) -> Folder:
        return self.root / "snapshots" / snapshot / ACCEPTED / "left.json"

    def write_status(self, run: str, status: dict[str, Any]) -> None:
        publishing.replace_file(self.root / "runs" / f"{run}.json", versioned(status))
        self._write(self.root / "status.json", versioned(status))

    def _write(self, file: Folder, content: bytes) -> None:
        self.root.require_lease()
        publishing.replace_file(file, content)

    def prune(self, keep: int) -> None:
        """Keep that many accepted snapshots: first those that LATEST was built on, then the newest."""
        names, latest = self.names(), self.latest()
        if latest is None:
            return
        names = names[: names.index(latest) + 1]
        accepted = list(filter(self.accepted, names))
        kept = list(dict.fromkeys([*self._lineage(latest), *reversed(accepted)]))[:keep]
        for number, name in enumerate(names):
            if name not in kept and (name in accepted or number < min(map(names.index, kept))):
                self._remove(name)

    def _lineage(self, snapshot: str | None) -> list[str]:
        names: list[str] = []
        while snapshot and snapshot not in names and (accepted := self.accepted(snapshot)):
            names.append(snapshot)
            snapshot = accepted.settings["previous"]
        return names

    def _remove(self, name: str) -> None:
        if not is_workspace(self.root / "snapshots" / name):
            return
        log.info("deleting the snapshot %s", name)
        with self.workspace(name) as snapshot:
            snapshot.remove(ACCEPTED)
            publishing.remove(snapshot.root, with_loose_files=True)
        snapshot.root.files.delete_if_empty(snapshot.root.path)
        remove_downloads(self.root / "downloads", name)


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
