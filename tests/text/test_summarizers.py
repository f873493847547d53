import math
from fractions import Fraction

import numpy as np
import pytest

from sparklda.config import SummaryConfig
from sparklda.summarizers import SUMMARIZERS, Article, artex, essential
from sparklda.text.languages import Language
from tests.corpora import planted_articles


def article(text, id_="a", language="en"):
    language = Language.of(language)
    spans = language.sentence_spans(text)
    return Article(
        id=id_,
        language=language,
        text=text,
        n_sentences=len(spans),
        words=language.article_words(text, spans),
    )


def positions(text, summarizer, id_="a", language="en", **settings):
    config = SummaryConfig(summarizer=summarizer, **settings)
    return SUMMARIZERS[summarizer](article(text, id_, language), config).tolist()


def sentences(count):
    return planted_articles(1, sentences=count)[0]["text"]


@pytest.mark.parametrize("summarizer", ["first", "random", "artex"])
def test_the_rate_is_a_share_of_sentences_rounded_up_and_order_is_kept(summarizer):
    for count in (1, 2, 7, 10, 30):
        for percent in (1, 10, 30, 70, 100):
            kept = positions(sentences(count), summarizer, rate=percent / 100)
            assert len(kept) == math.ceil(Fraction(percent, 100) * count)
            assert kept == sorted(set(kept) & set(range(count)))


def test_first_is_a_prefix_and_full_is_everything():
    assert positions(sentences(10), "first", rate=0.3) == [0, 1, 2]
    assert positions(sentences(4), "full", rate=0.3) == [0, 1, 2, 3]


def test_a_rate_of_tokens_takes_sentences_until_it_is_reached():
    text = "Otters swim. Herons wade near quiet muddy banks. Voles dig. Pike wait."
    assert positions(text, "first", rate=0.1, rate_unit="tokens") == [0]
    assert positions(text, "first", rate=0.5, rate_unit="tokens") == [0, 1]
    assert positions(text, "first", rate=0.8, rate_unit="tokens") == [0, 1, 2]


def test_auto_keeps_a_short_text_whole_and_cuts_a_long_one():
    assert positions(sentences(10), "auto") == list(range(10))
    assert positions(sentences(40), "auto") == list(range(12))


def test_random_depends_on_the_seed_and_the_id_and_not_on_the_words():
    drawn = positions(sentences(40), "random", seed=1)
    assert positions("Other words here. " * 40, "random", seed=1) == drawn
    assert positions(sentences(40), "random", seed=2) != drawn
    assert positions(sentences(40), "random", id_="b", seed=1) != drawn


def test_random_favours_no_position():
    drawn = [
        position for number in range(600) for position in positions("Go on. " * 10, "random", f"id{number}")
    ]
    np.testing.assert_allclose(np.bincount(drawn) / 600, 0.3, atol=0.07)


@pytest.mark.parametrize("seed", range(20))
def test_artex_is_proportional_to_the_papers_matrix_formula(seed):
    random = np.random.default_rng(seed)
    terms = [random.integers(30, size=random.integers(0, 12)) for _ in range(15)]
    matrix = np.array([np.bincount(sentence, minlength=30) for sentence in terms])
    matrix = matrix[:, matrix.sum(axis=0) > 1]
    p, n = matrix.shape
    lexical_weight, global_topic = matrix.mean(axis=1), matrix.mean(axis=0)
    weights = (matrix @ global_topic) * lexical_weight / (n * p)
    found = artex.scores([list(map(str, sentence)) for sentence in terms])
    np.testing.assert_allclose(found / (n * p) ** 2, weights)


def test_artex_counts_stems_ignores_stop_words_and_gives_ties_to_the_earlier():
    text = "It is what it is and it is so. Herons wade. A heron waded. Unrelated lengthy remarks follow here."
    assert positions(text, "artex", rate=0.25) == [1]
    assert positions(text, "artex", rate=0.5) == [1, 2]


def test_artex_takes_first_letters_for_stems_in_a_language_without_a_stemmer():
    assert positions("Koty śpią. Biblioteka stoi. Biblioteki rosną.", "artex", language="pl", rate=0.6) == [
        1,
        2,
    ]


def test_the_same_sentence_twice_is_two_sentences():
    assert positions("Herons wade. Pike wait. Herons wade.", "artex", rate=0.6) == [0, 2]


def test_only_random_summaries_depend_on_the_seed():
    assert essential(SummaryConfig(summarizer="first", seed=5)) == SummaryConfig(summarizer="first")
    assert essential(SummaryConfig(summarizer="random", seed=5)).seed == 5
