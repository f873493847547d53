"""Tables that travel between driver and tasks, in blocks of words, so that no row grows with K x V."""

import pickle
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from operator import attrgetter
from typing import Any

import numpy as np
import pyarrow as pa

from sparklda.lda.kernels.threads import side_by_side
from sparklda.lda.topic_model import Counts
from sparklda.rows import Batches, unpickled
from sparklda.training.rounds.compression import SparseBlock

# `first_word` is null in rows that carry something other than a block.
ROWS = pa.schema({"first_word": pa.int64(), "payload": pa.binary()})

_BLOCK_CELLS = 2**20
_FIRST_WORD = attrgetter("first_word")


def row(value: Any, first_word: int | None = None) -> pa.RecordBatch:
    return pa.record_batch([[first_word], [pickle.dumps(value, protocol=5)]], schema=ROWS)


def payloads(rows: pa.Table | pa.RecordBatch) -> Iterator[Any]:
    return unpickled(rows, "payload")


def blocks_of(*tables: np.ndarray, threads: int = 1) -> list[SparseBlock]:
    """Of the tables' sum."""
    n_words, n_topics = tables[0].shape
    step = max(_BLOCK_CELLS // n_topics, 1)

    def block(first: int) -> SparseBlock:
        start, *others = (table[first : first + step] for table in tables)
        return SparseBlock.of(sum(others, start), first)

    return side_by_side(block, range(0, n_words, step), threads)


def add_up(blocks: Iterable[SparseBlock], table: np.ndarray, threads: int = 1) -> np.ndarray:
    """Add every block to its words' rows of the table."""

    def add(of_same_words: list[SparseBlock]) -> None:
        for block in of_same_words:
            block.add_to(table, 0)

    side_by_side(add, by_words(blocks), threads)
    return table


def by_words(blocks: Iterable[SparseBlock]) -> list[list[SparseBlock]]:
    return [list(group) for _, group in groupby(sorted(blocks, key=_FIRST_WORD), _FIRST_WORD)]


def summed(of_same_words: list[SparseBlock]) -> np.ndarray:
    """Of blocks of integers."""
    rows = np.zeros(of_same_words[0].shape, np.int32)
    for block in of_same_words:
        block.add_to(rows, block.first_word)
    return rows


def packed(counts: Counts) -> Callable[[], Counts]:
    """A function that gives the counts back, and is small enough to be sent to a task."""
    blocks, shape = blocks_of(counts.word_topic.astype(np.float32, copy=False)), counts.word_topic.shape
    priors = counts._replace(word_topic=np.empty(0))
    return lambda: priors._replace(word_topic=add_up(blocks, np.zeros(shape, np.float32)))


def block_rows(*tables: np.ndarray, threads: int = 1) -> Batches:
    return (row(block, block.first_word) for block in blocks_of(*tables, threads=threads))


def add_blocks(rows: pa.Table, table: np.ndarray) -> np.ndarray:
    return add_up(payloads(rows.drop_null()), table)


def merge_blocks(batches: Batches) -> Batches:
    """One row for the sum of the rows that hold the same block of integers. They come sorted."""
    for first_word, group in groupby((block for rows in batches for block in payloads(rows)), _FIRST_WORD):
        yield row(SparseBlock.of(summed(list(group)), first_word), first_word)
