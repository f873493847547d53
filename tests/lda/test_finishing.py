import pickle

import numpy as np
import pytest

from sparklda.lda.documents import Documents
from sparklda.lda.finishing import dense_pass, sparse_pass
from sparklda.lda.finishing.batch import Batch, Held
from sparklda.lda.finishing.pass_step import Topics
from sparklda.lda.finishing.passes import MOST_DENSE_TOPICS, Finishing, Pass, Progress
from sparklda.lda.kernels import lanes
from sparklda.lda.sampling.sketching import sketch
from sparklda.lda.sparse_counts import SparseCounts
from sparklda.lda.topic_model import TopicModel
from tests import reference
from tests.corpora import drawn_documents

ALPHA, BETA, POWER = 0.2, 0.05, 0.85


def numpy_pass(bags, n_dk, n_wk):
    denominator = n_wk.sum(axis=0) + len(n_wk) * BETA
    g = (n_dk[:, None] + ALPHA) * (n_wk + BETA) / denominator
    g /= g.sum(axis=2, keepdims=True)
    # The sparse kernel leaves a token out only of the topics that its document holds.
    g *= n_dk[:, None] > 0
    c = bags[:, :, None] ** POWER
    of_word = np.maximum(n_wk - g * (1 + 0.4 * (c - 1)), 0) + BETA
    r = (np.maximum(n_dk[:, None] - g, 0) + ALPHA) * of_word / denominator
    r *= c / r.sum(axis=2, keepdims=True)
    return r.sum(axis=1), r.sum(axis=0)


def kernel_pass(kernel, documents, n_dk, n_wk, units, stream=0):
    n_words, n_topics = n_wk.shape
    batch, held = Batch.of(documents), SparseCounts.of(n_dk)
    batch.held = Held(held.row_starts(len(n_dk)), held.columns.astype(np.uint16), held.values)
    topics = Topics(
        word_topic=lanes.pad(n_wk),
        inverse=lanes.pad(1 / (n_wk.sum(axis=0) + n_words * BETA)),
        alpha=lanes.pad(np.full(n_topics, ALPHA)),
        beta=np.float32(BETA),
        units=np.full(n_words, units, np.float32),
        burst_power=POWER,
    )
    sums = lanes.zeros(n_words, n_topics, np.int32)
    new = kernel.step(batch, topics, batch.signatures + np.uint64(stream), np.float32(0), sums)
    assert not sums[:, n_topics:].any()
    rows = np.repeat(np.arange(len(n_dk)), np.diff(new.offsets))
    return SparseCounts(rows, new.topics, new.counts).table(*n_dk.shape), sums[:, :n_topics] / units


def random_state(n_topics):
    random = np.random.default_rng(n_topics)
    documents = Documents.from_lists([*drawn_documents(20, 50, 40, 3, seed=n_topics), []])
    return documents, 0.01 + random.gamma(0.3, 5, (21, n_topics)), random.gamma(0.3, 5, (40, n_topics))


@pytest.mark.parametrize("kernel", [dense_pass, sparse_pass])
@pytest.mark.parametrize("n_topics", [2, 16, 37])
def test_a_kernel_equals_the_formula_in_numpy(kernel, n_topics):
    documents, n_dk, n_wk = random_state(n_topics)
    new_n_dk, new_n_wk = kernel_pass(kernel, documents, n_dk, n_wk, units=2**20)
    expected_n_dk, expected_n_wk = numpy_pass(documents.bags(40).toarray(), n_dk, n_wk)
    np.testing.assert_allclose(new_n_wk, expected_n_wk, rtol=1e-4, atol=1e-4)
    is_kept_whole = expected_n_dk > 0.26
    np.testing.assert_allclose(new_n_dk[is_kept_whole], expected_n_dk[is_kept_whole], rtol=2**-8)
    assert (new_n_dk[~is_kept_whole] < 0.27).all()


def test_coarse_units_round_without_bias():
    documents, n_dk, n_wk = random_state(8)
    rounded = [kernel_pass(dense_pass, documents, n_dk, n_wk, 4, number << 32)[1] for number in range(400)]
    expected = numpy_pass(documents.bags(40).toarray(), n_dk, n_wk)[1]
    np.testing.assert_allclose(np.mean(rounded, axis=0), expected, atol=0.1)


