"""How a run of tokens is written in a text: its capitals, hyphens and accents."""

import re
from collections import Counter
from collections.abc import Sequence

# Scripts from Thai on may have no spaces between words.
FIRST_UNSPACED = "\u0e00"
_MOST_USES = 30
_AFTER_APOSTROPHE = re.compile(r"['’](?!(?:ll|re|ve)\b)[a-z]{2,}")


class Spelling:
    def __init__(self, texts: Sequence[str]) -> None:
        self._text = "\n".join(texts)
        # The lower case of İ is two characters long, which would shift every offset.
        self._folded = _spaced(self._text.replace("İ", "i").lower())

    def of(self, tokens: Sequence[str]) -> str | None:
        """None for tokens that never stand together with nothing but a space or a hyphen between them."""
        is_spaced = tokens[0] < FIRST_UNSPACED
        spans = self._spans(_spaced(" ".join(tokens)), is_spaced)
        spans = spans or ([] if is_spaced else self._spans("".join(tokens), is_spaced))
        if not spans:
            # The tokenizer may have changed the word, as it does with accents in some scripts.
            return tokens[0].replace("_", " ") if len(tokens) == 1 else None
        votes: Counter[str] = Counter()
        for start, end in spans:
            # The tokenizer cuts "Qur'an" in two.
            end += len(rest[0]) if (rest := _AFTER_APOSTROPHE.match(self._text, end)) else 0
            text, before = self._text[start:end], self._text[max(start - 2, 0) : start]
            # Capitals may come only from titles and from the starts of sentences.
            opens = not before or "\n" in before or before[0] in ".!?:"
            votes[text] += 8 if text.islower() else 1 if opens else 4
        return max(votes, key=lambda text: (votes[text], text))

    def _spans(self, phrase: str, is_spaced: bool) -> list[tuple[int, int]]:
        """A passage that is quoted again counts once."""
        spans: dict[str, tuple[int, int]] = {}
        text, end = self._folded, 0
        while len(spans) < _MOST_USES and (start := text.find(phrase, end)) >= 0:
            end = start + len(phrase)
            if not (is_spaced and (text[start - 1 : start].isalnum() or text[end : end + 1].isalnum())):
                spans.setdefault(text[end : end + 20], (start, end))
        return list(spans.values())


def _spaced(text: str) -> str:
    return text.replace("-", " ").replace("’", " ").replace("'", " ").replace("_", " ")
