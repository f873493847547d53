"""`evaluate`: score a workspace's models, or another tool's."""

import numpy as np
import pyarrow as pa

from sparklda import schemas
from sparklda.analysis.study import metrics
from sparklda.errors import InputError
from sparklda.lda.topic_model import Counts, TopicModel
from sparklda.runners.session import Session
from sparklda.stages.scores import ensure_scores, score_model
from sparklda.store.models import PublishedModel
from sparklda.store.workspace import Workspace


def existing_workspace(path: str, session: Session) -> Workspace:
    workspace = session.workspace(session.locate(path))
    if not workspace.exists:
        raise InputError(f"{path} is not a sparklda workspace; name the --out folder of `sparklda train`")
    if (workspace / "snapshots").exists():
        raise InputError(f"{path} holds snapshots; name one, as {path}/snapshots/DATE")
    return workspace


def evaluate(root: Workspace) -> None:
    """Score the models that lack scores. Stale ones are never scored: their word ids mean other words."""
    models = [(each, model) for each in metrics.workspaces(root) for model in metrics.stored_models(each)]
    if not models:
        raise InputError(f"{root.root.path} holds no model; run `sparklda train INPUT --out DIR` first")
    for workspace, model in models:
        has_scores = workspace.manifest(f"{model.name}/scores") and not workspace.rebuild
        if not has_scores and not metrics.is_stale(workspace, model):
            with workspace:
                ensure_scores(workspace, PublishedModel(workspace / model.name, model))


def score_foreign(workspace: Workspace, counts: Counts, words: list[str]) -> dict[str, float | None]:
    """Another tool's model, moved onto the workspace's vocabulary. A word that it lacks gets only beta."""
    from sparklda.lda.updating.matching import by_new_ids, earlier_word_ids

    workspace.require("corpus")
    ours = (workspace / "vocabulary").read_small(schemas.VOCABULARY)
    theirs = pa.array(words, pa.string())
    by_word, by_term = (earlier_word_ids(ours[name].combine_chunks(), theirs) for name in ("word", "term"))
    ids = np.where(by_term >= 0, by_term, by_word)
    if (ids < 0).all():
        raise InputError(
            "the model has no word of the workspace's vocabulary; train it on words, not on their ids"
        )
    model = TopicModel.from_counts(by_new_ids(counts.word_topic, ids), counts.alpha, counts.beta)
    known = np.average(ids >= 0, weights=ours["count"].to_numpy())
    workspace.start_runner()
    return score_model(workspace, model) | {"known_token_share": float(known)}
