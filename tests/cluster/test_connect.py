"""The Python API on the DataFrames of a real Spark Connect server, which runs in a process of its own."""

import os
import sys
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np
import pandas as pd
import pyspark
import pytest
from pyspark.ml import Pipeline
from pyspark.sql import SparkSession

import sparklda
from benchmarks.servers import LOOPBACK, QUICK_JVM, ROOT, SPARK_HOME, Servers, free_port
from sparklda import ml
from sparklda.errors import ConfigError, InputError
from sparklda.runners.spark import connect
from tests.corpora import planted_articles

pytestmark = pytest.mark.skipif(pyspark.__version__.startswith("3."), reason="PySpark 3 has no server")

SETTINGS = {"topics": 3, "iterations": 20, "finish_passes": 3}
TEXTS = pd.DataFrame(planted_articles())


@pytest.fixture(scope="module")
def remote(tmp_path_factory):
    port = free_port()
    properties = {
        "spark.connect.grpc.binding.address": LOOPBACK,
        "spark.connect.grpc.binding.port": port,
        "spark.driver.host": LOOPBACK,
        "spark.ui.enabled": "false",
        "spark.sql.shuffle.partitions": 2,
    }
    command = [
        *(SPARK_HOME / "bin/spark-submit", "--master", "local[2]", "--driver-java-options", QUICK_JVM),
        *(word for key, value in properties.items() for word in ("--conf", f"{key}={value}")),
        *("--class", "org.apache.spark.sql.connect.service.SparkConnectServer", "spark-internal"),
    ]
    python = {"PYSPARK_PYTHON": sys.executable, "PYTHONPATH": str(ROOT)}
    # A remote session marks the environment, and no later test could start a local one.
    with Servers(tmp_path_factory.mktemp("connect")) as servers, patch.dict(os.environ):
        servers.start("server", *command, ready="Spark Connect server started", environment=python)
        session = SparkSession.builder.remote(f"sc://{LOOPBACK}:{port}").getOrCreate()
        yield session
        session.stop()


@pytest.fixture(scope="module")
def embedded():
    return sparklda.fit(TEXTS, **SETTINGS)


def test_fit_gives_the_embedded_model_and_leaves_the_session_as_it_was(
    remote, embedded, tmp_path, monkeypatch
):
    """With no cache, which serverless services refuse."""
    for name in ("persist", "cache"):
        monkeypatch.setattr(type(remote.range(1)), name, lambda *_: pytest.fail("it asked for a cache"))
    remote.conf.set("spark.sql.session.timeZone", "Asia/Tokyo")
    before = remote.conf.getAll
    fitted = sparklda.fit(remote.createDataFrame(TEXTS), out=tmp_path, finish_in="rounds", **SETTINGS)
    np.testing.assert_array_equal(fitted.probabilities, embedded.probabilities)
    assert (tmp_path / "reports/index.html").exists()
    assert remote.conf.getAll == before


def test_fit_trains_on_the_rows_that_the_caller_sees_in_another_time_zone(remote, tmp_path):
    remote.conf.set("spark.sql.session.timeZone", "Asia/Tokyo")
    remote.conf.set("spark.connect.session.planCache.enabled", "false")
    # Half of them are on the second of January in Tokyo, and none is in London.
    timed = remote.createDataFrame(TEXTS.assign(seconds=72_000 * (TEXTS.index % 2)))
    frame = timed.where("day(timestamp_seconds(seconds)) = 1")
    sparklda.fit(frame, out=tmp_path, **SETTINGS)
    assert sorted(pd.read_parquet(tmp_path / "articles").id) == sorted(TEXTS.id[::2])


@pytest.mark.parametrize("most_bytes", [connect.MOST_BYTES_IN_A_QUERY, 0], ids=["in the query", "uploaded"])
def test_transform(remote, embedded, monkeypatch, most_bytes):
    monkeypatch.setattr(connect, "MOST_BYTES_IN_A_QUERY", most_bytes)
    there = embedded.transform(remote.createDataFrame(TEXTS)).toPandas().set_index("id").loc[TEXTS.id]
    np.testing.assert_allclose(
        np.stack(there.mixture), np.stack(embedded.infer(TEXTS.text).mixture), atol=1e-6
    )


def test_a_pipeline_separates_the_subjects_and_its_model_is_saved_and_loaded(remote, tmp_path):
    frame = remote.createDataFrame(TEXTS)
    stages = [ml.Summarizer(rate=0.5), ml.LDA(inputCol="summary", k=3, settings={"iterations": 20})]
    summarizer, fitted = Pipeline(stages=stages).fit(frame).stages
    fitted.save(str(tmp_path / "stage"))
    fitted.write().overwrite().save(str(tmp_path / "stage"))
    rows = ml.LDAModel.load(str(tmp_path / "stage")).transform(summarizer.transform(frame)).collect()
    pairs = {(row.subject, row.topicDistribution.toArray().argmax()) for row in rows}
    assert len(pairs) == len({topic for _, topic in pairs}) == 3


def test_a_local_model_is_saved_and_loaded_without_a_call_to_the_server(
    remote, embedded, tmp_path, monkeypatch
):
    monkeypatch.setattr(remote, "_client", SimpleNamespace(is_closed=False))
    embedded.save(tmp_path / "model")
    assert sparklda.load_model(tmp_path / "model").vocabulary == embedded.vocabulary


def test_what_cannot_work_there_is_refused_by_name(remote):
    frame = remote.createDataFrame(TEXTS)
    with pytest.raises(ConfigError, match="do not run through Spark Connect"):
        sparklda.fit(frame, engine="mllib-em")
    with pytest.raises(InputError, match="mounted both here and on the executors"):
        sparklda.fit(frame, out="viewfs://far/data")
