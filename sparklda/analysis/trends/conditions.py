"""`--where`: the articles whose cells meet some conditions, such as party=Democratic or date>=2020."""

import operator
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparklda.analysis.trends import dates
from sparklda.analysis.trends.axis import CATEGORY, likely_reading, order_for
from sparklda.analysis.trends.column_survey import NUMBER, Survey, as_keys, as_texts, read_as, read_numbers
from sparklda.analysis.trends.columns import Articles, Column
from sparklda.errors import ConfigError, InputError
from sparklda.rows import Rows

# Conditions as they are typed, or for each column a value or a list of values.
Where = str | Sequence[str] | Mapping[str, Any] | None

_CONDITION = re.compile(r"(.+?)\s*(!=|<=|>=|==?|<|>)(.*)", re.DOTALL)
_EXAMPLES = 10


@dataclass(frozen=True)
class _Condition:
    """A value that is a number or a period has a `span`: its first and last number or day."""

    column: Column
    sign: str
    key: str | None
    reading: str
    span: tuple[float, float] | None

    def holds(self, batch: pa.RecordBatch) -> np.ndarray:
        texts = self.column.texts(batch)
        is_equal = np.asarray(pc.is_in(as_keys(texts), pa.array([self.key], pa.string())))
        if self.span:
            read, (first, last) = read_as(self.reading, texts), self.span
            if self.sign not in ("=", "!="):
                compare = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}[
                    self.sign
                ]
                return np.asarray(compare(read, first if self.sign in ("<", ">=") else last))
            is_equal = is_equal | ((first <= read) & (read <= last))
        return is_equal if self.sign == "=" else ~is_equal


def narrowed(articles: Articles, where: Where, order: str | None = None) -> Articles:
    """All conditions hold, but of several `=` on one column any will do. `order` is of day and month."""
    if not (parts := _parts(where)):
        return articles
    columns = [articles.column(name, "--where") for name, _, _ in parts]
    surveys = articles.surveys(columns)
    alternatives: dict[Column | int, list[_Condition]] = {}
    for number, (column, survey, (_, sign, value)) in enumerate(zip(columns, surveys, parts, strict=True)):
        condition = _condition(column, survey, sign, value, order_for(survey, order))
        alternatives.setdefault(column if sign == "=" else number, []).append(condition)

    def are_met(batch: pa.RecordBatch) -> np.ndarray:
        each = [np.any([one.holds(batch) for one in either], axis=0) for either in alternatives.values()]
        return np.asarray(np.all(each, axis=0))

    def read(names: Sequence[str]) -> Rows:
        needed = dict.fromkeys([*names, *(column.path[0] for column in columns)])
        return articles.read(list(needed)).filter(are_met).select(*names)

    if not (count := read(["id"]).count()):
        asked = " and ".join(map("".join, parts))
        examples = ", ".join(each[:40] for each in list(surveys[0].groups())[:_EXAMPLES])
        raise InputError(f"no document has {asked}; the values of {columns[0].name!r} include: {examples}")
    return replace(articles, count=count, read=read)


def _parts(where: Where) -> list[tuple[str, str, str]]:
    if isinstance(where, Mapping):
        return [
            (name, "=", "" if value is None else str(value))
            for name, values in where.items()
            for value in (values if isinstance(values, list | tuple | set) else [values])
        ]
    parts = []
    for typed in [where] if isinstance(where, str) else where or ():
        if not (found := _CONDITION.fullmatch(typed)):
            raise ConfigError(f"where is {typed!r}; write COLUMN=VALUE, or use != < <= > >=")
        parts.append((found[1], found[2].replace("==", "="), found[3]))
    return parts


def _condition(column: Column, survey: Survey, sign: str, value: str, stated: str | None) -> _Condition:
    is_ordering, text = sign not in ("=", "!="), as_texts(pa.array([value]))
    try:
        reading = stated or likely_reading(survey, column.name)
    except InputError:
        # Ambiguous dates can still be matched as they are written.
        if is_ordering:
            raise
        reading = CATEGORY
    span = None
    if reading == NUMBER and not np.isnan(number := read_numbers(text)[0]):
        span = number, number
    elif reading not in (NUMBER, CATEGORY):
        span = dates.days_spanned(value.strip(), reading if reading in dates.ORDERS else None)
    if is_ordering and not span:
        raise InputError(
            f"--where {column.name}{sign}{value} needs numbers or dates on both sides, as in date>=2024-03"
        )
    return _Condition(column, sign, as_keys(text)[0].as_py(), reading, span)