def test_topics_that_a_document_lacks_get_their_share_on_average():
    documents, n_dk, n_wk = random_state(20)
    n_dk[n_dk < 2] = 0
    drawn = [kernel_pass(sparse_pass, documents, n_dk, n_wk, 64, number << 32) for number in range(1000)]
    expected = numpy_pass(documents.bags(40).toarray(), n_dk, n_wk)
    assert expected[0][n_dk == 0].sum() > 0.1 * expected[0].sum()
    for draws, mean in zip(zip(*drawn, strict=True), expected, strict=True):
        errors = np.std(draws, axis=0) / np.sqrt(len(draws))
        assert (np.abs(np.mean(draws, axis=0) - mean) < 5 * errors + 0.004 * mean + 0.02).all()


def finishing_of(documents, n_words, n_topics, passes):
    counts = np.bincount(np.concatenate(documents), minlength=n_words)
    return Finishing(word_counts=counts, n_topics=n_topics, alpha=ALPHA, beta=BETA, passes=passes)


@pytest.mark.parametrize(("seed", "n_topics"), [(0, 5), (1, 20), (2, MOST_DENSE_TOPICS + 1)])
def test_any_division_and_order_of_the_documents_gives_the_same_bits(seed, n_topics):
    random = np.random.default_rng(seed)
    documents = drawn_documents(2500, 20, 100, 5, seed)
    start, finishing = random.gamma(0.3, 5, (100, n_topics)), finishing_of(documents, 100, n_topics, passes=5)

    parts = np.array_split(random.permutation(len(documents)), 7)
    batches = [
        batch
        for part in parts
        for batch in finishing.batches(Documents.from_lists([documents[d] for d in part]))
    ]
    course = Progress(finishing, start)
    for number in range(finishing.passes):
        sums = finishing.empty_sums()
        for batch in batches:
            Pass(finishing, course.table, number).apply(batch, sums)
        batches = pickle.loads(pickle.dumps(batches))
        course.advance(number, sums[30:], 30)
        course.advance(number, sums[:30])

    assert np.array_equal(course.counts, finishing.run(start, Documents.from_lists(documents), threads=2))


@pytest.mark.parametrize("largest", [255, 256, 65_535, 65_536])
def test_large_word_ids_and_counts_survive_a_round(largest):
    finishing = Finishing(word_counts=np.ones(largest + 1), n_topics=2, alpha=ALPHA, beta=BETA, passes=1)
    (batch,) = finishing.batches(Documents.from_lists([[3] + [largest] * largest]))
    moved = pickle.loads(pickle.dumps(batch))
    assert (moved.words.tolist(), moved.counts.tolist()) == ([3, largest], [1, largest])


@pytest.mark.parametrize("most_dense_topics", [MOST_DENSE_TOPICS, 5], ids=["dense", "sparse"])
def test_finishing_recovers_what_summaries_lost(monkeypatch, most_dense_topics):
    monkeypatch.setattr("sparklda.lda.finishing.passes.MOST_DENSE_TOPICS", most_dense_topics)
    documents = drawn_documents(350, 200, 500, 6, seed=2)
    training, test = documents[:300], documents[300:]
    openings = Documents.from_lists([words[:25] for words in training])
    sketched = sketch(
        openings, 500, 6, alpha=ALPHA, beta=BETA, seed=0, sweeps=200, will_finish=True
    ).word_topic
    finished = finishing_of(training, 500, 6, passes=20).run(sketched, Documents.from_lists(training))

    def perplexity(counts):
        return reference.perplexity(TopicModel.from_counts(counts, ALPHA, BETA).probabilities, ALPHA, test)

    assert perplexity(finished) < 0.99 * perplexity(sketched)
    assert finished.sum() == pytest.approx(sum(map(len, training)), rel=2e-3)


def test_the_sums_of_a_very_frequent_word_fit_in_int32():
    counts = np.array([1, 10**6, 10**8, 5 * 10**9])
    units = Finishing(word_counts=counts, n_topics=2, alpha=ALPHA, beta=BETA, passes=1).units
    assert (counts * units < 2**31).all()
    assert units[0] == 64
