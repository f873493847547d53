"""The parts of a name: the best candidates, as they are written, if enough documents say them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sparklda.analysis.disclosure import LEAST_DOCUMENTS
from sparklda.analysis.naming.candidates import Candidate
from sparklda.analysis.naming.lexicon import Lexicon
from sparklda.analysis.naming.spelling import Spelling
from sparklda.analysis.naming.word_lists import word_list
from sparklda.lda.documents import ranges

_MOST_PARTS = 14
# Words that few documents have stand in only if the common ones score less than this share of them.
_RARE_AS_LAST_RESORT = 0.35
# The share of a noun's documents that must have a state, for the name to say it.
_WITH_STATE = 0.33


class Part(NamedTuple):
    """At least so many distinct `documents` have it. It has a `vector` if the model has an embedder.

    With a state it is such as "declined transfers". One that may stand alone is a field or a proper name.
    """

    text: str
    score: float
    documents: int
    candidate: Candidate
    vector: np.ndarray | None = None
    has_state: bool = False
    is_vague: bool = False
    may_stand_alone: bool = False


def parts_of(lexicon: Lexicon, topics: Sequence[int], candidates: Sequence[Candidate]) -> list[Part]:
    """The best candidates as they are written, best first."""
    firsts = lexicon.sample.first_documents
    rows = ranges(firsts[topics], np.diff(firsts)[topics])
    spelling = Spelling(lexicon.sample.documents["prose"].take(rows).to_pylist())
    parts, vague = [], word_list("vague", lexicon.language)
    for each in sorted(candidates, key=lambda each: -each.score)[:_MOST_PARTS]:
        counted = [(tokens, lexicon.documents_with(tokens)) for tokens in each.spellings]
        tokens, documents = next((pair for pair in counted if pair[1] >= LEAST_DOCUMENTS), counted[0])
        # A rare word is in the model's vocabulary anyway. A rare phrase would be a piece of a document.
        may_stand = documents >= LEAST_DOCUMENTS or len(tokens) == 1
        text = (
            spelling.of([lexicon.spellings[token] for token in tokens]) if may_stand and each.score else None
        )
        # German spells its nouns with a capital.
        if text and not (lexicon.language == "de" and text.islower()):
            is_name = not text.islower() and lexicon.language != "de"
            alone = bool(is_name or lexicon.is_field[tokens[0]])
            part = Part(text, each.score, documents, each)
            parts.append(part._replace(is_vague=text.lower() in vague, may_stand_alone=alone))
    # A word that more documents have than such a topic leads is not its own.
    if lexicon.sample.led[topics].sum() < LEAST_DOCUMENTS:
        return parts
    common = [part for part in parts if part.documents >= LEAST_DOCUMENTS]
    return common if common and common[0].score >= _RARE_AS_LAST_RESORT * parts[0].score else parts


def with_state(
    lexicon: Lexicon, topic: int, parts: list[Part], candidates: Sequence[Candidate]
) -> list[Part]:
    """A leading part gets a word such as "declined" before it, if many of its documents have such a word."""
    states = [each for each in candidates if each.is_state and len(each.spellings[0]) == 1]
    if not states:
        return parts
    _, weights = lexicon.sample.documents_of([topic])
    state = max(states, key=lambda each: each.strength)
    has_any = np.any([each.holders for each in states], axis=0)
    (token,), documents = state.spellings[0], lexicon.documents_with(state.spellings[0])
    for part in parts[:2] if documents >= LEAST_DOCUMENTS else ():
        own = weights * part.candidate.holders
        is_usual = min(own[has_any].sum(), 2 * own[state.holders].sum()) >= _WITH_STATE * own.sum()
        is_its_own = 2 * own[state.holders].sum() >= weights[state.holders].sum()
        if is_usual and is_its_own and part.text.islower() and not part.candidate.stems & state.stems:
            whole = part.candidate._replace(stems=part.candidate.stems | state.stems)
            text, count = f"{lexicon.spellings[token]} {part.text}", min(documents, part.documents)
            return [
                Part(text, parts[0].score, count, whole, part.vector, has_state=True),
                *(each for each in parts if each is not part),
            ]
    return parts
