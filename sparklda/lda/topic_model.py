"""A trained model, the same whichever engine made it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

# With more, a mixture gives one share to all the topics that its document hardly has.
MOST_EXACT_TOPICS = 256
_BLOCK_CELLS = 2**18


class Counts(NamedTuple):
    """A model in training: n_wk, words by topics, with its priors.

    `support` is the share of the sketches that found each topic, if several were combined.
    """

    word_topic: np.ndarray
    alpha: np.ndarray
    beta: float
    support: np.ndarray | None = None


class _SparseTopics(NamedTuple):
    """Most of a topic's words have its lowest probability, the floor. Only the others are listed."""

    n_words: int
    floors: np.ndarray
    word_ids: list[np.ndarray]
    probabilities: list[np.ndarray]

    @classmethod
    def of(cls, table: np.ndarray) -> Self:
        floors = table.min(axis=1)
        ids = [np.flatnonzero(row > floor).astype(np.int32) for row, floor in zip(table, floors, strict=True)]
        return cls(table.shape[1], floors, ids, [row[its] for row, its in zip(table, ids, strict=True)])

    def by_word(self) -> np.ndarray:
        # It brings Numba, which only inference needs.
        from sparklda.lda.kernels import lanes

        table = lanes.zeros(self.n_words, len(self.floors))
        table[:, : len(self.floors)] = self.floors
        for topic, (ids, probabilities) in enumerate(zip(self.word_ids, self.probabilities, strict=True)):
            table[ids, topic] = probabilities
        return table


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

    def __reduce__(self) -> tuple[Any, ...]:
        """It travels to tasks sparsely, in about a twentieth of the bytes."""
        return _unpickled, (self._sparse, self.tokens, self.alpha, self.beta)

    @cached_property
    def _sparse(self) -> _SparseTopics:
        return _SparseTopics.of(self.probabilities)

    @cached_property
    def by_word(self) -> np.ndarray:
        """The probabilities as the kernels read them: a padded row of topics for each word."""
        return self._sparse.by_word()

    def word_topic(self) -> np.ndarray:
        """The n_wk that `from_counts` was given, less what is as small as rounding."""
        return self._counts(self.probabilities.T)

    def _counts(self, by_word: np.ndarray) -> np.ndarray:
        scale = (self.tokens + self.probabilities.shape[1] * self.beta).astype(np.float32)
        counts = np.multiply(by_word, scale, order="C")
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
        blocks = np.array_split(self.by_word[:, : len(self.alpha)], self.by_word.size // _BLOCK_CELLS + 1)
        is_seen = np.concatenate([self._counts(block).sum(axis=1) >= 0.5 for block in blocks])
        if is_seen.all():
            return is_seen, self
        own = self.probabilities[:, is_seen]
        own /= own.sum(axis=1, dtype=np.float64, keepdims=True).astype(np.float32)
        return is_seen, replace(self, probabilities=own)


def _unpickled(sparse: _SparseTopics, tokens: np.ndarray, alpha: np.ndarray, beta: float) -> TopicModel:
    """A task then holds one table, of which `probabilities` is a view."""
    by_word = sparse.by_word()
    model = TopicModel(probabilities=by_word[:, : len(alpha)].T, tokens=tokens, alpha=alpha, beta=beta)
    vars(model).update(by_word=by_word, _sparse=sparse)
    return model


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
