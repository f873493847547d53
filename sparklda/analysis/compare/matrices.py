"""Terms as matrices over a joint vocabulary."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
from scipy import sparse


def vocabulary_of(rows: Iterable[Sequence[str]]) -> dict[str, int]:
    """Ids in alphabetical order, which is the same whichever side comes first."""
    return {term: word_id for word_id, term in enumerate(sorted({term for row in rows for term in row}))}


def term_matrix(rows: Sequence[Sequence[str]], vocabulary: dict[str, int]) -> sparse.csr_array:
    """How often each row holds each term."""
    owners = np.repeat(np.arange(len(rows)), [len(row) for row in rows])
    word_ids = np.array([vocabulary[term] for row in rows for term in row], np.int64)
    return sparse.csr_array((np.ones(len(owners)), (owners, word_ids)), shape=(len(rows), len(vocabulary)))


def terms_in(matrix: sparse.csr_array, row: int) -> np.ndarray:
    """SciPy's own indexing of a row takes longer than all else in choosing a sentence."""
    return np.asarray(matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]])


def topic_count(n_sentences: int) -> int:
    """The paper's rule."""
    return max(2, round(math.sqrt(n_sentences)))
