"""Marked secrets in texts, ids, columns and paths reach no private page, and others only where used."""

import json
import re
import shutil

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from sparklda.analysis.disclosure import sayable_texts, widely_said
from sparklda.errors import InputError
from sparklda.files.folder import Folder
from sparklda.report.private import without_folders
from sparklda.runners.embedded.runner import EmbeddedRunner
from sparklda.store.privacy import is_private
from sparklda.text.languages import Language
from tests.corpora import SUBJECTS, planted_articles
from tests.page.inputs import write_csv

# Every secret has it.
MARK = "zqx"
PATIENT = "Zqxanna Zqxberg tested zqxpositive for zqxfever at the zqxclinic."


def rows_with_secrets():
    """Six distinct rows tell of the patient, and fourteen more are copies but for case and a number."""
    texts = [row["text"] for row in planted_articles(150, sentences=3)]
    for number in range(6):
        texts[3 * number] = f"{PATIENT} {PATIENT} Zqxanna Zqxberg was seen {'very ' * number}late."
    for number in range(6, 20):
        texts[3 * number] = f"{texts[0].upper() if number % 2 else texts[0]} {number}"
    return [
        {
            "id": f"{MARK}-id-{number}",
            "title": f"{MARK} title {number}",
            "url": f"https://{MARK}.example/{number}",
            "text": text,
            "side": "ab"[number % 3 > 0],
            "desk": f"{MARK}desk" if number < 60 and number % 3 == 0 else f"Desk {number % 2}",
            f"{MARK}_street": f"{number % 5} {MARK}street",
            "ssn": f"{MARK}ssn{number}",
            "opened": f"2024-0{number % 4 + 2}-11" if number > 2 else "2024-01-11",
        }
        for number, text in enumerate(texts)
    ]


def secrets(*paths):
    """With the text around each. Tables are unpacked."""
    files = [file for path in paths for file in [path, *path.rglob("*")] if file.is_file()]
    assert files
    texts = (
        str(pq.read_table(file).to_pylist()) if file.suffix == ".parquet" else file.read_text("utf-8")
        for file in files
    )
    without_library = (text.partition('id="plotly"')[0].lower() for text in texts)
    return [
        text[max(at.start() - 20, 0) : at.end() + 20]
        for text in without_library
        for at in re.finditer(MARK, text)
    ]


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    return write_csv(tmp_path_factory.mktemp(f"{MARK}home") / f"{MARK}input.csv", rows_with_secrets())


@pytest.fixture(scope="module")
def trained(cli, table):
    cli("train", table, "--out", table.parent / f"{MARK}out", "--topics", 4, "--keep-repeated")
    return table.parent / f"{MARK}out"


@pytest.fixture
def copy(trained, tmp_path):
    return shutil.copytree(trained, tmp_path / f"{MARK}copy")


def test_a_private_page_has_no_secret_until_told(cli, browser, copy):
    page = copy / "reports/index.html"
    assert "zqxberg" in cli("topics", copy / "models/default").lower()
    cli("report", copy, "--private")
    assert secrets(page, copy / "reports/_details") == []
    topics = json.loads(cli("topics", copy / "models/default", "--json"))
    (copy.parent / "moves.csv").write_text(
        "topic,subject\n" + "".join(f'{(each["topic"] + 1) % 4},"{each["subject"]}"\n' for each in topics)
    )
    cli("name", copy / "models/default", "--file", copy.parent / "moves.csv")
    shutil.rmtree(copy / "reports")
    cli("report", copy, "--group", "Desk")
    assert secrets(page) == [] and is_private(Folder.local(copy / "models/default"))
    browser.open(page)
    assert "violin" in browser.text(".topics") and "from 2024-02" in browser.text(".lead")
    for topic in range(4):
        assert sorted(browser.open(page, f"topic={topic}").texts(".groups .name")) == ["Desk 0", "Desk 1"]
    cli("report", copy, "--no-private")
    assert PATIENT in page.read_text("utf-8")


