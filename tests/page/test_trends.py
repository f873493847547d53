"""Time and groups on the page, against means and tests worked out from the Parquet tables."""

import numpy as np
import pytest
from scipy import stats
from selenium.webdriver import ActionChains
from selenium.webdriver.support.select import Select

from tests.page.inputs import mixtures, percent, tickets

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


def clearly_larger(shares, inside, outside):
    """The topics whose mean is over three standard errors higher inside, the largest gap first."""
    gaps = shares[inside].mean(axis=0) - shares[outside].mean(axis=0)
    errors = shares.std(axis=0) * np.sqrt(1 / inside.sum() + 1 / outside.sum())
    return [topic for topic in np.argsort(-gaps) if gaps[topic] > 3 * errors[topic]]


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


def test_only_differences_beyond_chance_are_listed(browser, page, shares):
    months, desks = cells("opened", 7), cells("<i>desk</i>")
    browser.open(page).click(".unfold")
    cards = {card.text.split("\n")[0]: card for card in browser.shown(".card")}
    ordered = np.sort(months)
    early, late = months <= ordered[79], months >= ordered[-80]
    expected = {
        "Rose most": clearly_larger(shares, late, early)[:5],
        "Fell most": clearly_larger(shares, early, late)[:5],
    }
    for desk in (f"Desk {number}" for number in range(1, 12)):
        expected[f"{desk} 20 documents"] = clearly_larger(shares, desks == desk, desks != desk)[:3]
    assert expected["Rose most"] and expected["Fell most"]
    assert {name: browser.run(LINKED_TOPICS, cards[name]) for name in expected} == expected


def test_the_timeline_has_the_topics_that_change_in_the_order_of_their_peaks(browser, page, shares):
    months = cells("opened", 7)
    groups = [shares[months == month] for month in np.unique(months)]
    between = sum(len(group) * (group.mean(axis=0) - shares.mean(axis=0)) ** 2 for group in groups)
    z_scores = stats.norm.isf(stats.chi2.sf(between / shares.var(axis=0), len(groups) - 1))
    peaks = np.argmax([group.mean(axis=0) for group in groups], axis=0)
    shown = browser.run(LINKED_TOPICS, browser.open(page).shown(".timeline")[0])
    assert set(np.flatnonzero(z_scores > 3.05)) <= set(shown) <= set(np.flatnonzero(z_scores > 2.95))
    assert list(peaks[shown]) == sorted(peaks[shown])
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
