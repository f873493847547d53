"""A collapsed Gibbs sampler that uses many cores, and gives the same result on any number of them.

Documents and words are each dealt into S shards, which cuts the tokens into S x S blocks (Yan, Xu &
Qi 2009). A sweep has S steps. In each, S blocks that share no document and no word are sampled side
by side, so only the topics' totals are briefly out of date. S depends on the corpus alone.

Memory: 10 bytes a token, and 4 bytes a topic for each document and for each word.
"""

import numpy as np

from sparklda.lda.documents import Documents, offsets_of
from sparklda.lda.kernels import lanes
from sparklda.lda.kernels.threads import Crew
from sparklda.lda.sampling.gibbs_kernel import count_topics, sweep

_MAX_SHARDS = 32
# Smaller blocks spend their time waking threads.
_MIN_BLOCK_TOKENS = 16_000


def shard_count(n_tokens: int) -> int:
    shards = 1
    while shards < _MAX_SHARDS and n_tokens >= (2 * shards) ** 2 * _MIN_BLOCK_TOKENS:
        shards *= 2
    return shards


def _deal(sizes: np.ndarray, shards: int) -> np.ndarray:
    """A shard for each item, dealt largest first, back and forth, so that shards weigh about the same."""
    seats = np.concatenate([np.arange(shards), np.arange(shards)[::-1]])
    shard_of = np.empty(len(sizes), np.uint16)
    shard_of[np.argsort(-sizes, kind="stable")] = np.resize(seats, len(sizes))
    return shard_of


class GibbsSampler:
    """The state of one chain, which starts from topics drawn uniformly."""

    def __init__(
        self, documents: Documents, n_words: int, n_topics: int, seed: int, shards: int | None = None
    ) -> None:
        self._n_topics = n_topics
        self._shards = shards or shard_count(len(documents.word_ids))
        self._random = np.random.default_rng(seed)
        self._arrange(documents, n_words)
        self.topics = self._random.integers(n_topics, size=len(self.words), dtype=np.uint16)
        self._topic_tokens = np.bincount(self.topics, minlength=n_topics).astype(np.float64)
        self._document_topic = lanes.zeros(len(documents), n_topics)
        self._word_topic = lanes.zeros(n_words, n_topics)
        count_topics(self.documents, self.topics, self._document_topic)
        count_topics(self.words, self.topics, self._word_topic)

    def _arrange(self, documents: Documents, n_words: int) -> None:
        """Order tokens by block and then by word, so that a word's row is read once and stays in cache."""
        by_word = documents.bags(n_words).tocsc()
        words = np.repeat(np.arange(n_words, dtype=np.uint32), np.diff(by_word.indptr))
        document_shard = _deal(documents.lengths, self._shards)
        word_shard = _deal(by_word.sum(axis=0), self._shards)
        blocks = document_shard[by_word.indices] * np.uint16(self._shards) + word_shard[words]
        order = np.argsort(blocks, kind="stable")
        repeats = by_word.data[order].astype(np.int64)
        self.documents = np.repeat(by_word.indices[order].astype(np.uint32), repeats)
        self.words = np.repeat(words[order], repeats)
        self._block_starts = offsets_of(np.bincount(blocks, by_word.data, self._shards**2).astype(np.int64))

    @property
    def word_topic(self) -> np.ndarray:
        """n_wk, words by topics."""
        return self._word_topic[:, : self._n_topics]

    @property
    def document_topic(self) -> np.ndarray:
        """n_dk, documents by topics."""
        return self._document_topic[:, : self._n_topics]

    def anchor(self, word_topic: np.ndarray) -> None:
        """Add counts that are never resampled to the first topics."""
        self._word_topic[:, : word_topic.shape[1]] += np.rint(word_topic)
        self._topic_tokens = self.word_topic.sum(axis=0, dtype=np.float64)

    def run(
        self, sweeps: int, alpha: np.ndarray | float, beta: float, *, threads: int = 1, smoothing: float = 0.0
    ) -> None:
        """`smoothing` is added to beta in the numerator alone."""
        alphas = lanes.pad(np.full(self._n_topics, alpha))
        v_beta = float(beta) * len(self._word_topic)
        with Crew(min(threads, self._shards)) as crew:
            for step in range(sweeps * self._shards):
                self._step(crew, step, alphas, np.float32(beta + smoothing), v_beta)

    def _step(self, crew: Crew, step: int, alphas: np.ndarray, beta: np.float32, v_beta: float) -> None:
        streams = self._random.integers(2**64, size=self._shards, dtype=np.uint64)
        totals = np.tile(self._topic_tokens, (self._shards, 1))

        def sample(shard: int, _thread: int) -> None:
            block = shard * self._shards + (shard + step) % self._shards
            chosen = slice(self._block_starts[block], self._block_starts[block + 1])
            tokens = self.documents[chosen], self.words[chosen], self.topics[chosen]
            counts = self._document_topic, self._word_topic, totals[shard]
            sweep(*tokens, *counts, alphas, beta, v_beta, streams[shard], lanes.zeros(4, 2 * len(alphas)))

        crew.share(range(self._shards), sample)
        self._topic_tokens += (totals - self._topic_tokens).sum(axis=0)
