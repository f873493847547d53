"""How a column groups the documents: into periods of time, numbers or their ranges, or categories."""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparklda.analysis.trends import dates
from sparklda.analysis.trends.column_survey import (
    ANY_DATE,
    MOST_VALUES,
    NUMBER,
    NUMBERED_DATE,
    Survey,
    as_texts,
    read_as,
)
from sparklda.errors import InputError
from sparklda.progress import log

CATEGORY = "category"
READ_AS = (*dates.ORDERS, CATEGORY)

_MOST_PERIODS, _LEAST_PERIODS, _DOCUMENTS_A_PERIOD = 60, 12, 20
_MOST_WHOLE_NUMBERS, _MOST_FRACTIONS, _MOST_RANGES = 300, 30, 20
# Below this share of readable cells, to leave the others out would change the answer.
_LEAST_READ = 0.95


@dataclass(frozen=True)
class Axis:
    """`starts` has the least day or number of each value."""

    kind: Literal["time", "number", "category"]
    names: list[str]
    reading: str = CATEGORY
    starts: tuple[float, ...] = ()
    every: str | None = None

    def locate(self, column: pa.Array) -> tuple[np.ndarray, np.ndarray]:
        """Each cell's value, or -1, and its position: in years for a time, and 0 for a category."""
        texts = as_texts(column)
        if self.kind == "category":
            values = pc.index_in(texts, pa.array(self.names, pa.string())).fill_null(-1).to_numpy()
            return values, np.zeros(len(values))
        read = read_as(self.reading, texts)
        values = np.where(np.isnan(read), -1, np.searchsorted(self.starts, read, side="right") - 1)
        # From the first value, so that the squares of large numbers keep their precision.
        return values, (read - self.starts[0]) / (dates.DAYS_A_YEAR if self.kind == "time" else 1)


def choose_axis(survey: Survey, column: str, every: str | None = None, stated: str | None = None) -> Axis:
    """`stated` is one of READ_AS."""
    if not survey.categories:
        raise InputError(f"the column {column!r} is empty")
    reading = stated or _likely_reading(survey, column, wants_time=every is not None)
    if reading == CATEGORY and every:
        raise InputError(f"--every needs dates, and the column {column!r} has {min(survey.categories)!r}")
    if reading == CATEGORY:
        axis = Axis("category", sorted(survey.categories))
    else:
        _require_readable(survey, reading, column)
        axis = _numbers(survey) if reading == NUMBER else _periods(survey, reading, every)
    if len(axis.names) > MOST_VALUES:
        advice = "pass a longer --every" if axis.every else "name one that groups the documents"
        raise InputError(f"the column {column!r} has over {MOST_VALUES:,} values; {advice}")
    return axis


def _likely_reading(survey: Survey, column: str, *, wants_time: bool) -> str:
    counts = {name: reading.count for name, reading in survey.readings.items()}
    if counts[NUMBER] > survey.stated / 2:
        numbers = survey.readings[NUMBER].distinct
        is_packed = counts[NUMBERED_DATE] == counts[NUMBER] and 19e6 < numbers[0] <= numbers[-1] < 21e6
        if is_packed or wants_time:
            return NUMBERED_DATE
        # Answers such as 1, 2, 3 and "4 or more" are categories.
        is_few = len(survey.categories) <= _MOST_FRACTIONS
        return CATEGORY if is_few and counts[NUMBER] < survey.stated else NUMBER
    if counts[ANY_DATE] <= survey.stated / 2:
        return CATEGORY
    orders = [order for order in dates.ORDERS if counts[order] == counts[ANY_DATE]]
    if not orders:
        examples = [survey.readings[order].unread_example for order in dates.ORDERS[:2]]
        raise InputError(
            f"the column {column!r} mixes orders of day and month, as in {examples[0]!r} and "
            f"{examples[1]!r}; write its dates as 2024-03-31"
        )
    if len(orders) > 1 and survey.ambiguous_example:
        raise InputError(
            f"the dates in the column {column!r}, such as {survey.ambiguous_example!r}, are ambiguous; "
            f"pass --read-as {' or '.join(orders)}"
        )
    return orders[0]


def _require_readable(survey: Survey, reading: str, column: str) -> None:
    read = survey.readings[reading]
    if read.count and read.count == survey.stated:
        return
    unread = (
        f"in the column {column!r}, {survey.stated - read.count:,} of {survey.stated:,} cells are not "
        f"{'numbers' if reading == NUMBER else 'dates'}, such as {read.unread_example!r}"
    )
    if read.count < max(_LEAST_READ * survey.stated, 1):
        raise InputError(f"{unread}; mend them, or pass --read-as category")
    log.warning("%s; their documents are left out", unread)


def _periods(survey: Survey, reading: str, every: str | None) -> Axis:
    read = survey.readings[reading]
    most = min(max(read.count // _DOCUMENTS_A_PERIOD, _LEAST_PERIODS), _MOST_PERIODS)
    every = every or dates.fitting_period(read.distinct, most)
    starts = np.unique(dates.period_starts(read.distinct, every)).tolist()
    return Axis("time", [dates.period_name(start, every) for start in starts], reading, tuple(starts), every)


def _numbers(survey: Survey) -> Axis:
    numbers = survey.readings[NUMBER].distinct
    if len(numbers) <= (_MOST_FRACTIONS if (numbers % 1).any() else _MOST_WHOLE_NUMBERS):
        return Axis("number", [f"{number:.15g}" for number in numbers], NUMBER, tuple(numbers))
    least_width = (numbers[-1] - numbers[0]) / _MOST_RANGES
    power = 10.0 ** math.floor(math.log10(least_width))
    width = next(step * power for step in (1, 2, 5, 10) if step * power >= least_width)
    steps = range(math.floor(numbers[0] / width), math.floor(numbers[-1] / width + 1e-9) + 1)
    edges = [float(f"{step * width:.15g}") for step in (*steps, steps[-1] + 1)]
    names = [f"{low:.15g} to {high:.15g}" for low, high in pairwise(edges)]
    return Axis("number", names, NUMBER, (min(edges[0], numbers[0]), *edges[1:-1]))
