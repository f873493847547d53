"""Which topics are alike: each one's neighbours, and the large branches of the tree of topics."""

import math
from itertools import islice

import numpy as np

from sparklda.lda.topic_tree import ward_merges

# 60 topics make 10 families. Both were set on news posts and encyclopedia articles.
_FAMILIES_A_ROOT, MOST_FAMILIES = 1.3, 12

_NEIGHBOURS, _MOST_COMPARED = 5, 300
_MOST_CELLS = 2**22


def similarity(probabilities: np.ndarray) -> np.ndarray:
    """Topics by topics: the cosine of the square roots of their words' probabilities, less the mean topic."""
    n_words = max(_MOST_CELLS // len(probabilities), 5000)
    roots = np.sqrt(probabilities[:, np.argsort(-probabilities.max(axis=0), kind="stable")[:n_words]])
    roots -= roots.mean(axis=0)
    roots /= np.maximum(np.linalg.norm(roots, axis=1, keepdims=True), 1e-12)
    return np.asarray(roots @ roots.T)


def neighbours(alike: np.ndarray) -> list[list[int]]:
    """Nearest first, and only those more alike than topics are on average."""
    nearest = (np.argsort(-row, kind="stable")[: _NEIGHBOURS + 1] for row in alike)
    return [
        [int(other) for other in others if other != topic and alike[topic, other] > 0][:_NEIGHBOURS]
        for topic, others in enumerate(nearest)
    ]


def families(alike: np.ndarray) -> tuple[list[list[int]], list[float]]:
    """The largest branches, with their topics in the tree's order, and each topic's height in the tree.

    That is the distance at which it joins the topic before it, or 0 for the first of a family. Topics are
    compared by which others they are like: tennis and hockey share few words, and many neighbours.
    """
    profiles = np.maximum(alike, 0)
    np.fill_diagonal(profiles, 0)
    np.fill_diagonal(profiles, profiles.max(axis=1) + 1e-6)
    profiles = profiles[:, :: math.ceil(len(alike) / _MOST_COMPARED)].astype(np.float64) + 1e-12
    merges = ward_merges([profiles / profiles.sum(axis=1, keepdims=True)])
    wanted = min(round(_FAMILIES_A_ROOT * len(alike) ** 0.5), MOST_FAMILIES)
    members, heights, highest = {topic: [topic] for topic in range(len(alike))}, [0.0] * len(alike), 0.0
    for kept, gone, cost in islice(merges, max(len(alike) - wanted, 0)):
        # A merge may cost less than the one before, and a branch cannot be drawn below its own twigs.
        highest = max(highest, cost)
        heights[members[gone][0]] = round(highest**0.5, 3)
        members[kept] += members.pop(gone)
    return list(members.values()), heights
