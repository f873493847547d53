"""`topics`: what it shows beyond the model's own tables."""

from typing import Any

from sparklda.analysis.trends.columns import Articles
from sparklda.analysis.trends.groups import shares_by
from sparklda.stages.mixtures import own_mixtures
from sparklda.stages.top_articles import ensure_top_articles
from sparklda.store.models import PublishedModel
from sparklda.store.workspace import Workspace


def shares_of_groups(
    workspace: Workspace, model: PublishedModel, by: str, read_as: str | None = None
) -> list[dict[str, Any]]:
    return shares_by(
        Articles.stored(workspace), own_mixtures(workspace, model).where("status", "ok"), by, read_as
    )


def add_top_articles(workspace: Workspace, model: PublishedModel) -> None:
    """A study finds them only for the models that it recommends, and stores no mixtures."""
    ensure_top_articles(workspace, model, lambda: own_mixtures(workspace, model, keep=False))
