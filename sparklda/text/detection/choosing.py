"""A text's language, among the few that its corpus has. It depends on nothing but the text and those."""

import copy
import math
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from sparklda.text.detection.identifying import OPENING_CHARACTERS, READ_AS, language_model
from sparklda.text.rules import rules_code
from sparklda.text.words import tokenizer

# Function words settle a text if one language has so many more of them, and they fill this share of it.
_CLEAR_LEAD, _LEAST_FILLED = 2, 0.06
# Added to the model's log probability: for each function word, and for the corpus's main language.
# Set on sentences of SIB-200 cut to a few words, and on the titles of Stack Overflow.
_A_FUNCTION_WORD_NATS, _MAIN_LANGUAGE_NATS = 1.5, 1.0


def choose_among(
    texts: Sequence[str], function_words: Mapping[str, frozenset[str]], version: int
) -> list[str]:
    """A code for each cleaned text. `function_words` is by code, and the first is the main language."""
    openings = [" ".join(text[:OPENING_CHARACTERS].split()) for text in texts]
    return [_choose(line, function_words) for line in tokenizer("en", version).lines(openings)]


def _choose(line: str, function_words: Mapping[str, frozenset[str]]) -> str:
    words = line.replace("|", " ").split()
    found = {code: len(listed.intersection(words)) for code, listed in function_words.items()}
    best, second, *_ = sorted(found, key=found.__getitem__, reverse=True)
    if found[best] - found[second] >= _CLEAR_LEAD:
        filled = sum(map(len, filter(function_words[best].__contains__, words)))
        if filled >= _LEAST_FILLED * len(line):
            return best
    model, code_of = _model_of(tuple(function_words))
    likelihoods = dict.fromkeys(found, 1e-30)
    for label, probability in model.rank(" ".join(words)) if code_of else ():
        likelihoods[code_of[label]] += probability
    # A stray English word or two must not outweigh a text in another script.
    weight = _A_FUNCTION_WORD_NATS * min(40 / max(len(line), 1), 1)
    nats = {code: math.log(likelihoods[code]) + weight * found[code] for code in found}
    nats[next(iter(nats))] += _MAIN_LANGUAGE_NATS
    return max(nats, key=nats.__getitem__)


@cache
def _model_of(codes: tuple[str, ...]) -> tuple[Any, dict[str, str]]:
    """The model with no other answers than these languages, and which of them each of its labels is."""
    model, by_rules = copy.copy(language_model()), {rules_code(code): code for code in codes}
    served = {label: by_rules.get(rules_code(READ_AS.get(label, label))) for label in model.labels}
    code_of = {label: code for label, code in served.items() if code}
    model.set_languages(list(code_of))
    return model, code_of
