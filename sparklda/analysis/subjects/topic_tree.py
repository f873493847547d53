"""Which topics are alike: each one's neighbours, and a tree from Ward's clustering (Ward 1963).

Importing SciPy's clustering would take longer than all the rest of the page.
"""

import math

import numpy as np

MOST_FAMILIES = 8

_NEIGHBOURS = 5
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

    That is the distance at which it joins the topic before it, or 0 for the first of a family.
    """
    distances = 1 - alike.astype(np.float64)
    np.fill_diagonal(distances, np.inf)
    members, sizes = {topic: [topic] for topic in range(len(alike))}, np.ones(len(alike))
    nearest, heights = distances.min(axis=1), [0.0] * len(alike)
    while len(members) > min(math.ceil(math.sqrt(len(alike))), MOST_FAMILIES):
        a = int(nearest.argmin())
        b = int(distances[a].argmin())
        heights[members[b][0]] = round(math.sqrt(2 * max(distances[a, b], 0)), 3)
        were_nearest = (np.minimum(distances[a], distances[b]) == nearest) & np.isfinite(nearest)
        # Lance and Williams's update.
        merged = (sizes[a] + sizes) * distances[a] + (sizes[b] + sizes) * distances[b]
        distances[a] = distances[:, a] = (merged - sizes * distances[a, b]) / (sizes[a] + sizes[b] + sizes)
        distances[b] = distances[:, b] = np.inf
        # A merger is never nearer to a third than its nearer half was, so other rows keep their least.
        nearest[were_nearest] = distances[were_nearest].min(axis=1)
        sizes[a] += sizes[b]
        members[a] += members.pop(b)
    return list(members.values()), heights
