"""Finishing in rounds: each pass is a map over the documents, and a sum by blocks of words.

The documents' words go to the executors once. A round sends each executor the word table, and sets
aside its word sums and its documents' topic counts. So memory does not grow with the corpus, a lost executor
costs one task, and the driver only ever holds tables of K x V.
"""

import logging
import pickle
from collections.abc import Iterator
from functools import partial

import numpy as np
import pyarrow as pa

from sparklda.lda.documents import Documents
from sparklda.lda.finishing.passes import Finishing, Progress
from sparklda.lda.kernels.threads import side_by_side
from sparklda.progress import log
from sparklda.rows import ROW_KEY, Batches, Columns, NewScratch, Rows
from sparklda.runners.machine import usable_cores
from sparklda.store.scratch import discard
from sparklda.training.memory import threads_that_fit
from sparklda.training.rounds import transfer
from sparklda.training.rounds.compression import SparseBlock
from sparklda.training.rounds.task import RESULTS, WORDS, RoundTask

# Up to this many partial sums, the driver adds them sooner than a shuffle would.
_PARTS_SUMMED_ON_DRIVER = 4
# Documents are cut into batches this many tokens at a time, so that few batches are left over short.
_TOKENS_AT_ONCE = 8_000_000


def finish_in_rounds(
    training: Rows, sketch: np.ndarray, finishing: Finishing, scratch: NewScratch
) -> np.ndarray:
    runner, folder, progress = training.runner, scratch(), Progress(finishing, sketch)
    threads, own_threads = threads_that_fit(runner, progress.table.nbytes), usable_cores()
    level, passes = logging.DEBUG if runner.is_one_machine else logging.INFO, finishing.passes
    batches = training.select("word_ids").map_parts(partial(_as_batches, finishing), WORDS)
    with batches.cached(lambda: folder / "words") as words:
        documents, table = words, transfer.blocks_of(progress.table, threads=own_threads)
        for number in range(passes):
            megabytes = sum(block.size_bytes for block in table) / 1e6
            log.log(level, "finishing round %d of %d, with a table of %.1f MB", number + 1, passes, megabytes)
            task = RoundTask(finishing, table, number, threads)
            results = documents.widened(runner.wide_tasks).map_parts(task.run, RESULTS)
            results = results.hold(partial(folder.__truediv__, str(number)), large_rows=True)
            sums = transfer.by_words(transfer.payloads(_sums(results)))
            table = side_by_side(partial(_advanced, progress, number), sums, own_threads)
            documents = words.join(
                results.where("first_word", None).select(ROW_KEY, held="payload"), ROW_KEY, "inner"
            )
            discard(folder / str(number - 1))
    discard(folder)
    return progress.counts


def _advanced(progress: Progress, number: int, sums: list[SparseBlock]) -> SparseBlock:
    first_word = sums[0].first_word
    return SparseBlock.of(progress.advance(number, transfer.summed(sums), first_word), first_word)


def _sums(results: Rows) -> pa.Table:
    blocks = results.where(ROW_KEY, None).select(*transfer.ROWS.names)
    if results.runner.wide_tasks > _PARTS_SUMMED_ON_DRIVER:
        partitioned = blocks.clustered("first_word", results.runner.cores)
        blocks = partitioned.map_parts(transfer.merge_blocks, transfer.ROWS)
    return blocks.collect()


def _as_batches(finishing: Finishing, rows: Batches) -> Iterator[Columns]:
    for word_ids in _regrouped(rows):
        for batch in finishing.batches(Documents.from_arrow(word_ids)):
            yield {"batch": [pickle.dumps(batch, protocol=5)]}


def _regrouped(rows: Batches) -> Iterator[pa.ChunkedArray]:
    waiting, tokens = [], 0
    for received in rows:
        waiting.append(received["word_ids"])
        if (tokens := tokens + len(waiting[-1].flatten())) >= _TOKENS_AT_ONCE:
            yield pa.chunked_array(waiting)
            waiting, tokens = [], 0
    if waiting:
        yield pa.chunked_array(waiting)
