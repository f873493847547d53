import numpy as np
import pytest

from sparklda.lda.inference import with_level_floor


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
