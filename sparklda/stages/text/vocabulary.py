"""vocabulary/: the terms of the training text that a model counts."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparklda import schemas
from sparklda.config import CorpusConfig, recorded
from sparklda.errors import InputError
from sparklda.files.folder import Folder
from sparklda.rows import Columns, Merge, Rows
from sparklda.store.manifest import Manifest
from sparklda.store.split import training_sentences
from sparklda.store.text_rules import language_of, word_settings, workspace_rules
from sparklda.store.workspace import Stage, Workspace
from sparklda.text.terms import TermRules, read_terms

_TINY_CORPUS, _SMALL_CORPUS = 20, 500
_MOST_TOO_COMMON = 5000
# `with_copies` also counts the copies of each article, so that a template keeps its words and gets a topic.
_COUNTS = schemas.extended(
    schemas.only(schemas.VOCABULARY, "term", "word", "count", "documents"), with_copies=pa.int64()
)
_SUMS: dict[str, Merge] = {"count": "sum", "documents": "sum", "with_copies": "sum"}


def ensure_vocabulary(
    workspace: Workspace, rule_tables: Sequence[Manifest], config: CorpusConfig
) -> Manifest:
    """`rule_tables` are repeated/ and, if asked for, phrases/."""
    settings = (
        recorded(config) | word_settings(language_of(workspace).code, config) | {"phrases": config.phrases}
    )

    def training(*columns: str) -> Rows:
        return training_sentences(workspace, columns, config.test_share)

    def build(staged: Folder) -> dict[str, Any]:
        if (n_training := training("id").count()) == 0:
            raise InputError(
                "there are too few articles to hold any out: all fell in the test share; pass --test-share 0"
            )
        rules = workspace_rules(workspace, settings, [table.name for table in rule_tables])
        limits = with_frequency_limits(config, n_training)
        terms = count_terms(training("id", "words", "keys"), rules)
        table, too_common = choose_vocabulary(terms, rules, limits, n_training)
        if len(table) < 2:
            raise InputError(
                f"fewer than 2 words are in at least {limits.min_df} and at most {limits.max_df:.0%} of the "
                f"{n_training:,} training articles; lower --min-df, raise --max-df, or add text"
            )
        staged.write_small(table.append_column("word_id", [np.arange(len(table))]), schemas.VOCABULARY)
        return {
            "words": len(table),
            "min_df": limits.min_df,
            "max_df": limits.max_df,
            "too_common": too_common,
        }

    return workspace.ensure(Stage("vocabulary", "counting words", 1, settings, rule_tables), build)


def with_frequency_limits(config: CorpusConfig, n_training: int) -> CorpusConfig:
    """The usual limits would leave a handful of articles no words at all."""
    is_tiny = n_training < _TINY_CORPUS
    min_df = 1 if is_tiny else 2 if n_training < _SMALL_CORPUS else 5
    return replace(config, min_df=config.min_df or min_df, max_df=config.max_df or (1.0 if is_tiny else 0.5))


def count_terms(training: Rows, rules: TermRules) -> Rows:
    """A row a term. Its `word` is its commonest spelling."""
    is_plain = rules.word_form == "plain"
    by_batch = training.map(partial(_count_batch, rules), _COUNTS, in_python=not is_plain)
    if not rules.shows_spellings:
        return by_batch.aggregate(["term"], _SUMS).select("term", *_SUMS, word="term")
    return by_batch.aggregate(["term", "word"], _SUMS).map_groups("term", _by_commonest_spelling, _COUNTS)


def _count_batch(rules: TermRules, batch: pa.RecordBatch) -> Columns:
    read = read_terms(batch["words"], batch["keys"], rules)
    terms = read.terms(rules)
    # A term's articles are booked to its first spelling, so that summing by term counts each once.
    first_spelling = pc.index_in(terms, terms).to_numpy()
    owners = np.repeat(np.arange(len(batch)), np.diff(read.sentence_offsets[read.article_offsets]))
    uses = np.sort(owners * len(terms) + first_spelling[read.tokens])
    users, used_terms = np.divmod(uses[np.diff(uses, prepend=-1) > 0], max(len(terms), 1))
    documents = np.bincount(used_terms, minlength=len(terms))
    with_copies = np.bincount(used_terms, batch["stands_for"].to_numpy()[users], len(terms)).astype(np.int64)
    counts = np.bincount(read.tokens, minlength=len(terms))
    used = np.flatnonzero(counts + documents)
    return {
        "term": terms.take(used),
        "word": read.spellings.take(used),
        "count": counts[used],
        "documents": documents[used],
        "with_copies": with_copies[used],
    }


def _by_commonest_spelling(spellings: pa.RecordBatch) -> Columns:
    ordered = pa.table(spellings).sort_by([("count", "descending"), ("word", "ascending")])
    terms = ordered.group_by("term", use_threads=False).aggregate([("word", "first"), *_SUMS.items()])
    return terms.rename_columns({"word_first": "word"} | {f"{name}_sum": name for name in _SUMS})


def choose_vocabulary(
    terms: Rows, rules: TermRules, limits: CorpusConfig, n_training: int
) -> tuple[pa.Table, list[str]]:
    """At most max_words rows, most frequent first, ties by word; and the commonest terms past max_df."""
    most = round((limits.max_df or 1) * n_training, 6)
    kept = pa.array([own.term(word) for own in rules.by_language for word in own.kept], pa.string())
    frequent = terms.filter(
        lambda batch: pc.or_(batch["with_copies"].to_numpy() >= limits.min_df, pc.is_in(batch["term"], kept))
    )
    room = _MOST_TOO_COMMON
    while True:
        top = frequent.top(limits.max_words + room, [("count", "descending"), ("word", "ascending")])
        is_common = (top["documents"].to_numpy() > most) & ~np.asarray(pc.is_in(top["term"], kept))
        if is_common.sum() <= room:
            too_common = top["term"].filter(is_common)[:_MOST_TOO_COMMON]
            return top.filter(~is_common)[: limits.max_words], too_common.to_pylist()
        room *= 10
