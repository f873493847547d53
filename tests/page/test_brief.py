"""The brief, subjects and summaries, against what `topics --json` gives and the input itself."""

import json
import shutil
from collections import Counter
from urllib.parse import parse_qs, unquote, urlencode

import pytest
from selenium.webdriver import Keys
from selenium.webdriver.support.select import Select

from tests.page.inputs import percent, tickets, with_topics_changed


@pytest.fixture(scope="module")
def topics(cli, workspace):
    return json.loads(cli("topics", workspace / "models/default", "--json"))


def totals(topics):
    found = Counter()
    for topic in topics:
        found[topic["subject"]] += topic["share"]
    return found


def test_the_brief_has_each_subject_with_its_total_and_quotes_the_documents(browser, page, topics):
    expected = totals(topic for topic in topics if not topic["is_filler"]).most_common()
    browser.open(page)
    assert browser.texts(".subject h3") == [f"{name} {percent(share)}" for name, share in expected]
    assert len(browser.shown(".finding q")) == len(browser.shown(".finding")) > 1
    assert len(browser.shown(".subject q")) == len(expected)
    texts = {row["id"]: row["text"] for row in tickets()}
    for quoted, link in zip(browser.texts(".brief q"), browser.shown(".brief cite a"), strict=True):
        assert quoted in texts[parse_qs(link.get_attribute("hash")[1:])["document"][0]]


def test_the_brief_prints_on_one_sheet_even_with_the_longest_names(browser, page, topics):
    browser.open(page)
    shown = browser.texts(".brief h2, .subject h3, .brief q, .brief .note")
    first, second, *_ = browser.sheets()
    assert [text for text in shown if "".join(text.split()) not in first] == []
    assert second.startswith("Amapofthetopics")
    browser.run(
        """const prefix = `sparklda ${JSON.stringify([location.pathname, "models/default"])} `;
        for (const [uid, field, value] of arguments[0])
            localStorage[`${prefix}${uid} ${field}`] = JSON.stringify({value, at: 0, earlier: []});""",
        [
            (topic["topic_uid"], field, f"{topic['topic'] % count} " + "Wide words " * 17)
            for topic in topics
            for field, count in (("name", 20), ("subject", 8))
        ],
    )
    browser.open(page).run("window.print = () => {}")
    browser.click(".print")
    assert len(browser.shown(".subject")) == 8 and len(browser.sheets()) == 1


def test_a_topics_name_leads_to_its_subject_and_its_summary(browser, page, topics):
    topic = max(topics, key=lambda each: each["share"])
    members = [each for each in topics if each["subject"] == topic["subject"]]
    browser.open(page).search(topic["name"])
    browser.click(".totals a", browser.texts(".totals a").index(topic["subject"]))
    assert browser.text(".lead b") == percent(totals(topics)[topic["subject"]])
    assert set(browser.texts(".topic .name")) == {each["name"] for each in members}
    browser.click(".topic .name")
    assert browser.texts(".summary q") == [sentence["text"] for sentence in topic["summary"]] != []
    browser.click(".summary cite a")
    assert topic["summary"][0]["text"] in browser.text(".prose")


def test_a_subject_is_renamed_and_a_topic_moved(cli, browser, workspace, topics, tmp_path):
    copy = shutil.copytree(workspace, tmp_path / "copy")
    page, renamed = copy / "reports/index.html", topics[0]["subject"]
    moved = next(topic["topic"] for topic in topics if topic["subject"] != renamed)
    box = browser.open(page, urlencode({"subject": renamed})).shown(".editor input")[0]
    box.clear()
    box.send_keys("Ours", Keys.ENTER)
    Select(browser.open(page, f"topic={moved}").shown("#subject")[0]).select_by_value("Ours")
    edited = browser.open(page).texts(".subject h3")
    saved = unquote(browser.shown("[download]")[0].get_attribute("href").partition(",")[2])
    (tmp_path / "names.csv").write_text(saved, "utf-8")
    cli("name", copy / "models/default", "--file", tmp_path / "names.csv")
    after = json.loads(cli("topics", copy / "models/default", "--json"))
    assert [topic["subject"] for topic in after] == [
        "Ours" if topic["subject"] == renamed or topic["topic"] == moved else topic["subject"]
        for topic in topics
    ]
    assert (browser.open(page).texts(".subject h3"), browser.shown(".edits")) == (edited, [])


def test_general_words_are_never_headlined_and_tone_is_shown(browser, page, topics, tmp_path):
    links = browser.open(page).shown(".finding p > .name, .members .name")
    headlined = {int(parse_qs(link.get_attribute("hash")[1:])["topic"][0]) for link in links[::2]}
    gloomy = max(
        (topic for topic in topics if topic["topic"] not in headlined), key=lambda each: each["share"]
    )

    def marks(topic):
        tone = -0.9 if topic in headlined else -0.8 if topic == gloomy["topic"] else 0.9
        return {"is_filler": topic in headlined, "sentiment": tone}

    with_topics_changed(page, tmp_path / "page.html", marks)
    names = set(browser.open(tmp_path / "page.html").texts(".brief :is(.members, .finding) .name"))
    assert names and not names & {topics[topic]["name"] for topic in headlined}
    assert len(browser.shown(".subject .tone")) == len(browser.shown(".subject"))
    assert (
        browser.open(tmp_path / "page.html", f"topic={gloomy['topic']}").text(".lead .tone")
        == "negative −0.80"
    )
