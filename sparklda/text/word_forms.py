"""Stems and lemmas, for the languages that have them."""

import threading
from collections.abc import Callable
from functools import cache, lru_cache

from sparklda.errors import ConfigError

_CACHED_WORDS = 1 << 18
# Version 1 of the rules takes its stemmers from NLTK, whose stems differ a little from today's Snowball.
_NLTK_NAMES = """
    ar:arabic da:danish de:german en:english es:spanish fi:finnish fr:french hu:hungarian it:italian
    nb:norwegian nl:dutch no:norwegian pt:portuguese ro:romanian ru:russian sv:swedish
"""
_NLTK_STEMMERS = dict(entry.split(":") for entry in _NLTK_NAMES.split())
_STEMMED_AS = {"nb": "no", "nn": "no", "hr": "sr", "bs": "sr", "sh": "sr", "ms": "id", "arz": "ar"}
_LEMMATIZED_AS = {"no": "nb", "hr": "hbs", "bs": "hbs", "sh": "hbs", "sr": "hbs"}


@cache
def has_stemmer(language: str, version: int) -> bool:
    if version == 1:
        return language in _NLTK_STEMMERS
    try:
        stemmer(language, version)
    except ConfigError:
        return False
    return True


def has_word_form(word_form: str, language: str, version: int) -> bool:
    if word_form == "lemma":
        return _lemma_language(language) is not None
    return word_form == "plain" or has_stemmer(language, version)


@cache
def stemmer(language: str, version: int) -> Callable[[str], str]:
    try:
        stem = _nltk_stemmer(language) if version == 1 else _snowball_stemmer(language)
    except KeyError:
        raise ConfigError(
            f"there is no stemmer for the language {language!r}; use --word-form lemma or plain"
        ) from None
    return lru_cache(maxsize=_CACHED_WORDS)(stem)


def _nltk_stemmer(language: str) -> Callable[[str], str]:
    name = _NLTK_STEMMERS[language]
    from nltk.stem.snowball import SnowballStemmer

    stem: Callable[[str], str] = SnowballStemmer(name).stem
    return stem


def _snowball_stemmer(language: str) -> Callable[[str], str]:
    from Stemmer import Stemmer

    snowball, lock = Stemmer(_STEMMED_AS.get(language, language), 0), threading.Lock()

    def stem(word: str) -> str:
        with lock:  # A Stemmer has state.
            return str(snowball.stemWord(word))

    return stem


def _lemma_language(language: str) -> str | None:
    """simplemma's name for the language, if it has a dictionary of it."""
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    name = _LEMMATIZED_AS.get(language, language)
    return name if name in SUPPORTED_LANGUAGES else None


@cache
def lemmatizer(language: str, version: int) -> Callable[[str], str]:
    from simplemma import Lemmatizer

    name = _lemma_language(language)
    if name is None:
        raise ConfigError(f"there are no lemmas for the language {language!r}; use --word-form stem or plain")
    lemmatize = Lemmatizer(cache_max_size=_CACHED_WORDS).lemmatize
    # German nouns are listed with their capital. Without it, Haus is taken for a form of the verb hausen.
    as_listed = str.capitalize if name == "de" and version > 1 else str
    # simplemma refuses the empty token that a split leaves at a line's ends; stemmers pass it through.
    return lambda word: lemmatize(as_listed(word), name).lower() if word else word
