"""Step 2: what is counted of a side. Counts add up, to the same result in any order and grouping.

Memory: three integers for each distinct word, one for each spelling,
and the distinct terms of SAMPLE_SIZE documents.
"""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple, Self

from sparklda.analysis.compare.sentences import Sentence, digest

SAMPLE_SIZE = 300
# The mass of one mention. Masses are integers, so that their sums do not depend on partitioning.
MENTION = 100
# Past twice this, the rarest are forgotten. A term that has none left is shown as it is.
_MOST_SPELLINGS = 300_000


class SampledDocument(NamedTuple):
    rank: int  # A hash. The lowest ranks are a random sample, and such samples can be merged.
    terms: tuple[str, ...]


@dataclass
class SideCounts:
    n_documents: int = 0  # Those that have a term.
    n_sentences: int = 0
    fingerprint: int = 0  # The sum of the sentences' keys.
    occurrences: Counter[str] = field(default_factory=Counter)
    documents: Counter[str] = field(default_factory=Counter)
    mass: Counter[str] = field(default_factory=Counter)  # Occurrences, damped within each document.
    spellings: Counter[tuple[str, str]] = field(default_factory=Counter)  # By term and spelling.
    sample: list[SampledDocument] = field(default_factory=list)

    def merge(self, other: "SideCounts") -> Self:
        """Add the other's counts to these, in place."""
        self.n_documents += other.n_documents
        self.n_sentences += other.n_sentences
        self.fingerprint += other.fingerprint
        self.occurrences.update(other.occurrences)
        self.documents.update(other.documents)
        self.mass.update(other.mass)
        self.spellings.update(other.spellings)
        if len(self.spellings) > 2 * _MOST_SPELLINGS:
            self.spellings = Counter(dict(self.spellings.most_common(_MOST_SPELLINGS)))
        self.sample = sorted(self.sample + other.sample)[:SAMPLE_SIZE]
        return self


def count_document(sentences: Sequence[Sentence]) -> SideCounts:
    occurrences = Counter(term for sentence in sentences for term in sentence.terms)
    if not occurrences:
        return SideCounts()
    fingerprint = sum(sentence.key for sentence in sentences)
    rank = digest(sentences[0].document, str(fingerprint))
    return SideCounts(
        n_documents=1,
        n_sentences=len(sentences),
        fingerprint=fingerprint,
        occurrences=occurrences,
        documents=Counter(occurrences.keys()),
        mass=Counter({term: _damped(count) for term, count in occurrences.items()}),
        spellings=count_spellings(sentences),
        sample=[SampledDocument(rank, tuple(sorted(occurrences)))],
    )


def count_spellings(sentences: Iterable[Sentence]) -> Counter[tuple[str, str]]:
    return Counter(chain.from_iterable(zip(each.terms, each.spellings, strict=True) for each in sentences))


def commonest_spellings(counts: Counter[tuple[str, str]]) -> dict[str, str]:
    """How to show each term. A lemma may be no word of the text: that of "United" is "unite"."""
    return dict(sorted(counts, key=lambda pair: (-counts[pair], pair), reverse=True))


def count_side(documents: Iterable[Sequence[Sentence]]) -> SideCounts:
    counts = SideCounts()
    for sentences in documents:
        counts.merge(count_document(sentences))
    return counts


def _damped(count: int) -> int:
    """Ten documents that use a word once say more about a set than one that uses it ten times."""
    return round(MENTION * (1 + math.log(count)))
