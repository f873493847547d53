"""From articles' words to the terms that a model counts, a batch of articles at a time.

Each distinct spelling in a batch is judged once; tokens are only ever handled as integer arrays.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparklda.text.languages import Language
from sparklda.text.word_forms import has_word_form, lemmatizer, stemmer
from sparklda.text.words import MAX_WORD_LENGTH, SYLLABLE

PHRASE_JOINER = "_"

# A sentence with so many more function words of another of the corpus's languages is in that one.
_QUOTATION_LEAD = 2
# Smaller batches are of small corpora, for which loading Numba would take longer than the kernel saves.
_BYTES_WORTH_A_KERNEL = 2**21


@dataclass(frozen=True, kw_only=True)
class TermRules:
    """All that decides which terms a text has. A model keeps its rules, to read new text the same way."""

    language: Language
    word_form: str = "plain"
    stop_words: tuple[str, ...] = ()
    keep_words: tuple[str, ...] = ()
    phrases: tuple[str, ...] = ()
    repeated_keys: tuple[int, ...] = ()

    @cached_property
    def kept(self) -> frozenset[str]:
        return self._single_words(self.keep_words) | frozenset(filter(None, self.expressions.values()))

    @cached_property
    def own_stop_words(self) -> frozenset[str]:
        return self._single_words(self.stop_words) - self.kept

    @cached_property
    def expressions(self) -> dict[tuple[str, ...], str]:
        """The user's entries of several tokens, longest first, and the word that each becomes, if any."""
        if self.language.version == 1:
            return {}
        words = dict.fromkeys(self.stop_words, "")
        words |= {entry: PHRASE_JOINER.join(entry.lower().split()) for entry in self.keep_words}
        found = {tuple(self.language.tokens(entry)): word for entry, word in words.items()}
        return {tokens: found[tokens] for tokens in sorted(found, key=len, reverse=True) if len(tokens) > 1}

    @cached_property
    def stopped(self) -> frozenset[str]:
        return (self.language.stop_words - self.kept) | self.own_stop_words

    @cached_property
    def by_language(self) -> list["TermRules"]:
        """For each of the corpus's languages. One that lacks the word form keeps plain words."""
        # Titles and quotations bring English into the texts of every other language.
        english = self.language.by_code.get("en")
        borrowed = english.stop_words if english else frozenset()
        return [
            replace(
                self,
                language=replace(own, stop_words=own.stop_words | borrowed),
                word_form=self.word_form if has_word_form(self.word_form, code, own.version) else "plain",
            )
            for code, own in self.language.by_code.items()
        ]

    def term(self, spelling: str) -> str:
        if self.word_form == "plain":
            return spelling
        code, version = self.language.code, self.language.version
        reduce = (stemmer if self.word_form == "stem" else lemmatizer)(code, version)
        return PHRASE_JOINER.join(map(reduce, spelling.split(PHRASE_JOINER)))

    def terms(self, spellings: pa.Array) -> pa.Array:
        if self.word_form == "plain":
            return spellings
        return pa.array(map(self.term, spellings.to_pylist()), pa.string())

    @property
    def shows_spellings(self) -> bool:
        """Whether a term is shown as its commonest spelling. Version 1 shows a lemma as it is."""
        return self.word_form == "stem" or (self.word_form == "lemma" and self.language.version > 1)

    def _single_words(self, entries: tuple[str, ...]) -> frozenset[str]:
        if self.language.version == 1:
            return frozenset(self.language.tokens(" ".join(entries)))
        return frozenset(tokens[0] for tokens in map(self.language.tokens, entries) if len(tokens) == 1)


