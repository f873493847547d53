"""A few whole sentences that say what a topic's documents say.

They are chosen as `compare` chooses them, with the topic as one side and the whole corpus as the other: by
the telling words that they hold for their length, from typical documents, and without repeats.
"""

import re
from collections.abc import Iterator

import numpy as np
import pyarrow.compute as pc

from sparklda.analysis.compare.contrast import Candidate, score_sentence, select
from sparklda.analysis.compare.results import Pick
from sparklda.analysis.compare.sentences import Fitness, Sentence, fitness_of
from sparklda.analysis.compare.weights import Weights
from sparklda.analysis.naming.lexicon import Lexicon
from sparklda.analysis.naming.word_lists import word_list
from sparklda.config.compare import CompareConfig

_FEWEST, _MOST, _SHORTLIST = 3, 5, 16
# Past the fewest, a sentence must add this share of what the first gave.
_WORTH_ADDING = 0.3
# Factors of a score, for a sentence that needs the one before it, and for one with code or addresses.
_LEANING, _UNTIDY = 0.6, 0.4
_NOT_PROSE = re.compile(r"[<>@{}\[\]|=*_\\]|://|\( ?[,;)]| {3}")
# Where documents are all much alike, as short questions are, sentences may be more alike too.
_UNLIKE, _NOT_THE_SAME = (
    CompareConfig(sentences=_MOST, redundancy=0.5),
    CompareConfig(sentences=_FEWEST, redundancy=0.9),
)


def summary_of(lexicon: Lexicon, topic: int) -> list[Pick]:
    """Best first, and each from another document. Fewer than three only if the topic has no more."""
    probabilities, precisions, _ = lexicon.own_words([topic])
    values = np.sqrt(probabilities * precisions)
    weights = Weights({str(stem): float(values[stem]) for stem in np.flatnonzero(values)}, {})
    by_document: dict[str, Candidate] = {}
    with_good: set[str] = set()
    for sentence, typicality in _shortlist(lexicon, topic, values):
        candidate = Candidate(sentence, typicality)
        if rival := by_document.get(sentence.document):
            candidate = max(
                rival, candidate, key=lambda each: (each.sentence.fitness, score_sentence(each, weights))
            )
        by_document[sentence.document] = candidate
        if sentence.fitness == Fitness.GOOD:
            with_good.add(sentence.document)
        if len(with_good) == _SHORTLIST:
            break
    if not by_document:
        return []
    if len(picks := select(by_document.values(), weights, _UNLIKE)) < _FEWEST:
        picks = select(by_document.values(), weights, _NOT_THE_SAME)
    return [
        pick
        for place, pick in enumerate(picks)
        if place < _FEWEST
        or (
            by_document[pick.document].sentence.fitness == Fitness.GOOD
            and pick.score >= _WORTH_ADDING * picks[0].score
        )
    ]


def _shortlist(lexicon: Lexicon, topic: int, values: np.ndarray) -> Iterator[tuple[Sentence, float]]:
    """The topic's sentences that have a word of its own, roughly the best first, with their typicality."""
    sample, text = lexicon.sample, lexicon.sample.text
    first, last = sample.first_documents[topic : topic + 2]
    documents, firsts = sample.documents[first:last], text.article_offsets[first : last + 1]
    offsets = text.sentence_offsets[firsts[0] : firsts[-1] + 1]
    tokens, lengths = text.tokens[offsets[0] : offsets[-1]], np.diff(offsets)
    owners = np.repeat(np.arange(len(documents)), np.diff(firsts))
    held = np.unique(np.repeat(np.arange(len(lengths)), lengths) * len(values) + lexicon.stems[tokens])
    sums = np.bincount(held // len(values), values[held % len(values)], len(lengths))
    typicalities = documents["share"].to_numpy() ** 0.25
    rough = sums / np.maximum(lengths, 10) ** 0.75 * typicalities[owners] ** 2

    ids, prose = documents["id"].to_pylist(), documents["prose"].to_pylist()
    spans = documents["spans"].combine_chunks()
    bounds, first_spans = (
        pc.list_flatten(spans, recursive=True).to_numpy().reshape(-1, 2),
        spans.offsets.to_numpy(),
    )
    for place in np.argsort(-rough, kind="stable")[: min(np.count_nonzero(rough), 10 * _SHORTLIST)].tolist():
        owner = owners[place]
        position = int(place + firsts[0] - firsts[owner])
        start, end = bounds[first_spans[owner] - first_spans[0] + position]
        own = text.tokens[offsets[place] : offsets[place + 1]]
        written, words = prose[owner][start:end], [lexicon.spellings[token] for token in own.tolist()]
        words = words if sample.rules.language.is_segmented else [word for word in words if word != "|"]
        if end <= len(prose[owner]) and (fitness := fitness_of(written, [word for word in words if word])):
            terms = tuple(map(str, lexicon.stems[own[lexicon.is_content[own]]].tolist()))
            key = int(sample.sentence_keys[place + firsts[0]])
            leans = position > 0 and words[0] in word_list("leaning", lexicon.language)
            factor = (_LEANING if leans else 1) * (_UNTIDY if _NOT_PROSE.search(written) else 1)
            sentence = Sentence(ids[owner], position, written, terms, fitness, key, (), len(words))
            yield sentence, float(typicalities[owner] * factor**0.5)
