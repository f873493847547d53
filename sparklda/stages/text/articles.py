"""articles/ and skipped/: every record of the input ends in one of them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial, reduce
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from sparklda import schemas
from sparklda.config import InputConfig, recorded
from sparklda.errors import InputError
from sparklda.files.folder import Folder
from sparklda.progress import log
from sparklda.rows import Columns, Rows, columns_of, has
from sparklda.sources.discovery import checksums
from sparklda.sources.formats import DOCUMENTS, InputFile
from sparklda.sources.languages import check_languages, with_found_languages
from sparklda.sources.reading import Sources
from sparklda.sources.records import KEPT, REASON, Reason
from sparklda.sources.tables.given import stored_types
from sparklda.store.manifest import Manifest, fingerprint
from sparklda.store.text_rules import stored_language
from sparklda.store.workspace import Stage, Workspace
from sparklda.text.languages import RULES_VERSION, Language, language_code

_SAMPLE_ARTICLES, _SAMPLE_CHARACTERS, _EXAMPLE_CHARACTERS = 100, 1000, 4000
_FEW_ARTICLES = 10
_OUTCOMES = [KEPT, *(reason.value for reason in Reason)]


def articles_stage(
    workspace: Workspace, files: Sequence[InputFile], config: InputConfig
) -> tuple[Stage, dict[str, str]]:
    """The stage, and the files' checksums. Its version is that of the text rules."""
    stored = workspace.manifest("articles")
    sums = checksums(files, stored.facts["checksums"] if stored else {})
    # Only the names of documents become ids. Moving or renaming any other input changes nothing.
    labels = [file.label if file.format in DOCUMENTS else None for file in files]
    content = fingerprint(list(sums.values()), labels, [file.label.rpartition("/")[0] for file in files])
    return Stage(
        "articles", "reading the input", RULES_VERSION, recorded(config) | {"content": content}
    ), sums


def ensure_articles(
    workspace: Workspace,
    files: Sequence[InputFile],
    config: InputConfig,
    *,
    rules: Language | None = None,
    keep_pages: bool = False,
    earlier: Workspace | None = None,
) -> Manifest:
    """Words are found by `rules`, or else as the workspace or the `earlier` snapshot has found them so far.

    With `keep_pages`, a later snapshot that names this one as `earlier` cleans only changed pages.
    """
    stage, sums = articles_stage(workspace, files, config)
    finished = workspace.finished(replace(stage, name="skipped")) and workspace.finished(stage)
    if finished and rules in (None, stored_language(finished.facts)):
        log.debug("articles: up to date")
        return finished
    is_fixed = rules is not None
    rules = rules or (None if workspace.rebuild else _rules_so_far(earlier or workspace, config))
    # A snapshot keeps the language of the one before.
    usual = rules.code if rules and (earlier or is_fixed) else None
    stage = replace(stage, version=rules.version if rules else RULES_VERSION)
    sources, outcomes = Sources(files, config), workspace.scratch()

    def build(staged: Folder) -> dict[str, Any]:
        earlier_pages = earlier / "pages" if earlier and earlier.manifest("pages") else None
        records = sources.judged(workspace.runner, workspace.scratch, earlier_pages, usual)
        code = records.language or "en"
        language = rules if rules and (is_fixed or rules.code == code) else Language.of(code)
        if not is_fixed:
            language = with_found_languages(language, records.language_counts, config)
        stored = records.rows.schema.remove(records.rows.schema.get_field_index(REASON))
        counts = _write_by_outcome(records.rows, stored, outcomes)
        n_articles = _require_articles(counts)
        openings = _openings(workspace.runner.read(staged, schemas.only(stored, "id", "title", "text")))
        sample = "\n".join(each["text"][:_SAMPLE_CHARACTERS].replace("\n", " ") for each in openings)
        warning = check_languages(language, sample, records.language_counts, config)
        skipped = {
            reason: workspace.runner.read(outcomes / f"{REASON}={reason}", stored) for reason in counts
        }
        companions = {"skipped": _skipped(skipped, keep_rows=bool(records.names))}
        for name, rows in (
            companions | ({"pages": records.pages} if keep_pages and records.pages else {})
        ).items():
            _publish(workspace, rows, replace(stage, name=name))
        return {
            "language": language.code,
            "text_rules": language.stored(),
            "articles": n_articles,
            "skipped": counts,
            "dropped_templates": records.dropped_templates,
            "warning": warning,
            "languages": records.language_counts,
            "inputs": list(dict.fromkeys(file.given for file in files)),
            "checksums": sums,
            "columns": records.names,
            "forms": records.forms,
            "source_column": records.source_column,
            "headings": records.headings,
            "types": stored_types(records.types),
            "formats": sorted({file.format.value for file in files}),
            "reused_pages": records.reused_pages,
            "example": max(openings, key=lambda each: (each["is_whole"], len(each["text"]))),
        }

    return workspace.ensure(stage, build, again=True, staged=outcomes / f"{REASON}={KEPT}")


