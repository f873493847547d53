"""A text's prior over the topics, from its cues and, if it has one, its embedding.

A *cue* is a word, or two in a row, stop words too. It is known by a hash, which is odd for a pair.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import sparse

from sparklda.lda.documents import Documents
from sparklda.lda.meaning.algebra import membership, ridge

_LEAST_DOCUMENTS, _MOST_CUES, _MOST_SCORES = 2, 40_000, 2**23
# A pair repeats much of what its two words say.
_PAIR_WEIGHT = 0.6
_PENALTY = 2.0
# A typical document's best topic gets this logit from its cues, and from its embedding, above any topic's.
_TYPICAL_LOGIT = 8.0
# The share of the covariance within topics that is taken as spherical.
_SHRINKAGE = 0.5
# The prior counts as so many tokens. An embedding has read the whole text, and adds as many as that has.
_PRIOR_TOKENS = 10


@dataclass(frozen=True)
class Cues:
    """`hashes` rise, and each has its weight."""

    hashes: np.ndarray
    weights: np.ndarray

    @classmethod
    def commonest(cls, documents: Documents, n_topics: int) -> Self:
        """Weighted by inverse document frequency."""
        hashes, columns = np.unique(documents.word_ids, return_inverse=True)
        holders = np.bincount(_counts(columns, documents.offsets, len(hashes)).indices, minlength=len(hashes))
        kept = np.argsort(-holders, kind="stable")[: min(_MOST_CUES, _MOST_SCORES // n_topics)]
        kept = np.sort(kept[holders[kept] >= _LEAST_DOCUMENTS])
        rarity = 1 + np.log((1 + len(documents)) / (1 + holders[kept]))
        return cls(hashes[kept], np.asarray(rarity * np.where(hashes[kept] & 1, _PAIR_WEIGHT, 1), np.float32))

    def places(self, hashes: np.ndarray) -> np.ndarray:
        """-1 for one that is no cue."""
        if not len(self.hashes):
            return np.full(len(hashes), -1)
        places = np.minimum(self.hashes.searchsorted(hashes), len(self.hashes) - 1)
        return np.where(self.hashes[places] == hashes, places, -1)

    def features(self, documents: Documents) -> sparse.csr_array:
        """Documents by cues: weight x (1 + log count), in rows of length 1."""
        places = self.places(documents.word_ids)
        known = Documents(places, documents.offsets).keep_tokens(places >= 0)
        features = _counts(known.word_ids, known.offsets, len(self.hashes))
        values = (1 + np.log(features.data)) * self.weights[features.indices]
        owners = np.repeat(np.arange(len(documents)), np.diff(features.indptr))
        features.data = (values / np.sqrt(np.bincount(owners, values**2))[owners]).astype(np.float32)
        return features


@dataclass(frozen=True)
class Classifier:
    """`by_cue` is logits, cues by topics. `by_dimension` is an embedding's, and ends in a row of offsets."""

    cues: Cues
    by_cue: np.ndarray
    by_dimension: np.ndarray | None = None
    # Cues tell languages apart, so across languages an embedding decides alone.
    spans_languages: bool = False

    @classmethod
    def fit(cls, cues: Cues, features: sparse.csr_array, labels: np.ndarray, n_topics: int) -> Self:
        """By ridge regression, whose shrinking also mends labels that the words contradict."""
        scores = ridge(features, membership(labels, n_topics).T.toarray(), _PENALTY)
        typical = max(float((features @ scores).max(axis=1).mean()), 1e-6)
        return cls(cues, scores * np.float32(_TYPICAL_LOGIT / typical))

    def with_vectors(self, vectors: np.ndarray, labels: np.ndarray, *, spans_languages: bool) -> Self:
        """Adds a linear discriminant of the labels."""
        members = membership(labels, self.by_cue.shape[1])
        sizes, mean = members.sum(axis=1), vectors.mean(axis=0)
        centres = (members @ (vectors - mean)) / np.maximum(sizes, 1)[:, None]
        spread = vectors - mean - centres[labels]
        covariance = (spread.T @ spread).astype(np.float64) / len(spread)
        # Planted vectors may not vary within a topic at all.
        sphere = max(covariance.trace(), 1e-3) / len(covariance) * np.eye(len(covariance))
        slopes = np.linalg.solve((1 - _SHRINKAGE) * covariance + _SHRINKAGE * sphere, centres.T)
        offsets = -((mean + centres / 2) * slopes.T).sum(axis=1)
        logits = (vectors @ slopes + offsets)[:, sizes > 0]
        scale = _TYPICAL_LOGIT / max((logits.max(axis=1) - logits.mean(axis=1)).mean(), 1e-6)
        table = np.vstack([scale * slopes, np.where(sizes > 0, scale * offsets, -1e6)]).astype(np.float32)
        return replace(self, by_dimension=table, spans_languages=spans_languages)

    def priors(self, cues: Documents, lengths: np.ndarray, vectors: np.ndarray | None = None) -> np.ndarray:
        """Documents by topics, in tokens. A row of `vectors` is zeros for a document that has none.

        Stop words alone say nothing, so a document with no token and no vector gets zeros.
        """
        logits, tokens = self.cues.features(cues) @ self.by_cue, _PRIOR_TOKENS * (lengths > 0)
        if self.by_dimension is not None and vectors is not None:
            has_vector = vectors.any(axis=1)
            if self.spans_languages:
                logits[has_vector] = 0
            # Unlike BLAS, einsum rounds a row alike in any batch.
            by_vector = np.einsum("ij,jk->ik", vectors, self.by_dimension[:-1]) + self.by_dimension[-1]
            logits[has_vector] += by_vector[has_vector]
            tokens = np.where(has_vector, _PRIOR_TOKENS + lengths, tokens)
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        return np.asarray(odds * (tokens / odds.sum(axis=1))[:, None], np.float32)


def _counts(columns: np.ndarray, offsets: np.ndarray, n_columns: int) -> sparse.csr_array:
    cells = np.ones(len(columns), np.float32), columns.astype(np.int32), offsets.astype(np.int32)
    counts = sparse.csr_array(cells, shape=(len(offsets) - 1, n_columns))
    counts.sum_duplicates()
    return counts
