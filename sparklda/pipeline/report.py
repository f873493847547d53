"""`report`, and the end of most commands: keep reports/ true to the workspace, or to those of a study."""

from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from sparklda import schemas
from sparklda.analysis.study import metrics
from sparklda.analysis.study.answers import by_setting
from sparklda.analysis.study.labels import Row
from sparklda.config import ReportConfig
from sparklda.files.folder import Folder
from sparklda.progress import log
from sparklda.report.corpus import Study, corpus_view
from sparklda.report.details.stage import read_details
from sparklda.report.page import render_page
from sparklda.report.study_tables import study_tables
from sparklda.store import publishing
from sparklda.store.manifest import Manifest, fingerprint, read_versioned, versioned
from sparklda.store.workspace import Stage, Workspace

PAGE = "reports/index.html"

_PAGE_VERSION = 2
# It has the page's fingerprint, and the choices that later commands keep to.
_PAGE_STAMP = "reports/_index.json"


def update_reports(
    root: Workspace, config: ReportConfig, *, is_asked_for: bool = False, opens_on: str | None = None
) -> list[Row]:
    """Also when a new corpus has only made the models stale. Returns the rows of reports/metrics.

    An earlier release's reports stay as they are until something changes, or they are asked for.
    The page shows the model `opens_on` first, or else the one that it showed before.
    """
    corpora = [(workspace, metrics.model_rows(workspace)) for workspace in metrics.workspaces(root)]
    rows = [row for _, its_rows in corpora for row in its_rows]
    if stale := [row["model"] for row in rows if row["stale"]]:
        more = f" and {len(stale) - 5:,} more" if len(stale) > 5 else ""
        log.warning("stale, from an earlier corpus, and so without scores: %s%s", ", ".join(stale[:5]), more)
    if not rows or not (is_asked_for or root.is_writable):
        return rows
    if not (is_asked_for or root.published or config != ReportConfig()) and _is_of_format_1(root, rows):
        return rows
    for workspace, its_rows in corpora:
        if workspace is not root:
            with workspace:
                _write_table(workspace, "metrics", pa.Table.from_pylist(its_rows, schemas.METRICS))
    _write_table(root, "metrics", pa.Table.from_pylist(rows, schemas.METRICS))
    settings = by_setting(rows)
    tables, failures = {}, []
    if study := root.manifest(metrics.STUDY):
        sizes = [_about(each, sized) for each, _ in corpora if (sized := each.manifest("statistics"))]
        summaries = [_about(each, scores) for each, _ in corpora for scores in _summary_scores(each)]
        tables, failures = study_tables(settings, sizes, summaries), study.settings["failures"]
        for name, table in tables.items():
            _write_table(root, name, table)
    choices = {"private": is_private(root, config), "opens_on": opens_on or _stamp(root).get("opens_on")}
    _write_page(root, [each for each in corpora if each[1]], Study(tables, failures), choices)
    return rows


def is_private(workspace: Workspace, config: ReportConfig) -> bool:
    """Unless the setting is given, a page stays as it was, or as that of the snapshot before."""
    if config.private is not None:
        return config.private
    stamp, changes = _stamp(workspace), workspace.manifest("changes")
    if changes and not stamp:
        stamp = read_versioned(workspace.root.parent / changes.settings["since"] / _PAGE_STAMP) or {}
    return bool(stamp.get("private"))


def _stamp(workspace: Workspace) -> dict[str, Any]:
    return read_versioned(workspace / _PAGE_STAMP) or {}


def _write_page(
    root: Workspace, corpora: Sequence[tuple[Workspace, list[Row]]], study: Study, choices: dict[str, Any]
) -> None:
    views = []
    for workspace, rows in corpora:
        with workspace:
            views.append(corpus_view(workspace, rows, study, n_corpora=len(corpora), **choices))
    stamp = {"key": fingerprint(_PAGE_VERSION, repr(views)), **choices}
    if (root / PAGE).exists() and _stamp(root) == stamp:
        return
    root.require_lease()
    details = [read_details(workspace) for workspace, _ in corpora]
    publishing.replace_file(root / PAGE, render_page(views, details, private=choices["private"]))
    publishing.replace_file(root / _PAGE_STAMP, versioned(stamp))


def _is_of_format_1(root: Workspace, rows: list[Row]) -> bool:
    """And up to date as far as its metrics show."""
    is_old = b'"format_version": 1,' in (root / _PAGE_STAMP).head(100) and (root / PAGE).exists()
    stored = (
        (root / "reports/metrics").read_small(schemas.METRICS, ["model", "perplexity"]) if is_old else None
    )
    return stored is not None and stored.to_pylist() == [
        {name: row[name] for name in stored.column_names} for row in rows
    ]


def _write_table(workspace: Workspace, name: str, table: pa.Table) -> Manifest:
    """A small report, which is left as it is while its rows stay the same."""

    def build(staged: Folder) -> None:
        staged.write_small(table, table.schema)

    stage = Stage(
        f"reports/{name}", f"writing {name}", 1, {"rows": fingerprint(table.to_pylist())}, uses_runner=False
    )
    return workspace.finished(stage) or workspace.ensure(stage, build)


def _about(workspace: Workspace, manifest: Manifest) -> Row:
    return {"corpus": workspace.root.name} | manifest.settings | manifest.facts


def _summary_scores(workspace: Workspace) -> list[Manifest]:
    found = (workspace.manifest(f"summary_scores/{name}") for name in (workspace / "summary_scores").names())
    return list(filter(None, found))
