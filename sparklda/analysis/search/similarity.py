"""How alike documents are: by their topics, which know synonyms, and by their words, which know detail."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from sparklda.lda.documents import Documents

# So that a document on the same topics can be found without one word in common.
_CREDIT_FOR_NO_WORD = 0.05


@dataclass(frozen=True)
class Query:
    """`rarities` and `weights` are by word id: inverse document frequency, and the query's unit vector."""

    mixture: np.ndarray
    rarities: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(
        cls, word_ids: np.ndarray, mixture: np.ndarray, document_counts: np.ndarray, documents: int
    ) -> Self:
        rarities = np.log((documents + 1) / np.maximum(document_counts, 1)).astype(np.float32)
        words, counts = np.unique(word_ids, return_counts=True)
        weights = np.zeros_like(rarities)
        weights[words] = (1 + np.log(counts)) * rarities[words]
        return cls(mixture, rarities, weights / np.sqrt(np.square(weights).sum()))

    def by_topics(self, mixtures: np.ndarray) -> np.ndarray:
        """The square of the Bhattacharyya coefficient, from 0 to 1."""
        return np.asarray(np.einsum("dk,k->d", np.sqrt(mixtures), np.sqrt(self.mixture)) ** 2)

    def by_words(self, documents: Documents) -> np.ndarray:
        """The cosine of TF-IDF vectors, raised a little. At most 1."""
        n_words = len(self.rarities)
        pairs, counts = np.unique(
            documents.owners * np.int64(n_words) + documents.word_ids, return_counts=True
        )
        owners, words = np.divmod(pairs, n_words)
        weights = (1 + np.log(counts)) * self.rarities[words]
        lengths = np.sqrt(np.bincount(owners, weights**2, len(documents)))
        cosines = np.bincount(owners, weights * self.weights[words], len(documents)) / np.maximum(
            lengths, 1e-30
        )
        return np.asarray((cosines + _CREDIT_FOR_NO_WORD) / (1 + _CREDIT_FOR_NO_WORD))
