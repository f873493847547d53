"""Tells the language of texts. Function words settle English; a model is loaded only for the rest."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from functools import cache
from typing import Any

from sparklda.text.markup import without_markup
from sparklda.text.rules import RULES_VERSION, rules_code
from sparklda.text.stop_lists import stop_list
from sparklda.text.words import tokenizer

# Enough to know a language's share of a corpus to within five points.
SAMPLE_TEXTS = 400

# So much of a text is looked at. HTML may open with pages of styles.
OPENING_CHARACTERS, MARKUP_CHARACTERS = 600, 20_000
# English function words that are common words in other languages too.
_SHARED_WORDS = """
    a all also am an are as at be by can do dont etc for had has he her i if im in is may me most my no of off
    on once one out over per same so such ten till to under up us via vs was we will
"""
_NOT_ONLY_ENGLISH = frozenset(_SHARED_WORDS.split())
_SURELY_ENGLISH_SHARE, _LIKELY_ENGLISH_SHARE = 0.12, 0.25
_FEWEST_WORDS = 8
# Terse English has no function words either, so a few texts without them do not call for the model.
_MOST_DOUBTFUL_SHARE = 0.05
# Among many codes or made-up words, a few pass for some language by chance.
_LEAST_TOLD_SHARE = 0.2
_LEAST_CONFIDENCE = 0.9
_LEAST_FUNCTION_SHARE = 0.1
_OTHER_SCRIPT = re.compile(r"[^\W\d_\x00-\u024f\u1e00-\u1eff]")
# The model tells these from their larger neighbours, whose rules serve them.
READ_AS = {
    "wuu": "zh",
    "yue": "zh",
    "ary": "ar",
    "arz": "ar",
    "nn": "no",
    "pcm": "en",
    "hbo": "he",
    "grc": "el",
}


def count_languages(texts: Sequence[str]) -> Counter[str]:
    """How many of the texts are in each language. Those that are too short or odd to tell are left out."""
    openings = list(map(opening_of, texts))
    words = opening_words(openings)
    is_english = list(map(_is_english, words))
    n_doubtful = sum(
        not english and _is_telling(opening, each)
        for english, opening, each in zip(is_english, openings, words, strict=True)
    )
    pooled = [word for each in words for word in each]
    if n_doubtful <= _MOST_DOUBTFUL_SHARE * len(texts) and (_is_english(pooled) or not pooled):
        return Counter({"en": len(texts) - n_doubtful} if pooled else {})
    found = Counter(filter(None, map(_language, openings, words)))
    # Short texts tell little one by one, and much together.
    if found.total() < len(texts) / 2 and not _is_english(pooled):
        together = identify("\n".join(openings)[:MARKUP_CHARACTERS])
        if together:
            found[together] += len(texts) - found.total()
        elif found.total() < _LEAST_TOLD_SHARE * len(texts):
            return Counter()
    # The model mixes up languages as close as Malay and Indonesian. They count as the commoner one.
    commoner = {rules_code(code): code for code, _ in reversed(found.most_common())}
    return Counter(commoner[rules_code(code)] for code in found.elements())


def likeliest_language(texts: Sequence[str]) -> str | None:
    return next((code for code, _ in count_languages(texts).most_common(1)), None)


def languages_of(texts: Sequence[str], likely: Collection[str] = ()) -> list[str | None]:
    """Each text's language. One that is too short or odd to tell gets the nearest `likely` one, or None."""
    openings = list(map(opening_of, texts))
    return [
        _language(opening, words) or (_nearest(opening, likely) if words and likely else None)
        for opening, words in zip(openings, opening_words(openings), strict=True)
    ]


def _nearest(text: str, codes: Collection[str]) -> str | None:
    return next((code for code, _ in language_model().rank(text) if code in codes), None)


def opening_of(text: str) -> str:
    prose = without_markup(text[:MARKUP_CHARACTERS]) if "<" in text[:OPENING_CHARACTERS] else text
    return " ".join(prose[:OPENING_CHARACTERS].split())


def opening_words(openings: Sequence[str]) -> list[list[str]]:
    lines = tokenizer("en", RULES_VERSION).lines(openings)
    return [list(filter(str.isalpha, line.split())) for line in lines]


def _is_english(words: list[str]) -> bool:
    function_words = [word for word in words if word in stop_list("en", RULES_VERSION)]
    n_sure = sum(word not in _NOT_ONLY_ENGLISH for word in function_words)
    if n_sure > _SURELY_ENGLISH_SHARE * len(words):
        return True
    return n_sure > len(function_words) / 5 and len(function_words) > _LIKELY_ENGLISH_SHARE * len(words)


def _is_telling(opening: str, words: list[str]) -> bool:
    """Whether a text is long enough to have function words, and shows no sign of being English."""
    if is_in_other_script(opening):
        return True
    english = stop_list("en", RULES_VERSION)
    n_sure = sum(word in english and word not in _NOT_ONLY_ENGLISH for word in words)
    n_any = sum(word in english for word in words)
    return len(words) >= _FEWEST_WORDS and n_sure <= len(words) // 30 and n_any < len(words) / 5


def is_in_other_script(text: str) -> bool:
    return not text.isascii() and len(_OTHER_SCRIPT.findall(text)) > sum(map(str.isalpha, text)) / 3


def _language(opening: str, words: list[str]) -> str | None:
    return "en" if _is_english(words) and not is_in_other_script(opening) else identify(opening)


def identify(text: str) -> str | None:
    """The model names a language for any string, even a list of names, so function words must agree."""
    code, confidence = language_model().classify(text)
    code = READ_AS.get(code, code)
    if code == "zxx":
        return None
    if code == "en" or (is_in_other_script(text) and (confidence >= _LEAST_CONFIDENCE or _is_unspaced(code))):
        return str(code)
    words = list(filter(str.isalpha, tokenizer(code, RULES_VERSION).tokens(text, segment=False)))
    if function_words := stop_list(code, RULES_VERSION):
        found = [word for word in words if word in function_words]
        # Terse English has "in" and "door", which are Dutch too.
        telling = {word for word in found if len(word) > 1} - stop_list("en", RULES_VERSION)
        is_sure = len(telling) >= 2 and len(found) >= _LEAST_FUNCTION_SHARE * len(words)
    else:
        is_sure = confidence >= _LEAST_CONFIDENCE and len(set(words)) >= 4 * _FEWEST_WORDS
    return str(code) if is_sure else None


def _is_unspaced(code: str) -> bool:
    return tokenizer(code, RULES_VERSION).segmenter_name is not None


@cache
def language_model() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
