"""Runs of words that many of a topic's documents have, and that are made of the topic's own words.

A run scores about the square root of its uses, times the sum of its words' weights. Its uses are its
documents, counted for less where the words around it repeat too, as in quotations and formulas. The constants
were set by reading the names of speeches, posts, bills, questions and encyclopedia articles.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparklda.analysis.naming.word_lists import word_list
from sparklda.lda.topic_model import TopicModel, top_word_ids
from sparklda.text.terms import PHRASE_JOINER, TermBatch, TermRules

MOST_TOKENS = 4

_TOPIC_WORDS, _MOST_RUNS = 60, 12
# Factors of a score: for each token, for each connecting word, and for a word alone. Then of a general word.
_A_TOKEN, _A_CONNECTOR, _ALONE, _GENERAL = 0.85, 0.95, 0.34, 0.3
_WEAKEST_POWER, _FEW_USES = 0.2, 1
# A run that a stop word or a break follows less often than this is unfinished, as "low-income" is.
_USUAL_ENDING = 0.25
_MIXERS = 1021 ** np.arange(4)


class Run(NamedTuple):
    score: float
    tokens: tuple[str, ...]


class _Text(NamedTuple):
    """A topic's articles, by position."""

    tokens: np.ndarray
    weights: np.ndarray
    connects: np.ndarray
    stops: np.ndarray
    starts_sentence: np.ndarray


def typical_runs(
    batch: TermBatch, first_articles: np.ndarray, model: TopicModel, terms: pa.Array, rules: TermRules
) -> Iterator[list[Run]]:
    """By topic, best first. Topic k has the batch's articles from first_articles[k] to [k + 1]."""
    spellings, code = batch.spellings, rules.language.code
    forms = rules.terms(spellings).dictionary_encode()
    form_of = forms.indices.to_numpy()
    factors = np.where(_among(spellings, word_list("general", code)), _GENERAL, 1.0)
    stops = _among(spellings, rules.stopped | {"|"})
    factors[stops] = 0
    joins = _among(spellings, word_list("connecting", code))[batch.tokens]
    joins[1:] |= joins[:-1] & _among(spellings, word_list("articles", code))[batch.tokens[1:]]

    starts_sentence = np.zeros(len(batch.tokens) + 1, bool)
    starts_sentence[batch.sentence_offsets] = True
    article_starts = batch.sentence_offsets[batch.article_offsets]
    for topic, weights in enumerate(_weights(model, terms, forms.dictionary)):
        starts = article_starts[first_articles[topic] : first_articles[topic + 1] + 1]
        own = slice(starts[0], starts[-1])
        tokens = batch.tokens[own]
        own_weights = weights[form_of[tokens]] * factors[tokens]
        text = _Text(tokens, own_weights, joins[own], stops[tokens], starts_sentence[own])
        found = _best_runs(text, starts - starts[0])
        runs = [Run(score, tuple(spellings[token].as_py() for token in run)) for score, run in found]
        yield sorted(runs, key=lambda run: (-run.score, run.tokens))


def _among(spellings: pa.Array, words: frozenset[str]) -> np.ndarray:
    return np.asarray(pc.is_in(spellings, pa.array(list(words), pa.string())))


def _weights(model: TopicModel, terms: pa.Array, forms: pa.Array) -> Iterator[np.ndarray]:
    """By form, the root of p(w|k) p(k|w) for the topic's best words, scaled so that the best has 1."""
    roots = np.sqrt(np.einsum("k,kw->w", model.tokens.astype(np.float32), model.probabilities))
    halves = pc.split_pattern(terms, PHRASE_JOINER)
    # A term that is not among the forms gets -1, the spare place at the end.
    parts, offsets = pc.index_in(halves.flatten(), forms).fill_null(-1).to_numpy(), halves.offsets.to_numpy()
    for probabilities in model.probabilities:
        telling = probabilities / roots
        (best,) = top_word_ids(telling[None], _TOPIC_WORDS)
        weights = np.zeros(len(forms) + 1)
        for half in (offsets[best], offsets[best + 1] - 1):
            np.maximum.at(weights, parts[half], telling[best] / telling[best[0]])
        yield weights


def _best_runs(text: _Text, articles: np.ndarray) -> list[tuple[float, list[int]]]:
    """`articles` has where each starts."""
    goes_on = np.append(((text.weights > 0) | text.connects) & ~text.starts_sentence, False)
    is_end = np.append(text.stops | text.starts_sentence, True)
    padded = np.pad(text.tokens.astype(np.int64), 2)
    starts = np.flatnonzero(text.weights)
    codes, scores = text.tokens[starts].astype(np.int64), []
    for length in range(1, MOST_TOKENS + 1):
        if length > 1:
            is_longer = goes_on[starts + length - 1]
            starts = starts[is_longer]
            codes = codes[is_longer] * 2**31 + text.tokens[starts + length - 1]
        _, firsts, codes = np.unique(codes, return_index=True, return_inverse=True)
        around = padded[starts[:, None] + np.array([0, 1, length + 2, length + 3])] @ _MIXERS
        documents = _distinct(codes, articles.searchsorted(starts, "right"))
        uses = np.sqrt(documents * np.minimum(documents, _distinct(codes, around)))
        ending = (np.bincount(codes, is_end[starts + length]) + 0.5) / (np.bincount(codes) + 1)
        places = starts[firsts, None] + np.arange(length)
        score = np.sqrt(uses) * np.minimum(ending / _USUAL_ENDING, 1) * _worth(text.weights[places])
        score *= (uses > 1 if length > 1 else _ALONE) * uses / (uses + _FEW_USES)
        scores += [
            (float(score[run]), text.tokens[places[run]].tolist())
            for run in np.argsort(-score, kind="stable")[:_MOST_RUNS]
        ]
    without_repeats = [(score, run) for score, run in scores if score > 0 and len(set(run)) == len(run)]
    return sorted(without_repeats, key=lambda found: -found[0])[:_MOST_RUNS]


def _distinct(runs: np.ndarray, values: np.ndarray) -> np.ndarray:
    """By run, how many different values its occurrences have."""
    return np.bincount(np.unique(runs << 32 | values % 2**32) >> 32)


def _worth(weights: np.ndarray) -> np.ndarray:
    """Of runs by their tokens. One word that is hardly the topic's makes a name too narrow."""
    is_own = weights > 0
    weakest = np.where(is_own, weights, 1).min(axis=1) ** _WEAKEST_POWER
    form = _A_TOKEN ** weights.shape[1] * _A_CONNECTOR ** (~is_own).sum(axis=1) * is_own[:, -1]
    return np.asarray(weights.sum(axis=1) * weakest * form)
