"""A finishing pass that weighs every topic for every word. With few topics, that is the quicker way."""

import numpy as np

from sparklda.lda.finishing.batch import Batch, Held
from sparklda.lda.finishing.pass_step import Topics, carried_on
from sparklda.lda.kernels import lanes
from sparklda.lda.kernels.drawing import uniform
from sparklda.lda.kernels.jit import kernel
from sparklda.lda.kernels.lanes import LANES, add_whole, larger, load, prefetch, splat, store, total

# Pairs that take each step together, so that one's sum need not be waited for before the next begins.
_GROUP = 8
# A document's count is dropped when it is less than this share of the prior that it is added to.
_LEAST_SHARE_OF_PRIOR = np.float32(0.1)


def step(batch: Batch, topics: Topics, streams: np.ndarray, momentum: np.float32, sums: np.ndarray) -> Held:
    """The documents' new counts. Their n_wk is added to `sums`."""
    n_documents, width = len(streams), len(topics.alpha)
    theta, new_counts = lanes.zeros(n_documents, width), lanes.zeros(n_documents, width)
    _spread(*batch.held, topics.alpha, theta)
    arguments = *batch.pairs, streams, theta, new_counts
    _finish_words(*arguments, *topics[:-1], topics.bursts(batch.counts), sums, lanes.zeros(_GROUP + 2, width))
    held = Held.with_room(n_documents, theta.size)
    _list_counts(theta, new_counts, topics.alpha, momentum, *held)
    return held.trimmed()


@kernel
def _spread(
    offsets: np.ndarray, topics: np.ndarray, counts: np.ndarray, alpha: np.ndarray, theta: np.ndarray
) -> None:
    for d in range(len(theta)):
        for k in range(0, len(alpha), LANES):
            store(theta, (d, k), load(alpha, k))
        for i in range(offsets[d], offsets[d + 1]):
            theta[d, topics[np.uint64(i)]] += counts[np.uint64(i)]


@kernel
def _list_counts(
    theta: np.ndarray,
    new_counts: np.ndarray,
    alpha: np.ndarray,
    momentum: np.float32,
    offsets: np.ndarray,
    topics: np.ndarray,
    counts: np.ndarray,
) -> None:
    end = np.uint64(0)
    for d in range(len(theta)):
        for k in range(len(alpha)):
            new_counts[d, k] = carried_on(new_counts[d, k], theta[d, k] - alpha[k], momentum)
        for k in range(len(alpha)):
            topics[end], counts[end] = k, new_counts[d, k]
            end += np.uint64(new_counts[d, k] > _LEAST_SHARE_OF_PRIOR * alpha[k])
        offsets[d + 1] = end


@kernel
def _finish_words(
    words: np.ndarray,
    word_starts: np.ndarray,
    documents: np.ndarray,
    counts: np.ndarray,
    streams: np.ndarray,
    theta: np.ndarray,
    new_counts: np.ndarray,
    word_topic: np.ndarray,
    inverse: np.ndarray,
    alpha: np.ndarray,
    beta: np.float32,
    units: np.ndarray,
    bursts: np.ndarray,
    word_topic_sums: np.ndarray,
    scratch: np.ndarray,
) -> None:
    """Add the new n_dk to new_counts, and the new n_wk to word_topic_sums. `theta` is n_dk + alpha_k."""
    width, last = len(alpha), len(documents) - 1
    phi, scales = scratch[_GROUP], scratch[_GROUP + 1]
    for j in range(len(words)):
        w, coming = words[j], words[min(j + 2, len(words) - 1)]
        for k in range(0, width, LANES):
            prefetch(word_topic, (coming, k))
            prefetch(word_topic_sums, (coming, k))
            store(phi, k, (load(word_topic, (w, k)) + beta) * load(inverse, k))
        for first in range(word_starts[j], word_starts[j + 1], _GROUP):
            group = range(np.uint64(min(word_starts[j + 1] - first, _GROUP)))
            at = np.uint64(first)
            for n in group:
                d, sums = documents[at + n], splat(0)
                for k in range(0, width, LANES):
                    prefetch(new_counts, (d, k))
                    g = load(theta, (d, k)) * load(phi, k)
                    store(scratch, (n, k), g)
                    sums += g
                scales[n] = np.float32(1) / total(sums)
            for n in group:
                d, sums = documents[at + n], splat(0)
                ahead, to_one = documents[np.uint64(min(first + int(np.int64(n)) + _GROUP, last))], scales[n]
                weight, left_out = bursts[counts[at + n], 0], bursts[counts[at + n], 1]
                for k in range(0, width, LANES):
                    prefetch(theta, (ahead, k))
                    g = load(scratch, (n, k)) * to_one
                    in_document = larger(load(theta, (d, k)) - g, load(alpha, k))
                    of_word = larger(load(word_topic, (w, k)) - g * left_out, 0) + beta
                    r = in_document * of_word * load(inverse, k)
                    store(scratch, (n, k), r)
                    sums += r
                scales[n] = weight / total(sums)
            for n in group:
                d, to_count, unit = documents[at + n], scales[n], units[w]
                dither = uniform(streams[d], w)
                for k in range(0, width, LANES):
                    share = load(scratch, (n, k)) * to_count
                    store(new_counts, (d, k), load(new_counts, (d, k)) + share)
                    add_whole(word_topic_sums, (w, k), share * unit + dither)
