"""How far apart the topics are, in nats. Both measures are sums over words, so blocks of words add up.

js_paper is the paper's equation 10: symmetrised KL divergence, summed over ordered pairs of topics.
js_mean is the Jensen-Shannon divergence (Lin 1991), H((p + q) / 2) - (H(p) + H(q)) / 2, averaged over pairs.
"""

import numpy as np

from sparklda.lda.kernels import lanes
from sparklda.lda.kernels.jit import kernel
from sparklda.lda.kernels.lanes import LANES, load, logarithm, splat, store, total


def divergence_sums(block: np.ndarray) -> np.ndarray:
    """For probabilities of topics by words: the block's part of js_paper, and of JS summed over pairs."""
    by_word = np.ascontiguousarray(block.T, np.float64)
    logs = np.log(by_word)
    n_topics, negative_entropy = len(block), (by_word * logs).sum()
    symmetric_kl = n_topics * negative_entropy - (by_word.sum(axis=1) * logs.sum(axis=1)).sum()
    js = _midpoint_entropy(block) + (n_topics - 1) / 2 * negative_entropy
    return np.array([symmetric_kl, js])


def js_scores(sums: np.ndarray, n_topics: int) -> tuple[float, float]:
    """js_paper and js_mean."""
    return float(sums[0]), float(sums[1]) / (n_topics * (n_topics - 1) / 2)


def _midpoint_entropy(block: np.ndarray) -> float:
    """H((p + q) / 2) summed over pairs of topics.

    Most words have a topic's lowest probability, that of a count of 0. So start from a table with those
    floors everywhere, and correct it only for pairs where a word is above one of them.
    """
    n_topics = len(block)
    # Halves, so that a sum is a midpoint. Padding has a weight of 0, but must have a logarithm.
    halves = lanes.pad(block.T / 2)
    halves[:, n_topics:] = 1
    floors, scratch = halves.min(axis=0), lanes.zeros(1, n_topics)[0]
    return -float(_midpoint_sums(halves, floors, n_topics, lanes.zeros(n_topics, n_topics), scratch))


@kernel
def _midpoint_sums(
    halves: np.ndarray, floors: np.ndarray, n_topics: int, at_floors: np.ndarray, weights: np.ndarray
) -> float:
    """The sum of m log m, over words and pairs of topics. The last two arguments are scratch."""
    nats = 0.0
    for i in range(n_topics):
        for j in range(0, len(floors), LANES):
            midpoints = load(floors, j) + floors[i]
            store(at_floors, (i, j), midpoints * logarithm(midpoints))
        for j in range(i):
            nats += len(halves) * np.float64(at_floors[i, j])
    for w in range(len(halves)):
        # A pair in which both are above their floors is met twice.
        for j in range(n_topics):
            weights[j] = 0.5 if halves[w, j] > floors[j] else 1.0
        for i in range(n_topics):
            if halves[w, i] > floors[i]:
                sums, weights[i] = splat(0), 0.0
                for j in range(0, len(floors), LANES):
                    midpoints = load(halves, (w, j)) + halves[w, i]
                    sums += (midpoints * logarithm(midpoints) - load(at_floors, (i, j))) * load(weights, j)
                nats, weights[i] = nats + total(sums), 0.5
    return nats
