"""The terms of two sets, and a batch of their documents as arrays of those terms.

Each distinct spelling is judged once, on the driver, which holds at most MAX_WORDS of them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from sparklda.analysis.compare.sentences import term_finder
from sparklda.rows import Columns, Order, Rows
from sparklda.text.languages import Language

# Past it, the rarest spellings are left out. They are too rare to set a side apart.
MAX_WORDS = 300_000

# To find the lemmas of a large set's rarer spellings would take as long as all the rest of the comparison.
_MOST_REDUCED = 30_000
_COUNTED = pa.schema({"word": pa.string(), "count": pa.int64()})


class TermCounts(NamedTuple):
    """`spellings` has the id of each token that is a term. The matrices have a column for each term."""

    spellings: np.ndarray
    by_sentence: sparse.csr_array
    by_document: sparse.csr_array


@dataclass(frozen=True)
class Terms:
    """Spelling i is a form of the term names[ids[i]]."""

    spellings: pa.Array
    ids: np.ndarray
    names: pa.Array

    @classmethod
    def of(cls, sides: Sequence[Rows], language: Language) -> "Terms":
        counted = sides[0].select("words").union(sides[1].select("words")).map(_counted, _COUNTED)
        order: Order = [("count", "descending"), ("word", "ascending")]
        words = counted.aggregate(["word"], {"count": "sum"}).top(MAX_WORDS, order)["word"].to_pylist()
        reduced, plain = term_finder(language), term_finder(language, is_reduced=False)
        terms = [*map(reduced, words[:_MOST_REDUCED]), *map(plain, words[_MOST_REDUCED:])]
        term_of = {word: term for word, term in zip(words, terms, strict=True) if term}
        encoded = pa.array(term_of.values(), pa.string()).dictionary_encode()
        return cls(pa.array(term_of, pa.string()), encoded.indices.to_numpy(), encoded.dictionary)

    def by_spelling(self, tokens: pa.Array) -> dict[str, str]:
        """The term of each of those tokens that has one."""
        found = pc.index_in(tokens.unique(), self.spellings).drop_null().to_numpy()
        spellings, names = self.spellings.take(found), self.names.take(self.ids[found])
        return dict(zip(spellings.to_pylist(), names.to_pylist(), strict=True))

    def count(self, words: pa.Array) -> TermCounts:
        """`words` has, for each document, a line of tokens for each sentence."""
        lines = pc.split_pattern(words, "\n")
        tokens = pc.ascii_split_whitespace(lines.flatten())
        found = pc.index_in(tokens.flatten(), self.spellings)
        spellings = found.drop_null().to_numpy()
        sentences = pc.list_parent_indices(tokens).filter(found.is_valid()).to_numpy()

        def matrix(rows: np.ndarray, n_rows: int) -> sparse.csr_array:
            cells = np.ones(len(rows), np.int64), (rows, self.ids[spellings])
            return sparse.csr_array(cells, shape=(n_rows, len(self.names)))

        documents = pc.list_parent_indices(lines).to_numpy()[sentences]
        return TermCounts(spellings, matrix(sentences, len(tokens)), matrix(documents, len(words)))


def _counted(batch: pa.RecordBatch) -> Columns:
    counts = pc.ascii_split_whitespace(batch["words"]).flatten().value_counts()
    return {"word": counts.field("values"), "count": counts.field("counts")}
