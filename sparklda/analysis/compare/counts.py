"""Step 2: what is counted of a side. Counts add up, to the same result in any order and grouping.

Memory: two integers for each term, one for each spelling, and the distinct terms of SAMPLE_SIZE documents.
"""

import operator
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from sparklda.analysis.compare.sentences import Sentence, digest
from sparklda.analysis.compare.terms import Terms
from sparklda.rows import Rows

SAMPLE_SIZE = 300
# The mass of one mention. Masses are integers, so that their sums do not depend on partitioning.
MENTION = 100


class SampledDocument(NamedTuple):
    rank: int  # A hash. The lowest ranks are a random sample, and such samples can be merged.
    terms: tuple[str, ...]


@dataclass(frozen=True)
class SideCounts:
    n_documents: int  # Those that have a term.
    n_sentences: int
    fingerprint: int  # The sum of the sentences' keys.
    occurrences: Counter[str]
    documents: Counter[str]
    mass: Counter[str]  # Occurrences, damped within each document.
    spellings: dict[str, str]  # Each term's commonest.
    sample: list[SampledDocument]


class _Sums(NamedTuple):
    n_documents: int
    n_sentences: int
    fingerprint: int
    by_spelling: np.ndarray
    documents: np.ndarray
    mass: np.ndarray
    sample: list[SampledDocument]


def count_side(split: Rows, terms: Terms) -> SideCounts:
    """`split` has the columns of SPLIT."""
    sums = split.select("id", "words", "keys").reduce(partial(_count_batch, terms), _merged)
    if sums is None:
        return SideCounts(0, 0, 0, Counter(), Counter(), Counter(), {}, [])
    used = np.flatnonzero(sums.documents)
    names = terms.names.take(used).to_pylist()
    by_term = np.bincount(terms.ids, sums.by_spelling, len(terms.names)).astype(np.int64)
    occurrences, documents, mass = (
        Counter(dict(zip(names, each[used].tolist(), strict=True)))
        for each in (by_term, sums.documents, sums.mass)
    )
    forms = pa.table({"term": terms.ids, "count": sums.by_spelling, "spelling": terms.spellings})
    forms = forms.sort_by([("term", "ascending"), ("count", "descending"), ("spelling", "ascending")])
    commonest = forms["spelling"].take(forms["term"].to_numpy().searchsorted(used)).to_pylist()
    spellings = dict(zip(names, commonest, strict=True))
    return SideCounts(*sums[:3], occurrences, documents, mass, spellings, sums.sample)


def _count_batch(terms: Terms, batch: pa.RecordBatch) -> _Sums:
    spellings, _, by_document = terms.count(batch["words"])
    rows = np.flatnonzero(np.diff(by_document.indptr))
    keys = batch["keys"].take(rows).to_pylist()
    fingerprints = list(map(sum, keys))
    ranks = map(digest, batch["id"].take(rows).to_pylist(), map(str, fingerprints))

    def terms_of(row: int) -> tuple[str, ...]:
        ids = by_document.indices[by_document.indptr[row] : by_document.indptr[row + 1]]
        return tuple(sorted(terms.names.take(ids).to_pylist()))

    # Ten documents that use a word once say more about a set than one that uses it ten times.
    damped = np.rint(MENTION * (1 + np.log(by_document.data)))
    return _Sums(
        n_documents=len(rows),
        n_sentences=sum(map(len, keys)),
        fingerprint=sum(fingerprints),
        by_spelling=np.bincount(spellings, minlength=len(terms.spellings)),
        documents=np.bincount(by_document.indices, minlength=len(terms.names)),
        mass=np.bincount(by_document.indices, damped, len(terms.names)).astype(np.int64),
        sample=[
            SampledDocument(rank, terms_of(row))
            for rank, row in sorted(zip(ranks, rows.tolist(), strict=True))[:SAMPLE_SIZE]
        ],
    )


def _merged(one: _Sums, other: _Sums) -> _Sums:
    sums = _Sums(*map(operator.add, one, other))
    return sums._replace(sample=sorted(sums.sample)[:SAMPLE_SIZE])


def commonest_spellings(sentences: Iterable[Sentence]) -> dict[str, str]:
    """How to show each term. A lemma may be no word of the text: that of "United" is "unite"."""
    counts = Counter(chain.from_iterable(zip(each.terms, each.spellings, strict=True) for each in sentences))
    return dict(sorted(counts, key=lambda pair: (-counts[pair], pair), reverse=True))
