from datetime import UTC, date, datetime, timedelta

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from sparklda.analysis.trends.axis import choose_axis
from sparklda.analysis.trends.column_survey import Survey
from sparklda.errors import InputError

TIMES = [datetime(1999, 12, 31, 23, 5), datetime(2024, 2, 29, 9, 30), datetime(2024, 3, 4)]
DAYS = ["1999-12-31", "2024-02-29", "2024-03-04"]


def axis_of(cells, every=None, read_as=None, name="cell"):
    column = pa.array(cells)
    return choose_axis(Survey.of(column[:1]) + Survey.of(column[1:]), name, every, read_as)


def values_of(cells, every=None, read_as=None, name="cell"):
    axis = axis_of(cells, every, read_as, name)
    return [axis.names[value] if value >= 0 else None for value in axis.locate(pa.array(cells))[0]]


@pytest.mark.parametrize(
    "written",
    [
        *("%Y-%m-%d", "%Y/%m/%d %H:%M", "%Y-%m-%dT%H:%M:%S.%fZ", "%Y-%m-%d %H:%M:%S -0800", "%Y%m%d"),
        *("%Y-%m-%dT%H:%M:%S+09:00", "%d/%m/%Y", "%d.%m.%Y %H:%M", "%m/%d/%Y %I:%M %p", "%m/%d/%y"),
        *("%d %B %Y", "%B %d, %Y", "%d/%b/%y %I:%M %p", "%a, %d %b %Y %H:%M:%S GMT", " %d-%b-%Y "),
        *("%a %b %d %H:%M:%S +0000 %Y", "%d/%b/%Y:%H:%M:%S +0100", "%Y-%m-%d %H:%M:%S UTC"),
        *("%Y/%m/%d %I:%M:%S %p GMT+1", "%B %d, %Y %A", "%Y %b %d", "%d%b%Y:%H:%M:%S", "%Y%m%dT%H%M%SZ"),
        *(
            "%a %b %d %Y %H:%M:%S GMT+0100 (Central European Time)",
            "%Y-%m-%dT%H:%M-08:00[America/Los_Angeles]",
        ),
        *("%b %d, %Y at %I:%M\u202f%p", "%H:%M %d %b %Y", "%Y. %m. %d."),
    ],
)
def test_dates_are_read_as_they_are_written(written):
    assert values_of([time.strftime(written) for time in TIMES], "day") == DAYS


def test_typed_dates_and_unix_times_give_the_same_days():
    seconds = [time.replace(tzinfo=UTC).timestamp() for time in TIMES]
    local = pa.array(pd.Series(TIMES).dt.tz_localize("America/Los_Angeles"))
    for cells in (
        TIMES,
        [time.date() for time in TIMES],
        seconds,
        [int(each * 1000) for each in seconds],
        local,
    ):
        assert values_of(cells, "day") == DAYS


@pytest.mark.parametrize(("every", "code"), [("week", "W"), ("month", "M"), ("quarter", "Q"), ("year", "Y")])
def test_periods_agree_with_pandas(every, code):
    days = [date(1790, 1, 1) + timedelta(int(n)) for n in np.random.default_rng(0).integers(90_000, size=300)]
    periods = pd.DatetimeIndex(days).to_period(code)
    expected = periods.start_time.strftime("%Y-%m-%d") if every == "week" else periods.astype(str)
    assert values_of(days, every) == [name.replace("Q", "-Q") for name in expected]


