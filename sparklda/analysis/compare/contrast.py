"""The default method: cover the words that set a side apart, from the documents most typical of them.

Steps 3 and 4. Scoring needs one document and the weights, and selection needs only the best
MAX_CANDIDATES sentences, so memory does not grow with the number of documents.
"""

import heapq
import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from sparklda.analysis.compare.matrices import term_matrix, vocabulary_of
from sparklda.analysis.compare.results import Pick
from sparklda.analysis.compare.selection import pick_greedily
from sparklda.analysis.compare.sentences import Fitness, Sentence
from sparklda.analysis.compare.weights import Weights
from sparklda.config.compare import CompareConfig

MAX_CANDIDATES = 5000
_LENGTH_HANDICAP = 0.75
# A sentence gains nothing by being shorter than this, or one telling word would outscore a statement.
_SHORTEST_LENGTH = 10
# "I am following the United page." is a whole sentence, and says next to nothing.
_FEWEST_GOOD_TERMS, _ONE_TERM_SHARE = 4, 0.6
# What is left of a word's value each time the summary uses it.
_REPEAT_VALUE = 0.3


class Candidate(NamedTuple):
    sentence: Sentence
    typicality: float  # Of its document.
    score: float


def score_document(sentences: Sequence[Sentence], weights: Weights) -> list[Candidate]:
    """A candidate for each sentence of one document that may be picked."""
    typicality = document_typicality(sentences, weights)
    return [
        Candidate(
            _spare_if_thin(sentence, weights), typicality, score_sentence(sentence, typicality, weights)
        )
        for sentence in sentences
        if sentence.fitness
    ]


def _spare_if_thin(sentence: Sentence, weights: Weights) -> Sentence:
    """A few terms make a statement, unless only one of them sets the side apart."""
    values = [weights.value.get(term, 0.0) for term in set(sentence.terms)]
    is_thin = len(values) < _FEWEST_GOOD_TERMS and max(values, default=0) >= _ONE_TERM_SHARE * math.fsum(
        values
    )
    return sentence._replace(fitness=Fitness.SPARE) if is_thin else sentence


def document_typicality(sentences: Sequence[Sentence], weights: Weights) -> float:
    """Any document has words that the other side lacks; a typical one shares them with its own side."""
    terms = {term for sentence in sentences for term in sentence.terms}
    return math.fsum(weights.spread.get(term, 0.0) for term in terms) / max(len(terms), 1)


def score_sentence(sentence: Sentence, typicality: float, weights: Weights) -> float:
    """What the sentence is worth as the first of a summary."""
    value = math.fsum(weights.value.get(term, 0.0) for term in set(sentence.terms))
    return value * _scale(sentence, typicality)


def _scale(sentence: Sentence, typicality: float) -> float:
    return typicality**2 / math.pow(max(sentence.n_words, _SHORTEST_LENGTH), _LENGTH_HANDICAP)


def best_candidates(candidates: Iterable[Candidate]) -> list[Candidate]:
    """The best of the parts hold the best of the whole. Copies count once, or they could fill the list."""
    best: list[Candidate] = []
    for candidate in candidates:
        best.append(candidate)
        if len(best) >= 4 * MAX_CANDIDATES:
            best = _shortlist(best)
    return _shortlist(best)


def _shortlist(candidates: list[Candidate]) -> list[Candidate]:
    worst_first = sorted(candidates, key=_rank, reverse=True)
    best_copies = {candidate.sentence.key: candidate for candidate in worst_first}
    return heapq.nsmallest(MAX_CANDIDATES, best_copies.values(), key=_rank)


def _rank(candidate: Candidate) -> tuple[int, float, str, int]:
    sentence = candidate.sentence
    return -sentence.fitness, -candidate.score, sentence.document, sentence.position


def select(candidates: Iterable[Candidate], weights: Weights, config: CompareConfig) -> tuple[Pick, ...]:
    """The summary. The order of the candidates does not matter."""
    best = best_candidates(candidates)
    return pick_greedily([candidate.sentence for candidate in best], _Coverage(best, weights), config)


class _Coverage:
    def __init__(self, candidates: Sequence[Candidate], weights: Weights) -> None:
        term_sets = [sorted(set(candidate.sentence.terms)) for candidate in candidates]
        vocabulary = vocabulary_of(term_sets)
        self._holds = term_matrix(term_sets, vocabulary)
        self._values = np.array([weights.value.get(term, 0.0) for term in vocabulary], np.float64)
        self._scales = np.array([_scale(each.sentence, each.typicality) for each in candidates])

    def scores(self) -> np.ndarray:
        return np.asarray(self._scales * (self._holds @ self._values))

    def cover(self, index: int) -> None:
        self._values[self._holds[[index]].indices] *= _REPEAT_VALUE
