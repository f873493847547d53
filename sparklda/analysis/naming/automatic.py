"""A name for each topic: one of its phrases, spelled as its documents most often have it."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from sparklda.analysis.naming.phrases import MOST_TOKENS, Run
from sparklda.store.models import names_from_words

MOST_PHRASES = 5

# A phrase that this often has one word beside it is part of a longer one.
_USUALLY = 0.7
# A factor of the score. "London Bridge" is one case of a subject, and seldom all of it.
_PROPER = 0.8
# Scripts from Thai on may have no spaces between words.
_FIRST_UNSPACED = "\u0e00"
_NEXT_WORD, _LAST_WORD = re.compile(r" (\w{3,})"), re.compile(r"\b(\w{3,}) \Z")


class Phrase(NamedTuple):
    score: float
    text: str


def spelled(runs: Sequence[Run], texts: Sequence[str], stop_words: frozenset[str]) -> list[Phrase]:
    """The best of the runs that are in the texts with nothing but a space or a hyphen between their words."""
    spelling = _Spelling("\n".join(texts), stop_words)
    phrases: dict[str, Phrase] = {}
    for score, tokens in runs:
        if len(phrases) < MOST_PHRASES and (text := spelling.of(tokens)):
            is_proper = " " in text and text[0].isupper() and text.rpartition(" ")[2].istitle()
            phrases.setdefault(text.casefold(), Phrase(score * (_PROPER if is_proper else 1), text))
    return sorted(phrases.values(), key=lambda phrase: -phrase.score)


class _Spelling:
    def __init__(self, text: str, stop_words: frozenset[str]) -> None:
        self._text, self._stop_words = text, stop_words
        # The lower case of İ is two characters long, which would shift every offset.
        self._folded = text.replace("İ", "i").lower().replace("-", " ").replace("’", " ").replace("'", " ")

    def of(self, tokens: tuple[str, ...]) -> str | None:
        is_spaced = tokens[0] < _FIRST_UNSPACED
        spans = self._spans(" ".join(tokens).replace("'", " "), is_spaced)
        spans = spans or ([] if is_spaced else self._spans("".join(tokens), is_spaced))
        if not spans:
            # The tokenizer may have changed the word, as it does with accents in some scripts.
            return tokens[0] if len(tokens) == 1 else None
        if 1 < len(tokens) < MOST_TOKENS:
            if word := self._usual([_NEXT_WORD.match(self._folded, end) for _, end in spans]):
                return self.of((*tokens, word))
            if word := self._usual([_LAST_WORD.search(self._folded, max(at - 40, 0), at) for at, _ in spans]):
                return self.of((word, *tokens))
        spellings = Counter(self._text[start:end] for start, end in spans)
        # Capitals may come only from titles and from the starts of sentences.
        return max(spellings, key=lambda text: (spellings[text] * (4 if text.islower() else 1), text))

    def _usual(self, neighbours: Sequence[re.Match[str] | None]) -> str | None:
        for word, count in Counter(found[1] for found in neighbours if found).most_common(1):
            if count >= max(_USUALLY * len(neighbours), 3) and word not in self._stop_words:
                return word
        return None

    def _spans(self, phrase: str, is_spaced: bool) -> list[tuple[int, int]]:
        """A passage that is quoted again counts once."""
        spans: dict[str, tuple[int, int]] = {}
        text, end = self._folded, 0
        while len(spans) < 30 and (start := text.find(phrase, end)) >= 0:
            end = start + len(phrase)
            if not (is_spaced and (text[start - 1 : start].isalnum() or text[end : end + 1].isalnum())):
                spans.setdefault(text[end : end + 20], (start, end))
        return list(spans.values())


def choose_names(
    phrases: Sequence[Sequence[Phrase]],
    top_words: Sequence[Sequence[str]],
    earlier: Sequence[str | None] = (),
) -> list[str]:
    """No two are alike: a phrase goes to the topic that it fits best. An earlier name stays while it fits."""
    kept = {(topic, name.casefold()) for topic, name in enumerate(earlier) if name}
    claims = sorted(
        ((topic, text.casefold()) not in kept, -score, topic, text)
        for topic, own in enumerate(phrases)
        for score, text in own
    )
    names: dict[int, str] = {}
    taken: set[str] = set()
    for *_, topic, text in claims:
        if topic not in names and text.casefold() not in taken:
            names[topic] = text
            taken.add(text.casefold())
    listed = names_from_words(top_words)
    return [
        names.get(topic) or (f"{name} ({topic})" if name.casefold() in taken else name)
        for topic, name in enumerate(listed)
    ]
