"""Perplexity, coherence and diversity. Functions named *_sums give arrays that add up across batches."""

import numpy as np

from sparklda.lda.documents import Documents, ranges
from sparklda.lda.inference import Inference

TOP_WORDS = 10
WINDOW_TOKENS = 20


def completion_sums(test: Documents, inference: Inference, unigram_nats: np.ndarray) -> np.ndarray:
    """Document completion (Wallach et al. 2009): fit a mixture on even positions, and score the odd ones.

    Returns the tokens scored, their log likelihood, and their log likelihood without topics.
    """
    is_odd = ranges(np.zeros(len(test), np.int64), test.lengths) % 2 == 1
    scored = test.keep_tokens(is_odd)
    nats = inference.completion_nats(test.keep_tokens(~is_odd), scored)
    return np.array([len(scored.word_ids), nats, unigram_nats[scored.word_ids].sum()])


def window_sums(documents: Documents, top_words: np.ndarray, n_words: int) -> np.ndarray:
    """The number of windows; then, by topic, those that hold each pair of top words (i <= j)."""
    n_windows = -(-documents.lengths // WINDOW_TOKENS)
    within = ranges(np.zeros(len(documents), np.int64), n_windows) * WINDOW_TOKENS
    starts = np.repeat(documents.offsets[:-1], n_windows) + within
    windows = Documents(documents.word_ids, np.append(starts, len(documents.word_ids)))

    is_top = np.zeros(n_words, bool)
    is_top[top_words] = True
    present = windows.keep_tokens(is_top[windows.word_ids]).bags(n_words).sign().astype(np.int64)
    together = (present.T @ present).tocsr()
    together.sort_indices()
    first, second = np.triu_indices(top_words.shape[1])
    pairs = together[top_words[:, first].ravel(), top_words[:, second].ravel()]
    return np.append(len(windows), pairs).astype(np.float64)


def npmi(sums: np.ndarray, n_top_words: int) -> float:
    """Mean NPMI of each topic's pairs of top words (Lau, Newman & Baldwin 2014); never together is -1."""
    first, second = np.triu_indices(n_top_words)
    shares = sums[1:].reshape(-1, len(first)) / sums[0]
    alone, is_pair = shares[:, first == second], first < second
    joint, independent = shares[:, is_pair], alone[:, first[is_pair]] * alone[:, second[is_pair]]
    with np.errstate(divide="ignore", invalid="ignore"):
        scores = np.log(joint / independent) / -np.log(joint)
    return float(np.select([joint == 0, joint == 1], [-1, 1], scores).mean())


def diversity(top_words: np.ndarray) -> float:
    """The share of top words that are distinct (Dieng, Ruiz & Blei 2020)."""
    return len(np.unique(top_words)) / top_words.size
