from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from scipy import sparse

from sparklda.config import ModelConfig
from sparklda.lda.documents import Documents
from sparklda.lda.kernels.products import product_blocks
from sparklda.lda.metrics.agreement import agreement
from sparklda.lda.sampling import dense_sweep, sketch_text
from sparklda.lda.sampling.chain import Chain
from sparklda.lda.sampling.clustering import cluster_documents
from sparklda.lda.sampling.combining import choose_cover, combine
from sparklda.lda.sampling.gibbs import GibbsSampler
from sparklda.lda.sampling.sketching import sketch
from sparklda.lda.sampling.sweeps import default_sweeps, sketch_count
from sparklda.lda.sparse_counts import SparseCounts
from sparklda.lda.topic_model import TopicModel, top_word_ids
from tests import reference
from tests.corpora import drawn_documents

WORDS_A_SUBJECT = 12


def planted(n_subjects, n_documents=300, length=30, seed=0):
    """Document d has only the words of the subject d mod n_subjects."""
    subjects = np.arange(n_documents) % n_subjects
    words = np.random.default_rng(seed).integers(WORDS_A_SUBJECT, size=(n_documents, length))
    return Documents.from_lists(words + WORDS_A_SUBJECT * subjects[:, None]), subjects


def sketched(documents, n_words, n_topics, **settings):
    usual = {"alpha": 0.1, "beta": 0.01, "seed": 0, "sweeps": 20, "sketches": 4, "will_finish": True}
    return sketch(documents, n_words, n_topics, **usual | settings)


