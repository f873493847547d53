"""The Gibbs sketches of a model: on the threads of one task, or on a cluster shared among the executors."""

import pickle
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparklda import schemas
from sparklda.lda.documents import Documents
from sparklda.lda.kernels.threads import side_by_side
from sparklda.lda.sampling.sketch_text import tokens_of_each
from sparklda.lda.sampling.sketching import Sketcher
from sparklda.lda.sampling.sweeps import default_sweeps
from sparklda.lda.sparse_counts import SparseCounts
from sparklda.rows import PICKLES, Batches, Columns, Rows, pickles, unpickled
from sparklda.training.plan import Plan, Trained
from sparklda.training.sketch_input import SUMMARY_TEXTS, summaries_of

_COPIES = schemas.extended(PICKLES, task=pa.int32())


class _Text(NamedTuple):
    """In order of id, since the order in which parts arrived must not matter."""

    summaries: Documents
    full_lengths: np.ndarray

    @classmethod
    def of(cls, rows: pa.Table | pa.RecordBatch) -> "_Text":
        rows = rows.sort_by("id")
        return cls(Documents.from_arrow(rows["word_ids"]), rows["full_length"].to_numpy())


def gibbs_sketch(plan: Plan, done: list[SparseCounts] | None, rows: pa.Table) -> Trained:
    """From whole articles, or from SUMMARY_TEXTS. `done` has the sketches, if other tasks made them."""
    text = _Text.of(rows if rows.schema == SUMMARY_TEXTS else summaries_of(rows))
    sketcher = _sketcher(plan, text)
    if done:
        counts = sketcher.combined(*text, done)
    else:
        counts = sketcher.run(*text, plan.sketches, will_finish=plan.finish_passes > 0, threads=plan.threads)
    return Trained(
        counts,
        sketch_tokens=len(text.summaries.word_ids),
        sketches=plan.sketches,
        iterations=sketcher.sweeps,
        support=() if counts.support is None else tuple(counts.support.tolist()),
    )


def sketch_in_tasks(texts: Rows, plan: Plan) -> list[SparseCounts]:
    """Each executor gets one copy of the summaries, and returns a sparse table for each of its sketches."""
    n_tasks = min(texts.runner.wide_tasks, plan.sketches)
    copies = texts.map(partial(_copies, n_tasks), _COPIES).partitioned("task", n_tasks)
    made = copies.widened(n_tasks).map_parts(partial(_sketch_share, plan, n_tasks), PICKLES)
    by_number = dict(unpickled(made.collect()))
    return [by_number[number] for number in sorted(by_number)]


def _copies(n_tasks: int, texts: pa.RecordBatch) -> Iterator[Columns]:
    # Pickling a slice would send all that it was cut from.
    content = pickle.dumps(pa.concat_batches([texts]))
    return ({"task": [task], "pickle": [content]} for task in range(n_tasks))


def _sketch_share(plan: Plan, n_tasks: int, batches: Batches) -> Iterator[Columns]:
    copies = pa.Table.from_batches(batches, _COPIES)
    for task in copies["task"].unique().to_pylist():
        text = _Text.of(pa.concat_batches(list(unpickled(copies.filter(pc.field("task") == task)))))
        numbers, one = range(task, plan.sketches, n_tasks), partial(_sketcher(plan, text).one, *text)
        yield pickles(zip(numbers, side_by_side(one, numbers, plan.threads), strict=True))


def _sketcher(plan: Plan, text: _Text) -> Sketcher:
    plan.require_sketch_tokens(tokens := len(text.summaries.word_ids))
    sweeps = plan.iterations or default_sweeps(
        tokens_of_each(tokens, int(text.full_lengths.sum()), plan.n_topics, plan.sketches),
        plan.n_topics,
        will_finish=plan.finish_passes > 0,
        learn_priors=plan.learn_priors,
        sketches=plan.sketches,
    )
    return Sketcher(
        n_words=plan.n_words,
        n_topics=plan.n_topics,
        alpha=plan.alpha,
        beta=plan.beta,
        seed=plan.seed,
        sweeps=sweeps,
        learn_priors=plan.learn_priors,
    )
