"""What `trends` finds where the truth is planted. benchmarks/trend_checks.py does the same at length."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from benchmarks.trend_checks import FIRST_DAY, ask, groups, inquiry
from sparklda.analysis.trends.planning import sample
from sparklda.analysis.trends.planning.plan import Question
from sparklda.errors import ConfigError, InputError
from sparklda.report.trend_table import trends_text

PRIOR = np.linspace(0.05, 0.2, 8)
SPEECHES = np.repeat(np.arange(40), np.arange(40) % 7 * 5 + 10)


@pytest.fixture
def random():
    return np.random.default_rng(0)


def posts(n, random):
    return random.dirichlet(PRIOR, n)


def paragraphs(random):
    return 0.3 * posts(40, random)[SPEECHES] + 0.7 * posts(len(SPEECHES), random)


def turned(shares, is_turned, topic):
    """Those documents are now mostly on the topic."""
    return np.where(is_turned[:, None], 0.2 * shares + 0.8 * np.eye(shares.shape[1])[topic], shares)


def found(trends):
    return [each.topic for each in trends if each.is_significant or each.bursts]


def printed(shares, columns, **question):
    return trends_text(inquiry(shares, **columns).answer(Question(**question)))


@pytest.mark.parametrize(
    ("values", "has_column", "is_sorted", "unit"),
    [
        (groups(2), True, False, "speech"),
        (groups(2), False, False, "row order"),
        (groups(2), False, True, "row order"),
        (FIRST_DAY + np.arange(9000), True, False, "speech"),
        (FIRST_DAY + np.arange(9000), False, False, "asked"),
        (FIRST_DAY + np.arange(9), False, False, "row order"),
        (np.arange(1000.0), False, False, "asked"),
    ],
)
def test_noise_drawn_for_whole_speeches_is_no_finding(values, has_column, is_sorted, unit, random):
    runs, naive = [], 0
    for _ in range(6):
        cells = random.choice(values, 40)[SPEECHES]
        order = np.argsort(cells, kind="stable") if is_sorted else slice(None)
        shares, columns = (
            paragraphs(random)[order],
            {"asked": cells[order]} | ({"speech": SPEECHES} if has_column else {}),
        )
        runs.append(ask(shares, columns, by="asked"))
        naive += bool(found(ask(shares, columns, by="asked", unit="none")))
    assert {trends[0].unit for trends in runs} == {unit}
    assert sum(bool(found(trends)) for trends in runs) <= 1 < 4 <= naive


def test_the_coarsest_grouping_that_shares_the_value_is_the_unit(random):
    shares = 0.7 * paragraphs(random) + 0.3 * posts(10, random)[SPEECHES // 4]
    columns = {"party": groups(2)[SPEECHES // 4 % 2], "speech": SPEECHES, "speaker": SPEECHES // 4}
    columns |= {"party_code": SPEECHES // 4 % 2, "hall": SPEECHES % 2}
    assert ask(shares, columns, by="party")[0].unit == "speaker"
    assert ask(shares, columns, by="hall", adjust="party")[0].unit == "speech"
    assert "10 independent units, by speaker" in printed(shares, columns, by="party")


def test_the_subcategories_of_a_column_of_subjects_are_no_unit(random):
    kinds = random.integers(24, size=1200)
    shares = 0.5 * np.eye(8)[kinds // 3] + 0.2 * posts(24, random)[kinds] + 0.3 * posts(1200, random)
    trends = ask(shares, {"category": groups(8)[kinds // 3], "subcategory": kinds}, by="category")
    assert (trends[0].unit, found(trends)) == (None, list(range(8)))
    assert (
        ask(shares, {"desk": groups(8)[kinds % 8], "subcategory": kinds}, by="desk")[0].unit == "subcategory"
    )


def test_a_unit_is_found_in_a_sample_of_rows_in_any_order(random, monkeypatch):
    monkeypatch.setattr(sample, "SAMPLE_SIZE", 500)
    authors = random.integers(100, size=3000)
    shares = 0.3 * posts(100, random)[authors] + 0.7 * posts(3000, random)
    assert ask(shares, {"party": groups(2)[authors % 2], "author": authors}, by="party")[0].unit == "author"


@pytest.mark.parametrize("course", [lambda days: days / 8, lambda days: days > 4])
def test_independent_rows_have_no_unit_and_keep_their_rise(course, random):
    days = np.sort(random.integers(9, size=2000))
    shares = turned(posts(2000, random), random.random(2000) < 0.2 * course(days), 3)
    trends = ask(shares, {"date": FIRST_DAY + days, "batch": np.arange(2000) // 10}, by="date")
    assert (trends[3].unit, trends[3].is_significant, trends[3].bursts) == (None, True, [])


@pytest.mark.parametrize("chance_of_new", [lambda days: 0.5 * (days > 5), lambda days: 0.05 + 0.08 * days])
def test_a_company_that_enters_late_is_no_rise_and_is_named(chance_of_new, random):
    days = random.integers(9, size=3000)
    is_new = random.random(3000) < chance_of_new(days)
    shares = turned(posts(3000, random), is_new & (random.random(3000) < 0.6), 0)
    columns = {"date": FIRST_DAY + days, "company": np.where(is_new, "new", random.choice(groups(3), 3000))}
    trends = ask(shares, columns, by="date")
    assert (found(trends), trends[0].explained_by, trends[0].adjusted_for) == ([], ["company"], ["company"])
    assert "but not within each group of company" in printed(shares, columns, by="date")
    assert ask(shares, columns, by="date", adjust="none", unit="none")[0].is_significant
    beside = ask(turned(shares, random.random(3000) < 0.02 * days, 5), columns, by="date")
    assert beside[5].is_significant
    assert beside[5].slope_low > 0 >= beside[0].slope_low


def test_a_column_that_names_the_subject_or_the_era_explains_nothing_away(random):
    days = random.integers(400, size=2000)
    subjects = np.where(random.random(2000) < days / 1000, 0, random.integers(8, size=2000))
    columns = {"date": FIRST_DAY + days, "desk": groups(8)[subjects], "release": groups(8)[days // 50]}
    for each in (1, 3):  # Topics to a subject.
        topics = each * subjects + random.integers(each, size=2000)
        trend = ask(0.9 * np.eye(8 * each)[topics] + 0.1 / (8 * each), columns, by="date")[0]
        assert (trend.is_significant, trend.adjusted_for) == (True, [])
    shares = 0.4 * np.eye(8)[subjects] + 0.6 * posts(2000, random)
    for name, explained_by in (("label", []), ("company", ["company"])):
        assert (
            ask(shares, {"date": columns["date"], name: columns["desk"]}, by="date")[0].explained_by
            == explained_by
        )


def test_adjusted_effects_means_and_errors_agree_with_statsmodels(random):
    table = pd.DataFrame({"region": random.choice(groups(3), 600), "size": random.normal(size=600)})
    table["party"] = np.where(random.normal(table["size"]) > 0, "red", "blue")
    shares = turned(posts(600, random), random.random(600) < 0.1 * (table["size"] + 2).to_numpy(), 2).astype(
        np.float32
    )
    blue, red = ask(shares, dict(table), by="party", adjust="region, size")[2].values
    fit = smf.ols("share ~ party + region + size", table.assign(share=shares[:, 2].astype(float))).fit()
    assert red.effect == pytest.approx(fit.params.iloc[1]) == -blue.effect
    assert red.effect_error == pytest.approx(max(fit.bse.iloc[1], fit.HC2_se.iloc[1]))
    assert red.share == pytest.approx(fit.predict(table.assign(party="red")).mean())
    assert [red.effect_low, red.effect_high] == pytest.approx(fit.conf_int().iloc[1].tolist(), abs=0.005)
    by_size = ask(shares, dict(table), by="size", adjust=["party", "region"])[2]
    assert by_size.slope == pytest.approx(fit.params["size"])


def test_time_is_held_fixed_as_a_curve(random):
    years = random.integers(1950, 2020, size=3000)
    hump = np.exp(-(((years - 1985) / 12) ** 2))
    is_red = random.random(3000) < 0.2 + 0.6 * hump
    shares = turned(posts(3000, random), random.random(3000) < 0.4 * hump, 1)
    columns = {"party": np.where(is_red, "red", "blue"), "year": years}
    assert 1 in found(ask(shares, columns, by="party", unit="none"))
    assert found(ask(shares, columns, by="party", adjust="year")) == []
    beside = ask(turned(shares, is_red & (random.random(3000) < 0.1), 4), columns, by="party", adjust="year")[
        4
    ]
    assert [value.stands_out for value in beside.values] == [False, True]


def test_what_cannot_be_asked_gets_its_reason(random):
    columns = {
        "party": groups(2)[SPEECHES % 2],
        "speech": groups(40)[SPEECHES],
        "blank": [" "] * len(SPEECHES),
    }
    for question, message in (
        ({"by": "party", "adjust": "speech"}, "'party' cannot be told from that of 'speech'"),
        ({"by": "party", "adjust": "Party"}, "cannot also be held fixed"),
        ({"by": "party", "within": "blank"}, "'blank' is empty"),
        ({"by": "party", "adjust": "speech,year"}, "no column 'year' for --adjust"),
        ({"of": "party"}, "--of needs numbers"),
        ({}, "trends needs a column"),
    ):
        with pytest.raises((InputError, ConfigError), match=message):
            ask(paragraphs(random), columns, **question)


@pytest.mark.parametrize(("n_days", "day"), [(9, 0), (9, 4), (9, 8), (150, 70)])
def test_a_burst_of_one_day_is_dated_and_is_no_slope(n_days, day, random):
    days = random.integers(n_days, size=6000)
    shares = turned(posts(6000, random), (days == day) & (random.random(6000) < 0.7), 1)
    trends = ask(shares, {"date": FIRST_DAY + days}, by="date")
    (burst,) = trends[1].bursts
    assert (burst.value, burst.within, found(trends)) == (str(FIRST_DAY + day), None, [1])
    assert burst.lift == pytest.approx(shares[days == day, 1].mean() / shares[days != day, 1].mean(), rel=0.2)
    assert not trends[1].is_significant


def test_two_bursts_and_a_long_one_are_found(random):
    days = random.integers(360, size=8000)
    shares = turned(posts(8000, random), np.isin(days, [50, 200]), 1)
    shares = turned(shares, (days >= 92) & (days < 122) & (random.random(8000) < 0.4), 2)
    trends = ask(shares, {"date": FIRST_DAY + days}, by="date")
    assert sorted(each.value for each in trends[1].bursts) == ["2024-04-20", "2024-09-17"]
    monthly = ask(shares, {"date": FIRST_DAY + days}, by="date", every="month")
    assert [each.value for each in monthly[2].bursts] == ["2024-06"]
    assert [each.period[:7] for each in trends[2].bursts] == ["2024-06"]


def test_a_burst_in_one_group_names_it(random):
    days, companies = random.integers(12, size=4000), random.choice(groups(4), 4000)
    shares = turned(posts(4000, random), (days == 5) & (companies == "group 2"), 1)
    columns = {"date": FIRST_DAY + days, "company": companies}
    bursts = ask(shares, columns, by="date", within="company")[1].bursts
    assert [(each.value, each.within) for each in bursts] == [("2024-03-06", "group 2")]
    shown = printed(shares, columns, by="date", within="company")
    assert "2024-03-06  group 2" in shown
    assert "Points a day" in shown


def test_one_authors_flood_is_no_burst(random):
    days, authors = random.integers(12, size=3000), np.arange(3000) // 3
    days, shares = days[authors], 0.3 * posts(1000, random)[authors] + 0.7 * posts(3000, random)
    days[:400], authors[:400] = 5, 0
    trends = ask(turned(shares, authors == 0, 1), {"date": FIRST_DAY + days, "author": authors}, by="date")
    assert (trends[1].unit, trends[1].bursts) == ("author", [])


def test_a_day_or_a_group_of_four_posts_is_no_peak(random):
    days = np.append([0] * 4, random.integers(1, 9, size=1600))
    shares = turned(posts(1604, random), days == 0, 1)
    columns = {"date": FIRST_DAY + days, "desk": groups(9)[days]}
    for by in columns:
        trend = ask(shares, columns, by=by)[1]
        assert [value.is_thin for value in trend.values] == [True] + [False] * 8
        assert (found([trend]), trend.highest == trend.values[0].value) == ([], False)
    row = next(
        line for line in printed(shares, columns, by="date").splitlines() if line.split()[:2] == ["1", "1"]
    )
    assert "█" in row[row.index("·") + 1 :][:8]


def test_an_outcome_gives_each_topics_weighted_mean_with_an_interval_as_wide_as_a_bootstraps(random):
    shares = posts(2000, random)
    ratings = np.clip(np.round(random.normal(3.5 - 2 * shares[:, 1] + shares[:, 6])), 1, 5)
    trends = ask(shares, {"rating": ratings, "liked": ratings > 3}, of="rating")
    assert [each.mean for each in trends] == pytest.approx(ratings @ shares / shares.sum(axis=0), rel=1e-5)
    assert trends[1].effect_high < 0 < trends[6].effect_low
    draws = random.multinomial(2000, np.full(2000, 1 / 2000), 300)
    effects = (draws * ratings) @ shares[:, 6] / (draws @ shares[:, 6]) - draws @ ratings / 2000
    assert trends[6].effect_high - trends[6].effect == pytest.approx(1.96 * effects.std(), rel=0.2)
    assert ask(shares, {"liked": ratings > 3}, of="liked")[1].effect_high < 0


def test_an_outcome_by_a_column_says_where_a_topics_mean_changes(random):
    shares, years = posts(3000, random), random.integers(10, size=3000)
    ratings = random.normal(3 - 0.3 * (years - 4.5) * (shares[:, 2] - shares[:, 5]))
    columns = {"rating": ratings, "year": 2010 + years, "era": groups(2)[years // 5]}
    for by in ("year", "era"):
        assert found(ask(shares, columns, of="rating", by=by)) == [2, 5]
    trend = ask(shares, columns, of="rating", by="year")[2]
    means = np.bincount(years, shares[:, 2] * ratings) / np.bincount(years, shares[:, 2])
    assert [value.mean for value in trend.values] == pytest.approx(means, rel=1e-5)
    assert trend.slope == pytest.approx(np.polyfit(years, ratings, 1, w=np.sqrt(shares[:, 2]))[0], rel=1e-4)
    assert all(value.mean_low < value.mean < value.mean_high for value in trend.values)
    assert "Change a year" in printed(shares, columns, of="rating", by="year")


def test_a_late_companys_low_ratings_are_no_fall(random):
    days = random.integers(9, size=2000)
    is_new = (days > 5) & (random.random(2000) < 0.5)
    columns = {
        "date": FIRST_DAY + days,
        "company": groups(2)[is_new * 1],
        "rating": random.normal(4 - 2 * is_new),
    }
    trends = ask(posts(2000, random), columns, by="date", of="rating")
    assert (found(trends), trends[7].explained_by) == ([], ["company"])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(30))
def test_tiny_and_degenerate_tables_give_an_answer_or_a_reason(seed):
    random = np.random.default_rng(seed)
    n = random.integers(1, 40 if seed % 2 else 6)
    shares = posts(n, random) if seed % 3 else np.full((n, 2), 0.5)
    columns = {
        "date": FIRST_DAY + random.integers(random.integers(1, 20), size=n),
        "desk": random.choice(groups(random.integers(1, 4)), n),
        "stars": random.integers(random.integers(1, 5), size=n),
    }
    for question in (
        *({"by": name} for name in columns),
        {"by": "date", "within": "desk"},
        {"by": "desk", "adjust": "date,stars"},
        {"by": "date", "of": "stars"},
        {"by": "desk", "of": "stars"},
    ):
        try:
            trends = inquiry(shares, **columns).answer(Question(**question))
        except InputError as error:
            assert "cannot be told" in str(error)
            continue
        assert "nan" not in trends_text(trends) + repr(trends)
        assert "inf" not in repr(trends)
        assert seed % 3 or question.get("of") or not found(trends.themes)
