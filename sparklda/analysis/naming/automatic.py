"""A name from a topic's own words, or a group's: up to three nouns that together cover its documents."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from sparklda.analysis.disclosure import LEAST_DOCUMENTS
from sparklda.analysis.naming.lexicon import Lexicon
from sparklda.analysis.naming.parts import Part
from sparklda.analysis.naming.spelling import FIRST_UNSPACED
from sparklda.analysis.naming.word_lists import word_list
from sparklda.text.terms import PHRASE_JOINER

GENERAL_WORDS, MOST_WORDS, MOST_PHRASES = "General words", 5, 5

# A topic is mixed if its best part scores less than this, and its best three cover less than this share.
_MIXED = 0.3
# Shares of the first part's score: what a second and a third must add, and what an earlier name must keep.
_WORTH_ADDING, _WORTH_KEEPING = (0.24, 0.34), 0.3
# "Health care" is written for "health" if it is in this share of its documents.
_FULLER = 0.47
# A further part must be about as surely a noun as the first, and be in this share of the documents.
_SURE_NOUN, _RARE_PART = 0.7, 0.11
# A part is in most of some documents if it is in this share of them.
_WHOLE = 0.5
# The cosine of "railways" and "railroads", by an embedder, is above this.
_SYNONYMS = 0.78
_AROUND_A_LIST = re.compile(rf"^{GENERAL_WORDS}(: | \d+$|$)| \(\d+\)$")


class Name(NamedTuple):
    text: str
    documents: int


def of_nouns(
    parts: Sequence[Part], weights: np.ndarray, language: str, *, broad: bool = False
) -> Iterator[Name]:
    """The best, and then others in case it is taken. `weights` are those of the documents.

    A `broad` one, of a group or of a topic whose best word others have too, takes more parts. Any other
    takes the fewer, the more of the documents it covers already.
    Each next part is the one that adds most, which favours documents that the name does not yet cover.
    """
    if not parts:
        return
    chosen = [_fullest(parts[0], parts, [])]
    for least in _WORTH_ADDING:
        gain, part = next(iter(_additions(chosen, parts, weights)), (0.0, parts[0]))
        covered = weights[np.any([each.candidate.holders for each in chosen], axis=0)].sum()
        # A field or a proper name that most documents have is a heading already.
        is_whole = len(chosen) == 1 and covered >= _WHOLE and chosen[0].may_stand_alone and not broad
        needed = least * parts[0].score * (0.6 if broad else 0.7 + 0.7 * covered**2)
        if gain < needed or (is_whole and not part.may_stand_alone):
            break
        chosen.append(_fullest(part, parts, chosen))
    yield _compound(chosen, weights, language) or _joined(chosen, language)
    for kept in (chosen[:2], chosen[:1], []):
        for _, part in _additions(kept, parts, weights)[:3]:
            yield _joined([*kept, part], language)


def _compound(chosen: Sequence[Part], weights: np.ndarray, language: str) -> Name | None:
    """In English, "Magento products" for a name and a noun that is mostly in the same documents."""
    if language != "en" or len(chosen) != 2:
        return None
    name, noun = sorted(chosen, key=lambda part: part.text.islower())
    with_noun = weights * noun.candidate.holders
    is_pair = noun.text.islower() and not name.text.islower() and not name.text.endswith("s")
    is_its = with_noun[name.candidate.holders].sum() >= _WHOLE * with_noun.sum()
    if is_pair and is_its and len((text := f"{name.text} {noun.text}").split()) <= 3:
        return Name(text, min(name.documents, noun.documents))
    return None


def _additions(
    chosen: Sequence[Part], parts: Sequence[Part], weights: np.ndarray
) -> list[tuple[float, Part]]:
    """With their gains, best first."""
    is_covered = np.any([np.zeros(len(weights), bool), *(part.candidate.holders for part in chosen)], axis=0)
    first, gains = parts[0].candidate, []
    for part in parts:
        holders = part.candidate.holders
        is_common = (recall := weights[holders].sum()) > min(_RARE_PART, weights[first.holders].sum() / 3)
        if (
            is_common
            and not part.is_vague
            and part.candidate.form >= _SURE_NOUN * first.form
            and _may_join(chosen, part)
        ):
            new = weights[holders & ~is_covered].sum() / recall
            gains.append((part.score * (0.25 + 0.75 * new) ** 0.5, part))
    return sorted(gains, key=lambda pair: -pair[0])


def _may_join(chosen: Sequence[Part], part: Part) -> bool:
    words = [word for each in chosen for word in each.text.lower().split()]
    if any(_letters(each.text) == _letters(part.text) for each in chosen):
        return False
    if part.vector is not None and any(part.vector @ each.vector >= _SYNONYMS for each in chosen):
        return False
    is_repeat = any(each.candidate.stems & part.candidate.stems for each in chosen) or any(
        _are_akin(word, other) for word in words for other in part.text.lower().split()
    )
    return not is_repeat and len(words) + len(part.text.split()) + bool(chosen) <= MOST_WORDS


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))


def _are_akin(word: str, other: str) -> bool:
    """As "Israel" and "Israelis" are, or "mail" and "email", which a stemmer keeps apart."""
    short, long = sorted((word.removesuffix("s"), other.removesuffix("s")), key=len)
    is_within = short in long and (len(short) >= 4 or short >= FIRST_UNSPACED)
    return is_within or (len(short) >= 5 and long.startswith(short[: max(5, len(short) - 2)]))


def _fullest(part: Part, parts: Sequence[Part], chosen: Sequence[Part]) -> Part:
    fuller = (
        each
        for each in parts
        if each.candidate.stems > part.candidate.stems
        and len(each.candidate.stems) == 2
        and each.candidate.holders.sum() >= _FULLER * part.candidate.holders.sum()
        and each.candidate.form >= _SURE_NOUN * part.candidate.form
        and each.candidate.strength >= part.candidate.strength / 2
        and _may_join(chosen, each)
    )
    return next(fuller, part)


def _joined(parts: Sequence[Part], language: str) -> Name:
    text = written_list([part.text for part in parts], language)
    return Name(text, min(part.documents for part in parts))


def written_list(items: Sequence[str], language: str) -> str:
    *texts, last = items
    conjunction = _conjunction(language)
    if language == "es" and re.match(r"h?[ií](?![aeo])", last.lower()):
        conjunction = " e "
    return as_heading(f"{_comma(language).join(texts)}{conjunction}{last}" if texts else last)


def as_heading(text: str) -> str:
    """With a capital, which "iPhone" does not get."""
    return text[0].title() + text[1:] if re.split("[ ']", text)[0].islower() else text


def listed_in(name: str, language: str) -> list[str]:
    """A name such as "Inflation and prices" lists two things, and no document need have them side by side."""
    separators = "|".join([",", "、", " & ", *(f" {word} " for word in word_list("and", language))])
    parts = re.split(separators, _AROUND_A_LIST.sub("", name))
    return list(filter(None, map(str.strip, parts)))


def _conjunction(language: str) -> str:
    return "".join(f" {word} " for word in word_list("and", language)) or _comma(language)


def _comma(language: str) -> str:
    return "、" if language in ("zh", "ja") else ", "


def still_fitting(earlier: str | None, parts: Sequence[Part], language: str) -> Iterator[Name]:
    """The name that the topic had before a refresh, while all its parts are still good ones."""
    listed = (earlier or "").replace(_conjunction(language), ", ")
    good = {part.text.casefold(): part for part in parts if part.score >= _WORTH_KEEPING * parts[0].score}
    own = [good.get(text) for text in listed.casefold().split(", ")]
    if (
        earlier
        and all(own)
        and max(part.score for part in own if part) >= 2 * _WORTH_KEEPING * parts[0].score
    ):
        yield Name(earlier, min(part.documents for part in own if part))


def as_mixed(parts: Sequence[Part], weights: np.ndarray) -> Iterator[Name]:
    """For a topic of which no heading would be true: that, and a few of the things in it."""
    best = list(parts[:3])
    if (
        best
        and best[0].score < _MIXED
        and weights[np.any([part.candidate.holders for part in best], axis=0)].sum() < _MIXED
    ):
        chosen = best[:1]
        for part in best[1:]:
            chosen += [part] * _may_join(chosen, part)
        yield Name(
            f"Mixed: {', '.join(part.text for part in chosen)}", min(part.documents for part in chosen)
        )


def of_general_words(lexicon: Lexicon, top_words: Sequence[str]) -> Iterator[Name]:
    """For a topic without a subject: what it is, and a few of its words to tell it from others."""
    counted = [(word, lexicon.documents_with_word(word)) for word in top_words]
    common = [pair for pair in counted if pair[1] >= LEAST_DOCUMENTS]
    for last in common[2:] or common[-1:]:
        words, counts = zip(*dict([*common[:2], last]).items(), strict=True)
        yield Name(f"{GENERAL_WORDS}: {', '.join(words)}", min(counts))


def of_top_words(lexicon: Lexicon, top_words: Sequence[str]) -> Name:
    """For a topic with too little text for any other name."""
    words = top_words[:3]
    text = _comma(lexicon.language).join(word.replace(PHRASE_JOINER, " ") for word in words)
    return Name(text, min(map(lexicon.documents_with_word, words)))


def distinct_names(
    options: Sequence[Iterable[Name]],
    scores: Sequence[float],
    kind: str = "Topic",
    others: Iterable[Name] = (),
) -> list[Name]:
    """No two have the same words, or they would be one theme. The higher score chooses first."""
    names = [Name(f"{kind} {place}", LEAST_DOCUMENTS) for place in range(len(options))]
    taken = set(map(_words_of, others))
    for place in np.argsort(-np.asarray(scores), kind="stable"):
        for name in options[place]:
            if (words := _words_of(name)) not in taken:
                names[place] = name
                taken.add(words)
                break
    return names


def _words_of(name: Name) -> frozenset[str]:
    return frozenset(name.text.casefold().replace(",", "").split())
