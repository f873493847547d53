"""A finishing pass whose cost follows the topics that a document holds, for when there are many.

Only those topics are computed one by one. The others have n_dk = 0 and no share to leave out, so their total
weight is known from a sum for the word. That weight goes to one of them, drawn in proportion.
"""

import numpy as np

from sparklda.lda.finishing.batch import Batch, Held
from sparklda.lda.finishing.pass_step import Topics
from sparklda.lda.finishing.slots import ALPHA, HELD, INVERSE, LEAST_COUNT, NEW, Slots
from sparklda.lda.kernels import lanes
from sparklda.lda.kernels.drawing import position_at, uniform
from sparklda.lda.kernels.jit import kernel
from sparklda.lda.kernels.lanes import (
    LANES,
    gather,
    lane_of,
    larger,
    load,
    prefetch,
    scatter_whole,
    splat,
    store,
    total,
)

_ZERO, _ONE = np.float32(0), np.float32(1)
_AHEAD = 3


def step(batch: Batch, topics: Topics, streams: np.ndarray, momentum: np.float32, sums: np.ndarray) -> Held:
    """The documents' new counts. Their n_wk is added to `sums`."""
    slots = Slots.of(batch.held, batch.room, topics.alpha, topics.inverse)
    arguments = *batch.pairs, streams, *slots
    _finish_words(
        *arguments, *topics[:-1], topics.bursts(batch.counts), sums, lanes.zeros(5, len(topics.alpha))
    )
    return slots.new_counts(batch.room, streams, momentum, len(topics.alpha))


@kernel
def _finish_words(
    words: np.ndarray,
    word_starts: np.ndarray,
    documents: np.ndarray,
    counts: np.ndarray,
    streams: np.ndarray,
    block_starts: np.ndarray,
    slot_ends: np.ndarray,
    slot_topics: np.ndarray,
    slots: np.ndarray,
    entered_ends: np.ndarray,
    entered: np.ndarray,
    word_topic: np.ndarray,
    inverse: np.ndarray,
    alpha: np.ndarray,
    beta: np.float32,
    units: np.ndarray,
    bursts: np.ndarray,
    word_topic_sums: np.ndarray,
    scratch: np.ndarray,
) -> None:
    """Put the new n_dk into the NEW row of `slots` and into `entered`, and add n_wk to word_topic_sums."""
    width, last = len(alpha), len(documents) - 1
    in_word, by_prior, r, gathered, lane_starts = scratch[0], scratch[1], scratch[2], scratch[3], scratch[4]
    for j in range(len(words)):
        w, coming = words[j], words[min(j + 1, len(words) - 1)]
        word_sums, sums = word_topic_sums[w], splat(0)
        for k in range(0, width, LANES):
            prefetch(word_topic, (coming, k))
            prefetch(word_topic_sums, (coming, k))
            row = load(word_topic, (w, k))
            sums += (row + beta) * load(inverse, k) * load(alpha, k)
            store(in_word, k, row)
            store(by_prior, k, sums)
        prior_mass = total(sums)

        for i in range(word_starts[j], word_starts[j + 1]):
            ahead = block_starts[documents[np.uint64(min(i + _AHEAD, last))]]
            prefetch(slot_topics, ahead * LANES)
            for line in range(8):
                prefetch(slots, (ahead, line, 0))
            d, count = documents[np.uint64(i)], counts[np.uint64(i)]
            weight, left_out = bursts[count, 0], bursts[count, 1]
            first, end = block_starts[d], block_starts[d + 1]
            sums, held_prior = splat(0), splat(0)
            for b in range(first, end):
                of_word = gather(slot_topics, b * LANES, in_word)
                phi = (of_word + beta) * load(slots, (b, INVERSE, 0))
                from_prior = load(slots, (b, ALPHA, 0)) * phi
                g = load(slots, (b, HELD, 0)) * phi + from_prior
                store(gathered, (b - first) * LANES, of_word)
                store(r, (b - first) * LANES, g)
                sums += g
                held_prior += from_prior
            outside_mass = max(prior_mass - total(held_prior), _ZERO)
            to_one = _ONE / (total(sums) + outside_mass)
            sums = splat(0)
            for b in range(first, end):
                g = load(r, (b - first) * LANES) * to_one
                others_in_document = larger(load(slots, (b, HELD, 0)) - g, 0) + load(slots, (b, ALPHA, 0))
                others_of_word = larger(load(gathered, (b - first) * LANES) - g * left_out, 0) + beta
                weights = others_in_document * others_of_word * load(slots, (b, INVERSE, 0))
                store(r, (b - first) * LANES, weights)
                sums += weights
            to_count = weight / (total(sums) + outside_mass)
            dither = uniform(streams[d], w)
            for b in range(first, end):
                share = load(r, (b - first) * LANES) * to_count
                store(slots, (b, NEW, 0), load(slots, (b, NEW, 0)) + share)
                scatter_whole(slot_topics, b * LANES, word_sums, share * units[w] + dither)

            # The draw is from all topics, and counts only if the document lacks the one drawn.
            entering = prior_mass * to_count
            if entering <= LEAST_COUNT * dither:
                continue
            new = position_at(by_prior, width, lane_starts, uniform(streams[d], ~w) * prior_mass)
            is_outside = alpha[new] > 0  # rounding can carry the target into the padding
            for s in range(first * LANES, end * LANES, LANES):
                is_outside &= s + lane_of(slot_topics, s, new) >= min(s + LANES, slot_ends[d])
            if is_outside:
                entering = max(entering, LEAST_COUNT)
                word_sums[new] += np.int32(entering * units[w] + uniform(~streams[d], w))
                entered[entered_ends[d], 0], entered[entered_ends[d], 1] = new, entering
                entered_ends[d] += 1
