"""The chain of one sketch: a sampler for one thread, whose time and memory hardly depend on the topics.

Memory: at most 16 bytes a token, and 112 a document.
"""

import numpy as np

from sparklda.lda.documents import Documents, offsets_of, ranges
from sparklda.lda.kernels import lanes
from sparklda.lda.sampling.chain_kernel import READ_AHEAD, sweep_words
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
        self._slots = self._filled_slots(documents.lengths)
        self._scratch = lanes.zeros(7, n_topics + 1)

    def _filled_slots(self, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        starts = offsets_of(-(-np.minimum(lengths, self._n_topics) // lanes.LANES) * lanes.LANES)
        held = self.document_topic
        sizes = np.diff(held.row_starts(len(lengths)))
        topics, counts = np.full(starts[-1], self._n_topics, np.uint16), lanes.zeros(1, starts[-1])[0]
        filled = ranges(starts[:-1], sizes)
        topics[filled], counts[filled] = held.columns, held.values
        return np.stack([starts[:-1], starts[:-1] + sizes], axis=1), topics, counts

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
        alphas = self._scratch[-1]
        alphas[: self._n_topics] = alpha
        tokens = self._word_starts, self._documents, self.topics
        priors = alphas, np.float32(beta + smoothing), float(beta) * self._n_words
        stream = self._random.integers(2**64, dtype=np.uint64)
        sweep_words(*tokens, *self._slots, self._topic_tokens, *priors, stream, self._scratch)
