"""Each language's function words. The document-frequency cut takes care of other common words."""

from functools import cache
from typing import Any

from sparklda.text.rules import RULES_VERSION, first_stop_words, latest, listed_words, read_rules
from sparklda.text.words import tokenizer


@cache
def stop_list(language: str, version: int) -> frozenset[str]:
    """Empty for a language that has none."""
    rules = read_rules("stop_words", language, version)
    listed = _listed(rules)
    if not listed and not first_stop_words(language):
        return frozenset()
    words = _as_tokens(listed + listed_words(rules, "borrowed"), language, version)
    content = _as_tokens(listed_words(rules, "content"), language, version)
    words |= {
        prefix + word for prefix in listed_words(rules, "prefixes") for word in words - content if word[1:]
    }
    return frozenset(first_stop_words(language)) | (words - content)


def rough_stop_list(language: str) -> set[str]:
    """As the sources spell it, which is quick enough to be had for every language at once."""
    rules = read_rules("stop_words", language, RULES_VERSION)
    return {*first_stop_words(language), *_listed(rules)} - {*listed_words(rules, "content")}


def borrowed_words(language: str, version: int) -> frozenset[str]:
    """The English words on another language's list."""
    rules = read_rules("stop_words", language, version)
    return frozenset(listed_words(rules, "borrowed")) - frozenset(first_stop_words(language))


def _listed(rules: list[dict[str, Any]]) -> list[str]:
    listed = listed_words(rules, "more")
    if package := latest(rules, "package"):
        from stopwordsiso import stopwords

        listed += stopwords(package)
    return listed


def _as_tokens(entries: list[str], language: str, version: int) -> set[str]:
    """Entries of several words are left out: "a lot" does not make "lot" a function word."""
    spelled = (tokenizer(language, version).tokens(entry, segment=False) for entry in entries)
    return {tokens[0] for tokens in spelled if len(tokens) == 1}
