"""Names from the listed headings, which say what documents are about in words that they seldom use.

Each sampled document of a topic is filed under the heading of which it has most signs. A heading names the
topic if most documents are filed under it, and if the topic's own words bear it out. The limits were set by
reading the names of speeches, posts, bills, questions, reviews and encyclopedia articles.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, compress
from typing import NamedTuple

import numpy as np

from sparklda.analysis.disclosure import LEAST_DOCUMENTS
from sparklda.analysis.naming.automatic import MOST_WORDS, Name, as_heading, listed_in, written_list
from sparklda.analysis.naming.heading_lists import Heading, listed_headings
from sparklda.analysis.naming.lexicon import Lexicon
from sparklda.analysis.naming.word_lists import word_list

_WEIGHED_WORDS = 25
# Shares of the weight of a topic's words. A document's signs count by their heading's, plus the first.
_ANY_HEADING, _LEAST_SIGNS, _LEAST_OF_A_FIELD = 0.04, 0.06, 0.35
# One word, such as "card", may be a sign by chance, so the others must carry this much, or beside the
# heading's usual word, this much.
_BESIDE_THE_HEAVIEST, _BESIDE_ITS_OWN = 0.14, 0.07
# A word with this much is what the topic is about, so a heading that is not its own is too general.
_DOMINANT = 0.33
# And one with this much must at least go with the heading.
_MOST_LACKED = 0.2
# Shares of the documents: most of them; nearly, if no other heading has a part; and such a part.
_MOST, _NEARLY_MOST, _PART = 0.55, 0.47, 0.2
# A field is less easily belied.
_MOST_OF_A_FIELD = 0.5
# Texts of fewer tokens are each about one small matter, which a whole field would not name.
_SHORT_TEXT_TOKENS = 25
# A name that suits more other topics than this, about as well, would not tell them apart.
_MOST_RIVALS, _AS_WELL = 1, 0.7
# Shares of a subject's documents: that need no further field in its name, and that are worth one.
_ENOUGH, _WORTH_NAMING, _MOST_FIELDS = 0.75, 0.12, 3


class _Fit(NamedTuple):
    """The `share` of a topic's documents that is filed under the heading, which is so many `documents`.

    `weight` is the share of the topic's words that is the heading's company.
    """

    heading: Heading
    share: float
    documents: int
    weight: float


class Listed(NamedTuple):
    name: Name
    score: float
    is_field: bool


class Headings:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon, self._listed = lexicon, listed_headings(lexicon.language)
        sample = lexicon.sample
        self._has_short_texts = len(sample.text.tokens) < _SHORT_TEXT_TOKENS * len(sample.documents)

    @cached_property
    def _columns(self) -> dict[str, np.ndarray]:
        """For each listed word that the sample has: whether it is each heading's sign, and its company."""
        columns = defaultdict[str, np.ndarray](lambda: np.zeros((2, len(self._listed)), bool))
        for column, heading in enumerate(self._listed):
            for word in heading.company & self._lexicon.numbers.keys():
                columns[word][:, column] = word in heading.signs, True
        return dict(sorted(columns.items()))

    @cached_property
    def _signs(self) -> np.ndarray:
        """Documents by headings. A sign of several counts less for each, and so do a field's words."""
        signs = np.zeros((len(self._lexicon.sample.documents), len(self._listed)), np.float32)
        for word, (is_sign, _) in self._columns.items():
            rows, uses = np.unique(self._lexicon.documents_having(word), return_counts=True)
            signs[rows[:, None], np.flatnonzero(is_sign)] += np.sqrt(uses / is_sign.sum())[:, None]
        sizes = Counter(each.field for each in self._listed)
        return signs / np.array([1 + each.is_field * sizes[each.field] for each in self._listed], np.float32)

    @cached_property
    def _fits(self) -> list[list[_Fit]]:
        topics = range(len(self._lexicon.sample.led))
        return [self._fits_of(topic) if self._listed else [] for topic in topics]

    def _weights(self, topic: int) -> tuple[list[str], np.ndarray, np.ndarray]:
        """The topic's heaviest stems as words; their shares of the weight; and those by `_columns`."""
        lexicon, general = self._lexicon, word_list("general", self._lexicon.language)
        words = [pair for pair in lexicon.telling_words([topic]).items() if pair[0] not in general]
        by_stem = defaultdict(list)
        for word, weight in words[:_WEIGHED_WORDS]:
            by_stem[lexicon.stem(word)].append((word, weight))
        weights, listed = np.zeros(len(by_stem)), np.zeros((2, len(by_stem), len(self._listed)))
        for row, forms in enumerate(by_stem.values()):
            for word, weight in forms:
                weights[row] += weight
                listed[:, row] += weight * self._columns.get(word, False)
        return [forms[0][0] for forms in by_stem.values()], weights / weights.sum(), listed / weights.sum()

    def _fits_of(self, topic: int) -> list[_Fit]:
        """Those that the topic's words bear out, the largest share first."""
        words, weights, (signs, company) = self._weights(topic)
        rows, shares = self._lexicon.sample.documents_of([topic])
        of_signs, of_company = signs.sum(axis=0), company.sum(axis=0)
        evidence = self._signs[rows] * np.sqrt((of_signs + _ANY_HEADING) * (of_company + 2 * _ANY_HEADING))
        filed = np.where(evidence.any(axis=1), evidence.argmax(axis=1), -1)
        fields = np.array([self._listed[column].field if column >= 0 else "" for column in filed], str)
        dominant, fits = next(compress(words, weights >= _DOMINANT), "")[:4], []
        for column in np.flatnonzero(of_company >= _LEAST_SIGNS):
            each, own = self._listed[column], company[:, column]
            holders = fields == each.field if each.is_field else filed == column
            beside = _BESIDE_ITS_OWN if words[0] == each.usual_word else _BESIDE_THE_HEAVIEST
            if (
                (own.sum() >= _LEAST_OF_A_FIELD if each.is_field else of_signs[column] >= _LEAST_SIGNS)
                and holders.sum() >= LEAST_DOCUMENTS
                and dominant in f"{each.text.lower()} {each.usual_word}"
                and own.sum() - own.max() >= beside
                and (weights - own).max() < _MOST_LACKED
            ):
                fits.append(_Fit(each, shares[holders].sum(), int(holders.sum()), own.sum()))
        return sorted(fits, key=lambda fit: -fit.share)

    @cached_property
    def by_topic(self) -> list[list[Listed]]:
        """The names that would suit each, best first."""
        found, scores = [list(self._suiting(fits)) for fits in self._fits], defaultdict(list)
        for each in chain.from_iterable(own[:1] for own in found):
            scores[each.name.text].append(each.score)

        def rivals(each: Listed) -> int:
            return sum(score >= _AS_WELL * each.score for score in scores[each.name.text]) - 1

        return [[each for each in own if rivals(each) <= _MOST_RIVALS] for own in found]

    def _suiting(self, fits: Sequence[_Fit]) -> Iterator[Listed]:
        narrow = [fit for fit in fits if not fit.heading.is_field and fit.share >= _PART][:2]
        field = next((fit for fit in fits if fit.heading.is_field), None)
        if narrow and narrow[0].share >= (_MOST if narrow[1:] else _NEARLY_MOST):
            yield self._named(narrow[0])
        elif narrow[1:] and narrow[0].share + narrow[1].share >= _MOST and self._may_join(*narrow):
            yield self._named(*narrow)
        elif field and field.share >= _MOST_OF_A_FIELD and not self._has_short_texts:
            yield self._named(field)
        elif narrow and narrow[0].share >= _NEARLY_MOST:
            yield self._named(narrow[0])

    def _may_join(self, *fits: _Fit) -> bool:
        words = (text := self._named(*fits).name.text).lower().split()
        is_plain_pair = len(listed_in(text, self._lexicon.language)) == len(fits)
        return is_plain_pair and len(words) <= MOST_WORDS and words[-1] not in words[:-1]

    def _named(self, *fits: _Fit) -> Listed:
        text = written_list([fit.heading.text for fit in fits], self._lexicon.language)
        score = sum(fit.share for fit in fits) * max(fit.weight for fit in fits)
        return Listed(Name(text, min(fit.documents for fit in fits)), score, fits[0].heading.is_field)

    def still_fitting(self, topic: int, earlier: str | None) -> Iterator[Name]:
        """The heading that the topic had before a refresh, while it has nearly most of the documents."""
        for fit in self._fits[topic]:
            if fit.share >= _NEARLY_MOST and as_heading(fit.heading.text) == earlier:
                yield Name(earlier, fit.documents)

    def of_subject(self, topics: Sequence[int]) -> Iterator[Name]:
        """By the field under which most documents of each of its topics are filed."""
        sizes, shares, fits = self._lexicon.sample.led[topics] + 1, defaultdict[str, float](float), {}
        for topic, size in zip(topics, sizes / sizes.sum(), strict=True):
            for fit in self._fits[topic][:1]:
                # A topic that is mostly of a field counts for it whole.
                shares[fit.heading.field] += size * min(fit.share / _NEARLY_MOST, 1)
                fits[fit.heading.field] = fit
        chosen, covered = list[_Fit](), 0.0
        for field, share in Counter(shares).most_common(_MOST_FIELDS):
            if covered < _ENOUGH and share >= _WORTH_NAMING:
                chosen, covered = [*chosen, fits[field]], covered + share
        if covered >= _MOST and not self._has_short_texts:
            texts = [fit.heading.short if chosen[1:] else fit.heading.field for fit in chosen]
            yield Name(written_list(texts, self._lexicon.language), min(fit.documents for fit in chosen))
