"""The examples of docs/python.md, run on planted texts, in the caller's session."""

import contextlib

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from pyspark.sql import SparkSession

import sparklda
from sparklda.api.staging import CallersData
from sparklda.config import load_config
from sparklda.pipeline.ingest import ingest
from tests.corpora import planted_articles
from tests.manual import examples


@pytest.fixture(scope="module")
def page(spark, tmp_path_factory):
    folder = tmp_path_factory.mktemp("python")
    tickets = pd.DataFrame(planted_articles(45)).rename(columns={"text": "body", "subject": "product"})
    tickets.to_csv(folder / "tickets.csv", index=False)
    spark.createDataFrame([], "id int")
    spark.conf.set("spark.sql.session.timeZone", "Asia/Tokyo")
    names = {"spark": spark, "settings_before": spark.sql("SET").collect()}
    try:
        with contextlib.chdir(folder):
            for example in examples("docs/python.md", "python"):
                # The JVM stays in the folder that it started in.
                exec(example.replace('"saved-pipeline"', repr(str(folder / "saved-pipeline"))), names)
        return names | {
            "folder": folder,
            "active": SparkSession.getActiveSession(),
            "settings_after": spark.sql("SET").collect(),
        }
    finally:
        spark.conf.set("spark.sql.session.timeZone", "UTC")


def test_the_callers_session_is_left_as_it_was(page, spark):
    assert page["settings_after"] == page["settings_before"]
    assert page["active"] is spark
    assert spark.sparkContext.getCheckpointDir() is None


def test_pandas_and_spark_frames_get_the_same_mixtures_and_keep_their_columns(page):
    labelled = page["labelled"]
    assert list(labelled) == [
        "id",
        "product",
        "body",
        "mixture",
        "top_topic",
        "tokens",
        "status",
        "topic_name",
        "is_unlike_corpus",
    ]
    assert labelled.groupby("top_topic")["product"].nunique().max() == 1
    by_spark = page["model"].transform(page["frame"]).toPandas()
    assert np.array_equal(np.stack(by_spark.mixture), np.stack(labelled.mixture))


def test_a_saved_model_is_whole_and_replaces_nothing_else(page):
    loaded = sparklda.load_model(page["folder"] / "ticket-topics")
    # Those two are the documents' own, and stay in the workspace.
    topics, own = loaded.topics(articles=2), ["articles", "summary"]
    pd.testing.assert_frame_equal(
        topics.drop(columns=own), page["model"].topics(articles=2).drop(columns=own)
    )
    assert not topics[own].map(len).any(axis=None)
    assert loaded.scores == page["model"].scores
    with pytest.raises(sparklda.SparkldaError, match="exists"):
        loaded.save(page["folder"], overwrite=True)


def test_a_pipeline_gives_the_same_vectors_after_saving_and_loading(page):
    first, second = (page[name].transform(page["frame"]).toPandas() for name in ("fitted", "restored"))
    assert first.topicDistribution.tolist() == second.topicDistribution.tolist()
    assert second.summary.tolist() == ["\n".join(sparklda.summarize(text, rate=0.5)) for text in second.body]
    assert second.groupby(second.topicDistribution.map(np.argmax))["product"].nunique().max() == 1


def test_an_unfitted_stage_keeps_its_params(page, tmp_path):
    page["pipeline"].save(str(tmp_path / "pipeline"))
    lda = type(page["pipeline"]).load(str(tmp_path / "pipeline")).getStages()[1]
    assert [lda.getOrDefault(name) for name in ("inputCol", "k", "settings")] == [
        "summary",
        10,
        {"word_form": "stem"},
    ]


def test_a_stream_is_refused_by_name(spark):
    with pytest.raises(sparklda.SparkldaError, match="is a stream"):
        sparklda.fit(spark.readStream.format("rate").load().selectExpr("string(value) text"))


def test_a_fitted_stage_can_add_the_name_and_the_status(page, spark):
    stage = page["restored"].stages[1].copy().setParams(nameCol="name", statusCol="status")
    texts = ["oven flour", None]
    rows = stage.transform(spark.createDataFrame([(text,) for text in texts], "summary string")).collect()
    assert rows[0].__fields__ == ["summary", "topicDistribution", "name", "status"]
    assert [row[2:] for row in rows] == [(stage.model.infer(texts[0]).topic_name[0], "ok"), (None, "empty")]


def test_the_last_day_of_9999_survives_the_start_of_fit(spark, tmp_path):
    frame = spark.createDataFrame(pd.DataFrame(planted_articles(12))).selectExpr(
        "*", "timestamp'9999-12-31' until"
    )
    spark.conf.set(key := "spark.sql.parquet.outputTimestampType", "INT96")
    try:
        given = CallersData(frame, config := load_config({}))
        with given.session() as session, given.workspace(session, session.locate(tmp_path)) as workspace:
            ingest(workspace, given.files(session, workspace), config.input)
    finally:
        spark.conf.set(key, "TIMESTAMP_MICROS")
    assert {str(each)[:10] for each in pq.read_table(tmp_path / "articles")["until"].to_pylist()} == {
        "9999-12-31"
    }
