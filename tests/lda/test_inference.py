"""Inference that stops on a tolerance, and the model that is sent to it."""

import pickle

import numpy as np
import pytest

from sparklda.lda.documents import Documents
from sparklda.lda.inference import Inference
from sparklda.lda.topic_model import TopicModel


@pytest.mark.parametrize("seed", range(3))
def test_a_tolerance_stops_near_where_many_steps_end(seed):
    random = np.random.default_rng(seed)
    model = TopicModel.from_counts(random.gamma(0.05, 100, (300, 20)), 0.25, 0.01)
    phi = model.probabilities.astype(float) / model.probabilities.sum(axis=1, dtype=float)[:, None]
    documents = [random.choice(300, 80, p=each @ phi) for each in random.dirichlet(np.full(20, 0.1), 30)]
    ended = np.ones((30, 20))
    for _ in range(500):
        shares = ended[:, :, None] * phi[:, documents].transpose(1, 0, 2)
        ended = (shares / shares.sum(axis=1, keepdims=True)).sum(axis=2) + 0.25
    ended /= ended.sum(axis=1, keepdims=True)
    close, hasty = (
        np.abs(Inference(model, tolerance).mixtures(Documents.from_lists(documents)) - ended)
        .sum(axis=1)
        .mean()
        / 2
        for tolerance in (0.003, 0.5)
    )
    assert close < 0.01 < hasty


@pytest.mark.parametrize("density", [0.02, 1])
def test_a_model_travels_without_loss_and_a_sparse_one_in_few_bytes(density):
    random = np.random.default_rng(0)
    counts = random.gamma(2, 5, (5000, 21)) * (random.random((5000, 21)) < density)
    model = TopicModel.from_counts(counts, 0.25, 0.01)
    arrived = pickle.loads(content := pickle.dumps(model))
    assert len(content) < (0.05 + 2 * density) * model.probabilities.nbytes
    assert np.array_equal(arrived.probabilities, model.probabilities)
    assert np.array_equal(arrived.by_word[:, :21].T, model.probabilities)
    assert not arrived.by_word[:, 21:].any()
    is_seen, own = arrived.on_own_vocabulary()
    assert np.array_equal(is_seen, counts.sum(axis=1) >= 0.5)
    assert np.array_equal(own.probabilities, model.on_own_vocabulary()[1].probabilities)
