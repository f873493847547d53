"""The steps of a comparison, each against an answer worked out another way."""

import math
import random
from functools import reduce
from itertools import combinations

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import fisher_exact, power_divergence

from sparklda.analysis.compare import contrast, counts, lda, lsa
from sparklda.analysis.compare.counts import SideCounts, count_side
from sparklda.analysis.compare.sentences import Fitness, Sentence, digest, prepare_document
from sparklda.analysis.compare.updates import trend_of
from sparklda.analysis.compare.verdict import judge, shuffle_p_value, word_p_value
from sparklda.analysis.compare.weights import Weights, evidence, word_weights
from sparklda.config.compare import CompareConfig
from sparklda.text.languages import Language


def document(name, *lines):
    return [
        Sentence(str(name), position, line, words, Fitness.GOOD, digest(line), words, len(words))
        for position, line in enumerate(lines)
        for words in [tuple(line.split())]
    ]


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
    assert [sentence.terms for sentence in prepare_document("id", text, Language.of(language))] == [terms]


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
    assert [sentence.fitness for sentence in prepare_document("id", text, Language.of("en"))] == [fitness]


def test_counts_by_hand():
    side = count_side([document(1, "oven oven", "oven loaf"), document(2, "oven"), []])
    assert (side.n_documents, side.n_sentences) == (2, 3)
    assert (side.occurrences, side.documents) == ({"oven": 4, "loaf": 1}, {"oven": 2, "loaf": 1})
    assert side.mass == {"oven": 210 + 100, "loaf": 100}


@pytest.mark.parametrize("seed", range(5))
def test_partitions_change_neither_counts_nor_summary(monkeypatch, seed):
    monkeypatch.setattr(counts, "SAMPLE_SIZE", 7)
    monkeypatch.setattr(contrast, "MAX_CANDIDATES", 9)
    rng = random.Random(seed)
    own, other = clumpy_documents(rng, 30), clumpy_documents(rng, 20)
    shuffled = rng.sample(own, len(own))
    parts = [shuffled[start::4] for start in range(4)]
    assert reduce(SideCounts.merge, map(count_side, parts)) == count_side(own)

    weights = word_weights(count_side(own), count_side(other))

    def scored(documents):
        return [candidate for each in documents for candidate in contrast.score_document(each, weights)]

    best = [candidate for part in parts for candidate in contrast.best_candidates(scored(part))]
    summary = contrast.select(scored(own), weights, CompareConfig())
    assert contrast.select(best, weights, CompareConfig()) == summary
    assert summary[0].score == pytest.approx(max(candidate.score for candidate in best))


def test_evidence_is_built_on_scipys_likelihood_ratio():
    g2 = power_divergence([30, 10], [10, 30], lambda_="log-likelihood").statistic
    assert evidence(30, 10, 100, 300) == pytest.approx((g2 - 3.84 + 0.05 * g2) * 0.8)
    assert evidence(10, 30, 300, 100) == evidence(10, 30, 100, 300) == 0


def test_a_covered_word_is_worth_less():
    weights = Weights({"oven": 10, "loaf": 2, "crust": 1, "tide": 6}, dict.fromkeys(["oven", "tide"], 3))
    candidates = contrast.score_document(
        document(1, "oven loaf", "oven crust", "tide pier", "hull mast"), weights
    )
    picks = contrast.select(candidates, weights, CompareConfig(sentences=3))
    assert [pick.position for pick in picks] == [0, 2, 1]
    assert [pick.score for pick in picks] == pytest.approx(np.array([12, 6, 4]) * (6 / 7) ** 2 / 10**0.75)


def test_a_sentence_quoted_within_a_pick_is_a_repeat():
    weights = Weights(dict.fromkeys("abcdefghijklmnop", 1), {"a": 1})
    candidates = contrast.score_document(document(1, " ".join("abcdefghijklmnop"), "a b c d"), weights)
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
    pairs = [[count_side(clumpy_documents(rng, size)) for size in (6, 14)] for _ in range(100)]
    p_values = np.array([judge(a, b, seed=0).p_value for a, b in pairs])
    assert np.count_nonzero(p_values <= 0.01) <= 4
    assert 0.4 < p_values.mean() < 0.6


def test_the_word_test_is_fishers_and_finds_what_a_sample_misses(monkeypatch):
    monkeypatch.setattr(counts, "SAMPLE_SIZE", 5)
    a = count_side(document(index, "oven loaf" if index < 20 else "oven") for index in range(200))
    b = count_side(document(index, "oven") for index in range(300))
    one_sided = fisher_exact([[20, 180], [0, 300]], alternative="greater").pvalue
    assert word_p_value(a, b) == pytest.approx(2 * 2 * one_sided, rel=1e-6, abs=0)
    assert judge(a, b, seed=0).outcome == "different"


@pytest.mark.parametrize(("size", "outcome"), [(1, "untested"), (4, "untested"), (7, "different")])
def test_the_verdict_needs_enough_documents(size, outcome):
    a, b = (count_side(document(n, f"{word} {word}{n}") for n in range(size)) for word in ("oven", "tide"))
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
