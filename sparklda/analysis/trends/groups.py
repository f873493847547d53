"""The mean mixture of each group of articles."""

from functools import partial
from operator import add
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparklda.errors import InputError
from sparklda.rows import Columns, Rows
from sparklda.sources.tables.columns import find_column, folded
from sparklda.sources.tables.types import as_text

MOST_GROUPS = 5000

_DATE = r"^(\d{4}-\d\d)-\d\d(?:$|[T ](?s:.*))"
_GROUPS = pa.schema({"id": pa.string(), "value": pa.string()})

# By value: the number of articles, and then the sum of each topic's shares.
Sums = dict[str | None, np.ndarray]


def shares_by(articles: Rows, mixtures: Rows, by: str) -> list[dict[str, Any]]:
    """`value`, `articles` and `shares`, by topic, for each value of a column. Dates and times go by month."""
    names = articles.schema.names
    is_any_date = folded(by) == "month" and "month" not in map(folded, names)
    column = _date_column(articles) if is_any_date else find_column(names, by)
    groups = articles.select("id", value=column).map(_by_month, _GROUPS)
    grouped = mixtures.where("status", "ok").select("id", "mixture").join(groups, "id", "inner")
    sums = grouped.reduce(partial(_sums, by), partial(_merged, by)) or {}
    return [
        {
            "value": value,
            "articles": int(sums[value][0]),
            "shares": (sums[value][1:] / sums[value][0]).tolist(),
        }
        for value in sorted(sums, key=lambda value: (value is None, value))
    ]


def _by_month(batch: pa.RecordBatch) -> Columns:
    return {"id": batch["id"], "value": pc.replace_substring_regex(as_text(batch["value"]), _DATE, r"\1")}


def _sums(by: str, batch: pa.RecordBatch) -> Sums:
    values = batch["value"].dictionary_encode(null_encoding="encode")
    _require_few(len(values.dictionary), by)
    order = np.argsort(groups := values.indices.to_numpy(), kind="stable")
    shares = batch["mixture"].flatten().to_numpy().reshape(len(batch), -1)[order]
    starts = groups[order].searchsorted(np.arange(len(values.dictionary)))
    sums = np.column_stack([np.bincount(groups), np.add.reduceat(shares, starts, dtype=np.float64)])
    return dict(zip(values.dictionary.to_pylist(), sums, strict=True))


def _merged(by: str, first: Sums, second: Sums) -> Sums:
    merged = first | {value: sums + first.get(value, 0) for value, sums in second.items()}
    _require_few(len(merged), by)
    return merged


def _require_few(n_groups: int, by: str) -> None:
    if n_groups > MOST_GROUPS:
        raise InputError(
            f"the column {by!r} has over {MOST_GROUPS:,} values; name one that groups the articles"
        )


def _date_column(articles: Rows) -> str:
    def matches(batch: pa.RecordBatch) -> np.ndarray:
        found = (pc.match_substring_regex(as_text(values), _DATE) for values in batch.columns)
        return np.array([(each.true_count, each.false_count) for each in found])

    names = [field.name for field in articles.schema if field.name != "text" and field.type != pa.binary()]
    counts = articles.select(*names).reduce(matches, add)
    found = (
        []
        if counts is None
        else [name for name, (dates, others) in zip(names, counts, strict=True) if dates and not others]
    )
    if len(found) != 1:
        raise InputError(f"name a column for --by; those with ISO dates are: {', '.join(found) or 'none'}")
    return str(found[0])
