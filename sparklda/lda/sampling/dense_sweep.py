"""One sweep of a sketch's chain that weighs every topic for every token. With few topics, that is quicker.

Gibbs sampling gives a token of word w the topic k in proportion to (n_dk + alpha_k) phi_k, where

    phi_k = (n_wk + beta) / (n_k + V beta),        counts without the token itself.

A draw is a long line of steps that each wait for the one before. So the words are cut into a few runs, and
a token of each is drawn at once, which the processor can overlap. The chain is not exact: those tokens do not
see each other in a document, and n_k is read again only now and then.
"""

from typing import Any

import numpy as np

from sparklda.lda.kernels import lanes
from sparklda.lda.kernels.drawing import READ_AHEAD, position_at, uniform
from sparklda.lda.kernels.jit import inlined, kernel
from sparklda.lda.kernels.lanes import LANES, load, load_whole, prefetch, splat, store, total
from sparklda.lda.sparse_counts import SparseCounts

# With more topics, or a table that outgrows the processor's cache, the sparse sweep is quicker.
MOST_TOPICS, _MOST_CELLS = 160, 2**23
_STREAMS = 4
# Of a stream: its token, the end of that token's word, that word, its last token's end, and the topic drawn.
_TOKEN, _WORD_END, _WORD, _END, _DRAWN = range(5)
# n_k is read again after this many steps for each topic.
_STALE_STEPS_A_TOPIC = 2
_ONE = np.float32(1)


def suits(lengths: np.ndarray, n_topics: int) -> bool:
    """For documents of these lengths. Their counts have 16 bits."""
    is_small = n_topics <= MOST_TOPICS and len(lengths) * n_topics <= _MOST_CELLS
    return bool(is_small and lengths.max(initial=0) < 2**16)


class DenseSweep:
    """n_dk as a table of documents by topics."""

    def __init__(self, held: SparseCounts, lengths: np.ndarray, n_topics: int) -> None:
        self.table = lanes.zeros(len(lengths), n_topics, np.uint16)
        self.table[held.rows, held.columns] = held.values
        self._scratch = lanes.zeros(3 * _STREAMS + 3, n_topics)

    def __call__(self, word_starts: np.ndarray, *tokens_and_priors: Any) -> None:
        words = word_starts.searchsorted(np.linspace(0, word_starts[-1], _STREAMS + 1)).astype(np.uint64)
        firsts, ends = word_starts[words[:-1]], word_starts[words[1:]]
        streams = np.stack([firsts, firsts, words[:-1], ends, ends], axis=1)
        longest = int((ends - firsts).max())
        _sweep_words(streams, longest, self.table, self._scratch, word_starts, *tokens_and_priors)


@kernel
def _sweep_words(
    streams: np.ndarray,
    longest: int,
    document_topic: np.ndarray,
    scratch: np.ndarray,
    word_starts: np.ndarray,
    documents: np.ndarray,
    topics: np.ndarray,
    topic_tokens: np.ndarray,
    alpha: np.ndarray,
    beta: np.float32,
    v_beta: float,
    seed: np.uint64,
) -> None:
    """Resample every token's topic, and update the counts in place."""
    width, n_topics, one = document_topic.shape[1], len(topic_tokens), np.uint64(1)
    in_word, phi, running = scratch[:_STREAMS], scratch[_STREAMS:], scratch[2 * _STREAMS :]
    inverse, lane_starts, targets = scratch[-1], scratch[-2], scratch[-3]
    fresh_until = 0
    for step in range(longest):
        if step >= fresh_until:
            fresh_until = step + _STALE_STEPS_A_TOPIC * n_topics
            for k in range(n_topics):
                inverse[k] = _ONE / np.float32(topic_tokens[k] + v_beta)
        for s in range(_STREAMS):
            i = streams[s, _TOKEN]
            if i < streams[s, _END]:
                if i == streams[s, _WORD_END]:
                    streams[s, _WORD] += one
                    end = streams[s, _WORD_END] = word_starts[streams[s, _WORD]]
                    _begin_word(topics, i, end, inverse, beta, in_word[s], phi[s])
                old = topics[i]
                topic_tokens[old] -= 1
                document_topic[documents[i], old] -= 1
                in_word[s, old] -= _ONE
                phi[s, old] = (in_word[s, old] + beta) * inverse[old]
        for s in range(_STREAMS):
            i, sums = streams[s, _TOKEN], splat(0)
            d, coming = documents[i], documents[i + np.uint64(READ_AHEAD // _STREAMS)]
            for k in range(0, width, LANES):
                prefetch(document_topic, (coming, k))
                sums += (load_whole(document_topic, (d, k)) + load(alpha, k)) * load(phi, (s, k))
                store(running, (s, k), sums)
            targets[s] = uniform(seed, i) * total(sums)
        for s in range(_STREAMS):
            streams[s, _DRAWN] = position_at(running[s], width, lane_starts, targets[s])
        for s in range(_STREAMS):
            i = streams[s, _TOKEN]
            if i < streams[s, _END]:
                # Rounding can carry the target into the padding.
                new = topics[i] = min(streams[s, _DRAWN], np.uint64(n_topics - 1))
                topic_tokens[new] += 1
                document_topic[documents[i], new] += 1
                in_word[s, new] += _ONE
                phi[s, new] = (in_word[s, new] + beta) * inverse[new]
                streams[s, _TOKEN] = i + one


@inlined
def _begin_word(
    topics: np.ndarray,
    first: int,
    end: int,
    inverse: np.ndarray,
    beta: np.float32,
    in_word: np.ndarray,
    phi: np.ndarray,
) -> None:
    for k in range(0, len(phi), LANES):
        store(in_word, k, splat(0))
    for i in range(first, end):
        in_word[topics[i]] += _ONE
    for k in range(0, len(phi), LANES):
        store(phi, k, (load(in_word, k) + beta) * load(inverse, k))
