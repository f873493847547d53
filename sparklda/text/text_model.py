"""A model that reads raw text as its training text was read."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from sparklda.lda.documents import Documents
from sparklda.lda.topic_model import TopicModel
from sparklda.text.encoding import encode_words, split_texts
from sparklda.text.terms import TermRules

if TYPE_CHECKING:
    from sparklda.lda.inference import Inference


@dataclass(frozen=True)
class TextReader:
    """From raw text to word ids. `terms` is the vocabulary, by word id."""

    rules: TermRules
    terms: pa.Array

    def word_ids(self, texts: Iterable[str | None]) -> pa.Array:
        clean = self.rules.language.prose
        return self.word_ids_of_prose(clean((text or "").replace("\r\n", "\n")) for text in texts)

    def word_ids_of_prose(self, prose: Iterable[str]) -> pa.Array:
        """For stored articles. Cleaning them again could take for markup what a cell had escaped."""
        split = split_texts(prose, self.rules.language)
        return encode_words(split["words"], split["keys"], self.rules, self.terms)["word_ids"]


@dataclass(frozen=True)
class TextModel:
    """Once used, it holds a second table of K x V, which does not travel with it."""

    topics: TopicModel
    reader: TextReader

    def __reduce__(self) -> tuple[Any, ...]:
        return TextModel, (self.topics, self.reader)

    @cached_property
    def _inference(self) -> "Inference":
        from sparklda.lda.inference import Inference

        return Inference(self.topics)

    def mixtures(self, texts: Iterable[str | None]) -> pa.Table:
        """A row a text, in order."""
        return pa.concat_tables(map(pa.table, self.mixture_batches(self.reader.word_ids(texts))))

    def mixture_batches(self, word_ids: pa.Array) -> Iterator[dict[str, pa.Array]]:
        """At least one, even for no documents."""
        for each in self._inference.slices(len(word_ids)):
            yield self._inference.mixture_columns(Documents.from_arrow(word_ids[each]))
