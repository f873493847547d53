"""Both runners give the same tables, and either goes on from where the other stopped."""

import bz2
import gzip
import json
import shutil

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest

from sparklda.runners.spark import shape
from tests.corpora import dump, page, planted_articles, revision, write_json_lines
from tests.files import built_at, manifest

ARTICLES = [
    each | {"text": f"{each['text']} Its battery life is long. We thank you."}
    for each in planted_articles(90, 5)
]
SETTINGS = ["--topics", "3", "--iterations", "20", "--finish-passes", "2", "--phrases", "--word-form", "stem"]
# What records how long something took, or which article came first.
UNSTABLE = {
    "example",
    "core_seconds",
    "summarize_seconds",
    "summarize_core_seconds",
    "train_seconds",
    "train_core_seconds",
}


def write_every_format(folder, articles):
    def pages(first):
        return [
            page(f"1{each['id']}", each["id"], revision(each["text"] + "{{odd}}"))
            for each in articles[first::9]
        ]

    (folder / "year=2024").mkdir(parents=True)
    (folder / "a.xml").write_bytes(dump([*pages(0), page(1, "Mere", revision("#REDIRECT [[Tarn]]"))]))
    (folder / "b.xml.bz2").write_bytes(bz2.compress(dump(pages(1))))
    pd.DataFrame(articles[2::9] + articles[2:3]).assign(day="2026-01-15").to_csv(
        folder / "c.csv", index=False
    )
    table = pd.DataFrame(articles[3::9]).assign(price=1.5).to_csv(sep="\t", index=False)
    (folder / "d.tsv.gz").write_bytes(gzip.compress(table.encode(), mtime=0))
    write_json_lines(
        folder / "e.jsonl", [each | {"tags": [{"name": "x"}]} for each in articles[4::9]] + [{"text": ""}]
    )
    seen = pd.Timestamp("2024-05-06 07:08:09", tz="Asia/Tokyo")
    pd.DataFrame(articles[5::9]).assign(seen=seen, kind=np.uint8(200)).to_parquet(
        folder / "year=2024/f.parquet"
    )
    extracted = (
        f'<doc id="{each["id"]}" url="u" title="T">\nT\n\n{each["text"]}\n</doc>\n' for each in articles[6::9]
    )
    (folder / "wiki_00").write_text("".join(extracted))
    for suffix, chosen in (("txt", articles[7::9]), ("md", articles[8::9])):
        for each in chosen:
            (folder / f"{each['id']}.{suffix}").write_text(each["text"])
    return folder


def rounded(value):
    if isinstance(value, dict):
        return {key: rounded(each) for key, each in value.items() if key not in UNSTABLE}
    if isinstance(value, list):
        return list(map(rounded, value))
    return float(f"{value:.5g}") if isinstance(value, float) else value


def rows(table):
    return sorted(json.dumps(rounded(row), default=str) for row in table.to_pylist())


def assert_same_tables(one, other):
    assert built_at(one).keys() == built_at(other).keys()
    for name in built_at(one):
        if "reports" in name or name.endswith("/pages"):
            continue
        first, second = (manifest(each / name) for each in (one, other))
        assert (first["key"], rounded(first["facts"])) == (second["key"], rounded(second["facts"])), name
        for part in {path.parent.relative_to(one) for path in (one / name).glob("**/part-*.parquet")}:
            first, second = (pq.read_table(each / part, partitioning=None) for each in (one, other))
            assert rows(first) == rows(second), part
            assert first.schema.types == second.schema.types, part


@pytest.fixture(scope="module")
def series(cli, tmp_path_factory):
    """Two snapshots by each runner. The second goes on from the first of the other runner."""
    folder = tmp_path_factory.mktemp("parity")
    changed = [*ARTICLES[:-9], ARTICLES[-9] | {"text": "The harbour is closed to the ferry this week."}]
    sources = [write_every_format(folder / f"in-{n}", each) for n, each in enumerate((ARTICLES, changed), 1)]
    for number, runners in enumerate([("embedded", "spark"), ("spark", "embedded")]):
        for out, runner in zip(("one", "other"), runners, strict=True):
            flags = ["--snapshot", f"2026-0{number + 1}-01", "--accept", "--runner", runner]
            cli("refresh", sources[number], "--out", folder / out, *SETTINGS, *flags)
    return folder


def test_every_format_and_every_stage_of_a_refresh_give_the_same_tables(series):
    facts = manifest(series / "one/snapshots/2026-01-01/articles")["facts"]
    assert (facts["articles"], facts["skipped"]) == (90, {"redirect": 1, "empty": 1, "duplicate": 1})
    assert {"phrases", "repeated", "changes", "drift", "comparison"} <= built_at(
        series / "one/snapshots/2026-02-01"
    ).keys()
    assert_same_tables(series / "one", series / "other")


def test_what_reads_a_model_gives_the_same(cli, series, tmp_path):
    model, printed = series / "one/snapshots/2026-01-01/models/default", []
    for runner in ("embedded", "spark"):
        cli("export", model, "--to", tmp_path / f"{runner}.csv", "--runner", runner)
        cli("infer", model, series / "in-2/e.jsonl", "--out", tmp_path / runner, "--runner", runner)
        printed.append(json.loads(cli("topics", model, "--by", "subject", "--json", "--runner", runner)))
    assert (tmp_path / "embedded.csv").read_text() == (tmp_path / "spark.csv").read_text()
    assert_same_tables(tmp_path / "embedded", tmp_path / "spark")
    assert rounded(printed[0]) == rounded(printed[1])


def test_the_tables_of_a_study_are_the_same(cli, planted, tmp_path):
    (tmp_path / "grid.toml").write_text("iterations = 5\n[[grid]]\ntopics = [2]\n")
    cli("train", planted, "--out", tmp_path / "embedded", "--topics", "3", "--iterations", "5")
    shutil.copytree(tmp_path / "embedded", tmp_path / "spark")
    for runner in ("embedded", "spark"):
        cli(
            "study",
            planted,
            "--out",
            tmp_path / runner,
            "--config",
            tmp_path / "grid.toml",
            "--runner",
            runner,
        )
    assert_same_tables(tmp_path / "embedded", tmp_path / "spark")


@pytest.fixture
def two_executors(spark, monkeypatch):
    """Tables are written in several files too, as large ones are."""
    monkeypatch.setattr(shape, "wide_tasks", lambda *_: shape.WideTasks(count=2, threads=2))
    spark.conf.set("spark.sql.files.maxRecordsPerFile", 46)
    yield
    spark.conf.unset("spark.sql.files.maxRecordsPerFile")


@pytest.mark.parametrize("finish_in", ["task", "rounds"])
def test_several_executors_give_the_embedded_topics(cli, planted, two_executors, far, tmp_path, finish_in):
    """The rounds have a remote workspace, which tasks reach only through Java."""
    flags = ["--topics", 3, "--summarizer", "full", "--finish-passes", 2, "--finish-in", finish_in]
    for runner in ("embedded", "spark"):
        root = far if (runner, finish_in) == ("spark", "rounds") else tmp_path
        cli("train", planted, "--out", f"{root}/{runner}", *flags, "--runner", runner)
    assert_same_tables(tmp_path / "embedded", tmp_path / "spark")
