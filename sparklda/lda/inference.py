"""Fit documents to fixed topics, by EM from a flat start:

n_dk = sum over words of count x theta_k phi_wk / (theta . phi_w),        theta_k ~ n_dk + alpha_k
"""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from sparklda.lda.documents import Documents
from sparklda.lda.kernels import lanes
from sparklda.lda.kernels.jit import kernel
from sparklda.lda.kernels.lanes import LANES, larger, load, splat, store, total
from sparklda.lda.sparse_counts import SparseCounts
from sparklda.lda.topic_model import MOST_EXACT_TOPICS, TopicModel

STEPS = 30
# A step goes this much further in the direction that it took, from the third on, and so fewer are needed.
_MOMENTUM, _PLAIN_STEPS = 0.7, 2
# Of mixtures that are inferred at once: 16 MB, whatever K is.
_SLICE_SHARES = 2**22
# Among many topics, the shares within this of a document's smallest are made equal.
_FLOOR_SHARE = 1e-4


class Inference:
    """Mixtures under one model.

    With a `tolerance`, a document is done when a step moves less than that share of its tokens. Without one
    it takes all the steps, as the definition of perplexity asks.
    """

    def __init__(self, model: TopicModel, tolerance: float = 0.0) -> None:
        self._alpha = model.alpha
        self._stopping = np.float32(tolerance), np.float32(_MOMENTUM if tolerance else 0)
        self._by_word = model.by_word

    def slices(self, n_documents: int) -> Iterator[slice]:
        """The documents to infer at once, so that memory is bounded. There is a slice even for none."""
        size = max(_SLICE_SHARES // len(self._alpha), 1)
        return (slice(first, first + size) for first in range(0, max(n_documents, 1), size))

    def mixtures(self, documents: Documents, priors: np.ndarray | None = None) -> np.ndarray:
        """Documents by topics; each row sums to 1. `priors` has what each document adds to alpha."""
        alpha = self._alpha[None] if priors is None else self._alpha + priors
        bags = SparseCounts.summed(documents.owners, documents.word_ids)
        counts, scratch = lanes.zeros(len(documents), len(self._alpha)), lanes.zeros(2, len(self._alpha))
        words = bags.row_starts(len(documents)), bags.columns, bags.values
        _fold_in(*words, self._by_word, lanes.pad(alpha), *self._stopping, counts, scratch)
        weights = counts[:, : len(self._alpha)] + alpha
        return np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32)

    def mixture_columns(self, documents: Documents, priors: np.ndarray | None = None) -> dict[str, pa.Array]:
        """A document with no word and no priors is `empty`: its mixture is alpha, and its top topic -1."""
        mixtures, has_words = self.mixtures(documents, priors), documents.lengths > 0
        if priors is not None:
            has_words |= priors.any(axis=1)
        offsets = np.arange(len(documents) + 1, dtype=np.int32) * len(self._alpha)
        return {
            "mixture": pa.ListArray.from_arrays(offsets, with_level_floor(mixtures).ravel()),
            "top_topic": pa.array(np.where(has_words, mixtures.argmax(axis=1), -1), pa.int32()),
            "tokens": pa.array(documents.lengths, pa.int32()),
            "status": pa.array(np.where(has_words, "ok", "empty"), pa.string()),
        }

    def completion_nats(self, seen: Documents, scored: Documents) -> float:
        """The log likelihood of each scored document, under the mixture of the one seen."""
        nats = 0.0
        for each in self.slices(len(seen)):
            mixtures, part = (
                self.mixtures(seen.between(each.start, each.stop)),
                scored.between(each.start, each.stop),
            )
            nats += _log_likelihood(part.owners, part.word_ids, self._by_word, lanes.pad(mixtures))
        return nats


def with_level_floor(mixtures: np.ndarray) -> np.ndarray:
    """Of many topics a document lacks nearly all. Their shares become their mean, which compresses."""
    if mixtures.shape[1] <= MOST_EXACT_TOPICS:
        return mixtures
    is_low = mixtures < mixtures.min(axis=1, keepdims=True) + _FLOOR_SHARE
    is_low[np.arange(len(mixtures)), mixtures.argmax(axis=1)] = False
    floor = mixtures.sum(axis=1, dtype=np.float64, where=is_low) / is_low.sum(axis=1)
    return np.where(is_low, floor.astype(np.float32)[:, None], mixtures)


@kernel
def _fold_in(
    offsets: np.ndarray,
    word_ids: np.ndarray,
    counts: np.ndarray,
    by_word: np.ndarray,
    alphas: np.ndarray,
    tolerance: np.float32,
    momentum: np.float32,
    document_topic: np.ndarray,
    scratch: np.ndarray,
) -> None:
    """Fill document_topic with n_dk, for bags of words and phi given as by_word[w, k].

    `alphas` has a row for each document, or one for all.
    """
    width, theta, pull = alphas.shape[1], scratch[0], scratch[1]
    for d in range(len(offsets) - 1):
        last, alpha = offsets[d + 1] - 1, alphas[min(d, len(alphas) - 1)]
        for k in range(0, width, LANES):
            store(theta, k, splat(1))
        tokens = np.float32(0)
        for i in range(offsets[d], last + 1):
            tokens += counts[i]
        for step in range(STEPS):
            # Four words at once read theta and pull once, and need not wait for each other's sums.
            for i in range(offsets[d], last + 1, 4):
                i1, i2, i3 = min(i + 1, last), min(i + 2, last), min(i + 3, last)
                w0, w1, w2, w3 = word_ids[i], word_ids[i1], word_ids[i2], word_ids[i3]
                s0 = s1 = s2 = s3 = splat(0)
                for k in range(0, width, LANES):
                    shares = load(theta, k)
                    s0 += shares * load(by_word, (w0, k))
                    s1 += shares * load(by_word, (w1, k))
                    s2 += shares * load(by_word, (w2, k))
                    s3 += shares * load(by_word, (w3, k))
                c0, c1 = counts[i] / total(s0), counts[i1] / total(s1) * np.float32(i1 > i)
                c2 = counts[i2] / total(s2) * np.float32(i2 > i1)
                c3 = counts[i3] / total(s3) * np.float32(i3 > i2)
                for k in range(0, width, LANES):
                    first_two = load(by_word, (w0, k)) * c0 + load(by_word, (w1, k)) * c1
                    last_two = load(by_word, (w2, k)) * c2 + load(by_word, (w3, k)) * c3
                    store(pull, k, load(pull, k) + (first_two + last_two))
            moved, further = splat(0), momentum * np.float32(step >= _PLAIN_STEPS)
            for k in range(0, width, LANES):
                expected = load(theta, k) * load(pull, k)
                change = expected - load(document_topic, (d, k))
                moved += larger(change, 0)
                store(document_topic, (d, k), expected)
                store(theta, k, larger(expected + change * further, expected * (1 / 3)) + load(alpha, k))
                store(pull, k, splat(0))
            if total(moved) < tolerance * tokens:
                break


@kernel
def _log_likelihood(
    owners: np.ndarray, word_ids: np.ndarray, by_word: np.ndarray, mixtures: np.ndarray
) -> float:
    """The sum over tokens of log(theta_d . phi_w)."""
    nats = 0.0
    for i in range(len(word_ids)):
        sums = splat(0)
        for k in range(0, by_word.shape[1], LANES):
            sums += load(mixtures, (owners[i], k)) * load(by_word, (word_ids[i], k))
        nats += np.log(np.float64(total(sums)))
    return nats
