"""--guide, --from and --topics auto."""

import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import sparklda
from sparklda.errors import ConfigError, InputError
from sparklda.runners.embedded.runner import EmbeddedRunner
from sparklda.training.guides import guided_text, read_guides
from tests.corpora import SUBJECTS, planted_articles, write_json_lines

GARDEN = ["tulip", "spade", "hedge", "compost", "seedling", "trowel", "mulch", "orchard"]
GUIDE = {"Gardens": ["Tulip", "spade", "zebra"]}


@pytest.fixture(scope="module")
def notes():
    """Six subjects of 60 notes each, and a seventh of 12, which gets no topic of its own among six."""
    random = np.random.default_rng(0)
    halves = [words[half::2] for words in SUBJECTS.values() for half in (0, 1)]
    texts = [" ".join(random.choice(words, 25)) for words in halves * 60 + [GARDEN] * 12]
    return pd.DataFrame({"id": range(len(texts)), "text": texts})


@pytest.fixture(scope="module")
def plain(notes):
    return sparklda.fit(notes, topics=6)


def test_a_guide_gets_the_articles_of_a_subject_that_had_no_topic(notes, plain, caplog):
    assert not plain.topics().words.str[0].isin(GARDEN).any()
    guided = sparklda.fit(notes, topics=6, guide=GUIDE)
    assert guided.topics().name[0] == "Gardens"
    assert set(guided.topics().words[0][:8]) == set(GARDEN)
    assert (guided.transform(notes).topic_name[-12:] == "Gardens").all()
    assert "outside the vocabulary: zebra" in caplog.text
    assert "does not support" not in caplog.text


def test_a_guide_that_the_text_does_not_support_is_reported(notes, caplog):
    guided = sparklda.fit(notes, topics=7, guide={"Odd": ["oven", "violin"], "Zoo": ["zebra"]})
    assert "support the guide 'Odd': oven, violin are on different subjects" in caplog.text
    assert "support the guide 'Zoo': with no known word" in caplog.text
    assert "Zoo" not in set(guided.topics().name)


def test_a_phrase_of_a_guide_counts_only_whole():
    texts = ["oven flour honey", "flour oven", "flour honey yeast oven"] * 3
    model = sparklda.fit(pd.DataFrame({"id": range(9), "text": texts}), topics=2, test_share=0, max_df=1.0)
    reader = model._stored.text_model.reader
    (guide,) = read_guides({"A": ["oven and flour", "zebra honey"]}, reader)
    assert list(guide.known) == ["oven and flour"]
    rows = EmbeddedRunner().rows(pa.table({"word_ids": reader.word_ids(texts)}))
    (counts,) = guided_text([guide], rows, len(model.vocabulary))[0].toarray()
    assert dict(zip(model.vocabulary, counts, strict=True)) == {"oven": 3, "flour": 3, "honey": 3, "yeast": 0}


def test_from_with_a_guide_takes_the_topic_that_has_no_name(notes):
    earlier = sparklda.fit(notes, topics=6).rename({topic: f"Mine {topic}" for topic in (0, 1, 2, 4, 5)})
    before, after = earlier.topics(), sparklda.fit(notes, start_from=earlier, guide=GUIDE).topics(12)
    # One topic takes in the subject that was displaced. That is as large as its own, so it may be new.
    (taker,) = [topic for topic in range(6) if {*before.words[3][:4]} <= {*after.words[topic]}]
    assert {*before.words[taker][:4]} <= {*after.words[taker]}
    assert after.name[3] == "Gardens"
    assert after.name.drop([3, taker]).tolist() == before.name.drop([3, taker]).tolist()
    assert (after.topic_uid != before.topic_uid).tolist() == after.is_new.tolist()
    assert {*after.topic[after.is_new]} - {taker} == {3}


