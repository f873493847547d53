"""One sweep of a sketch's chain, at a cost that follows a document's topics and not K.

Gibbs sampling gives a token of word w the topic k in proportion to (n_dk + alpha_k) phi_k, where

    phi_k = (n_wk + beta) / (n_k + V beta),        counts without the token itself.

As in F+LDA (Yu et al. 2015), tokens come word by word, and the weights fall into two parts: n_dk phi_k for
the few topics that the document holds, and alpha_k phi_k, which is summed once for the word. So no table of
words or documents by topics exists. The chain is not exact: that sum stays as it is while the word lasts, and
n_k is read again only between words.
"""

from typing import Any

import numpy as np

from sparklda.lda.documents import offsets_of, ranges
from sparklda.lda.kernels import lanes
from sparklda.lda.kernels.drawing import READ_AHEAD, position_at, uniform
from sparklda.lda.kernels.jit import kernel
from sparklda.lda.kernels.lanes import LANES, gather, lane_of, load, prefetch, splat, store, total, without
from sparklda.lda.sparse_counts import SparseCounts

_ZERO, _ONE = np.float32(0), np.float32(1)
# n_k is read again when it has changed by about this much.
_STALE_TOKENS_A_TOPIC = 8


class SparseSweep:
    """n_dk as a list of the topics that each document holds."""

    def __init__(self, held: SparseCounts, lengths: np.ndarray, n_topics: int) -> None:
        starts = offsets_of(-(-np.minimum(lengths, n_topics) // LANES) * LANES)
        sizes = np.diff(held.row_starts(len(lengths)))
        topics, counts = np.full(starts[-1], n_topics, np.uint16), lanes.zeros(1, starts[-1])[0]
        filled = ranges(starts[:-1], sizes)
        topics[filled], counts[filled] = held.columns, held.values
        self.slots = np.stack([starts[:-1], starts[:-1] + sizes], axis=1), topics, counts
        self._scratch = lanes.zeros(6, n_topics + 1)

    def __call__(self, *tokens_and_priors: Any) -> None:
        _sweep_words(*self.slots, self._scratch, *tokens_and_priors)


@kernel
def _sweep_words(
    slots: np.ndarray,
    slot_topics: np.ndarray,
    slot_counts: np.ndarray,
    scratch: np.ndarray,
    word_starts: np.ndarray,
    documents: np.ndarray,
    topics: np.ndarray,
    topic_tokens: np.ndarray,
    alpha: np.ndarray,
    beta: np.float32,
    v_beta: float,
    stream: np.uint64,
) -> None:
    """Resample topics[word_starts[w] : word_starts[w + 1]] for each w, and update the counts in place.

    Document d has its topics and their counts from slots[d, 0] to slots[d, 1]. Free slots follow, up to a
    multiple of LANES, with a count of 0 and the topic after the last.
    """
    width, free = len(alpha), len(topic_tokens)
    in_word, phi, by_prior, running, lane_starts = scratch[0], scratch[1], scratch[2], scratch[3], scratch[4]
    inverse, fresh_until = scratch[5], np.uint64(0)
    for w in range(len(word_starts) - 1):
        if word_starts[w] >= fresh_until:
            fresh_until = word_starts[w] + np.uint64(_STALE_TOKENS_A_TOPIC * free)
            for k in range(free):
                inverse[k] = _ONE / np.float32(topic_tokens[k] + v_beta)
        tokens = range(word_starts[w], word_starts[w + 1])
        for i in tokens:
            in_word[topics[i]] += _ONE
        sums = splat(0)
        for k in range(0, width, LANES):
            weights = (load(in_word, k) + beta) * load(inverse, k)
            store(in_word, k, splat(0))
            store(phi, k, weights)
            sums += weights * load(alpha, k)
            store(by_prior, k, sums)
        prior_mass = total(sums)

        for i in tokens:
            prefetch(slots, (documents[i + np.uint64(READ_AHEAD)], 0))
            coming = slots[documents[i + np.uint64(READ_AHEAD // 2)], 0]
            prefetch(slot_topics, coming)
            prefetch(slot_counts, coming)
            prefetch(slot_counts, coming + LANES)

            d, old = documents[i], topics[i]
            first, end = slots[d, 0], slots[d, 1]
            sums, own, s = splat(0), first, first
            while s < end:
                lane = lane_of(slot_topics, s, old)
                own = s + lane if lane < LANES else own
                sums += without(slot_topics, s, old, load(slot_counts, s) * gather(slot_topics, s, phi))
                store(running, s - first, sums)
                s += LANES
            in_document, others = total(sums), slot_counts[np.uint64(own)] - _ONE
            phi_without = max(phi[old] - inverse[old], _ZERO)
            target = uniform(stream, i) * (in_document + prior_mass + others * phi_without)
            if target >= in_document + prior_mass:
                continue

            if target < in_document:
                slot = first + position_at(running, s - first, lane_starts, target)
                new: int = np.int64(slot_topics[np.uint64(slot)])  # type: ignore[assignment]
            else:
                new, slot = position_at(by_prior, width, lane_starts, target - in_document), end
                for s in range(first, end, LANES):
                    lane = lane_of(slot_topics, s, new)
                    slot = s + lane if lane < LANES else slot
            if new >= free or new == old:  # rounding can carry the target to a weight of 0
                continue

            t = topics[i] = np.uint16(new)
            slot_counts[np.uint64(own)] = others
            if slot == end and others == _ZERO:
                slot = own
            slot_topics[np.uint64(slot)] = t
            slot_counts[np.uint64(slot)] += _ONE
            end += slot == end
            if slot_counts[np.uint64(own)] == _ZERO:
                end -= 1
                last = np.uint64(end)
                slot_topics[np.uint64(own)], slot_counts[np.uint64(own)] = (
                    slot_topics[last],
                    slot_counts[last],
                )
                slot_topics[last], slot_counts[last] = free, _ZERO
            slots[d, 1] = end
            phi[old] = phi_without
            phi[t] += inverse[t]
            topic_tokens[old] -= 1
            topic_tokens[t] += 1
