"""The words and phrases that could head a topic, or a group of topics.

A good one is a noun, is in the openings of many of the topic's documents, and is the topic's own. Forms of
a word count together, by their stem. The constants here and in `automatic` were set by reading the names of
speeches, posts, reviews, questions, news and encyclopedia articles.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from sparklda.analysis.naming.lexicon import Lexicon, noun_fit
from sparklda.analysis.naming.word_lists import word_list
from sparklda.lda.documents import ranges

# Of one, two and three tokens.
_MOST_RUNS = (30, 10, 4)
# Past the first few, a run whose strength is under this share of the best score is in no name.
_FEWEST, _HOPELESS = 5, 0.16
# Factors of a score. A phrase says more than its words, so it wins with two thirds of their documents.
_GENERAL, _FIELD, _PHRASE, _FRAGMENT, _NO_NOUN, _VAGUE = 0.25, 1.5, 1.35, 0.4, 0.08, 0.5
# A heading is "Birds" and "Education", though "bird" and "educated" may be this many times as common.
_FOR_A_PLURAL, _FOR_A_FIELD, _NOUN = 7, 2, 0.5
# A word that this often has one neighbour is a piece of something longer.
_USUALLY = 0.7
# About how many words an opening has, without stop words.
_OPENING_WORDS = 25

Tokens = tuple[int, ...]


class Candidate(NamedTuple):
    """`spellings` are best first. `holders` says which of the topic's sampled documents have it.

    `strength` is how well it covers the topic and no other. `form`, from 0 to 1, is how it suits a heading.
    """

    spellings: list[Tokens]
    stems: frozenset[int]
    holders: np.ndarray
    strength: float
    form: float
    is_state: bool = False

    @property
    def score(self) -> float:
        return 0 if self.is_state and len(self.stems) == 1 else self.strength * self.form


def candidates_of(lexicon: Lexicon, topics: Sequence[int]) -> list[Candidate]:
    sample, (probabilities, precisions, counts) = lexicon.sample, lexicon.own_words(topics)
    rows, weights = sample.documents_of(topics)
    lengths = np.diff(sample.first_tokens)[rows]
    places, owners = ranges(sample.first_tokens[rows], lengths), np.repeat(np.arange(len(rows)), lengths)
    tokens = sample.text.tokens[places]
    stems = lexicon.stems[tokens]
    is_own = (probabilities[stems] > 0) & lexicon.is_content[tokens]
    goes_on = (is_own | lexicon.connects[places]) & ~lexicon.starts_sentence[places]

    found: list[Candidate] = []
    best, in_full = 0.0, np.ones(len(probabilities))
    for (starts, runs, parts), most in zip(_runs(stems, is_own, goes_on), _MOST_RUNS, strict=False):
        held, holders = np.divmod(np.unique(runs * len(rows) + owners[starts]), len(rows))
        recall, length = np.bincount(held, weights[holders], len(parts)), parts.shape[1]
        if length == 1:
            # The model has read the whole of each document, and the sample only its opening.
            expected = probabilities[stems[parts[:, 0]]] * _OPENING_WORDS
            in_full[stems[parts[:, 0]]] = np.minimum(expected / np.maximum(recall, 1e-9), 2) ** 0.3
        strength = recall**0.75 * precisions[stems[parts]].max(axis=1) ** 0.6 * in_full[stems[parts[:, -1]]]
        if length > 1:
            strength *= _PHRASE * is_own[parts[:, -1]] * (np.bincount(held) > 2)
        for run in np.argsort(-strength, kind="stable")[: min(most, np.count_nonzero(strength))]:
            if strength[run] < _HOPELESS * best and len(found) >= _FEWEST:
                break
            own = starts[runs == run]
            spellings, form = _spellings(lexicon, places[own], length)
            own_stems = frozenset(stems[parts[run][is_own[parts[run]]]].tolist())
            has_it = np.bincount(owners[own], minlength=len(rows)) > 0
            spellings = [*_plural(lexicon, spellings[0], counts), *spellings]
            is_state = lexicon.spellings[spellings[0][0]] in word_list("states", lexicon.language)
            factor = 1 if is_state else _listed_factor(lexicon, spellings[0])
            found.append(
                Candidate(spellings, own_stems, has_it, float(strength[run]) * factor, form, is_state)
            )
            best = max(best, found[-1].score)
    return sorted(found, key=lambda each: -each.score)


def _listed_factor(lexicon: Lexicon, run: Tokens) -> float:
    if lexicon.is_general[list(run)].any():
        return _GENERAL
    if len(run) > 1:
        return 1
    is_vague = lexicon.spellings[run[0]] in word_list("vague", lexicon.language)
    return _VAGUE if is_vague else _FIELD if lexicon.is_field[run[0]] else 1


def _runs(stems: np.ndarray, may_start: np.ndarray, goes_on: np.ndarray) -> Iterator[tuple[np.ndarray, ...]]:
    """For each length: where runs start, which distinct run each is, and each distinct one's positions."""
    starts, goes_on = np.flatnonzero(may_start), np.append(goes_on, False)
    codes, length = stems[starts], 1
    while len(starts):
        _, firsts, codes = np.unique(codes, return_index=True, return_inverse=True)
        yield starts, codes, starts[firsts, None] + np.arange(length)
        is_longer = goes_on[starts + length]
        starts = starts[is_longer]
        codes, length = codes[is_longer] * 2**31 + stems[starts + length], length + 1


