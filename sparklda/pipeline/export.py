"""`export`: the user's table with its topics, or the model as a file for pyLDAvis or gensim."""

import json
from collections import Counter
from pathlib import Path

from sparklda.analysis.sentiment.tables import read_sentiment
from sparklda.analysis.subjects.themes import themes_of
from sparklda.analysis.unlike import unlike_marks
from sparklda.errors import ConfigError, InputError
from sparklda.files.folder import Folder
from sparklda.pipeline.described import described
from sparklda.progress import log, step
from sparklda.report.spreadsheet import require_room_in_excel, write_csv, write_parquet, write_workbook
from sparklda.sources.formats import Format
from sparklda.sources.records import Reason
from sparklda.sources.tables.delta_export import exported_to_delta
from sparklda.stages.export import all_records, with_topics
from sparklda.stages.mixtures import own_mixtures
from sparklda.store.exports import exported
from sparklda.store.models import PublishedModel, StoredModel
from sparklda.store.workspace import Workspace

_TOPIC_WORDS = 8
_FORMATS_BY_SUFFIX = {
    ".csv": "csv",
    ".xlsx": "xlsx",
    ".parquet": "parquet",
    ".delta": "delta",
    ".json": "pyldavis",
    ".gensim": "gensim",
}


def export_format(target: Folder, stated: str | None) -> str:
    entry, found = (
        target.files.find(target.path),
        stated or _FORMATS_BY_SUFFIX.get(Path(target.name).suffix.lower()),
    )
    if entry and entry.is_folder and found != "delta":
        raise InputError(f"{target.path} is a folder; name a file")
    if found:
        return found
    raise ConfigError(
        f"{target.name} names no format; end it in {', '.join(_FORMATS_BY_SUFFIX)}, or pass --format"
    )


def export_table(
    workspace: Workspace,
    model: PublishedModel,
    target: Folder,
    kind: str,
    *,
    overwrite: bool,
    shares: bool = False,
    keep_order: bool = True,
    guard: bool = True,
) -> int:
    """Returns the number of rows."""
    facts = workspace.require("articles").facts
    # An earlier export is sparklda's to replace, but not once it has become an input.
    if not overwrite and any(target.is_at(stamp.rsplit(" ", 2)[0]) for stamp in facts["checksums"]):
        raise InputError(f"{target.path} is the model's input; export to another file")
    n_rows = int(facts["articles"] + sum(facts["skipped"].values()))
    skipped = workspace.read("skipped")
    if facts["columns"] and Reason.UNSUPPORTED_FILE in facts["skipped"]:
        # A file that lay beside the table is no row of it.
        n_rows -= facts["skipped"][Reason.UNSUPPORTED_FILE]
        skipped = skipped.where("reason", *(set(facts["skipped"]) - {Reason.UNSUPPORTED_FILE}))
    if kind == "xlsx":
        require_room_in_excel(n_rows)
    topics = described(workspace, model).topics(_TOPIC_WORDS)
    summed = {f"share_{theme.name}": theme.topics for theme in themes_of(topics) if shares}
    with (exported_to_delta if kind == "delta" else exported)(target, overwrite=overwrite) as local:
        mixtures = own_mixtures(workspace, model)
        with step("exporting", workspace.runner.task_counts):
            records = all_records(workspace.read("articles"), skipped)
            table, columns = with_topics(
                records,
                mixtures,
                topics,
                facts,
                shares=summed,
                keep_order=keep_order,
                sentiment=read_sentiment(workspace),
                marks=unlike_marks(workspace, model.folder),
            )
            batches = table.stream(workspace.scratch)
            if kind == "csv":
                _report(write_csv(local, columns, batches, guard=guard))
            elif kind == "xlsx":
                write_workbook(
                    local,
                    columns,
                    batches,
                    is_from_csv=Format.SPREADSHEET.value not in facts.get("formats", ()),
                )
            else:
                write_parquet(local, columns, batches)
    return n_rows


def _report(guarded: Counter[str]) -> None:
    if guarded:
        log.warning(
            "cells that start with =, +, - or @ got a leading ', so that a spreadsheet does not run them: "
            "%s. Pass --no-guard, or export to .xlsx, to keep them as they are",
            ", ".join(f"{count:,} in {name}" for name, count in guarded.items()),
        )


def export_model(model: StoredModel, target: Folder, kind: str, *, overwrite: bool) -> None:
    from sparklda.lda import interchange

    with exported(target, overwrite=overwrite) as local:
        if kind == "gensim":
            interchange.to_gensim(model.model, model.words).save(str(local))
        else:
            counts = model.tables["vocabulary"]["count"].to_numpy()
            local.write_text(json.dumps(interchange.to_pyldavis(model.model, model.words, counts)))
