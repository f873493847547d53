"""Finishing: a few passes over the full text, starting from any model's counts.

A pass reads the last pass's word table and writes integer sums. So the result is the same, bit for bit,
however the documents are divided among threads, tasks and machines.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise
from typing import Self

import numpy as np

from sparklda.lda.documents import Documents
from sparklda.lda.finishing import dense_pass, sparse_pass
from sparklda.lda.finishing.batch import Batch
from sparklda.lda.finishing.pass_step import Topics, advance_table
from sparklda.lda.kernels import lanes
from sparklda.lda.kernels.threads import Crew, side_by_side
from sparklda.lda.topic_model import Counts

__all__ = ["Batch", "Finishing", "Pass", "Progress"]

MOST_DENSE_TOPICS = 256
# Finer units gain no perplexity, and make the sums denser.
_UNITS_A_TOKEN = 64
# A sparse step brings a document few new topics, so it needs more of them to settle.
_DENSE_SETTLING, _SPARSE_SETTLING = 2, 4
# Each pass goes this much further in the direction that it took, and then needs fewer passes.
_MOMENTUM = 0.75
# Of the mean n_wk. It is added to beta throughout, since a rare word's topics are less sure than its counts.
# Among many topics, as much would blur the small ones.
_DENSE_SMOOTHING, _SPARSE_SMOOTHING = 0.12, 0.04
# For sketches that have read the whole text. The less of it they have read, the less they know.
_COMBINED_SKETCH_WEIGHT = 3.0
_LEAST_BURST_POWER, _TOPICS_A_POWER = 0.8, 2000
_BATCH_TOKENS, _BATCH_DOCUMENTS = 500_000, 2000
# Each thread sums into its own table.
_BYTES_FOR_SUMS = 2**30
# So much of each table stays in the cache between the steps that end a pass.
_BLOCK_CELLS = 2**17


@dataclass(frozen=True, kw_only=True)
class Finishing:
    """What stays the same in every pass. `word_counts` is each word's count in the training text."""

    word_counts: np.ndarray
    n_topics: int
    alpha: np.ndarray | float
    beta: float
    passes: int
    # Added to n_wk at first, so that words the sketch never saw in a topic can enter it.
    first_smoothing: float = 0.05
    # Words by the first topics: added to n_wk in every pass, and no part of the result.
    seeds: np.ndarray | None = None
    # What a token of the sketch counts for in the result, beside one of the full text. A mean of several
    # sketches knows which of a word's topics are in doubt, and passes, which follow one optimum, forget it.
    sketch_weight: float = 0.0

    @classmethod
    def of(cls, start: Counts, word_counts: np.ndarray, passes: int, seeds: np.ndarray | None = None) -> Self:
        share_read = float(start.word_topic.sum(dtype=np.float64) / word_counts.sum())
        return cls(
            word_counts=word_counts,
            n_topics=len(start.alpha),
            alpha=start.alpha,
            beta=start.beta,
            passes=passes,
            seeds=seeds,
            sketch_weight=0.0 if start.support is None else _COMBINED_SKETCH_WEIGHT * share_read**2,
        )

    @property
    def burst_power(self) -> float:
        """Among many topics, some are about a few documents, and those documents' bursts are their words."""
        return min(_LEAST_BURST_POWER + self.n_topics / _TOPICS_A_POWER, 1.0)

    @cached_property
    def units(self) -> np.ndarray:
        """Units to a token, by word: fewer for a word so frequent that its sums could overflow int32."""
        room = 2.0 ** np.floor(np.log2(2**30 / np.maximum(self.word_counts, 1)))
        return np.asarray(np.minimum(room, _UNITS_A_TOKEN), np.float32)

    def empty_sums(self) -> np.ndarray:
        return lanes.zeros(len(self.word_counts), self.n_topics, np.int32)

    def batches(self, documents: Documents) -> Iterator[Batch]:
        return map(Batch.of, self._parts(documents))

    def _parts(self, documents: Documents) -> Iterator[Documents]:
        # A batch reads a row of topics for each of its words, so with more topics it should share them more.
        scale = max(self.n_topics // MOST_DENSE_TOPICS, 1)
        by_tokens = documents.offsets.searchsorted(np.arange(0, documents.offsets[-1], scale * _BATCH_TOKENS))
        edges = np.union1d(by_tokens, [*range(0, len(documents), scale * _BATCH_DOCUMENTS), len(documents)])
        return (documents.between(first, last) for first, last in pairwise(edges))

    def run(self, sketch: np.ndarray, documents: Documents, threads: int = 1) -> np.ndarray:
        """All the passes, in this process. The sketch and the result are n_wk, words by topics."""
        progress, batches = Progress(self, sketch), side_by_side(Batch.of, self._parts(documents), threads)
        threads = max(min(threads, len(batches), _BYTES_FOR_SUMS // progress.table.nbytes), 1)
        sums = [self.empty_sums() for _ in range(threads)]
        step = max(_BLOCK_CELLS // self.n_topics, 1)
        blocks = [slice(first, first + step) for first in range(0, len(sketch), step)]
        with Crew(threads) as crew:
            for number in range(self.passes):
                this_pass = Pass(self, progress.table, number)
                crew.share(batches, partial(_apply_on_thread, this_pass, sums))
                crew.share(blocks, partial(_advance_on_thread, progress, number, sums))
        return progress.counts


class Progress:
    """The word table from pass to pass."""

    def __init__(self, finishing: Finishing, sketch: np.ndarray) -> None:
        self._finishing, self._sketch = finishing, sketch
        self.table = lanes.pad(sketch)
        self.table *= np.float32(finishing.word_counts.sum() / sketch.sum(dtype=np.float64))
        self._counts = lanes.zeros(*sketch.shape)
        self._add_seeds(slice(None))

    def advance(self, number: int, sums: np.ndarray, first_word: int = 0) -> np.ndarray:
        """Take that pass's sums for some words. Returns their rows of the table that the next one reads."""
        words = slice(first_word, first_word + len(sums))
        units = self._finishing.units[words]
        advance_table(sums, units, _momentum(number), self._counts[words], self.table[words])
        self._add_seeds(words)
        return self.table[words]

    def _add_seeds(self, words: slice) -> None:
        if (seeds := self._finishing.seeds) is not None:
            self.table[words, : seeds.shape[1]] += seeds[words]

    @property
    def counts(self) -> np.ndarray:
        """n_wk of the last pass, words by topics, with the sketch in it. They sum to the corpus's tokens."""
        counts = self._counts[:, : self._finishing.n_topics]
        weights = counts.sum(axis=1, dtype=np.float64)
        wanted = weights * (self._finishing.word_counts.sum() / max(weights.sum(), 1e-9))
        blend = self._sketch * np.float32(self._finishing.sketch_weight)
        blend += counts
        blend *= (wanted / np.maximum(blend.sum(axis=1, dtype=np.float64), 1e-9)).astype(np.float32)[:, None]
        return np.asarray(blend, np.float32)


class Pass:
    """One pass, ready to be applied to any batch, on any thread."""

    def __init__(self, finishing: Finishing, table: np.ndarray, number: int) -> None:
        self._number = number
        is_dense = finishing.n_topics <= MOST_DENSE_TOPICS
        self._settling_steps = _DENSE_SETTLING if is_dense else _SPARSE_SETTLING
        self._step = dense_pass.step if is_dense else sparse_pass.step
        topic_tokens = table.sum(axis=0, dtype=np.float64)[: finishing.n_topics]
        # As in the sketch, the first smoothing fades: to nothing, for the last quarter of the passes.
        fading = finishing.first_smoothing * max(1 - (number + 1) / (0.75 * finishing.passes), 0)
        smoothing = _DENSE_SMOOTHING + fading if is_dense else _SPARSE_SMOOTHING
        mean_count = min(topic_tokens.mean() / len(table), 1)
        self._topics = Topics(
            word_topic=table,
            inverse=lanes.pad(1 / (topic_tokens + len(table) * finishing.beta)),
            alpha=lanes.pad(np.full(finishing.n_topics, finishing.alpha)),
            beta=np.float32(finishing.beta + smoothing * mean_count),
            units=finishing.units,
            burst_power=finishing.burst_power,
        )

    def apply(self, batch: Batch, sums: np.ndarray) -> None:
        """Update the batch's documents, and add their words to `sums`."""
        if self._number == 0:
            # The documents start empty. With no units, these steps fit them and add nothing to the sums.
            idle = self._topics._replace(units=np.zeros_like(self._topics.units))
            for number in range(-self._settling_steps, 0):
                batch.held = self._step(batch, idle, _streams(batch, number), _momentum(number), sums)
        streams = _streams(batch, self._number)
        batch.held = self._step(batch, self._topics, streams, _momentum(self._number), sums)


def _momentum(number: int) -> np.float32:
    """The first passes jump from the sketch to the full text, which is no direction to go on in."""
    return np.float32(_MOMENTUM if number >= 2 else 0)


def _streams(batch: Batch, number: int) -> np.ndarray:
    return np.asarray(batch.signatures + np.uint64((number << 48) % 2**64))


def _apply_on_thread(this_pass: Pass, sums: list[np.ndarray], batch: Batch, thread: int) -> None:
    this_pass.apply(batch, sums[thread])


def _advance_on_thread(progress: Progress, number: int, sums: list[np.ndarray], words: slice, _: int) -> None:
    total, *others = (each[words] for each in sums)
    for other in others:
        total += other
        other[:] = 0
    progress.advance(number, total, words.start)
    total[:] = 0
