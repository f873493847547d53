"""Processes for the functions that hold the GIL.

The standard library's pools either fork a process that has threads, or import the user's script again, which
fails in a notebook and without a main guard. Theirs and loky's outlive a parent that is killed, and return a
result whole, whereas a compressed file must come back a batch at a time.
"""

import os
import pickle
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import cloudpickle
import pyarrow as pa

from sparklda.errors import SparkldaError
from sparklda.rows import Batches, Columns, as_batches
from sparklda.runners.embedded.start_up import start_quickly

_PROGRAM = "from sparklda.runners.embedded.workers import serve; serve()"


class Workers:
    """A worker serves one thread at a time, and is started when there is none to spare."""

    def __init__(self) -> None:
        self._idle: list[subprocess.Popen[bytes]] = []
        self._all: list[subprocess.Popen[bytes]] = []

    def start(self, count: int) -> None:
        while len(self._all) < count:
            self._idle.append(self._new())

    def _new(self) -> "subprocess.Popen[bytes]":
        environment = {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)), "OMP_NUM_THREADS": "1"}
        # A session of its own keeps Ctrl-C for the parent, which then stops it.
        worker = subprocess.Popen(
            [sys.executable, "-P", "-c", _PROGRAM],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | environment,
            start_new_session=True,
        )
        self._all.append(worker)
        return worker

    def apply(
        self,
        function: Callable[[pa.RecordBatch], Columns],
        schema: pa.Schema,
        batch: pa.RecordBatch,
        charge: Callable[[float], None],
    ) -> Batches:
        """`charge` is told the core seconds that it took."""
        try:
            worker = self._idle.pop()
        except IndexError:
            worker = self._new()
        assert worker.stdin and worker.stdout
        try:
            worker.stdin.write(cloudpickle.dumps((function, schema, _compact(batch))))
            worker.stdin.flush()
            while isinstance(answer := pickle.load(worker.stdout), pa.RecordBatch):
                yield answer
        except (EOFError, BrokenPipeError, pickle.UnpicklingError) as error:
            raise SparkldaError("a worker process died, perhaps for lack of memory") from error
        self._idle.append(worker)
        if isinstance(answer, Exception):
            raise answer
        charge(answer)

    def dismiss_idle(self) -> None:
        """Each keeps the memory of its largest batch."""
        with suppress(IndexError):
            while worker := self._idle.pop():
                self._all.remove(worker)
                with suppress(BrokenPipeError), worker:
                    worker.kill()

    def kill(self) -> None:
        """Threads that wait for an answer then fail."""
        self._idle = []
        for worker in self._all:
            worker.kill()

    def close(self) -> None:
        self.kill()
        while self._all:
            with suppress(BrokenPipeError), self._all.pop():
                pass


def _compact(batch: pa.RecordBatch) -> pa.RecordBatch:
    """Pickling a slice would send all that it was cut from."""
    return pa.concat_batches([batch]) if batch.get_total_buffer_size() > 2 * batch.nbytes else batch


def serve() -> None:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a library prints must not be taken for an answer.
    threading.Thread(target=_end_with, args=[os.getppid()], daemon=True).start()
    start_quickly()
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        while True:
            for answer in _answers(*pickle.load(sys.stdin.buffer)):
                answers.write(pickle.dumps(answer, protocol=5))
                answers.flush()
    os._exit(0)


def _answers(
    function: Callable[[pa.RecordBatch], Columns], schema: pa.Schema, batch: pa.RecordBatch
) -> Iterator[Any]:
    """The batches, and then the core seconds or the error."""
    started = time.process_time()
    try:
        yield from as_batches(function(batch), schema)
    except Exception as error:
        error.add_note(traceback.format_exc())
        yield error
    else:
        yield time.process_time() - started


def _end_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)