@dataclass(frozen=True)
class TermBatch:
    """Token i is spelled spellings[tokens[i]].

    Sentence s holds tokens sentence_offsets[s] to [s + 1].
    Article a holds sentences article_offsets[a] to [a + 1].
    In a corpus of several languages a spelling is listed for each that uses it, and `languages` has which.
    """

    spellings: pa.Array
    tokens: np.ndarray
    sentence_offsets: np.ndarray
    article_offsets: np.ndarray
    languages: np.ndarray | None = None

    def terms(self, rules: TermRules) -> pa.Array:
        """By spelling."""
        if rules.word_form == "plain":
            return self.spellings
        return self._by_language(rules, TermRules.terms)

    def is_content(self, rules: TermRules) -> np.ndarray:
        """By spelling, whether it is a word and no stop word."""
        return np.asarray(self._by_language(rules, lambda own, spellings: content_words(spellings, own)))

    def _by_language(self, rules: TermRules, judge: Callable[[TermRules, pa.Array], Any]) -> Any:
        if self.languages is None:
            return judge(rules, self.spellings)
        judged = [
            pa.array(judge(own, self.spellings.filter(self.languages == number)))
            for number, own in enumerate(rules.by_language)
        ]
        return pa.concat_arrays(judged).take(np.argsort(np.argsort(self.languages, kind="stable")))

    def keep(self, is_kept: np.ndarray) -> "TermBatch":
        kept = np.flatnonzero(is_kept)
        return replace(
            self, tokens=self.tokens[kept], sentence_offsets=kept.searchsorted(self.sentence_offsets)
        )

    def pair_starts(self, is_content: np.ndarray) -> np.ndarray:
        """Positions of content words that another follows directly, in the same sentence."""
        starts_pair = np.zeros(len(self.tokens), bool)
        content = is_content[self.tokens]
        starts_pair[:-1] = content[:-1] & content[1:]
        starts_pair[self.sentence_offsets[self.sentence_offsets > 0] - 1] = False
        return np.flatnonzero(starts_pair)

    def pairs(self, starts: np.ndarray) -> tuple[pa.Array, np.ndarray]:
        """The distinct pairs that begin at those positions, and which of them each position has."""
        size = len(self.spellings)
        codes = pa.array(
            self.tokens[starts].astype(np.int64) * size + self.tokens[starts + 1]
        ).dictionary_encode()
        halves = [self.spellings.take(half) for half in np.divmod(codes.dictionary.to_numpy(), max(size, 1))]
        return pc.binary_join_element_wise(*halves, PHRASE_JOINER), codes.indices.to_numpy()


def read_tokens(words: pa.Array, keys: pa.Array, rules: TermRules) -> TermBatch:
    """Every token of the articles, less their repeated sentences."""
    batch = _numbered(words)
    openers = batch.tokens[batch.sentence_offsets[batch.article_offsets[:-1]]]
    if rules.repeated_keys:
        batch = _without_repeated(batch, keys, rules)
    if rules.expressions:
        batch = _with_expressions(batch, rules)
    return _with_languages(batch, openers, rules.language) if rules.language.others else batch


def _numbered(words: pa.Array) -> TermBatch:
    if words.nbytes >= _BYTES_WORTH_A_KERNEL:
        from sparklda.text.scanning import scan

        return TermBatch(*scan(words))
    lines = pc.split_pattern(words, "\n")
    split = pc.ascii_split_whitespace(lines.flatten())
    encoded = split.flatten().dictionary_encode()
    return TermBatch(
        encoded.dictionary, encoded.indices.to_numpy(), split.offsets.to_numpy(), lines.offsets.to_numpy()
    )


def _with_languages(batch: TermBatch, openers: np.ndarray, language: Language) -> TermBatch:
    """A token is in its article's language, whose tag is the opener, or in that of a quoted sentence.

    There, the article's own function words stay what they are.
    """
    languages, size = list(language.by_code.values()), len(batch.spellings)
    tagged = pc.index_in(batch.spellings, pa.array([each.tag for each in languages])).fill_null(0).to_numpy()
    batch = batch.keep(tagged[batch.tokens] == 0)
    own = np.repeat(tagged[openers], np.diff(batch.article_offsets))
    sentence_of = np.repeat(np.arange(len(own)), np.diff(batch.sentence_offsets))

    is_telling = np.array([_among(batch.spellings, each.telling_words) for each in languages])
    uses = np.sort((sentence_of * size + batch.tokens)[np.logical_or.reduce(is_telling)[batch.tokens]])
    sentences, spellings = np.divmod(uses[np.diff(uses, prepend=-1) > 0], max(size, 1))
    found = np.array([np.bincount(sentences, each[spellings], len(own)) for each in is_telling])
    is_quoted = found.max(axis=0) - found[own, np.arange(len(own))] >= _QUOTATION_LEAD
    quoted = np.where(is_quoted, found.argmax(axis=0), own)[sentence_of]
    spoken = np.where(is_telling[own[sentence_of], batch.tokens], own[sentence_of], quoted)

    encoded = pa.array(spoken.astype(np.int64) * size + batch.tokens).dictionary_encode()
    numbers, spellings = np.divmod(encoded.dictionary.to_numpy(), max(size, 1))
    tokens = encoded.indices.to_numpy()
    return replace(batch, spellings=batch.spellings.take(spellings), tokens=tokens, languages=numbers)


