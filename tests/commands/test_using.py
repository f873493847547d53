"""A model of a user's CSV, put to work."""

import csv
import gzip
import json
import shutil

import numpy as np
import pandas as pd
import pytest

import sparklda
from sparklda.errors import InputError
from tests.corpora import SUBJECTS, planted_articles

SUBJECT_OF = {word: subject for subject, words in SUBJECTS.items() for word in words}


@pytest.fixture(scope="module")
def tickets(tmp_path_factory):
    rows = [
        {
            "ID": number,
            "Body": each["text"],
            "status": "=1+1",
            "reason": each["subject"],
            "opened": f"2026-0{number % 3 + 1}-15",
        }
        for number, each in enumerate(planted_articles(60))
    ]
    odd = [rows[5], rows[0] | {"ID": 100, "Body": ""}, rows[0] | {"ID": 101, "Body": '@The, "of"\nand é.'}]
    path = tmp_path_factory.mktemp("tickets") / "tickets.csv"
    pd.DataFrame(rows + odd).to_csv(path, index=False)
    return path


@pytest.fixture(scope="module")
def model(cli, tickets):
    flags = [
        "--text-column",
        "body",
        "--topics",
        "3",
        "--word-form",
        "stem",
        "--stop-words",
        "gull",
        "--learn-priors",
    ]
    cli("train", tickets, "--out", tickets.with_name("out"), "--iterations", "100", *flags)
    return tickets.with_name("out") / "models/default"


def test_infer_equals_training_and_python_from_a_copy_of_the_model_alone(cli, model, tickets, tmp_path):
    copy = shutil.copytree(model, tmp_path / "copy")
    cli("infer", copy, tickets, "--text-column", "body", "--out", tmp_path / "new")
    inferred = pd.read_parquet(tmp_path / "new/mixtures").set_index("id")
    texts = pd.read_csv(tickets, dtype=str).drop_duplicates().set_index("ID").Body
    assert sorted(inferred.index) == sorted(texts.index)
    assert sorted(inferred.query("status == 'empty'").index) == ["100", "101"]
    for other in (
        sparklda.load_model(copy).infer(texts),
        pd.read_parquet(model / "mixtures").set_index("id"),
    ):
        assert np.array_equal(np.stack(inferred.mixture[other.index]), np.stack(other.mixture))
    assert sparklda.load_model(copy).infer(["Violins!", "Gulls"]).tokens.tolist() == [1, 0]
    with pytest.raises(InputError, match="no longer beside it"):
        cli("export", copy, "--to", tmp_path / "x.csv")
    with pytest.raises(InputError, match="holds models"):
        cli("infer", copy, tickets, "--out", model.parents[1])


def test_a_newer_or_incomplete_model_is_refused(model, tmp_path):
    copy = shutil.copytree(model, tmp_path / "copy")
    shutil.rmtree(copy / "vocabulary")
    with pytest.raises(InputError, match="copy the whole folder"):
        sparklda.load_model(copy)
    (copy / "_manifest.json").write_text('{"format_version": 99}')
    with pytest.raises(InputError, match=r"format version 99.*upgrade sparklda"):
        sparklda.load_model(copy)


def test_the_export_is_the_users_table_with_a_topic_for_each_row(cli, model, tickets, tmp_path):
    for name in ("out.parquet", "out.csv"):
        cli("export", model, "--to", tmp_path / name)
    original, table = (
        pd.read_csv(tickets),
        pd.read_parquet(tmp_path / "out.parquet"),
    )
    assert list(table) == [
        *original,
        "top_topic",
        "topic_words",
        "topic_share",
        "sparklda_status",
        "topic_name",
        "topic_subject",
        "is_unlike_corpus",
    ]
    pd.testing.assert_frame_equal(
        table[list(original)].astype({"opened": str}).fillna(""), original.fillna("")
    )
    assert table.sparklda_status.value_counts().to_dict() == {"ok": 60, "empty": 2, "duplicate": 1}
    assert table.topic_words[:61].map(lambda words: SUBJECT_OF[words.split()[0]]).equals(table.reason[:61])
    assert table.top_topic[61:].isna().all()
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["ID"] for row in rows] == list(map(str, original.ID))
    assert (rows[-1]["status"], rows[-1]["Body"]) == ("'=1+1", '\'@The, "of"\nand é.')
    with pytest.raises(InputError, match="the model's input"):
        cli("export", model, "--to", tickets)


