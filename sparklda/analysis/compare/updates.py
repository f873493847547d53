"""The update view: topics that emerge, activate, stay or perish from A to B (after Huang & He 2010).

They correlate the topics of two models. Here one model covers both sides and a topic is labelled by its
share of each, so that two chains that cut one subject differently do not pass for a change.
"""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from sparklda.analysis.compare.counts import commonest_spellings
from sparklda.analysis.compare.matrices import topic_count, vocabulary_of
from sparklda.analysis.compare.results import TopicUpdate, Trend
from sparklda.analysis.compare.sentences import Sentence
from sparklda.analysis.disclosure import LEAST_SHARE, are_enough
from sparklda.config.compare import CompareConfig
from sparklda.lda.documents import Documents
from sparklda.lda.sampling.gibbs import GibbsSampler

Row = tuple[str, ...]

# Whole documents separate subjects far better than sentences do, once there are enough of them.
_FEWEST_DOCUMENTS = 10
_MOST_TOPICS = 12
_TOP_WORDS = 8
_SWEEPS = 300
# A text is about a few things; the paper's 50/K would spread it over every topic.
_ALPHA, _BETA = 0.1, 0.01
# Ratios of a topic's two shares. Stray words keep any share from being exactly 0.
_ABSENT_RATIO = 8
_GROWTH_RATIO = 1.25


def topic_updates(
    a: Sequence[Sequence[Sentence]], b: Sequence[Sequence[Sentence]], config: CompareConfig
) -> tuple[TopicUpdate, ...]:
    """Topics from the most grown to the most shrunk."""
    are_whole = len(a) + len(b) >= _FEWEST_DOCUMENTS
    rows_a, rows_b = _rows(a, are_whole), _rows(b, are_whole)
    # Sorted, so that the model is the same whichever side comes first.
    rows = sorted({*rows_a, *rows_b})
    vocabulary = vocabulary_of(rows)
    n_topics = config.topics or min(topic_count(sum(map(len, [*a, *b]))), _MOST_TOPICS)
    documents = Documents.from_lists([vocabulary[term] for term in row] for row in rows)
    sampler = GibbsSampler(documents, len(vocabulary), n_topics, config.seed)
    sampler.run(config.sweeps or _SWEEPS, _ALPHA, _BETA)
    topic_counts = dict(zip(rows, sampler.document_topic.astype(np.float64), strict=True))
    shares_a, shares_b = _shares(rows_a, topic_counts), _shares(rows_b, topic_counts)
    spelling = commonest_spellings(chain(*a, *b))
    words = [spelling[term] for term in vocabulary]
    term_of = dict(zip(words, vocabulary, strict=True))

    def update(topic: int, top: tuple[str, ...]) -> TopicUpdate:
        its = [row for row in rows if are_whole and topic_counts[row][topic] >= LEAST_SHARE * len(row)]
        sayable = tuple(word for word in top if are_enough(row for row in its if term_of[word] in row))
        share_a, share_b = shares_a[topic], shares_b[topic]
        return TopicUpdate(trend_of(share_a, share_b), top, share_a, share_b, sayable)

    by_topic = enumerate(sampler.word_topic.T)
    updates = [update(topic, _top_words(counts, words)) for topic, counts in by_topic if counts.any()]
    return tuple(sorted(updates, key=lambda topic: topic.share_a / (topic.share_a + topic.share_b)))


def trend_of(share_a: float, share_b: float) -> Trend:
    if share_b >= _ABSENT_RATIO * share_a:
        return "emerging"
    if share_a >= _ABSENT_RATIO * share_b:
        return "perishing"
    return "activating" if share_b >= _GROWTH_RATIO * share_a else "non-activating"


def _rows(documents: Sequence[Sequence[Sentence]], are_whole: bool) -> list[Row]:
    if are_whole:
        return [tuple(term for sentence in document for term in sentence.terms) for document in documents]
    return [sentence.terms for document in documents for sentence in document]


def _shares(rows: list[Row], topic_counts: dict[Row, np.ndarray]) -> list[float]:
    totals = np.sum([topic_counts[row] for row in rows], axis=0)
    return [float(share) for share in totals / totals.sum()]


def _top_words(counts: np.ndarray, words: list[str]) -> tuple[str, ...]:
    commonest = np.argsort(-counts, kind="stable")[:_TOP_WORDS]
    return tuple(words[word_id] for word_id in commonest if counts[word_id])
