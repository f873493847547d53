"""phrases/: pairs of words that go together, such as battery life."""

from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparklda import schemas
from sparklda.config import CorpusConfig
from sparklda.files.folder import Folder
from sparklda.rows import Columns, Rows, columns_of
from sparklda.store.manifest import Manifest
from sparklda.store.split import training_sentences
from sparklda.store.text_rules import language_of, word_settings, workspace_rules
from sparklda.store.workspace import Stage, Workspace
from sparklda.text.terms import PHRASE_JOINER, TermRules, read_tokens

MOST_PHRASES = 50_000

_LEAST_COUNT = 10
_LEAST_NPMI = 0.5
# No word is empty, so this spelling can carry the number of tokens.
_ALL_TOKENS = ""
_COUNTS = pa.schema({"spelling": pa.string(), "count": pa.int64()})
_PAIRS = pa.schema({"phrase": pa.string(), "count": pa.int64(), "first": pa.string(), "second": pa.string()})


def ensure_phrases(workspace: Workspace, repeated: Manifest, config: CorpusConfig) -> Manifest:
    settings = word_settings(language_of(workspace).code, config)

    def build(staged: Folder) -> None:
        sentences = training_sentences(workspace, ["id", "words", "keys"], config.test_share)
        rules = workspace_rules(workspace, settings, [repeated.name])
        counts = count_words_and_pairs(sentences, rules)
        staged.write_small(choose_phrases(counts.hold(workspace.scratch)), schemas.PHRASES)

    return workspace.ensure(Stage("phrases", "finding phrases", 1, settings, [repeated]), build)


def count_words_and_pairs(training: Rows, rules: TermRules) -> Rows:
    """`spelling` and `count`, for those frequent enough to be, or to be in, a phrase."""
    by_batch = training.map(partial(_count_batch, rules), _COUNTS, in_python=rules.word_form != "plain")
    totals = by_batch.aggregate(["spelling"], {"count": "sum"})
    return totals.filter(lambda batch: pc.greater_equal(batch["count"], _LEAST_COUNT))


def _count_batch(rules: TermRules, batch: pa.RecordBatch) -> Columns:
    read = read_tokens(batch["words"], batch["keys"], rules)
    pairs, pair_at = read.pairs(read.pair_starts(read.is_content(rules)))
    words = np.bincount(read.tokens, minlength=len(read.spellings))
    counts = [words, np.bincount(pair_at), np.array([len(read.tokens)])]
    spellings = pa.concat_arrays([read.spellings, pairs, pa.array([_ALL_TOKENS])])
    return {"spelling": spellings, "count": np.concatenate(counts).astype(np.int64)}


def choose_phrases(counts: Rows) -> pa.Table:
    """Pairs by normalised pointwise mutual information (Bouma 2009)."""
    n_tokens = float(sum(counts.where("spelling", _ALL_TOKENS).collect()["count"].to_pylist()))

    def halved(batch: pa.RecordBatch) -> Columns:
        pairs = batch.filter(pc.equal(pc.count_substring(batch["spelling"], PHRASE_JOINER), 1))
        halves = pc.split_pattern(pairs["spelling"], PHRASE_JOINER).flatten()
        return {
            "phrase": pairs["spelling"],
            "count": pairs["count"],
            "first": halves[::2],
            "second": halves[1::2],
        }

    def scored(batch: pa.RecordBatch) -> Columns:
        both, first, second = (batch[name].to_numpy() for name in ("count", "first_count", "second_count"))
        return columns_of(batch) | {
            "npmi": np.log(n_tokens * both / first / second) / np.log(n_tokens / both)
        }

    pairs = counts.map(halved, _PAIRS)
    for half in ("first", "second"):
        pairs = pairs.join(counts.select(**{half: "spelling", f"{half}_count": "count"}), half, "inner")
    close = pairs.map(scored, schemas.PHRASES).filter(
        lambda batch: pc.greater_equal(batch["npmi"], _LEAST_NPMI)
    )
    return close.top(MOST_PHRASES, [("count", "descending"), ("phrase", "ascending")])
