"""The namer, on a model and a sample that are written down and not trained."""

from types import SimpleNamespace

import numpy as np
import pyarrow as pa
import pytest

from sparklda.analysis.naming import headings
from sparklda.analysis.naming.heading_lists import is_borne_out, listed_headings
from sparklda.analysis.naming.lexicon import Lexicon
from sparklda.analysis.naming.namer import Namer
from sparklda.analysis.naming.sample import Sample
from sparklda.lda.topic_model import TopicModel
from sparklda.text.encoding import split_texts
from sparklda.text.languages import Language
from sparklda.text.terms import TermRules

# No two sentences are copies, since each ends in another of these.
TAGS = [f"{a}{b}{c}zzz" for a in "bcdfghjkl" for b in "aeiou" for c in "mnprstv"]


def namer_of(*topics, language="en", embedder=None):
    """A topic is a mapping from a sentence to its number of documents. The model counts their words."""
    rules, tags = TermRules(language=Language.of(language)), iter(TAGS)
    rows = [
        (k, f"{text}, {next(tags)}.")
        for k, own in enumerate(topics)
        for text in own
        for _ in range(own[text])
    ]
    numbers, texts = map(list, zip(*rows, strict=True))
    tokens = [
        [word for word in rules.language.tokens(text)[:-1] if word not in rules.stopped] for text in texts
    ]
    words = sorted({word for own in tokens for word in own})
    counts = np.zeros((len(words), len(topics)), np.float32)
    for topic, own in zip(numbers, tokens, strict=True):
        np.add.at(counts[:, topic], list(map(words.index, own)), 1)
    model = TopicModel.from_counts(counts, 0.1, 1e-4)
    top = [[words[each] for each in ids] for ids in model.top_words(5)]
    tables = {"vocabulary": pa.table({"word": words}), "topics": pa.table({"top_words": top})}
    documents = pa.table(
        split_texts(texts, rules.language) | {"prose": texts, "topic": numbers, "share": [1.0] * len(texts)}
    )
    sample = Sample(documents, np.bincount(numbers), rules)
    return Namer(Lexicon(sample, SimpleNamespace(model=model, tables=tables, guided={})), embedder)


def names(*topics, earlier=(), **settings):
    return [name.text for name in namer_of(*topics, **settings).topic_names(earlier)]


OTHER = {"It is in the kettle": 30}
ROCKETS = {"The rocket is in orbit": 20, "It is the launch of the shuttle": 20, "It is a satellite": 15}


@pytest.fixture
def nouns_only(monkeypatch):
    monkeypatch.setattr(headings, "listed_headings", lambda _: [])


@pytest.mark.parametrize(
    ("topic", "name"),
    [
        ({"It is a bird": 30, "It is for the birds": 12}, "Birds"),
        ({"It is in the high school": 12, "It is in the school": 30}, "School"),
        ({"It is in the solar system": 30, "It is in the system": 3}, "Solar system"),
        (
            {"It is the puck that is on the rink": 30, "It is the puck": 9, "It is the goalie": 20},
            "Puck and goalie",
        ),
        ({"My transfer was declined": 20, "It is my transfer": 15}, "Declined transfer"),
        ({"It is on the iPhone": 30}, "iPhone"),
        ({"It is in the ward": 14, "It is in the ward of the Quillon": 9}, "Ward"),
    ],
)
def test_a_name_is_written_as_a_heading(topic, name, nouns_only):
    assert names(topic, OTHER) == [name, "Kettle"]


def test_an_adjective_is_no_part_of_a_name_though_it_may_follow_an_article(nouns_only):
    topic = {"It is the blouse": 30, "It is too wide": 22, "It is the wide of it": 5}
    assert names(topic, OTHER)[0] == "Blouse"


def test_colours_are_no_sign_of_flags():
    topic = {"It is the blue": 20, "It is the white": 20, "It is the red": 20, "It is the tee": 10}
    assert "flags" not in names(topic, OTHER)[0].lower()


def test_a_small_topic_says_how_few_documents_have_its_name():
    assert namer_of({"It is in the ward": 4}, OTHER).topic_names()[0] == ("Ward", 4)


def test_other_languages_join_their_nouns_their_own_way(nouns_only):
    spanish = {"Es de la reina": 30, "Es de los hijos": 20}, {"Es de la olla": 30}
    assert names(*spanish, language="es")[0] == "Reina e hijos"
    finnish = {"Se on sauna": 30, "Se on järvi": 20}, {"Se on kattila": 30}
    assert names(*finnish, language="fi")[0] == "Sauna, järvi"


