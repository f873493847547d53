"""One run of `refresh`. It never changes an accepted snapshot, and moves LATEST last."""

import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from typing import Any

from sparklda.analysis.drift import gate
from sparklda.analysis.unlike import count_unlike
from sparklda.config import Config, ReportConfig, recorded
from sparklda.config.dates import snapshot_date
from sparklda.config.steering import AUTO
from sparklda.errors import InputError, RejectedError, root_cause
from sparklda.files.folder import Folder
from sparklda.pipeline import snapshot as stages
from sparklda.pipeline.report import keep_choices, update_reports
from sparklda.pipeline.steering import require_steerable
from sparklda.progress import log
from sparklda.sources.formats import InputFile
from sparklda.stages.text.articles import articles_stage
from sparklda.store.manifest import Manifest, fingerprint, write_versioned
from sparklda.store.snapshots import ACCEPTED, Snapshots
from sparklda.store.workspace import Stage, Workspace


@dataclass(kw_only=True)
class Status:
    outcome: str = "failed"
    snapshot: str | None = None
    previous: str | None = None
    latest: str | None = None
    message: str = ""
    checks: list[dict[str, Any]] = field(default_factory=list)
    changes: dict[str, int] = field(default_factory=dict)
    unlike: int | None = None
    started: str
    finished: str | None = None


@contextmanager
def refreshing(root: Workspace, config: Config) -> Iterator["Refresh"]:
    """Writes the status file however the run ends."""
    if root.manifest("articles") or root.manifest("study"):
        raise InputError(
            f"{root.root.path} is a workspace of `train` or `study`; give `refresh` its own folder"
        )
    require_steerable(config)
    root.require_lease()
    keep_choices(root, ReportConfig(private=config.report.private))
    snapshots, status = Snapshots(root), Status(started=_now())
    run = f"{status.started.replace(':', '')}-{uuid.uuid4().hex[:6]}"
    try:
        yield Refresh(snapshots, config, status)
    except BaseException as error:
        status.message = "interrupted" if isinstance(error, KeyboardInterrupt) else root_cause(error)
        # Whatever stopped the run may stop this too, and must not be hidden by it.
        with suppress(Exception):
            _finish(snapshots, run, status)
        raise
    _finish(snapshots, run, status)


def _now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def _finish(snapshots: Snapshots, run: str, status: Status) -> None:
    status.latest, status.finished = snapshots.latest(), _now()
    snapshots.write_status(run, asdict(status))


