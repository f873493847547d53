"""Dates as people and programs write them, and the periods that they fall in.

A date is a number of days since 1970, or NaN. It is the day as written: its time and zone are left aside.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

PERIODS = ("day", "week", "month", "quarter", "year")
# What 03/04/05 may mean.
ORDERS = ("day-first", "month-first", "year-first")
DAYS_A_YEAR = 365.2425

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_NAME = (
    r"(?P<name>jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
    r"(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\.?"
)
_WEEKDAY = r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? +"
_TIME = (
    r"(?:t|,? +(?:at )?|:)\d\d?:\d\d(?::\d\d)?(?:[.,]\d+)? ?(?:[ap]m)? ?(?:[a-z]{1,4})? ?(?:[-+][\d:]{2,5})?"
)
_DAY, _MONTH, _YEAR = r"(?P<day>\d\d?)", r"(?P<month>\d\d?)", r"(?P<year>\d{4}|\d\d)"
_FULL_YEAR, _TO, _NTH = r"(?P<year>\d{4})", r"[-/.] ?", "(?:st|nd|rd|th)?"
_UNAMBIGUOUS = (
    rf"{_FULL_YEAR}{_TO}{_MONTH}{_TO}{_DAY}",
    rf"{_FULL_YEAR}[-/]{_MONTH}",
    rf"{_MONTH}[-/]{_FULL_YEAR}",
    rf"{_FULL_YEAR}[- ]?q(?P<quarter>[1-4])",
    rf"q(?P<quarter>[1-4])[- ]?{_FULL_YEAR}",
    rf"{_DAY}{_NTH}[-/ ]{_NAME}[-/, ] ?{_YEAR}",
    rf"{_NAME} +{_DAY}{_NTH},? +{_FULL_YEAR}",
    rf"{_NAME}[-, ] ?{_FULL_YEAR}",
)
_BY_ORDER = {
    "day-first": rf"{_DAY}{_TO}{_MONTH}{_TO}{_YEAR}",
    "month-first": rf"{_MONTH}{_TO}{_DAY}{_TO}{_YEAR}",
    "year-first": rf"(?P<year>\d\d){_TO}{_MONTH}{_TO}{_DAY}",
}
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
_MONDAY = 4


def read_dates(cells: pa.Array) -> dict[str, np.ndarray]:
    """The dates that the texts are, in each of the orders."""
    without_times = pc.replace_substring_regex(pc.ascii_lower(cells.fill_null("")), f"{_WEEKDAY}|{_TIME}", "")
    encoded = without_times.dictionary_encode()
    texts, text_of = encoded.dictionary, encoded.indices.to_numpy()
    plain = np.fmax.reduce([_dates_like(pattern, texts) for pattern in _UNAMBIGUOUS])
    return {order: np.fmax(plain, _dates_like(_BY_ORDER[order], texts))[text_of] for order in ORDERS}


def _dates_like(pattern: str, texts: pa.Array) -> np.ndarray:
    found = pc.extract_regex(texts, f"^{pattern}$")
    parts = dict(zip((field.name for field in found.type), found.drop_null().flatten(), strict=True))
    numbers = {name: part.cast(pa.int64()).to_numpy() for name, part in parts.items() if name != "name"}
    if "name" in parts:
        numbers["month"] = pc.index_in(parts["name"], pa.array(_MONTHS)).to_numpy() + 1
    elif "quarter" in parts:
        numbers["month"] = 3 * numbers["quarter"] - 2
    # POSIX's rule: two digits are a year from 1969 to 2068.
    is_short = pc.utf8_length(parts["year"]).to_numpy() == 2
    years = np.where(is_short, (numbers["year"] - 69) % 100 + 1969, numbers["year"])
    days = np.full(len(texts), np.nan)
    days[np.asarray(found.is_valid())] = _days(years, numbers["month"], numbers.get("day", 1))
    return days


def _days(years: np.ndarray, months: np.ndarray, days: np.ndarray | int) -> np.ndarray:
    month = ((years - 1970) * 12 + months - 1).astype("datetime64[M]")
    date = month.astype("datetime64[D]") + (days - 1)
    is_real = (years > 0) & (months >= 1) & (months <= 12) & (date.astype("datetime64[M]") == month)
    return np.where(is_real, date.astype(np.int64), np.nan)


def dates_of_numbers(numbers: np.ndarray) -> np.ndarray:
    """From such as 2024 and 20240311, and from Unix times of 1973 to 2096 in seconds or milliseconds."""
    whole = np.where(np.abs(numbers) < 1e13, numbers, 0).astype(np.int64)
    packed = np.where(whole < 10_000, whole * 10_000 + 101, whole % 10**8)
    written = np.where(whole == numbers, _days(packed // 10_000, packed // 100 % 100, packed % 100), np.nan)
    return np.select(
        [
            _within(whole, 1e3, 1e4) | _within(whole, 1e7, 1e8),
            _within(whole, 1e8, 4e9),
            _within(whole, 1e11, 4e12),
        ],
        [written, whole // 86_400, whole // 86_400_000],
        np.nan,
    )


def _within(numbers: np.ndarray, least: float, beyond: float) -> np.ndarray:
    return np.asarray((numbers >= least) & (numbers < beyond))


def period_starts(days: np.ndarray, every: str) -> np.ndarray:
    whole = days.astype(np.int64)
    if every in ("day", "week"):
        return whole if every == "day" else np.asarray(whole - (whole - _MONDAY) % 7)
    months = whole.astype("datetime64[D]").astype("datetime64[M]").astype(np.int64)
    first_months = (months - months % _MONTHS_IN[every]).astype("datetime64[M]")
    return np.asarray(first_months.astype("datetime64[D]").astype(np.int64))


def period_name(start: int, every: str) -> str:
    day = str(np.datetime64(start, "D"))
    quarter = f"{day[:4]}-Q{(int(day[5:7]) + 2) // 3}"
    return {"year": day[:4], "quarter": quarter, "month": day[:7]}.get(every, day)


def fitting_period(days: np.ndarray, most: int) -> str:
    """The shortest of which the dates span at most so many. Dates that all start a month stand for months."""
    starts_all = [every for every in PERIODS if np.array_equal(period_starts(days, every), days)]
    span = np.arange(days.min(), days.max() + 1)
    for every in PERIODS[PERIODS.index(starts_all[-1]) :]:
        if len(np.unique(period_starts(span, every))) <= most:
            return every
    return "year"
