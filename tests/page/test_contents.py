"""Whose text a page holds, and how much of it."""

import json
import shutil

import pandas as pd
import pytest

import sparklda
from sparklda.report.details import documents, gathering
from tests.corpora import long_dump
from tests.page.inputs import mixtures, stored, tickets, write_csv


def test_only_wikipedias_text_is_credited_to_it(cli, browser, page, tmp_path):
    (tmp_path / "wiki.xml").write_bytes(long_dump(30))
    cli("train", tmp_path / "wiki.xml", "--out", tmp_path / "out", "--topics", 3)
    assert "CC BY-SA" in browser.open(tmp_path / "out/reports/index.html", "document=4").text("footer")
    assert browser.shown(".note a")[0].get_attribute("href").startswith("https://en.wikipedia.org/")
    assert browser.open(page).text("footer") == "Made by sparklda."


def test_a_private_page_has_no_document_and_stays_so_until_told(cli, browser, workspace, tmp_path):
    copy = shutil.copytree(workspace, tmp_path / "copy")

    def leaks():
        content = b"".join(file.read_bytes() for file in (copy / "reports").rglob("*") if file.is_file())
        return [
            each
            for each in (b" is with the ", b"Mira Kestrel", b"tickets.example", b'"a17"')
            if each in content
        ]

    cli("report", copy, "--private")
    cli("evaluate", copy)
    assert leaks() == []
    browser.open(copy / "reports/index.html", "topic=0")
    assert (len(browser.charts()), browser.shown(".document")) == (1, [])
    browser.search("violin")
    assert browser.shown(".topic") and "no documents" in browser.text("main")
    cli("report", copy, "--no-private")
    assert len(leaks()) == 4


def test_later_snapshots_stay_private(cli, tmp_path):
    for date, rows, flags in (("2026-01-01", tickets()[:200], ["--private"]), ("2026-02-01", tickets(), [])):
        table = write_csv(tmp_path / "in.csv", rows)
        cli(
            "refresh", table, "--out", tmp_path / "out", "--snapshot", date, "--topics", 3, "--accept", *flags
        )
    pages = list((tmp_path / "out").rglob("index.html"))
    assert len(pages) == 3
    assert [page for page in pages if " is with the " in page.read_text("utf-8")] == []


@pytest.mark.parametrize("lists_all", [True, False])
def test_a_sample_says_so_and_has_every_topics_top_documents(
    cli, browser, workspace, tmp_path, monkeypatch, lists_all
):
    for module, name, value in [
        *[(documents, "_MOST_DRAWN", 50), (documents, "_MOST_LISTED", 1000 if lists_all else 100)],
        *[(gathering, "_TEXT_BYTES", 25_000), (gathering, "_TOP_DOCUMENTS", 40)],
    ]:
        monkeypatch.setattr(module, name, value)
    copy = shutil.copytree(workspace, tmp_path / "copy", ignore=shutil.ignore_patterns("reports"))
    cli("report", copy)
    browser.open(copy / "reports/index.html", "search=the")
    held = browser.run("return JSON.parse(document.querySelector('.corpus + script').textContent).documents")
    with_text = set(held["id"][: len(held["text"])])
    assert {row["id"] for row in stored(copy, "models/default/top_articles") if row["rank"] <= 2} < with_text
    assert len(with_text) < 100 and f"the text of {len(with_text)} of the 240 documents" in browser.text(
        "main"
    )
    other = next(row["id"] for row in tickets()[1:] if row["id"] not in with_text)
    browser.open(copy / "reports/index.html", f"document={other}")
    assert browser.texts(".shares .figure")[:1] == [f"{mixtures(copy)[other].max():.1%}"] * lists_all


def test_spark_gathers_the_same_details(cli, workspace, tmp_path):
    copy = shutil.copytree(workspace, tmp_path / "copy", ignore=shutil.ignore_patterns("reports"))
    cli("report", copy, "--runner", "spark")
    embedded, on_spark = (
        (each / "reports/_details/details.json").read_text("utf-8") for each in (workspace, copy)
    )
    assert json.loads(on_spark) == json.loads(embedded)


def test_a_model_shows_its_topics_in_a_notebook(browser, workspace, tmp_path):
    model = sparklda.load_model(workspace / "models/default")
    (tmp_path / "cell.html").write_text(model._repr_html_(), "utf-8")
    topics = model.topics().sort_values("share", ascending=False, kind="stable")
    assert browser.open(tmp_path / "cell.html").texts("td b") == list(topics["name"])
    assert browser.texts("td:nth-child(4)") == [f"{share:.1%}" for share in topics["share"]]


def test_a_cut_text_says_so_with_the_way_to_the_rest(cli, browser, workspace, tmp_path, monkeypatch):
    monkeypatch.setattr(documents, "_SHORTEST_OPENING", 100)
    monkeypatch.setattr(documents, "_LONGEST_OPENING", 150)
    monkeypatch.chdir(shutil.copytree(workspace, tmp_path / "copy", ignore=shutil.ignore_patterns("reports")))
    cli("report", ".")
    browser.open(tmp_path / "copy/reports/index.html", "document=a2")
    whole = tickets()[2]["text"]
    assert browser.text(".prose").endswith(" …") and f"after {15000 // len(whole)}%" in browser.text(".cut")
    assert eval(browser.text(".cut code"), {"pandas": pd}) == whole
    browser.search("violin")
    assert "240 long documents" in browser.text(".cut")


def test_a_document_and_a_topic_show_their_tone(cli, browser, tmp_path):
    endings = [" It was wonderful.", " It was awful.", ""]
    rows = [row | {"text": row["text"] + endings[number % 3]} for number, row in enumerate(tickets()[:30])]
    table, out = write_csv(tmp_path / "in.csv", rows), tmp_path / "out"
    cli("train", table, "--out", out, "--topics", 3, "--sentiment", "--sentiment-model", "lexicon")
    tone = next(row["sentiment"] for row in stored(out, "sentiment") if row["id"] == "a4")
    assert f"tone −{-tone:.2f}" in browser.open(out / "reports/index.html", "document=a4").text(".note")
    tone = json.loads(cli("topics", out / "models/default", "--json"))[0]["sentiment"]
    assert (
        browser.open(out / "reports/index.html", "topic=0").text(".lead .tone").endswith(f"{abs(tone):.2f}")
    )
