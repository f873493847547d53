"""The way into this package: a question about some documents, and its answer."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import pyarrow as pa

from sparklda.analysis.collection import Collection
from sparklda.analysis.subjects.themes import Level, Theme, theme_shares, themes_of
from sparklda.analysis.trends.columns import Articles, Column, in_large_batches
from sparklda.analysis.trends.conditions import Where, narrowed
from sparklda.analysis.trends.dates import DAYS_A_YEAR
from sparklda.analysis.trends.estimates import theme_trends
from sparklda.analysis.trends.outcomes import outcome_trends, weighted_sums, with_outcome
from sparklda.analysis.trends.passes import located, measure
from sparklda.analysis.trends.planning.plan import Question, make_plan
from sparklda.analysis.trends.planning.sample import Sample
from sparklda.analysis.trends.results import Trend, Trends
from sparklda.errors import InputError
from sparklda.rows import Rows
from sparklda.store.best_articles import shares_of


def find_trends(
    collection: Collection, question: Question, *, where: Where = None, level: Level = "topic"
) -> Trends:
    if not (themes := themes_of(collection.topics, level)):
        raise InputError("every topic is hidden; bring some back with `sparklda name MODEL --show TOPIC,...`")
    articles = narrowed(Articles.stored(collection.workspace), where, question.order)
    return Inquiry(articles, collection.mixtures, themes).answer(question)


class Inquiry:
    """Questions about the same documents, which share one sample. `mixtures` has `id` and `mixture`.

    The `others` get their shares and intervals beside the themes, but no test, so they change no finding.
    """

    def __init__(
        self, articles: Articles, mixtures: Rows, themes: Sequence[Theme], others: Sequence[Theme] = ()
    ) -> None:
        self._articles, self._mixtures = articles, in_large_batches(mixtures, articles.count)
        self._themes, self._n_tested = [*themes, *others], len(themes)
        self._drawn: Sample | None = None

    def answer(self, question: Question) -> Trends:
        """The significant themes first, and then by how much the column explains, which favours no size."""
        respond: Callable[[pa.RecordBatch], np.ndarray] = partial(_shares, self._themes)
        plans = [question.about_outcome()] if question.of else []
        plans += [question] if question.by not in (None, question.of) else []
        first, *further = (make_plan(each, self._articles, self._sample, self._n_tested) for each in plans)
        plan, documents = first, located(first, self._articles, self._mixtures)
        measured = measure(plan, documents, respond)
        trends: Sequence[Trend] = theme_trends(plan, self._themes, measured)
        if plan.outcome:
            trends = overall = with_outcome(
                trends, plan.by.name, weighted_sums(plan, documents, respond), measured
            )
            for plan in further:
                documents = located(plan, self._articles, self._mixtures)
                trends, measured = outcome_trends(plan, documents, respond, self._themes, overall)
        axis = plan.axis
        return Trends(
            by=plan.by.name,
            of=plan.outcome.name if plan.outcome else None,
            kind=axis.kind,
            every=axis.every,
            years=float(np.ptp(axis.bounds)) / DAYS_A_YEAR if axis.kind == "time" else 0,
            documents=measured.totals.n,
            left_out=self._articles.count - measured.totals.n,
            unit=plan.unit.name if plan.unit else None,
            units=measured.scatter.units,
            adjusted=[each.column.name for each in plan.adjusted],
            confounders=[each.column.name for each in plan.confounders],
            themes=sorted(
                trends[: self._n_tested],
                key=lambda each: (not each.is_significant, not each.bursts, -each.explained, each.topic),
            ),
            others=list(trends[self._n_tested :]),
        )

    def _sample(self, named: list[Column]) -> Sample:
        if self._drawn is None or not self._drawn.cells.keys() >= set(named):
            self._drawn = Sample.drawn(self._articles, self._mixtures, named)
        return self._drawn


def _shares(themes: Sequence[Theme], batch: pa.RecordBatch) -> np.ndarray:
    return np.ascontiguousarray(theme_shares(shares_of(batch), themes), np.float64)
