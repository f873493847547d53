"""The other languages of a corpus, from a sample. Function words find suspects, and the model confirms them.

A corpus in one language has next to no suspects, so it costs no model.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache

from sparklda.text.detection.identifying import identify, is_in_other_script, opening_words
from sparklda.text.rules import RULES_VERSION, languages_with_rules, rules_code
from sparklda.text.stop_lists import rough_stop_list, stop_list

# Of the sample. Fewer texts make no topic of their function words.
LEAST_SHARE = 0.0025
# A language with as much is no accident, even if it is one text or has no function words to confirm it.
SURE_SHARE = 0.04

_LEAST_TEXTS, _LEAST_FUNCTION_WORDS = 2, 2
_READ_CHARACTERS = 300


def other_languages(openings: Sequence[str], main: str) -> list[str]:
    """Those with a list of function words that enough of the texts are clearly in, the commonest first."""
    least = min(max(LEAST_SHARE * len(openings), _LEAST_TEXTS), SURE_SHARE * len(openings))
    suspects = _suspects([text[:_READ_CHARACTERS] for text in openings], main)
    numbers = sorted({number for alike in suspects.values() if len(alike) >= least for number in alike})
    found = Counter(filter(None, (identify(openings[number]) for number in numbers)))
    return [
        code
        for code, count in found.most_common()
        if count >= least and rules_code(code) != rules_code(main) and stop_list(code, RULES_VERSION)
    ]


def _suspects(texts: Sequence[str], main: str) -> dict[str, list[int]]:
    """By language, the texts that have more of its function words than of the main language's."""
    own, languages_with = stop_list(main, RULES_VERSION), _languages_by_word()
    foreign = frozenset(languages_with.keys() - own)
    suspects = defaultdict(list)
    for number, (text, words) in enumerate(zip(texts, opening_words(texts), strict=True)):
        n_own = sum(len(word) > 1 for word in own.intersection(words))
        if n_own < _LEAST_FUNCTION_WORDS and is_in_other_script(text):
            suspects["another script"].append(number)
        elif len(found := foreign.intersection(words)) >= _LEAST_FUNCTION_WORDS:
            telling = Counter(code for word in found for code in languages_with[word])
            code, count = max(telling.items(), key=lambda item: (item[1], item[0]))
            n_shared = sum(code in languages_with.get(word, ()) for word in own.intersection(words))
            if count >= _LEAST_FUNCTION_WORDS and count + n_shared > n_own:
                suspects[code].append(number)
    return suspects


@cache
def _languages_by_word() -> dict[str, set[str]]:
    languages = defaultdict(set)
    for code in languages_with_rules():
        for word in rough_stop_list(code):
            if len(word) > 1:
                languages[word].add(code)
    return dict(languages)
