"""What a sample says of its words: their stems, which are nouns, and how many documents have them."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparklda.analysis.naming.sample import Sample
from sparklda.analysis.naming.word_lists import WordList, word_list
from sparklda.lda.topic_model import top_word_ids
from sparklda.store.models import StoredModel
from sparklda.text.languages import RULES_VERSION
from sparklda.text.terms import PHRASE_JOINER, content_words
from sparklda.text.word_forms import has_stemmer, stemmer

_TOPIC_WORDS, _GREETING_TOKENS = 120, 6
# A noun stands between an article or a preposition and the end of its phrase at least this often.
_NOUN_RATE, _PRIOR_USES = 0.13, 6
# A noun stands as in "he was king" at most this often, and once by chance.
_OTHER_RATE = 0.06
# And "a card" is this often the use of a noun that can be counted.
_COUNTED_RATE = 0.02


# Stems; their uses in some topics and in all; all tokens of those topics; and by spelling, uses and weights.
_BestWords = tuple[np.ndarray, np.ndarray, float, dict[str, float], dict[str, float]]


class OwnWords(NamedTuple):
    """By stem, p(w | topics) and p(topics | w), for their best words, and 0 for the rest.

    `counts` has those words as they are spelled, best first.
    """

    probabilities: np.ndarray
    precisions: np.ndarray
    counts: dict[str, float]


class Lexicon:
    """`starts_sentence`, `connects`, `ends_phrase` and `is_led` are by token, and the rest by spelling."""

    def __init__(self, sample: Sample, model: StoredModel) -> None:
        self.sample, self.model, text = sample, model, sample.text
        self.language, self.spellings = sample.rules.language.code, text.spellings.to_pylist()
        self.numbers = {spelling: number for number, spelling in enumerate(self.spellings)}
        has_stems = has_stemmer(self.language, RULES_VERSION)
        self.stem, self._stem_ids = (
            stemmer(self.language, RULES_VERSION) if has_stems else str,
            dict[str, int](),
        )
        self.is_content, self.is_general = content_words(text.spellings, sample.rules), self.listed("general")
        self.stems = np.array(
            [self._stem_ids.setdefault(self.stem(each), len(self._stem_ids)) for each in self.spellings]
        )
        self.knows_nouns = bool(word_list("before_nouns", self.language))
        self._best: dict[tuple[int, ...], _BestWords] = {}
        self.is_field = self.listed("fields")
        self.starts_sentence = np.zeros(len(text.tokens) + 1, bool)
        self.starts_sentence[text.sentence_offsets] = True
        self.connects, is_break = self.listed("connecting")[text.tokens], ~self.is_content[text.tokens]
        self.ends_phrase = np.append(is_break[1:], True) | self.starts_sentence[1:]
        leads = self.listed("before_nouns")[text.tokens] if self.knows_nouns else is_break
        self.is_led = self._follows(leads)
        self._uses = np.bincount(text.tokens, minlength=len(self.spellings))
        self.nouns = self._nouns() if self.knows_nouns else np.ones(len(self.spellings))
        counted = text.tokens[1:][self.listed("indefinite")[text.tokens[:-1]] & self.ends_phrase[1:]]
        self.is_countable = np.bincount(counted, minlength=len(self.spellings)) >= _COUNTED_RATE * self._uses

    def _follows(self, is_marked: np.ndarray) -> np.ndarray:
        """By token, whether the one before it in its sentence is marked."""
        return np.asarray(np.append(False, is_marked[:-1]) & ~self.starts_sentence[:-1])

    def _nouns(self) -> np.ndarray:
        """A use such as "too wide" or "he served" cancels one as a noun."""
        tokens, size = self.sample.text.tokens, len(self.spellings)
        is_other = self._follows(self.listed("before_others")[tokens])
        framed, others = (
            np.bincount(tokens, each & self.ends_phrase, size) for each in (self.is_led, is_other)
        )
        framed -= np.where(others > _OTHER_RATE * self._uses + 1, others, 0)
        return noun_fit(np.maximum(framed, 0), self._uses)

    def listed(self, name: WordList) -> np.ndarray:
        words = pa.array(list(word_list(name, self.language)), pa.string())
        return np.asarray(pc.is_in(self.sample.text.spellings, words))

    @cached_property
    def word_counts(self) -> np.ndarray:
        """By the model's word id."""
        model = self.model.model
        return np.asarray(np.einsum("k,kw->w", model.tokens.astype(np.float32), model.probabilities) + 1e-9)

    def own_words(self, topics: Sequence[int]) -> OwnWords:
        if (key := tuple(topics)) not in self._best:
            self._best[key] = self._best_words(topics)
        stems, uses, tokens, counts, _ = self._best[key]
        own, overall = (np.bincount(stems, each, len(self._stem_ids)) for each in uses.T)
        return OwnWords(own / max(tokens, 1e-9), own / np.maximum(overall, 1e-30), counts)

    def telling_words(self, topics: Sequence[int]) -> dict[str, float]:
        """Their best words, best first, each by its uses in them and by how much it is their own."""
        self.own_words(topics)
        return self._best[tuple(topics)][-1]

    def _best_words(self, topics: Sequence[int]) -> _BestWords:
        model = self.model.model
        counts = np.einsum("k,kw->w", model.tokens[topics].astype(np.float32), model.probabilities[topics])
        (best,) = top_word_ids((counts**2 / self.word_counts)[None], _TOPIC_WORDS)
        words = self.model.tables["vocabulary"]["word"].take(best).to_pylist()
        met = [
            (stem, word_id)
            for word_id, word in zip(best.tolist(), words, strict=True)
            for part in ([word] if word in self.numbers else word.split(PHRASE_JOINER))
            if (stem := self._stem_ids.get(self.stem(part))) is not None
        ]
        stems, ids = np.array(met, np.int64).reshape(-1, 2).T
        uses = np.column_stack([counts[ids], self.word_counts[ids]])
        telling = counts[best] ** 1.5 / self.word_counts[best] ** 0.5
        by_spelling = dict(zip(words, counts[best].tolist(), strict=True))
        ranked = {words[place]: float(telling[place]) for place in np.argsort(-telling, kind="stable")}
        return stems, uses, float(counts.sum()), by_spelling, ranked

    def places_of(self, token: int) -> np.ndarray:
        order, firsts = self._places
        return order[firsts[token] : firsts[token + 1]]

    def documents_having(self, word: str) -> np.ndarray:
        """Their rows in the sample, once for each use."""
        return np.asarray(self.sample.owners[self.places_of(self.numbers[word])])

    def documents_with(self, tokens: Sequence[int]) -> int:
        """Distinct ones, in the sample. The corpus has at least as many."""
        starts, sample = self.places_of(tokens[0]), self.sample
        starts = starts[sample.is_original[starts] & (starts + len(tokens) <= len(sample.owners))]
        for step, token in enumerate(tokens[1:], 1):
            starts = starts[
                (sample.text.tokens[starts + step] == token) & ~self.starts_sentence[starts + step]
            ]
        return int(np.count_nonzero(np.diff(sample.owners[starts], prepend=-1)))

    @cached_property
    def greeting_shares(self) -> np.ndarray:
        """By topic, the share of its documents that open with a greeting."""
        sample, greets = self.sample, np.flatnonzero(self.listed("greetings")[self.sample.text.tokens])
        owners = sample.owners[greets]
        opening = np.unique(owners[greets - sample.first_tokens[owners] < _GREETING_TOKENS])
        topics = sample.documents["topic"].to_numpy()[opening]
        return np.asarray(
            np.bincount(topics, minlength=len(sample.led)) / np.maximum(np.diff(sample.first_documents), 1)
        )

    def documents_with_word(self, word: str) -> int:
        return self.documents_with([self.numbers[word]]) if word in self.numbers else 0

    @cached_property
    def _places(self) -> tuple[np.ndarray, np.ndarray]:
        """Positions in the order of their spellings, and where each spelling's begin."""
        return np.argsort(self.sample.text.tokens, kind="stable"), np.append(0, self._uses.cumsum())


def noun_fit(framed: np.ndarray, uses: np.ndarray | int) -> np.ndarray:
    """From 0 to 1. It needs no dictionary: adjectives do not end a phrase, and verbs do not follow "the"."""
    return np.asarray(np.minimum((framed / _NOUN_RATE + _PRIOR_USES / 3) / (uses + _PRIOR_USES), 1))
