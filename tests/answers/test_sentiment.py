"""Tone, of reviews in which the hotel is praised and the airline is not."""

import json

import numpy as np
import pandas as pd
import pytest
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

import sparklda
from sparklda.analysis.sentiment.scorers import label_values, load_scorer, tones
from sparklda.errors import InputError
from sparklda.text.languages import Language

WORDS = {
    "hotel": ("room pool lobby bed towel garden", "lovely wonderful excellent"),
    "airline": ("flight seat gate luggage cabin queue", "terrible awful horrible"),
}
LEXICON = ("--sentiment-model", "lexicon")


@pytest.fixture(scope="module")
def reviews():
    random = np.random.default_rng(0)

    def text(nouns, feelings):
        return "The {} by the {} and the {} was {}.".format(
            *random.choice(nouns.split(), 3), random.choice(feelings.split())
        )

    rows = [(about, text(*words)) for about, words in WORDS.items() for _ in range(30)]
    table = pd.DataFrame(rows, columns=["about", "text"])
    return table.assign(
        id=table.index,
        vader=[SentimentIntensityAnalyzer().polarity_scores(each)["compound"] for each in table.text],
    )


@pytest.fixture(scope="module")
def path(reviews, tmp_path_factory):
    reviews.to_csv(file := tmp_path_factory.mktemp("reviews") / "reviews.csv", index=False)
    return file


def test_tone_reaches_topics_trends_and_the_export(cli, reviews, path, tmp_path):
    model = tmp_path / "out/models/default"
    cli("train", path, "--out", tmp_path / "out", "--topics", 2, *LEXICON)
    cli("export", model, "--to", tmp_path / "table.parquet")
    assert pd.read_parquet(tmp_path / "table.parquet").sentiment.tolist() == pytest.approx(
        reviews.vader.tolist()
    )
    shares = np.stack(pd.read_parquet(model / "mixtures").set_index("id").mixture[reviews.id.astype(str)])
    means = reviews.vader.to_numpy() @ shares / shares.sum(axis=0)
    assert [each["sentiment"] for each in json.loads(cli("topics", model, "--json"))] == pytest.approx(
        means, abs=1e-5
    )
    assert f"{means[0]:+.2f}" in cli("topics", model, "--tree")
    trend = json.loads(cli("trends", model, "--by", "about", "--of", "sentiment", "--unit", "none", "--json"))
    assert {each["topic"]: each["mean"] for each in trend} == pytest.approx(dict(enumerate(means)), abs=1e-3)


def test_a_comparison_gives_each_sets_mean(cli, reviews, path):
    sets = json.loads(cli("compare", path, "--by", "about", "hotel", "airline", "--json", *LEXICON))["sets"]
    means = reviews.groupby("about").vader.mean()
    assert [sets[side]["sentiment"] for side in "ab"] == pytest.approx([means.hotel, means.airline])


def test_a_series_goes_on_scoring(cli, reviews, path, tmp_path):
    changed = reviews.assign(text=reviews.text.mask(reviews.id == 0, "The room was awful."))
    changed.to_csv(tmp_path / "later.csv", index=False)
    cli("refresh", path, "--out", tmp_path / "series", "--snapshot", "2026-01-01", "--topics", 2, *LEXICON)
    cli("refresh", tmp_path / "later.csv", "--out", tmp_path / "series", "--snapshot", "2026-02-01")
    scores = pd.read_parquet(tmp_path / "series/snapshots/2026-02-01/sentiment").set_index("id").sentiment
    assert scores["0"] < 0 < reviews.vader[0]
    assert scores[reviews.id[1:].astype(str)].tolist() == pytest.approx(reviews.vader[1:].tolist())


def test_another_language_is_refused():
    with pytest.raises(InputError, match="knows only English, and the text is in 'de'"):
        sparklda.fit(["Das Zimmer war sehr schön."] * 9, topics=2, language="de", sentiment=True)


def test_a_text_in_another_language_has_no_tone(reviews, tmp_path):
    things = [
        "Zimmer",
        "Bett",
        "Essen",
        "Bad",
        "Haus",
        "Wasser",
        "Fenster",
        "Licht",
        "Dach",
        "Hotel",
        "Kissen",
        "Tuch",
    ]
    german = [
        f"Das {thing} war leider nicht so gut, und wir haben es auch gleich gesagt." for thing in things
    ]
    rows = pd.DataFrame({"text": [*reviews.text, *german]}).rename_axis("id").reset_index()
    sparklda.fit(rows, topics=2, sentiment_model="lexicon", out=tmp_path / "out")
    assert set(pd.read_parquet(tmp_path / "out/sentiment").id.astype(int)) == set(reviews.id)


def test_the_embedder_hears_complaints_that_have_no_word_of_feeling():
    try:
        scorer = load_scorer(None, "en")
    except InputError as error:
        pytest.skip(str(error))
    texts = ["The handle came off on the second day.", "The parcel has a label.", "Five stars, it is superb!"]
    english = Language.of("en")
    assert tones(texts, english, load_scorer("lexicon", "en"))[0] == 0
    complaint, fact, praise = tones(texts, english, scorer)
    assert -1 < complaint < fact < 0.5 < praise < 1
    assert complaint < -0.2


def test_a_classifiers_labels_are_put_on_the_scale():
    assert label_values(["POSITIVE", "NEGATIVE"], "m") == {"POSITIVE": 1, "NEGATIVE": -1}
    assert list(label_values(["1 star", "2 stars", "3 stars"], "m").values()) == [-1, 0, 1]
    assert list(label_values(["Very Negative", "negative", "neutral", "very_positive"], "m").values()) == [
        -1,
        -0.5,
        0,
        1,
    ]
    with pytest.raises(InputError, match="its labels are LABEL_0, LABEL_1"):
        label_values(["LABEL_0", "LABEL_1"], "m")
