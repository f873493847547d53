"""A model that reads raw text as its training text was read."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
import pyarrow as pa

from sparklda.lda.documents import Documents
from sparklda.lda.topic_model import TopicModel
from sparklda.text.cues import openings, read_cues
from sparklda.text.encoding import encode_words, split_texts
from sparklda.text.terms import TermRules
from sparklda.text.usage import Usage

if TYPE_CHECKING:
    from sparklda.lda.inference import Inference
    from sparklda.lda.meaning.classifier import Classifier


class Embeds(Protocol):
    def embed(self, texts: Sequence[str]) -> np.ndarray: ...


@dataclass(frozen=True)
class TextReader:
    """From raw text to word ids. `terms` is the vocabulary, by word id."""

    rules: TermRules
    terms: pa.Array

    def word_ids(self, texts: Iterable[str | None]) -> pa.Array:
        return self.word_ids_of_prose(self.cleaned(texts))

    def cleaned(self, texts: Iterable[str | None]) -> Iterator[str]:
        return (self.rules.language.prose((text or "").replace("\r\n", "\n")) for text in texts)

    def word_ids_of_prose(self, prose: Iterable[str]) -> pa.Array:
        """For stored articles. Cleaning them again could take for markup what a cell had escaped."""
        return self.word_ids_of_split(split_texts(prose, self.rules.language))

    def split(self, prose: Iterable[str]) -> dict[str, pa.Array]:
        texts = list(prose)
        return split_texts(texts, self.rules.language) | {"prose": pa.array(texts, pa.large_string())}

    def word_ids_of_split(self, split: Mapping[str, pa.Array]) -> pa.Array:
        return encode_words(split["words"], split["keys"], self.rules, self.terms)["word_ids"]


@dataclass(frozen=True)
class TextModel:
    """One that was trained by meaning has a `classifier`, and an `embedder` if it embeds every text.

    `tolerance` is that of inference.
    """

    topics: TopicModel
    reader: TextReader
    classifier: "Classifier | None" = None
    embedder: Embeds | None = None
    usage: Usage | None = None
    tolerance: float = 0.0

    def __reduce__(self) -> tuple[Any, ...]:
        return TextModel, tuple(getattr(self, field.name) for field in fields(self))

    @cached_property
    def _inference(self) -> "Inference":
        from sparklda.lda.inference import Inference

        return Inference(self.topics, self.tolerance)

    @property
    def dimensions(self) -> int | None:
        """Of the vectors that go into its mixtures, if any do."""
        by_dimension = self.classifier.by_dimension if self.classifier else None
        return None if by_dimension is None else len(by_dimension) - 1

    def mixtures(self, texts: Iterable[str | None], vectors: np.ndarray | None = None) -> pa.Table:
        """A row a text, in order."""
        split = self.reader.split(self.reader.cleaned(texts))
        found = pa.concat_tables(map(pa.table, self.split_batches(split, vectors)))
        return found.append_column("is_unlike_corpus", [self.is_unlike(split)])

    def is_unlike(self, split: Mapping[str, pa.Array]) -> pa.Array:
        """Whether each text is unlike the corpus. Null if the model cannot tell."""
        if self.usage is None:
            return pa.nulls(len(split["words"]), pa.bool_())
        return pa.array(self.usage.is_unlike(split["words"], split["keys"], self.reader.rules))

    def mixture_batches(self, word_ids: pa.Array) -> Iterator[dict[str, pa.Array]]:
        """By words alone. At least one, even for no documents."""
        for each in self._inference.slices(len(word_ids)):
            yield self._inference.mixture_columns(Documents.from_arrow(word_ids[each]))

    def split_batches(
        self, split: Mapping[str, pa.Array], vectors: np.ndarray | None = None
    ) -> Iterator[dict[str, pa.Array]]:
        """The same, with all that the model reads. `split` has the columns of sentences/."""
        rules, word_ids = self.reader.rules, self.reader.word_ids_of_split(split)
        if self.classifier is None:
            yield from self.mixture_batches(word_ids)
            return
        if vectors is None and self.embedder:
            vectors = self.embedder.embed(openings(split, rules))
        cues = read_cues(split["words"], split["keys"], rules)
        for each in self._inference.slices(len(word_ids)):
            documents, its_vectors = (
                Documents.from_arrow(word_ids[each]),
                None if vectors is None else vectors[each],
            )
            priors = self.classifier.priors(
                cues.between(each.start, each.stop), documents.lengths, its_vectors
            )
            yield self._inference.mixture_columns(documents, priors)
