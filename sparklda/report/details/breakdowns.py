"""Shares over time and by category, and what holds among them. All of it is what `trends` finds."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparklda.analysis.disclosure import LEAST_DOCUMENTS, without_small_groups
from sparklda.analysis.subjects.themes import Theme, themes_of
from sparklda.analysis.trends.answers import Inquiry
from sparklda.analysis.trends.axis import CATEGORY, Axis
from sparklda.analysis.trends.columns import Articles
from sparklda.analysis.trends.planning.plan import Question
from sparklda.analysis.trends.results import Group, Trend, Trends
from sparklda.analysis.trends.significance import LEVEL
from sparklda.errors import InputError
from sparklda.rows import Columns, NewScratch, Rows, columns_of
from sparklda.sources.records import CELL
from sparklda.store.models import Topic

_MOST_VALUES, _MILLISECONDS_A_DAY = 500, 86_400_000


def groupings(topics: Sequence[Topic]) -> list[list[tuple[int, ...]]]:
    """The topics of each theme and of each subject. Nothing else about names changes a breakdown."""
    return [[each.topics for each in themes_of(topics, level)] for level in ("topic", "subject")]


def breakdowns(
    articles: Articles,
    mixtures: Rows,
    topics: Sequence[Topic],
    axes: Mapping[str, Axis],
    scratch: NewScratch,
    *,
    private: bool,
) -> dict[str, Any]:
    """`breakdowns` has one for each column with several values, and `findings` what the brief may say."""
    themes, subjects = groupings(topics)
    others = sorted({*subjects, *((each.topic,) for each in topics)} - {*themes})
    if private:
        rows = without_small_groups(articles.read(articles.schema.names), mixtures, axes)
        rows = rows.select(*(name for name in rows.schema.names if name not in ("text", CELL))).hold(scratch)
        articles = replace(articles, read=lambda names: rows.select(*names), zones={})
    inquiry = Inquiry(
        _with_only(articles, axes),
        mixtures.where("status", "ok").select("id", "mixture"),
        *([Theme("", each, 0) for each in some] for some in (themes, others)),
    )
    answers = {}
    for column, axis in axes.items():
        # The period of a private page is the one for which small groups were left out.
        how = {"every": axis.every if private else None} if axis.kind == "time" else {"read_as": CATEGORY}
        try:
            answers[column] = inquiry.answer(Question(by=column, **how))
        except InputError:
            continue  # No document with words has a value, or enough documents to be shown.
    if private:
        answers = {column: _without_small_bursts(answer) for column, answer in answers.items()}
    shown = (_breakdown(answer, axes[column], len(topics), private) for column, answer in answers.items())
    kept = [each for each in shown if len(each["values"]) > 1]
    values = {each["column"]: each["values"] for each in kept}
    found = headlines([answers[column] for column in values])
    return {
        "breakdowns": kept,
        "findings": [
            each for each in found if each["value"] is None or each["value"] in values[each["column"]]
        ],
    }


def _without_small_bursts(answer: Trends) -> Trends:
    """A burst tells the day of its documents, so the theme must have enough documents' worth in it."""

    def kept(trend: Trend) -> Trend:
        bursts = [each for each in trend.bursts if each.share * each.documents >= LEAST_DOCUMENTS]
        return replace(trend, bursts=bursts)

    return replace(answer, themes=list(map(kept, answer.themes)))


def _with_only(articles: Articles, axes: Mapping[str, Axis]) -> Articles:
    """With empty cells for the values that an axis lacks, in a column that has too many to count."""
    columns = [articles.column(name, "--group") for name, axis in axes.items() if axis.kind == "category"]
    surveys = articles.surveys(columns) if columns else []
    axes = {
        each.name: axes[each.name]
        for each, survey in zip(columns, surveys, strict=True)
        if len(survey.groups()) > _MOST_VALUES
    }

    def emptied(batch: pa.RecordBatch) -> Columns:
        present = axes.keys() & batch.schema.names
        return columns_of(batch) | {
            name: pc.if_else(axes[name].locate(batch[name])[0] >= 0, batch[name], None) for name in present
        }

    def read(names: Sequence[str]) -> Rows:
        rows = articles.read(names)
        return rows.map(emptied, rows.schema)

    return replace(articles, read=read) if axes else articles


def headlines(answers: Sequence[Trends]) -> list[dict[str, Any]]:
    """Best first within each column. With several columns to choose from, each must clear a higher bar."""
    return [
        {"column": answer.by, "topics": _key(trend.topics)} | finding
        for answer in answers
        for trend in answer.themes
        for finding in _findings(trend, LEVEL / len(answers))
    ]


def _findings(trend: Trend, level: float) -> Iterator[dict[str, Any]]:
    if trend.slope and trend.p_value < level:
        yield {"kind": "rise" if trend.slope > 0 else "fall", "value": None}
    for burst in trend.bursts[:1]:
        yield {
            "kind": "burst",
            "value": burst.period,
            "when": burst.value,
            "share": round(burst.share, 6),
            "usual": round(burst.usual, 6),
        }
    groups = [each for each in trend.values if isinstance(each, Group) and each.stands_out]
    if groups and trend.p_value < level:
        best = max(groups, key=lambda each: each.effect_low or 0)
        yield {
            "kind": "group",
            "value": best.value,
            "share": round(best.share, 6),
            "usual": round(best.share - best.effect, 6),
        }


def _breakdown(answer: Trends, axis: Axis, n_topics: int, private: bool) -> dict[str, Any]:
    """A private page names no column but its own, so it says only whether there is a unit or a confounder."""
    trends = {_key(each.topics): each for each in [*answer.themes, *answer.others]}
    places = {name: place for place, name in enumerate(axis.names)}
    first = trends["0"].values
    kept = [number for number, value in enumerate(first) if value.value in places]

    def series(trend: Trend, field: str, digits: int) -> list[float]:
        return [round(getattr(trend.values[number], field), digits) for number in kept]

    def name(column: str | None) -> str | None:
        return column and ("" if private else column)

    shown = {
        "column": answer.by,
        "is_time": axis.kind == "time",
        "values": [first[number].value for number in kept],
        "documents": [first[number].documents for number in kept],
        "is_thin": [first[number].is_thin for number in kept],
        "shares": [series(trends[str(topic)], "share", 6) for topic in range(n_topics)],
        "overall": [round(trends[str(topic)].share, 6) for topic in range(n_topics)],
        "unit": name(answer.unit),
        "units": answer.units,
        "confounders": list(map(name, answer.confounders)),
        "found": {_key(each.topics): _found(each, kept) for each in answer.themes},
    }
    if axis.kind != "time":
        return shown
    starts = np.take(axis.starts, [places[first[number].value] for number in kept])
    bands = {key: [series(trend, bound, 4) for bound in ("low", "high")] for key, trend in trends.items()}
    return shown | {"positions": (starts * _MILLISECONDS_A_DAY).tolist(), "bands": bands}


def _found(trend: Trend, kept: Sequence[int]) -> dict[str, Any]:
    values = [trend.values[number] for number in kept]
    return {
        "direction": int(np.sign(trend.slope or 0)) * trend.is_significant,
        "is_explained": bool(trend.explained_by),
        "highest": trend.highest,
        "bursts": [
            {
                "when": each.value,
                "period": each.period,
                "share": round(each.share, 6),
                "usual": round(each.usual, 6),
            }
            for each in trend.bursts
        ],
        "stands_out": [
            place for place, each in enumerate(values) if isinstance(each, Group) and each.stands_out
        ],
    }


def _key(topics: Iterable[int]) -> str:
    return "+".join(map(str, sorted(topics)))
