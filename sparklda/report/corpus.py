"""Read what the page shows of one workspace."""

import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import dropwhile
from pathlib import PurePosixPath
from typing import Any, NamedTuple

import pyarrow as pa

from sparklda import schemas
from sparklda.analysis.study.answers import answers, by_setting
from sparklda.analysis.study.labels import Row, setting_labels
from sparklda.report.details.changes import drifted_model
from sparklda.report.details.stage import ensure_details
from sparklda.report.private import private_topics, without_folders
from sparklda.report.refresh import refresh_view
from sparklda.report.views import CorpusView, ModelView
from sparklda.store.models import STORED_TOP_WORDS, StoredModel
from sparklda.store.scratch import SCRATCH
from sparklda.store.snapshots import ACCEPTED
from sparklda.store.workspace import Workspace

_SHOWN_STAGES = ("articles", "repeated", "corpus", "drift", ACCEPTED)
_SHOWN_REPEATED = 20
_OF_A_STUDY = re.compile(r".*-k\d+-.*-s\d+-[0-9a-f]{6}")
# Among all the corpora. More would make the page slow to open.
_SHOWN_TOPICS = 4000


class Study(NamedTuple):
    """Of all the corpora. Outside a study, both are empty."""

    tables: Mapping[str, pa.Table]
    failures: Sequence[Row]


def corpus_view(
    workspace: Workspace,
    rows: list[Row],
    study: Study,
    *,
    n_corpora: int,
    is_root: bool,
    private: bool,
    group: Sequence[str],
    opens_on: str | None,
) -> CorpusView:
    """`rows` are those of its metrics. It `is_root` unless it is a named corpus of a study."""
    name, settings, drift = workspace.root.name, by_setting(rows), workspace.manifest("drift")
    chosen = answers(settings)
    drifted = drifted_model(drift).removeprefix("models/") if drift else None
    first = [drifted, opens_on, *(answer["model"] for answer in chosen)]
    models = _models(workspace, rows, first, _SHOWN_TOPICS // n_corpora, "" if is_root else f"{name}/")
    details = ensure_details(
        workspace, [model.name for model in models], n_corpora=n_corpora, private=private, group=group
    )
    if private:
        models = _private_models(
            models, details.facts["sayable"], workspace.require("articles").facts["language"]
        )
    facts = {stage: manifest.facts for stage in _SHOWN_STAGES if (manifest := workspace.manifest(stage))}
    facts["details"] = details.facts

    def table(stage: str, schema: pa.Schema, most: int | None = None) -> list[Row]:
        return list((workspace / stage).read_small(schema)[:most].to_pylist()) if stage in facts else []

    def own(of_all: Sequence[Row]) -> list[Row]:
        return [row for row in of_all if row["corpus"] == name]

    return CorpusView(
        name="" if is_root else name,
        title=_title(name, facts, private=private) if is_root else name,
        details_key=details.key,
        facts=facts,
        models=models,
        metrics=_labelled(rows, chosen),
        settings=settings,
        answers=[answer | {"command": None if private else _command(answer["command"])} for answer in chosen],
        repeated=[] if private else table("repeated", schemas.REPEATED, _SHOWN_REPEATED),
        refresh=refresh_view(facts, table("drift", schemas.DRIFT), models[0], group, private=private)
        if drift
        else None,
        study={title: own(each.to_pylist()) for title, each in study.tables.items()},
        failures=[
            row | {"error": "-" if private else without_folders(row["error"])} for row in own(study.failures)
        ],
    )


def _labelled(rows: Sequence[Row], chosen: Sequence[Row]) -> list[Row]:
    """The `label` is the name that the user chose, or in place of one that a study made, the settings."""
    best = {answer["model"] for answer in chosen if answer["compared"] > 1}
    varied = {key for key in ("topics", "seed") if len({row[key] for row in rows}) > 1}

    def label(row: Row, setting: str) -> str:
        if not _OF_A_STUDY.fullmatch(row["model"]):
            return str(row["model"])
        parts = {"topics": f"{row['topics']:,} topics", "setting": setting, "seed": f"seed {row['seed']}"}
        return ", ".join(part for key, part in parts.items() if key in {*varied, "setting"})

    labelled = [
        row | {"label": label(row, setting), "is_answer": row["model"] in best}
        for row, setting in zip(rows, setting_labels(rows), strict=True)
    ]
    return sorted(labelled, key=lambda row: not row["is_answer"])


def _title(name: str, facts: Mapping[str, Any], *, private: bool) -> str:
    """An input's name says more than a workspace's, which is often "out". Both are the machine's."""
    first, *others = map(PurePosixPath, facts["articles"]["inputs"])
    if facts["details"]["is_wikipedia"]:
        return "Wikipedia articles"
    if private:
        return "a private collection"
    # `fit` stages its texts in the scratch folder.
    is_named = not others and SCRATCH not in first.parts and re.fullmatch(r"\w[^*?\[]*", first.name)
    return re.sub(r"(\.[a-z]\w*)+$", "", first.name) if is_named else name


def _command(command: str) -> str:
    """Without the paths of the inputs and of the workspace."""
    _, _, *flags = dropwhile(lambda word: word != "--out", shlex.split(command))
    return without_folders(shlex.join(["sparklda", "train", "INPUT", "--out", "DIR", *flags]))


def _private_models(
    models: Sequence[ModelView], sayable: Mapping[str, list[list[str]]], language: str
) -> list[ModelView]:
    """Without its documents at hand, nothing shows that enough of them have a model's words."""

    def private(model: ModelView) -> ModelView:
        texts = sayable.get(model.name, [[] for _ in model.topics])
        return replace(model, topics=private_topics(model, texts, language))

    return [private(model) for model in models if model is models[0] or model.name in sayable]


def _models(
    workspace: Workspace, rows: list[Row], first: Sequence[str | None], room: int, prefix: str
) -> list[ModelView]:
    """Those named, and then as many others as there is room for, best first."""
    by_name = {row["model"]: row for row in sorted(rows, key=lambda row: row["perplexity"] or float("inf"))}
    shown: list[ModelView] = []
    for name in dict.fromkeys([*(name for name in first if name and name in by_name), *by_name]):
        if not shown or by_name[name]["topics"] <= room:
            room -= by_name[name]["topics"]
            stored = StoredModel.read(workspace / "models" / name, shown_only=True)
            topics = stored.topics(STORED_TOP_WORDS)
            subjects = sorted({naming.subject for naming in stored.names.values() if naming.subject})
            kept = (name for each in stored.names.values() for name in (each.llm_subject, each.made_subject))
            made = {*stored.automatic_subjects, *kept}
            shown.append(
                ModelView(
                    name,
                    f"{prefix}models/{name}",
                    topics,
                    sorted(stored.named),
                    subjects,
                    sorted(filter(None, made)),
                )
            )
    return shown
