"""`topics --by`: the mean mixture of each group of articles."""

from operator import add
from typing import Any

import numpy as np
import pyarrow as pa

from sparklda.analysis.trends.axis import CATEGORY, choose_axis
from sparklda.analysis.trends.column_survey import ANY_DATE, Survey
from sparklda.analysis.trends.sums import Observed, Totals
from sparklda.errors import InputError
from sparklda.rows import Rows
from sparklda.sources.tables.columns import find_column, folded
from sparklda.sources.tables.types import as_text
from sparklda.store.best_articles import shares_of


def shares_by(articles: Rows, mixtures: Rows, by: str) -> list[dict[str, Any]]:
    """`value`, `articles` and `shares`, by topic, for each value of a column. Dates and times go by month."""
    names = articles.schema.names
    is_any_date = folded(by) == "month" and "month" not in map(folded, names)
    tried = [name for name in names if name != "text"] if is_any_date else [find_column(names, by)]
    surveys = articles.reduce(
        lambda batch: [Survey.of(as_text(batch[name])) for name in tried], lambda *both: list(map(add, *both))
    )
    by_name = dict(zip(tried, surveys or [], strict=True))
    dated = [name for name, each in by_name.items() if 2 * each.readings[ANY_DATE].count > each.stated]
    if is_any_date and len(dated) != 1:
        raise InputError(f"name a column for --by; those with dates are: {', '.join(dated) or 'none'}")
    column = (dated or tried)[0]
    axis = choose_axis(by_name[column], column, *(("month", None) if dated else (None, CATEGORY)))
    values = [*axis.names, None]
    places = articles.map(
        lambda batch: {"id": batch["id"], "value": axis.locate(as_text(batch[column]))[0] % len(values)},
        pa.schema({"id": pa.string(), "value": pa.int32()}),
    )
    totals = (mixtures.where("status", "ok").join(places, "id", "inner")).reduce(
        lambda batch: Totals.of(
            Observed(shares_of(batch), batch["value"].to_numpy(), np.zeros(len(batch))), len(values)
        ),
        add,
    )
    return [
        {"value": value, "articles": int(count), "shares": means.tolist()}
        for value, count, means in (
            zip(values, totals.documents, totals.means, strict=True) if totals else ()
        )
        if count
    ]
