"""Start a model somehow, and finish it on the full text: in the same task, or in rounds."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import pyarrow as pa

from sparklda.lda.documents import Documents
from sparklda.lda.finishing.passes import Finishing
from sparklda.rows import NewScratch, Rows
from sparklda.training.one_task import run_alone
from sparklda.training.plan import Plan, Trained
from sparklda.training.rounds.driver import finish_in_rounds


@dataclass(frozen=True)
class Start:
    """`make` runs in a task. `articles` is every training article, with the columns that it reads.

    It is given all of them or only what is `needed` of them, and must give the same either way.
    """

    make: Callable[[pa.Table], Trained]
    articles: Rows
    needed: Rows


def start_and_finish(
    start: Start,
    finishing_of: Callable[[Trained], Finishing],
    training: Rows,
    plan: Plan,
    scratch: NewScratch,
) -> Trained:
    make = start.make

    def in_one_task(articles: pa.Table) -> Trained:
        finishing = finishing_of(started := make(articles))
        finished = finishing.run(
            started.counts.word_topic, Documents.from_arrow(articles["word_ids"]), plan.threads
        )
        return replace(started.with_table(finished), finish_passes=finishing.passes)

    # When the corpus fits one task, it moves only once.
    is_all_at_once = plan.finish_passes > 0 and plan.finish_in == "task"
    trained = (
        run_alone(start.articles, in_one_task, plan)
        if is_all_at_once
        else run_alone(start.needed, make, plan)
    )
    trained = trained or make(start.needed.schema.empty_table())
    if is_all_at_once or plan.finish_passes == 0:
        return trained
    finishing = finishing_of(trained)
    finished = finish_in_rounds(training, trained.counts.word_topic, finishing, scratch)
    return replace(trained.with_table(finished), finish_passes=finishing.passes, task_seconds=None)
