"""The stages of one snapshot of `refresh`: those before the gate, and those after it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from sparklda.analysis.drift.changed_text import REMOVED_TEXT, compare_changed_text
from sparklda.analysis.sentiment.tables import SENTIMENT, ensure_sentiment
from sparklda.config import CompareConfig, Config
from sparklda.config.steering import AUTO
from sparklda.embeddings.stored import Meaning
from sparklda.errors import ConfigError, InputError
from sparklda.pipeline.compare import store_results
from sparklda.pipeline.ingest import ingest
from sparklda.pipeline.meaning import Choice, carried_meaning, refinement
from sparklda.pipeline.steering import carried, recorded_steering, train_afresh
from sparklda.pipeline.train import describe, encode
from sparklda.report.comparison import as_json, as_private, picks_by_set, with_origins
from sparklda.report.origins import Input
from sparklda.rows import Rows
from sparklda.sources.formats import InputFile
from sparklda.stages.changes import ensure_changes
from sparklda.stages.drift import ensure_drift
from sparklda.stages.model import ensure_model, model_stage
from sparklda.stages.text.common_words import ensure_common_words
from sparklda.stages.text.sentences import ensure_sentences
from sparklda.stages.text.summaries import summaries_to_sketch
from sparklda.store.manifest import Manifest
from sparklda.store.models import PublishedModel, StoredModel
from sparklda.store.privacy import is_private, named_columns
from sparklda.store.workspace import Workspace
from sparklda.training.kernels import loading_kernels, training_kernels
from sparklda.training.plan import CorpusSize, Plan, Trained


class Prepared(NamedTuple):
    sentences: Manifest
    corpus: Manifest
    changes: Manifest | None


def require_same_kind(earlier: Workspace, config: Config) -> None:
    model, corpus = config.model, config.corpus
    last = earlier.manifest(f"models/{model.name}")
    if last is None:
        raise ConfigError(f"the last snapshot has no model named {model.name}; pass its --name, or --fresh")
    had = last.settings | last.facts["text"]
    for key, value in (
        ("topics", had["topics"] if config.steering.topics == AUTO else model.topics),
        ("test_share", corpus.test_share),
        ("word_form", corpus.word_form),
    ):
        if had[key] != value:
            raise ConfigError(f"{key} is {value}, and the last snapshot has {had[key]}; use that, or --fresh")


def asks_for_more(snapshot: Workspace, config: Config) -> bool:
    """Whether the settings ask for a tone that it lacks, or for its topics without their embedder."""
    tone, model = snapshot.manifest(SENTIMENT), snapshot.manifest(f"models/{config.model.name}")
    has_tone = tone and config.sentiment.sentiment_model in (None, tone.settings["model"])
    is_otherwise = model and carried_meaning(model, config.meaning) != Meaning.of(model.settings)
    return bool((config.sentiment.is_wanted and not has_tone) or is_otherwise)


def prepare(
    workspace: Workspace, files: Sequence[InputFile], earlier: Workspace | None, config: Config
) -> Prepared:
    articles = ingest(workspace, files, config.input, keep_pages=True, earlier=earlier)
    if earlier and (language := earlier.require("articles").facts["language"]) != articles.facts["language"]:
        raise InputError(f"the last snapshot is in {language}, and this one is not; give it its own folder")
    with loading_kernels(training_kernels(config.model)):
        changes = ensure_changes(workspace, articles, earlier) if earlier else None
        ensure_sentiment(workspace, articles, config.sentiment, earlier)
        sentences = ensure_sentences(workspace, articles, earlier)
        corpus = encode(workspace, sentences, config.corpus)
        ensure_common_words(workspace, sentences, changes)
    return Prepared(sentences, corpus, changes)


def train(
    workspace: Workspace, prepared: Prepared, earlier: Workspace | None, config: Config, *, fresh: bool
) -> None:
    sentences, corpus, changes = prepared
    summaries = summaries_to_sketch(workspace, sentences, config.summary, earlier)
    if earlier and changes and not fresh:
        last = StoredModel.read(earlier / "models" / config.model.name)
        model = _carry_on(workspace, corpus, summaries, last, earlier, config)
        ensure_drift(workspace, model, last, changes, partial(_compare_text, workspace, earlier, changes))
    else:
        replaces = earlier / "models" / config.model.name if earlier else None
        model = train_afresh(workspace, corpus, summaries, config, replaces)
        for name in ("drift", "comparison"):
            workspace.remove(name)
    describe(workspace, model)


def _carry_on(
    workspace: Workspace,
    corpus: Manifest,
    summaries: Manifest | None,
    last: StoredModel,
    earlier: Workspace,
    config: Config,
) -> PublishedModel:
    passes = config.refresh.refresh_passes
    model, guides, meaning = carried(workspace, last, config)

    def from_last(training: Rows, plan: Plan, size: CorpusSize) -> Trained:
        from sparklda.training.warm_start import WarmStart, train_from

        start = WarmStart.of(last, earlier, workspace, config)
        return train_from(
            start, last.named, training, replace(plan, finish_passes=passes), size, workspace.scratch
        )

    stage = model_stage(
        corpus,
        summaries,
        model,
        carried_from=last.manifest.key,
        refresh_passes=passes,
        **recorded_steering(guides, meaning),
    )
    refine = refinement(workspace, stage, Choice(meaning), last, earlier)
    return ensure_model(
        workspace, stage, model, trainer=from_last, earlier=last, guides=guides, refine=refine
    )


def _compare_text(workspace: Workspace, earlier: Workspace, changes: Manifest) -> dict[str, Any] | None:
    compared = compare_changed_text(workspace, earlier, changes)
    if compared is None:
        return None
    private = is_private(workspace.root)
    origins = {
        name: Input(holder.read("articles")).origins(picks, named_columns(workspace.root))
        for name, picks in picks_by_set([] if private else [compared]).items()
        for holder in [earlier if name == REMOVED_TEXT else workspace]
    }
    store_results(workspace, [compared], origins, CompareConfig(), {}, private=private)
    return with_origins(compared, origins) | {"private": as_json(as_private(compared))}