def test_a_subject_that_a_move_kept_is_still_checked_after_retraining(cli, copy, table):
    model = copy / "models/default"
    topics = json.loads(cli("topics", model, "--json"))
    secret = next(each["subject"] for each in topics if MARK in each["subject"].lower())
    (moves := copy.parent / "moves.csv").write_text(
        "topic,subject\n" + "".join(f'{each["topic"]},"{secret}"\n' for each in topics)
    )
    cli("name", model, "--file", moves)
    without = write_csv(copy.parent / "without.csv", rows_with_secrets()[60:])
    cli("train", without, "--out", copy, "--topics", 3, "--keep-repeated", "--private")
    assert secret in cli("topics", model, "--json") and secrets(copy / "reports/index.html") == []


def test_reposts_of_one_text_make_no_word_group_or_day(cli, tmp_path):
    rows = [
        {
            "text": row["text"],
            "side": "ab"[number % 2],
            "desk": "ab"[number % 2],
            "day": f"2024-03-1{number % 9}",
            "sent": f"2023-0{number % 7 + 1}-0{number % 9 + 1}",
        }
        for number, row in enumerate(planted_articles(144, sentences=2))
    ]
    rows += [
        {
            "text": f"{PATIENT} {word} @{word}s https://t.example/{word}",
            "side": "a",
            "desk": f"{MARK}desk",
            "day": "2024-03-19",
            "sent": "2023-04-17",
        }
        for word in SUBJECTS["sea"]
    ]
    table = write_csv(tmp_path / "posts.csv", rows)
    cli("train", table, "--out", tmp_path / "out", "--topics", 4, "--private", "--group", "desk,day,sent")
    html = (page := tmp_path / "out/reports/index.html").read_text("utf-8")
    assert secrets(page) == [] and "2024-03-18" in html and not re.search("2024-03-19|2023-04-17", html)
    (tmp_path / "out/copies/_manifest.json").write_text("{")
    with pytest.raises(InputError, match="copies is missing"):
        cli("report", tmp_path / "out", "--group", "desk")
    compared = cli("compare", table, "--by", "side", "a", "b", "--update-view", "--private", "--json")
    assert MARK not in compared.lower() and "harbour" in compared


def test_an_ordinary_page_has_no_path_and_only_the_columns_that_it_uses(cli, copy, table):
    html = (copy / "reports/index.html").read_text("utf-8")
    assert "zqxstreet" in html and "zqxssn" not in html and table.parent.name not in html
    cli("report", copy, "--group", "side,ssn")
    cli("name", copy / "models/default", "0=Renamed")
    html = (copy / "reports/index.html").read_text("utf-8")
    assert "zqxstreet" not in html and "zqxssn" in html
    with pytest.raises(Exception, match="no column 'sied' for --group"):
        cli("report", copy, "--group", "sied")


def test_a_comparison_has_only_its_own_columns_and_stays_private(cli, table, tmp_path):
    words, out = (
        ("compare", table, "--by", "side", "a", "b", "--update-view", "--out", tmp_path),
        tmp_path / "comparison",
    )
    cli(*words)
    html = (out / "index.html").read_text("utf-8")
    assert "Zqxberg" in html and not re.search("zqx(ssn|street|desk|home)", html)
    for flags in (["--private"], []):
        cli(*words, *flags)
        assert secrets(out) == [] and "harbour" in (out / "index.html").read_text("utf-8")
        shutil.rmtree(out)
    cli(*words, "--no-private")
    assert secrets(out / "index.html")