def _with_expressions(batch: TermBatch, rules: TermRules) -> TermBatch:
    """Each of the user's expressions becomes one token: its word, or the empty one if it is stopped."""
    tokens, spellings = batch.tokens.copy(), batch.spellings
    is_kept = np.ones(len(tokens), bool)
    sentence_of = np.repeat(np.arange(len(batch.sentence_offsets) - 1), np.diff(batch.sentence_offsets))
    for parts, word in rules.expressions.items():
        first, *rest = pc.index_in(pa.array(parts), spellings).fill_null(-1).to_pylist()
        if min(first, *rest) < 0:
            continue
        starts = np.flatnonzero(tokens[: max(len(tokens) - len(rest), 0)] == first)
        for step, part in enumerate(rest, 1):
            starts = starts[
                (tokens[starts + step] == part) & (sentence_of[starts + step] == sentence_of[starts])
            ]
        if (number := spellings.index(word).as_py()) < 0:
            number, spellings = len(spellings), pa.concat_arrays([spellings, pa.array([word])])
        covered = starts[:, None] + np.arange(len(parts))
        tokens[covered] = number
        is_kept[covered[:, 1:]] = False
    return replace(batch, spellings=spellings, tokens=tokens).keep(is_kept)


def _without_repeated(batch: TermBatch, keys: pa.Array, rules: TermRules) -> TermBatch:
    is_repeated = np.isin(keys.flatten().to_numpy(), rules.repeated_keys)
    # An article with nothing else keeps them: there they are the content, not a frame around it.
    is_all_repeated = np.logical_and.reduceat(is_repeated, batch.article_offsets[:-1])
    is_kept = ~is_repeated | np.repeat(is_all_repeated, np.diff(batch.article_offsets))
    return batch.keep(np.repeat(is_kept, np.diff(batch.sentence_offsets)))


def _among(values: pa.Array, chosen: frozenset[str] | tuple[str, ...]) -> np.ndarray:
    return np.asarray(pc.is_in(values, pa.array(list(chosen), pa.string())))


def content_words(spellings: pa.Array, rules: TermRules) -> np.ndarray:
    """Which spellings are words, as Language.is_word defines them, and not stop words."""
    lengths = pc.utf8_length(spellings).to_numpy()
    has_letter = np.asarray(pc.match_substring_regex(spellings, r"\pL"))
    is_long_enough = lengths >= 2
    if rules.language.is_segmented:
        is_long_enough |= np.asarray(pc.match_substring_regex(spellings, SYLLABLE))
    is_content = (
        is_long_enough & (lengths <= MAX_WORD_LENGTH) & has_letter & ~_among(spellings, rules.stopped)
    )
    joined = np.flatnonzero(is_content & np.asarray(pc.match_substring(spellings, "-")))
    is_content[joined] = list(map(rules.language.is_word, spellings.take(joined).to_pylist()))
    if rules.word_form != "plain":
        # A user's stop word stands for all its forms. A built-in one does not: "being" is not "beings".
        stopped_terms = frozenset(map(rules.term, rules.own_stop_words))
        is_content &= ~_among(rules.terms(spellings), stopped_terms)
    return np.asarray(is_content | _among(spellings, rules.kept))


def read_terms(words: pa.Array, keys: pa.Array, rules: TermRules) -> TermBatch:
    """The articles' content words, with phrases joined."""
    batch = read_tokens(words, keys, rules)
    is_content = batch.is_content(rules)
    is_kept = is_content[batch.tokens]
    if rules.phrases:
        starts = batch.pair_starts(is_content)
        pairs, pair_at = batch.pairs(starts)
        is_phrase = _among(pairs, rules.phrases)
        starts, pair_at = starts[is_phrase[pair_at]], pair_at[is_phrase[pair_at]]
        # Of overlapping phrases, the first is joined.
        is_first = np.diff(starts, prepend=-2) > 1
        joined = batch.tokens.copy()
        joined[starts[is_first]] = len(batch.spellings) + np.cumsum(is_phrase)[pair_at[is_first]] - 1
        is_kept[starts[is_first] + 1] = False
        spellings, languages = pa.concat_arrays([batch.spellings, pairs.filter(is_phrase)]), batch.languages
        if languages is not None:
            languages = np.pad(languages, (0, is_phrase.sum()))
            languages[joined[starts[is_first]]] = languages[batch.tokens[starts[is_first]]]
        batch = replace(batch, spellings=spellings, tokens=joined, languages=languages)
    return batch.keep(is_kept)
