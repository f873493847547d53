"""Dates as people and programs write them, and the periods that they fall in.

A date is a number of days since 1970, or NaN. It is the day as written: its time and zone are left aside.
"""

import math
import re
from datetime import date, datetime
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from dateutil import parser  # type: ignore[import-untyped]

PERIODS = ("day", "week", "month", "quarter", "year")
# What 03/04/05 may mean.
ORDERS = ("day-first", "month-first", "year-first")
DAYS_A_YEAR = 365.2425

# In French, German, Spanish, Portuguese, Italian and Dutch, where they are not as in English.
_OTHER_MONTHS = [
    "janvier janv januar jänner enero ene janeiro gennaio januari",
    "février févr februar febrero fevereiro fev febbraio februari",
    "mars märz mär mrz marzo março maart mrt",
    "avril avr abril abr aprile",
    "mai mayo maio maggio mei",
    "juin juni junio junho giugno",
    "juillet juil juli julio julho luglio",
    "août agosto ago augustus",
    "septembre septiembre setembro settembre",
    "octobre oktober okt octubre outubro ottobre",
    "novembre noviembre novembro",
    "décembre déc dezember dez diciembre dic dezembro dicembre",
]
_MONTHS = [
    (*own, *others.split()) for own, others in zip(parser.parserinfo.MONTHS, _OTHER_MONTHS, strict=True)
]
_MONTH_STARTS = "|".join(sorted({name[:3].upper() for names in _MONTHS for name in names}))
# dateutil takes almost any word or number for a date, and slowly, so it is given only these.
_LIKE_A_DATE = (
    r"^(\pL+,? )?(\d{4}[-/.] ?\d\d?[-/.] ?\d|(\d\d?[-/.] ?){2}\d\d)|^(\d{4}[-/]W?\d\d?|\d\d?[-/]\d{4})$"
    r"|^\d{8}T|^Q\d|\d[- ]?Q\d$|^\d{4}[年년]"
    rf"|^[\w ,./:-]{{0,20}}({_MONTH_STARTS}).{{0,50}}\d"
)
# Without their times and zones, few distinct texts are left to parse.
_TIME = (
    r"([T:]|,? +(AT )?)(\d\d?:\d\d[:.,\d]*|\d\d\.\d\d\.\d\d[.\d]* [AP]M)"
    r"\pZ?([AP]\.?M\b\.?)? ?[A-Z/_]* ?([-+][\d:]+)? ?([(\[].*)?"
)
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
_MONDAY, _EPOCH, _SPREADSHEET_1970 = 4, date(1970, 1, 1).toordinal(), 25_569
# What programs write for "no date": the zeros of Unix, spreadsheets and databases, and "never".
_PLACEHOLDERS = np.array(
    [
        *("1969-12-31", "1970-01-01", "1899-12-30", "1899-12-31", "1900-01-01", "1904-01-01", "0001-01-01"),
        *("1601-01-01", "1753-01-01", "2099-12-31", "2999-12-31", "9999-01-01", "9999-12-31"),
    ],
    "datetime64[D]",
).astype(float)
# Strays are at most this share of the documents, and this many times further from the rest than those span.
_MOST_STRAYS, _STRAY_SPANS, _LEAST_SPAN_DAYS = 0.02, 3, 30


def read_dates(cells: pa.Array) -> dict[str, np.ndarray]:
    """The dates that the texts are, in each of the orders."""
    texts = pc.utf8_upper(cells.fill_null(""))
    texts = pc.if_else(pc.match_substring_regex(texts, _LIKE_A_DATE), texts, "")
    encoded = pc.ascii_trim(pc.replace_substring_regex(texts, _TIME, " "), " ").dictionary_encode()
    days = np.array(list(map(_in_each_order, encoded.dictionary.to_pylist()))).reshape(-1, len(ORDERS))
    return dict(zip(ORDERS, days[encoded.indices.to_numpy()].T, strict=True))


