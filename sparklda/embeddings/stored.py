"""What a model that was trained by meaning keeps beside its topics. None of it belongs to one document."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pyarrow as pa

from sparklda.config.meaning import ALL
from sparklda.embeddings import Embedder, load_embedder

if TYPE_CHECKING:
    from sparklda.lda.meaning.classifier import Classifier


@dataclass(frozen=True)
class Meaning:
    """Where a model's vectors come from: an embedder with its revision, or a column.

    `languages` are those that its topics span, if there are several.
    """

    embedder: str | None = None
    embed: int | str | None = None
    column: str | None = None
    languages: tuple[str, ...] = ()

    @classmethod
    def of(cls, settings: Mapping[str, Any]) -> Self | None:
        """From those of a model's manifest."""
        stored = settings.get("meaning")
        return cls(**stored | {"languages": tuple(stored["languages"])}) if stored else None

    @property
    def is_for_every_text(self) -> bool:
        """Whether a text's own vector goes into its mixture. Otherwise its words are enough."""
        return self.embed == ALL or self.column is not None


@dataclass(frozen=True)
class NamedEmbedder:
    """It is loaded when it is first used, or sent to a task."""

    name: str

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        return load_embedder(self.name).embed(texts)

    def __reduce__(self) -> tuple[Any, ...]:
        return _itself, (load_embedder(self.name),)


def _itself(embedder: Embedder) -> Embedder:
    return embedder


def classifier_tables(classifier: "Classifier") -> dict[str, pa.Table]:
    by_dimension = classifier.by_cue[:0] if classifier.by_dimension is None else classifier.by_dimension
    cues = {"hash": classifier.cues.hashes, "weight": classifier.cues.weights}
    return {
        "cues": pa.table(cues | {"logits": as_lists(classifier.by_cue)}),
        "dimensions": pa.table({"logits": as_lists(by_dimension)}),
    }


def read_classifier(tables: Mapping[str, pa.Table], meaning: Meaning) -> "Classifier":
    from sparklda.lda.meaning.classifier import Classifier, Cues

    cues, n_topics = tables["cues"], len(tables["topics"])
    return Classifier(
        Cues(cues["hash"].to_numpy(), cues["weight"].to_numpy()),
        as_matrix(cues["logits"]).reshape(len(cues), n_topics),
        as_matrix(tables["dimensions"]["logits"]) if meaning.is_for_every_text else None,
        spans_languages=bool(meaning.languages),
    )


def as_lists(matrix: np.ndarray) -> pa.Array:
    return pa.ListArray.from_arrays(np.arange(len(matrix) + 1) * matrix.shape[1], matrix.ravel())


def as_matrix(lists: pa.Array | pa.ChunkedArray) -> np.ndarray:
    whole = lists.combine_chunks() if isinstance(lists, pa.ChunkedArray) else lists
    return np.asarray(whole.flatten().to_numpy().reshape(len(lists), -1 if len(lists) else 0))


def with_zeros(vectors: pa.Array | pa.ChunkedArray, dimensions: int) -> np.ndarray:
    """As a matrix, with zeros in place of a null."""
    matrix = np.zeros((len(vectors), dimensions), np.float32)
    matrix[np.asarray(vectors.is_valid())] = as_matrix(vectors.drop_null()).reshape(-1, dimensions)
    return matrix
