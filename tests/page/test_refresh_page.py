"""A second snapshot that loses most of one subject and gains a new one, accepted in spite of its checks."""

import shutil
from collections import Counter

import numpy as np
import pytest

from sparklda.report.details import changes
from tests.corpora import planted_articles
from tests.page.inputs import stored, write_csv

GARDEN = ["tulip", "hedge", "compost", "trowel", "orchard", "mulch", "seedling", "trellis", "fern", "clover"]


@pytest.fixture(scope="module")
def snapshots(cli, tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("refresh"), np.random.default_rng(0)
    first = planted_articles(300, sentences=6)
    second = [row for number, row in enumerate(first) if row["subject"] != "music" or number < 30]
    for number in range(40):
        text = " ".join(
            "The {} and the {} by a {} of {}.".format(*random.choice(GARDEN, 4)) for _ in range(8)
        )
        second.append({"id": f"new{number}", "subject": "garden", "text": text})
    for date, rows in (("2026-01-01", first), ("2026-02-01", second)):
        table = write_csv(folder / f"{date}.csv", rows)
        cli("refresh", table, "--out", folder / "out", "--snapshot", date, "--topics", 8, "--accept")
    return [folder / "out/snapshots" / date for date in ("2026-01-01", "2026-02-01")]


def test_it_opens_on_the_documents_that_changed_and_the_overridden_check(browser, snapshots):
    browser.open(snapshots[1] / "reports/index.html")
    assert browser.text("h2") == "What changed since 2026-01-01"
    assert browser.texts(".opening .facts b")[:3] == ["40", "0", "90"]
    assert "The number of documents: 250, after 300" in browser.text(".overridden")
    browser.run("for (const each of document.querySelectorAll('details')) each.open = true")
    for kind, snapshot in (("added", snapshots[1]), ("removed", snapshots[0])):
        topics = {row["id"]: row["top_topic"] for row in stored(snapshot, "models/default/mixtures")}
        ids = sorted(row["id"] for row in stored(snapshots[1], "changes") if row["change"] == kind)
        sizes = Counter(map(topics.get, ids))
        assert browser.texts(f".{kind} b") == sorted(ids, key=lambda id_: (-sizes[topics[id_]], topics[id_]))
        counts = [int(text.split()[0]) for text in browser.texts(f".{kind} small")]
        assert counts == sorted(sizes.values(), reverse=True)
    earlier = {row["id"]: row["text"] for row in stored(snapshots[0], "articles")}
    assert browser.text(".removed .words")[:100] == earlier[browser.text(".removed b")][:100]
    added = browser.text(".added .words")
    browser.click(".added a")
    assert browser.text(".prose")[:100] == added[:100]


def test_a_sample_of_the_changes_says_so(cli, browser, snapshots, tmp_path, monkeypatch):
    monkeypatch.setattr(changes, "_SHOWN_DOCUMENTS", 16)
    copy = shutil.copytree(
        snapshots[1].parents[1], tmp_path / "copy", ignore=shutil.ignore_patterns("reports")
    )
    cli("report", copy / "snapshots/2026-02-01")
    browser.open(copy / "snapshots/2026-02-01/reports/index.html")
    browser.run("for (const each of document.querySelectorAll('details')) each.open = true")
    assert 8 < len(browser.shown(".added b")) <= 16 and "A random sample of" in browser.text(".added .note")
    assert sum(int(text.split()[0]) for text in browser.texts(".added small")) == 40


def test_a_new_topic_has_no_earlier_share_and_the_rest_go_by_their_change(browser, snapshots):
    drift = stored(snapshots[1], "drift")
    new = sorted((row for row in drift if row["is_new"]), key=lambda row: -row["share"])
    changes = sorted(100 * (row["share"] - row["previous_share"]) for row in drift if not row["is_new"])
    browser.open(snapshots[1] / "reports/index.html")
    assert new and browser.texts(".new .figure") == [f"New → {row['share']:.1%}" for row in new]
    assert browser.texts(".retired .figure") == [f"{row['previous_share']:.1%} → retired" for row in new]
    was = stored(snapshots[0], "models/default/topics")[new[0]["topic"]]["top_words"]
    assert browser.text(".retired .words") == ", ".join(was[:10])
    assert browser.texts(".shrank b") + browser.texts(".grew b")[::-1] == [f"{each:+.2f}" for each in changes]
    assert browser.accessibility_faults() == []
    browser.click(".new .name")
    assert browser.text(".weights a") in GARDEN


def test_it_fits_a_phone(browser, snapshots):
    browser.open(snapshots[1] / "reports/index.html", width=390)
    browser.run("for (const each of document.querySelectorAll('details')) each.open = true")
    assert browser.overflowing() == []


def test_with_row_numbers_as_ids_only_what_came_and_went_is_shown(cli, browser, tmp_path):
    texts = [row["text"] for row in planted_articles(60, sentences=2)]
    came = [f"The {word} and the fern grow by a trellis of clover." for word in GARDEN[:3]]
    for month, its in (("01", texts), ("02", came + texts[:30] + texts[33:])):
        table = write_csv(tmp_path / "in.csv", [{"id": row, "text": text} for row, text in enumerate(its)])
        cli(
            "refresh",
            table,
            "--out",
            tmp_path / "out",
            "--snapshot",
            f"2026-{month}-01",
            "--topics",
            3,
            "--accept",
        )
    browser.open(tmp_path / "out/snapshots/2026-02-01/reports/index.html")
    browser.run("for (const each of document.querySelectorAll('details')) each.open = true")
    assert browser.texts(".opening .facts b")[:3] == ["3", "0", "3"]
    assert sorted(browser.texts(".removed .words")) == sorted(texts[30:33])
    added, removed = (browser.texts(f".side-{side} .picks li > p") for side in "ab")
    assert added and set(added) <= set(came)
    assert removed and all(sentence in " ".join(texts[30:33]) for sentence in removed)