def test_from_drops_words_in_place_and_then_has_nothing_to_do(cli, model, train_letters):
    cli("name", model, "1=Mine", "--hide", "2")
    before, flags = sparklda.load_model(model).topics(), ["--stop-words", "oven,tide,flute", "--from", model]
    train_letters(model.parents[1], *flags)
    after, manifest = sparklda.load_model(model), (model / "_manifest.json").read_text()
    kept = ["topic_uid", "name", "is_hidden", "support"]
    pd.testing.assert_frame_equal(after.topics()[kept], before[kept])
    assert after.topics().words.str[0].tolist() == before.words.str[0].tolist()
    assert not {"oven", "tide", "flute"} & {*after.vocabulary}
    assert (model / "names").exists()
    train_letters(model.parents[1], *flags)
    assert (model / "_manifest.json").read_text() == manifest


def test_from_refuses_what_cannot_go_on(plain, notes):
    for settings, message in (({"topics": 50}, "has 6; use that"), ({"word_form": "stem"}, "has plain")):
        with pytest.raises(ConfigError, match=message):
            sparklda.fit(notes, start_from=plain, **settings)
    with pytest.raises(InputError, match="knows only 0%"):
        sparklda.fit(["Zebras graze.", "Lions doze."], start_from=plain, language="en", test_share=0)


def test_names_guides_and_the_number_of_topics_last_through_refreshes(cli, tmp_path):
    (tmp_path / "guide.toml").write_text('"Boats" = ["ferry", "mast"]')

    def refresh(count, date, *flags):
        articles = write_json_lines(tmp_path / "in.jsonl", planted_articles(count))
        cli("refresh", articles, "--out", tmp_path / "out", "--snapshot", date, "--topics", "auto", *flags)
        return tmp_path / "out/snapshots" / date / "models/default"

    cli("name", refresh(90, "2026-01-01", "--guide", tmp_path / "guide.toml"), "2=Mine")
    topics = json.loads(cli("topics", refresh(96, "2026-02-01"), "--json"))
    assert (len(topics), topics[0]["name"], topics[2]["name"]) == (3, "Boats", "Mine")
    assert set(topics[0]["words"]) <= set(SUBJECTS["sea"])


def test_auto_says_why_keeps_the_curve_and_is_the_model_of_that_number(cli, notes, tmp_path):
    notes[:360].to_csv(tmp_path / "notes.csv")
    command = ["train", tmp_path / "notes.csv", "--out", tmp_path / "out", "--topics"]
    assert "6 topics: the fewest" in cli(*command, "auto")
    curve = pd.read_parquet(tmp_path / "out/topic_count").set_index("topics").perplexity
    assert 6 <= curve[6] < 7 < curve[4]  # Each subject has six words, used alike.
    manifest = (tmp_path / "out/models/default/_manifest.json").read_text()
    cli(*command, "6")
    assert (tmp_path / "out/models/default/_manifest.json").read_text() == manifest


def test_python_gets_the_curve_and_the_words_to_drop(notes, plain):
    model = sparklda.fit("Dear sir. " + notes.text[:360], topics="auto", keep_repeated=True, max_df=1.0)
    assert model.topic_curve.attrs["why"].startswith(f"{len(model.topics())} topics: the fewest")
    assert model.topic_curve.gain.max() == 1
    assert {"dear", "sir"} <= set(model.suggested_stop_words)
    assert plain.topic_curve is None


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"guide": {"A": 5}}, "'A' is 5; use a sentence, or up to 100 words"),
        ({"guide": {}}, "must have 1 to 200 entries"),
        ({"guide": "absent.toml"}, "cannot read"),
        ({"guide": {name: ["oven"] for name in "ABC"}, "topics": 2}, "3 guides for 2 topics"),
        ({"topics": "Auto"}, "or auto"),
    ],
)
def test_faulty_steering_is_refused(settings, message):
    with pytest.raises(ConfigError, match=message):
        sparklda.fit(["The oven."], **settings)
