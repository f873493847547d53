"""Greedy selection without repeats, which every method shares."""

import math
from collections.abc import Sequence
from typing import Protocol

import numpy as np

from sparklda.analysis.compare.matrices import term_matrix, terms_in, vocabulary_of
from sparklda.analysis.compare.results import Pick
from sparklda.analysis.compare.sentences import Fitness, Sentence
from sparklda.config.compare import CompareConfig

# A sentence that another quotes whole can have a low cosine with it, and is still a repeat.
_CONTAINED_SHARE = 0.8
_FEWEST_CONTAINED_TERMS = 4


class Scorer(Protocol):
    def scores(self) -> np.ndarray:
        """What each sentence would add to the summary so far."""

    def cover(self, index: int) -> None:
        """Note that this sentence is now in the summary."""


def pick_greedily(sentences: Sequence[Sentence], scorer: Scorer, config: CompareConfig) -> tuple[Pick, ...]:
    """The fittest sentences first, and among them the best scored; ties go to the earlier."""
    term_sets = [sorted(set(sentence.terms)) for sentence in sentences]
    holds = term_matrix(term_sets, vocabulary_of(term_sets))
    sizes = holds.sum(axis=1)
    fitness = np.array([sentence.fitness for sentence in sentences], np.int64)
    picks: list[Pick] = []
    while len(picks) < config.sentences and fitness.any():
        scores = scorer.scores()
        best = int(np.where(fitness == fitness.max(), scores, -math.inf).argmax())
        sentence = sentences[best]
        picks.append(Pick(sentence.document, sentence.position, sentence.text, float(scores[best])))
        scorer.cover(best)
        in_common = holds @ np.bincount(terms_in(holds, best), minlength=holds.shape[1])
        fitness[_repeats(in_common, sizes, sizes[best], config.redundancy)] = Fitness.NEVER
    return tuple(picks)


def _repeats(in_common: np.ndarray, sizes: np.ndarray, picked_size: float, cosine: float) -> np.ndarray:
    is_alike = in_common >= cosine * np.sqrt(sizes * picked_size)
    enough = np.maximum(
        max(_CONTAINED_SHARE, cosine) * np.minimum(sizes, picked_size), _FEWEST_CONTAINED_TERMS
    )
    repeats: np.ndarray = is_alike | (in_common >= enough)
    return repeats
