"""One corpus and all that is built from it. A stage is built in scratch, and then published whole."""

import json
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import Any, Self

import pyarrow as pa

from sparklda import schemas
from sparklda.errors import DamagedError, InputError, SparkldaError
from sparklda.files.folder import Folder
from sparklda.progress import log, step
from sparklda.rows import Rows, Runner
from sparklda.store import publishing
from sparklda.store.integrity import require_whole
from sparklda.store.lease import Lease
from sparklda.store.manifest import (
    MARKER,
    Manifest,
    fingerprint,
    read_manifest,
    read_versioned,
    write_versioned,
)
from sparklda.store.scratch import Scratch

_LEASES = "_leases"


@dataclass(frozen=True)
class Stage:
    """A folder to build. Raise `version` when the same settings and inputs would give another result.

    What an earlier version built still counts as up to date, until the user asks for a rebuild.
    """

    name: str
    label: str
    version: int
    settings: dict[str, Any]
    inputs: Sequence[Manifest] = ()
    uses_runner: bool = True

    def manifest(self) -> Manifest:
        inputs = {source.name: source.key for source in self.inputs}
        key = fingerprint(self.version, self.settings, inputs)
        return Manifest(
            name=self.name, key=key, settings=json.loads(json.dumps(self.settings)), inputs=inputs
        )


class Workspace:
    """Use it as a context manager, which waits for any other command, and on leaving clears the scratch."""

    def __init__(
        self, root: Folder, runner: Runner, *, rebuild: bool = False, parent: "Workspace | None" = None
    ) -> None:
        self.root, self.runner, self.rebuild, self._parent = root, runner, rebuild, parent
        # The stages that this command has built.
        self.published: set[str] = set()
        self._scratch, self._exits, self._depth = Scratch(root), ExitStack(), 0
        self._lease: Lease | None = None
        self._why_read_only = "it is open for reading only"
        self._entry = root.files.find(root.path)
        others = [name for name in root.names() if name not in (MARKER, _LEASES)]
        self.exists = is_workspace(root)
        # An empty marker is one that another command is writing just now.
        is_foreign = not self.exists and bool(others or (root / MARKER).head(1)) and not is_workspace(root)
        if is_foreign or (self._entry and not self._entry.is_folder):
            raise InputError(
                f"{root.path} exists and is not a sparklda workspace; name a new or empty folder"
            )

    def __truediv__(self, name: str) -> Folder:
        return self.root / name

    def __enter__(self) -> Self:
        if self._depth == 0:
            try:
                self._take_lease()
            except OSError as error:
                if not self.exists:
                    raise InputError(f"cannot write to {self.root.path}: {error.strerror}") from error
                self._why_read_only = str(error.strerror)
        self._depth += 1
        return self

    def _take_lease(self) -> None:
        with ExitStack() as exits:
            if self._entry is None:
                exits.callback(self.root.files.delete_if_empty, self.root.path)
            lease = exits.enter_context(Lease(self / _LEASES))
            if not is_workspace(self.root):
                write_versioned(self / MARKER, {})
                exits.callback(self._unmark_if_empty)
            exits.callback(self._scratch.clear)
            self._lease, self._exits = lease, exits.pop_all()

    def _unmark_if_empty(self) -> None:
        if set(self.root.names()) <= {MARKER, _LEASES}:
            publishing.remove_files(self.root, [MARKER])

    def __exit__(self, *_: object) -> None:
        self._depth -= 1
        if self._depth == 0:
            self._lease = None
            self._exits.close()

    @property
    def is_writable(self) -> bool:
        return self._lease is not None

    def require_lease(self) -> None:
        """Raises unless this command may write now."""
        if self._lease is None:
            raise InputError(f"cannot write to {self.root.path}: {self._why_read_only}")
        self._lease.check()
        if self._parent and self._parent.is_writable:
            self._parent.require_lease()

    def scratch(self) -> Folder:
        """A new folder that tasks can reach, and that lasts until the command ends."""
        if not self.is_writable:
            self.require_lease()
        return self._scratch.new()

    def beneath(self, name: str) -> "Workspace":
        return Workspace(self / name, self.runner, rebuild=self.rebuild, parent=self)

    def manifest(self, name: str) -> Manifest | None:
        return read_manifest(self / name)

    def require(self, name: str) -> Manifest:
        manifest = self.manifest(name)
        if manifest is None:
            raise InputError(f"{(self / name).path} is missing or unfinished; run `sparklda train` again")
        return manifest

    def read(self, name: str, schema: pa.Schema | None = None, columns: Sequence[str] = ()) -> Rows:
        """Without a schema, the user's own columns come too."""
        require_whole(self / name)
        return self.runner.read(self / name, schemas.only(schema, *columns) if columns else schema)

    def is_current(self, manifest: Manifest, *, only: Iterable[str] | None = None) -> bool:
        """Whether the inputs it was built from, or only those named, are the ones in the workspace now."""
        for name in manifest.inputs if only is None else only:
            source = self.manifest(name)
            if source is None or source.key != manifest.inputs[name] or not self.is_current(source):
                return False
        return True

    def finished(self, stage: Stage) -> Manifest | None:
        """The stored table, if it was asked for with the same settings, has the same inputs and is whole."""
        stored, wanted = self.manifest(stage.name), stage.manifest()
        if stored is None or (self.rebuild and stage.name not in self.published):
            return None
        if (stored.settings, stored.inputs) != (wanted.settings, wanted.inputs):
            return None
        try:
            require_whole(self / stage.name)
        except DamagedError:
            log.warning("%s is damaged, so it is built again", (self / stage.name).path)
            return None
        return stored

    def ensure(
        self,
        stage: Stage,
        build: Callable[[Folder], dict[str, Any] | None],
        *,
        again: bool = False,
        staged: Folder | None = None,
    ) -> Manifest:
        """Build the stage unless it is up to date. `build` fills a folder and returns facts to record.

        That folder is new scratch space, or `staged`, which lies in some.
        """
        if not again and (finished := self.finished(stage)):
            log.debug("%s: up to date", stage.name)
            return finished
        staged = staged or self.scratch()
        if stage.uses_runner:
            self.start_runner()
        with step(stage.label, self.runner.task_counts):
            started = time.perf_counter()
            facts = build(staged) or {}
            manifest = replace(stage.manifest(), facts=facts, seconds=time.perf_counter() - started)
            self.publish(staged, manifest)
        return manifest

    def start_runner(self) -> None:
        """Apart from any stage, so that it is not counted as that stage's time."""
        self.runner.start([(self / MARKER).path] if self.root.is_local else [])

    def publish(self, staged: Folder, manifest: Manifest) -> None:
        self.require_lease()
        for name, key in manifest.inputs.items():
            if (source := self.manifest(name)) is None or source.key != key:
                raise SparkldaError(
                    f"{(self / name).path} changed while {manifest.name} was built from it; run this again"
                )
        publishing.publish(staged, self / manifest.name, manifest)
        self.published.add(manifest.name)
        if self._parent:
            self._parent.published.add(f"{self.root.name}/{manifest.name}")

    def remove(self, name: str) -> None:
        if self.is_writable and (self / name).exists():
            self.require_lease()
            publishing.remove(self / name)


def is_workspace(folder: Folder) -> bool:
    return read_versioned(folder / MARKER) is not None
