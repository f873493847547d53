import bz2
import json
import shutil

import numpy as np
import pandas as pd
import pytest

from sparklda.errors import ConfigError, InputError, RejectedError
from sparklda.store.snapshots import Snapshots
from tests.corpora import SUBJECTS, dump, page, planted_articles, revision
from tests.mirror import export, serving

SETTINGS = ["--topics", "4", "--iterations", "50", "--summarizer", "first"]
ARTICLES = {number: each["text"] for number, each in enumerate(planted_articles(135))}
FIRST = {number: text for number, text in ARTICLES.items() if number % 3 != 2}
MUSIC = {number: text for number, text in ARTICLES.items() if number % 3 == 2 and number < 75}
SECOND = {number: text for number, text in FIRST.items() if number != 0} | MUSIC | {1: ARTICLES[3]}


def as_dump(articles):
    return dump([page(number, f"Page {number}", revision(text)) for number, text in articles.items()])


def status(out):
    return json.loads((out / "status.json").read_text())


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def read(out, date, table):
    return pd.read_parquet(out / "snapshots" / date / table)


@pytest.fixture(scope="module")
def refresh(cli, tmp_path_factory):
    def run(articles, out, date, *flags):
        source = tmp_path_factory.mktemp("dump") / "wiki.xml"
        source.write_bytes(as_dump(articles))
        return cli("refresh", source, "--out", out, "--snapshot", date, *SETTINGS, *flags)

    return run


@pytest.fixture(scope="module")
def two(cli, refresh, tmp_path_factory):
    """The first snapshot is downloaded. The second's run dies as it is about to move LATEST."""
    out = tmp_path_factory.mktemp("refreshed")
    with (
        pytest.MonkeyPatch.context() as patch,
        serving(export("2026-01-01", {"a.xml.bz2": bz2.compress(as_dump(FIRST))})) as server,
    ):
        patch.setenv("no_proxy", "127.0.0.1")
        cli("refresh", "--wiki", "testwiki", "--mirror", server.url, "--out", out, *SETTINGS)
        before = files(out / "snapshots/2026-01-01")
        patch.setattr(Snapshots, "move_latest", lambda *_: open(out / "absent/LATEST", "w"))  # noqa: SIM115
        with pytest.raises(FileNotFoundError):
            refresh(SECOND, out, "2026-02-01")
    assert [status(out)[key] for key in ("outcome", "latest")] == ["failed", "2026-01-01"]
    assert files(out / "snapshots/2026-01-01") == before
    refresh(SECOND, out, "2026-02-01")
    return out


@pytest.fixture
def out(two, tmp_path):
    return shutil.copytree(two, tmp_path / "out")


def test_only_new_and_changed_pages_are_cleaned_and_the_tables_hold_the_new_text(two):
    assert (two / "LATEST").read_text() == "2026-02-01\n"
    assert status(two)["changes"] == {"added": 25, "changed": 1, "removed": 1}
    assert (
        json.loads((two / "snapshots/2026-02-01/articles/_manifest.json").read_text())["facts"][
            "reused_pages"
        ]
        == 88
    )
    summaries = read(two, "2026-02-01", "summaries").set_index("id").sentences.str.join(" ")
    expected = {str(number): ". ".join(text.split(". ")[:4]) + "." for number, text in SECOND.items()}
    assert summaries.to_dict() == expected
    splits = read(two, "2026-01-01", "corpus").merge(read(two, "2026-02-01", "corpus"), on="id")
    assert splits.split_x.equals(splits.split_y)


def test_a_new_subject_gets_a_new_topic_and_the_others_stay(two):
    before, after = (read(two, date, "models/default/topics") for date in ("2026-01-01", "2026-02-01"))
    (new,) = after[after.is_new].itertuples()
    assert sorted(new.top_words[:12]) == sorted(SUBJECTS["music"])
    assert new.topic_uid not in set(before.topic_uid)
    assert (after.topic_uid == before.topic_uid).tolist() == (~after.is_new).tolist()
    for was, now in zip(before.top_words.drop(new.topic), after.top_words.drop(new.topic), strict=True):
        assert (was[0] in SUBJECTS["sea"]) == (now[0] in SUBJECTS["sea"])
    drift = read(two, "2026-02-01", "drift")
    assert np.argmax(drift.js_divergence_bits) == new.topic
    added = read(two, "2026-02-01", "comparison/sentences").query("side == 'a'")
    assert {int(id_) for id_ in added.document[:3]} <= set(MUSIC)
    assert "since 2026-01-01" in (two / "snapshots/2026-02-01/reports/index.html").read_text("utf-8")


def test_unchanged_input_does_nothing_and_a_stalled_source_is_caught(refresh, out):
    before = files(out / "snapshots")
    for date in ("2026-02-01", "20260201", "2026-03-01"):
        assert refresh(SECOND, out, date).startswith("unchanged")
    with pytest.raises(RejectedError, match="days old"):
        refresh(SECOND, out, "2026-03-01", "--max-age", "40")
    assert (status(out)["outcome"], files(out / "snapshots")) == ("stalled", before)


@pytest.mark.parametrize(
    ("articles", "failed"),
    [
        (dict(list(SECOND.items())[: len(SECOND) * 6 // 10]), "articles"),
        (
            {number: text[: text.index(" ", len(text) // 2)] for number, text in SECOND.items()},
            "tokens_an_article",
        ),
        (
            {number: text + " The style colspan is wikitable." for number, text in SECOND.items()},
            "surging_words",
        ),
    ],
    ids=["missing", "cut short", "leaked markup"],
)
def test_the_gate_rejects_a_damaged_snapshot(refresh, out, articles, failed):
    with pytest.raises(RejectedError, match=failed):
        refresh(articles, out, "2026-03-01")
    assert (status(out)["outcome"], (out / "LATEST").read_text()) == ("rejected", "2026-02-01\n")
    assert [check["name"] for check in status(out)["checks"] if not check["passed"]] == [failed]
    if failed == "articles":
        refresh(articles, out, "2026-03-01", "--accept", "--keep", "2")
        assert (out / "LATEST").read_text() == "2026-03-01\n"
        assert sorted(path.name for path in out.glob("snapshots/*")) == ["2026-02-01", "2026-03-01"]


def test_a_rollback_holds_until_the_user_accepts_again(cli, refresh, out):
    cli("refresh", "--out", out, "--rollback", "2026-01-01")
    refresh(SECOND, out, "2026-02-01")
    assert (out / "LATEST").read_text() == "2026-01-01\n"
    refresh(SECOND, out, "2026-02-01", "--accept")
    (out / "LATEST").unlink()
    refresh(SECOND, out, "2026-02-01")
    assert (out / "LATEST").read_text() == "2026-02-01\n"


def test_what_would_harm_a_snapshot_or_renumber_its_topics_is_refused(cli, refresh, out, planted):
    before = files(out / "snapshots")
    with pytest.raises(InputError, match="is accepted, with other input"):
        refresh(FIRST, out, "2026-02-01")
    with pytest.raises(InputError, match="older than LATEST"):
        refresh(FIRST, out, "2026-01-15")
    with pytest.raises(ConfigError, match="topics is 5"):
        cli("refresh", planted, "--out", out, "--snapshot", "2026-03-01", "--topics", "5")
    with pytest.raises(InputError, match="accepted snapshot"):
        cli("train", planted, "--out", out / "snapshots/2026-02-01")
    assert files(out / "snapshots") == before
