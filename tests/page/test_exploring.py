"""An analyst's jobs on the page, with figures checked against the Parquet tables."""

import json
from urllib.parse import parse_qs, urlencode

import numpy as np
import pytest
from selenium.webdriver import Keys

from sparklda.analysis.subjects.topic_tree import families, similarity
from tests.page.inputs import mixtures, percent, stored, tickets


def test_it_opens_on_every_topic_with_its_name_and_share(cli, browser, page, workspace):
    tokens = np.array([row["tokens"] for row in stored(workspace, "models/default/topics")])
    names = {
        row["topic"]: row["name"] for row in json.loads(cli("topics", workspace / "models/default", "--json"))
    }
    order = np.argsort(-tokens, kind="stable")
    browser.open(page)
    assert browser.texts("h2")[0] == "What it is about"
    assert browser.texts(".topic .name") == [names[topic] for topic in order]
    assert browser.texts(".topic .figure") == list(map(percent, tokens[order] / tokens.sum()))
    areas = {
        tile.get_attribute("hash"): tile.rect["width"] * tile.rect["height"]
        for tile in browser.shown(".tile")
    }
    shares = [areas[f"#topic={topic}"] / sum(areas.values()) for topic in range(20)]
    assert shares == pytest.approx(tokens / tokens.sum(), abs=0.002)


def test_the_slider_orders_words_by_relevance(browser, page, workspace):
    topics = stored(workspace, "models/default/topics")
    words = [row["word"] for row in stored(workspace, "models/default/vocabulary")]
    table, tokens = (np.array([row[name] for row in topics]) for name in ("probabilities", "tokens"))
    topic, overall = tokens.argmax(), tokens @ table / tokens.sum()
    browser.open(page, f"topic={topic}")
    for keys, weight in (([], 1), ([Keys.LEFT] * 7, 0.3)):
        browser.shown("[type=range]")[0].send_keys(*keys or [Keys.END])
        relevance = np.log(table[topic]) - (1 - weight) * np.log(overall)
        shown = [words.index(word) for word in browser.texts(".weights a")]
        assert relevance[shown] == pytest.approx(np.sort(relevance)[::-1][:20], abs=1e-3)
        assert browser.texts(".weights .figure") == [f"{table[topic, word]:.2%}" for word in shown]
    browser.driver.refresh()
    assert browser.text("output") == "relevance 0.3"


def test_a_top_document_opens_to_its_text_and_back_returns(browser, page, workspace):
    best = max(stored(workspace, "models/default/top_articles"), key=lambda row: row["share"])
    record = next(row for row in tickets() if row["id"] == best["id"])
    top_words = stored(workspace, "models/default/topics")[best["topic"]]["top_words"]
    browser.open(page).click(f'.tile[href="#topic={best["topic"]}"]')
    assert browser.text(".document .figure") == f"{best['share']:.1%}"
    assert top_words[0] in browser.texts(".document mark")
    browser.click(".document .name")
    assert browser.text(".prose") == record["text"]
    assert browser.shown(".note a")[0].get_attribute("href") == record["url"]
    browser.driver.back()
    browser.wait_for(lambda: browser.text(".kind").startswith(f"Topic {best['topic']}"))


def test_a_title_leads_to_its_mixture(browser, page, workspace):
    browser.open(page).search("mira kestrel")
    assert browser.texts(".document mark") == ["Mira Kestrel"]
    browser.click(".document .name")
    shown = browser.texts(".shares .figure")
    assert shown and shown == [
        f"{share:.1%}" for share in np.sort(mixtures(workspace)["a1"])[::-1][: len(shown)]
    ]


