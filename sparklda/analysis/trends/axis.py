"""How a column groups the documents: into periods of time, numbers or their ranges, or categories."""

import math
import re
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Literal, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparklda.analysis.trends import dates
from sparklda.analysis.trends.column_survey import (
    ANY_DATE,
    MOST_VALUES,
    NUMBER,
    NUMBERED_DATE,
    Reading,
    Survey,
    as_keys,
    as_texts,
    read_as,
)
from sparklda.errors import InputError
from sparklda.progress import log

CATEGORY = "category"
READ_AS = (*dates.ORDERS, NUMBER, CATEGORY)

_MOST_PERIODS, _LEAST_PERIODS, _DOCUMENTS_A_PERIOD = 60, 12, 20
_MOST_WHOLE_NUMBERS, _MOST_FRACTIONS, _MOST_RANGES = 300, 30, 20
# Below this share of readable cells, to leave the others out would change the answer.
_LEAST_READ = 0.95
# A period with this many documents is never thin, and one with fewer than _SCANT is, unless most are so.
_AMPLE_PERIOD, _SCANT = 30, 5
_DATE_NAME = re.compile(
    r"date\b|\b(date|day\b|creat|publish|posted|sent\b|when\b|modified|updated|timestamp|ts\b)"
)
_CODE_NAME = re.compile(r"id\b|\b(number|no|key|code|phone|isbn|account|user|amount|bytes)\b")


@dataclass(frozen=True)
class Axis:
    """`starts` has the least day or number of each value. Days outside the `bounds` are strays."""

    kind: Literal["time", "number", "category"]
    names: list[str]
    reading: str = CATEGORY
    starts: tuple[float, ...] = ()
    every: str | None = None
    bounds: tuple[float, float] = (-math.inf, math.inf)
    are_years: bool = False

    def locate(self, column: pa.Array) -> tuple[np.ndarray, np.ndarray]:
        """Each cell's value, or -1, and its position: in years for a time, and 0 for a category."""
        encoded = as_texts(column).dictionary_encode(null_encoding="encode")
        texts, text_of = encoded.dictionary, encoded.indices.to_numpy()
        if self.kind == "category":
            values = pc.index_in(as_keys(texts), self._keys).fill_null(-1).to_numpy()
            return values[text_of], np.zeros(len(text_of))
        read = read_as(self.reading, texts)
        is_within = (read >= self.bounds[0]) & (read <= self.bounds[1])
        values = np.where(is_within, np.searchsorted(self.starts, read, side="right") - 1, -1)
        return values[text_of], self.positions(read)[text_of]

    @cached_property
    def _keys(self) -> pa.Array:
        return as_keys(pa.array(self.names, pa.string()))

    def positions(self, read: np.ndarray) -> np.ndarray:
        """From the first value, so that the squares of large numbers keep their precision."""
        positions = (read - self.starts[0]) / (dates.DAYS_A_YEAR if self.kind == "time" else 1)
        return np.asarray(positions.round() if self.are_years else positions)

    def days(self, survey: Survey) -> np.ndarray:
        days = survey.readings[self.reading].distinct
        return np.asarray(days[(days >= self.bounds[0]) & (days <= self.bounds[1])])

    def by_day(self, survey: Survey) -> Self:
        """With a value for each day, unless each period has only one."""
        if len(days := self.days(survey).astype(int).tolist()) == len(self.names):
            return self
        return replace(
            self, names=[dates.period_name(day, "day") for day in days], starts=tuple(days), every="day"
        )


def thin_below(documents: np.ndarray, most: int = _AMPLE_PERIOD) -> float:
    """Values with fewer documents are thin: they have under half of what the median document's value has."""
    sizes = np.sort(documents)
    usual = sizes[np.searchsorted(np.cumsum(sizes), sizes.sum() / 2)]
    return float(min(max(usual / 2, _SCANT), most, usual))


