"""Comparisons from text to result, for every method."""

import json
import random
import subprocess
import sys
from dataclasses import asdict

import pytest

from sparklda.analysis.compare import in_memory
from sparklda.analysis.compare.on_runner import compare_documents
from sparklda.config.compare import CompareConfig
from sparklda.errors import ConfigError, InputError
from sparklda.text.languages import Language

BAKERY = ["oven", "dough", "flour", "yeast", "crust", "loaf", "baker", "butter", "sugar", "pastry"]
HARBOUR = ["anchor", "sailor", "cargo", "ferry", "tide", "pier", "mast", "crane", "hull", "wharf"]
GARDEN = ["tulip", "hedge", "spade", "compost", "seed", "lawn", "orchard", "fern", "shrub", "soil"]
FRENCH = [("fr", "Le boulanger ouvre sa boutique avant le jour et il vend du pain aux voisins de la rue.")]
SPANISH = [("es", "El panadero abre su tienda antes del amanecer y vende el pan a los vecinos de la calle.")]
ENGLISH = [("en", "The baker opens his shop before it is light and sells the bread to all of his street.")]
GERMAN = [
    ("de", "Der Bäcker öffnet seinen Laden vor Tagesanbruch und verkauft seinen Nachbarn frisches Brot.")
]

every_method = pytest.mark.parametrize("method", ["contrast", "lda", "lsa"])


def articles(words, seed, n_articles=8):
    rng = random.Random(seed)
    pattern = "The {} and the {} are by the {} with a {}."
    return [
        (f"{words[0]}-{seed}-{index}", " ".join(pattern.format(*rng.sample(words, 4)) for _ in range(5)))
        for index in range(n_articles)
    ]


def sides(seed=0):
    return articles(BAKERY, seed) + articles(GARDEN, seed), articles(HARBOUR, seed) + articles(
        GARDEN, seed + 1
    )


def run(a, b, language="en", **settings):
    return compare_documents(
        a, b, Language.of(language), CompareConfig(**{"sweeps": 60, "sentences": 3, **settings})
    )


@every_method
def test_each_summary_is_about_what_only_its_side_has(method):
    result = run(*sides(), method=method, topics=2, alpha=0.1, beta=0.01, sentences=1)
    assert result.a.picks[0].document.startswith("oven")
    assert result.b.picks[0].document.startswith("anchor")
    assert result.verdict.outcome == "different"


def test_distinctive_words_come_with_their_counts():
    a, b = sides()
    words = run(a, b, words=10).a.words
    assert {each.word for each in words} == set(BAKERY)
    for each in words:
        assert each.count == sum(text.count(each.word) for _, text in a)
        assert each.documents == sum(each.word in text for _, text in a)
        assert (each.other_count, each.other_documents) == (0, 0)


@every_method
@pytest.mark.parametrize("seed", range(3))
def test_a_seed_fixes_the_result_and_swapping_the_sets_swaps_it(method, seed):
    a, b = sides(seed)
    b = b[seed:]
    result, again, swapped = (run(*pair, method=method, seed=seed) for pair in [(a, b), (a, b), (b, a)])
    assert result == again
    assert (swapped.a, swapped.b, swapped.verdict) == (result.b, result.a, result.verdict)


def test_the_default_method_ignores_the_order_of_documents():
    a, b = sides()
    assert run(a[::-1], b[::-1]) == run(a, b)


@every_method
def test_identical_sets_differ_in_nothing_whatever_their_ids_and_order(method):
    a, _ = sides()
    result = run(a, [(f"copy of {name}", text) for name, text in reversed(a)], method=method)
    assert result.verdict.outcome == "identical"
    assert result.a.picks == result.b.picks == result.a.words == ()


def test_sets_that_differ_in_a_number_are_not_identical():
    result = run([("a", "The ferry leaves the pier at 9.")], [("b", "The ferry leaves the pier at 10.")])
    assert result.verdict.outcome == "untested"


def test_a_subset_has_nothing_of_its_own():
    a = articles(BAKERY, 0)
    result = run(a, a + articles(HARBOUR, 0))
    assert result.a.picks == ()
    assert [pick.document[:6] for pick in result.b.picks] == ["anchor"] * 3


def test_random_halves_get_a_warning():
    documents = random.Random(0).sample(articles(BAKERY, 0) + articles(HARBOUR, 0) + articles(GARDEN, 0), 24)
    assert "no more than chance" in run(documents[::2], documents[1::2]).verdict.message


@every_method
@pytest.mark.parametrize("empty", [[], [("blank", " \n")], [("scraps", "It is 12. And so on?")]])
def test_an_empty_set_is_named(method, empty):
    with pytest.raises(InputError, match="set B is empty"):
        run(ENGLISH, empty, method=method)


@pytest.mark.parametrize(("a", "b"), [(ENGLISH, FRENCH), (FRENCH, SPANISH), (GERMAN, ENGLISH)])
def test_two_languages_are_refused(a, b):
    with pytest.raises(InputError, match="different languages"):
        run(a, b)


def test_terse_notes_are_not_another_language():
    notes = [("notes", "Great crust. Friendly baker. Long queue. Fresh butter. Fair price. Warm pastry.")]
    assert run(ENGLISH, notes).b.words


