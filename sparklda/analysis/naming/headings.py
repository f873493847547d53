"""Names from a list of common headings, such as "Space exploration", that documents seldom say themselves.

A heading fits a topic if its signs carry much of the topic's weight, and most of the documents have one.
The limits were set by reading the names of speeches, posts and encyclopedia articles.
"""

import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from importlib.resources import files
from itertools import chain, compress
from typing import NamedTuple

import numpy as np

from sparklda.analysis.disclosure import LEAST_DOCUMENTS
from sparklda.analysis.naming.automatic import Name, as_heading, listed_in, written_list
from sparklda.analysis.naming.lexicon import Lexicon
from sparklda.analysis.naming.word_lists import word_list

_WEIGHED_WORDS = 25
# Scores: the least of a heading, and of a field that stands in for it or beside it in a subject's name.
_LEAST_SCORE, _LEAST_FIELD_SCORE, _LEAST_VOTE = 0.055, 0.17, 0.07
# A word with this share of the weight is what the topic is about, so a heading without it is too general.
_DOMINANT = 0.33
# One word, such as "card", may be a sign by chance, so the others must carry this much.
_BESIDE_THE_HEAVIEST = 0.17
_SHORT_TEXT_TOKENS = 25
# A heading is too narrow if fewer documents have a sign, and others of its field carry this much more weight.
_NARROW_RECALL, _RIVALS_WEIGHT = 0.53, 0.1
# Shares of a subject's documents: that its name must cover, that need no further field, and that add one.
_COVERED, _ENOUGH, _WORTH_NAMING = 0.55, 0.75, 0.12
_MOST_FIELDS = 3
_AS_WELL, _MOST_RIVALS = 0.6, 1


class Heading(NamedTuple):
    """`company` is the `signs`, and the words that go with all of its field. A field has no other signs."""

    text: str
    field: str
    signs: frozenset[str]
    company: frozenset[str]


class Fit(NamedTuple):
    """The shares of a topic's weight that are a heading's signs and its company, and that of its documents
    with a sign, of which there are so many."""

    heading: Heading
    signs: float
    company: float
    recall: float
    documents: int

    @property
    def score(self) -> float:
        return self.signs * self.company * self.recall

    @property
    def is_field(self) -> bool:
        return self.heading.text == self.heading.field


class _Lists(NamedTuple):
    """`short` has, by field, what it is called beside others."""

    headings: list[Heading]
    short: dict[str, str]


@cache
def _lists(language: str) -> _Lists:
    file = files("sparklda.analysis.naming") / "data" / "headings" / f"{language}.toml"
    fields = tomllib.loads(file.read_text("utf-8")) if file.is_file() else {}
    endings, lists = ["", *fields.pop("endings", "").split()], _Lists([], {})

    def forms(words: str) -> frozenset[str]:
        return frozenset(
            (word.removesuffix("y") if ending == "ies" else word) + ending
            for word in words.split()
            for ending in endings
        )

    for field, table in fields.items():
        lists.short[field], shared = table.pop("short", field), forms(table.pop("words"))
        own = {text: forms(words) for text, words in table.items()}
        lists.headings.extend(Heading(text, field, signs, signs | shared) for text, signs in own.items())
        everything = shared.union(*own.values())
        lists.headings.append(Heading(field, field, everything, everything))
    return lists


def fits_of(lexicon: Lexicon, topic: int) -> list[Fit]:
    """Best first. A heading that too few documents bear out has none."""
    general, telling = word_list("general", lexicon.language), lexicon.telling_words([topic])
    words = [word for word in telling if word not in general][:_WEIGHED_WORDS]
    _, stems = np.unique(np.array(list(map(lexicon.stem, words)), str), return_inverse=True)
    weights = np.array([telling[word] for word in words]) / sum(telling[word] for word in words)
    dominant = [word[:5] for word in compress(words, np.bincount(stems, weights)[stems] >= _DOMINANT)][:1]
    (rows, shares), fits = lexicon.sample.documents_of([topic]), []
    for heading in _lists(lexicon.language).headings:
        if heading.signs.isdisjoint(words) or not all(word in heading.text.lower() for word in dominant):
            continue
        signs, company = (
            np.bincount(stems, weights * [word in own for word in words])
            for own in (heading.signs, heading.company)
        )
        if signs.sum() > _LEAST_SCORE and company.sum() - company.max() >= _BESIDE_THE_HEAVIEST:
            holders = lexicon.documents_having(heading.signs.intersection(telling))
            recall = shares[np.isin(rows, holders)].sum()
            fits.append(Fit(heading, signs.sum(), company.sum(), recall, len(holders)))
    kept = (fit for fit in fits if not (fit.is_field and has_short_texts(lexicon)))
    return sorted((fit for fit in kept if fit.documents >= LEAST_DOCUMENTS), key=lambda fit: -fit.score)


