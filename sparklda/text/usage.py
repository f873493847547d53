"""Whether a text is unlike a corpus, by the cross-entropy difference of Moore and Lewis (2010).

A word's weight is the log of how much more often the corpus uses it than the language at large does, function
words too. A text's score is the mean weight of its words, each counted by the root of its uses. Against the
language at large, an everyday word that the corpus avoids says much, and a rare name little.
"""

import gzip
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from xxhash import xxh3_64_intdigest

from sparklda.lda.documents import offsets_of, ranges
from sparklda.text.rules import rules_code
from sparklda.text.terms import TermRules, read_tokens

# So many of the corpus's own texts would be marked, if they were new.
MARKED_SHARE = 0.025

_OPENING_CHARACTERS = 1200
_LEAST_TEXTS_A_WORD = 2
# The rest were set on pairs of eight English corpora. Uses that are added to either side of the ratio:
_ADDED_USES = 1.5
# The share of any text that is general language, and the frequency of a word that the lists lack.
_GENERAL_SHARE, _RAREST = 0.03, 1e-6
_UNKNOWN_WEIGHT = -0.3
# A mean of so many words varies twice as much as that of a long text.
_NOISY_WORDS = 2
_LISTED_AS = {"no": "nb", "hr": "sh", "sr": "sh"}


class _Uses(NamedTuple):
    """An entry for each text and distinct word in it. Words are places in `hashes`, which rise."""

    hashes: np.ndarray
    texts: np.ndarray
    words: np.ndarray
    counts: np.ndarray

    def scores(self, weights: np.ndarray, n_texts: int) -> tuple[np.ndarray, np.ndarray]:
        """From a weight for each entry, each text's mean, and the relative size of its error."""
        roots = np.sqrt(self.counts)
        sizes = np.bincount(self.texts, roots, n_texts)
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.bincount(self.texts, roots * weights, n_texts) / sizes, np.sqrt(
                1 + _NOISY_WORDS / sizes
            )


@dataclass(frozen=True)
class Usage:
    """Words are known by their `hashes`, which rise.

    `limits` has, by language, the typical score and how far below it a long text may be.
    """

    hashes: np.ndarray
    weights: np.ndarray
    limits: dict[str, tuple[float, float]]

    @classmethod
    def of(cls, words: pa.Array, keys: pa.Array, rules: TermRules) -> Self:
        """From a sample of the corpus. The limits come from scoring each of its texts by all the others."""
        hashes, weights, limits = [np.zeros(0, np.int64)], [np.zeros(0)], {}
        for code, rows, uses in _uses_by_language(words, keys, rules):
            general_hashes, general = _general_frequencies(code)
            listed = np.union1d(uses.hashes, general_hashes)
            frequencies = np.bincount(listed.searchsorted(general_hashes), general, len(listed))
            at = listed.searchsorted(uses.hashes)[uses.words]
            counts, texts = np.bincount(at, uses.counts, len(listed)), np.bincount(at, None, len(listed))
            total = max(counts.sum(), 1)
            by_others = _weights(counts[at] - uses.counts, texts[at] - 1, frequencies[at], total)
            scores, errors = (
                each[np.bincount(uses.texts, None, len(rows)) > 0]
                for each in uses.scores(by_others, len(rows))
            )
            if rank := int(MARKED_SHARE * (len(scores) + 1)):
                typical = float(np.median(scores))
                limits[code] = typical, float(np.sort((typical - scores) / errors)[-rank])
                is_kept = (texts >= _LEAST_TEXTS_A_WORD) | (frequencies > 0)
                hashes.append(listed[is_kept])
                weights.append(_weights(counts, texts, frequencies, total)[is_kept])
        order = np.argsort(all_hashes := np.concatenate(hashes))
        return cls(all_hashes[order], np.concatenate(weights)[order].astype(np.float32), limits)

    def is_unlike(self, words: pa.Array, keys: pa.Array, rules: TermRules) -> np.ndarray:
        """False for a text without words, and in a language of which the corpus has too few texts to tell."""
        marks = np.zeros(len(words), bool)
        for code, rows, uses in _uses_by_language(words, keys, rules):
            if code in self.limits:
                at = self.hashes.searchsorted(uses.hashes).clip(max=len(self.hashes) - 1)
                weights = np.where(self.hashes[at] == uses.hashes, self.weights[at], _UNKNOWN_WEIGHT)
                scores, errors = uses.scores(weights[uses.words], len(rows))
                typical, limit = self.limits[code]
                marks[rows] = (typical - scores) / errors > limit
        return marks


