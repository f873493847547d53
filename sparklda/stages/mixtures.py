"""mixtures/: each article's mixture of topics, for a model's own articles or for new ones."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from sparklda import schemas
from sparklda.embeddings.stored import Meaning, with_zeros
from sparklda.files.folder import Folder
from sparklda.lda.topic_model import MOST_EXACT_TOPICS
from sparklda.progress import log
from sparklda.rows import Columns, Rows, columns_of, has
from sparklda.sources.records import WITHOUT_TEXT
from sparklda.store.manifest import Manifest, fingerprint
from sparklda.store.models import PublishedModel, StoredModel
from sparklda.store.split import without_copies
from sparklda.store.workspace import Stage, Workspace
from sparklda.text.text_model import TextModel, TextReader
from sparklda.training import sparse_mixtures
from sparklda.training.memory import require_memory_to_infer
from sparklda.training.vectors import column_vectors, embeddings_name, stored_column

_TEXTS = schemas.only(schemas.ARTICLES, "id", "text")
_WORD_IDS = schemas.only(schemas.CORPUS, "id", "word_ids")
_MARKED = schemas.extended(schemas.MIXTURES, is_unlike_corpus=pa.bool_())
_NAMED = schemas.extended(schemas.MIXTURES, topic_name=pa.string(), is_unlike_corpus=pa.bool_())


def ensure_mixtures(workspace: Workspace, model: PublishedModel) -> Manifest:
    def build(staged: Folder) -> dict[str, bool]:
        rows = infer_own_mixtures(workspace, model)
        if is_sparse := model.manifest.settings["topics"] > MOST_EXACT_TOPICS:
            rows = rows.map(sparse_mixtures.with_sparse, sparse_mixtures.STORED)
        rows.write(staged, rows.schema)
        return {"is_sparse": is_sparse}

    stage = Stage(f"{model.manifest.name}/mixtures", "inferring mixtures", 1, {}, [model.manifest])
    return workspace.ensure(stage, build)


def own_mixtures(
    workspace: Workspace, model: PublishedModel, *, keep: bool = True, copies: bool = True
) -> Rows:
    """The stored ones. If there are none they are inferred, and with `keep` stored where that is possible.

    Without `copies`, a group of near copies has only its original's.
    """

    def wanted(rows: Rows) -> Rows:
        return rows if copies else without_copies(workspace, rows)

    if (stored := workspace.manifest(f"{model.manifest.name}/mixtures")) is None:
        if not (keep and workspace.is_writable):
            return wanted(infer_own_mixtures(workspace, model))
        stored = ensure_mixtures(workspace, model)
    if not stored.facts.get("is_sparse"):
        return wanted(workspace.read(stored.name, schemas.MIXTURES))
    dense = partial(sparse_mixtures.with_dense, model.manifest.settings["topics"])
    return wanted(workspace.read(stored.name, sparse_mixtures.SCANNED)).map(dense, schemas.MIXTURES)


def infer_own_mixtures(workspace: Workspace, model: PublishedModel) -> Rows:
    text_model, meaning = model.stored.text_model, Meaning.of(model.manifest.settings)
    if meaning is None:
        return infer_mixtures(own_word_ids(workspace, model), text_model)
    if not workspace.is_current(model.manifest, only=["corpus"]):
        return _infer_from_articles(workspace, workspace.read("articles", _TEXTS), model.stored)
    sentences = workspace.read("sentences", schemas.SENTENCES)
    if meaning.column:
        sentences = sentences.join(
            column_vectors(workspace, meaning.column, text_model.dimensions), "id", "left"
        )
    elif meaning.is_for_every_text and workspace.manifest(name := embeddings_name(meaning)):
        sentences = sentences.join(workspace.read(name, schemas.EMBEDDINGS), "id", "left")
        text_model = replace(text_model, embedder=None)
    return infer_from_text(sentences, text_model)


def own_word_ids(workspace: Workspace, model: PublishedModel) -> Rows:
    if workspace.is_current(model.manifest, only=["corpus"]):
        return workspace.read("corpus", _WORD_IDS)
    # The corpus has another vocabulary by now, so the model reads the articles by its own.
    return word_ids_from_text(workspace, model.stored)


def word_ids_from_text(workspace: Workspace, model: StoredModel) -> Rows:
    return _word_ids(workspace.read("articles", _TEXTS), model.text_model.reader)


def ensure_new_mixtures(workspace: Workspace, articles: Manifest, model: StoredModel) -> Manifest:
    """For articles that the model was not trained on. A record without text keeps its row."""

    def build(staged: Folder) -> dict[str, Any]:
        texts = workspace.read("articles", _TEXTS)
        if set(WITHOUT_TEXT) & articles.facts["skipped"].keys():
            hollow = workspace.read("skipped", schemas.SKIPPED).where("reason", *WITHOUT_TEXT)
            texts = texts.union(
                hollow.map(lambda batch: {"id": batch["id"], "text": [""] * len(batch)}, _TEXTS)
            )
        names = model.topic_names()
        named = _infer_from_articles(workspace, texts, model, marked=True).map(
            lambda batch: columns_of(batch) | {"topic_name": names_of(batch["top_topic"], names)}, _NAMED
        )
        counts = {status: has("status", status) for status in ("ok", "empty")}
        counted = named.with_counts(**counts, unlike=lambda batch: batch[schemas.IS_UNLIKE].fill_null(False))
        return counted.write(staged, _NAMED)

    given = sorted((uid, name) for uid, each in model.names.items() if (name := each.name or each.llm_name))
    settings = {"model": model.manifest.key} | ({"names": fingerprint(given)} if given else {})
    return workspace.ensure(Stage("mixtures", "inferring mixtures", 1, settings, [articles]), build)


def names_of(topics: pa.Array, names: pa.Array) -> pa.Array:
    """Null for the top topic of an article without words."""
    return names.take(pc.if_else(pc.less(topics, 0), None, topics))


def _infer_from_articles(
    workspace: Workspace, texts: Rows, model: StoredModel, *, marked: bool = False
) -> Rows:
    """With their own vectors, if the model was trained on a column of them and they have that column."""
    meaning = Meaning.of(model.manifest.settings)
    if meaning and meaning.column and stored_column(workspace, meaning.column):
        texts = texts.join(
            column_vectors(workspace, meaning.column, model.text_model.dimensions), "id", "left"
        )
    elif meaning and meaning.column:
        log.warning(
            "these texts lack the column %r, so their words alone decide their topics", meaning.column
        )
    return infer_from_text(texts, model.text_model, marked=marked)


def infer_from_text(articles: Rows, model: TextModel, *, marked: bool = False) -> Rows:
    """They have `text` or the columns of sentences/, and may have a `vector`. `marked` adds IS_UNLIKE."""
    if model.classifier is None and not marked:
        return infer_mixtures(_word_ids(articles, model.reader), model)
    require_memory_to_infer(articles.runner.memory(), *model.topics.probabilities.shape)

    def infer(batch: pa.RecordBatch) -> Iterator[Columns]:
        columns = columns_of(batch)
        vectors = with_zeros(batch["vector"], model.dimensions or 0) if "vector" in columns else None
        marks = {schemas.IS_UNLIKE: model.is_unlike(columns)} if marked else {}
        return _beside({"id": batch["id"]} | marks, model.split_batches(columns, vectors))

    return (_split(articles, model.reader) if "text" in articles.schema.names else articles).map(
        infer, _MARKED if marked else schemas.MIXTURES
    )


def _split(articles: Rows, reader: TextReader) -> Rows:
    others = [field for field in articles.schema if field.name not in _TEXTS.names]
    schema = pa.schema([*schemas.SENTENCES, *others])
    return articles.map(
        lambda batch: columns_of(batch) | reader.split(batch["text"].to_pylist()), schema, in_python=True
    )


def _beside(whole: dict[str, pa.Array], batches: Iterator[dict[str, pa.Array]]) -> Iterator[Columns]:
    first = 0
    for columns in batches:
        size = len(columns["status"])
        yield {name: values.slice(first, size) for name, values in whole.items()} | columns
        first += size


def _word_ids(articles: Rows, reader: TextReader) -> Rows:
    def encode(batch: pa.RecordBatch) -> Columns:
        return {"id": batch["id"], "word_ids": reader.word_ids_of_prose(batch["text"].to_pylist())}

    return articles.map(encode, _WORD_IDS, in_python=True)


def infer_mixtures(corpus: Rows, model: TextModel) -> Rows:
    require_memory_to_infer(corpus.runner.memory(), *model.topics.probabilities.shape)
    return corpus.map(
        lambda batch: _beside({"id": batch["id"]}, model.mixture_batches(batch["word_ids"])), schemas.MIXTURES
    )
