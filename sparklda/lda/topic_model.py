"""A trained model, the same whichever engine made it."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

# With more, a mixture gives one share to all the topics that its document hardly has.
MOST_EXACT_TOPICS = 256


class Counts(NamedTuple):
    """A model in training: n_wk, words by topics, with its priors.

    `support` is the share of the sketches that found each topic, if several were combined.
    """

    word_topic: np.ndarray
    alpha: np.ndarray
    beta: float
    support: np.ndarray | None = None


@dataclass(frozen=True, kw_only=True)
class TopicModel:
    """`probabilities` is topics by words, in float32; `tokens` is n_k; `alpha` has a value a topic."""

    probabilities: np.ndarray
    tokens: np.ndarray
    alpha: np.ndarray
    beta: float

    @classmethod
    def from_counts(cls, word_topic: np.ndarray, alpha: np.ndarray | float, beta: float) -> Self:
        """(n_wk + beta) / (n_k + V beta), from a table of words by topics."""
        tokens = word_topic.sum(axis=0, dtype=np.float64)
        probabilities = np.add(word_topic.T, beta, dtype=np.float32, order="C")
        probabilities /= (tokens + len(word_topic) * beta).astype(np.float32)[:, None]
        return cls(probabilities=probabilities, tokens=tokens, alpha=np.full(len(tokens), alpha), beta=beta)

    def word_topic(self) -> np.ndarray:
        """The n_wk that `from_counts` was given, less what is as small as rounding."""
        scale = (self.tokens + self.probabilities.shape[1] * self.beta).astype(np.float32)
        counts = np.multiply(self.probabilities.T, scale, order="C")
        counts -= np.float32(self.beta)
        counts[counts < 1e-3] = 0
        return np.asarray(counts)

    def top_words(self, count: int) -> np.ndarray:
        return top_word_ids(self.probabilities, count)

    def relevant_words(self, count: int, weight: float) -> np.ndarray:
        """By weight x log p(w|k) + (1 - weight) x log(p(w|k) / p(w)) (Sievert & Shirley 2014)."""
        overall = (self.tokens / self.tokens.sum()).astype(np.float32) @ self.probabilities
        return top_word_ids(self.probabilities / overall ** (1 - weight), count)

    def on_own_vocabulary(self) -> tuple[np.ndarray, Self]:
        """Which words it saw in training, and the model as if there were no others."""
        is_seen = self.word_topic().sum(axis=1) >= 0.5
        own = self.probabilities[:, is_seen]
        return is_seen, replace(self, probabilities=own / own.sum(axis=1, keepdims=True))


def top_word_ids(probabilities: np.ndarray, count: int) -> np.ndarray:
    """Each topic's likeliest words, in order; ties go to the lower word id."""
    count = min(count, probabilities.shape[1])
    n_stripes = min(max(4 * count, 256), probabilities.shape[1])
    top = np.empty((len(probabilities), count), np.int64)
    for topic, row in enumerate(probabilities):
        # Enough words are as likely as the stripes' likeliest. To partition the row is slow among its ties.
        stripes = row[: len(row) // n_stripes * n_stripes].reshape(-1, n_stripes)
        contenders = np.flatnonzero(row >= np.sort(stripes.max(axis=0))[-count])
        top[topic] = contenders[np.argsort(-row[contenders], kind="stable")[:count]]
    return top