def has_short_texts(lexicon: Lexicon) -> bool:
    """Each is then about one small matter, which a whole field would not name."""
    return len(lexicon.sample.text.tokens) < _SHORT_TEXT_TOKENS * len(lexicon.sample.documents)


def fitting(fits: Sequence[Fit]) -> list[Fit]:
    """Those that could name the topic, in the order in which they should."""
    own = [fit for fit in fits if not fit.is_field and fit.score >= _LEAST_SCORE]
    field = next((fit for fit in fits if fit.is_field), None)
    if field is None or field.score < _LEAST_FIELD_SCORE:
        return own[:1]
    if not own:
        return [field]
    is_narrow = own[0].recall < _NARROW_RECALL and field.company - own[0].company >= _RIVALS_WEIGHT
    # If another topic takes the best, one nearly as good will do, but the field would tell them apart badly.
    return ([field] if is_narrow else []) + [fit for fit in own[:2] if fit.score >= own[0].score / 2]


def listed_for(fits: Sequence[Sequence[Fit]]) -> list[list[Fit]]:
    """`fitting` for each topic. A heading that fits several about as well would not tell them apart."""
    found, scores = list(map(fitting, fits)), defaultdict(list)
    for fit in chain.from_iterable(found):
        scores[fit.heading.text].append(fit.score)

    def rivals(fit: Fit) -> int:
        return sum(score >= _AS_WELL * fit.score for score in scores[fit.heading.text]) - 1

    return [[fit for fit in own if rivals(fit) <= _MOST_RIVALS] for own in found]


def names_of(fits: Iterable[Fit]) -> Iterator[Name]:
    return (Name(as_heading(fit.heading.text), fit.documents) for fit in fits)


def still_fitting(earlier: str | None, fits: Sequence[Fit]) -> Iterator[Name]:
    """The heading that the topic had before a refresh, unless it fits much worse than a name must."""
    best = max((fit.score for fit in fitting(fits)), default=_LEAST_SCORE)
    return (name for name in names_of(fit for fit in fits if fit.score >= best / 2) if name.text == earlier)


def subject_names(fits: Sequence[Sequence[Fit]], sizes: Sequence[int], language: str) -> Iterator[Name]:
    """From the fields of a subject's topics, each of which votes by its size."""
    votes, documents = Counter[str](), Counter[str]()
    for own, size in zip(fits, sizes, strict=True):
        # The field of the topic's own heading, if it has one.
        chosen = fitting(own) or [fit for fit in own if fit.is_field and fit.score >= _LEAST_VOTE]
        for fit in chosen[:1]:
            votes[fit.heading.field] += size
            documents[fit.heading.field] = max(documents[fit.heading.field], fit.documents)
    fields, covered = list[str](), 0.0
    for field, size in votes.most_common(_MOST_FIELDS):
        if covered < _ENOUGH and (share := size / sum(sizes)) >= _WORTH_NAMING:
            fields, covered = [*fields, field], covered + share
    if covered >= _COVERED:
        texts = fields if len(fields) == 1 else [_lists(language).short[field] for field in fields]
        yield Name(written_list(texts, language), min(documents[field] for field in fields))


def is_borne_out(name: str, words: Iterable[str], language: str) -> bool:
    """Whether the name is a listed heading, or several fields, with a sign among these words for each."""
    lists, known = _lists(language), set(words)
    signed = [heading for heading in lists.headings if not heading.signs.isdisjoint(known)]
    short = {lists.short[heading.field].casefold() for heading in signed}
    is_heading = name.casefold() in {heading.text.casefold() for heading in signed}
    return is_heading or short.issuperset(listed_in(name.casefold(), language))
