"""What the second release stored, as write_fixtures.py had it write, keeps working."""

import json
import shutil
import tarfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import sparklda
from tests.files import contents

ARCHIVE = Path(__file__).with_name("format-2.tar.xz")
MODELS = [
    "tickets/models/default",
    "tickets/models/early",
    "saved",
    "series/snapshots/2026-02-01/models/default",
]


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(folder := tmp_path_factory.mktemp("format-2"), filter="data")
    return folder


@pytest.fixture
def expected(unpacked, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(unpacked, tmp_path / "stored"))
    return json.loads(Path("expected.json").read_text())


def command(expected, *words):
    return next(each.split() for each in expected["commands"] if all(word in each for word in words))


@pytest.mark.parametrize("path", MODELS)
def test_a_model_opens_whole_with_its_names_and_infers_the_same_mixtures(expected, path):
    model, was = sparklda.load_model(path), expected["models"][path]
    topics = model.topics(articles=2)[list(was["topics"][0])]
    assert json.loads(topics.to_json(orient="records", double_precision=15)) == was["topics"]
    assert model.scores == was["scores"]
    np.testing.assert_allclose(np.stack(model.infer(was["texts"]).mixture), was["mixtures"], atol=1e-5)


def test_saving_it_again_keeps_its_names_and_drops_its_passages(expected):
    was = sparklda.load_model(MODELS[0]).topics(articles=1)
    assert all(len(top[0]["title"]) > 50 for top in was.articles)
    sparklda.load_model(MODELS[0]).save("again", articles=True)
    now = sparklda.load_model("again").topics(articles=1)
    assert (now.name.tolist(), now.is_hidden.tolist()) == (was.name.tolist(), [False, False, True])
    assert [top[0]["title"] for top in now.articles] == [None] * 3


def test_the_same_commands_change_no_table(cli, expected, monkeypatch):
    monkeypatch.delenv("SPARKLDA_EMBEDDINGS")
    before = contents(Path())
    for words in (["--phrases"], ["ingest "], ["study "], ["januar"], ["februar"]):
        cli(*command(expected, *words))
    tables = {path: content for path, content in before.items() if "part-" in path and "reports/" not in path}
    assert tables.items() <= contents(Path()).items()


def test_an_export_has_the_rows_that_it_had(cli, expected):
    # The topics were named after that export.
    before = (
        pd.read_parquet("exported.parquet").drop(columns="topic_name").sort_values("id", ignore_index=True)
    )
    cli(*command(expected, "exported.parquet"))
    pd.testing.assert_frame_equal(pd.read_parquet("exported.parquet")[list(before)], before)


def test_its_series_goes_on_with_its_uids_names_and_hides(cli, expected):
    cli("refresh", "maerz.jsonl", "--out", "series", "--snapshot", "2026-03-01")
    before, after = (
        sparklda.load_model(f"series/snapshots/2026-0{month}-01/models/default").topics() for month in "23"
    )
    assert after.topic_uid.tolist() == before.topic_uid.tolist()
    assert (after.name[1], after.is_hidden.tolist()) == ("Zweites", [True, False, False])
    changes = json.loads(Path("series/status.json").read_text())["changes"]
    assert (changes["added"], changes["changed"], changes["removed"]) == (3, 0, 1)


def test_its_names_pass_to_a_rebuilt_model(cli, expected):
    before = sparklda.load_model(MODELS[0]).topics().set_index("name").words
    cli(*command(expected, "--phrases"), "--rebuild", "--seed", 7)
    after = sparklda.load_model(MODELS[0]).topics().set_index("name").words
    assert all(len({*before[name]} & {*after[name]}) >= 7 for name in ("First", "Second"))


def test_its_pipeline_gives_the_same_summaries_and_vectors(spark, expected):
    from pyspark.ml import PipelineModel

    texts = spark.createDataFrame([(text,) for text in expected["pipeline"]], "text string")
    for row in PipelineModel.load(str(Path("pipeline").resolve())).transform(texts).collect():
        summary, mixture = expected["pipeline"][row.text]
        assert row.summary == summary
        np.testing.assert_allclose(row.topicDistribution, mixture, atol=1e-5)
