"""Which topics are real subjects: how much their words are their own, and which are filler or twins."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from sparklda.analysis.naming.word_lists import word_list
from sparklda.store.models import StoredModel

Words = Sequence[str]

_JUDGED_WORDS = 10
# Of those top words.
_GENERAL_WORDS_OF_FILLER, _SHARED_WORDS_OF_TWINS = 7, 5
# Filler is below these shares of the median topic's NPMI, exclusivity and concentration, all at once.
_WEAK = np.array([0.7, 0.8, 0.8])
_CROWDED_SHARE, _LEAST_CROWDED, _MOST_SUGGESTED = 0.2, 4, 20


def exclusivity(probabilities: np.ndarray, top_words: np.ndarray) -> np.ndarray:
    """The mean over each topic's top words of p(w|k) over its sum for all k (Bischof & Airoldi 2012)."""
    own = np.take_along_axis(probabilities, top_words, axis=1)
    return np.asarray((own / probabilities.sum(axis=0, dtype=np.float64)[top_words]).mean(axis=1))


def filler(top_words: Sequence[Words], language: str, measures: np.ndarray | None = None) -> list[bool]:
    """`measures` has a row a topic: its NPMI, its exclusivity and its concentration.

    Concentration is the topic's share of the document in which one of its tokens is found, on average. Filler
    is a little of many documents, and much of none.
    """
    general = word_list("general", language)
    is_general = np.array(
        [len(general.intersection(words)) >= _GENERAL_WORDS_OF_FILLER for words in top_words]
    )
    if measures is not None:
        medians = np.median(measures, axis=0)
        is_general |= (measures < medians - (1 - _WEAK) * np.abs(medians)).all(axis=1)
    return list(is_general.tolist())


def twins(top_words: Sequence[Words]) -> list[int | None]:
    """For each topic, the one that shares most of its top words, if that is half of them or more."""
    holders = defaultdict(list)
    crowding = set(crowding_words(top_words))
    for topic, words in enumerate(top_words):
        for word in set(words) - crowding:
            holders[word].append(topic)
    found: list[int | None] = []
    for topic, words in enumerate(top_words):
        shared = Counter(sorted(other for word in words for other in holders[word] if other != topic))
        other, count = (shared.most_common(1) or [(0, 0)])[0]
        found.append(other if count >= _SHARED_WORDS_OF_TWINS else None)
    return found


def crowding_words(top_words: Sequence[Words]) -> list[str]:
    """Those among the top words of a fifth of the topics, worst first. They would make good stop words."""
    topics = Counter(word for words in top_words for word in words)
    least = max(_CROWDED_SHARE * len(top_words), _LEAST_CROWDED)
    return [word for word, count in topics.most_common(_MOST_SUGGESTED) if count >= least]


def suggested_stop_words(model: StoredModel) -> list[str]:
    return crowding_words([topic.words for topic in model.topics(_JUDGED_WORDS)])
