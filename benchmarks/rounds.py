"""The cost of finishing as Spark rounds, beside the same passes in one Spark task, from one sketch."""

import argparse
import logging
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import psutil
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.generated import short_texts
from benchmarks.watching import size_bytes
from sparklda import schemas
from sparklda.config import ModelConfig, RunConfig
from sparklda.files.folder import Folder
from sparklda.lda.documents import Documents
from sparklda.lda.finishing.passes import Finishing
from sparklda.lda.sampling.sketching import sketch
from sparklda.lda.topic_model import Counts
from sparklda.progress import log
from sparklda.rows import NewScratch, Rows
from sparklda.runners.session import Session
from sparklda.store.scratch import SCRATCH
from sparklda.training.finish import Start, start_and_finish
from sparklda.training.plan import CorpusSize, Plan, Trained, make_plan
from sparklda.training.rounds import transfer

_ROWS_A_GROUP = 2000


def core_seconds() -> float:
    """Of this process, its JVM and their Python workers, living or ended."""
    return sum(sum(each.cpu_times()[:4]) for each in (psutil.Process(), *psutil.Process().children(True)))


class RoundWatch(logging.Handler):
    """Prints, as a round starts, the table that it is sent and what the round before it wrote."""

    def __init__(self, scratch: Path) -> None:
        super().__init__()
        self._scratch = scratch

    def emit(self, record: logging.LogRecord) -> None:
        if record.getMessage().startswith("finishing round"):
            number = int(record.getMessage().split()[2])
            written = size_bytes(self._scratch / str(number - 2))
            print(f"{core_seconds():.1f} core s, {written / 1e6:.1f} MB written; {record.getMessage()}")


def documents_of(source: str) -> Documents:
    if source.isdigit():
        return short_texts(int(source))
    corpus = pq.read_table(
        Path(source, "corpus"), filters=[("split", "=", schemas.TRAIN), ("is_copy", "=", False)]
    )
    return Documents.from_arrow(corpus["word_ids"])


def quick_sketch(documents: Documents, plan: Plan) -> Counts:
    priors: dict[str, Any] = {"alpha": plan.alpha, "beta": plan.beta, "learn_priors": plan.learn_priors}
    shape = plan.n_words, plan.n_topics
    return sketch(documents, *shape, will_finish=True, sketches=2, threads=2, seed=0, sweeps=15, **priors)


def finisher(counts: Counts, word_counts: np.ndarray, scratch: NewScratch) -> Callable[[Rows, Plan], Trained]:
    """The sketch travels as compactly as a round's table does, or it would slow the one task down."""
    unpack = transfer.packed(counts)

    def finish(training: Rows, plan: Plan) -> Trained:
        start = Start(
            lambda _: Trained(unpack()), training, training.runner.rows(training.schema.empty_table())
        )
        finishing = Finishing.of(counts, word_counts, plan.finish_passes)
        return start_and_finish(start, lambda _: finishing, training, plan, scratch)

    return finish


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", help="a workspace that `train` has filled, or a number of short texts")
    parser.add_argument("--topics", type=int, default=1000)
    parser.add_argument("--passes", type=int, default=ModelConfig().finish_passes)
    parser.add_argument("--times", type=int, default=1, help="finish on so many copies of the documents")
    arguments = parser.parse_args()
    config = ModelConfig(topics=arguments.topics, finish_passes=arguments.passes)
    once = documents_of(arguments.source)
    documents = Documents.from_arrow(pa.chunked_array([once.to_arrow()] * arguments.times))
    size = CorpusSize(documents=len(documents), word_counts=np.bincount(documents.word_ids))
    print(f"{size.tokens:,} tokens, {len(size.word_counts):,} words, {config.topics:,} topics")
    with tempfile.TemporaryDirectory() as folder, Session(RunConfig(runner="spark")) as session:
        runner, rows = session.runner(), pa.table({"word_ids": documents.to_arrow()})
        pq.write_table(rows, Path(folder, "part-0.parquet"), row_group_size=_ROWS_A_GROUP)
        training, plan = runner.read(Folder.local(folder), rows.schema), make_plan(runner, config, size)
        counts = quick_sketch(once, plan)
        finish = finisher(counts, size.word_counts, lambda: Folder.local(Path(folder, SCRATCH)))
        # In a whole command, the stages before have warmed up Java and the workers.
        training.map(lambda batch: batch, rows.schema).hold(
            lambda: Folder.local(Path(folder, "warm"))
        ).count()
        log.setLevel(logging.DEBUG)
        log.addHandler(RoundWatch(Path(folder, SCRATCH)))
        tables, costs = [], []
        for place in ("task", "rounds"):
            before = np.array([core_seconds(), time.perf_counter()])
            tables.append(finish(training, replace(plan, finish_in=place)).counts.word_topic)
            costs.append(np.array([core_seconds(), time.perf_counter()]) - before)
    for unit, task, rounds in zip(("core s", "s"), *costs, strict=True):
        print(f"in {unit}: one task {task:.1f}, rounds {rounds:.1f}, ratio {rounds / task:.2f}")
    print(f"identical topics: {np.array_equal(tables[0], tables[1])}")


if __name__ == "__main__":
    main()
