"""The examples of docs/production.md."""

import numpy as np
import pandas as pd
import pytest

import sparklda
from tests.corpora import planted_articles, write_json_lines
from tests.manual import examples

TEXTS = pd.DataFrame(planted_articles()).rename(columns={"text": "body"})
ONE_TEXT, STREAM, MLFLOW = examples("docs/production.md", "python")


@pytest.fixture(scope="module")
def model():
    return sparklda.fit(TEXTS, text_column="body", topics=3, iterations=20)


def test_one_text(model):
    exec(ONE_TEXT, names := {"model": model})
    assert "oven" in model.topics(12).words[names["label"].top_topic]


def test_a_stream_is_labelled_once_as_its_rows_arrive(model, spark, tmp_path):
    (tmp_path / "arriving").mkdir()
    for number, rows in enumerate((TEXTS[:20], TEXTS[20:])):
        write_json_lines(tmp_path / f"arriving/{number}.json", rows.to_dict("records"))
        exec(STREAM, {"model": model, "spark": spark, "folder": tmp_path})
    labelled = pd.read_parquet(tmp_path / "labelled").set_index("id").loc[TEXTS.id]
    assert labelled.topic_name.tolist() == model.infer(TEXTS.body).topic_name.tolist()


def test_mlflow_gives_back_a_model_that_labels_alike(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{tmp_path}/mlflow.db")
    exec(MLFLOW, names := {"model": model, "folder": tmp_path, "wheel": "sparklda", "__name__": "__main__"})
    found, expected = names["served"].predict(TEXTS), model.infer(TEXTS.body)
    np.testing.assert_array_equal(np.stack(found.mixture), np.stack(expected.mixture))
    assert found.topic_name.tolist() == expected.topic_name.tolist()
