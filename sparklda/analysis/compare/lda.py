"""Comparative summarization by LDA, as in the paper: sentences from the topics that the other side lacks.

Each side has a model of its own, in which a sentence is a document. Equations 3 and 4 are
reconstructions. Memory: dense tables of topics by words and of topics by sentences.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sparklda.analysis.compare.matrices import term_matrix, topic_count, vocabulary_of
from sparklda.analysis.compare.results import Pick
from sparklda.analysis.compare.selection import pick_greedily
from sparklda.analysis.compare.sentences import Sentence
from sparklda.config.compare import CompareConfig
from sparklda.lda.documents import Documents
from sparklda.lda.sampling.gibbs import GibbsSampler

_PAPER_SWEEPS = 3000


@dataclass(frozen=True)
class SideModel:
    sentences: Sequence[Sentence]
    vocabulary: dict[str, int]  # Of both sides.
    phi: np.ndarray  # Topics by words; 0 for words that only the other side has.
    theta: np.ndarray  # Sentences by topics.


@dataclass(frozen=True)
class _BestTopic:
    """A sentence scores its largest entry in F, and a pick changes no other sentence's column."""

    weighted: np.ndarray

    def scores(self) -> np.ndarray:
        return np.asarray(self.weighted.max(axis=0))

    def cover(self, index: int) -> None:
        self.weighted[:, index] = 0


def summarize(
    a: Sequence[Sentence], b: Sequence[Sentence], config: CompareConfig
) -> tuple[tuple[Pick, ...], tuple[Pick, ...]]:
    model_a, model_b = fit_sides(a, b, config)
    return select(model_a, model_b, config), select(model_b, model_a, config)


def fit_sides(a: Sequence[Sentence], b: Sequence[Sentence], config: CompareConfig) -> list[SideModel]:
    vocabulary = vocabulary_of(sentence.terms for sentence in [*a, *b])
    n_topics = config.topics or topic_count(len(a) + len(b))
    return [_fit(side, vocabulary, n_topics, config) for side in (a, b)]


def _fit(side: Sequence[Sentence], joint: dict[str, int], n_topics: int, config: CompareConfig) -> SideModel:
    alpha, beta = config.alpha or 50 / n_topics, config.beta or 200 / len(joint)
    own = vocabulary_of(sentence.terms for sentence in side)
    documents = Documents.from_lists([own[term] for term in sentence.terms] for sentence in side)
    sampler = GibbsSampler(documents, len(own), n_topics, config.seed)
    sampler.run(config.sweeps or _PAPER_SWEEPS, alpha, beta)
    phi = np.zeros((n_topics, len(joint)))
    phi[:, [joint[term] for term in own]] = _distributions(sampler.word_topic.T, beta)
    return SideModel(side, joint, phi, _distributions(sampler.document_topic, alpha))


def _distributions(counts: np.ndarray, prior: float) -> np.ndarray:
    smoothed = counts.astype(np.float64) + prior
    return np.asarray(smoothed / smoothed.sum(axis=1, keepdims=True))


def select(own: SideModel, other: SideModel, config: CompareConfig) -> tuple[Pick, ...]:
    novelty = topic_novelty(own.phi, other.phi, config.similarity)
    weighted = novelty[:, None] * sentence_probabilities(own, config)
    return pick_greedily(own.sentences, _BestTopic(weighted), config)


def sentence_probabilities(model: SideModel, config: CompareConfig) -> np.ndarray:
    """The paper's U, topics by sentences."""
    counts = term_matrix([sentence.terms for sentence in model.sentences], model.vocabulary)
    by_words: np.ndarray = (counts @ model.phi.T).T / counts.sum(axis=1) ** config.length_handicap
    return by_words if config.equation == 3 else by_words * model.theta.T


def topic_novelty(own: np.ndarray, other: np.ndarray, similarity: str) -> np.ndarray:
    """One minus each topic's largest similarity to a topic of the other side."""
    return np.asarray(1 - (_directions(own, similarity) @ _directions(other, similarity).T).max(axis=1))


def _directions(topics: np.ndarray, similarity: str) -> np.ndarray:
    if similarity == "pearson":
        topics = topics - topics.mean(axis=1, keepdims=True)
    # A uniform topic has no direction once it is centred.
    return np.asarray(topics / np.maximum(np.linalg.norm(topics, axis=1, keepdims=True), 1e-12))
