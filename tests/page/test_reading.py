"""The page on paper, on a phone, in the dark and by keyboard, and with awkward text."""

from urllib.parse import urlencode

import pytest
from selenium.webdriver import Keys

from tests.page.inputs import ARABIC, MARKUP, stored, tickets

VIEWS = ["", "topic=3", "document=a2", "search=violin", "column=subject&group=sea"]


def compressed(text):
    return "".join(text.split())


def test_printing_shows_every_topic_group_and_score(browser, page, workspace):
    browser.open(page)
    on_screen = browser.texts(".topic .words, .topic .figure, .scores td")
    assert len(on_screen) > 40 and sum(each.startswith("Desk") for each in browser.texts(".card h3")) < 11
    printed = browser.printed()
    assert [text for text in on_screen if compressed(text) not in printed] == []
    assert all(f"Desk{number}20documents" in printed for number in range(1, 12))
    assert f"{stored(workspace, 'reports/metrics')[0]['js_paper']:,.0f}" in printed


def test_a_printed_chart_stays_in_its_place(browser, page):
    assert browser.open(page, "topic=3").spilling_charts() == [0]


@pytest.mark.parametrize("view", VIEWS)
def test_a_phone_needs_no_sideways_or_inner_scrolling(browser, page, view):
    browser.open(page, view, width=390).charts()
    assert browser.overflowing() == []
    assert min(each.rect["width"] for each in browser.shown(".words, .prose")) > 280


def test_a_swipe_over_a_chart_scrolls_and_does_not_zoom(browser, page):
    browser.open(page, "topic=3", width=390).charts()
    chart = browser.shown(".chart")[0]
    state = "return [scrollY, arguments[0].layout.xaxis.range, arguments[0].layout.yaxis.range]"
    browser.run("arguments[0].scrollIntoView({block: 'center'})", chart)
    scrolled, *ranges = browser.run(state, chart)
    browser.command("Emulation.setTouchEmulationEnabled", {"enabled": True})
    for kind, points in [("Start", [0]), *(("Move", [step]) for step in range(10, 100, 10)), ("End", [])]:
        touches = [{"x": 200 + step / 3, "y": 440 - step} for step in points]
        browser.command("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": touches})
    browser.command("Emulation.setTouchEmulationEnabled", {"enabled": False})
    browser.wait_for(lambda: browser.run("return scrollY") > scrolled)
    assert browser.run(state, chart)[1:] == ranges


def test_the_map_stays_readable_when_the_window_narrows(browser, page):
    browser.open(page).resize(390)
    sizes = "return [...document.querySelectorAll('.tile')].map((each) => getComputedStyle(each).fontSize)"
    browser.wait_for(lambda: min(float(size.removesuffix("px")) for size in browser.run(sizes)) >= 11)


@pytest.mark.parametrize(("scheme", "views"), [("light", VIEWS), ("dark", VIEWS[:3])])
def test_axe_finds_no_fault(browser, page, scheme, views):
    for view in views:
        assert browser.open(page, view, scheme=scheme).accessibility_faults() == []
    paper = browser.shown("body")[0].value_of_css_property("background-color")
    assert (int(paper.removeprefix("rgba(").split(",")[0]) < 128) == (scheme == "dark")


def test_the_keyboard_alone_searches_opens_and_renames(browser, page):
    browser.open(page).press("/", "topic 4", Keys.ENTER, Keys.TAB, Keys.ENTER)
    assert browser.text(".kind").startswith("Topic 4")
    browser.press(*[Keys.TAB] * (1 + len(browser.shown(".lead a"))), "Tides", Keys.ENTER)
    assert browser.text("h1") == "Tides"
    browser.press(Keys.TAB, Keys.SPACE)
    assert "hidden" in browser.texts(".kind .badge")


def test_markup_and_a_script_address_stay_text(browser, page):
    record = tickets()[0]
    for view in ({"document": record["id"]}, {"search": MARKUP}, {"column": "<i>desk</i>", "group": MARKUP}):
        browser.open(page, urlencode(view))
        assert browser.text("h1") == MARKUP
        assert record["url"] in browser.text("main")
        assert browser.shown("img, i, a[href^=javascript]") == []
        assert browser.driver.title.startswith(MARKUP)


def test_a_cell_that_is_a_web_page_shows_its_prose(browser, page):
    assert f"<p>{browser.open(page, 'document=a8').text('.prose')}</p>" in tickets()[8]["text"]


def test_right_to_left_text_runs_from_the_right(browser, page):
    browser.open(page, "document=a7")
    assert browser.text("h1") == ARABIC
    title, text, other_text, *_ = browser.shown("h1 bdi, .prose")
    directions = [each.value_of_css_property("direction") for each in (title, text, other_text)]
    assert directions == ["rtl", "rtl", "ltr"]


@pytest.mark.parametrize(
    "view", ["topic=99", "topic=length", "document=none", "group=x", "model=none&topic=-1"]
)
def test_an_outdated_link_says_so(browser, page, view):
    assert browser.open(page, view).text("h1").startswith("No such")
