"""What one of the user's columns holds. Every cell is tried as a number and as a date."""

from collections import Counter
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparklda.analysis.trends.dates import ORDERS, dates_of_numbers, read_dates

MOST_VALUES = 5000
_MOST_SPELLINGS = 2 * MOST_VALUES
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


def as_keys(texts: pa.Array) -> pa.Array:
    """The same for texts that differ only in letter case, spacing, or how an accent is encoded."""
    return pc.replace_substring_regex(pc.utf8_lower(pc.utf8_normalize(texts, "NFD")), r"[\s\pZ]+", " ")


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

    distinct: np.ndarray
    counts: np.ndarray
    unread_example: str | None

    @classmethod
    def of(cls, values: np.ndarray, counts: np.ndarray, unread_example: str | None) -> Self:
        is_read = ~np.isnan(values)
        distinct, places = np.unique(values[is_read], return_inverse=True)
        return cls(distinct, np.bincount(places, counts[is_read]), unread_example)

    @property
    def count(self) -> int:
        return int(self.counts.sum())

    def merged(self, other: Self, most: int | None) -> Self:
        values = np.append(self.distinct, other.distinct)
        if most and len(distinct := np.unique(values)) > most:
            values[values >= distinct[most]] = distinct[-1]
        example = _first(self.unread_example, other.unread_example)
        return self.of(values, np.append(self.counts, other.counts), example)


@dataclass(frozen=True)
class Survey:
    """`spellings` stops growing once it is past the limit. `stated` counts cells that are not like N/A."""

    spellings: Counter[str]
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
            name: Reading.of(values, counts, pc.min(texts.filter(np.isnan(values))).as_py())
            for name, values in read.items()
        }
        kept = (each.to_pylist() for each in counted[: _MOST_SPELLINGS + 1].flatten())
        return cls(
            Counter(dict(zip(*kept, strict=True))),
            int(counts.sum()),
            readings,
            pc.min(texts.filter(latest > earliest)).as_py(),
        )

    def groups(self) -> Counter[str]:
        """The number of cells in each category, which goes by its commonest spelling. Largest first."""
        spellings = sorted(self.spellings, key=lambda each: (-self.spellings[each], each))
        names: dict[str, str] = {}
        groups = Counter[str]()
        for spelling, key in zip(
            spellings, as_keys(pa.array(spellings, pa.string())).to_pylist(), strict=True
        ):
            groups[names.setdefault(key, spelling)] += self.spellings[spelling]
        return Counter(dict(groups.most_common()))

    @property
    def has_too_many(self) -> bool:
        return len(self.spellings) > _MOST_SPELLINGS

    def __add__(self, other: Self) -> Self:
        return type(self)(
            self.spellings if self.has_too_many else self.spellings + other.spellings,
            self.stated + other.stated,
            {
                name: reading.merged(other.readings[name], MOST_VALUES if name == NUMBER else None)
                for name, reading in self.readings.items()
            },
            _first(self.ambiguous_example, other.ambiguous_example),
        )


def _first(*examples: str | None) -> str | None:
    return min(filter(None, examples), default=None)
