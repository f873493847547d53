"""Inference that stops on a tolerance."""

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
