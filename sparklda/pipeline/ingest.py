"""`ingest`: from input files to articles. Every command that takes input starts so."""

from collections.abc import Sequence

from sparklda.analysis.study.metrics import corpus_names
from sparklda.config import InputConfig
from sparklda.errors import InputError
from sparklda.progress import log
from sparklda.sources.formats import InputFile
from sparklda.stages.text.articles import ensure_articles
from sparklda.store.manifest import Manifest
from sparklda.store.passages import TOPIC_SUMMARIES
from sparklda.store.snapshots import ACCEPTED
from sparklda.store.workspace import Workspace
from sparklda.text.languages import Language

_DERIVED = (
    "sentences",
    "copies",
    "repeated",
    "phrases",
    "vocabulary",
    "corpus",
    "statistics",
    "mixtures",
    "topic_count",
    "sentiment",
)
_DERIVED_BY_SETTING = ("summaries", "summary_scores", "embeddings", "word_vectors", TOPIC_SUMMARIES)


def require_open(workspace: Workspace) -> None:
    """Refuse a workspace that must not be given new articles."""
    path = workspace.root.path
    if corpus_names(workspace) or (workspace / "snapshots").exists():
        raise InputError(f"{path} holds the workspaces of a study or of `refresh`; use another --out")
    if workspace.manifest(ACCEPTED):
        raise InputError(f"{path} is an accepted snapshot, which later ones build on; use another --out")


def ingest(
    workspace: Workspace,
    files: Sequence[InputFile],
    config: InputConfig,
    *,
    rules: Language | None = None,
    keep_pages: bool = False,
    earlier: Workspace | None = None,
) -> Manifest:
    require_open(workspace)
    articles = ensure_articles(workspace, files, config, rules=rules, keep_pages=keep_pages, earlier=earlier)
    if articles.facts["warning"]:
        log.warning("%s", articles.facts["warning"])
    remove_outdated(workspace)
    return articles


def remove_outdated(workspace: Workspace) -> None:
    """Tables made from earlier articles would pass for current ones. Models are kept."""
    by_setting = [f"{table}/{name}" for table in _DERIVED_BY_SETTING for name in (workspace / table).names()]
    for name in [*_DERIVED, *by_setting]:
        manifest = workspace.manifest(name)
        if manifest is None or not workspace.is_current(manifest):
            workspace.remove(name)
    for table in _DERIVED_BY_SETTING:
        workspace.root.files.delete_if_empty((workspace / table).path)
