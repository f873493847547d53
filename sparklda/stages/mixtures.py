"""mixtures/: each article's mixture of topics, for a model's own articles or for new ones."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from sparklda import schemas
from sparklda.files.folder import Folder
from sparklda.rows import Columns, Rows, columns_of, has
from sparklda.sources.records import WITHOUT_TEXT
from sparklda.store.manifest import Manifest, fingerprint
from sparklda.store.models import PublishedModel, StoredModel
from sparklda.store.workspace import Stage, Workspace
from sparklda.text.text_model import TextModel, TextReader
from sparklda.training.memory import require_memory_to_infer

_TEXTS = schemas.only(schemas.ARTICLES, "id", "text")
_WORD_IDS = schemas.only(schemas.CORPUS, "id", "word_ids")
_NAMED = schemas.extended(schemas.MIXTURES, topic_name=pa.string())


def ensure_mixtures(workspace: Workspace, model: PublishedModel) -> Manifest:
    def build(staged: Folder) -> None:
        infer_own_mixtures(workspace, model).write(staged, schemas.MIXTURES)

    stage = Stage(f"{model.manifest.name}/mixtures", "inferring mixtures", 1, {}, [model.manifest])
    return workspace.ensure(stage, build)


def own_mixtures(workspace: Workspace, model: PublishedModel, *, keep: bool = True) -> Rows:
    """The stored ones. If there are none they are inferred, and with `keep` stored where that is possible."""
    name = f"{model.manifest.name}/mixtures"
    if not workspace.manifest(name):
        if not (keep and workspace.is_writable):
            return infer_own_mixtures(workspace, model)
        ensure_mixtures(workspace, model)
    return workspace.read(name, schemas.MIXTURES)


def infer_own_mixtures(workspace: Workspace, model: PublishedModel) -> Rows:
    return infer_mixtures(own_word_ids(workspace, model), model.stored.text_model)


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
        named = infer_from_text(texts, model.text_model).map(
            lambda batch: columns_of(batch) | {"topic_name": names_of(batch["top_topic"], names)}, _NAMED
        )
        return named.with_counts(ok=has("status", "ok"), empty=has("status", "empty")).write(staged, _NAMED)

    given = sorted((uid, naming.name) for uid, naming in model.names.items() if naming.name)
    settings = {"model": model.manifest.key} | ({"names": fingerprint(given)} if given else {})
    return workspace.ensure(Stage("mixtures", "inferring mixtures", 1, settings, [articles]), build)


def names_of(topics: pa.Array, names: pa.Array) -> pa.Array:
    """Null for the top topic of an article without words."""
    return names.take(pc.if_else(pc.less(topics, 0), None, topics))


def infer_from_text(articles: Rows, model: TextModel) -> Rows:
    return infer_mixtures(_word_ids(articles, model.reader), model)


def _word_ids(articles: Rows, reader: TextReader) -> Rows:
    def encode(batch: pa.RecordBatch) -> Columns:
        return {"id": batch["id"], "word_ids": reader.word_ids_of_prose(batch["text"].to_pylist())}

    return articles.map(encode, _WORD_IDS, in_python=True)


def infer_mixtures(corpus: Rows, model: TextModel) -> Rows:
    require_memory_to_infer(corpus.runner.memory(), *model.topics.probabilities.shape)

    def infer(batch: pa.RecordBatch) -> Iterator[Columns]:
        first = 0
        for columns in model.mixture_batches(batch["word_ids"]):
            yield {"id": batch["id"].slice(first, size := len(columns["status"]))} | columns
            first += size

    return corpus.map(infer, schemas.MIXTURES)
