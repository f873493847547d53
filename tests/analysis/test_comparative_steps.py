"""The steps of a comparison, each against an answer worked out another way."""

import math
import random
from itertools import combinations

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import fisher_exact, power_divergence

from sparklda.analysis.compare import contrast, counts, lda, lsa
from sparklda.analysis.compare.counts import count_side
from sparklda.analysis.compare.on_runner import (
    as_rows,
    compare_documents,
    compare_rows,
    sentences_in_memory,
    split_sides,
)
from sparklda.analysis.compare.sentences import Fitness, Sentence, digest
from sparklda.analysis.compare.updates import trend_of
from sparklda.analysis.compare.verdict import judge, shuffle_p_value, word_p_value
from sparklda.analysis.compare.weights import Weights, evidence
from sparklda.config.compare import CompareConfig
from sparklda.rows import no_scratch
from sparklda.text.languages import Language


def document(name, *lines):
    return [
        Sentence(str(name), position, line, words, Fitness.GOOD, digest(line), words, len(words))
        for position, line in enumerate(lines)
        for words in [tuple(line.split())]
    ]


def split(*sets, language="xx"):
    """Each set is a list of documents, or of texts."""
    texts = [
        [
            (str(number), each)
            if isinstance(each, str)
            else (each[0].document, "\n".join(s.text for s in each))
            for number, each in enumerate(its)
        ]
        for its in (*sets, [])[:2]
    ]
    return split_sides(as_rows(*texts, Language.of(language)), Language.of(language), no_scratch)


def counted(*sets):
    sides, terms = split(*sets)
    return [count_side(side, terms) for side in sides]


def sentences_of(text, language):
    (side, _), terms = split([text], language=language)
    return sentences_in_memory(side, terms, Language.of(language))[0]


def clumpy_documents(rng, n_documents):
    """Each repeats a few words of its own choosing."""
    favourites = [rng.sample([f"w{index}" for index in range(60)], 8) for _ in range(n_documents)]
    return [
        document(rng.random(), *(" ".join(rng.choices(words, k=6)) for _ in range(4))) for words in favourites
    ]


@pytest.mark.parametrize(
    ("language", "text", "terms"),
    [
        ("en", "The 3 ferries were carrying children.", ("ferry", "carry", "child")),
        ("fr", "Les chevaux mangeaient des pommes.", ("cheval", "manger", "pomme")),
        ("es", "Los caballos comían las manzanas.", ("caballo", "comer", "manzana")),
        ("xx", "Words stay unchanged.", ("words", "stay", "unchanged")),
    ],
)
def test_terms_are_lemmas_without_stop_words(language, text, terms):
    assert [sentence.terms for sentence in sentences_of(text, language)] == [terms]


@pytest.mark.parametrize(
    ("text", "fitness"),
    [
        ("The harbour opened on 4 May 1921 after a long delay.", Fitness.GOOD),
        ("“We will bake again tomorrow,” the owner said.", Fitness.GOOD),
        ("Harbour Opens After A Long And Costly Delay", Fitness.SPARE),
        (", and the crust is always very crisp .", Fitness.SPARE),
        ("- and the crust is always very crisp.", Fitness.SPARE),
        ("The baker said that he would wait for...", Fitness.SPARE),
        ("Dough needs time.", Fitness.SPARE),
        ("Posted by the harbour desk on Tuesday, May 4, 2021 at 10:15 a.m.", Fitness.NEVER),
        ("Publié le 4 mai 2021 à 10h15", Fitness.NEVER),
        ("Read more.", Fitness.NEVER),
        ("* * *", Fitness.NEVER),
    ],
)
def test_fitness(text, fitness):
    assert [sentence.fitness for sentence in sentences_of(text, "en")] == [fitness]


def test_counts_by_hand():
    side, _ = counted([document(1, "oven oven", "oven loaf"), document(2, "oven"), ""])
    assert (side.n_documents, side.n_sentences) == (2, 3)
    assert (side.occurrences, side.documents) == ({"oven": 4, "loaf": 1}, {"oven": 2, "loaf": 1})
    assert side.mass == {"oven": 210 + 100, "loaf": 100}


@pytest.mark.parametrize("seed", range(5))
def test_partitions_change_neither_counts_nor_summary(monkeypatch, seed):
    monkeypatch.setattr(counts, "SAMPLE_SIZE", 7)
    monkeypatch.setattr(contrast, "MAX_CANDIDATES", 9)
    rng = random.Random(seed)
    own, other = clumpy_documents(rng, 30), clumpy_documents(rng, 20)
    texts = [[(each[0].document, "\n".join(s.text for s in each)) for each in side] for side in (own, other)]
    whole = compare_documents(*texts, Language.of("xx"), CompareConfig())

    def in_parts(side):
        rows = rng.sample(side, len(side))
        parts = [as_rows(rows[start::4], [], Language.of("xx"))[0] for start in range(4)]
        return parts[0].union(parts[1]).union(parts[2]).union(parts[3])

    assert compare_rows(*map(in_parts, texts), Language.of("xx"), CompareConfig(), no_scratch) == whole
    assert whole.a.picks and whole.a.n_documents == 30


def test_sets_that_differ_only_by_a_negation_are_not_identical():
    def outcome(a, b):
        return compare_documents([("1", a)], [("1", b)], Language.of("en"), CompareConfig()).verdict.outcome

    assert outcome("We didn't like the oven.", "We like the oven.") != "identical"
    assert outcome("We didn't like the oven.", "we didn’t like the OVEN") == "identical"


