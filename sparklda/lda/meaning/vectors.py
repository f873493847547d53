"""A vector for every document, from the embeddings of a few of them and of the commonest words."""

import numpy as np
from scipy import sparse

from sparklda.lda.meaning.algebra import centred, principal_axes, ridge, unit_rows
from sparklda.lda.topic_model import TopicModel

_DIMENSIONS = 128
_PENALTY = 0.5
# The length of the mixture in a document's vector, beside 1 for its embedding.
_MIXTURE_WEIGHT = 0.45
_LEAST_TOPICALITY = 0.2


def topicality(model: TopicModel) -> np.ndarray:
    """By word: a floor, plus the KL divergence of its topics from those of any token, over log K."""
    shares = np.maximum(model.tokens / model.tokens.sum(), 1e-12).astype(np.float32)[:, None]
    topics = model.probabilities * shares
    topics /= topics.sum(axis=0)
    return np.asarray(
        _LEAST_TOPICALITY + (topics * np.log(topics / shares)).sum(axis=0) / np.log(len(shares))
    )


def completed_vectors(
    features: sparse.csr_array, vectors: np.ndarray, word_cues: np.ndarray, word_vectors: np.ndarray
) -> np.ndarray:
    """`vectors`, in fewer dimensions, with an estimate in place of each row of zeros.

    An estimate is the weighted sum of the words' embeddings, corrected by a ridge regression on all cues, so
    that it reproduces the documents that were embedded. `word_cues` is the cue of each row of `word_vectors`.
    """
    known = np.flatnonzero(vectors.any(axis=1))
    sample = vectors[known] - vectors[known].mean(axis=0)
    words = word_vectors - word_vectors.sum(axis=0) / max(len(word_vectors), 1)
    axes = principal_axes(np.vstack([sample, words]), _DIMENSIONS)
    sample = sample @ axes
    if len(known) == len(vectors):
        return np.asarray(sample)
    estimates = features[:, word_cues] @ (words @ axes)
    estimates -= estimates.mean(axis=0)
    estimates *= max((estimates[known] * sample).sum(), 0) / max(np.square(estimates[known]).sum(), 1e-12)
    estimates += features @ ridge(features[known], sample - estimates[known], _PENALTY)
    estimates[known] = sample
    return np.asarray(estimates)


def with_mixtures(vectors: np.ndarray, mixtures: np.ndarray) -> np.ndarray:
    """Meaning and words together. The embedder does not know a corpus's own terms, and the mixtures do."""
    both = np.hstack([centred(vectors), _MIXTURE_WEIGHT * centred(np.sqrt(mixtures))])
    return unit_rows(both @ principal_axes(both, _DIMENSIONS))
