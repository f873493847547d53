import math

import numpy as np
import pytest

from sparklda.lda.documents import Documents
from sparklda.lda.inference import Inference
from sparklda.lda.metrics import measures
from sparklda.lda.metrics.divergence import divergence_sums, js_scores
from sparklda.lda.topic_model import TopicModel
from tests import reference
from tests.corpora import drawn_documents


def random_model(n_words, n_topics, seed):
    """Most counts are 0, as in a trained model, so many probabilities tie."""
    counts = np.random.default_rng(seed).poisson(0.4, (n_words, n_topics)) ** 3
    return TopicModel.from_counts(counts.astype(np.float32), alpha=0.1, beta=0.01)


def perplexity(model, documents):
    unigram = np.zeros(model.probabilities.shape[1])
    tokens, nats, _ = measures.completion_sums(Documents.from_lists(documents), Inference(model), unigram)
    return math.exp(-nats / tokens)


def test_uniform_topics_have_the_vocabularys_size_as_perplexity():
    uniform = TopicModel.from_counts(np.zeros((70, 3), np.float32), alpha=0.1, beta=0.01)
    assert perplexity(uniform, drawn_documents(5, 30, 70, 2, seed=0)) == pytest.approx(70)


def test_doubling_the_test_set_leaves_perplexity_unchanged():
    model, documents = random_model(50, 4, seed=0), drawn_documents(10, 30, 50, 3, seed=0)
    assert perplexity(model, documents * 2) == pytest.approx(perplexity(model, documents))


@pytest.mark.parametrize(("n_words", "n_topics"), [(6, 2), (40, 5), (80, 19)])
def test_every_measure_equals_its_definition(n_words, n_topics):
    model = random_model(n_words, n_topics, seed=n_words)
    documents = [words.tolist() for words in drawn_documents(25, 70, n_words, 3, seed=1)] + [[], [3]]
    top = model.top_words(10)
    halves = (Documents.from_lists(documents[:9]), Documents.from_lists(documents[9:]))
    windows = sum(measures.window_sums(half, top, n_words) for half in halves)
    blocks = np.array_split(model.probabilities, 3, axis=1)
    js_paper, js_mean = js_scores(sum(map(divergence_sums, blocks)), n_topics)
    found = {
        "perplexity": perplexity(model, documents),
        "npmi": measures.npmi(windows, top.shape[1]),
        "diversity": measures.diversity(top),
        "js_paper": js_paper,
        "js_mean": js_mean,
    }
    phi = model.probabilities.astype(float)
    assert found == pytest.approx(reference.scores(phi, model.alpha, [], documents), rel=1e-4)


def test_a_mixture_is_the_em_estimate_and_the_prior_when_there_are_no_words():
    model = random_model(40, 5, seed=3)
    words = drawn_documents(1, 50, 40, 2, seed=3)[0]
    fitted, empty = Inference(model).mixtures(Documents.from_lists([words, []]))
    np.testing.assert_allclose(
        fitted, reference.mixture(model.probabilities.astype(float), model.alpha, words), rtol=1e-3
    )
    np.testing.assert_allclose(empty, 0.2)
