"""How strongly each word sets a side apart, from the counts of the two sides alone."""

import heapq
import math
from collections.abc import Mapping
from dataclasses import dataclass

from sparklda.analysis.compare.counts import MENTION, SideCounts
from sparklda.analysis.compare.results import DistinctiveWord

# Chance alone takes one word in twenty past this likelihood ratio.
_CHANCE_G2 = 3.84
# Evidence below that still counts a little, since tiny sets have no other.
_WEAK_EVIDENCE = 0.05


@dataclass(frozen=True)
class Weights:
    """Words that are no more frequent on this side than on the other are left out."""

    value: Mapping[str, float]  # What a summary gains by holding the word.
    spread: Mapping[str, float]  # Evidence from the number of documents that hold it.


def word_weights(own: SideCounts, other: SideCounts) -> Weights:
    spread = {
        word: evidence(count, other.documents[word], own.n_documents, other.n_documents)
        for word, count in own.documents.items()
    }
    return Weights(
        # The root keeps the top few words from outweighing all the rest.
        value={word: math.sqrt(amount) for word, amount in _evidence_by_mass(own, other).items()},
        spread={word: amount for word, amount in spread.items() if amount},
    )


def distinctive_words(own: SideCounts, other: SideCounts, n_words: int) -> tuple[DistinctiveWord, ...]:
    scores = _evidence_by_mass(own, other)
    return tuple(
        DistinctiveWord(
            word=own.spellings[word],
            count=own.occurrences[word],
            other_count=other.occurrences[word],
            documents=own.documents[word],
            other_documents=other.documents[word],
            score=scores[word],
        )
        for word in heapq.nsmallest(n_words, scores, key=lambda word: (-scores[word], word))
    )


def evidence(count: float, other_count: float, size: float, other_size: float) -> float:
    """Dunning's G² beyond what chance gives, times how one-sided the word is; 0 unless it leans this way."""
    rate, other_rate = count / size, other_count / other_size
    if rate <= other_rate:
        return 0.0
    pooled_rate = (count + other_count) / (size + other_size)
    nats = count * math.log(rate / pooled_rate)
    if other_count:
        nats += other_count * math.log(other_rate / pooled_rate)
    g2 = max(2 * nats, 0.0)
    return (max(g2 - _CHANCE_G2, 0.0) + _WEAK_EVIDENCE * g2) * (rate - other_rate) / (rate + other_rate)


def _evidence_by_mass(own: SideCounts, other: SideCounts) -> dict[str, float]:
    size, other_size = own.mass.total(), other.mass.total()
    amounts = {
        word: evidence(mass / MENTION, other.mass[word] / MENTION, size, other_size)
        for word, mass in own.mass.items()
    }
    return {word: amount for word, amount in amounts.items() if amount}
