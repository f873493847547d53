"""The default method: cover the words that set a side apart, from the documents most typical of them.

Steps 3 and 4. Scoring needs one document and the weights, and selection needs only the best
MAX_CANDIDATES sentences, so memory does not grow with the number of documents.
"""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparklda.analysis.compare.matrices import term_matrix, terms_in, vocabulary_of
from sparklda.analysis.compare.results import Pick
from sparklda.analysis.compare.selection import pick_greedily
from sparklda.analysis.compare.sentences import Fitness, Sentence
from sparklda.analysis.compare.terms import Terms
from sparklda.analysis.compare.weights import Weights
from sparklda.config.compare import CompareConfig
from sparklda.rows import Columns, Rows
from sparklda.store.best_articles import places_in

MAX_CANDIDATES = 10_000
_LENGTH_HANDICAP = 0.75
# A sentence gains nothing by being shorter than this, or one telling word would outscore a statement.
_SHORTEST_LENGTH = 10
# "I am following the United page." is a whole sentence, and says next to nothing.
_FEWEST_GOOD_TERMS, _ONE_TERM_SHARE = 4, 0.6
# What is left of a word's value each time the summary uses it.
_REPEAT_VALUE = 0.3


SCORED = pa.schema(
    {
        "key": pa.int64(),
        "id": pa.string(),
        "position": pa.int64(),
        "typicality": pa.float64(),
        "score": pa.float64(),
    }
)


class Candidate(NamedTuple):
    sentence: Sentence
    typicality: float  # Of its document.


def score_sentences(split: Rows, terms: Terms, weights: Weights) -> Rows:
    """SCORED: what each sentence with a term is worth as the first of a summary."""
    names = terms.names.to_pylist()
    value, spread = (
        np.array([each.get(name, 0.0) for name in names]) for each in (weights.value, weights.spread)
    )

    def scored(batch: pa.RecordBatch) -> Columns:
        _, by_sentence, by_document = terms.count(batch["words"])
        documents = pc.list_parent_indices(batch["keys"]).to_numpy()
        # Any document has words that the other side lacks; a typical one shares them with its own side.
        typicality = (by_document.sign() @ spread / np.maximum(np.diff(by_document.indptr), 1))[documents]
        columns = {
            "key": batch["keys"].flatten(),
            "id": batch["id"].take(documents),
            "position": places_in(documents),
            "typicality": typicality,
            "score": by_sentence.sign() @ value * _scale(batch["lengths"].flatten().to_numpy(), typicality),
        }
        return pa.record_batch(columns).filter(np.diff(by_sentence.indptr) > 0)

    return split.select("id", "words", "keys", "lengths").map(scored, SCORED)


def score_sentence(candidate: Candidate, weights: Weights) -> float:
    value = math.fsum(weights.value.get(term, 0.0) for term in set(candidate.sentence.terms))
    return value * float(_scale(candidate.sentence.n_words, candidate.typicality))


def _scale(n_words: np.ndarray | int, typicality: np.ndarray | float) -> np.ndarray:
    return np.asarray(typicality**2 / np.maximum(n_words, _SHORTEST_LENGTH) ** _LENGTH_HANDICAP)


def best_scored(*parts: pa.RecordBatch | pa.Table) -> pa.Table:
    """The best of the parts hold the best of the whole. Copies count once, or they could fill the list."""
    rows = pa.concat_tables(map(pa.table, parts))
    ordered = rows.sort_by([("score", "descending"), ("id", "ascending"), ("position", "ascending")])
    _, firsts = np.unique(ordered["key"].to_numpy(), return_index=True)
    return ordered.take(np.sort(firsts)[:MAX_CANDIDATES])


def select(candidates: Iterable[Candidate], weights: Weights, config: CompareConfig) -> tuple[Pick, ...]:
    """The summary. Of two candidates that are worth the same, the earlier is picked."""
    fit = [each for each in candidates if each.sentence.fitness]
    sentences = [_spare_if_thin(each.sentence, weights) for each in fit]
    return pick_greedily(sentences, _Coverage(fit, weights), config)


def _spare_if_thin(sentence: Sentence, weights: Weights) -> Sentence:
    """A few terms make a statement, unless only one of them sets the side apart."""
    values = [weights.value.get(term, 0.0) for term in set(sentence.terms)]
    is_thin = len(values) < _FEWEST_GOOD_TERMS and max(values, default=0) >= _ONE_TERM_SHARE * math.fsum(
        values
    )
    return sentence._replace(fitness=Fitness.SPARE) if is_thin else sentence


class _Coverage:
    def __init__(self, candidates: Sequence[Candidate], weights: Weights) -> None:
        term_sets = [sorted(set(candidate.sentence.terms)) for candidate in candidates]
        vocabulary = vocabulary_of(term_sets)
        self._holds = term_matrix(term_sets, vocabulary)
        self._values = np.array([weights.value.get(term, 0.0) for term in vocabulary], np.float64)
        lengths = np.array([each.sentence.n_words for each in candidates])
        self._scales = _scale(lengths, np.array([each.typicality for each in candidates]))

    def scores(self) -> np.ndarray:
        return np.asarray(self._scales * (self._holds @ self._values))

    def cover(self, index: int) -> None:
        self._values[terms_in(self._holds, index)] *= _REPEAT_VALUE
