"""`report`, and the end of most commands: keep reports/ true to the workspace, or to those of a study."""

from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from sparklda import schemas
from sparklda.analysis.naming.descriptions import ensure_descriptions
from sparklda.analysis.study import metrics
from sparklda.analysis.study.answers import by_setting
from sparklda.analysis.study.labels import Row
from sparklda.config import ReportConfig
from sparklda.files.folder import Folder
from sparklda.progress import log
from sparklda.report.corpus import Study, corpus_view
from sparklda.report.details.columns import groupable_columns
from sparklda.report.details.stage import read_details
from sparklda.report.page import render_page
from sparklda.report.renames import renames
from sparklda.report.study_tables import study_tables
from sparklda.sources.tables.columns import find_column
from sparklda.store import privacy, publishing
from sparklda.store.manifest import Manifest, fingerprint, read_versioned, versioned
from sparklda.store.models import PublishedModel, was_trained_on
from sparklda.store.ownership import says_it_is_own
from sparklda.store.privacy import COMPARISON_PAGE, PAGE_STAMP
from sparklda.store.workspace import Stage, Workspace, is_workspace

PAGE = "reports/index.html"

_PAGE_VERSION = 5


def update_reports(
    root: Workspace, config: ReportConfig, *, is_asked_for: bool = False, opens_on: str | None = None
) -> list[Row]:
    """Also when a new corpus has only made the models stale. Returns the rows of reports/metrics.

    The page shows the model `opens_on` first, or else the one that it showed before.
    """
    keep_choices(root, config)
    rows = _update_reports(root, is_asked_for=is_asked_for, opens_on=opens_on)
    if config.private:
        withdraw_pages(root)
    return rows


def keep_choices(root: Workspace, config: ReportConfig) -> None:
    """Store --private and --group. A command that takes long does so first, since it may be stopped."""
    workspaces = [root, *map(root.beneath, metrics.corpus_names(root))]
    # One that is private by its series, or by an earlier format, gets a record of its own.
    private = (_is_private(root) or None) if config.private is None else config.private
    if config.columns:
        _require_columns(workspaces, config.columns)
    choices = {"private": private, "group": None if config.columns is None else list(config.columns)}
    if config != ReportConfig():
        root.require_lease()
    if root.is_writable:
        for workspace in workspaces:
            privacy.store_choices(workspace.root, **{k: v for k, v in choices.items() if v is not None})
    if config.private is False and _is_private(root):
        log.warning("%s stays private, since its study is", root.root.path)


def withdraw_pages(private: Workspace) -> None:
    """Leave no page with text in a private workspace, in the corpora of its study or in its series."""
    series = privacy.series_of(private.root) or private.root
    others = [private / name for name in metrics.corpus_names(private)]
    others += [series / "snapshots" / name for name in (series / "snapshots").names()]
    folders = [each for each in others if each.path != private.root.path and is_workspace(each)]
    for workspace in [private, *(Workspace(each, private.runner) for each in folders)]:
        with workspace:
            if (workspace / PAGE).exists() and not _stamp(workspace).get("private"):
                update_reports(workspace, ReportConfig(), is_asked_for=True)
            page = workspace / COMPARISON_PAGE
            if says_it_is_own(page) and not privacy.has_private_comparison(workspace.root):
                workspace.require_lease()
                publishing.remove_files(page.parent, [page.name])
                log.warning("deleted %s, which was not private; its tables are still there", page.path)


def _require_columns(workspaces: Sequence[Workspace], columns: Sequence[str]) -> None:
    tables = [each.read("articles") for each in workspaces if each.manifest("articles")]
    for column in columns if tables else ():
        find_column([name for table in tables for name in groupable_columns(table.schema)], column, "--group")


def _is_private(root: Workspace) -> bool:
    return any(privacy.is_private(workspace.root) for workspace in [root, *metrics.workspaces(root)])


def _update_reports(root: Workspace, *, is_asked_for: bool, opens_on: str | None) -> list[Row]:
    corpora = [(workspace, metrics.model_rows(workspace)) for workspace in metrics.workspaces(root)]
    rows = [row for _, its_rows in corpora for row in its_rows]
    if stale := [row["model"] for row in rows if row["stale"]]:
        more = f" and {len(stale) - 5:,} more" if len(stale) > 5 else ""
        log.warning("stale, from an earlier corpus, and so without scores: %s%s", ", ".join(stale[:5]), more)
    if not rows or not (is_asked_for or root.is_writable):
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
    choices = {
        "private": _is_private(root),
        "group": privacy.named_columns(root.root),
        "opens_on": opens_on or _stamp(root).get("opens_on"),
    }
    _write_page(root, [each for each in corpora if each[1]], Study(tables, failures), choices)
    return rows


def _stamp(workspace: Workspace) -> dict[str, Any]:
    """The page's fingerprint, and what it was made with."""
    return read_versioned(workspace / PAGE_STAMP) or {}


def _write_page(
    root: Workspace, corpora: Sequence[tuple[Workspace, list[Row]]], study: Study, choices: dict[str, Any]
) -> None:
    views = []
    for workspace, rows in corpora:
        with workspace:
            _describe(workspace)
            views.append(
                corpus_view(
                    workspace, rows, study, n_corpora=len(corpora), is_root=workspace is root, **choices
                )
            )
    renamed = renames(views, _stamp(root).get("renames"))
    stamp = {"key": fingerprint(_PAGE_VERSION, repr(views)), **choices, "renames": renamed}
    if (root / PAGE).exists() and _stamp(root) == stamp:
        return
    root.require_lease()
    details = [read_details(workspace) for workspace, _ in corpora]
    publishing.replace_file(root / PAGE, render_page(views, details, renamed, private=choices["private"]))
    publishing.replace_file(root / PAGE_STAMP, versioned(stamp))


def _describe(workspace: Workspace) -> None:
    """A model of an earlier release gets its subjects and summaries when its page is next written."""
    articles = workspace.require("articles")
    for model in metrics.stored_models(workspace) if workspace.is_writable else ():
        is_shown = workspace.manifest(f"{model.name}/top_articles") and was_trained_on(model, articles)
        if is_shown and not workspace.manifest(f"{model.name}/subjects"):
            ensure_descriptions(workspace, PublishedModel(workspace / model.name, model))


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
