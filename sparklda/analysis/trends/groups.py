"""`topics --by`: the mean mixture of each group of articles."""

from dataclasses import replace
from operator import add
from typing import Any

import pyarrow as pa

from sparklda.analysis.trends.axis import CATEGORY, choose_axis, holds_dates
from sparklda.analysis.trends.column_survey import ANY_DATE, NUMBER, Survey
from sparklda.analysis.trends.columns import Articles, Column
from sparklda.analysis.trends.sums import Totals
from sparklda.errors import InputError
from sparklda.rows import Rows
from sparklda.sources.tables.columns import folded
from sparklda.store.best_articles import shares_of


def shares_by(
    articles: Articles, mixtures: Rows, by: str, read_as: str | None = None
) -> list[dict[str, Any]]:
    """`value`, `articles` and `shares`, by topic, for each value of a column. Dates and times go by month."""
    is_any_date = folded(by) == "month" and "month" not in map(folded, articles.schema.names)
    column = _date_column(articles) if is_any_date else articles.column(by, "--by", may_nest=True)
    column = replace(column, is_as_written=True)
    (survey,) = articles.surveys([column])
    is_dated = read_as not in (CATEGORY, NUMBER) and holds_dates(survey, column.name)
    axis = choose_axis(survey, column.name, "month", read_as) if is_dated else None
    if survey.spellings and (axis is None or axis.are_years):
        axis = choose_axis(survey, column.name, stated=CATEGORY)
    values = [*(axis.names if axis else ()), None]

    def places(batch: pa.RecordBatch) -> dict[str, Any]:
        found = axis.locate(column.cells(batch))[0] % len(values) if axis else [0] * len(batch)
        return {"id": batch["id"], "value": found}

    located = articles.with_columns([column]).map(places, pa.schema({"id": pa.string(), "value": pa.int32()}))
    totals = mixtures.join(located, "id", "inner").reduce(
        lambda batch: Totals.of(shares_of(batch), batch["value"].to_numpy(), len(values)), add
    )
    groups = zip(values, totals.documents.tolist(), totals.means.tolist(), strict=True) if totals else ()
    return [{"value": value, "articles": count, "shares": shares} for value, count, shares in groups if count]


def _date_column(articles: Articles) -> Column:
    def is_dated(survey: Survey) -> bool:
        return 0 < survey.readings[ANY_DATE].count == survey.stated

    columns = articles.plain_columns()
    found = [
        each for each, survey in zip(columns, articles.surveys(columns), strict=True) if is_dated(survey)
    ]
    if len(found) != 1:
        names = ", ".join(each.name for each in found)
        raise InputError(f"name a column for --by; those with dates are: {names or 'none'}")
    return found[0]
