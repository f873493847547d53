"""The tables that training by meaning adds to a model, from a bounded draw of the articles."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparklda import schemas
from sparklda.config.meaning import MOST_CLUSTERED
from sparklda.embeddings.stored import (
    Meaning,
    as_matrix,
    classifier_tables,
    read_classifier,
    with_zeros,
)
from sparklda.errors import InputError
from sparklda.files.folder import Folder
from sparklda.lda.documents import Documents
from sparklda.lda.topic_model import top_word_ids
from sparklda.rows import Columns, Rows
from sparklda.store.manifest import Manifest
from sparklda.store.models import MEANING_TABLES, StoredModel
from sparklda.store.text_rules import workspace_rules
from sparklda.store.workspace import Workspace
from sparklda.text.cues import read_cues, term_hashes
from sparklda.text.detection import languages_of
from sparklda.text.terms import TermRules
from sparklda.training.guides import Guide
from sparklda.training.meaning import Evidence, MeaningTrainer
from sparklda.training.plan import CorpusSize, Plan, Trained
from sparklda.training.vectors import column_vectors, first_drawn, rows_of, with_words

# Finding neighbours takes time in proportion to the square of these.
_LEAST_CLUSTERED, _CLUSTERED_A_TOPIC = 10_000, 50
_MOST_TOKENS = 1000
_WORDS_A_LANGUAGE = 10
_READ = pa.schema({"id": pa.string(), "cues": pa.list_(pa.int64()), "language": pa.string()})


def refine(
    workspace: Workspace,
    meaning: Meaning,
    made: Mapping[str, Manifest],
    earlier: StoredModel | None,
    words: Trained,
    guides: Mapping[int, Guide],
    training: Rows,
    plan: Plan,
    size: CorpusSize,
    staged: Folder,
) -> tuple[Trained, dict[str, Any]]:
    """The model, and its facts. `made` has the stages `embeddings` and `word_vectors`, or neither."""
    if "word_vectors" in made:
        word_vectors = (workspace / made["word_vectors"].name).read_small(schemas.WORD_VECTORS)
    else:
        word_vectors = earlier.tables["word_vectors"] if earlier else schemas.WORD_VECTORS.empty_table()
    count = max(_LEAST_CLUSTERED, _CLUSTERED_A_TOPIC * plan.n_topics, _count(meaning))
    drawn = first_drawn(_cut(with_words(training)), size.documents, min(count, MOST_CLUSTERED))
    evidence = _evidence(workspace, meaning, made, drawn, word_vectors)
    trainer = MeaningTrainer(evidence, words, guides)
    if earlier:
        same = [topic for topic, guide in guides.items() if earlier.guided.get(topic) == guide.name]
        labels, support = trainer.carried(read_classifier(earlier.tables, meaning), same), words.support
    else:
        labels, support = trainer.clustered(plan.seed, plan.threads)
    classifier = trainer.classifier(labels)
    trained = replace(trainer.finished(classifier, training, plan, size, workspace.scratch), support=support)
    for name, table in (classifier_tables(classifier) | {"word_vectors": word_vectors}).items():
        (staged / name).write_small(table, MEANING_TABLES[name])
    return trained, {
        "embedder": meaning.embedder,
        "embedded_texts": made["embeddings"].facts["texts"] if made else 0,
        "embed_seconds": sum(each.seconds for each in made.values()),
        "embed_core_seconds": sum(each.facts["core_seconds"] for each in made.values()),
        "words_by_language": _words_by_language(workspace, meaning, evidence, trained),
    }


def _count(meaning: Meaning) -> int:
    return meaning.embed if isinstance(meaning.embed, int) else 0


def _cut(training: Rows) -> Rows:
    return training.select("id", "word_ids").map(
        lambda batch: {"id": batch["id"], "word_ids": pc.list_slice(batch["word_ids"], 0, _MOST_TOKENS)},
        schemas.only(schemas.CORPUS, "id", "word_ids"),
    )


def _evidence(
    workspace: Workspace,
    meaning: Meaning,
    made: Mapping[str, Manifest],
    drawn: pa.Table,
    word_vectors: pa.Table,
) -> Evidence:
    vocabulary, ids = workspace.require("vocabulary"), drawn["id"].combine_chunks()
    rules = workspace_rules(workspace, vocabulary.settings, vocabulary.inputs)
    columns = ["id", "words", "keys", *(["prose"] if meaning.languages else [])]
    sentences = workspace.read("sentences", schemas.SENTENCES, columns)
    sentences = sentences.filter(lambda batch: pc.is_in(batch["id"], ids))
    read = rows_of(sentences.map(partial(_read, rules, meaning.languages), _READ), drawn["id"])
    cues = read["cues"].combine_chunks()
    vectors = _vectors(workspace, meaning, made, drawn["id"])
    terms = (workspace / "vocabulary").read_small(schemas.VOCABULARY, ["term"])["term"]
    told = pc.index_in(read["language"], pa.array(meaning.languages, pa.string()))
    return Evidence(
        documents=Documents.from_arrow(drawn["word_ids"]),
        cues=Documents(cues.values.to_numpy(), cues.offsets.to_numpy()),
        vectors=vectors,
        word_vectors=as_matrix(word_vectors["vector"]) if len(word_vectors) else vectors[:0],
        term_hashes=term_hashes(terms.to_pylist()),
        languages=told.fill_null(0).to_numpy() if meaning.languages else None,
        is_for_every_text=meaning.is_for_every_text,
    )


def _read(rules: TermRules, languages: tuple[str, ...], sentences: pa.RecordBatch) -> Columns:
    told = languages_of(sentences["prose"].to_pylist(), languages) if languages else pa.nulls(len(sentences))
    cues = read_cues(sentences["words"], sentences["keys"], rules)
    return {"id": sentences["id"], "cues": cues.to_arrow(), "language": told}


def _vectors(
    workspace: Workspace, meaning: Meaning, made: Mapping[str, Manifest], ids: pa.ChunkedArray
) -> np.ndarray:
    """Zeros for an article that has none. A model that goes on from its cues needs none at all."""
    if meaning.column:
        rows = column_vectors(workspace, meaning.column)
    elif made:
        rows = workspace.read(made["embeddings"].name, schemas.EMBEDDINGS)
    else:
        return np.zeros((len(ids), 1), np.float32)
    lists = rows_of(rows, ids)["vector"]
    if not (known := as_matrix(lists.drop_null())).any():
        raise InputError("no training article has a vector; pass --embeddings none to train on words")
    return with_zeros(lists, known.shape[1])


def _words_by_language(
    workspace: Workspace, meaning: Meaning, evidence: Evidence, trained: Trained
) -> list[dict[str, list[str]]]:
    """By topic. A word's count is shared among the languages as its uses are, so a name is in each."""
    if evidence.languages is None:
        return []
    words = (workspace / "vocabulary").read_small(schemas.VOCABULARY, ["word"])["word"].to_pylist()
    uses = np.zeros((len(meaning.languages), len(words)), np.float32)
    np.add.at(uses, (evidence.languages[evidence.documents.owners], evidence.documents.word_ids), 1)
    found: list[dict[str, list[str]]] = [{} for _ in trained.counts.alpha]
    for code, shares in zip(meaning.languages, uses / np.maximum(uses.sum(axis=0), 1), strict=True):
        counts = trained.counts.word_topic.T * shares
        for topic, best in enumerate(top_word_ids(counts, _WORDS_A_LANGUAGE)):
            found[topic][code] = [words[word] for word in best if counts[topic, word] >= 1]
    return found
