"""The chain of one sketch: a sampler for one thread, whose time and memory hardly depend on the topics.

Memory: at most 16 bytes a token, and 112 a document or a table of 16 MB.
"""

import numpy as np

from sparklda.lda.documents import Documents
from sparklda.lda.kernels import lanes
from sparklda.lda.kernels.drawing import READ_AHEAD
from sparklda.lda.sampling import dense_sweep
from sparklda.lda.sampling.dense_sweep import DenseSweep
from sparklda.lda.sampling.sparse_sweep import SparseSweep
from sparklda.lda.sparse_counts import SparseCounts, run_starts


class Chain:
    """`words`, `documents` and `topics` have an item for each token, in order of word.

    `first_topics` has one for each token of the documents, in their order.
    """

    def __init__(
        self,
        documents: Documents,
        first_topics: np.ndarray,
        n_words: int,
        n_topics: int,
        random: np.random.Generator,
    ) -> None:
        self._n_words, self._n_topics, self._random = n_words, n_topics, random
        # A stable argsort takes ten times as long.
        order = np.sort(documents.word_ids.astype(np.int64) << 32 | np.arange(len(first_topics))) & 2**32 - 1
        self.words, self.topics = documents.word_ids[order], first_topics.astype(np.uint16)[order]
        self._documents = np.append(documents.owners[order], [0] * READ_AHEAD).astype(np.uint32)
        self._word_starts = run_starts(self.words).astype(np.uint64)
        self._topic_tokens = np.bincount(self.topics, minlength=n_topics).astype(np.float64)
        kind = DenseSweep if dense_sweep.suits(documents.lengths, n_topics) else SparseSweep
        self._sweep = kind(self.document_topic, documents.lengths, n_topics)

    @property
    def documents(self) -> np.ndarray:
        return self._documents[:-READ_AHEAD]

    @property
    def word_topic(self) -> SparseCounts:
        return SparseCounts.summed(self.words, self.topics)

    @property
    def document_topic(self) -> SparseCounts:
        return SparseCounts.summed(self.documents, self.topics)

    def sweep(self, alpha: np.ndarray | float, beta: float, smoothing: float = 0.0) -> None:
        """`smoothing` is added to beta in the numerator alone."""
        # The sparse sweep marks a free slot by the topic after the last.
        alphas = lanes.pad(np.append(np.full(self._n_topics, alpha), 0))
        priors = alphas, np.float32(beta + smoothing), float(beta) * self._n_words
        seed = self._random.integers(2**64, dtype=np.uint64)
        self._sweep(self._word_starts, self._documents, self.topics, self._topic_tokens, *priors, seed)
