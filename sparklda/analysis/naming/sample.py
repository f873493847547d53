"""The openings of documents drawn at random from each topic. Names and summaries are made from these.

The purest documents would be a worse guide: they are often of one thread, or of one corner of a topic.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparklda import schemas
from sparklda.lda.documents import offsets_of, ranges
from sparklda.rows import Columns, Rows
from sparklda.store.best_articles import places_in, shares_of
from sparklda.store.draws import id_hashes
from sparklda.text.terms import TermBatch, TermRules, read_tokens

# In all, and then the bounds for a topic and for an opening.
_DOCUMENTS, _CHARACTERS = 6000, 3_000_000
_DOCUMENTS_A_TOPIC, _CHARACTERS_AN_OPENING = (40, 200), (600, 2400)
# A topic that leads in fewer documents than this also gets those that have most of it.
_FEWEST = 12


@dataclass(frozen=True)
class Sample:
    """`documents` is sorted by `topic`, with the `share` of that topic, and the columns of sentences/.

    `led` is, by topic, the number of documents of the whole corpus in which it is the largest.
    """

    documents: pa.Table
    led: np.ndarray
    rules: TermRules

    @classmethod
    def draw(cls, mixtures: Rows, sentences: Rows, n_topics: int, rules: TermRules) -> Self:
        count = int(np.clip(_DOCUMENTS // n_topics, *_DOCUMENTS_A_TOPIC))
        with_words = mixtures.where("status", "ok").select("id", "mixture")
        found = with_words.reduce(partial(_drawn, count), partial(_merged, count))
        assert found is not None, "a model has articles with words"
        drawn, led = found
        length = int(np.clip(_CHARACTERS // len(drawn), *_CHARACTERS_AN_OPENING))
        read = sentences.map(partial(_openings, drawn["id"].unique(), length), schemas.SENTENCES).collect()
        openings = read.take(pc.index_in(drawn["id"], read["id"]))
        for name in ("topic", "share"):
            openings = openings.append_column(name, drawn[name])
        return cls(openings.combine_chunks(), led, rules)

    @cached_property
    def first_documents(self) -> np.ndarray:
        """Topic k has the documents from [k] to [k + 1]."""
        return np.asarray(self.documents["topic"].to_numpy().searchsorted(np.arange(len(self.led) + 1)))

    def documents_of(self, topics: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
        """Their rows, and weights that sum to 1. A copy has none, and a small topic more than its share."""
        sizes = np.diff(self.first_documents)[topics]
        rows, own = ranges(self.first_documents[topics], sizes), np.repeat(np.arange(len(topics)), sizes)
        is_read = np.diff(self.first_tokens)[rows] > 0
        # The documents that only fill up a small topic's sample count by how much of them it is.
        is_small = (self.led[topics] < _FEWEST)[own]
        parts = is_read * np.where(is_small, self.documents["share"].to_numpy()[rows], 1.0)
        counts = np.maximum(np.bincount(own, parts, len(topics)), 1e-9)
        weights = parts * (np.sqrt(self.led[topics] + 1) / counts)[own]
        return rows, weights / max(weights.sum(), 1e-30)

    @cached_property
    def text(self) -> TermBatch:
        """A sentence is read only where it is first met in a topic, so copies and quotations count once."""
        words, keys = (self.documents[name].combine_chunks() for name in ("words", "keys"))
        batch = read_tokens(words, keys, self.rules)
        topics = np.repeat(self.documents["topic"].to_numpy(), np.diff(batch.article_offsets))
        return batch.keep(np.repeat(_is_first(self.sentence_keys + topics), np.diff(batch.sentence_offsets)))

    @cached_property
    def sentence_keys(self) -> np.ndarray:
        return np.asarray(self.documents["keys"].combine_chunks().flatten().to_numpy())

    @cached_property
    def first_tokens(self) -> np.ndarray:
        """By document."""
        return np.asarray(self.text.sentence_offsets[self.text.article_offsets])

    @cached_property
    def owners(self) -> np.ndarray:
        """The document of each token."""
        return np.repeat(np.arange(len(self.documents)), np.diff(self.first_tokens))

    @cached_property
    def is_original(self) -> np.ndarray:
        """By token, whether its sentence is in no earlier document of any topic."""
        return np.repeat(_is_first(self.sentence_keys), np.diff(self.text.sentence_offsets))


def _is_first(values: np.ndarray) -> np.ndarray:
    is_first = np.zeros(len(values), bool)
    is_first[np.unique(values, return_index=True)[1]] = True
    return is_first


def _drawn(count: int, mixtures: pa.RecordBatch) -> tuple[pa.Table, np.ndarray]:
    """The `rank` of a document that a topic leads is random and above 1. That of another is its share."""
    shares = shares_of(mixtures)
    tops, luck = shares.argmax(axis=1), id_hashes(mixtures["id"], "naming") / 2**64 + 0.5
    led = np.bincount(tops, minlength=shares.shape[1])
    few = np.flatnonzero(led < _FEWEST)
    least = np.sort(shares[:, few], axis=0)[-_FEWEST:][0]
    others, places = np.nonzero((shares[:, few] >= least) & (tops[:, None] != few))
    rows, topics = np.append(np.arange(len(tops)), others), np.append(tops, few[places])
    ranks = np.append(1 + luck, shares[others, few[places]])
    drawn = {"topic": topics, "rank": ranks, "id": mixtures["id"].take(rows), "share": shares[rows, topics]}
    return _best(count, pa.table(drawn)), led


def _merged(count: int, *parts: tuple[pa.Table, np.ndarray]) -> tuple[pa.Table, np.ndarray]:
    tables, led = zip(*parts, strict=True)
    return _best(count, pa.concat_tables(tables)), np.sum(led, axis=0)


def _best(count: int, drawn: pa.Table) -> pa.Table:
    ordered = drawn.sort_by([("topic", "ascending"), ("rank", "descending"), ("id", "ascending")])
    room = np.where(ordered["rank"].to_numpy() >= 1, count, _FEWEST)
    return ordered.filter(places_in(ordered["topic"].to_numpy()) < room)


def _openings(ids: pa.Array, length: int, sentences: pa.RecordBatch) -> Columns:
    chosen = sentences.filter(pc.is_in(sentences["id"], ids))
    prose, words = (pc.utf8_slice_codeunits(chosen[name], 0, length) for name in ("prose", "words"))
    # There is a key and a span for each line of words.
    lines = pc.count_substring(words, "\n").to_numpy() + 1

    def cut(lists: pa.ListArray) -> pa.ListArray:
        kept = np.minimum(lines, lists.value_lengths().to_numpy())
        values = lists.values.take(ranges(lists.offsets.to_numpy()[:-1], kept))
        return pa.ListArray.from_arrays(offsets_of(kept), values)

    return {"id": chosen["id"], "prose": prose, "words": words} | {
        name: cut(chosen[name]) for name in ("spans", "keys")
    }
