"""What one of the user's columns holds. Every cell is tried as a number and as a date."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparklda.analysis.trends.dates import ORDERS, dates_of_numbers, read_dates

MOST_VALUES = 5000
NUMBER, NUMBERED_DATE, ANY_DATE = "number", "numbered date", "any date"

# With a leading zero it is a code, such as a postcode.
_NUMBER = r"^[-+]?((0|[1-9]\d*)(\.\d*)?|\.\d+)([eE][-+]?\d\d?)?$"
# Among numbers and dates only. As a category, NA may be North America.
_NO_VALUE = r"^(?i:na|n/a|#n/a|nan|nat|null|none|unknown|-+|\?|\.)$"


def as_texts(column: pa.Array) -> pa.Array:
    """Trimmed, with null for a blank."""
    if pa.types.is_timestamp(column.type):
        column = pc.local_timestamp(column).cast(pa.date32(), safe=False)
    elif pa.types.is_floating(column.type):
        column = pc.if_else(pc.is_nan(column), None, column)
    texts = pc.utf8_trim_whitespace(column.cast(pa.string()))
    return pc.if_else(pc.equal(texts, ""), None, texts)


def read_numbers(texts: pa.Array) -> np.ndarray:
    numbers = pc.if_else(pc.match_substring_regex(texts, _NUMBER), pc.utf8_ltrim(texts, "+"), None)
    return np.asarray(numbers.cast(pa.float64()).fill_null(np.nan))


def read_as(reading: str, texts: pa.Array) -> np.ndarray:
    """NaN where a text cannot be read so."""
    if reading in ORDERS:
        return read_dates(texts)[reading]
    return read_numbers(texts) if reading == NUMBER else dates_of_numbers(read_numbers(texts))


@dataclass(frozen=True)
class Reading:
    """The cells that can be read one way. Of numbers, only the extremes and a bounded few more are kept."""

    count: int
    distinct: np.ndarray
    unread_example: str | None

    def merged(self, other: Self, most: int | None) -> Self:
        distinct = np.union1d(self.distinct, other.distinct)
        if most and len(distinct) > most:
            distinct = np.append(distinct[:most], distinct[-1])
        return type(self)(
            self.count + other.count, distinct, _first(self.unread_example, other.unread_example)
        )


@dataclass(frozen=True)
class Survey:
    """`categories` stops growing once it is past the limit. `stated` counts cells that are not like N/A."""

    categories: frozenset[str]
    stated: int
    readings: dict[str, Reading]
    ambiguous_example: str | None

    @classmethod
    def of(cls, column: pa.Array) -> Self:
        counted = as_texts(column).drop_null().value_counts()
        categories = counted.field("values")
        stated = counted.filter(pc.invert(pc.match_substring_regex(categories, _NO_VALUE)))
        texts, counts = stated.field("values"), stated.field("counts").to_numpy()
        numbers, dates = read_numbers(texts), read_dates(texts)
        latest, earliest = np.fmax.reduce([*dates.values()]), np.fmin.reduce([*dates.values()])
        read = dates | {NUMBER: numbers, NUMBERED_DATE: dates_of_numbers(numbers), ANY_DATE: latest}
        readings = {
            name: Reading(
                int(counts[~np.isnan(values)].sum()),
                np.unique(values[~np.isnan(values)]),
                pc.min(texts.filter(np.isnan(values))).as_py(),
            )
            for name, values in read.items()
        }
        return cls(
            frozenset(categories[: MOST_VALUES + 1].to_pylist()),
            int(counts.sum()),
            readings,
            pc.min(texts.filter(latest > earliest)).as_py(),
        )

    def __add__(self, other: Self) -> Self:
        return type(self)(
            self.categories if len(self.categories) > MOST_VALUES else self.categories | other.categories,
            self.stated + other.stated,
            {
                name: reading.merged(other.readings[name], MOST_VALUES if name == NUMBER else None)
                for name, reading in self.readings.items()
            },
            _first(self.ambiguous_example, other.ambiguous_example),
        )


def _first(*examples: str | None) -> str | None:
    return min(filter(None, examples), default=None)
