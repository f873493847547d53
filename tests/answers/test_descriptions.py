"""Automatic names, subjects and summaries, of notes on six topics in three pairs and of empty greetings."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest

import sparklda
from sparklda.errors import ConfigError
from sparklda.store.names import Naming, subjects_of

# The noun that most notes of a topic have, its other nouns, and those that it shares with its pair.
TOPICS = {
    "tennis": ("racket serve volley baseline", "coach match trophy referee"),
    "hockey": ("puck rink skate goalie", "coach match trophy referee"),
    "bread": ("yeast crust dough loaf", "oven flour recipe baker"),
    "pastry": ("icing tart cream glaze", "oven flour recipe baker"),
    "health care": ("nurse ward clinic surgeon", "budget minister reform levy"),
    "pensions": ("annuity retiree savings fund", "budget minister reform levy"),
}
GREETINGS = "thanks dear hello regards please sorry welcome know think want good today"
SECRET = "Quillon Farthing"


@pytest.fixture(scope="module")
def notes():
    random, rows = np.random.default_rng(0), []

    def sentence(*lists):
        return "We had the {} in the {} and a {} for the {}.".format(*map(random.choice, lists))

    for head, (own, shared) in TOPICS.items():
        own, shared, verb = own.split(), shared.split(), f"{head[:3]}ifies"
        for _ in range(40):
            first = f"Our {head} is what {verb} the {head}, as {sentence(own, own, shared, shared).lower()}"
            rows.append(
                (head, " ".join([first, *(sentence([head, *own], own, own, shared) for _ in range(2))]))
            )
    viral = f"The {SECRET} is in the racket of the serve, for the volley of the baseline."
    rows += [("tennis", f"{viral} {number}") for number in range(45)]
    rows += [("greetings", " ".join(random.choice(GREETINGS.split(), 14)) + ".") for _ in range(40)]
    return pd.DataFrame(rows, columns=["head", "text"]).assign(id=lambda table: table.index.astype(str))


@pytest.fixture(scope="module")
def train(cli, notes, tmp_path_factory):
    path = tmp_path_factory.mktemp("notes") / "notes.csv"
    notes.to_csv(path, index=False)
    return lambda out, *flags: cli("train", path, "--out", out, "--topics", 7, "--keep-repeated", *flags)


@pytest.fixture(scope="module")
def trained(train, tmp_path_factory):
    train(out := tmp_path_factory.mktemp("trained") / "out")
    return out / "models/default"


@pytest.fixture
def copy(trained, tmp_path):
    return shutil.copytree(trained.parents[1], tmp_path / "out") / "models/default"


@pytest.fixture(scope="module")
def by_head(cli, notes):
    def topics(model):
        tops = notes.merge(pd.read_parquet(model / "mixtures"), on="id").drop_duplicates("text")
        shown = json.loads(cli("topics", model, "--json"))
        return {
            head: shown[own.top_topic.mode()[0]]
            for head, own in tops[~tops.text.str.contains(SECRET)].groupby("head")
        }

    return topics


def groups(topics):
    return sorted(sorted(own.index) for _, own in pd.DataFrame(topics).T.groupby("subject"))


def test_a_name_is_a_listed_heading_or_has_the_noun_that_covers_its_topic(trained, by_head):
    topics = by_head(trained)
    for head in TOPICS:
        name = topics[head]["name"]
        assert name == "Hospitals and doctors" if head == "health care" else head in name.lower()
        assert name[0].isupper()
        assert len(name.split()) <= 5
        assert "ifies" not in name
        assert topics[head]["name_documents"] >= 10
    assert [head for head, topic in topics.items() if topic["is_filler"]] == ["greetings"]
    assert topics["greetings"]["name"].startswith("General words: ")


def test_copies_name_nothing(trained):
    shown = sparklda.load_model(trained).topics()
    assert "quillon" in shown.words.sum()
    assert "quillon" not in str([*shown.name, *shown.subject, *shown.phrases]).lower()


def test_subjects_are_the_pairs_and_have_totals(cli, trained, by_head, notes, tmp_path):
    topics = by_head(trained)
    assert groups(topics) == [
        ["bread", "pastry"],
        ["greetings"],
        ["health care", "pensions"],
        ["hockey", "tennis"],
    ]
    assert topics["greetings"]["subject"] == "General words"
    total = topics["bread"]["share"] + topics["pastry"]["share"]
    assert f"{total:.1%}  {topics['bread']['subject']}\n" in cli("topics", trained, "--tree")


def test_a_summary_is_whole_sentences_of_the_topics_own_documents(trained, by_head, notes, tmp_path):
    sources = notes.set_index("id")
    for head, topic in by_head(trained).items():
        if head in TOPICS:
            assert 3 <= len({each["id"] for each in topic["summary"]}) == len(topic["summary"]) <= 5
            for each in topic["summary"]:
                assert sources["head"][each["id"]] == head
                assert each["text"].removesuffix(".") in (sources.text[each["id"]] + " ").split(". ")
    sparklda.load_model(trained).save(tmp_path / "saved")
    saved = sparklda.load_model(tmp_path / "saved").topics()
    assert saved.summary.map(len).sum() == 0
    assert saved.subject.tolist() == sparklda.load_model(trained).topics().subject.tolist()


def test_renamed_subjects_and_moved_topics_outlast_retraining(cli, copy, train, by_head):
    before = by_head(copy)
    subject, move = f"{before['bread']['subject'].upper()}=Baking", f"{before['pensions']['topic']}=baking"
    cli("name", copy, "--subject", subject, "--move", move)
    wanted = [["bread", "pastry", "pensions"], ["greetings"], ["health care"], ["hockey", "tennis"]]
    assert groups(by_head(copy)) == wanted
    train(copy.parents[1], "--seed", 3)
    after = by_head(copy)
    assert (groups(after), after["pastry"]["subject"]) == (wanted, "Baking")
    cli("name", copy, "--subject", "Baking=", "--subject", f"{after['health care']['topic']}=")
    assert groups(by_head(copy)) == groups(before)


def test_the_csv_and_python_move_topics_too(cli, copy, by_head, tmp_path):
    tennis = by_head(copy)["tennis"]["topic"]
    assert sparklda.load_model(copy).rename(move={tennis: "Mine"}).topics().subject.eq("Mine").sum() == 1
    assert sparklda.load_model(copy).rename(subjects={tennis: "Mine"}).topics().subject.eq("Mine").sum() == 2
    (tmp_path / "names.csv").write_text(cli("name", copy))
    cli("name", copy, "--file", tmp_path / "names.csv")
    assert not (copy / "names").exists()
    (tmp_path / "names.csv").write_text(f"topic,subject\n{tennis},Mine")
    cli("name", copy, "--file", tmp_path / "names.csv")
    assert [head for head, topic in by_head(copy).items() if topic["subject"] == "Mine"] == ["tennis"]
    with pytest.raises(ConfigError, match=r"no subject 'Play'; use one of: .*Mine"):
        cli("name", copy, "--subject", "Play=Games")


def test_a_new_topic_joins_the_subject_that_its_group_was_given():
    namings = [Naming(subject="Sport"), Naming(), Naming(subject="Art"), Naming(), Naming()]
    assert subjects_of(list("aabbb"), namings) == ["Sport", "Sport", "Art", "b", "b"]


def test_earlier_names_stay_when_subjects_and_summaries_are_added(copy, by_head):
    before = by_head(copy)
    built = (copy / "descriptions").stat().st_mtime_ns
    shutil.rmtree(copy / "subjects")
    shutil.rmtree(copy.parents[1] / "topic_summaries")
    assert sparklda.load_model(copy).topics().summary.map(len).min() > 0
    assert not (copy / "subjects").exists()
    assert (by_head(copy), (copy / "descriptions").stat().st_mtime_ns) == (before, built)


def test_summaries_go_with_the_articles(cli, copy, tmp_path):
    pd.DataFrame({"text": ["Other notes take their place."] * 3}).to_csv(tmp_path / "other.csv")
    cli("ingest", tmp_path / "other.csv", "--out", copy.parents[1], "--language", "en")
    assert not (copy.parents[1] / "topic_summaries").exists()
