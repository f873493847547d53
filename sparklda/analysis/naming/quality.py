"""Which topics are real subjects: how much their words are their own, and which are filler or twins."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from sparklda.analysis.naming.candidates import Candidate
from sparklda.analysis.naming.lexicon import Lexicon
from sparklda.analysis.naming.word_lists import word_list
from sparklda.lda.topic_model import top_word_ids
from sparklda.store.models import StoredModel

Words = Sequence[str]

_JUDGED_WORDS = 10
_SHARED_WORDS_OF_TWINS = 5
# Set on ten corpora in five languages.
_MOSTLY, _GREETINGS, _MOSTLY_SCRAPS, _CLEAR_NAME, _WEAK_NAME, _FEW_NOUNS = 0.5, 0.1, 0.7, 0.35, 0.12, 0.4
_SCRAP = re.compile(r"[a-z]{2}|(?=.*\d)[a-z\d]{2,4}")
_CROWDED_SHARE, _LEAST_CROWDED, _MOST_SUGGESTED = 0.2, 4, 20


def exclusivity(probabilities: np.ndarray, top_words: np.ndarray) -> np.ndarray:
    """The mean over each topic's top words of p(w|k) over its sum for all k (Bischof & Airoldi 2012)."""
    own = np.take_along_axis(probabilities, top_words, axis=1)
    return np.asarray((own / probabilities.sum(axis=0, dtype=np.float64)[top_words]).mean(axis=1))


def is_filler(lexicon: Lexicon, topic: int, candidates: Sequence[Candidate]) -> bool:
    """Whether it has no subject.

    Its words are greetings; or scraps of encoded files; or they go with any subject, and no noun stands out
    among them; or no word at all is common to its documents.
    """
    model = lexicon.model.model
    (top,) = top_word_ids(model.probabilities[[topic]], 2 * _JUDGED_WORDS)
    words = lexicon.model.tables["vocabulary"]["word"].take(top).to_pylist()
    # By p(w|k) p(k|w), so that one telling word outweighs several that the topic shares with others.
    weights = (model.probabilities[topic, top] ** 2 / lexicon.word_counts[top]) ** 0.75

    def share(values: Iterable[float]) -> float:
        return float(np.average(list(values), weights=weights))

    general, greetings = (word_list(name, lexicon.language) for name in ("general", "greetings"))
    of_general = share(word in general for word in words)
    nouns = [lexicon.nouns[lexicon.numbers[word]] if word in lexicon.numbers else 0.5 for word in words]
    of_nouns = share(noun * (word not in general) for noun, word in zip(nouns, words, strict=True))
    strengths = sorted(each.strength * max(each.form, 0.5) for each in candidates)[-3:] or [0]
    # Every letter of a collection may open with a greeting.
    usual = np.median(lexicon.greeting_shares)
    return bool(
        (of_general >= _MOSTLY and share(word in greetings for word in words) >= _GREETINGS)
        or (of_general >= _MOSTLY / 3 and lexicon.greeting_shares[topic] >= _GREETINGS + 4 * usual)
        or np.mean([_SCRAP.fullmatch(word) is not None for word in words]) >= _MOSTLY_SCRAPS
        or (of_general >= _MOSTLY and strengths[-1] < _CLEAR_NAME and not general.isdisjoint(words[:3]))
        or (np.mean(strengths) < _WEAK_NAME and (of_nouns < _FEW_NOUNS or not lexicon.knows_nouns))
    )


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
