"""scores/: how good a model is, on its workspace's corpus."""

import pyarrow as pa

from sparklda import schemas
from sparklda.files.folder import Folder
from sparklda.lda.topic_model import TopicModel
from sparklda.store.models import PublishedModel
from sparklda.store.workspace import Stage, Workspace


def ensure_scores(workspace: Workspace, model: PublishedModel) -> None:
    def build(staged: Folder) -> dict[str, list[float]]:
        scores, topic_npmi = score_topics(workspace, model.stored.model)
        staged.write_small(pa.Table.from_pylist([scores], schemas.SCORES), schemas.SCORES)
        return {"topic_npmi": topic_npmi}

    workspace.ensure(Stage(f"{model.manifest.name}/scores", "scoring", 1, {}, [model.manifest]), build)


def score_model(workspace: Workspace, model: TopicModel) -> dict[str, float | None]:
    """Any model over the workspace's vocabulary, whoever trained it."""
    return score_topics(workspace, model)[0]


def score_topics(workspace: Workspace, model: TopicModel) -> tuple[dict[str, float | None], list[float]]:
    """The model's scores, and each topic's NPMI."""
    # It brings Numba, which a command that finds its scores stored does not need.
    from sparklda.training.evaluation import measure_sums, npmi_by_topic, scores_from_sums

    facts = workspace.require("corpus").facts
    counts = (workspace / "vocabulary").read_small(schemas.VOCABULARY, ["count"])["count"].to_numpy()
    corpus = workspace.read("corpus", schemas.CORPUS, ["split", "word_ids"])
    sums = measure_sums(corpus, model, counts).collect()
    unknown, known = facts["test_unknown_tokens"] - facts.get("test_too_common", 0), facts["test_tokens"]
    unknown_share = unknown / (unknown + known) if unknown + known else None
    return scores_from_sums(sums, model) | {"unknown_share": unknown_share}, npmi_by_topic(sums, model)
