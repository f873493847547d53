"""Documents as finishing keeps them from pass to pass."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from sparklda.lda.documents import Documents, offsets_of
from sparklda.lda.sparse_counts import SparseCounts, run_starts

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


class Held(NamedTuple):
    """Document d has topics[i], counts[i] times, for i from offsets[d] to offsets[d + 1]."""

    offsets: np.ndarray
    topics: np.ndarray
    counts: np.ndarray

    @classmethod
    def with_room(cls, n_documents: int, size: int) -> Self:
        """No document holds a topic yet."""
        return cls(np.zeros(n_documents + 1, np.int64), np.empty(size, np.uint16), np.empty(size, np.float32))

    def trimmed(self) -> Self:
        return type(self)(self.offsets, *(each[: self.offsets[-1]].copy() for each in self[1:]))


@dataclass
class Batch:
    """words[j] is in documents[i], counts[i] times, for i from word_starts[j] to word_starts[j + 1].

    Document d has room[d + 1] - room[d] distinct words. Its random numbers follow from its signature, which
    comes from its own words and not from its place in a batch. A pass changes `held` and nothing else.
    """

    words: np.ndarray
    word_starts: np.ndarray
    documents: np.ndarray
    counts: np.ndarray
    room: np.ndarray
    signatures: np.ndarray
    held: Held

    @classmethod
    def of(cls, documents: Documents) -> Self:
        pairs = SparseCounts.summed(documents.word_ids, documents.owners)
        word_starts = run_starts(pairs.rows)
        words = pairs.rows[word_starts[:-1]]
        # Of 24 bits, so that a document's sum of them is exact.
        hashes = np.repeat((words.astype(np.uint64) * _GOLDEN) ** 2 >> 40, np.diff(word_starts))
        return cls(
            words=words,
            word_starts=word_starts,
            documents=pairs.columns.astype(np.uint32),
            counts=pairs.values.astype(np.uint32),
            room=offsets_of(np.bincount(pairs.columns, minlength=len(documents))),
            signatures=np.bincount(pairs.columns, hashes, len(documents)).astype(np.uint64),
            held=Held.with_room(len(documents), 0),
        )

    @property
    def pairs(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        return self.words, self.word_starts, self.documents, self.counts

    def __getstate__(self) -> dict[str, Any]:
        """Every round reads it again, so it is kept small. Rising numbers are kept as their steps."""
        steps = {name: np.diff(getattr(self, name), prepend=0) for name in ("words", "word_starts", "room")}
        whole = steps | {"documents": self.documents, "counts": self.counts}
        return vars(self) | {name: _narrowed(numbers) for name, numbers in whole.items()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.documents, self.counts = self.documents.astype(np.uint32), self.counts.astype(np.uint32)
        self.words = self.words.cumsum(dtype=np.int32)
        self.word_starts, self.room = (each.cumsum(dtype=np.int64) for each in (self.word_starts, self.room))


def _narrowed(whole_numbers: np.ndarray) -> np.ndarray:
    return whole_numbers.astype(np.min_scalar_type(int(whole_numbers.max(initial=0))))