@pytest.mark.parametrize(
    ("query", "marked"),
    [
        ("war", ["war", "War"]),
        ("ward", []),
        ("a17", ["a17"]),
        ("港口", ["港口"]),
        ("(.*", []),
        ("Bjorn Borg", ["Björn Borg"]),
        ("Diffie-Hellman", ["Diffie–Hellman"]),
        ("Kant?", ["Kant"]),
        ("lodz strasse", ["Łódź Straße"]),
        ("Mirá", ["Mira"]),
        ("software, edward", ["Edward", "software"]),
    ],
)
def test_search_finds_whole_words(browser, page, query, marked):
    browser.open(page).search(query)
    assert browser.texts(".document mark") == marked


def test_search_finds_a_topic_by_number_and_a_words_topics(browser, page, workspace):
    topics = stored(workspace, "models/default/topics")
    word = [row["word"] for row in stored(workspace, "models/default/vocabulary")].index("violin")
    uses = np.array([row["probabilities"][word] * row["tokens"] for row in topics])
    browser.open(page).search("topic 12")
    assert browser.text(".topic .number") == "12"
    browser.search("viol")
    browser.click(".suggestions a")
    assert browser.shown(".shares .name")[0].get_attribute("hash") == f"#topic={uses.argmax()}"
    assert browser.text(".shares .figure") == f"{uses.max() / uses.sum():.1%}"


def test_a_document_leads_to_those_with_its_topics(browser, page, workspace):
    shares = mixtures(workspace)
    overlaps = {id_: np.sqrt(shares["a1"] * other).sum() for id_, other in shares.items() if id_ != "a1"}
    browser.open(page, "document=a1")
    found = [parse_qs(link.get_attribute("hash")[1:])["document"][0] for link in browser.shown(".heading a")]
    # The page knows only each document's main topics.
    assert found and min(overlaps[id_] for id_ in found) > np.quantile(list(overlaps.values()), 0.8)


def test_the_tree_draws_each_join_further_left_the_less_alike_the_topics_are(browser, page, workspace):
    table = np.array([row["probabilities"] for row in stored(workspace, "models/default/topics")])
    _, joined_at = families(similarity(table))
    browser.open(page).click(".switch a", 1)
    assert sorted(map(int, browser.texts(".tree .number"))) == list(range(20))
    topics = list(map(int, browser.texts(".tree:first-of-type .number")))
    paths = [each.get_attribute("d") for each in browser.shown(".tree:first-of-type path")]
    lefts = [float(path[1:].split(",")[0]) for path in paths[1:]]
    heights = np.array([joined_at[topic] for topic in topics[1:]])
    assert len(topics) > 2
    assert lefts == pytest.approx(6 + 80 * (heights.max() - heights) / np.ptp(heights), abs=1)


def test_back_returns_to_the_same_place_in_an_unfolded_list(browser, page):
    def place():
        return len(browser.shown(".document, .card")), browser.run(
            "return [scrollY, document.activeElement.href]"
        )

    for view, button, link in (
        ("search=violin", ".documents + .more", ".heading a"),
        ("", ".unfold", ".card h3 a"),
    ):
        folded = len(browser.open(page, view).shown(".document, .card"))
        browser.click(button)
        browser.run("arguments[0].focus()", browser.shown(link)[-1])
        before = place()
        browser.press(Keys.ENTER)
        assert browser.text(".kind") != "Search"
        browser.driver.back()
        browser.settle()
        assert place() == before and before[0] > folded


def test_a_group_opens_on_what_sets_it_apart(browser, page, workspace):
    by_id = mixtures(workspace)
    inside = [by_id[row["id"]] for row in tickets() if row["<i>desk</i>"] == "Desk 1"]
    order = np.argsort(np.mean(list(by_id.values()), axis=0) - np.mean(inside, axis=0))
    browser.open(page, urlencode({"column": "<i>desk</i>", "group": "Desk 1"}))
    for side, expected in (("first", order[:3]), ("last", order[::-1][:3])):
        links = browser.shown(f".sides > :{side}-child .compared a")[:3]
        assert [int(parse_qs(link.get_attribute("hash")[1:])["topic"][0]) for link in links] == list(expected)
