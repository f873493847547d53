"""A row for each stored model: its settings, its cost and its scores."""

import json
import shlex

from sparklda import schemas
from sparklda.analysis.study.answers import answers, by_setting
from sparklda.analysis.study.labels import Row
from sparklda.config import CorpusConfig, InputConfig, ModelConfig, SummaryConfig
from sparklda.config.flags import as_flags
from sparklda.store.manifest import Manifest
from sparklda.store.workspace import Workspace

STUDY = "study"


def corpus_names(root: Workspace) -> list[str]:
    """Of a study of several corpora."""
    study = root.manifest(STUDY)
    return list(study.settings["corpora"]) if study else []


def workspaces(root: Workspace) -> list[Workspace]:
    return [root.beneath(name) for name in corpus_names(root)] or [root]


def stored_models(workspace: Workspace) -> list[Manifest]:
    manifests = (workspace.manifest(f"models/{name}") for name in (workspace / "models").names())
    return [manifest for manifest in manifests if manifest]


def is_stale(workspace: Workspace, model: Manifest) -> bool:
    """Whether it was trained on another corpus than the workspace now holds, with other word ids."""
    return not workspace.is_current(model, only=["corpus"])


def model_rows(workspace: Workspace) -> list[Row]:
    """The columns of reports/metrics. Models that differ only in their seed share their `options`."""
    is_stale_by_corpus: dict[str, bool] = {}
    stages = [workspace.manifest(name) for name in ("articles", "vocabulary")]

    def row(model: Manifest) -> Row:
        if (corpus := model.inputs["corpus"]) not in is_stale_by_corpus:
            is_stale_by_corpus[corpus] = is_stale(workspace, model)
        stale = is_stale_by_corpus[corpus]
        ignored = {"name", "seed", *(["sketch_tokens"] if "control_for" in model.settings else [])}
        options = {key: value for key, value in model.settings.items() if key not in ignored}
        known = dict.fromkeys(schemas.METRICS.names) | model.settings | model.facts
        known |= {"corpus": workspace.root.name, "model": model.settings["name"], "stale": stale}
        known |= {"options": json.dumps(options), "key": model.key, "command": None}
        if not stale and workspace.manifest(f"{model.name}/scores"):
            known |= (workspace / model.name / "scores").read_small(schemas.SCORES).to_pylist()[0]
            known["command"] = _command(workspace, model, *filter(None, stages))
        return known

    return list(map(row, stored_models(workspace)))


def _command(workspace: Workspace, model: Manifest, *stages: Manifest) -> str:
    """It trains the same model, as `default`, and finds the earlier stages done."""
    articles, vocabulary = stages
    settings = model.settings | {"name": "default"}
    summary = {key: settings[key] for key in ("summarizer", "rate", "rate_unit")}
    flags = [
        *as_flags(InputConfig, articles.settings),
        *as_flags(CorpusConfig, vocabulary.settings),
        *as_flags(SummaryConfig, {"summarizer": "full"} if summary["summarizer"] == "full" else summary),
        *as_flags(ModelConfig, settings),
    ]
    return shlex.join(["sparklda", "train", *articles.facts["inputs"], "--out", workspace.root.path, *flags])


def recommended_models(workspace: Workspace) -> list[Manifest]:
    """One for each number of topics."""
    chosen = answers(by_setting(model_rows(workspace)))
    return [workspace.require(f"models/{answer['model']}") for answer in chosen]
