"""Names, themes and marks, between the page and the model."""

import json
import shlex
import shutil
from urllib.parse import unquote

import numpy as np
import pytest
from selenium.webdriver import Keys

from tests.page.inputs import mixtures, tickets, with_topics_changed


@pytest.fixture
def copy(workspace, tmp_path):
    return shutil.copytree(workspace, tmp_path / "copy")


def test_edits_on_the_page_reach_the_model_through_the_saved_file(cli, browser, copy, tmp_path):
    page, model, name = copy / "reports/index.html", copy / "models/default", '=Café, "au lait"'
    before = json.loads(cli("topics", model, "--json"))
    browser.command("Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(tmp_path)})
    for topic in (2, 5):
        box = browser.open(page, f"topic={topic}").shown(".editor input")[0]
        box.clear()
        box.send_keys(name, Keys.ENTER)
    browser.open(page, "topic=7").click("#hide")
    browser.click(".back")
    edited = browser.texts(".topic")
    assert len(edited) == len(set(browser.texts(".tile b"))) == 18
    together = sum(row["share"] for row in before if row["topic"] in (2, 5))
    assert [row.split()[-1] for row in edited if name in row] == [f"{together:.1%}"]
    browser.click("[download]")
    browser.wait_for((tmp_path / "names.csv").exists)
    assert f"\"'{name[:5]}" in (tmp_path / "names.csv").read_text("utf-8")

    cli("name", model, "--file", tmp_path / "names.csv")
    changes = {2: {"name": name}, 5: {"name": name}, 7: {"is_hidden": True}}
    assert json.loads(cli("topics", model, "--json")) == [
        row | changes.get(row["topic"], {}) for row in before
    ]
    assert (browser.open(page).texts(".topic"), browser.shown(".edits")) == (edited, [])


def test_filler_twins_and_quality_are_shown(cli, browser, page, workspace, tmp_path):
    topic = json.loads(cli("topics", workspace / "models/default", "--json"))[1]

    def marks(number):
        return {"is_filler": number == 0, "twin": {1: 2}.get(number)}

    browser.open(with_topics_changed(page, tmp_path / "page.html", marks))
    assert {"general words", "much like 2"} <= set(browser.texts(".topic .badge"))
    assert [tile.get_attribute("hash") for tile in browser.shown('.tile[style*="--chroma: 0"]')] == [
        "#topic=0"
    ]
    browser.click('.topic a[href="#topic=1"]')
    assert browser.text(".lead").endswith("It is nearly the same as topic 2.")
    assert browser.texts("dt") == [
        f"{name} {topic[key]:.2f}"
        for name, key in (("Coherence", "npmi"), ("Exclusivity", "exclusivity"), ("Support", "support"))
    ]


def rename(browser, name):
    box = browser.shown(".editor input")[0]
    box.clear()
    box.send_keys(name, Keys.ENTER)


def test_two_tabs_keep_each_others_edits_and_discard_asks_first(browser, page):
    first = browser.open(page, "topic=1").driver.current_window_handle
    browser.driver.switch_to.new_window("tab")
    rename(browser.open(page, "topic=2"), "Second")
    browser.open(page, "topic=1").click("#hide")
    browser.driver.close()
    browser.driver.switch_to.window(first)
    browser.wait_for(lambda: browser.text("#hide") == "Show again")
    rename(browser, "First")
    browser.open(page).click("#discard")
    browser.open(page).click(".edits summary")
    assert [text.partition("→ ")[2] for text in browser.texts(".edits li")] == [
        "First (hidden) Undo",
        "Second Undo",
    ]
    for button in ("#discard", "#discard-all"):
        browser.click(button)
    assert browser.open(page).shown(".edits") == []


def test_an_edit_ends_when_it_is_applied_and_a_later_one_stays(cli, browser, copy, page, tmp_path):
    copied, model = copy / "reports/index.html", copy / "models/default"
    automatic = browser.open(copied, "topic=1").text("h1")
    rename(browser, "Applied")
    rename(browser.open(copied, "topic=2"), "Saved")
    assert shlex.split(browser.text(".edits code"))[2] == str(model)
    (tmp_path / "names.csv").write_text(
        unquote(browser.shown("[download]")[0].get_attribute("href").partition(",")[2]), "utf-8"
    )
    rename(browser, "Later")
    assert browser.open(page).shown(".edits") == []
    cli("name", model, "--file", tmp_path / "names.csv")
    cli("name", model, "1=")
    assert browser.open(copied, "topic=1").text("h1") == automatic
    assert browser.open(copied, "topic=2").text("h1") == "Later"
    cli("name", model, "2=By command")
    assert (browser.open(copied, "topic=2").text("h1"), browser.shown(".edits")) == ("By command", [])


def test_a_theme_has_the_chart_and_the_documents_of_all_its_topics(browser, page, workspace):
    shares = mixtures(workspace)
    pair = [int(np.argmax(shares[id_])) for id_ in ("a3", "a6", "a12", "a15", "a1")]
    pair = list(dict.fromkeys(pair))[:2]
    for topic in pair:
        rename(browser.open(page, f"topic={topic}"), "Both")
    browser.open(page, "column=subject&group=sea")
    browser.click(".compared a", browser.texts(".compared a").index("Both"))
    line = browser.charts()[0][-1]
    together = {row["id"]: (row["opened"][:7], shares[row["id"]][pair].sum()) for row in tickets()}
    means = [np.mean([share for month, share in together.values() if month == each]) for each in line["text"]]
    assert line["y"] == pytest.approx(means, abs=1e-4)
    shown = [float(text[:-1]) / 100 for text in browser.texts(".document .figure")]
    assert shown == pytest.approx(sorted(share for _, share in together.values())[::-1][:5], abs=0.021)
    browser.click("#hide")
    assert "Both" not in browser.open(page).texts(".topic .name") and len(browser.shown(".topic")) == 18
