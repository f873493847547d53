"""Where a sketch starts: with each document in one topic, by spherical k-means (Dhillon & Modha 2001).

From topics drawn at random, a chain spends its first few dozen sweeps on finding that documents differ.
"""

import numpy as np

from sparklda.lda.kernels.products import product_blocks
from sparklda.lda.sparse_counts import SparseCounts

_STEPS = 3
# Of a document's vector. Its cells are whole numbers, so that clusters add up exactly.
_LENGTH = 1024


def cluster_documents(
    bags: SparseCounts, n_documents: int, n_clusters: int, random: np.random.Generator
) -> np.ndarray:
    """A cluster for each document. `bags` is documents by words."""
    holders = np.bincount(bags.columns)
    rarity = np.log((n_documents + 1) / np.maximum(holders, 1)).astype(np.float32)
    vectors = bags._replace(values=np.sqrt(bags.values) * rarity[bags.columns]).at_length(_LENGTH)
    clusters, founders = np.full(n_documents, -1), random.permutation(n_documents)[:n_clusters]
    clusters[founders] = np.arange(len(founders))
    # Without this, all documents that share no word with a founder would go to cluster 0.
    fallback = np.where(clusters < 0, random.integers(len(founders), size=n_documents), clusters)

    for step in range(_STEPS):
        members = vectors if step else vectors.where(clusters[vectors.rows] >= 0)
        centres = SparseCounts.summed(members.columns, clusters[members.rows], members.values)
        squares = np.bincount(centres.columns, np.square(centres.values, dtype=np.float64), n_clusters)
        scales = (1 / np.sqrt(squares + 1)).astype(np.float32)
        for rows, dots in product_blocks(vectors, centres, (n_documents, n_clusters)):
            nearness, each, own = dots * scales, np.arange(len(dots)), clusters[rows]
            if step:
                # A document is left out of its own cluster, or it would never leave a small one.
                rest = np.maximum(squares[own] - 2 * dots[each, own] + _LENGTH**2, _LENGTH**2)
                nearness[each, own] = (dots[each, own] - _LENGTH**2) / np.sqrt(rest)
            nearest = nearness.argmax(axis=1)
            clusters[rows] = np.where(nearness[each, nearest] > 0, nearest, fallback[rows])
    return clusters
