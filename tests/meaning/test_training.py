"""Whole models that are trained by meaning."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest

import sparklda
from sparklda.embeddings import DEFAULT_MODEL, UnavailableError
from sparklda.embeddings.onnx_embedder import OnnxEmbedder
from sparklda.errors import ConfigError, InputError
from sparklda.pipeline import meaning
from sparklda.store.manifest import MARKER
from tests.meaning.conftest import NEW_SUBJECT, PHRASINGS, messages, purity


def fit(frame, **settings):
    return sparklda.fit(frame, **{"topics": 3, "runner": "embedded"} | settings)


def facts(workspace, name="default"):
    return json.loads((workspace / "models" / name / "_manifest.json").read_text())["facts"]


def own_mixtures(workspace, frame):
    stored = pd.read_parquet(workspace / "models/default/mixtures").set_index("id")
    return np.stack(stored.loc[frame["id"], "mixture"])


def forbid_embedding(patch):
    def fail(*_):
        pytest.fail("an embedder was used")

    patch.setattr(OnnxEmbedder, "embed", fail)
    patch.setattr(meaning, "load_embedder", fail)


def with_vectors(frame):
    """They split the texts by their way of putting things, which cuts across the subjects."""
    ways = frame["id"].str.split("-").str[1].astype(int)
    noise = np.random.default_rng(0).normal(scale=0.1, size=(len(frame), 8))
    return frame.assign(subject=ways, Vector=list(np.eye(8)[ways] + noise))


def test_the_default_joins_what_words_alone_cannot(by_meaning):
    folder, model = by_meaning
    assert facts(folder)["embedder"] == DEFAULT_MODEL
    assert purity(model.transform(messages(seed=1))) == 1
    assert purity(fit(messages(), embeddings="none").transform(messages(seed=1))) < 0.9
    found = {frozenset(words[:10]) for words in model.topics()["words"]}
    assert found == {frozenset(" ".join(ways).split()) for ways in PHRASINGS.values()}


def test_a_saved_model_gives_what_training_gave_with_no_embedder(by_meaning, tmp_path, monkeypatch, cli):
    (folder, model), frame = by_meaning, messages()
    forbid_embedding(monkeypatch)
    model.save(tmp_path / "saved")
    frame.to_csv(tmp_path / "again.csv", index=False)
    cli("infer", tmp_path / "saved", tmp_path / "again.csv", "--out", tmp_path / "models/default")
    loaded = sparklda.load_model(tmp_path / "saved")
    assert np.array_equal(np.stack(loaded.transform(frame)["mixture"]), own_mixtures(folder, frame))
    assert np.array_equal(own_mixtures(tmp_path, frame), own_mixtures(folder, frame))
    assert loaded.infer(["", "what is the"])["status"].tolist() == ["empty", "empty"]
    tables = [pd.read_parquet(file) for file in (tmp_path / "saved").rglob("*.parquet")]
    assert not any("id" in table or "about the" in table.to_string(max_colwidth=None) for table in tables)


def test_a_rerun_and_another_seed_embed_nothing_again(by_meaning, tmp_path, monkeypatch):
    shutil.copytree(by_meaning[0], folder := tmp_path / "copy")
    before = facts(folder)
    forbid_embedding(monkeypatch)
    fit(messages(), out=folder)
    assert facts(folder) == before
    assert purity(fit(messages(), out=folder, seed=1).transform(messages())) == 1


def test_without_the_hub_it_says_so_and_keeps_to_words(tmp_path, monkeypatch, caplog):
    def unavailable(name):
        raise UnavailableError("there is no hub")

    with monkeypatch.context() as patch:
        patch.setattr(meaning, "load_embedder", unavailable)
        offline = fit(messages(), out=tmp_path)
        with pytest.raises(UnavailableError):
            fit(messages(), embeddings="some/model")
    assert caplog.text.count("training on words alone, since there is no hub") == 1
    assert np.array_equal(offline.probabilities, fit(messages(), embeddings="none").probabilities)
    assert np.array_equal(fit(messages(), out=tmp_path).probabilities, offline.probabilities)


def test_an_earlier_releases_workspace_keeps_to_words(tmp_path, monkeypatch):
    before = fit(messages(), embeddings="none", out=tmp_path)
    marker = tmp_path / MARKER
    marker.write_text(json.dumps(json.loads(marker.read_text()) | {"format_version": 2}))
    forbid_embedding(monkeypatch)
    assert np.array_equal(fit(messages(), out=tmp_path).probabilities, before.probabilities)


@pytest.mark.parametrize(
    ("repeats", "settings"),
    [(80, {}), (1, {"language": "fr"}), (1, {"finish_passes": 0, "iterations": 5}), (1, {"topics": 30})],
    ids=["long", "french", "unfinished", "few"],
)
def test_auto_keeps_to_words_where_meaning_gains_nothing(monkeypatch, repeats, settings):
    forbid_embedding(monkeypatch)
    frame = messages(each=8)
    model = fit(frame.assign(text=(frame["text"] + " ") * repeats), keep_repeated=True, **settings)
    assert model._stored.manifest.facts["embedder"] is None


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"embeddings": "none", "embed": 5}, "leave out --embed"),
        ({"embed": "some"}, "or all"),
        ({"embed": 5, "engine": "mllib-em"}, "engine gibbs"),
        ({"embed": 5, "language": "fr"}, "only English"),
        ({"embedding_column": "absent"}, "no column 'absent'"),
    ],
)
def test_settings_that_cannot_work_are_refused(settings, cause):
    with pytest.raises((ConfigError, InputError), match=cause):
        fit(messages(each=3), **settings)


def test_embedding_all_reads_words_that_training_never_met(tmp_path):
    frame = messages(each=15)
    model = fit(frame, embed="all", out=tmp_path)
    found = model.transform(frame)
    assert facts(tmp_path)["embedded_texts"] == len(frame)
    assert np.array_equal(np.stack(found["mixture"]), own_mixtures(tmp_path, frame))
    unseen = model.infer(["The nurse gave me antibiotics", "Bake the bread with cheese", " "])
    by_subject = found.groupby("subject")["top_topic"].first()
    assert unseen["top_topic"].tolist() == [by_subject["health"], by_subject["food"], -1]


def test_the_users_vectors_decide_the_topics(tmp_path, monkeypatch):
    forbid_embedding(monkeypatch)
    frame = with_vectors(messages())
    model = fit(frame, topics=2, embedding_column="vector", out=tmp_path)
    found = model.transform(frame)
    assert purity(found) == purity(model.transform(frame.drop(columns="Vector"))) == 1
    assert np.array_equal(np.stack(found["mixture"]), own_mixtures(tmp_path, frame))
    swapped = model.transform(frame.assign(text="the"))
    assert swapped["top_topic"].tolist() == found["top_topic"].tolist()


def test_a_guide_may_be_a_name_or_a_sentence(by_meaning, tmp_path):
    shutil.copytree(by_meaning[0], folder := tmp_path / "copy")
    model = fit(messages(), out=folder, guide={"Medical care": [], "Meals": "Making dinner in the kitchen."})
    names = model.transform(messages()).groupby("subject")["topic_name"].unique()
    assert (list(names["health"]), list(names["food"])) == (["Medical care"], ["Meals"])


def test_training_on_keeps_the_topics_and_needs_no_embedder(by_meaning, monkeypatch):
    forbid_embedding(monkeypatch)
    earlier, frame = by_meaning[1], messages(seed=2)
    later = fit(frame, start_from=earlier, stop_words=["oven"])
    assert later.topics()["topic_uid"].tolist() == earlier.topics()["topic_uid"].tolist()
    assert later.transform(frame)["top_topic"].tolist() == earlier.transform(frame)["top_topic"].tolist()


def test_a_refresh_gives_a_new_subject_a_topic(tmp_path, cli):
    first = messages(each=30)
    for snapshot, frame in (
        ("2026-01-01", first),
        ("2026-02-01", pd.concat([first, messages(NEW_SUBJECT, 60)])),
    ):
        frame.to_csv(tmp_path / "in.csv", index=False)
        flags = ["--snapshot", snapshot, "--topics", 7, "--accept", "--runner", "embedded"]
        cli("refresh", tmp_path / "in.csv", "--out", tmp_path / "series", *flags)
    (latest,) = (tmp_path / "series/snapshots").glob("*02-01")
    found = sparklda.load_model(latest / "models/default").transform(frame)
    assert facts(latest)["embedder"] == DEFAULT_MODEL
    assert np.array_equal(np.stack(found["mixture"]), own_mixtures(latest, frame))
    is_new = found["subject"] == "music"
    assert not set(found["top_topic"][is_new]) & set(found["top_topic"][~is_new])


def test_find_matches_a_text_that_shares_no_word(by_meaning):
    assert set(by_meaning[1].find(text="My throat hurts, I should see a nurse")["subject"]) == {"health"}


def test_topics_span_languages_and_show_their_words_in_each():
    frames = {
        "en": "We have been told that the {} and the {} are not with the {} at this time.",
        "fr": "Nous avons appris que le {} et le {} ne sont pas avec le {} pour le moment.",
    }
    words = {
        "en": ["boat harbour sailor anchor", "bread butter cheese honey"],
        "fr": ["bateau navire marin phare", "pain beurre fromage miel"],
    }
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "subject": subject,
            "text": frames[code].format(*random.choice(words[code][subject].split(), 3, replace=False)),
            # As a multilingual embedder would have it, with the language stronger than the subject.
            "v": np.eye(6)[subject] + 2 * np.eye(6)[2 + (code == "fr")] + random.normal(scale=0.1, size=6),
        }
        for code in frames
        for subject in (0, 1)
        for _ in range(30)
    )
    model = fit(frame.rename_axis("id").reset_index(), topics=2, embedding_column="v", keep_repeated=True)
    found = model.transform(frame)
    assert purity(found) == 1
    shown = model.topics()["words_by_language"][found["top_topic"][0]]
    assert all(set(words[code][0].split()) <= set(shown[code]) for code in frames)
    assert not {"le", "que", "bread", "pain"} & {*shown["en"], *shown["fr"]}


def test_spark_gives_the_same_model(by_meaning, spark, tmp_path):
    (folder, embedded), frame = by_meaning, messages()
    model = sparklda.fit(frame, topics=3, spark=spark, runner="spark", out=tmp_path)
    assert np.array_equal(model.probabilities, embedded.probabilities)
    found = model.transform(spark.createDataFrame(frame)).toPandas()
    assert np.array_equal(np.stack(found["mixture"]), own_mixtures(folder, frame))


def test_spark_transforms_with_the_users_vectors(spark):
    frame = with_vectors(messages(each=10))
    model = fit(frame, topics=2, embedding_column="vector")
    given = frame.assign(text="the", Vector=frame["Vector"].map(np.ndarray.tolist))
    assert purity(model.transform(spark.createDataFrame(given)).toPandas()) == 1