@lru_cache(2**16)
def _in_each_order(text: str) -> tuple[float, ...]:
    """dateutil takes an order as a hint only, so it is given each one with the year first."""
    text = re.sub(r"Q([1-4])", lambda quarter: f" {3 * int(quarter[1]) - 2}/", text)
    text = re.sub(
        r"^(\d{4})[年년] ?(\d\d?)[月월] ?(\d*)[日일]?",
        lambda parts: f"{parts[1]}-{parts[2]}-{parts[3] or 1}",
        text,
    )
    # A spreadsheet writes January 2024 as Jan-24.
    text = re.sub(r"^(\w{3})-(\d\d)$", lambda parts: f"{parts[1]} {_full_year(int(parts[2]))}", text)
    if not (parts := re.fullmatch(r"(?:[A-Z]+,? )?(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4}|\d\d)\b(.*)", text)):
        return (_parsed(text),) * len(ORDERS)
    first, second, third, time = parts.groups()
    orders = ((third, second, first), (third, first, second), (first, second, third))
    return tuple(
        _parsed(f"{_full_year(int(year))}-{month}-{day}{time}")
        if len(year) > 1 and int(month) < 13
        else math.nan
        for year, month, day in orders
    )


def _full_year(year: int, is_full: bool = False) -> int:
    """POSIX's rule, which unlike dateutil's does not move with the present: 69 is 1969, and 68 is 2068."""
    return year if is_full or year > 99 else (year - 69) % 100 + 1969


class _Info(parser.parserinfo):  # type: ignore[misc]
    MONTHS, JUMP = _MONTHS, (*parser.parserinfo.JUMP, "de", "er")
    convertyear = staticmethod(_full_year)


_PARSER, _NO_YEAR = parser.parser(_Info()), datetime(4, 1, 1)


def _parsed(text: str) -> float:
    try:
        if re.fullmatch(r"\d{4}-(\d\d-|W)\d\d", text):
            return date.fromisoformat(text).toordinal() - _EPOCH
        day = _PARSER.parse(text, _NO_YEAR, ignoretz=True)
    except (ValueError, OverflowError):
        return math.nan
    return math.nan if day.year == _NO_YEAR.year else day.toordinal() - _EPOCH


def dates_of_numbers(numbers: np.ndarray) -> np.ndarray:
    """From 2024, 20240311, a spreadsheet's 45362, and Unix times of 1973 to 2096 in any usual unit."""
    days = np.where((numbers >= 1e4) & (numbers < 1e5), np.floor(numbers) - _SPREADSHEET_1970, np.nan)
    for a_second in (1, 1e3, 1e6, 1e9):
        is_time = (numbers >= 1e8 * a_second) & (numbers < 4e9 * a_second)
        days[is_time] = numbers[is_time] // (86_400 * a_second)
    packed = np.where(numbers < 1e4, numbers * 10_000 + 101, numbers)
    is_packed = (packed >= 1e7) & (packed < 1e8) & (numbers % 1 == 0)
    written = pc.replace_substring_regex(
        pa.array(packed[is_packed].astype(int)).cast(pa.string()), "(....)(..)", r"\1-\2-"
    )
    days[is_packed] = read_dates(written)[ORDERS[0]]
    return days


def are_strays(days: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Of distinct days in order: placeholders, and mistakes so far off that they would decide a slope."""
    is_stray = np.isin(days, _PLACEHOLDERS)
    if len(real := days[~is_stray]) < 2:
        return np.zeros(len(days), bool)
    reach = max(_STRAY_SPANS * np.diff(real).max(), DAYS_A_YEAR + 1)
    is_stray &= (days < real[0] - reach) | (days > real[-1] + reach)
    running = np.cumsum(counts * ~is_stray)
    spare = max(_MOST_STRAYS * running[-1], running[-1] >= 20)
    first, last = np.searchsorted(running, spare, side="right"), np.searchsorted(running, running[-1] - spare)
    gaps = np.diff(days) > _STRAY_SPANS * max(days[last] - days[first], _LEAST_SPAN_DAYS)
    stretches = np.append(0, np.cumsum(gaps))
    return np.asarray(is_stray | ((stretches != stretches[first]) & (last > first)))


def days_spanned(text: str, order: str | None) -> tuple[float, float] | None:
    """The first and last day of what a user typed: a year, a quarter, a month or a day."""
    is_year = re.fullmatch(r"\d{4}", text)
    read = read_dates(pa.array([f"{text}-01-01" if is_year else text]))
    days = {each[0] for name, each in read.items() if order in (None, name) and np.isfinite(each[0])}
    if len(days) != 1:
        return None
    (day,) = days
    is_month = re.fullmatch(r"\d{4}[-/]\d\d?|\d\d?[-/]\d{4}|[A-Za-z]+\W+\d{4}", text)
    months = 12 if is_year else 3 if re.search(r"[Qq]\d", text) else 1 if is_month else 0
    following = (np.datetime64(int(day), "D").astype("datetime64[M]") + months).astype("datetime64[D]")
    return day, following.astype(float) - 1 if months else day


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
