"""Find the subjects of fresh documents that an earlier model lacks.

If some words are suddenly in many of the fresh documents, those documents are sampled against the old topics,
which stay as they are, and a few empty ones. Empty topics that fill with those words, and explain most of the
documents that have them, are a new subject. A subject that has only grown stays mostly in its old topic, or
goes to a copy of it. One odd document makes no word surge.
"""

import numpy as np
from scipy.special import rel_entr

from sparklda.lda.documents import Documents
from sparklda.lda.sampling.gibbs import GibbsSampler
from sparklda.lda.topic_model import Counts, top_word_ids

_SWEEPS, _FIRST_SMOOTHING, _EMPTY_TOPICS = 40, 0.1, 8
_LEAST_DOCUMENTS, _LEAST_PART_DOCUMENTS, _LEAST_DOCUMENT_SHARE = 8, 3, 0.2
# A word surges when its share of documents has tripled, and chance would give that once in a million.
_SURGE_RATIO, _SURGE_NATS = 3, 12
_TOP_WORDS, _LEAST_SURGING = 10, 5
# Of the mean topic's tokens.
_LEAST_SIZE = 0.05
# A topic is a copy of an old one that gives its top words this much of their probability.
_COPY_OVERLAP = 0.7
# Topics are on one subject when their documents use the surging words this much alike.
_SUBJECT_COSINE = 0.6


def find_subjects(
    earlier: Counts, earlier_shares: np.ndarray, fresh: Documents, seed: int, threads: int
) -> tuple[list[np.ndarray], np.ndarray]:
    """The word counts of each new subject, largest first, and which documents are about any.

    `earlier_shares` is the share of the earlier documents that held each word; none is 0.
    """
    n_words, n_topics = earlier.word_topic.shape
    holds, is_explained = fresh.bags(n_words).sign(), np.zeros(len(fresh), bool)
    surges = _surging_words(holds.sum(axis=0), int(np.count_nonzero(fresh.lengths)), earlier_shares)
    if surges.sum() < _LEAST_SURGING:
        return [], is_explained
    found, shares = _sample_empty_topics(earlier, fresh, seed, threads)
    is_mostly_new, is_about = shares.sum(axis=1) > 0.5, shares > _LEAST_DOCUMENT_SHARE
    has_surged = surges[top_word_ids(found.T, _TOP_WORDS)].sum(axis=1) >= _LEAST_SURGING
    is_part = has_surged & (is_about.sum(axis=0) >= _LEAST_PART_DOCUMENTS)
    found, shares = found[:, is_part], shares[:, is_part]
    usage = holds[:, surges].T @ is_about[:, is_part].astype(np.float64)

    mean_tokens, subjects = earlier.word_topic.sum(dtype=np.float64) / n_topics, []
    for parts in _grouped(usage, found.sum(axis=0), mean_tokens):
        words, is_about = found[:, parts].sum(axis=1), shares[:, parts].sum(axis=1) > _LEAST_DOCUMENT_SHARE
        (top,) = top_word_ids(words[None], _TOP_WORDS)
        has_its_words = holds[:, top].sum(axis=1) >= _TOP_WORDS / 2
        if (
            is_about.sum() >= _LEAST_DOCUMENTS
            and words.sum() >= _LEAST_SIZE * mean_tokens
            and is_mostly_new[has_its_words].sum() >= has_its_words.sum() / 2
            and _overlap(words, top, earlier.word_topic) < _COPY_OVERLAP
        ):
            subjects.append(words)
            is_explained |= is_about | has_its_words
    return subjects, is_explained


def _surging_words(holders: np.ndarray, n_documents: int, earlier_shares: np.ndarray) -> np.ndarray:
    shares = holders.astype(np.float64) / max(n_documents, 1)
    nats = n_documents * (rel_entr(shares, earlier_shares) + rel_entr(1 - shares, 1 - earlier_shares))
    return np.asarray((shares >= _SURGE_RATIO * earlier_shares) & (nats >= _SURGE_NATS))


def _sample_empty_topics(
    earlier: Counts, fresh: Documents, seed: int, threads: int
) -> tuple[np.ndarray, np.ndarray]:
    """Their n_wk, and their shares of each document."""
    n_words, n_topics = earlier.word_topic.shape
    sampler = GibbsSampler(fresh, n_words, n_topics + _EMPTY_TOPICS, seed)
    sampler.anchor(earlier.word_topic)
    alpha = np.append(earlier.alpha, np.full(_EMPTY_TOPICS, earlier.alpha.mean()))
    for heat in np.linspace(1, 0, _SWEEPS):
        sampler.run(1, alpha, earlier.beta, threads=threads, smoothing=heat * _FIRST_SMOOTHING)
    shares = sampler.document_topic[:, n_topics:] / np.maximum(fresh.lengths, 1)[:, None]
    return sampler.word_topic[:, n_topics:], shares


def _overlap(words: np.ndarray, top: np.ndarray, earlier: np.ndarray) -> float:
    """The most that an earlier topic q shares with p: sum min(p, q) / sum p, over the top words of p."""
    own, theirs = words[top] / words.sum(), earlier[top] / np.maximum(earlier.sum(axis=0), 1)
    return float(np.minimum(own[:, None], theirs).sum(axis=0).max() / own.sum())


def _grouped(usage: np.ndarray, tokens: np.ndarray, most_tokens: float) -> list[list[int]]:
    """Small topics on one subject. Apart, each would oust an old topic, and be the next to go.

    `usage` counts, for each surging word and topic, the documents about that topic that have the word.
    """
    directions = usage / np.maximum(np.linalg.norm(usage, axis=0), 1)
    is_alike = directions.T @ directions >= _SUBJECT_COSINE
    groups: list[list[int]] = []
    for topic in np.argsort(-tokens, kind="stable"):
        with_room = (group for group in groups if tokens[[*group, topic]].sum() <= most_tokens)
        if group := next((group for group in with_room if is_alike[topic, group].any()), None):
            group.append(topic)
        else:
            groups.append([topic])
    return sorted(groups, key=lambda group: -tokens[group].sum())
