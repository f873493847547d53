"""Names, hides, uids and settings follow a topic for as long as it is the same subject, and no longer."""

import json

import numpy as np
import pandas as pd
import pytest

import sparklda
from sparklda.errors import ConfigError
from tests.corpora import SUBJECTS, planted_articles, write_json_lines
from tests.files import manifest

GARDEN = ["tulip", "spade", "compost", "hedge", "trellis", "mulch", "orchard", "seedling", "rake", "fern"]
ALL_SUBJECTS = SUBJECTS | {"garden": GARDEN}
QUICK = ["--topics", 3, "--iterations", 40]
ARTICLES = planted_articles()


def garden(count):
    random = np.random.default_rng(1)
    sentences = (
        ["The {} and the {} of a {}.".format(*random.choice(GARDEN, 3)) for _ in range(20)]
        for _ in range(count)
    )
    return [{"id": f"g{n}", "subject": "garden", "text": " ".join(each)} for n, each in enumerate(sentences)]


def without(subject):
    return [each for each in ARTICLES if each["subject"] != subject]


def by_subject(model):
    """Each topic, under the subject that most of its top words are of."""
    topics = sparklda.load_model(model).topics().to_dict("records")
    return {
        max(ALL_SUBJECTS, key=lambda name: len({*ALL_SUBJECTS[name]} & {*topic["words"]})): topic
        for topic in topics
    }


def name_them(cli, model):
    topics = by_subject(model)
    sea, music, kitchen = (topics[name]["topic"] for name in ("sea", "music", "kitchen"))
    cli("name", model, f"{sea}=Boats", f"{music}=Tunes", "--hide", kitchen)


def namings(model):
    return {
        subject: (topic["name"] if topic["name"] in ("Boats", "Tunes") else None, topic["is_hidden"])
        for subject, topic in by_subject(model).items()
    }


NAMED = {"sea": ("Boats", False), "music": ("Tunes", False), "kitchen": (None, True)}
WITH_GARDEN = {"sea": ("Boats", False), "garden": (None, False), "kitchen": (None, True)}


@pytest.fixture
def train(cli, tmp_path):
    def run(articles, *flags, out="out"):
        cli("train", write_json_lines(tmp_path / "in.jsonl", articles), "--out", tmp_path / out, *flags)
        return tmp_path / out / "models/default"

    return run


@pytest.fixture
def refresh(cli, tmp_path):
    def run(articles, month, *flags):
        source, date = write_json_lines(tmp_path / "in.jsonl", articles), f"2026-0{month}-01"
        cli("refresh", source, "--out", tmp_path / "series", "--snapshot", date, *flags)
        return tmp_path / "series/snapshots" / date / "models/default"

    return run


def test_names_follow_their_subjects_through_retraining_and_wait_for_one_that_left(cli, train, caplog):
    model = train(ARTICLES, *QUICK)
    name_them(cli, model)
    assert namings(train([*ARTICLES, ARTICLES[0] | {"id": "more"}], *QUICK, "--seed", 5)) == NAMED
    assert namings(train(without("music") + garden(30), *QUICK)) == WITH_GARDEN
    assert "no topic is now on the subject of: 'Tunes'" in caplog.text
    assert namings(train(ARTICLES, *QUICK)) == NAMED


def test_a_name_that_was_undone_does_not_come_back_with_earlier_settings(cli, train):
    model = train(ARTICLES, *QUICK)
    name_them(cli, model)
    train(ARTICLES, *QUICK, "--seed", 5)
    cli("name", model, f"{by_subject(model)['sea']['topic']}=")
    assert namings(train(ARTICLES, *QUICK)) == NAMED | {"sea": (None, False)}


def test_from_keeps_a_uid_only_with_its_subject(cli, train):
    first = train(ARTICLES, *QUICK)
    name_them(cli, first)
    second = train(without("music") + garden(30), "--from", first, out="second")
    before, after = by_subject(first), by_subject(second)
    uids = {subject: topic["topic_uid"] for subject, topic in before.items()}
    for subject, topic in after.items():
        assert (
            topic["topic_uid"] == uids[subject]
            if subject in uids
            else topic["topic_uid"] not in uids.values()
        )
        assert namings(second)[subject] == WITH_GARDEN[subject]


def test_a_refresh_retires_a_topic_whose_subject_another_took_over(cli, refresh):
    first = refresh(ARTICLES, 1, *QUICK)
    name_them(cli, first)
    second = refresh(without("music") + garden(30), 2, "--accept")
    before, after = by_subject(first), by_subject(second)
    assert namings(second) == WITH_GARDEN
    assert after["garden"]["is_new"] and after["garden"]["topic_uid"] != before["music"]["topic_uid"]
    assert after["sea"]["topic_uid"] == before["sea"]["topic_uid"]
    assert namings(refresh(ARTICLES, 3, *QUICK, "--fresh", "--accept")) == NAMED


def test_with_row_numbers_for_ids_only_what_came_and_went_is_a_change(refresh, tmp_path):
    def numbered(articles):
        return [each | {"id": number} for number, each in enumerate(articles)]

    articles = planted_articles(95)
    refresh(numbered(articles[:90]), 1, *QUICK)
    second = refresh(numbered(articles[5:]), 2, *QUICK)
    changes = json.loads((tmp_path / "series/status.json").read_text())["changes"]
    assert (changes["added"], changes["changed"], changes["removed"]) == (5, 0, 5)
    # Each id has the sentences of its own text, and not those that it had before.
    topics = {topic["topic"]: subject for subject, topic in by_subject(second).items()}
    mixtures = pd.read_parquet(second / "mixtures").astype({"id": int}).sort_values("id")
    assert mixtures.top_topic.map(topics).tolist() == [each["subject"] for each in articles[5:]]


def test_from_and_refresh_change_only_the_settings_that_are_given(train, refresh):
    settings = [*QUICK, "--stop-words", "tide,oven", "--phrases", "--sample", 60]
    first = train(ARTICLES, *settings)
    refresh(ARTICLES, 1, *settings)
    for model, stopped in (
        (train(ARTICLES, "--stop-words", "drum", "--from", first, out="second"), {"tide", "oven", "drum"}),
        (train(ARTICLES, "--keep-words", "oven", "--from", first, out="third"), {"tide"}),
        (refresh(ARTICLES[1:], 2), {"tide", "oven"}),
    ):
        assert {"tide", "oven", "drum"} - set(sparklda.load_model(model).vocabulary) == stopped
        assert manifest(model)["facts"]["text"]["phrases"]
        assert len(pd.read_parquet(model / "mixtures")) == 60


def test_fit_takes_the_settings_and_the_text_column_of_the_model_that_it_starts_from():
    frame = pd.DataFrame(ARTICLES).rename(columns={"text": "body"})
    first = sparklda.fit(frame, text_column="body", topics=3, iterations=40, stop_words=["tide"])
    assert set(sparklda.fit(frame, start_from=first).vocabulary) == set(first.vocabulary)
    texts = frame.body.tolist()
    assert set(sparklda.fit(texts, start_from=first).vocabulary) == set(first.vocabulary)


@pytest.mark.parametrize(
    "words",
    [
        "train in --out a --out b",
        "train in --out a --topics 3 --topics 4",
        "train in --out a --spark k=1 --spark k=2",
        "trends model --by a --by b",
        "export model --to a.csv --to b.csv",
    ],
)
def test_a_flag_with_two_values_is_refused(cli, words):
    with pytest.raises(ConfigError, match=r"twice|two values"):
        cli(*words.split())
