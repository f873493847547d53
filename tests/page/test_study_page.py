"""Pages of several models."""

import itertools
import re
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest

from sparklda.analysis.study.answers import by_setting
from sparklda.report.charts import paper_charts
from sparklda.report.study_tables import study_tables
from tests.metrics import model_row
from tests.page.inputs import stored, tickets, write_csv


@pytest.fixture(scope="module")
def study(cli, tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    settings = (Path(__file__).parents[2] / "conf/quick.toml").read_text("utf-8")
    (folder / "quick.toml").write_text(re.sub(r"seed = \[.*\]", "seed = 0", settings), "utf-8")
    table = write_csv(folder / "tickets.csv", tickets()[:90])
    cli("study", table, "--out", folder / "out", "--config", folder / "quick.toml", "--topics", 4)
    return folder / "out"


def test_it_opens_on_its_answer_and_the_headline_has_the_tables_measure(browser, study):
    [answer] = stored(study, "reports/answers")
    browser.open(study / "reports/index.html")
    assert browser.text("h2") == f"Use {answer['setting']}"
    headline, seconds = browser.text(".answer .facts span"), f"{answer['core_seconds']:,.2f}"
    assert headline.startswith(f"{seconds} core seconds")
    if answer["time_saved"]:
        assert headline.count(f" {abs(1 - answer['core_seconds'] / answer['baseline_core_seconds']):.0%} ")
    browser.run("for (const each of document.querySelectorAll('details')) each.open = true")
    assert browser.texts('.chosen [data-label="Core seconds"]') == [seconds] * 2
    assert browser.texts(".scores .chosen [data-label=Model]") == [f"{answer['setting']} the answer"]
    menu = browser.run("return [...document.getElementById('model').options].map((each) => each.text)")
    assert menu[0] == f"{answer['setting']} (the answer)" and len(set(menu)) == len(menu) > 5
    assert not re.search("[0-9a-f]{6}", "".join([*menu, *browser.texts(".scores [data-label=Model]")]))
    assert "Seconds" not in browser.texts("th")


def test_a_quick_study_has_only_charts_with_every_setting_and_each_has_its_own_marker(browser, study):
    n_settings = len(stored(study, "reports/settings"))
    charts = browser.open(study / "reports/index.html").charts()
    assert len(browser.driver.find_elements("css selector", "article .chart")) == len(charts) == 2
    for *traces, _ring in charts:
        markers = {
            (trace["marker"]["color"], symbol) for trace in traces for symbol in trace["marker"]["symbol"]
        }
        assert len(markers) == sum(len(trace["x"]) for trace in traces) == n_settings
    assert browser.accessibility_faults() == []
    assert browser.printed().count("Coreseconds") >= 4
    assert browser.spilling_charts() == [0, 0]
    assert browser.open(study / "reports/index.html", width=390).charts() and browser.overflowing() == []


def test_another_model_is_chosen_from_a_menu_and_stays_in_links(browser, study):
    browser.open(study / "reports/index.html")
    browser.shown("#model")[0].find_elements("css selector", "option")[-1].click()
    browser.settle()
    browser.click(".topic .name")
    [other] = parse_qs(urlsplit(browser.driver.current_url).fragment)["model"]
    topic = int(browser.text(".kind").split()[1])
    assert browser.text(".words").split(", ") == stored(study, f"models/{other}/topics")[topic]["top_words"]


def test_settings_that_would_read_alike_are_told_apart():
    rows = [model_row(seconds=9, perplexity=900, npmi=0.1, alpha=alpha) for alpha in (None, 0.1, 0.5)]
    assert [row["setting"] for row in by_setting(rows)] == [
        f"full text, 100 sweeps{more}" for more in ("", ", alpha 0.1", ", alpha 0.5")
    ]


def test_the_papers_figures_are_drawn_only_along_an_axis_that_was_varied():
    def titles(rates, numbers):
        grid = itertools.product([("full", 1.0), *(("first", rate) for rate in rates)], numbers)
        rows = [model_row(*summary, seconds=9, perplexity=900, npmi=0.1, topics=k) for summary, k in grid]
        tables = {name: table.to_pylist() for name, table in study_tables(by_setting(rows), [], []).items()}
        return [chart["title"][:8] for charts in paper_charts(tables).values() for chart in charts]

    assert titles([0.3], [10]) == []
    assert titles([0.3], [10, 20, 50]) == ["Figure 5", "Figure 5", "Figure 7"]
    assert titles([0.1, 0.3, 0.5], [10]) == ["Figure 6", "Figure 6", "Figure 8"]
