"""A thread for each core works through the parts. Arrow and the kernels release the GIL; the rest goes to
worker processes."""

import math
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import partial
from itertools import takewhile
from typing import TypeVar

import numpy as np
import pyarrow as pa

from sparklda.files.folder import Folder, row_group_batches
from sparklda.files.systems import UsersFile
from sparklda.progress import log
from sparklda.rows import (
    CHUNKS,
    Batches,
    Clock,
    Columns,
    Memory,
    NewScratch,
    Place,
    Rows,
    Runner,
    as_batches,
)
from sparklda.runners.embedded.rows import EmbeddedRows, Part
from sparklda.runners.embedded.spool import Spool, Stored
from sparklda.runners.embedded.workers import Workers
from sparklda.runners.machine import memory_bytes, usable_cores
from sparklda.sources.chunks import chunks_of

Result = TypeVar("Result")

_SMALLEST_PART_BYTES, _LARGEST_PART_BYTES = 2**18, 2**23
_PARTS_A_CORE = 64


class EmbeddedRunner(Runner):
    """`why` is logged when it first has work. Worker processes pay only for an input of some size."""

    def __init__(self, why: str = "", *, cores: int | None = None, uses_processes: bool = False) -> None:
        self._why, self._cores = why, cores or usable_cores()
        self._workers = Workers() if uses_processes and self._cores > 1 else None
        self._this_thread = threading.local()
        self._counts = 0, 0

    @property
    def cores(self) -> int:
        return self._cores

    @property
    def is_one_machine(self) -> bool:
        return True

    @property
    def task_threads(self) -> int:
        return self._cores

    def start(self, local_paths: Sequence[str] = ()) -> None:
        if self._why:
            log.info("running embedded, on %d cores: %s", self._cores, self._why)
            self._why = ""

    def free_memory(self) -> None:
        if self._workers:
            self._workers.dismiss_idle()
        pa.default_memory_pool().release_unused()

    def stop(self) -> None:
        if self._workers:
            self._workers.close()

    def read(self, folder: Folder, schema: pa.Schema | None = None) -> Rows:
        groups = []
        for file in folder.parts():
            with file.parquet() as stored:
                schema = schema or stored.schema_arrow.remove_metadata()
                groups += [(file, group) for group in range(stored.num_row_groups)]
        if schema is None:
            raise FileNotFoundError(f"{folder.path} holds no table")
        return EmbeddedRows(self, schema, [partial(_read_group, *each, schema) for each in groups])

    def rows(self, table: pa.Table, *, spread: bool = False) -> Rows:
        n_parts = min(len(table), _PARTS_A_CORE * self._cores) if spread else 1

        def part(rows: np.ndarray) -> Batches:
            return as_batches(table.take(rows), table.schema)

        partitioned = np.array_split(np.arange(len(table)), max(n_parts, 1))
        return EmbeddedRows(self, table.schema, [partial(part, rows) for rows in partitioned])

    def split_files(
        self, files: Sequence[UsersFile], end: bytes, cut_off: Sequence[UsersFile], scratch: NewScratch
    ) -> Rows:
        def part(file: UsersFile) -> Batches:
            return as_batches(chunks_of(file, end, may_end_early=file in cut_off), CHUNKS)

        # An archive is read by one thread, and its chunks are then shared out.
        return EmbeddedRows(self, CHUNKS, [partial(part, file) for file in files]).hold(scratch)

    def spooled(self, spool: Spool, stored: Sequence[Stored], schema: pa.Schema) -> EmbeddedRows:
        """Small batches share a part, so that they do not become as many small files."""
        room, groups = _SMALLEST_PART_BYTES, [list[Stored]()]
        for each in stored:
            if room <= 0:
                room, groups = _SMALLEST_PART_BYTES, [*groups, []]
            groups[-1].append(each)
            room -= each.size
        return EmbeddedRows(self, schema, [partial(map, spool.read, group) for group in groups])

    def parts_for(self, size_bytes: int) -> int:
        waves = math.ceil(size_bytes / _LARGEST_PART_BYTES / self._cores)
        return max(min(waves * self._cores, size_bytes // _SMALLEST_PART_BYTES), 1)

    def in_worker(
        self, function: Callable[[pa.RecordBatch], Columns], schema: pa.Schema
    ) -> Callable[[pa.RecordBatch], Columns]:
        if self._workers is None:
            return function
        self._workers.start(min(self._cores, 4))
        return partial(self._workers.apply, function, schema, charge=self._charge)

    def each(self, parts: Sequence[Part], use: Callable[[int, Batches], Result]) -> list[Result]:
        """Call use(number, batches) for every part, side by side. The first failure stops the rest."""
        if len(parts) <= 1 or self._cores == 1:
            return [use(number, part()) for number, part in enumerate(parts)]
        stopping = threading.Event()

        def task(number: int) -> tuple[Result, float]:
            with self.clock() as clock:
                result = use(number, takewhile(lambda _: not stopping.is_set(), parts[number]()))
            self._counts = self._counts[0] + 1, len(parts)
            return result, clock.seconds

        with ThreadPoolExecutor(self._cores) as pool:
            try:
                tasks = [pool.submit(task, number) for number in range(len(parts))]
                done, _ = wait(tasks, return_when=FIRST_EXCEPTION)
                results = [each.result() for each in tasks if each in done]
            except BaseException:
                stopping.set()
                pool.shutdown(wait=False, cancel_futures=True)
                if self._workers:
                    self._workers.kill()
                raise
            finally:
                self._counts = 0, 0
        self._charge(sum(seconds for _, seconds in results))
        return [result for result, _ in results]

    def memory(self) -> dict[Place, Memory]:
        # One process is both the driver and the task.
        return {"driver": Memory(memory_bytes())}

    def task_counts(self) -> tuple[int, int]:
        return self._counts

    @contextmanager
    def clock(self) -> Iterator[Clock]:
        clock, started = Clock(), self._spent()
        yield clock
        clock.seconds = self._spent() - started

    def _spent(self) -> float:
        return time.thread_time() + float(getattr(self._this_thread, "charged", 0))

    def _charge(self, seconds: float) -> None:
        """For work that other threads or processes did for this thread."""
        self._this_thread.charged = getattr(self._this_thread, "charged", 0) + seconds


def _read_group(file: Folder, group: int, schema: pa.Schema) -> Batches:
    with file.parquet() as stored:
        yield from as_batches(row_group_batches(stored, group, schema.names), schema)
