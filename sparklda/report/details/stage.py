"""reports/_details/: the details as JSON, kept so that renaming a topic reads no large table.

Joining or hiding topics changes what is tested over time and by group, and so does gather them again.
"""

from collections.abc import Sequence
from typing import Any

from sparklda import schemas
from sparklda.analysis.sentiment.tables import SENTIMENT
from sparklda.files.folder import Folder
from sparklda.report.details.breakdowns import groupings
from sparklda.report.details.changes import changed_documents, drifted_model, retired_topics
from sparklda.report.details.gathering import Source, gather
from sparklda.report.private import texts_to_count
from sparklda.report.rendering import script_json
from sparklda.schemas import REMOVED
from sparklda.stages.mixtures import own_mixtures
from sparklda.store.manifest import Manifest, fingerprint
from sparklda.store.models import PublishedModel, StoredModel, was_trained_on
from sparklda.store.passages import summaries_name
from sparklda.store.workspace import Stage, Workspace

DETAILS = "reports/_details"

# Raise it when the scripts need other details. As a setting, unlike a stage's version, it outdates the table.
_LAYOUT = 8
# Raise it when a private page must leave out more.
_PRIVACY_VERSION = 2
_FILE = "details.json"
_MOST_MODELS, _MOST_TOPICS = 6, 2000


def ensure_details(
    workspace: Workspace, names: Sequence[str], *, n_corpora: int, private: bool, group: Sequence[str]
) -> Manifest:
    """For the first few of the named models."""
    articles, drift = workspace.require("articles"), workspace.manifest("drift")
    chosen = _chosen(workspace, names, articles)

    def build(staged: Folder) -> dict[str, Any]:
        sources = [_source(workspace, model, has_documents=bool(top)) for model, top in chosen]
        retired, changed = {}, {}
        if drift and not private:
            earlier = workspace.root.parent / drift.facts["since"]
            retired = retired_topics(workspace, earlier, drift)
            changed = changed_documents(workspace, earlier, drifted_model(drift))
        listed = [topic for kind, topics in changed.items() if kind != REMOVED for topic in topics]
        linked = {document["id"] for topic in listed for document in topic["documents"]}
        details, facts = gather(workspace, sources, linked, n_corpora=n_corpora, private=private, group=group)
        staged.files.write((staged / _FILE).path, script_json(details))
        return facts | {"retired": retired, "changed": changed}

    described = [
        workspace.manifest(name)
        for model, _ in chosen
        for name in (f"{model.name}/descriptions", f"{model.name}/subjects", summaries_name(model))
    ]
    inputs = filter(
        None,
        [
            articles,
            drift,
            workspace.manifest(SENTIMENT),
            *described,
            *(manifest for pair in chosen for manifest in pair),
        ],
    )
    settings: dict[str, Any] = {
        "layout": _LAYOUT,
        "corpora": n_corpora,
        "private": private,
        "group": list(group),
    }
    has_columns = bool(articles.facts.get("columns", {}).keys() - schemas.ARTICLES.names or group)
    stored = [
        StoredModel.read(workspace / model.name, shown_only=True)
        for model, _ in chosen
        if private or has_columns
    ]
    if has_columns:
        settings["themes"] = fingerprint([groupings(each.topics(1)) for each in stored])
    if private:
        settings["counted"] = fingerprint(_PRIVACY_VERSION, *map(texts_to_count, stored))
    stage = Stage(DETAILS, "gathering what the page shows", 1, settings, list(inputs))
    return workspace.finished(stage) or workspace.ensure(stage, build)


def read_details(workspace: Workspace) -> bytes:
    return (workspace / DETAILS / _FILE).head(-1)


def _chosen(
    workspace: Workspace, names: Sequence[str], articles: Manifest
) -> list[tuple[Manifest, Manifest | None]]:
    """Models, with their top articles if they have any among these articles. Only the first may lack them."""
    chosen: list[tuple[Manifest, Manifest | None]] = []
    room = _MOST_TOPICS
    for name in names:
        model = workspace.require(f"models/{name}")
        top = workspace.manifest(f"{model.name}/top_articles") if was_trained_on(model, articles) else None
        if (top or name == names[0]) and model.settings["topics"] <= room and len(chosen) < _MOST_MODELS:
            chosen.append((model, top))
            room -= model.settings["topics"]
    return sorted(chosen, key=lambda pair: pair[0].name)


def _source(workspace: Workspace, manifest: Manifest, *, has_documents: bool) -> Source:
    model = PublishedModel(workspace / manifest.name, manifest)
    if not has_documents:
        return Source(model.stored, None)
    mixtures = own_mixtures(workspace, model, keep=False)
    is_stored = workspace.manifest(f"{manifest.name}/mixtures")
    return Source(model.stored, mixtures if is_stored else mixtures.hold(workspace.scratch))
