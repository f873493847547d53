import numpy as np
import pyarrow as pa
import pytest

from sparklda.lda.inference import with_level_floor
from sparklda.training import sparse_mixtures


@pytest.mark.parametrize("seed", range(5))
def test_a_levelled_mixture_keeps_its_sum_and_its_topics_and_has_few_values(seed):
    random = np.random.default_rng(seed)
    weights = 0.005 * (1 + random.random((20, 1000)))
    weights[:, :10] += random.integers(1, 100, (20, 10))
    mixtures = np.vstack([weights / weights.sum(axis=1, keepdims=True), np.full(1000, 0.001)]).astype(
        np.float32
    )
    levelled = with_level_floor(mixtures)
    np.testing.assert_allclose(levelled, mixtures, atol=1e-4, rtol=0)
    np.testing.assert_allclose(levelled.sum(axis=1), 1, atol=1e-5)
    np.testing.assert_array_equal(levelled[:, :10], mixtures[:, :10])
    assert max(len(np.unique(row)) for row in levelled) <= 11
    np.testing.assert_array_equal(with_level_floor(mixtures[:, :100]), mixtures[:, :100])


@pytest.mark.parametrize("seed", range(3))
def test_sparse_mixtures_give_back_the_very_shares(seed, monkeypatch):
    monkeypatch.setattr(sparse_mixtures, "_SHARES_A_BATCH", 7 * 300)
    shares = with_level_floor(
        np.random.default_rng(seed).dirichlet(np.full(300, 0.02), 20).astype(np.float32)
    )
    shares[3] = 1 / 300
    rows = pa.record_batch({"id": list("abcdefghijklmnopqrst"), "mixture": list(shares)})
    stored = pa.record_batch(sparse_mixtures.with_sparse(rows)).drop_columns("mixture")
    assert len(stored["held_shares"].flatten()) < shares.size / 4
    back = pa.concat_batches(list(map(pa.record_batch, sparse_mixtures.with_dense(300, stored))))
    assert back.select(["id", "mixture"]).to_pylist() == rows.to_pylist()
