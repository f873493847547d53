"""Time and groups on the page, against the Parquet tables and what `trends` finds."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
from selenium.webdriver import ActionChains
from selenium.webdriver.support.select import Select

from tests.corpora import planted_articles
from tests.page.inputs import mixtures, percent, tickets, write_csv

LINKED_TOPICS = (
    "return [...arguments[0].querySelectorAll('li a')].map((each) => +/topic=(\\d+)/.exec(each.hash)[1])"
)


@pytest.fixture(scope="module")
def shares(workspace):
    """Tickets by topics."""
    by_id = mixtures(workspace)
    return np.array([by_id[row["id"]] for row in tickets()])


def cells(column, length=None):
    return np.array([row[column][:length] for row in tickets()])


@pytest.fixture(scope="module")
def trends(cli, workspace):
    return lambda by, home=workspace: json.loads(cli("trends", home / "models/default", "--by", by, "--json"))


def listed(browser):
    cards = {card.text.split("\n")[0]: card for card in browser.shown(".card")}
    return {name: browser.run(LINKED_TOPICS, card) for name, card in cards.items()}


def moving(trends, sign):
    return {each["topic"] for each in trends if each["is_significant"] and sign * each["slope"] > 0}


def test_it_finds_the_date_and_the_categories_and_gives_their_means(browser, page, workspace):
    shares, rows = mixtures(workspace), tickets()

    def mean(column, start):
        return np.mean([shares[row["id"]][3] for row in rows if row[column].startswith(start)])

    browser.open(page, "topic=3")
    assert [heading for heading in browser.texts("h2") if heading.startswith("By ")] == [
        "By subject",
        "By <i>desk</i>",
    ]
    line = browser.charts()[0][-1]
    assert line["text"] == [f"2024-{month:02}" for month in range(1, 12)]
    assert line["y"] == pytest.approx([mean("opened", month) for month in line["text"]], abs=1e-5)
    by_subject = dict(zip(browser.texts(".groups .name")[:3], browser.texts(".groups .figure"), strict=False))
    assert by_subject == {
        subject: percent(mean("subject", subject)) for subject in ("sea", "kitchen", "music")
    }
    browser.click('.groups a[href$="group=music"]')
    titles = {row["title"] for row in rows if row["subject"] == "music"}
    assert set(browser.texts(".document .heading")) < titles
    assert "mail.example" not in page.read_text("utf-8")


def test_the_page_lists_what_trends_finds(browser, page, trends):
    browser.open(page).click(".unfold")
    shown, by_month = listed(browser), trends("opened")
    for heading, sign in (("Rose most", 1), ("Fell most", -1)):
        assert set(shown[heading]) <= moving(by_month, sign)
        assert len(shown[heading]) == min(len(moving(by_month, sign)), 5) > 0
    for column in ("subject", "<i>desk</i>"):
        found = trends(column)
        for place, value in enumerate(found[0]["values"]):
            expected = {each["topic"] for each in found if each["values"][place]["stands_out"]}
            topics = shown.get(f"{value['value']} {value['documents']} documents", [])
            assert set(topics) <= expected
            assert len(topics) == min(len(expected), 3) or "<" in value["value"]


def test_a_theme_has_its_own_test_and_band(browser, cli, workspace, trends, tmp_path):
    copy = shutil.copytree(workspace, tmp_path / "copy")
    rising = sorted(moving(trends("opened"), 1))[:2]
    cli("name", copy / "models/default", *(f"{topic}=Both" for topic in rising))
    both = next(each for each in trends("opened", copy) if each["name"] == "Both")
    assert "Both" in browser.open(copy / "reports/index.html").texts(".contrast:has(.spark) .name")
    low, high, _ = browser.open(copy / "reports/index.html", f"topic={rising[0]}").charts()[0]
    for drawn, bound in ((low, "low"), (high, "high")):
        assert drawn["y"] == pytest.approx([each[bound] for each in both["values"]], abs=1e-4)


def test_a_burst_is_dated_and_neither_a_late_company_nor_a_thin_day_rises(browser, cli, tmp_path):
    random = np.random.default_rng(0)
    texts = pd.DataFrame(planted_articles(900, sentences=3)).groupby("subject").text.agg(list)
    rows = []
    for number in range(1204):
        day = 1 if number < 4 else int(random.integers(2, 11))
        is_new = day > 7 and random.random() < 0.5
        usual = random.choice(["sea", "kitchen", "music"], p=[0.1, 0.7, 0.2])
        subject = (
            "sea"
            if day == 4 and random.random() < 0.6
            else "music"
            if day == 1 or (is_new and random.random() < 0.7)
            else usual
        )
        company = "Newco" if is_new else random.choice(["Oldco", "oldco ", "Other"], p=[0.4, 0.1, 0.5])
        rows.append(
            {"text": texts[subject][number % 300], "day": 45351 + day, "company": company, "id": number}
        )
    cli(
        "train",
        write_csv(tmp_path / "in.csv", rows),
        "--topics",
        "3",
        "--keep-repeated",
        "--out",
        tmp_path / "out",
    )
    shown = listed(browser.open(tmp_path / "out/reports/index.html"))
    assert (shown["Rose most"], shown["Fell most"], len(shown["Bursts, above the usual share"])) == (
        [],
        [],
        1,
    )
    assert "The mix of “company” shifts" in browser.text(".mix")
    assert sum("flared up in 2024-03-04" in each for each in browser.texts(".finding")) == 1
    assert sorted(name.split()[0] for name in shown if "documents" in name) == ["Newco", "Oldco", "Other"]
    assert {len(each.get_attribute("points").split()) for each in browser.shown(".spark polyline")} == {9}


def test_the_timeline_has_the_topics_that_change_in_the_order_of_their_peaks(browser, page, trends):
    peaks = {
        each["topic"]: each["highest"]
        for each in trends("opened")
        if each["is_significant"] or each["bursts"]
    }
    shown = browser.run(LINKED_TOPICS, browser.open(page).shown(".timeline")[0])
    assert set(shown) == set(peaks)
    assert [peaks[topic] for topic in shown] == sorted(peaks.values())
    browser.click(".strip")
    assert browser.text(".kind").split()[1] == str(shown[0])
    assert Select(browser.shown(".menus select")[0]).first_selected_option.text == "2024-06"


def test_a_point_of_a_course_and_a_group_narrow_the_documents(browser, page, shares):
    months, desks, titles = cells("opened", 7), cells("<i>desk</i>"), cells("title")
    in_june = months == "2024-06"
    best, topic = np.unravel_index((shares * in_june[:, None]).argmax(), shares.shape)

    def expected(is_wanted):
        order = np.argsort(-shares[:, topic])
        return [f"{each:.1%}" for each in shares[order[is_wanted[order]], topic] if each >= 0.0995][:5]

    browser.open(page, f"topic={topic}").charts()
    ActionChains(browser.driver).move_to_element(browser.shown(".chart .point")[5]).pause(
        0.1
    ).click().perform()
    browser.wait_for(lambda: "2024-06" in browser.driver.current_url)
    browser.settle()
    assert browser.texts(".document .figure") == expected(in_june)
    Select(browser.shown(".menus select")[2]).select_by_value(desks[best])
    browser.driver.refresh()
    assert browser.texts(".document .figure") == expected(in_june & (desks == desks[best]))
    assert browser.text(".document .name") == titles[best]
