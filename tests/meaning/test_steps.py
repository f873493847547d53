"""The steps of training by meaning, each against an independent answer."""

import numpy as np
import pyarrow as pa
import pytest
from scipy import sparse

from sparklda.embeddings.given import given_vectors
from sparklda.errors import InputError
from sparklda.lda.documents import Documents
from sparklda.lda.inference import Inference
from sparklda.lda.meaning.algebra import ridge, unit_rows
from sparklda.lda.meaning.clustering import cluster
from sparklda.lda.meaning.coherence import regularized
from sparklda.lda.meaning.vectors import completed_vectors
from sparklda.lda.topic_model import TopicModel
from sparklda.text.cues import openings, read_cues, term_hashes
from sparklda.text.encoding import split_texts
from sparklda.text.languages import Language
from sparklda.text.terms import TermRules
from sparklda.training.guides import nearest_words

ENGLISH = Language.of("en")


@pytest.mark.parametrize("seed", range(3))
def test_ridge_solves_the_normal_equations(seed):
    random = np.random.default_rng(seed)
    features = unit_rows(random.random((60, 25)) * (random.random((60, 25)) < 0.2))
    targets = random.normal(size=(60, 3)).astype(np.float32)
    exact = np.linalg.solve(features.T @ features + 2 * np.eye(25), features.T @ targets)
    assert ridge(sparse.csr_array(features), targets, 2) == pytest.approx(exact, abs=1e-3)


@pytest.mark.parametrize("seed", range(3))
def test_planted_clusters_are_found_and_fixed_labels_are_kept(seed):
    random = np.random.default_rng(seed)
    planted = random.integers(5, size=400)
    vectors = unit_rows(random.normal(size=(5, 32))[planted] + random.normal(scale=0.6, size=(400, 32)))
    fixed = np.where((planted == 4) & (random.random(400) < 0.1), 0, -1)
    labels, support = cluster(vectors, 5, fixed, seed)
    assert len({*zip(planted, labels, strict=True)}) == len(set(labels)) == 5
    assert set(labels[planted == 4]) == {0}
    assert support.min() > 0.5


def test_a_text_that_was_not_embedded_gets_nearly_its_true_vector():
    random = np.random.default_rng(0)
    features, words = unit_rows(1.0 * (random.random((600, 40)) < 0.15)), random.normal(size=(40, 16))
    true = unit_rows(features @ words)
    sample = true * (np.arange(600) < 150)[:, None]
    # Only half the words were embedded, and only roughly.
    rough = unit_rows(words[:20] + random.normal(size=(20, 16)))
    found = unit_rows(completed_vectors(sparse.csr_array(features), sample, np.arange(20), rough))[150:]
    wanted = unit_rows(true - true[:150].mean(axis=0))[150:]
    assert np.corrcoef((found @ found.T).ravel(), (wanted @ wanted.T).ravel())[0, 1] > 0.93


def test_a_word_that_never_meets_its_topics_others_is_lowered():
    bags = Documents.from_lists([[0, 1, 2]] * 10 + [[3]] * 10 + [[4]] * 30).bags(5)
    after = regularized(np.array([[10], [10], [10], [12], [0]], np.float32), bags)[:, 0]
    assert after[3] < after[:3].min()
    assert after.sum() == pytest.approx(42)


def test_a_documents_prior_enters_its_mixture_as_alpha_does():
    random = np.random.default_rng(0)
    model = TopicModel.from_counts(random.gamma(0.3, size=(9, 4)).astype(np.float32), 0.2, 0.1)
    documents, priors = [[0, 3, 3, 8], [5], []], 3 * random.random((3, 4))
    found = Inference(model).mixtures(Documents.from_lists(documents), priors)
    for words, prior, mixture in zip(documents, priors, found, strict=True):
        by_word, theta = model.probabilities.T[words], np.ones(4)
        for _ in range(30):
            theta = 0.2 + prior + theta * (by_word.T @ (1 / (by_word @ theta)))
        assert mixture == pytest.approx(theta / theta.sum(), abs=1e-5)


def test_cues_are_words_and_pairs_within_a_sentence_without_the_users_stop_words():
    split = split_texts(["Not working. Acme is not", "not working", "working not", ""], ENGLISH)
    cues = read_cues(split["words"], split["keys"], TermRules(language=ENGLISH, stop_words=("acme",)))
    first, second, third, last = map(set, cues.to_arrow().to_pylist())
    assert {cue for cue in first if cue % 2 == 0} == set(term_hashes(["not", "working", "is"]))
    assert (len(first), len(second), len(last)) == (5, 3, 0)
    assert second < first
    assert len(third - first) == 1


def test_an_opening_leaves_out_repeated_sentences_unless_there_is_nothing_else():
    texts = ["Sent from my phone. The lid broke.", "Sent from my phone."]
    split = split_texts(texts, ENGLISH) | {"prose": pa.array(texts)}
    rules = TermRules(language=ENGLISH, repeated_keys=tuple(split["keys"][1].as_py()))
    assert openings(split, rules) == ["The lid broke.", "Sent from my phone."]


@pytest.mark.parametrize(
    "cells",
    [
        pa.array([[3, 4], None]),
        pa.array([[3.0, 4.0], None], pa.list_(pa.float64(), 2)),
        pa.array(["[3, 4.0]", ""]),
        pa.array(["[ 3.   4e0\n]", None]),
        pa.array([{"type": 1, "values": [3.0, 4.0]}, None]),
    ],
)
def test_a_column_of_vectors_is_read_as_tools_save_it(cells):
    assert given_vectors(cells, "v") == pytest.approx(np.array([[0.6, 0.8], [0, 0]]))


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["red"], "lists of numbers"),
        ([0.5], "lists of numbers"),
        (["[0.1 ... 0.2]"], "lists of numbers"),
        ([[1, 2], [1]], "1 numbers, where 2"),
        ([[1.0, None]], "missing or infinite"),
    ],
)
def test_a_column_that_is_no_vectors_is_refused(cells, cause):
    with pytest.raises(InputError, match=cause):
        given_vectors(pa.array(cells), "v")


def test_a_guide_leaves_out_a_word_of_very_many_texts_and_its_forms_if_another_remains():
    card, _, stolen, rain = vectors = unit_rows(np.array([[1, 0, 0], [1, 0, 0.3], [0, 1, 0], [0, 0, 1]]))
    shares = np.array([0.4, 0.03, 0.02, 0.02])
    assert nearest_words(unit_rows((card + stolen)[None])[0], vectors, shares).tolist() == [2]
    assert nearest_words(unit_rows((card - 0.1 * rain)[None])[0], vectors, shares).tolist() == [0, 1]
