"""What the first release stored, as write_fixtures.py had it write, keeps working."""

import json
import tarfile
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import sparklda
from sparklda.config import CorpusConfig, InputConfig, ModelConfig, SummaryConfig, recorded
from tests.files import built_at, contents, manifest

ARCHIVE = Path(__file__).with_name("format-1.tar.gz")
with tarfile.open(ARCHIVE) as archive:
    EXPECTED = json.load(archive.extractfile("expected.json"))
TRAIN_EARLY, TRAIN_DEFAULT, EXPORT_CSV, EXPORT_PARQUET, INFER, SAMPLE, STUDY, JANUARY, FEBRUARY = (
    command.split() for command in EXPECTED["commands"]
)


@pytest.fixture(autouse=True)
def stored(tmp_path, monkeypatch):
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize("path", EXPECTED["models"])
def test_a_model_opens_whole_and_infers_the_same_mixtures(path):
    model, expected = sparklda.load_model(path), EXPECTED["models"][path]
    assert model.topics(articles=2)[list(expected["topics"][0])].to_dict("records") == expected["topics"]
    assert model.scores == expected["scores"]
    np.testing.assert_allclose(
        np.stack(model.infer(expected["texts"]).mixture), expected["mixtures"], atol=1e-5
    )


@pytest.mark.parametrize("path", ["saved", "tickets/models/default"])
def test_a_model_that_is_saved_again_keeps_its_rules(path):
    sparklda.load_model(path).save("again")
    expected = EXPECTED["models"][path]
    mixtures = sparklda.load_model("again").infer(expected["texts"]).mixture
    np.testing.assert_allclose(np.stack(mixtures), expected["mixtures"], atol=1e-5)


def test_the_same_commands_change_only_reports(cli, stored, monkeypatch):
    monkeypatch.delenv("SPARKLDA_EMBEDDINGS")
    before = contents(stored)
    for command in (TRAIN_DEFAULT, INFER, SAMPLE, STUDY, JANUARY, FEBRUARY, ["evaluate", "tickets"]):
        cli(*command)
    after = contents(stored)
    changed = {path for path, content in before.items() if after.get(path) != content}
    assert {path for path in changed if "reports/" not in path and path != "series/status.json"} == set()


def test_going_back_to_an_earlier_vocabulary_retrains_nothing(cli, stored):
    def trained_at():
        return {
            name: time for name, time in built_at(stored).items() if name.count("/") == 2 and "models" in name
        }

    before, vocabulary = trained_at(), pd.read_parquet("tickets/models/early/vocabulary")
    cli(*TRAIN_EARLY)
    pd.testing.assert_frame_equal(pd.read_parquet("tickets/vocabulary"), vocabulary)
    cli(*TRAIN_DEFAULT)
    assert trained_at() == before


def test_a_rebuild_takes_the_rules_of_today(cli, stored):
    before = built_at(stored / "tickets")
    cli(*TRAIN_DEFAULT, "--rebuild")
    kept = {name for name, time in built_at(stored / "tickets").items() if before.get(name) == time}
    assert {name for name in kept if not name.startswith("models/early")} == set()
    assert manifest(stored / "tickets/models/default")["facts"]["text"]["text_rules"]["version"] > 1


@pytest.mark.parametrize(("command", "read"), [(EXPORT_CSV, pd.read_csv), (EXPORT_PARQUET, pd.read_parquet)])
def test_an_export_has_the_columns_that_it_had(cli, command, read):
    before = read(command[-1])
    cli(*command, "--overwrite")
    pd.testing.assert_frame_equal(read(command[-1])[list(before)], before)


def test_a_model_of_an_earlier_vocabulary_is_still_exported(cli):
    cli("export", "tickets/models/early", "--to", "early.parquet")
    mixtures = pd.read_parquet("tickets/models/early/mixtures").astype({"id": int}).sort_values("id")
    assert pd.read_parquet("early.parquet").top_topic.tolist() == mixtures.top_topic.tolist()


def test_infer_gives_the_stored_mixtures_in_a_new_folder(cli):
    cli(*INFER[:-1], "again")
    before, after = (pd.read_parquet(f"{name}/mixtures").sort_values("id") for name in ("inferred", "again"))
    np.testing.assert_allclose(np.stack(after.mixture), np.stack(before.mixture), atol=1e-5)


def test_a_sample_picks_the_articles_that_it_did(cli, runner_name):
    cli(*[word.replace("sampled", "again") for word in SAMPLE], "--runner", runner_name)
    assert set(pd.read_parquet("again/articles").id) == set(pd.read_parquet("sampled/articles").id)


def test_a_series_goes_on_with_its_uids_and_its_rules(cli):
    march = [
        {"februar.jsonl": "maerz.jsonl", "2026-02-01": "2026-03-01"}.get(word, word) for word in FEBRUARY
    ]
    cli(*march, "--keep", "2")
    before, after = (
        sparklda.load_model(f"series/snapshots/2026-0{month}-01/models/default") for month in "23"
    )
    assert after.topics().topic_uid.tolist() == before.topics().topic_uid.tolist()
    # German had no stop list then.
    assert {"wir", "haben"} <= set(after.vocabulary) == set(before.vocabulary)
    assert all(check["passed"] for check in json.loads(Path("series/status.json").read_text())["checks"])
    assert sorted(path.name for path in Path("series/snapshots").iterdir()) == ["2026-02-01", "2026-03-01"]


def test_a_pipeline_loads_and_gives_the_same_summaries_and_vectors(spark, stored):
    from pyspark.ml import PipelineModel

    texts = spark.createDataFrame([(text,) for text in EXPECTED["pipeline"]], "text string")
    for row in PipelineModel.load(str(stored / "pipeline")).transform(texts).collect():
        summary, mixture = EXPECTED["pipeline"][row.text]
        assert row.summary == summary
        np.testing.assert_allclose(row.topicDistribution, mixture, atol=1e-5)


def test_default_settings_are_recorded_as_they_were():
    """A changed default, or a new setting that is recorded at its default, would retrain stored models."""
    given = {"text_column": "body", "topics": 3, "iterations": 40, "word_form": "stem", "phrases": True}
    given |= {"keep_words": ("by",)}
    was = {}
    for table in ("articles", "vocabulary", "models/default"):
        was = manifest(Path("tickets", table))["settings"] | was
    for section in (InputConfig, CorpusConfig, SummaryConfig, ModelConfig):
        now = recorded(section(**{key: value for key, value in given.items() if key in asdict(section())}))
        assert json.loads(json.dumps(now)) == {key: was.get(key, "absent") for key in now}
