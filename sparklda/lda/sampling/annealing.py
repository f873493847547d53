"""Simulated annealing of a sketch's priors.

With small priors a token can hardly enter a topic that its word or its document lacks, so plain Gibbs
sampling takes hundreds of sweeps to settle. A sketch is annealed instead. It draws from

    (n_dk + alpha + a) (n_wk + beta + b) / (n_k + V beta),

where a and b fall to 0 by the last sweep, so tokens move freely at first. Leaving b out of the
denominator favours small topics; with it there they starve, and coherence halves.
"""

from typing import NamedTuple

import numpy as np

from sparklda.lda.documents import Documents

# With many topics the smallest end up as junk unless b starts higher.
_FIRST_B_A_TOPIC, _MOST_FIRST_B = 0.025, 10.0
_MOST_A, _MOST_B = 5.0, 2.5


class Heat(NamedTuple):
    """a and b start at these multiples of the mean n_dk and n_wk, which carry over between corpora."""

    a: float
    least_b: float


def schedule(
    documents: Documents, n_words: int, n_topics: int, sweeps: int, first: Heat
) -> list[tuple[float, float]]:
    """a and b for each sweep."""
    tokens_a_topic = len(documents.word_ids) / n_topics
    a = min(first.a * tokens_a_topic / len(documents), _MOST_A)
    first_b = np.clip(_FIRST_B_A_TOPIC * n_topics, first.least_b, _MOST_FIRST_B)
    b = min(first_b * tokens_a_topic / n_words, _MOST_B)
    return [(heat * a, heat * b) for heat in np.linspace(0, 1, sweeps)[::-1]]