def test_an_earlier_name_stays_while_it_fits(nouns_only):
    topic = {"It is the puck": 30, "It is the rink": 25}
    assert names(topic, OTHER, earlier=["Rink and puck", "Oven"]) == ["Rink and puck", "Kettle"]


def test_an_embedder_drops_a_synonym_and_finds_the_field(nouns_only):
    meanings = {
        "puck": (1, 0.1, 0.9),
        "disc": (1, 0.1, 1),
        "rink": (1, 0.1, -0.9),
        "hockey": (1, 0, 0),
        "kettle": (0, 1, 0),
    }

    def embed(texts):
        vectors = np.array([meanings.get(text, (0.1, 0.1, 0)) for text in texts])
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    topic = {"It is the puck": 30, "It is the disc": 25, "It is the rink": 40, "It is for hockey": 3}
    other = OTHER | {"It is the kettle for hockey": 8}
    assert names(topic, other)[0] == "Rink, puck and disc"
    assert names(topic, other, embedder=SimpleNamespace(embed=embed))[0].startswith("Hockey")
    del topic["It is for hockey"]
    assert names(topic, other, embedder=SimpleNamespace(embed=embed))[0] in ("Rink and puck", "Puck and rink")


@pytest.mark.parametrize(
    ("language", "topic", "name"),
    [
        ("en", ROCKETS, "Space exploration"),
        (
            "es",
            {"Es de la reina": 20, "Es del conde": 20, "Es del trono": 20, "Es el duque": 9},
            "Reyes y nobleza",
        ),
        (
            "fr",
            {
                "Il est dans la gare": 20,
                "Il est dans le train": 20,
                "Il est dans le métro": 20,
                "Il est sur la ligne": 15,
            },
            "Chemins de fer",
        ),
        (
            "de",
            {"Er ist im Zug": 20, "Er ist am Bahnhof": 20, "Es ist die Bahn": 20, "Es ist die Strecke": 12},
            "Eisenbahn",
        ),
    ],
)
def test_a_listed_heading_names_what_no_document_says(language, topic, name):
    assert names(topic, {"Kettle": 30}, language=language)[0] == name


@pytest.mark.parametrize(
    ("topic", "name"),
    [
        ({"It is on the iPhone": 40, "It is on the phone": 15, "It is a mobile": 15}, "iPhone"),
        (
            {"It is on the card": 20, "It is in the wallet": 20, "It is the purse": 15, "It is a chip": 7},
            "card",
        ),
    ],
)
def test_one_sign_brings_no_heading(topic, name):
    assert name.lower() in names(topic, OTHER)[0].lower()


def test_a_heading_that_fits_three_topics_names_none_of_them():
    words = [("rocket", "orbit", "launch", "probe"), ("shuttle", "astronaut", "mission", "moon")]
    words.append(("satellite", "spacecraft", "nasa", "space"))
    topics = [{f"It is the {word}": 15 for word in own} for own in words]
    assert names(topics[0], OTHER)[0] == "Space exploration"
    assert "Space exploration" not in names(*topics)


def test_a_subject_is_named_by_its_topics_fields(monkeypatch):
    monkeypatch.setattr(headings, "_SHORT_TEXT_TOKENS", 0)
    stars = {"It is a star": 20, "It is the galaxy": 20, "It is the telescope": 20, "It is a comet": 9}
    ball = {"It is the pitcher": 20, "It is the inning": 20, "It is a hitter": 20, "It is for baseball": 9}
    subjects = namer_of(ROCKETS, stars, ball).group_names([[0, 1], [1, 2], [0, 1, 2]], [None] * 3, [])
    assert subjects[0].text == "Science"
    assert "Science and sport" in [name.text for name in subjects]


def test_a_private_page_takes_a_heading_only_with_a_word_that_it_may_say():
    assert is_borne_out("Space exploration", ["rocket"], "en")
    assert is_borne_out("Science and sport", ["rocket", "baseball"], "en")
    assert not is_borne_out("Science and sport", ["rocket"], "en")
    assert not is_borne_out("Rockets and Quillon", ["rocket"], "en")


@pytest.mark.parametrize("language", ["en", "es", "fr", "de"])
def test_listed_headings_are_short_and_differ(language):
    texts = [heading.text for heading in listed_headings(language)]
    assert max(len(text.split()) for text in texts) <= 5
    assert len(set(texts)) == len(texts) > 70
