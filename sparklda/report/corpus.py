"""Read what the page shows of one workspace."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import pyarrow as pa

from sparklda import schemas
from sparklda.analysis.study.answers import answers, by_setting
from sparklda.analysis.study.labels import Row
from sparklda.report.details.changes import drifted_model
from sparklda.report.details.stage import ensure_details
from sparklda.report.refresh import refresh_view
from sparklda.report.views import CorpusView, ModelView
from sparklda.store.models import STORED_TOP_WORDS, StoredModel
from sparklda.store.snapshots import ACCEPTED
from sparklda.store.workspace import Workspace

_SHOWN_STAGES = ("articles", "repeated", "corpus", "drift", ACCEPTED)
_SHOWN_REPEATED = 20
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
    private: bool,
    opens_on: str | None,
) -> CorpusView:
    """`rows` are those of its metrics."""
    name, settings, drift = workspace.root.name, by_setting(rows), workspace.manifest("drift")
    chosen = answers(settings)
    drifted = drifted_model(drift).removeprefix("models/") if drift else None
    first = [drifted, opens_on, *(answer["model"] for answer in chosen)]
    models = _models(workspace, rows, first, _SHOWN_TOPICS // n_corpora)
    details = ensure_details(
        workspace, [model.name for model in models], n_corpora=n_corpora, private=private
    )
    facts = {stage: manifest.facts for stage in _SHOWN_STAGES if (manifest := workspace.manifest(stage))}
    facts["details"] = details.facts

    def table(stage: str, schema: pa.Schema, most: int | None = None) -> list[Row]:
        return list((workspace / stage).read_small(schema)[:most].to_pylist()) if stage in facts else []

    def own(of_all: Sequence[Row]) -> list[Row]:
        return [row for row in of_all if row["corpus"] == name]

    return CorpusView(
        name=name,
        details_key=details.key,
        facts=facts,
        models=models,
        metrics=rows,
        settings=settings,
        answers=chosen,
        repeated=[] if private else table("repeated", schemas.REPEATED, _SHOWN_REPEATED),
        refresh=refresh_view(facts, table("drift", schemas.DRIFT), models[0]) if drift else None,
        study={title: own(each.to_pylist()) for title, each in study.tables.items()},
        failures=own(study.failures),
    )


def _models(workspace: Workspace, rows: list[Row], first: Sequence[str | None], room: int) -> list[ModelView]:
    """Those named, and then as many others as there is room for, best first."""
    by_name = {row["model"]: row for row in sorted(rows, key=lambda row: row["perplexity"] or float("inf"))}
    shown: list[ModelView] = []
    for name in dict.fromkeys([*(name for name in first if name and name in by_name), *by_name]):
        if not shown or by_name[name]["topics"] <= room:
            room -= by_name[name]["topics"]
            folder = workspace / "models" / name
            topics = StoredModel.read(folder, shown_only=True).topics(STORED_TOP_WORDS)
            shown.append(ModelView(name, folder.path, topics))
    return shown
