"""Comparative summarization by latent semantic analysis, the method that the paper compares itself with.

The paper only cites it, so this is a reconstruction. Memory: dense tables of rank by words and sentences.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import svds

from sparklda.analysis.compare.matrices import term_matrix, topic_count, vocabulary_of
from sparklda.analysis.compare.results import Pick
from sparklda.analysis.compare.selection import pick_greedily
from sparklda.analysis.compare.sentences import Sentence
from sparklda.config.compare import CompareConfig

_ROUNDING = 1e-6


@dataclass(frozen=True)
class _Space:
    topics: np.ndarray  # U', topics by words.
    sentences: np.ndarray  # Sigma V', topics by sentences.


@dataclass
class _LongestColumn:
    weighted: np.ndarray

    def scores(self) -> np.ndarray:
        return np.asarray(np.linalg.norm(self.weighted, axis=0).round(9))

    def cover(self, index: int) -> None:
        """Take the pick's direction out of every sentence."""
        column = self.weighted[:, index]
        if (length := np.linalg.norm(column)) > _ROUNDING:
            self.weighted = self.weighted - np.outer(column, column @ self.weighted) / length**2


def summarize(
    a: Sequence[Sentence], b: Sequence[Sentence], config: CompareConfig
) -> tuple[tuple[Pick, ...], tuple[Pick, ...]]:
    vocabulary = vocabulary_of(sentence.terms for sentence in [*a, *b])
    rank = config.topics or topic_count(len(a) + len(b))
    space_a, space_b = (
        _decompose(term_matrix([sentence.terms for sentence in side], vocabulary), rank, config.seed)
        for side in (a, b)
    )
    return _select(a, space_a, space_b, config), _select(b, space_b, space_a, config)


def _decompose(counts: sparse.csr_array, rank: int, seed: int) -> _Space:
    # ARPACK needs a rank well below the matrix's size.
    if min(counts.shape) <= 4 * rank:
        sentences, values, topics = np.linalg.svd(counts.toarray(), full_matrices=False)
    else:
        start = np.random.default_rng(seed).normal(size=min(counts.shape))
        sentences, values, topics = svds(counts, rank, v0=start)
    largest = np.argsort(-values, kind="stable")[:rank]
    kept = largest[values[largest] > _ROUNDING]
    return _Space(topics[kept], (sentences * values).T[kept])


def _select(side: Sequence[Sentence], own: _Space, other: _Space, config: CompareConfig) -> tuple[Pick, ...]:
    # The sign of a singular vector is arbitrary.
    novelty = 1 - np.abs(own.topics @ other.topics.T).max(axis=1)
    return pick_greedily(side, _LongestColumn(novelty[:, None] * own.sentences), config)
