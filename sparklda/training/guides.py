"""Guides: a name and a few words each, the articles that use those words, and whether they are a subject."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from operator import add
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from sparklda.lda.documents import Documents
from sparklda.rows import Rows
from sparklda.text.terms import PHRASE_JOINER
from sparklda.text.text_model import TextReader

if TYPE_CHECKING:
    from scipy import sparse

# An article is wholly a guide's if one token in so many is a word of the guide. With fewer, it is so in part.
_TOKENS_A_MENTION = 50
# Weights are whole numbers of these, so that sums are the same in any order.
_UNITS = 1024
# Two words go together if the topics of their articles stand out this much alike, as a cosine.
_LEAST_SIMILARITY = 0.3
# Or if the articles of one have the other so many times as often as usual, and so many times more.
_LEAST_LIFT, _LEAST_MEETINGS = 5, 2
# Of the mean topic's tokens.
_LEAST_SIZE = 0.05
# A few words stand for a description, if they are near enough to it, and nearly as near as the nearest.
_NEAREST_WORDS, _LEAST_COSINE, _OF_THE_NEAREST = 6, 0.35, 0.75
_BROAD_SHARE = 0.15


@dataclass(frozen=True)
class Guide:
    """`known` has the word ids of each of its words or phrases that the vocabulary has."""

    name: str
    words: Sequence[str]
    known: Mapping[str, list[int]]

    @property
    def word_ids(self) -> list[int]:
        """A phrase is known by its rarest word, which has the highest id."""
        return [max(ids) for ids in self.known.values()]


def read_guides(listed: Mapping[str, Sequence[str]], reader: TextReader) -> list[Guide]:
    return [
        Guide(name, words, {word: ids for word in words if (ids := _ids_of(word, reader))})
        for name, words in listed.items()
    ]


def nearest_words(description: np.ndarray, vectors: np.ndarray, document_shares: np.ndarray) -> np.ndarray:
    """The rows of `vectors` whose words stand for a guide's name or sentence, nearest first.

    "Stolen card" is not every text on a card. So a word of very many documents is left out, and so are its
    other forms, if any word remains.
    """
    cosines = vectors @ description
    near = np.flatnonzero(cosines >= max(_LEAST_COSINE, _OF_THE_NEAREST * cosines.max()))
    broad = near[document_shares[near] > _BROAD_SHARE]
    narrow = near[(vectors[near] @ vectors[broad].T).max(axis=1, initial=0) < cosines[near]]
    chosen = narrow if len(narrow) else near
    return chosen[np.argsort(-cosines[chosen], kind="stable")[:_NEAREST_WORDS]]


def _ids_of(phrase: str, reader: TextReader) -> list[int]:
    """It is read as any text is. Part of a phrase is none of it: "global" is not "global warming"."""
    words = phrase.replace("_", " ").split()
    ids: list[int] = reader.word_ids_of_prose([" ".join(words)])[0].as_py()
    read = " ".join(reader.terms[each].as_py() for each in ids).replace(PHRASE_JOINER, " ").split()
    return ids if len(read) >= sum(word.lower() not in reader.rules.stopped for word in words) else []


def guided_text(guides: Sequence[Guide], training: Rows, n_words: int) -> list["sparse.csr_array"]:
    """For each guide, the word counts of its articles: a row for each of its known words."""
    sums = training.select("word_ids").reduce(partial(_guided_text, guides, n_words), add)
    assert sums is not None, "a corpus has training articles"
    ends = np.cumsum([len(guide.known) for guide in guides])
    return [sums[end - len(guide.known) : end] / _UNITS for guide, end in zip(guides, ends, strict=True)]


def _guided_text(guides: Sequence[Guide], n_words: int, batch: pa.RecordBatch) -> "sparse.csr_array":
    """An article that has the words of several guides is divided among them."""
    from scipy import sparse

    documents = Documents.from_arrow(batch["word_ids"])
    bags = documents.bags(n_words)
    entries = [ids for guide in guides for ids in guide.known.values()]
    mentions = Documents.from_lists(_holders(entries, documents)).bags(len(documents))
    whole = np.maximum(np.maximum(documents.lengths / _TOKENS_A_MENTION, mentions.sum(axis=0)), 1)
    weights = sparse.csr_array(mentions @ sparse.diags_array(_UNITS / whole)).rint()
    return weights @ bags.astype(np.float64)


def _holders(entries: Sequence[list[int]], documents: Documents) -> Iterator[np.ndarray]:
    """For each sequence of word ids, the document of each of its occurrences."""
    tokens, owners = documents.word_ids, documents.owners
    possible = np.flatnonzero(np.isin(tokens, [ids[0] for ids in entries]))
    for ids in entries:
        starts = possible[possible + len(ids) <= documents.offsets[owners[possible] + 1]]
        for step, word_id in enumerate(ids):
            starts = starts[tokens[starts + step] == word_id]
        yield owners[starts]


def judged(guide: Guide, text: "sparse.csr_array", word_topic: np.ndarray) -> dict[str, Any]:
    """By a model that was not guided. A guide needs enough text, and most of its words must go together."""
    tokens = word_topic.sum(axis=0, dtype=np.float64)
    is_other = ~np.isin(np.arange(len(word_topic)), guide.word_ids)
    by_topic = (text * (is_other / np.maximum(word_topic.sum(axis=1), 1e-9))) @ word_topic
    usual = np.outer(by_topic.sum(axis=1), tokens / tokens.sum()) + 1e-9
    excess = (by_topic - usual) / np.sqrt(usual)
    directions = excess / np.linalg.norm(excess, axis=1, keepdims=True)
    expected = np.outer(text.sum(axis=1), word_topic[guide.word_ids].sum(axis=1) / tokens.sum())
    meet = text[:, guide.word_ids].toarray() >= _LEAST_LIFT * expected + _LEAST_MEETINGS
    go_together = (directions @ directions.T >= _LEAST_SIMILARITY) | meet | meet.T
    has_company = go_together.sum(axis=1) >= min(len(guide.known), 2)
    is_scarce = bool(text.sum() < _LEAST_SIZE * tokens.mean())
    return {
        "stray_words": [word for word, fits in zip(guide.known, has_company, strict=True) if not fits],
        "is_scarce": is_scarce,
        "is_supported": not is_scarce and bool(has_company.mean() > 0.5),
    }