def test_evidence_is_built_on_scipys_likelihood_ratio():
    g2 = power_divergence([30, 10], [10, 30], lambda_="log-likelihood").statistic
    assert evidence(30, 10, 100, 300) == pytest.approx((g2 - 3.84 + 0.05 * g2) * 0.8)
    assert evidence(10, 30, 300, 100) == evidence(10, 30, 100, 300) == 0


def test_a_covered_word_is_worth_less():
    weights = Weights({"oven": 10, "loaf": 2, "crust": 1, "tide": 6}, dict.fromkeys(["oven", "tide"], 3))
    sentences = document(1, "oven loaf", "oven crust", "tide pier", "hull mast")
    (side, _), terms = split([sentences])
    scored = contrast.score_sentences(side, terms, weights).collect()
    assert scored["score"].to_pylist() == pytest.approx(np.array([12, 11, 6, 0]) * (6 / 7) ** 2 / 10**0.75)
    candidates = map(contrast.Candidate, sentences, scored["typicality"].to_pylist())
    picks = contrast.select(candidates, weights, CompareConfig(sentences=3))
    assert [pick.position for pick in picks] == [0, 2, 1]
    assert [pick.score for pick in picks] == pytest.approx(np.array([12, 6, 4]) * (6 / 7) ** 2 / 10**0.75)


def test_a_sentence_quoted_within_a_pick_is_a_repeat():
    weights = Weights(dict.fromkeys("abcdefghijklmnop", 1), {"a": 1})
    candidates = [
        contrast.Candidate(each, 1) for each in document(1, " ".join("abcdefghijklmnop"), "a b c d")
    ]
    assert len(contrast.select(candidates, weights, CompareConfig())) == 1


def test_the_shuffle_test_agrees_with_trying_every_split():
    documents = [
        tuple(sorted(set(each[0].terms + each[1].terms))) for each in clumpy_documents(random.Random(3), 9)
    ]
    words = sorted(set().union(*documents))
    vectors = np.array([[word in each for word in words] for each in documents], float)
    vectors *= np.log(1 + 9 / vectors.sum(axis=0))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    distances = [
        math.dist(vectors[list(chosen)].mean(axis=0), np.delete(vectors, chosen, axis=0).mean(axis=0))
        for chosen in combinations(range(9), 4)
    ]
    exact = np.mean(np.array(distances) >= distances[0])
    assert shuffle_p_value(documents[:4], documents[4:], seed=0) == pytest.approx(exact, abs=0.04)


def test_clumped_words_raise_few_false_alarms():
    rng = random.Random(0)
    pairs = [counted(clumpy_documents(rng, 6), clumpy_documents(rng, 14)) for _ in range(100)]
    p_values = np.array([judge(a, b, seed=0).p_value for a, b in pairs])
    assert np.count_nonzero(p_values <= 0.01) <= 4
    assert 0.4 < p_values.mean() < 0.6


def test_the_word_test_is_fishers_and_finds_what_a_sample_misses(monkeypatch):
    monkeypatch.setattr(counts, "SAMPLE_SIZE", 5)
    a, b = counted(["oven loaf"] * 20 + ["oven"] * 180, ["oven"] * 300)
    one_sided = fisher_exact([[20, 180], [0, 300]], alternative="greater").pvalue
    assert word_p_value(a, b) == pytest.approx(2 * 2 * one_sided, rel=1e-6, abs=0)
    assert judge(a, b, seed=0).outcome == "different"


@pytest.mark.parametrize(("size", "outcome"), [(1, "untested"), (4, "untested"), (7, "different")])
def test_the_verdict_needs_enough_documents(size, outcome):
    a, b = counted(*([f"{word} {word}{n}" for n in range(size)] for word in ("oven", "tide")))
    assert judge(a, b, seed=0).outcome == outcome


@pytest.mark.parametrize(("similarity", "metric"), [("cosine", "cosine"), ("pearson", "correlation")])
def test_topic_novelty_is_scipys_distance_to_the_nearest_topic(similarity, metric):
    own, other = np.random.default_rng(0).dirichlet(np.ones(12), size=(2, 4))
    assert lda.topic_novelty(own, other, similarity) == pytest.approx(cdist(own, other, metric).min(axis=1))


@pytest.mark.parametrize(
    ("equation", "handicap", "expected"), [(3, 0, [2.0, 2.5]), (3, 1, [0.5, 0.625]), (4, 0.5, [0.2, 1.0])]
)
def test_sentence_equations_by_hand(equation, handicap, expected):
    phi, theta = np.array([[0.5, 0.5], [0.75, 0.25]]), np.array([[0.2, 0.8]])
    model = lda.SideModel(document(1, "loaf loaf loaf oven"), {"loaf": 0, "oven": 1}, phi, theta)
    config = CompareConfig(equation=equation, length_handicap=handicap)
    assert lda.sentence_probabilities(model, config)[:, 0] == pytest.approx(expected)


def test_lsa_by_hand():
    # The sentences share no word, so each is a singular vector; only "pier" recurs in B.
    a, b = document(1, "pier pier pier", "oven oven", "loaf"), document(2, "pier")
    picks, _ = lsa.summarize(a, b, CompareConfig(topics=3))
    assert [(pick.position, pick.score) for pick in picks] == [(1, 2), (2, 1), (0, 0)]


@pytest.mark.parametrize(
    ("share_a", "share_b", "trend"),
    [(0, 0.2, "emerging"), (0.1, 0.3, "activating"), (0.2, 0.2, "non-activating"), (0.4, 0.01, "perishing")],
)
def test_trends(share_a, share_b, trend):
    assert trend_of(share_a, share_b) == trend
