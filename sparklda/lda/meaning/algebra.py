"""The linear algebra that the other files share. Rows are documents, and numbers are float32."""

import numpy as np
from scipy import sparse

_RIDGE_STEPS = 12


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    """A row of zeros stays one."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    return np.asarray(vectors / np.maximum(lengths, 1e-12)[:, None], np.float32)


def centred(vectors: np.ndarray) -> np.ndarray:
    """Directions from the mean."""
    return unit_rows(vectors - vectors.mean(axis=0))


def principal_axes(vectors: np.ndarray, count: int) -> np.ndarray:
    """Dimensions by at most `count` axes, of vectors whose mean is 0."""
    _, axes = np.linalg.eigh((vectors.T @ vectors).astype(np.float64))
    return np.ascontiguousarray(axes[:, ::-1][:, :count], np.float32)


def membership(labels: np.ndarray, n_labels: int) -> sparse.csr_array:
    """Labels by documents, with a 1 for each document."""
    cells = np.ones(len(labels), np.float32), (labels, np.arange(len(labels)))
    return sparse.csr_array(cells, shape=(n_labels, len(labels)))


def ridge(features: sparse.csr_array, targets: np.ndarray, penalty: float) -> np.ndarray:
    """The W that minimises |features W - targets|^2 + penalty |W|^2, by conjugate gradients."""
    transposed = features.T.tocsr()
    residual = transposed @ targets
    solution, direction = np.zeros_like(residual), residual.copy()
    size = np.einsum("ij,ij->j", residual, residual)
    for _ in range(_RIDGE_STEPS):
        image = transposed @ (features @ direction)
        image += np.float32(penalty) * direction
        step = size / np.maximum(np.einsum("ij,ij->j", direction, image), 1e-20)
        solution += step * direction
        residual -= step * image
        earlier, size = size, np.einsum("ij,ij->j", residual, residual)
        direction *= size / np.maximum(earlier, 1e-20)
        direction += residual
    return np.asarray(solution)