def opening_columns(words: pa.Array, keys: pa.Array) -> dict[str, pa.Array]:
    """`words` and `keys`, of as much of each text as is scored."""
    cut = pc.utf8_slice_codeunits(words, 0, _OPENING_CHARACTERS)
    lines = pc.count_substring(cut, "\n").to_numpy() + 1
    kept = keys.values.take(ranges(keys.offsets.to_numpy()[:-1], lines))
    return {"words": cut, "keys": pa.ListArray.from_arrays(offsets_of(lines), kept)}


def _weights(counts: np.ndarray, texts: np.ndarray, frequencies: np.ndarray, total: float) -> np.ndarray:
    counts = np.where(texts >= _LEAST_TEXTS_A_WORD, counts, 0)
    own = (counts + _ADDED_USES) / total + _GENERAL_SHARE * frequencies
    ratios = own / (np.maximum(frequencies, _RAREST) + _ADDED_USES / total)
    return np.where((counts > 0) | (frequencies > 0), np.log(ratios), _UNKNOWN_WEIGHT)


def _uses_by_language(
    words: pa.Array, keys: pa.Array, rules: TermRules
) -> Iterator[tuple[str, np.ndarray, _Uses]]:
    """For each language that some of the texts are in: its code, their places, and their words."""
    opening, language = opening_columns(words, keys), rules.language
    has_tag = {each.code: np.asarray(pc.starts_with(words, f"{each.tag} ")) for each in language.others}
    is_main = ~np.logical_or.reduce([np.zeros(len(words), bool), *has_tag.values()])
    for code, is_own in ({language.code: is_main} | has_tag).items():
        if len(rows := np.flatnonzero(is_own)):
            plain = TermRules(language=language.by_code[code], repeated_keys=rules.repeated_keys)
            read = read_tokens(opening["words"].take(rows), opening["keys"].take(rows), plain)
            read = read.keep(np.asarray(pc.match_substring_regex(read.spellings, r"^[^|]*\pL"))[read.tokens])
            hashes, word_of = np.unique(_hashes(code, read.spellings.to_pylist()), return_inverse=True)
            owners = np.repeat(np.arange(len(rows)), np.diff(read.sentence_offsets[read.article_offsets]))
            pairs, counts = np.unique(owners * len(hashes) + word_of[read.tokens], return_counts=True)
            yield code, rows, _Uses(hashes, *np.divmod(pairs, len(hashes)), counts)


def _hashes(code: str, words: list[str]) -> np.ndarray:
    found = map(xxh3_64_intdigest, map(str.encode, map(str.casefold, words)))
    return (np.fromiter(found, np.uint64, len(words)) ^ xxh3_64_intdigest(code.encode())).view(np.int64)


def _general_frequencies(code: str) -> tuple[np.ndarray, np.ndarray]:
    """The hashes and frequencies of wordfreq's short list, which is empty for a language that it lacks.

    Its file is a header, and then the words of each centibel. Importing the package takes ten times as long.
    """
    import msgpack

    package = find_spec("wordfreq")
    assert package and package.origin, "wordfreq is a dependency"
    name = _LISTED_AS.get(rules_code(code), rules_code(code))
    file = Path(package.origin).with_name("data") / f"small_{name}.msgpack.gz"
    levels = msgpack.unpackb(gzip.decompress(file.read_bytes()))[1:] if file.is_file() else []
    frequencies = np.repeat(10 ** (-np.arange(len(levels)) / 100), np.fromiter(map(len, levels), int))
    return _hashes(code, [word for level in levels for word in level]), frequencies