def _spellings(lexicon: Lexicon, starts: np.ndarray, length: int) -> tuple[list[Tokens], float]:
    """Of the runs that start there, which have the same stems; and how the best suits a heading."""
    tokens, uses = lexicon.sample.text.tokens, defaultdict(list)
    for start, run in zip(starts.tolist(), tokens[starts[:, None] + np.arange(length)].tolist(), strict=True):
        uses[tuple(run)].append(start)
    fits = {run: _fit(lexicon, run, own) for run, own in uses.items()}
    fields = {run for run in uses if length == 1 and lexicon.is_field[run[0]]}
    fits |= dict.fromkeys(fields, 1.0)
    ranked = sorted(
        uses, key=lambda run: -(fits[run] ** 2) * len(uses[run]) * (_FOR_A_FIELD if run in fields else 1)
    )
    best = ranked[0]
    # "Nation" hardly stands for "national" where that is ten times as common.
    as_noun = sum(len(uses[run]) for run in ranked if fits[run] >= fits[best] / 2) / len(starts)
    form = max(fits[best] * min(3 * as_noun, 1) ** 0.5, _NO_NOUN)

    after = _usual(
        tokens[np.minimum(starts + length, len(tokens) - 1)], lexicon.starts_sentence[starts + length]
    )
    before = _usual(tokens[starts - 1], lexicon.starts_sentence[starts])
    if after is not None and lexicon.spellings[after] in word_list("particles", lexicon.language):
        return [(*run, after) for run in ranked[:3]], form
    is_fragment = any(each is not None and lexicon.is_content[each] for each in (before, after))
    return [run for run in ranked[:3] if fits[run] >= fits[best] / 2], form * (
        _FRAGMENT if is_fragment else 1
    )


def _usual(neighbours: np.ndarray, is_cut_off: np.ndarray) -> int | None:
    for token, count in Counter(neighbours[~is_cut_off].tolist()).most_common(1):
        if count >= max(_USUALLY * len(neighbours), 3):
            return int(token)
    return None


def _plural(lexicon: Lexicon, run: Tokens, counts: Mapping[str, float]) -> Iterator[Tokens]:
    """With its last word in the plural, if the topic often has that, or if the word can be counted."""
    last, is_countable = lexicon.spellings[run[-1]], lexicon.is_countable[run[-1]]
    for ending in sorted(word_list("plural_endings", lexicon.language)):
        plural = last.removesuffix("y") + ending if ending == "ies" else last + ending
        if plural not in lexicon.numbers or lexicon.is_field[run[-1]]:
            continue
        is_usual = counts.get(plural, 0) * _FOR_A_PLURAL >= counts.get(last, np.inf)
        if is_usual or (is_countable and lexicon.nouns[lexicon.numbers[plural]] >= _NOUN):
            yield (*run[:-1], lexicon.numbers[plural])


def _fit(lexicon: Lexicon, run: Tokens, starts: list[int]) -> float:
    if len(run) == 1:
        return float(lexicon.nouns[run[0]])
    ends = lexicon.ends_phrase[np.array(starts) + len(run) - 1]
    whole = noun_fit((lexicon.is_led[starts] & ends).sum(), len(starts)) * (len(set(run)) == len(run))
    return float(whole * min(2.5 * ends.mean(), 1) * max(lexicon.nouns[run[0]], lexicon.nouns[run[-1]], 0.85))