def require_documents(articles: Manifest) -> None:
    """Topics come from how documents differ, so a few long texts want splitting."""
    example, count = articles.facts.get("example"), articles.facts["articles"]
    if not example or count >= _FEW_ARTICLES or articles.settings.get("split"):
        return
    remedy = "pass --split lines if each line is a text, or --split paragraphs"
    if count == 1 and ("\n" in example["text"] or len(example["text"]) > _SAMPLE_CHARACTERS):
        raise InputError(f"the input is one document, and topics need many; {remedy}")
    if not example["is_whole"] or example["text"].count("\n") >= 2 * _FEW_ARTICLES:
        log.warning("the input is only %d documents, and topics need many; %s", count, remedy)


def _rules_so_far(workspace: Workspace, config: InputConfig) -> Language | None:
    """None if the user now asks for another language, which may as well get the newest rules."""
    before = workspace.manifest("articles")
    rules = before and stored_language(before.facts)
    return (
        rules if rules and language_code(config.language or rules.code) == language_code(rules.code) else None
    )


def _write_by_outcome(judged: Rows, stored: pa.Schema, folder: Folder) -> dict[str, int]:
    """One job writes kept and skipped records to their own folders, and counts them."""
    counters = {f"{REASON}_{outcome}": outcome for outcome in _OUTCOMES}
    counted = judged.with_counts(**{name: has(REASON, outcome) for name, outcome in counters.items()})
    sums = counted.write(folder, stored, split_by=REASON)
    return {counters[name]: count for name, count in sorted(sums.items(), key=lambda each: -each[1]) if count}


def _require_articles(counts: dict[str, int]) -> int:
    """Takes them out of the counts."""
    if n_articles := counts.pop(KEPT, 0):
        return n_articles
    found = ", ".join(f"{count:,} {reason}" for reason, count in counts.items()) or "no records at all"
    remedy = "check the files, --text-column and --min-words"
    if Reason.SCANNED in counts:
        remedy = "a scanned PDF has only pictures, so give it a text layer, as OCRmyPDF does"
    raise InputError(f"no articles in the input ({found}); {remedy}")


def _openings(articles: Rows) -> list[dict[str, Any]]:
    def cut(batch: pa.RecordBatch) -> Columns:
        first = batch[:_SAMPLE_ARTICLES]
        opening = pc.utf8_slice_codeunits(first["text"], 0, _EXAMPLE_CHARACTERS)
        return columns_of(first) | {"text": opening, "is_whole": pc.equal(opening, first["text"])}

    openings = articles.map(cut, schemas.extended(articles.schema, is_whole=pa.bool_()))
    return list(openings.head(_SAMPLE_ARTICLES).to_pylist())


def _skipped(by_reason: dict[str, Rows], *, keep_rows: bool) -> Rows | None:
    """The rows of a user's table are kept whole, in `record`, so that `export` can give them back."""

    def with_reason(reason: str, batch: pa.RecordBatch) -> Columns:
        own = {"record": batch.to_struct_array()} if keep_rows else {}
        return {"id": batch["id"], "title": batch["title"], "reason": pa.repeat(reason, len(batch))} | own

    tables = []
    for reason, rows in by_reason.items():
        schema = schemas.extended(schemas.SKIPPED, **{"record": pa.struct(rows.schema)} if keep_rows else {})
        tables.append(
            (rows if keep_rows else rows.select("id", "title")).map(partial(with_reason, reason), schema)
        )
    return reduce(lambda first, second: first.union(second), tables) if tables else None


def _publish(workspace: Workspace, rows: Rows | None, stage: Stage) -> None:
    staged = workspace.scratch()
    if rows is None:
        staged.write_small(schemas.SKIPPED.empty_table(), schemas.SKIPPED)
    else:
        rows.write(staged, rows.schema)
    workspace.publish(staged, stage.manifest())