def test_infer_warns_of_a_language_that_is_not_the_models(cli, model, tickets, tmp_path, caplog):
    cli("infer", model, tickets, "--text-column", "body", "--language", "fr", "--out", tmp_path / "scored")
    assert "the model knows the language 'en', not 'fr'" in caplog.text


def test_topics_with_their_articles_and_by_month(cli, model):
    topics = json.loads(cli("topics", model, "--json", "--articles", "20", "--relevance", "0.5"))
    subjects = [SUBJECT_OF[topic["words"][0]] for topic in topics]
    for subject, topic in zip(subjects, topics, strict=True):
        assert {list(SUBJECTS)[int(article["id"]) % 3] for article in topic["articles"]} == {subject}
    months = json.loads(cli("topics", model, "--json", "--by", "month"))
    mixtures = pd.read_parquet(model / "mixtures").query("status == 'ok'")
    assert [(month["value"], month["articles"]) for month in months] == [
        (f"2026-0{n}", 20) for n in (1, 2, 3)
    ]
    for number, month in enumerate(months):
        np.testing.assert_allclose(
            month["shares"], mixtures.mixture[mixtures.id.astype(int) % 3 == number].mean(), rtol=1e-5
        )


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_pyldavis_and_gensim_load_the_exports_with_the_topics_in_order(cli, model, tmp_path):
    pyLDAvis = pytest.importorskip("pyLDAvis")
    from gensim.models import LdaModel

    for name in ("vis.json", "lda.gensim"):
        cli("export", model, "--to", tmp_path / name)
    ours = sparklda.load_model(model)
    prepared = pyLDAvis.prepare(**json.loads((tmp_path / "vis.json").read_text()), n_jobs=1)
    np.testing.assert_allclose(prepared.topic_coordinates.Freq / 100, ours.topics().share, rtol=1e-4)
    for topic in ours.topics().itertuples():
        shown = prepared.topic_info.query(f"Category == 'Topic{topic.topic + 1}'")
        assert SUBJECT_OF[shown.nlargest(1, "Freq").Term.item()] == SUBJECT_OF[topic.words[0]]
    lda = LdaModel.load(str(tmp_path / "lda.gensim"))
    np.testing.assert_allclose(lda.get_topics(), ours.probabilities, atol=1e-6)
    best, _ = max(lda[lda.id2word.doc2bow(["oven", "flour"])], key=lambda pair: pair[1])
    assert best == ours.infer("oven flour").top_topic[0]
    scores = json.loads(cli("evaluate", model.parents[1], "--gensim", tmp_path / "lda.gensim", "--json"))
    assert scores == pytest.approx(ours.scores | {"known_token_share": 1}, rel=1e-3)


def test_a_mallet_state_is_scored_on_the_workspaces_test_set(cli, model, tmp_path):
    lines = ["#doc source pos typeindex type topic", "#alpha : 0.001 0.001 0.001 ", "#beta : 0.000001"]
    words = [word for word in SUBJECT_OF if word != "gull"]
    lines += [f"0 my file.txt 0 0 {word} {list(SUBJECTS).index(SUBJECT_OF[word])}" for word in words]
    (tmp_path / "state.gz").write_bytes(gzip.compress("\n".join(lines).encode()))
    scores = json.loads(cli("evaluate", model.parents[1], "--mallet", tmp_path / "state.gz", "--json"))
    # Each topic is uniform over its subject's 11 or 12 words.
    assert 11 <= scores["perplexity"] <= 12.01
    with pytest.raises(InputError, match="--output-state"):
        cli("evaluate", model.parents[1], "--mallet", model / "_manifest.json")
