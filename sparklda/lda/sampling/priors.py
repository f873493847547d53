"""Learn the priors from a sampler's counts, by Minka's (2000) fixed point, as MALLET does.

    alpha_k <- alpha_k sum_d [psi(n_dk + alpha_k) - psi(alpha_k)] / sum_d [psi(n_d + A) - psi(A)]
    beta    <- beta sum_wk [psi(n_wk + beta) - psi(beta)] / (V sum_k [psi(n_k + V beta) - psi(V beta)])

A is the sum of the alphas. A count of 0 adds nothing, and equal counts are taken together.
"""

import numpy as np
from scipy.special import digamma

from sparklda.lda.sparse_counts import SparseCounts

_STEPS = 10
# A topic that has emptied must still be able to come back.
_LEAST, _MOST = 1e-4, 1e3


def _rise(counts: np.ndarray, prior: np.ndarray | float) -> np.ndarray:
    return np.asarray(digamma(counts + prior) - digamma(prior))


def fit_alpha(document_topic: SparseCounts, alpha: np.ndarray, steps: int = _STEPS) -> np.ndarray:
    documents, topics, cells = (
        document_topic.rows,
        document_topic.columns,
        document_topic.values.astype(np.int64),
    )
    codes, repeats = np.unique(cells * len(alpha) + topics, return_counts=True)
    counts, topics = np.divmod(codes, len(alpha))
    lengths, n_documents = np.unique(np.bincount(documents, cells), return_counts=True)
    for _ in range(steps):
        by_topic = np.bincount(topics, repeats * _rise(counts, alpha[topics]), len(alpha))
        alpha = np.clip(alpha * by_topic / (n_documents @ _rise(lengths, alpha.sum())), _LEAST, _MOST)
    return alpha


def fit_beta(word_topic: SparseCounts, n_words: int, beta: float, steps: int = _STEPS) -> float:
    counts, repeats = np.unique(word_topic.values.astype(np.float64), return_counts=True)
    topic_tokens = np.bincount(word_topic.columns, word_topic.values)
    for _ in range(steps):
        ratio = repeats @ _rise(counts, beta) / (n_words * _rise(topic_tokens, n_words * beta).sum())
        beta = float(np.clip(beta * ratio, _LEAST, _MOST))
    return beta
