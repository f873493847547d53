"""Lower those of a topic's top words that seldom meet the others.

A cluster of meanings gathers different ways to say one thing, and the filler that goes with each, so its
words are a looser list than LDA gives. Their co-occurrence in the training text regularises them.
"""

import numpy as np
from scipy import sparse

from sparklda.lda.topic_model import top_word_ids

_JUDGED_WORDS, _JUDGING_WORDS = 40, 15
# A word's count is multiplied by exp(-this x the NPMI that it lacks).
_STRENGTH = 3.0
_NEVER_MET = -0.5


def regularized(word_topic: np.ndarray, bags: sparse.csr_array) -> np.ndarray:
    """Each topic keeps its number of tokens. `bags` is some of the documents, by words."""
    holders, result = bags.sign().tocsc(), word_topic.copy()
    for topic, words in enumerate(top_word_ids(word_topic.T, _JUDGED_WORDS)):
        present = holders[:, words]
        together = (present.T @ present).toarray().astype(np.float64) / (bags.shape[0] + 1)
        alone, has_met = together.diagonal(), together > 0
        npmi = np.full(together.shape, _NEVER_MET)
        npmi[has_met] = np.log(np.outer(alone, alone)[has_met]) / np.log(together[has_met]) - 1
        judges = np.sqrt(word_topic[words, topic]) * (np.arange(len(words)) < _JUDGING_WORDS)
        weights = judges * (1 - np.eye(len(words)))
        fits = (npmi * weights).sum(axis=1) / np.maximum(weights.sum(axis=1), 1e-12)
        lacking = np.maximum(np.quantile(fits[:_JUDGING_WORDS], 0.75) - fits, 0)
        result[words, topic] *= np.exp(-_STRENGTH * lacking)
    return np.asarray(result * (word_topic.sum(axis=0) / np.maximum(result.sum(axis=0), 1e-12)))
