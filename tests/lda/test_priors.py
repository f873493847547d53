import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.stats import dirichlet_multinomial

from sparklda.lda.sampling.priors import fit_alpha, fit_beta
from sparklda.lda.sparse_counts import SparseCounts


def drawn_counts(prior, rows, seed):
    random = np.random.default_rng(seed)
    return np.array(
        [random.multinomial(random.integers(5, 60), random.dirichlet(prior)) for _ in range(rows)]
    )


def likeliest(counts, size):
    """By a general optimizer, on SciPy's own likelihood."""

    def loss(logs):
        prior = np.broadcast_to(np.exp(logs), counts.shape[1])
        return -dirichlet_multinomial.logpmf(counts, prior, counts.sum(axis=1)).sum()

    return np.exp(minimize(loss, np.zeros(size)).x)


@pytest.mark.parametrize("seed", range(3))
def test_both_priors_converge_to_the_maximum_of_the_likelihood(seed):
    by_document = drawn_counts([0.1, 0.4, 1.5], 200, seed)
    np.testing.assert_allclose(
        fit_alpha(SparseCounts.of(by_document), np.ones(3), steps=500), likeliest(by_document, 3), rtol=1e-3
    )
    by_topic = drawn_counts(np.full(40, 0.05), 20, seed)
    assert fit_beta(SparseCounts.of(by_topic.T), 40, 1.0, steps=500) == pytest.approx(
        likeliest(by_topic, 1)[0], rel=1e-3
    )