def test_sets_are_not_named_by_their_paths(cli, copy, table, tmp_path):
    other = write_csv(table.parent / f"{MARK}other.csv", rows_with_secrets()[1::3])
    cli("compare", table, other, "--out", copy)
    html = (copy / "comparison/index.html").read_text("utf-8")
    assert other.name in html and table.parent.name not in html
    cli("report", copy, "--private")
    assert secrets(*copy.rglob("*.html")) == []
    cli("compare", copy, other, "--out", tmp_path / "of-private")
    assert secrets(tmp_path / "of-private") == []
    assert MARK not in cli("compare", table, other, "--private", "--json").lower()


def test_a_series_is_private_in_all_its_snapshots(cli, table, tmp_path):
    rows, out = rows_with_secrets(), tmp_path / f"{MARK}series"

    def refresh(month, its_rows, *flags):
        source = write_csv(tmp_path / f"{MARK}.csv", its_rows)
        cli(
            "refresh",
            source,
            "--out",
            out,
            "--snapshot",
            f"2026-{month}-01",
            "--topics",
            4,
            "--accept",
            *flags,
        )
        return list(out.rglob("*.html"))

    refresh("01", rows[60:])
    assert secrets(*refresh("02", rows))
    assert secrets(*refresh("02", rows, "--private")) == []
    for reports in out.glob("snapshots/*/reports"):
        shutil.rmtree(reports)
    pages = refresh("03", rows[20:])
    assert len(pages) == 2 and secrets(*pages) == []


def test_a_private_study_has_no_command_or_path(cli, table, tmp_path):
    (tmp_path / "grid.toml").write_text(
        "topics = 4\nstop_words = ['zqxname']\n[[grid]]\niterations = [5, 10]"
    )
    cli("study", table, "--out", tmp_path / MARK, "--config", tmp_path / "grid.toml")
    html = (page := tmp_path / MARK / "reports/index.html").read_text("utf-8")
    assert "zqxname" in html and table.parent.name not in html and tmp_path.name not in html
    cli("report", tmp_path / MARK, "--private")
    assert secrets(page) == []


@pytest.mark.parametrize("seed", range(5))
def test_sayable_texts_are_those_of_a_plain_count(seed):
    random, letters = np.random.default_rng(seed), ["aa", "bb", "cc", "dd", "ee", "ff"]
    texts = [" ".join(random.choice(letters, random.integers(2, 6))) for _ in range(200)]
    shares = random.dirichlet([0.3] * 3, len(texts)).astype(np.float32)
    asked = [*letters, *(" ".join(random.choice(letters, length)) for length in [2] * 20 + [3] * 5)]
    ids, runner = list(map(str, range(len(texts)))), EmbeddedRunner(cores=1)
    mixtures = {"id": ids, "mixture": list(shares), "tokens": [5] * len(ids), "status": ["ok"] * len(ids)}
    words = runner.rows(pa.table({"id": ids, "words": texts}))
    found = sayable_texts(words, runner.rows(pa.table(mixtures)), [asked] * 3, Language.of("en"))
    for topic, its in enumerate(found):
        own = {text for text, share in zip(texts, shares[:, topic], strict=True) if share >= 0.1}
        assert set(its) == {run for run in asked if sum(run in text for text in own) >= 10} < set(asked)


def test_a_word_is_widely_said_by_ten_texts_that_are_no_near_copies():
    sea, kitchen = SUBJECTS["sea"], SUBJECTS["kitchen"]
    texts = [f"ten {word}" for word in sea[:10]] + [f"nine {word}" for word in sea[:9]] * 2
    texts += [f"one post that many have sent on {word}" for word in kitchen]
    documents = EmbeddedRunner(cores=1).rows(pa.table({"words": texts}))
    assert widely_said(documents, pa.array(["nine", "post", "ten", "none"])) == ["ten"]
    assert widely_said(documents, pa.array(["none"])) == []


def test_paths_are_cut_from_messages():
    message = "cannot read /home/a b/x.csv, s3://bucket/y/z or '~/w/v': 1/2 and/or 3"
    assert without_folders(message) == "cannot read x.csv, z or 'v': 1/2 and/or 3"
