"""Whether two topics, of any two models, are on the same subject.

A reader knows a topic by its top words, so only those count. Over the whole vocabulary, the long tail of
general words makes a topic look like its former self after all its top words have gone.
"""

from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np
import pyarrow as pa
from scipy import sparse

from sparklda.lda.topic_model import top_word_ids

# A topic's top words and their probabilities, likeliest first.
Signature = dict[str, float]

# Set on two seeds' models of speeches, bills and titles of questions, and on a refresh of encyclopedia
# articles. Just below it were topics that had taken in a second subject.
SAME_SUBJECT = 0.7
# A topic may move this far from where it began, in steps of which each keeps the subject.
SAME_AS_AT_FIRST = 0.5
# More are kept than are compared, since some may have become stop words.
_KEPT_WORDS, _COMPARED_WORDS = 50, 20


def signatures(probabilities: np.ndarray, words: pa.ChunkedArray) -> list[Signature]:
    top = top_word_ids(probabilities, _KEPT_WORDS)
    return [
        dict(zip(words.take(ids).to_pylist(), row[ids].tolist(), strict=True))
        for row, ids in zip(probabilities, top, strict=True)
    ]


def similarities(
    first: Sequence[Signature], second: Sequence[Signature], ignored: Collection[str] = ()
) -> np.ndarray:
    """First by second: the Bhattacharyya coefficient of the top words, from 0 to 1."""
    columns: dict[str, int] = {}
    cells = [
        (np.sqrt(weight / weights.total()), row, columns.setdefault(word, len(columns)))
        for row, weights in enumerate(_compared(each, ignored) for each in (*first, *second))
        for word, weight in weights.items()
    ]
    values, *places = np.array(cells).reshape(-1, 3).T
    roots = sparse.csr_array((values, np.array(places, int)), (len(first) + len(second), len(columns)))
    return np.asarray((roots[: len(first)] @ roots[len(first) :].T).toarray())


def _compared(signature: Signature, ignored: Collection[str]) -> Counter[str]:
    """A phrase counts as its words, since only one of two models may join them."""
    weights: Counter[str] = Counter()
    for term, weight in signature.items():
        weights.update({word: weight for word in term.split("_") if word not in ignored})
    return Counter(dict(weights.most_common(_COMPARED_WORDS)))


def successors(similarity: np.ndarray) -> dict[int, int]:
    """For each row that has one, the column on the same subject: each of the two is the other's nearest."""
    if not similarity.size:
        return {}
    nearest_rows = similarity.argmax(axis=0)
    return {
        row: column
        for row, column in enumerate(similarity.argmax(axis=1).tolist())
        if nearest_rows[column] == row and similarity[row, column] >= SAME_SUBJECT
    }