class Refresh:
    def __init__(self, snapshots: Snapshots, config: Config, status: Status) -> None:
        self.snapshots, self.status, self._config = snapshots, status, config
        status.previous = snapshots.latest()

    def roll_back(self, snapshot: str) -> None:
        self.status.snapshot = snapshot = self.snapshots.stored_name(snapshot)
        if not self.snapshots.accepted(snapshot):
            known = ", ".join(filter(self.snapshots.accepted, self.snapshots.names())) or "none"
            raise InputError(f"{snapshot} is not an accepted snapshot; there are: {known}")
        self.snapshots.go_back_to(snapshot)
        self._end("rolled_back", f"LATEST is {snapshot} again")

    def take(
        self,
        snapshot: str,
        files: Callable[[], Sequence[InputFile]],
        *,
        is_fixed: bool,
        accept: bool,
        fresh: bool,
    ) -> None:
        """`is_fixed` says that the date names its content, as a published dump's does."""
        self.status.snapshot = snapshot = self.snapshots.stored_name(snapshot)
        previous = self.status.previous
        if accepted := self.snapshots.accepted(snapshot):
            if not (is_fixed or self._is_same(snapshot, self._content(snapshot, files()))):
                raise InputError(
                    f"the snapshot {snapshot} is accepted, with other input or settings; name a later date"
                )
            self._repeat(snapshot, accepted, accept=accept)
        elif previous and snapshot_date(snapshot) < snapshot_date(previous):
            raise InputError(f"the snapshot {snapshot} is older than LATEST, {previous}; name a later date")
        else:
            self._take_new(snapshot, files(), accept=accept, fresh=fresh)
        if (
            self.status.outcome == "unchanged"
            and self.status.previous
            and self._config.report != ReportConfig()
        ):
            with self.snapshots.workspace(self.status.previous) as workspace:
                update_reports(workspace, self._config.report)
        self._check_age()
        if self._config.refresh.keep:
            self.snapshots.prune(self._config.refresh.keep)

    def _repeat(self, snapshot: str, accepted: Manifest, *, accept: bool) -> None:
        self.status.checks, self.status.changes = accepted.facts["checks"], accepted.facts["changes"]
        self.status.unlike = accepted.facts.get("unlike")
        follows_latest = accepted.settings["previous"] == self.status.previous
        # That is a run which died just before it moved LATEST, unless the user has gone back.
        if snapshot != self.status.previous and (
            accept or (follows_latest and not self.snapshots.was_left(snapshot))
        ):
            with self.snapshots.workspace(snapshot) as workspace:
                update_reports(workspace, self._config.report)
            self._publish(snapshot)
        elif snapshot == self.status.previous:
            self._end("unchanged", f"the snapshot {snapshot} is up to date")
        else:
            self._end(
                "unchanged", f"the snapshot {snapshot} is up to date, and LATEST stays {self.status.previous}"
            )

    def _take_new(self, snapshot: str, files: Sequence[InputFile], *, accept: bool, fresh: bool) -> None:
        previous = self.status.previous
        content = self._content(previous or snapshot, files)
        if previous and not fresh and self._is_same(previous, content):
            self._end("unchanged", f"the input and the settings are those of {previous}")
            return
        earlier = self.snapshots.workspace(previous) if previous else None
        if earlier and not fresh:
            stages.require_same_kind(earlier, self._config)
        with self.snapshots.workspace(snapshot) as workspace:
            prepared = stages.prepare(workspace, files, earlier, self._config)
            keep_choices(workspace, self._config.report)
            if earlier and prepared.changes:
                self.status.changes = prepared.changes.facts
                self.status.unlike = count_unlike(workspace, earlier / "models" / self._config.model.name)
                self._pass_gate(workspace, earlier, accept=accept)
            stages.train(workspace, prepared, earlier, self._config, fresh=fresh)
            facts = {
                "checks": self.status.checks,
                "changes": self.status.changes,
                "unlike": self.status.unlike,
            }

            def build(staged: Folder) -> dict[str, Any]:
                write_versioned(staged / "checks.json", facts)
                return facts

            settings = {"content": content, "previous": previous}
            workspace.ensure(Stage(ACCEPTED, "accepting the snapshot", 1, settings, uses_runner=False), build)
            update_reports(workspace, self._config.report)
        self._publish(snapshot)

    def _is_same(self, snapshot: str, content: str) -> bool:
        accepted = self.snapshots.accepted(snapshot)
        has_content = accepted is not None and accepted.settings["content"] == content
        return has_content and not stages.asks_for_more(self.snapshots.workspace(snapshot), self._config)

    def _content(self, snapshot: str, files: Sequence[InputFile]) -> str:
        """Of the input and the model's settings. The snapshot only lends the checksums that it knows."""
        articles, _ = articles_stage(self.snapshots.workspace(snapshot), files, self._config.input)
        sections = (self._config.corpus, self._config.summary, self._config.model)
        steering = self._config.steering
        steered = [vars(steering)] if steering.guide or steering.topics == AUTO else []
        return fingerprint(articles.settings, *map(recorded, sections), *steered)

    def _pass_gate(self, workspace: Workspace, earlier: Workspace, *, accept: bool) -> None:
        now, before = gate.Profile.of(workspace), gate.Profile.of(earlier)
        self.status.checks = gate.run_checks(now, before, self._config.refresh.max_change)
        faults = "; ".join(
            f"{check['name']}: {check['found']}" for check in self.status.checks if not check["passed"]
        )
        if faults and not accept:
            self.status.outcome = "rejected"
            raise RejectedError(
                f"the snapshot {self.status.snapshot} is rejected ({faults}). "
                f"LATEST stays {self.status.previous}; mend the input, or pass --accept"
            )
        if faults:
            log.warning("accepted in spite of %s", faults)

    def _publish(self, snapshot: str) -> None:
        self.snapshots.move_latest(snapshot)
        self._end("accepted", f"LATEST is {snapshot}")

    def _end(self, outcome: str, message: str) -> None:
        self.status.outcome, self.status.message = outcome, message

    def _check_age(self) -> None:
        latest, limit = self.snapshots.latest(), self._config.refresh.max_age
        if latest is None or limit is None:
            return
        age = (datetime.now(UTC).date() - snapshot_date(latest)).days
        found = f"{latest} is {age:,} days old"
        self.status.checks = [*self.status.checks, {"name": "age", "passed": age <= limit, "found": found}]
        if age > limit:
            self.status.outcome = "stalled"
            raise RejectedError(f"the snapshot {found}, and --max-age is {limit}; look at its source")
