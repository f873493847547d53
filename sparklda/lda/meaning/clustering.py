"""Cluster documents' vectors: smooth them over the graph of nearest neighbours, and then run k-means.

Smoothing draws each dense region together, as UMAP does for BERTopic, at a small part of its cost.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse

from sparklda.lda.kernels.threads import side_by_side
from sparklda.lda.meaning.algebra import centred, membership, unit_rows

_NEIGHBOURS, _MOST_ROUNDS = 10, 15
_ROWS_AT_ONCE = 128
_RUNS, _MOST_STEPS = 5, 30
# A run stops when fewer of its documents move.
_SETTLED_SHARE = 0.002
# Another run has found a cluster if one of its own overlaps it this much, as a cosine.
_FOUND_OVERLAP = 0.6


class Clusters(NamedTuple):
    """`support` is, by cluster, the share of the runs that found it."""

    labels: np.ndarray
    support: np.ndarray


def cluster(vectors: np.ndarray, n_clusters: int, fixed: np.ndarray, seed: int, threads: int = 1) -> Clusters:
    """The best of several runs. `fixed` is the label that a document must get, or -1."""
    smooth = smoothed(vectors, len(vectors) / n_clusters, threads)
    randoms = [np.random.default_rng([seed, run]) for run in range(_RUNS)]
    runs = side_by_side(partial(_k_means, smooth, n_clusters, fixed), randoms, threads)
    members = [membership(labels, n_clusters) for labels in runs]
    best = int(np.argmax([np.linalg.norm(each @ smooth, axis=1).sum() for each in members]))

    def are_found(other: sparse.csr_array) -> np.ndarray:
        sizes = np.outer(members[best].sum(axis=1), other.sum(axis=1))
        overlaps = (members[best] @ other.T).toarray() / np.sqrt(np.maximum(sizes, 1))
        return np.asarray(overlaps.max(axis=1) >= _FOUND_OVERLAP)

    return Clusters(runs[best], np.mean(list(map(are_found, members)), axis=0))


def smoothed(vectors: np.ndarray, cluster_size: float, threads: int) -> np.ndarray:
    """Each becomes the mean of its neighbours, several times; fewer if the clusters are small."""
    count = int(np.clip(cluster_size / 3, 1, _NEIGHBOURS))
    graph = _neighbours(vectors, count, threads)
    graph = (graph + graph.T).tocsr()
    for _ in range(min(round(cluster_size / _NEIGHBOURS), _MOST_ROUNDS)):
        vectors = unit_rows(graph @ vectors)
    return centred(vectors)


def _neighbours(vectors: np.ndarray, count: int, threads: int) -> sparse.csr_array:
    """A row a document, with a 1 for each of its nearest, of which it is one."""

    def of_rows(first: int) -> np.ndarray:
        cosines = vectors[first : first + _ROWS_AT_ONCE] @ vectors.T
        return np.argpartition(cosines, -count, axis=1)[:, -count:].astype(np.int32)

    nearest = np.concatenate(side_by_side(of_rows, range(0, len(vectors), _ROWS_AT_ONCE), threads))
    cells = np.ones(nearest.size, np.float32), nearest.ravel(), np.arange(0, nearest.size + 1, count)
    return sparse.csr_array(cells, shape=(len(vectors), len(vectors)))


def _k_means(
    vectors: np.ndarray, n_clusters: int, fixed: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """On the sphere. A cluster that has fixed documents keeps their mean as its centre."""
    is_fixed = fixed >= 0
    given = unit_rows(membership(fixed[is_fixed], n_clusters) @ vectors[is_fixed])
    centres, labels = _first_centres(vectors, given, random), fixed
    for _ in range(_MOST_STEPS):
        earlier, labels = labels, np.where(is_fixed, fixed, (vectors @ centres.T).argmax(axis=1))
        if (labels != earlier).mean() < _SETTLED_SHARE:
            break
        means = unit_rows(membership(labels, n_clusters) @ vectors)
        centres = np.where(
            means.any(axis=1, keepdims=True) & ~given.any(axis=1, keepdims=True), means, centres
        )
    return labels


def _first_centres(vectors: np.ndarray, given: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Greedy k-means++ (Arthur & Vassilvitskii 2007), for the rows of `given` that are zeros."""
    centres, is_given = given.copy(), given.any(axis=1)
    distances = 1 - (vectors @ given[is_given].T).max(axis=1, initial=-1)
    for number in np.flatnonzero(~is_given):
        chances = np.maximum(distances, 1e-9).cumsum(dtype=np.float64)
        tried = chances.searchsorted(random.random(2 + int(np.log(len(given)))) * chances[-1])
        outcomes = np.minimum(distances, 1 - vectors[tried] @ vectors.T)
        best = outcomes.sum(axis=1).argmin()
        centres[number], distances = vectors[tried[best]], outcomes[best]
    return centres