def choose_axis(survey: Survey, column: str, every: str | None = None, stated: str | None = None) -> Axis:
    """`stated` is one of READ_AS."""
    if not survey.spellings:
        raise InputError(f"the column {column!r} is empty")
    reading = stated or likely_reading(survey, column, wants_time=every is not None)
    if reading in (CATEGORY, NUMBER) and every:
        raise InputError(f"--every needs dates, and the column {column!r} has {min(survey.spellings)!r}")
    if reading == CATEGORY:
        axis = Axis("category", sorted(survey.spellings if survey.has_too_many else survey.groups()))
    else:
        _require_readable(survey, reading, column)
        axis = _numbers(survey) if reading == NUMBER else _periods(survey, reading, column, every)
    if len(axis.names) > MOST_VALUES:
        advice = "pass a longer --every" if axis.every else "name one that groups the documents"
        raise InputError(f"the column {column!r} has over {MOST_VALUES:,} values; {advice}")
    return axis


def order_for(survey: Survey, order: str | None) -> str | None:
    """An order of day and month says nothing of a column without written dates."""
    return order if survey.readings[ANY_DATE].count else None


def holds_dates(survey: Survey, column: str) -> bool:
    """Even if they are ambiguous."""
    return 2 * survey.readings[ANY_DATE].count > survey.stated or _are_numbered_dates(survey, column)


def _are_numbered_dates(survey: Survey, column: str) -> bool:
    """Years and such as 20240311 tell by themselves. Others might be amounts, so the name has a say."""
    numbers, read = survey.readings[NUMBER], survey.readings[NUMBERED_DATE]
    words = " ".join(re.findall(r"[A-Z]?[a-z]+|[A-Z]+", column)).lower()
    is_named = bool(_DATE_NAME.search(words))
    if not read.count or read.count < (0.5 if is_named else _LEAST_READ) * survey.stated:
        return False
    days = read.distinct[~dates.are_strays(read.distinct, read.counts)]
    first, last = 1970 + days[[0, -1]] / dates.DAYS_A_YEAR
    usual = _median(numbers)
    if usual < 1e4:
        return bool(first > 1699 and last < 2101) or bool(re.search(r"\byear\b", words))
    if usual < 1e5:
        return is_named and bool(first > 1950 and last < 2060)
    if usual < 1e8:
        return bool(first > 1899 and last < 2101)
    return is_named or "time" in words or bool(first > 1995 and last < 2040 and not _CODE_NAME.search(words))


def _median(numbers: Reading) -> float:
    return float(numbers.distinct[np.searchsorted(np.cumsum(numbers.counts), numbers.count / 2)])


def likely_reading(survey: Survey, column: str, *, wants_time: bool = False) -> str:
    counts = {name: reading.count for name, reading in survey.readings.items()}
    if counts[NUMBER] > survey.stated / 2:
        if wants_time or _are_numbered_dates(survey, column):
            return NUMBERED_DATE
        # Answers such as 1, 2, 3 and "4 or more" are categories.
        is_few = len(survey.spellings) <= _MOST_FRACTIONS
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


def _periods(survey: Survey, reading: str, column: str, every: str | None) -> Axis:
    read = survey.readings[reading]
    is_stray = dates.are_strays(read.distinct, read.counts)
    if is_stray.any():
        example = dates.period_name(int(read.distinct[is_stray][0]), "day")
        message = (
            "in the column %r, %s of %s dates are far from the rest, such as %s; their documents are left out"
        )
        log.warning(message, column, f"{read.counts[is_stray].sum():,.0f}", f"{read.count:,}", example)
    days = read.distinct[~is_stray]
    most = min(max(read.count // _DOCUMENTS_A_PERIOD, _LEAST_PERIODS), _MOST_PERIODS)
    every = every or dates.fitting_period(days, most)
    starts = np.unique(dates.period_starts(days, every)).tolist()
    are_years = reading == NUMBERED_DATE and _median(survey.readings[NUMBER]) < 1e4
    names = [dates.period_name(start, every) for start in starts]
    return Axis("time", names, reading, tuple(starts), every, (days[0], days[-1]), are_years)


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
