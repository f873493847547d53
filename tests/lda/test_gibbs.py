from collections import Counter
from itertools import product

import numpy as np
import pytest
from scipy.special import gammaln

from sparklda.lda.documents import Documents
from sparklda.lda.sampling.gibbs import GibbsSampler
from sparklda.lda.sampling.sketching import sketch
from sparklda.lda.topic_model import TopicModel
from tests import reference
from tests.corpora import drawn_documents


def counts_of(rows, topics, shape):
    table = np.zeros(shape)
    np.add.at(table, (rows, topics), 1)
    return table


def exact_posterior(sampler, n_words, n_topics, alpha, beta):
    """The probability of every assignment of topics to tokens (Griffiths & Steyvers 2004)."""
    logs = {}
    for topics in product(range(n_topics), repeat=len(sampler.words)):
        by_word = counts_of(sampler.words, topics, (n_words, n_topics))
        by_document = counts_of(sampler.documents, topics, (sampler.documents.max() + 1, n_topics))
        of_words = gammaln(by_word + beta).sum() - gammaln(by_word.sum(axis=0) + n_words * beta).sum()
        logs[topics] = of_words + gammaln(by_document + alpha).sum()
    weights = np.exp(np.array(list(logs.values())) - max(logs.values()))
    return dict(zip(logs, weights / weights.sum(), strict=True))


def distance_from_posterior(documents, n_words, n_topics, sampled_priors, true_priors, draws):
    sampler = GibbsSampler(Documents.from_lists(documents), n_words, n_topics, seed=1, shards=1)
    seen = Counter()
    for _ in range(draws):
        sampler.run(1, *sampled_priors)
        seen[tuple(sampler.topics.tolist())] += 1
    exact = exact_posterior(sampler, n_words, n_topics, *true_priors)
    return sum(abs(seen[state] / draws - probability) for state, probability in exact.items()) / 2


@pytest.mark.parametrize(
    ("documents", "n_topics"),
    [([[0, 0, 1], [1, 2]], 2), ([[0, 1], [1]], 3), ([[0, 0]], 18)],
    ids=["two topics", "three topics", "more topics than lanes"],
)
def test_one_shard_visits_states_as_often_as_the_exact_posterior_says(documents, n_topics):
    priors = (0.05, 0.3) if n_topics > 3 else (0.4, 0.3)
    noise = 0.06 if n_topics > 3 else 0.025
    assert distance_from_posterior(documents, 3, n_topics, priors, priors, draws=25_000) < noise


def test_that_comparison_notices_a_wrong_prior():
    assert distance_from_posterior([[0, 0, 1], [1, 2]], 3, 2, (0.4, 0.6), (0.4, 0.3), draws=10_000) > 0.06


@pytest.mark.parametrize(("n_topics", "shards"), [(2, 1), (16, 2), (17, 3), (50, 8)])
def test_the_tables_count_the_tokens_topics(n_topics, shards):
    documents = [*drawn_documents(30, 40, 60, 4, seed=n_topics), []]
    sampler = GibbsSampler(Documents.from_lists(documents), 60, n_topics, seed=0, shards=shards)
    sampler.run(5, 0.1, 0.01, threads=2)
    tokens = Counter((number, word) for number, words in enumerate(documents) for word in words)
    assert Counter(zip(sampler.documents.tolist(), sampler.words.tolist(), strict=True)) == tokens
    assert np.array_equal(sampler.word_topic, counts_of(sampler.words, sampler.topics, (60, n_topics)))
    assert np.array_equal(
        sampler.document_topic, counts_of(sampler.documents, sampler.topics, (31, n_topics))
    )


def test_the_chain_depends_on_the_seed_and_not_on_the_threads():
    documents = Documents.from_lists(drawn_documents(200, 100, 300, 5, seed=0))

    def topics(seed, threads):
        sampler = GibbsSampler(documents, 300, 5, seed, shards=4)
        sampler.run(10, 0.1, 0.01, threads=threads)
        return sampler.topics

    assert np.array_equal(topics(0, threads=1), topics(0, threads=3))
    assert not np.array_equal(topics(0, threads=1), topics(1, threads=1))


def held_out_perplexity(counts, test):
    model = TopicModel.from_counts(counts, 0.2, 0.05)
    return reference.perplexity(model.probabilities.astype(float), model.alpha, test)


def test_sharded_topics_predict_as_well_as_unsharded_ones():
    documents = drawn_documents(450, 120, 400, 6, seed=3)

    def best_of_three(shards):
        samplers = [
            GibbsSampler(Documents.from_lists(documents[:400]), 400, 6, seed, shards) for seed in range(3)
        ]
        for sampler in samplers:
            sampler.run(150, 0.2, 0.05)
        return min(held_out_perplexity(sampler.word_topic, documents[400:]) for sampler in samplers)

    assert best_of_three(shards=8) == pytest.approx(best_of_three(shards=1), rel=0.01)


def test_a_model_that_will_not_be_finished_is_plain_gibbs_sampling():
    documents = Documents.from_lists(drawn_documents(50, 60, 80, 4, seed=1))
    plain = GibbsSampler(documents, 80, 4, seed=7)
    plain.run(12, 0.2, 0.05)
    sketched = sketch(documents, 80, 4, alpha=0.2, beta=0.05, seed=7, sweeps=12, will_finish=False)
    assert np.array_equal(sketched.word_topic, plain.word_topic)
