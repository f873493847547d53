"""Training inside one task, on threads."""

import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pyarrow as pa

from sparklda.lda.warm_up import compile_training
from sparklda.rows import Batches, Rows
from sparklda.training.plan import Plan, Trained
from sparklda.training.rounds import transfer


def run_alone(articles: Rows, train: Callable[[pa.Table], Trained | None], plan: Plan) -> Trained | None:
    """None if there are no articles, or if `train` says so."""
    # A model with one thread may share its process with others.
    core_seconds = time.process_time if plan.threads > 1 else time.thread_time

    def task(batches: Batches) -> Batches:
        received = list(batches)
        compile_training(plan.n_topics, plan.sketches, plan.finish_passes > 0)
        started = core_seconds()
        if received and (trained := train(pa.Table.from_batches(received))):
            yield transfer.row(
                replace(trained.with_table(np.empty(0)), task_seconds=core_seconds() - started)
            )
            yield from transfer.block_rows(trained.counts.word_topic.astype(np.float32, copy=False))

    # To read a corpus that fits one task is quicker than to shuffle it. A sample of a larger one is not.
    gathered = articles.gather(after_shuffle=plan.finish_in != "task")
    rows = (gathered.widened(1) if plan.threads > 1 else gathered).map_parts(task, transfer.ROWS).collect()
    assert rows["first_word"].null_count <= 1, "training was split among several tasks"
    trained: Trained | None = next(transfer.payloads(rows), None)
    table = np.zeros((plan.n_words, plan.n_topics), np.float32)
    return trained and trained.with_table(transfer.add_blocks(rows, table))
