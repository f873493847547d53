"""Sketch with any engine, then finish."""

from dataclasses import replace
from functools import partial

import numpy as np

from sparklda.lda.finishing.passes import Finishing
from sparklda.lda.sampling.sweeps import DEFAULT_ITERATIONS
from sparklda.lda.topic_model import Counts
from sparklda.progress import log
from sparklda.rows import NewScratch, Rows
from sparklda.training import sketch_input
from sparklda.training.finish import Start, start_and_finish
from sparklda.training.gibbs_sketch import gibbs_sketch, sketch_in_tasks
from sparklda.training.plan import CorpusSize, Plan, Trained


def train_model(
    training: Rows, summaries: Rows | None, plan: Plan, size: CorpusSize, scratch: NewScratch
) -> Trained:
    """`training` is the training rows of the corpus. Without summaries, the sketch takes the full text."""
    articles = sketch_input.with_summaries(training, summaries)
    share = sketch_input.sketch_share(articles, plan, size)
    if share < 1:
        if plan.finish_passes > 0:
            log.info("the sketch takes %.1f%% of the summaries; --sketch-tokens sets its budget", 100 * share)
        articles = sketch_input.sample_summaries(articles, share, plan.seed)
    texts = articles.map(sketch_input.summaries_of, sketch_input.SUMMARY_TEXTS)
    if share < 1 and plan.finish_in == "rounds":
        # Drawn before the join, so that only the sample is shuffled, and held for the tasks that read it.
        texts = sketch_input.drawn_texts(training, summaries, share, plan.seed).hold(scratch)
    if plan.engine == "gibbs":
        done = sketch_in_tasks(texts, plan) if plan.sketches_are_tasks else None
        start = Start(partial(gibbs_sketch, plan, done), articles, texts)
    else:
        sketch = _mllib_sketch(texts.select("id", "word_ids"), plan, scratch)
        start = Start(lambda _: sketch, training, training.runner.rows(training.schema.empty_table()))

    def finishing_of(sketch: Trained) -> Finishing:
        return Finishing.of(sketch.counts, size.word_counts, plan.finish_passes)

    trained = start_and_finish(start, finishing_of, training, plan, scratch)
    task_seconds = trained.task_seconds if plan.engine == "gibbs" and not plan.sketches_are_tasks else None
    return replace(trained, sketch_sampled=share < 1, task_seconds=task_seconds)


def _mllib_sketch(summaries: Rows, plan: Plan, scratch: NewScratch) -> Trained:
    # Importing pyspark.ml takes most of a second.
    from sparklda.runners.spark.mllib import estimator_for, fit_mllib

    iterations = plan.iterations or DEFAULT_ITERATIONS
    estimator = partial(estimator_for, plan.engine, plan.n_topics, plan.alpha, plan.beta, plan.seed)
    table, tokens = fit_mllib(
        summaries, plan.n_words, lambda size: estimator(size).setMaxIter(iterations), scratch()
    )
    plan.require_sketch_tokens(tokens)
    counts = Counts(table, np.full(plan.n_topics, plan.alpha), plan.beta)
    return Trained(counts, sketch_tokens=tokens, sketches=1, iterations=iterations)
