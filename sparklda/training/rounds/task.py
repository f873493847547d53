"""One executor's share of a round. Its threads read one word table, and their sums leave as one."""

import pickle
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from queue import LifoQueue

import numpy as np
import pyarrow as pa

from sparklda.lda.finishing.passes import Finishing, Pass
from sparklda.lda.kernels import lanes
from sparklda.rows import ROW_KEY, Batches, Columns, columns_of, with_row_key
from sparklda.training.rounds import transfer
from sparklda.training.rounds.compression import Compressed, SparseBlock

WORDS = pa.schema({"batch": pa.binary()})
# A row has either a block of sums, or the topics that a batch's documents hold and that batch's row key.
RESULTS = with_row_key(transfer.ROWS)


@dataclass(frozen=True)
class RoundTask:
    finishing: Finishing
    table: list[SparseBlock]
    number: int
    threads: int

    def run(self, rows: Batches) -> Iterator[Columns]:
        """A row has a batch, its row key and, after the first round, `held`."""
        finishing = self.finishing
        table = lanes.zeros(len(finishing.word_counts), finishing.n_topics)
        this_pass = Pass(finishing, transfer.add_up(self.table, table, self.threads), self.number)
        # A table takes memory only once it is used, and the last one back is used next.
        idle_sums: LifoQueue[np.ndarray] = LifoQueue()
        for _ in range(self.threads):
            idle_sums.put(finishing.empty_sums())
        running: deque[Future[Columns]] = deque()
        with ThreadPoolExecutor(self.threads) as pool:
            for row in (received[at : at + 1] for received in rows for at in range(len(received))):
                running.append(pool.submit(self._apply, this_pass, row, idle_sums))
                if len(running) > 2 * self.threads:
                    yield running.popleft().result()
            yield from (each.result() for each in running)
        for block in transfer.block_rows(*idle_sums.queue, threads=self.threads):
            yield columns_of(block) | {ROW_KEY: [None]}

    def _apply(self, this_pass: Pass, row: pa.RecordBatch, idle_sums: LifoQueue[np.ndarray]) -> Columns:
        batch = pickle.loads(row["batch"][0].as_buffer())
        if self.number > 0:
            batch.held = batch.held._make(each.array() for each in pickle.loads(row["held"][0].as_buffer()))
        sums = idle_sums.get()
        try:
            this_pass.apply(batch, sums)
        finally:
            idle_sums.put(sums)
        is_last = self.number + 1 == self.finishing.passes
        return columns_of(transfer.row([] if is_last else list(map(Compressed.of, batch.held)))) | {
            ROW_KEY: row[ROW_KEY]
        }
