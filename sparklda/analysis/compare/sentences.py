"""Step 1: a document becomes sentences, each with its terms and its fitness for a summary."""

import hashlib
import re
from collections.abc import Callable, Mapping
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from xxhash import xxh3_64_intdigest

from sparklda import schemas
from sparklda.rows import Columns, columns_of
from sparklda.text.encoding import split_texts
from sparklda.text.languages import Language
from sparklda.text.word_forms import has_stemmer, lemmatizer, stemmer

# `keys` and `lengths` are by sentence, as a Sentence's `key` and `n_words`.
SPLIT = schemas.extended(
    schemas.only(schemas.SENTENCES, "id", "spans", "words", "keys"),
    text=pa.string(),
    lengths=pa.list_(pa.int32()),
)

_ASCII_PUNCTUATION = bytes(byte for byte in range(128) if not chr(byte).isalnum())
_PUNCTUATION = re.compile("[\u00a0¡«»¿،؛؟।\u2000-\u206f\u3000-\u3003\u3008-\u3011！（），：；？]")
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
    document: str
    position: int
    text: str
    terms: tuple[str, ...]  # Lemmas or stems, without stop words, in reading order.
    fitness: Fitness
    key: int  # Equal for sentences that differ only in case and punctuation.
    spellings: tuple[str, ...]  # How each term is written here, in lower case.
    n_words: int


def split_documents(language: Language, batch: pa.RecordBatch) -> Columns:
    """SPLIT, from `id` and cleaned `text`. A document without a sentence is left out."""
    texts = batch["text"].to_pylist()
    split = split_texts(texts, language)
    written = [
        text[start:end]
        for text, spans in zip(texts, split["spans"].to_pylist(), strict=True)
        for start, end in spans
    ]
    # A segmenter gives particles and endings as breaks. They are words to a reader.
    lines = (
        line
        for words in split["words"].filter(_has_any(split["spans"])).to_pylist()
        for line in words.split("\n")
    )
    lengths = [len(each.split()) for each in (lines if language.is_segmented else written)]
    by_sentence = {"keys": pa.array(map(_key, written), pa.int64()), "lengths": pa.array(lengths, pa.int32())}
    lists = {
        name: pa.ListArray.from_arrays(split["spans"].offsets, each) for name, each in by_sentence.items()
    }
    return pa.record_batch(columns_of(batch) | split | lists).filter(_has_any(split["spans"]))


def _has_any(lists: pa.Array) -> np.ndarray:
    return np.asarray(lists.value_lengths()) > 0


def _key(sentence: str) -> int:
    """From the text and not from its tokens, which lack "didn't", addresses and emoji."""
    plain = sentence if sentence.isascii() else _PUNCTUATION.sub("", sentence)
    return xxh3_64_intdigest(plain.lower().encode().translate(None, _ASCII_PUNCTUATION)) >> 1


def sentence_at(
    document: Mapping[str, Any], position: int, term_of: Mapping[str, str], language: Language
) -> Sentence:
    """`document` is a row of SPLIT whose `words` are a list of lines."""
    written, line = document["text"][slice(*document["spans"][position])], document["words"][position]
    tokens = line.replace("|", " ").split()
    spellings = tuple(token for token in tokens if token in term_of)
    terms = tuple(map(term_of.__getitem__, spellings))
    fitness = (
        fitness_of(written, line.split() if language.is_segmented else tokens) if terms else Fitness.NEVER
    )
    key, n_words = document["keys"][position], document["lengths"][position]
    return Sentence(document["id"], position, written, terms, fitness, key, spellings, n_words)


def documents_in(split: pa.Table) -> list[dict[str, Any]]:
    """As `sentence_at` takes them."""
    return list(pa.table(columns_of(split) | {"words": pc.split_pattern(split["words"], "\n")}).to_pylist())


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


def term_finder(language: Language, *, is_reduced: bool = True) -> Callable[[str], str]:
    """It gives a token's lemma or stem, or the token itself; or the empty string for one that is no term."""
    stops, rules = language.stop_words, (language.code, language.version)
    by_lemma = is_reduced and language.code in _BY_LEMMA
    by_stem = language.code not in _BY_LEMMA and has_stemmer(*rules)
    reduce = lemmatizer(*rules) if by_lemma else stemmer(*rules) if by_stem else str

    def term_of(token: str) -> str:
        if token in stops or not language.is_word(token):
            return ""
        term = reduce(token)
        return "" if by_lemma and term in stops else term

    return term_of
