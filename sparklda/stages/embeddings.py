"""embeddings/ and word_vectors/: what the embedder makes of some or all articles, and of the commonest words.

On Spark it runs in an Arrow UDF, which brings the model's weights with it.
"""

import re
import time
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from sparklda import schemas
from sparklda.config.meaning import ALL, MOST_CLUSTERED
from sparklda.embeddings import Embedder, embed_side_by_side, load_embedder
from sparklda.embeddings.embedder import MOST_TOKENS
from sparklda.embeddings.stored import Meaning, as_lists
from sparklda.files.folder import Folder
from sparklda.lda.documents import Documents
from sparklda.progress import log
from sparklda.rows import Columns, Rows, columns_of
from sparklda.store.manifest import Manifest, fingerprint
from sparklda.store.snapshots import by_article
from sparklda.store.split import training_corpus
from sparklda.store.text_rules import workspace_rules
from sparklda.store.workspace import Stage, Workspace
from sparklda.text.cues import openings
from sparklda.text.terms import PHRASE_JOINER, TermRules
from sparklda.training.vectors import embeddings_name, first_drawn, rows_of, with_words

# What the default embeds: five to nine core seconds of texts, and under two of words.
_BUDGET_TOKENS, _MOST_TEXTS, _WORDS = 40_000, 6000, 1500
_CHARACTERS_A_TOKEN = 4.2
# Where articles have more words than this, each is embedded as a summary of so many keywords. The budget then
# reaches several times as many articles, and no greeting or header takes it up.
_LONG_TOKENS, _KEYWORDS = 25, 12
_TEXTS_A_BATCH = 4096
_TEXTS = schemas.only(schemas.ARTICLES, "id", "text")
_TIMED = schemas.extended(schemas.EMBEDDINGS, core_microseconds=pa.int64())
_SPLIT = ["id", "prose", "spans", "keys"]


def ensure_embeddings(
    workspace: Workspace, corpus: Manifest, meaning: Meaning, earlier: Workspace | None = None
) -> Manifest:
    """With `--embed all`, unchanged articles keep the vectors that they had in the `earlier` snapshot."""
    name, is_all = str(meaning.embedder), meaning.embed == ALL
    inputs = [workspace.require("repeated")] if is_all else [corpus]
    settings = {"embedder": name, "embed": meaning.embed}
    label = "embedding every text" if is_all else "embedding a sample of the texts"
    stage = Stage(embeddings_name(meaning), label, 1, settings, inputs)

    def build(staged: Folder) -> dict[str, Any]:
        vocabulary, embedder = workspace.require("vocabulary"), load_embedder(name)
        rules = workspace_rules(workspace, vocabulary.settings, vocabulary.inputs)
        if is_all:
            reads_alike = earlier and _repeated_keys(earlier) == _repeated_keys(workspace)
            texts = workspace.read("sentences", schemas.SENTENCES, _SPLIT).map(
                partial(_openings, rules), _TEXTS
            )
            embed = partial(_embedded, embedder)
            rows = by_article(texts, embed, stage, workspace, earlier if reads_alike else None)
        else:
            rows = _embedded(embedder, workspace.runner.rows(_sample(workspace, corpus, rules, meaning)))
        counted = rows.with_counts(
            texts=lambda batch: np.ones(len(batch)), microseconds=lambda batch: batch["core_microseconds"]
        )
        sums = counted.write(staged, _TIMED)
        return {"texts": sums["texts"], "core_seconds": sums["microseconds"] / 1e6}

    return workspace.ensure(stage, build)


def ensure_word_vectors(workspace: Workspace, embedder: str) -> Manifest:
    def build(staged: Folder) -> dict[str, Any]:
        words = (workspace / "vocabulary").read_small(schemas.VOCABULARY, ["word"])["word"][:_WORDS]
        texts = [word.replace(PHRASE_JOINER, " ") for word in words.to_pylist()]
        started = time.process_time()
        vectors = embed_side_by_side(load_embedder(embedder), texts, workspace.runner.task_threads)
        staged.write_small(pa.table({"word": words, "vector": as_lists(vectors)}), schemas.WORD_VECTORS)
        return {"core_seconds": time.process_time() - started}

    name, vocabulary = f"word_vectors/setting={fingerprint(embedder)}", workspace.require("vocabulary")
    stage = Stage(name, "embedding the commonest words", 1, {"embedder": embedder}, [vocabulary])
    return workspace.ensure(stage, build)