@pytest.mark.parametrize(
    ("span", "every"), [(9, "day"), (200, "week"), (900, "month"), (4000, "quarter"), (9000, "year")]
)
def test_the_period_fits_the_span(span, every):
    assert axis_of([date(2000, 1, 1) + timedelta(n * span // 2000) for n in range(2000)]).every == every


def test_months_and_quarters_stay_what_they_are():
    assert values_of(["2024-01", "2024-02"]) == ["2024-01", "2024-02"]
    assert values_of(["Q1 2024", "2024-Q2"]) == ["2024-Q1", "2024-Q2"]


def test_ambiguous_dates_need_their_order():
    cells = ["03/04/2024", "05/04/2024"]
    with pytest.raises(
        InputError, match=r"'03/04/2024', are ambiguous; pass --read-as day-first or month-first$"
    ):
        axis_of(cells)
    assert values_of(cells, "month", "day-first") == ["2024-04", "2024-04"]
    assert values_of(cells, "month", "month-first") == ["2024-03", "2024-05"]


@pytest.mark.parametrize(
    ("cells", "every", "message"),
    [
        (["24-03-11", "24-03-12"], None, "day-first or year-first"),
        (["13/04/2024", "04/13/2024"], None, "mixes orders"),
        (
            ["2024-01-05", "2024-01-06", "2023-02-29"],
            None,
            "1 of 3 cells are not dates, such as '2023-02-29'",
        ),
        (["red", "blue"], "month", "--every needs dates"),
        ([1, 2], "month", "are not dates"),
        ([None, " "], None, "is empty"),
        ([f"user {n}" for n in range(5001)], None, "over 5,000 values"),
    ],
)
def test_a_column_that_cannot_be_used_gets_its_reason(cells, every, message):
    with pytest.raises(InputError, match=message):
        axis_of(cells, every)


def test_a_few_unreadable_dates_are_left_out_with_a_warning(caplog):
    assert values_of(["2024-01-05"] * 30 + ["soon", "N/A", ""], "year")[-4:] == ["2024", None, None, None]
    assert "1 of 31 cells are not dates, such as 'soon'" in caplog.text


@pytest.mark.parametrize(
    "cells",
    [
        ["May", "June"],
        ["Mon", "Sat"],
        ["May 5", "Mar 3"],
        ["1.2.3", "1.2.4"],
        ["Marketing 2024", "Decor 2023"],
    ],
)
def test_words_and_codes_that_a_lenient_parser_would_take_are_no_dates(cells):
    assert axis_of(cells).kind == "category"


def test_two_digit_years_do_not_move_with_the_present():
    assert values_of(["5 May 68", "5 May 69"], "year") == ["2068", "1969"]


def test_numbers_are_in_order_and_codes_are_categories():
    assert axis_of(["10", "9", "-1.5", "NA"]).names == ["-1.5", "9", "10"]
    for cells in (["007", "012"], ["EU", "NA"], ["1", "2", "3 or more"], [True, False]):
        assert (axis_of(cells).kind, len(axis_of(cells).names)) == ("category", len(cells))
    assert axis_of([1, 2], read_as="category").kind == "category"


@pytest.mark.parametrize("scale", [1e-3, 1, 1e7])
def test_each_of_many_numbers_is_within_its_range(scale):
    numbers = np.random.default_rng(0).normal(scale=scale, size=6000)
    names = values_of(numbers)
    low, high = np.array([name.split(" to ") for name in names], float).T
    assert ((low <= numbers) & (numbers < high)).all()
    assert 8 <= len(set(names)) <= 22


def test_positions_of_dates_are_in_years():
    cells = pa.array(["2000-01-01", "2004-01-01"])
    assert np.diff(axis_of(cells).locate(cells)[1]) == pytest.approx([4], abs=0.001)


@pytest.mark.parametrize(
    ("name", "cells", "first"),
    [
        ("cell", [1704099900, 1704186300], "2024-01-01"),
        ("cell", [1704099900.25, 1704186300.5], "2024-01-01"),
        *(("ts", [1704099900 * unit, 1704186300 * unit], "2024-01-01") for unit in (10**3, 10**6, 10**9)),
        ("date", [45292, 45293], "2024-01-01"),
        ("OrderDate", ["45292.75", "45293.25"], "2024-01-01"),
        ("cell", [1946, 2024], "1946"),
    ],
)
def test_numbers_that_are_dates_need_no_flag(name, cells, first):
    axis = axis_of(cells, name=name)
    assert (axis.kind, axis.names[0]) == ("time", first)


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("salary", [45292, 45293]),
        ("user_id", [1704099900, 1704186300]),
        ("days_open", [3, 4000]),
        ("cell", [1500, 2500]),
    ],
)
def test_amounts_and_codes_that_could_be_dates_are_numbers(name, cells):
    assert axis_of(cells, name=name).kind == "number"
    assert axis_of([1946, 2024], read_as="number").kind == "number"


@pytest.mark.parametrize(
    "strays",
    [
        ["1970-01-01"],
        ["9999-12-31"],
        ["2014-05-05", "2204-05-05"],
        ["1900-01-01"] * 100,
        ["0001-01-01 00:00:00"] * 100,
    ],
)
def test_dates_far_from_the_rest_are_left_out_and_counted(strays, caplog):
    year = [str(date(2024, 1, 1) + timedelta(n)) for n in range(366)]
    assert values_of(year + strays) == values_of(year) + [None] * len(strays)
    assert f"{len(strays)} of {366 + len(strays)} dates are far from the rest" in caplog.text


def test_dates_that_only_look_like_strays_stay():
    for cells in (
        [f"{year}-01-01" for year in range(1970, 2030, 10)],
        ["1969-12-30", "1970-01-01", "1970-01-02"],
        ["2004-05-05", "2004-05-06"] * 20 + ["2024-05-05"] * 5,
    ):
        assert None not in values_of(cells)


def test_a_time_with_an_offset_is_in_the_month_that_it_names():
    assert values_of(["2024-01-31T20:00:00-08:00", "2024-03-01T00:30:00+09:00"], "month") == [
        "2024-01",
        "2024-03",
    ]


def test_spellings_of_one_value_go_by_the_commonest():
    cells = ["billing", "Billing", "Billing ", "BILLING", "Caf\u00e9  bar", "cafe\u0301\u00a0bar", "Cafe bar"]
    assert values_of(cells) == ["Billing"] * 4 + ["Caf\u00e9  bar"] * 2 + ["Cafe bar"]


@pytest.mark.parametrize(
    "written",
    [
        *("1. März 2024", "1er mars 2024", "1 de marzo de 2024", "1 de março de 2024, 09:05", "1 maart 2024"),
        *("2024年3月1日 9:05", "2024년 3월 1일", "2024年3月", "Mar-24", "01-MAR-24 11.05.00.000000 PM"),
    ],
)
def test_dates_of_other_languages_and_programs_are_dates(written):
    assert values_of([written, "2024-W05"], "day") == ["2024-03-01", "2024-01-29"]