def test_the_wrong_language_gets_a_warning():
    other = [
        ("port", "Les marins attendent la marée sur le quai et ils chargent des caisses dans le bateau.")
    ]
    assert "--language fr" in run(FRENCH, other).warnings[0]
    result = run(FRENCH, other, "fr")
    assert result.warnings == ()
    assert "caisses" in {each.word for each in result.b.words}


@every_method
def test_fewer_sentences_than_asked_gives_those_there_are(method):
    a = [("a", "Tuesday, 4 May 2021, 10:15 AM\nThe baker lit the oven before dawn. Dough needs time.")]
    result = run(a, [("b", "Ferry.")], method=method, sentences=10, update_view=True)
    assert [(pick.position, pick.text) for pick in result.a.picks] == [
        (1, "The baker lit the oven before dawn."),
        (2, "Dough needs time."),
    ]
    assert result.b.picks == ()
    json.dumps(asdict(result), allow_nan=False)


@every_method
def test_near_copies_are_picked_once(method):
    a = [
        ("first", "The old ferry struck the north pier in thick fog."),
        ("reworded", "In thick fog, an old ferry struck the pier."),
        ("other", "Divers will inspect the hull later this week."),
    ]
    picked = [pick.document for pick in run(a, ENGLISH, method=method).a.picks]
    assert len(picked) == 2
    assert "other" in picked


def test_the_update_view_follows_topics_from_a_to_b():
    a, b = sides()
    topics, swapped = (run(*pair, update_view=True, topics=3).topics for pair in [(a, b), (b, a)])
    assert [topic.trend for topic in topics] == ["emerging", "non-activating", "perishing"]
    assert all(
        set(topic.words) <= set(words) for topic, words in zip(topics, [HARBOUR, GARDEN, BAKERY], strict=True)
    )
    assert [topic.words for topic in swapped] == [topic.words for topic in reversed(topics)]


@pytest.mark.parametrize("settings", [{"method": "lda"}, {"method": "lsa"}, {"update_view": True}])
def test_what_cannot_scale_says_so(monkeypatch, settings):
    monkeypatch.setattr(in_memory, "MAX_MODELLED_SENTENCES", 100)
    assert run(*sides()).a.picks
    with pytest.raises(InputError, match="at most 100 sentences, and the sets have 160"):
        run(*sides(), **settings)


@pytest.mark.parametrize("settings", [{"method": "pca"}, {"equation": 2}, {"length_handicap": 1.5}])
def test_bad_settings_are_named(settings):
    with pytest.raises(ConfigError, match=next(iter(settings))):
        CompareConfig(**settings)


def test_the_default_method_imports_neither_spark_nor_numba():
    check = (
        "import sys, sparklda.analysis.compare.on_runner; assert not {'pyspark', 'numba'} & {*sys.modules}"
    )
    subprocess.run([sys.executable, "-c", check], check=True)


def test_a_sentence_with_content_is_preferred_to_a_thin_one():
    thin, full = "I am following the United page.", "United lost my suitcase in Denver and refused a refund."
    a = [("thin", thin), ("full", full), *((f"shout {number}", "United!") for number in range(30))]
    b = [(f"other {number}", f"The ferry {word} is late.") for number, word in enumerate(HARBOUR * 3)]
    assert [pick.text for pick in run(a, b).a.picks] == [full, thin]


@pytest.mark.parametrize(
    ("language", "a", "b", "shown"),
    [
        ("en", "United were playing, playing and played.", "The ferry left.", {"united", "playing"}),
        ("de", "Google zeigt den Film, und Google zahlt.", "Die Fähre ist schon weg.", {"google", "film"}),
    ],
)
def test_words_are_shown_by_their_commonest_spelling(language, a, b, shown):
    result = run([("a", a)], [("b", b)], language, update_view=True, topics=2)
    assert shown <= {each.word for each in result.a.words}
    assert shown <= {word for topic in result.topics for word in topic.words}


@pytest.mark.parametrize(
    ("language", "shared", "own", "word"),
    [
        ("zh", "今天早上城市的天气非常好。", "面包师在厨房用烤箱制作面包。", "面包"),
        ("ja", "今朝は町の天気がとても良かった。", "職人が台所の窯でパンを焼いた。", "パン"),
        ("ko", "오늘 아침 도시의 날씨가 아주 좋았다.", "요리사가 부엌에서 오븐으로 빵을 구웠다.", "빵"),
    ],
)
def test_languages_with_a_segmenter_are_compared_by_their_words(language, shared, own, word):
    result = run([("a", f"{shared} {own}")], [("b", shared)], language)
    assert [pick.text for pick in result.a.picks] == [own]
    assert word in {each.word for each in result.a.words}


def test_html_is_cleaned_before_it_is_compared():
    result = run([("a", "<p>The oven is cold.</p><p>The <b>fan</b> is loud.</p>")], ENGLISH)
    assert {pick.text for pick in result.a.picks} == {"The oven is cold.", "The fan is loud."}


def test_sets_that_are_sorted_by_subject_and_share_one_still_differ():
    a, b = (
        [each for seed in range(8) for each in articles(own, seed)]
        + [each for seed in range(8) for each in articles(GARDEN, first + seed)]
        for own, first in ((BAKERY, 0), (HARBOUR, 8))
    )
    verdict = compare_documents(a, b, Language.of("en"), CompareConfig()).verdict
    assert (len(a) >= 60, verdict.outcome, verdict.unit) == (True, "different", None)