def _repeated_keys(workspace: Workspace) -> set[int]:
    return set((workspace / "repeated").read_small(schemas.REPEATED, ["key"])["key"].to_pylist())


def _openings(rules: TermRules, sentences: pa.RecordBatch) -> Columns:
    return {"id": sentences["id"], "text": openings(columns_of(sentences), rules)}


def _embedded(embedder: Embedder, texts: Rows) -> Rows:
    """One task on each executor loads the model, and runs it on all its cores."""
    tasks, threads = texts.runner.wide_tasks, texts.runner.task_threads

    def embed(batch: pa.RecordBatch) -> Iterator[Columns]:
        for first in range(0, len(batch), _TEXTS_A_BATCH):
            some, started = batch[first : first + _TEXTS_A_BATCH], time.process_time()
            vectors = embed_side_by_side(embedder, some["text"].to_pylist(), threads)
            each = np.full(len(some), round(1e6 * (time.process_time() - started) / len(some)))
            yield {"id": some["id"], "vector": as_lists(vectors), "core_microseconds": each}

    return texts.gather(tasks, after_shuffle=True).widened(tasks).map(embed, _TIMED)


def _sample(workspace: Workspace, corpus: Manifest, rules: TermRules, meaning: Meaning) -> pa.Table:
    """The `id` and the `text` to embed of the first training articles drawn. Copies are left out."""
    n_articles = corpus.facts["train_articles"]
    count = min(int(meaning.embed or _MOST_TEXTS), MOST_CLUSTERED)
    if meaning.embed and count < min(int(meaning.embed), n_articles):
        log.warning("a sample is at most %s texts; --embed all takes every one", f"{MOST_CLUSTERED:,}")
    drawn = first_drawn(with_words(training_corpus(workspace, ["id", "word_ids"])), n_articles, count)
    if corpus.facts["train_tokens"] > _LONG_TOKENS * n_articles:
        vocabulary = (workspace / "vocabulary").read_small(schemas.VOCABULARY)
        texts = _keywords(Documents.from_arrow(drawn["word_ids"]), vocabulary, n_articles)
    else:
        split = workspace.read("sentences", schemas.SENTENCES, _SPLIT)
        texts = _without(rules.own_stop_words, openings(columns_of(rows_of(split, drawn["id"])), rules))
    firsts = sorted({text: row for row, text in reversed(list(enumerate(texts))) if text.strip()}.values())
    if meaning.embed is None:
        tokens = np.array([min(len(texts[row]) / _CHARACTERS_A_TOKEN + 2, MOST_TOKENS) for row in firsts])
        firsts = firsts[: tokens.cumsum().searchsorted(_BUDGET_TOKENS)]
    return pa.table({"id": drawn["id"], "text": pa.array(texts, pa.string())}).take(np.array(firsts, int))


def _keywords(documents: Documents, vocabulary: pa.Table, n_articles: int) -> list[str]:
    """Each document's words of highest TF-IDF."""
    words = [word.replace(PHRASE_JOINER, " ") for word in vocabulary["word"].to_pylist()]
    rarity = 1 + np.log(n_articles / vocabulary["documents"].to_numpy())

    def of_document(word_ids: np.ndarray) -> str:
        distinct, counts = np.unique(word_ids, return_counts=True)
        best = np.argsort(-(1 + np.log(counts)) * rarity[distinct], kind="stable")[:_KEYWORDS]
        return " ".join(words[each] for each in distinct[best])

    return list(map(of_document, np.split(documents.word_ids, documents.offsets[1:-1])))


def _without(words: frozenset[str], texts: Sequence[str]) -> list[str]:
    return [re.sub(r"\w+", lambda word: "" if word[0].lower() in words else word[0], text) for text in texts]
