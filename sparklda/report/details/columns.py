"""Which of the user's columns is a date, and which are categories, judged on the sample."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparklda import schemas
from sparklda.analysis.trends.column_survey import ANY_DATE, NUMBER, NUMBERED_DATE, Survey
from sparklda.sources.records import INTERNAL

_MOST_TRIED, _CELLS_TRIED = 40, 200
_MOST_CATEGORIES, _MOST_GROUPS = 3, 40
_LEAST_IN_GROUP, _LEAST_GROUPED = 3, 0.8
_DATE_NAME = re.compile("date|time|creat|publish|day", re.IGNORECASE)
_DATES, _NUMBERED_DATES, _YEARS = range(3)


@dataclass(frozen=True)
class Chosen:
    """`dates` are best first. `categories` has each one's groups."""

    dates: list[str]
    categories: dict[str, list[str]]


def plain_columns(articles: pa.Schema) -> list[str]:
    """The user's own, without lists and the like."""
    return [
        field.name
        for field in articles
        if field.name not in (*schemas.ARTICLES.names, *INTERNAL)
        and not (
            pa.types.is_nested(field.type) or pa.types.is_null(field.type) or "binary" in str(field.type)
        )
    ][:_MOST_TRIED]


def choose_columns(cells: Mapping[str, pa.ChunkedArray]) -> Chosen:
    filled = {name: column.drop_null().combine_chunks() for name, column in cells.items()}
    varied = {name: column for name, column in filled.items() if len(column.unique()) > 1}
    kinds = {name: kind for name, column in varied.items() if (kind := _date_kind(name, column)) is not None}
    groups = {name: _groups(column) for name, column in varied.items() if name not in kinds}

    def is_sparse(name: str) -> bool:
        return 2 * len(filled[name]) < len(cells[name])

    # A column with few values makes the plainest contrast.
    categories = sorted(filter(groups.get, groups), key=lambda name: (is_sparse(name), len(groups[name])))
    return Chosen(
        sorted(kinds, key=lambda name: (is_sparse(name), kinds[name])),
        {name: groups[name] for name in categories[:_MOST_CATEGORIES]},
    )


def _date_kind(name: str, cells: pa.Array) -> int | None:
    survey = Survey.of(cells.take(np.arange(0, len(cells), len(cells) // _CELLS_TRIED + 1)))
    if survey.readings[ANY_DATE].count > survey.stated / 2:
        return _DATES
    if not survey.stated or survey.readings[NUMBERED_DATE].count < survey.stated:
        return None
    numbers = survey.readings[NUMBER].distinct
    if 1700 <= numbers[0] <= numbers[-1] <= 2100:
        return _YEARS
    # A Unix time looks like any long number.
    return _NUMBERED_DATES if numbers[0] > 1e7 and _DATE_NAME.search(name) else None


def _groups(cells: pa.Array) -> list[str]:
    """The commonest values, if they hold most of the documents."""
    counted = pa.Table.from_struct_array(cells.value_counts())
    commonest = counted.sort_by([("counts", "descending"), ("values", "ascending")])[:_MOST_GROUPS]
    groups = commonest.filter(pc.greater_equal(commonest["counts"], _LEAST_IN_GROUP))
    if len(groups) < 2 or pc.sum(groups["counts"]).as_py() < _LEAST_GROUPED * len(cells):
        return []
    # A longer value was cut in the sample, and is prose rather than a label.
    return (
        [] if pc.max(pc.utf8_length(groups["values"])).as_py() > 80 else sorted(groups["values"].to_pylist())
    )