def subjects_of(word_topic):
    return [set((words // WORDS_A_SUBJECT).tolist()) for words in top_word_ids(word_topic.T, 10)]


@pytest.mark.parametrize("largest", [50, 2**20])
def test_cells_add_up_as_scipys_do(largest):
    random = np.random.default_rng(largest)
    rows, columns = (random.choice(random.integers(largest, size=9), 300) for _ in range(2))
    values = random.integers(1, 5, 300).astype(np.float32)
    expected = sparse.coo_array((values, (rows, columns)))
    expected.sum_duplicates()
    found = SparseCounts.summed(rows, columns, values)
    assert all(map(np.array_equal, found, (expected.row, expected.col, expected.data)))


def test_a_product_in_blocks_is_the_product():
    random = np.random.default_rng(0)
    left, right = random.poisson(0.2, (700, 30)), random.poisson(0.2, (30, 900))
    blocks = [block for _, block in product_blocks(SparseCounts.of(left), SparseCounts.of(right), (700, 900))]
    assert len(blocks) > 1
    assert np.array_equal(np.vstack(blocks), left @ right)


def test_clustering_does_not_mix_subjects():
    documents, subjects = planted(3)
    bags = SparseCounts.summed(documents.owners, documents.word_ids)
    clusters = cluster_documents(bags, len(documents), 15, np.random.default_rng(0))
    assert all(len(set(subjects[clusters == cluster])) <= 1 for cluster in range(15))


def new_chain(documents, n_words, n_topics, seed):
    random = np.random.default_rng(seed)
    return Chain(
        documents, random.integers(n_topics, size=len(documents.word_ids)), n_words, n_topics, random
    )


@pytest.fixture(params=["dense", "sparse"])
def sweep(request, monkeypatch):
    if request.param == "sparse":
        monkeypatch.setattr(dense_sweep, "MOST_TOPICS", 0)
    return request.param


@pytest.mark.parametrize("n_topics", [2, 16, 17, 70])
def test_a_chains_counts_are_those_of_its_tokens_topics(n_topics, sweep):
    chain = new_chain(
        Documents.from_lists([*drawn_documents(30, 60, 60, 4, seed=1), [], [5]]), 60, n_topics, 0
    )
    before = chain.topics.copy()
    for _ in range(5):
        chain.sweep(0.5, 0.1)
    if sweep == "dense":
        counts = chain._sweep.table
        held = {cell: count for cell, count in np.ndenumerate(counts) if count}
    else:
        spans, topics, counts = chain._sweep.slots
        held = {(d, topics[slot]): counts[slot] for d, span in enumerate(spans) for slot in range(*span)}
    assert held == Counter(zip(chain.documents.tolist(), chain.topics.tolist(), strict=True))
    assert counts.sum() == len(before)
    assert (chain.topics != before).mean() > 0.3


def test_the_chain_predicts_as_well_as_the_exact_sampler(sweep):
    documents = drawn_documents(450, 120, 400, 6, seed=3)
    training = Documents.from_lists(documents[:400])

    def perplexity(counts):
        return reference.perplexity(
            TopicModel.from_counts(counts, 0.2, 0.05).probabilities, 0.2, documents[400:]
        )

    exact, quick = [], []
    for seed in range(3):
        sampler, chain = GibbsSampler(training, 400, 6, seed), new_chain(training, 400, 6, seed)
        sampler.run(150, 0.2, 0.05)
        for _ in range(150):
            chain.sweep(0.2, 0.05)
        exact.append(perplexity(sampler.word_topic))
        quick.append(perplexity(chain.word_topic.table(400, 6)))
    assert min(quick) == pytest.approx(min(exact), rel=0.01)


@pytest.mark.parametrize("seed", range(3))
def test_the_lazy_cover_is_the_greedy_one(seed):
    similarity = np.random.default_rng(seed).random((30, 30)).astype(np.float32)
    worth, expected = similarity.astype(float) ** 4, []
    for _ in range(8):
        expected.append(max(range(30), key=lambda topic: worth[[*expected, topic]].max(axis=0).sum()))
    assert choose_cover(SparseCounts.of(similarity), 30, 8).tolist() == expected


def test_combining_keeps_what_recurs_and_counts_who_found_it():
    subjects = np.kron(np.eye(6), np.full(WORDS_A_SUBJECT, 9))
    found = [[0, 1, 2], [2, 0, 1], [3, 1, 0], [0, 4, 1]]
    word_topic, support = combine([SparseCounts.of(subjects[each]) for each in found], subjects.shape[1], 3)
    assert dict(zip(map(tuple, subjects_of(word_topic)), support, strict=True)) == {
        (0,): 1,
        (1,): 1,
        (2,): 0.5,
    }


@pytest.mark.parametrize("seed", range(3))
def test_combined_sketches_find_every_planted_subject(seed):
    counts = sketched(planted(12, seed=seed)[0], 12 * WORDS_A_SUBJECT, 12, seed=seed, sketches=8)
    assert sorted(map(sorted, subjects_of(counts.word_topic))) == [[subject] for subject in range(12)]


@pytest.mark.parametrize("learn_priors", [False, True])
def test_sketches_depend_on_the_seed_and_not_on_the_threads(learn_priors):
    documents = Documents.from_lists(drawn_documents(100, 50, 200, 5, seed=0))
    one, three, other = (
        sketched(documents, 200, 5, seed=seed, threads=threads, learn_priors=learn_priors)
        for seed, threads in [(0, 1), (0, 3), (1, 1)]
    )
    assert all(map(np.array_equal, one, three))
    assert not np.array_equal(one.word_topic, other.word_topic)


@pytest.mark.parametrize(
    ("settings", "n_tokens", "expected"),
    [
        ({}, 5_000_000, 8),
        ({}, 50_000, 20),
        ({}, 500, 24),
        ({"topics": 1000}, 500, 8),
        ({"sketches": 3}, 500, 3),
        ({"sketches": 3, "finish_passes": 0}, 500, 1),
    ],
)
def test_a_small_corpus_gets_more_sketches(settings, n_tokens, expected):
    assert sketch_count(ModelConfig(**settings), n_tokens) == expected


def test_sketches_of_larger_topics_get_more_sweeps():
    small, large = (default_sweeps(1_000_000, k, will_finish=True, sketches=8) for k in (400, 50))
    assert small < large


def test_a_sketchs_text_fills_its_budget_and_favours_summaries_that_stand_for_more():
    summaries = Documents.from_lists([[number % 2] * 10 for number in range(2000)])
    full_lengths = np.tile([10, 40], 1000)
    text = sketch_text.draw_text(summaries, summaries.lengths, full_lengths, 5000, np.random.default_rng(0))
    assert len(text.word_ids) == 5000
    assert text.word_ids.mean() == pytest.approx(0.8, abs=0.05)


def test_agreement_matches_topics_one_to_one():
    topics = np.arange(40).reshape(4, 10)
    six_alike, five_alike = np.r_[10:16, 90:94], np.r_[20:25, 95:100]
    assert agreement(topics, np.array([topics[0], five_alike, topics[0], six_alike])) == 0.5
    assert all(
        agreement(topics, topics[[a, b, *{0, 1, 2, 3} - {a, b}]]) == 1 for a, b in combinations(range(4), 2)
    )


def test_broad_topics_take_the_words_that_all_others_share():
    shared = np.full((12, 5), 30)
    sketch = SparseCounts.of(np.hstack([np.kron(np.eye(12), np.full(WORDS_A_SUBJECT, 40)), shared]))
    word_topic, _ = combine([sketch] * 3, 12 * WORDS_A_SUBJECT + 5, 12, n_broad=1)
    in_broad = word_topic[:, -1] / word_topic.sum(axis=1)
    assert in_broad[-5:].min() > 0.99
    assert np.median(in_broad[:-5]) < 0.35
