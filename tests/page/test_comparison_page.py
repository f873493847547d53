"""The page of `compare`, from a table without ids."""

import re

import pytest

from tests.corpora import planted_articles
from tests.page.inputs import MARKUP, write_csv


@pytest.fixture(scope="module")
def rows():
    made = [
        {
            "text": row["text"],
            "team": row["subject"],
            "half": "ab"[number // 3 % 2],
            "note": f"{number} {MARKUP}",
        }
        for number, row in enumerate(planted_articles(60, sentences=3))
    ]
    # Skipped rows count too.
    made[1]["text"] = made[2]["text"] = ""
    return made


@pytest.fixture
def compared(cli, rows, tmp_path):
    table = write_csv(tmp_path / "notes.csv", [row | {"text": f"<p>{row['text']}</p>"} for row in rows])

    def page(*words):
        cli("compare", table, *words, "--out", tmp_path / "out")
        return tmp_path / "out/comparison/index.html"

    return page


def test_a_sentence_is_traced_to_its_row_and_context(browser, compared, rows):
    browser.open(compared("--by", "team", "sea", "music", "--group", "note"))
    places = browser.texts(".picks summary")
    assert len(places) >= 4
    browser.run("for (const each of document.querySelectorAll('details')) each.open = true")
    records = [rows[int(re.fullmatch(r"row (\d+) of notes.csv", place)[1]) - 1] for place in places]
    assert browser.texts("blockquote") == [record["text"] for record in records]
    assert browser.texts("blockquote mark") == browser.texts(".picks li > p")
    assert browser.texts(".picks dd:last-child") == [record["note"] for record in records]
    marked = set(browser.texts(".side-a .picks li > p mark"))
    assert marked and {word.lower() for word in marked} <= set(browser.texts(".side-a td:first-child"))
    assert "Wikipedia" not in browser.text("footer")
    assert browser.accessibility_faults() == []
    browser.resize(390)
    assert browser.overflowing() == []


def test_chance_looks_different_and_the_update_labels_have_a_key(browser, compared):
    def look():
        return browser.text(".verdict b"), browser.shown(".side > h3")[0].value_of_css_property(
            "border-bottom-color"
        )

    browser.open(compared("--by", "half", "a", "b"), scheme="dark")
    chance = look()
    assert browser.accessibility_faults() == []
    browser.open(compared("--by", "team", "sea", "music", "--update-view"), scheme="dark")
    real = look()
    assert (chance[0], real[0]) == ("No more than chance.", "A real difference.")
    assert chance[1] != real[1]
    assert (
        {"emerging", "perishing"} <= set(browser.texts("[data-label=Trend]")) <= set(browser.texts(".key dt"))
    )
