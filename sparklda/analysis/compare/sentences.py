"""Step 1: a document becomes sentences, each with its terms and its fitness for a summary."""

import hashlib
import re
from collections.abc import Callable
from enum import IntEnum
from functools import cache, lru_cache
from typing import NamedTuple

from sparklda.text.languages import Language
from sparklda.text.word_forms import has_stemmer, lemmatizer, stemmer

_GOOD_WORD_COUNTS = range(6, 61)
_FEWEST_WORDS = 3
# Other languages get stems, since the dictionaries of many take seconds to load.
_BY_LEMMA = ("en", "fr", "es")
# Thai has no full stop, so any of its letters may end a sentence.
_FINAL_STOP = re.compile(r"""(?<!\.)[.!?।؟۔։。！？\u0e01-\u0e4e][\s"'”’“«»)\]」』）]{0,8}$""")
_CUT_OPENING = re.compile(r"[,;:.)\]]|\W*[a-zà-ÿа-яά-ώ]+\b")
_DATE_OR_TIME = re.compile(r"\b(?:(?:19|20)\d\d|\d\d?(?:: ?|h)\d\d|\d\d? ?/ ?\d\d? ?/ ?\d\d)(?!\d)")


class Fitness(IntEnum):
    NEVER = 0  # Date lines and scraps.
    SPARE = 1  # Headlines, and very short, very long or unfinished sentences: only when good ones run out.
    GOOD = 2


class Sentence(NamedTuple):
    """A tuple, since tasks pickle these by the million and a dataclass is several times as slow."""

    document: str
    position: int
    text: str
    terms: tuple[str, ...]  # Lemmas or stems, without stop words, in reading order.
    fitness: Fitness
    key: int  # Equal for sentences that differ only in case and punctuation.
    spellings: tuple[str, ...]  # How each term is written here, in lower case.
    n_words: int


def prepare_document(document: str, text: str, language: Language) -> list[Sentence]:
    """The text is cleaned already."""
    spans = language.sentence_spans(text)
    if not spans:
        return []
    term_of = _term_finder(language)
    lines = language.article_words(text, spans).split("\n")
    sentences = []
    for position, ((start, end), line) in enumerate(zip(spans, lines, strict=True)):
        written, tokens = text[start:end], line.replace("|", " ").split()
        spellings = tuple(filter(term_of, tokens))
        terms = tuple(map(term_of, spellings))
        # A segmenter gives particles and endings as breaks. They are words to a reader.
        counted = line.split() if language.is_segmented else tokens
        fitness = fitness_of(written, counted) if terms else Fitness.NEVER
        n_words = len(counted if language.is_segmented else written.split())
        key = digest(*tokens)
        sentences.append(Sentence(document, position, written, terms, fitness, key, spellings, n_words))
    return sentences


def digest(*parts: str) -> int:
    """A hash that is the same in every process, and fits a signed 64-bit column."""
    joined = " ".join(parts).encode(errors="replace")
    return int.from_bytes(hashlib.blake2b(joined, digest_size=8).digest(), signed=True)


def fitness_of(text: str, tokens: list[str]) -> Fitness:
    n_numbers = sum(token[0].isdigit() for token in tokens)
    n_words = len(tokens) - n_numbers
    is_finished = _FINAL_STOP.search(text[-12:]) is not None
    if n_words < _FEWEST_WORDS or _is_date_line(text, n_numbers / len(tokens), is_finished):
        return Fitness.NEVER
    is_whole = is_finished and not _CUT_OPENING.match(text)
    return Fitness.GOOD if is_whole and n_words in _GOOD_WORD_COUNTS else Fitness.SPARE


def _is_date_line(text: str, number_share: float, is_finished: bool) -> bool:
    """Prose mentions dates too, but among many more words, and it ends with a stop."""
    is_finished = is_finished and not text.lower().endswith(("a.m.", "p.m."))
    return number_share >= (0.34 if is_finished else 0.15) and _DATE_OR_TIME.search(text) is not None


@cache
def _term_finder(language: Language) -> Callable[[str], str]:
    """It gives the empty string for a token that is no term."""
    stops, rules = language.stop_words, (language.code, language.version)
    by_lemma = language.code in _BY_LEMMA
    reduce = lemmatizer(*rules) if by_lemma else stemmer(*rules) if has_stemmer(*rules) else str

    @lru_cache(maxsize=1 << 18)
    def term_of(token: str) -> str:
        if token in stops or not language.is_word(token):
            return ""
        term = reduce(token)
        return "" if by_lemma and term in stops else term

    return term_of
