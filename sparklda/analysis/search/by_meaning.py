"""The documents nearest in meaning to a text. Words propose some, and the embedder reads only those."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparklda import schemas
from sparklda.analysis.collection import Collection
from sparklda.embeddings import Embedder, embed_side_by_side
from sparklda.embeddings.embedder import unit_rows
from sparklda.embeddings.stored import Meaning, as_matrix
from sparklda.lda.documents import Documents
from sparklda.rows import Columns, Order, Rows
from sparklda.store.models import StoredModel
from sparklda.text.cues import openings
from sparklda.training.vectors import embeddings_name, rows_of

SCORES = pa.schema({"id": pa.string(), "score": pa.float64()})
BEST_FIRST: Order = [("score", "descending"), ("id", "ascending")]

# Of documents that each kind of evidence proposes. Past the most, the sums of word vectors rank them alone.
_LEAST_PROPOSED, _MOST_PROPOSED = 100, 2000
_DOCUMENTS_AT_ONCE = 4096


def meaning_scores(
    collection: Collection, embedder: Embedder, text: str, by_words: Rows | None, limit: int
) -> Rows:
    """Cosines, for at least the best `limit`. `by_words` has scores by shared words, even rare ones."""
    workspace, model, query = collection.workspace, collection.model(), embedder.embed([text])[0]
    meaning, searched = Meaning.of(model.manifest.settings), collection.mixtures.select("id")
    if meaning and meaning.is_for_every_text and workspace.manifest(name := embeddings_name(meaning)):
        stored = workspace.read(name, schemas.EMBEDDINGS).join(searched, "id", "semi")
        return stored.map(lambda batch: _cosines(batch["id"], as_matrix(batch["vector"]), query), SCORES)
    documents = collection.word_ids().join(searched, "id", "semi")
    by_sums = documents.map(partial(_by_word_vectors, *_weighted_word_vectors(model), query), SCORES)
    if limit > _MOST_PROPOSED:
        return by_sums
    proposed = [each.top(max(limit, _LEAST_PROPOSED), BEST_FIRST) for each in (by_sums, by_words) if each]
    ids = pa.chunked_array([pa.concat_tables(proposed)["id"].unique()])
    texts = rows_of(workspace.read("articles", schemas.ARTICLES, ["id", "text"]), ids)["text"].to_pylist()
    reader = model.text_model.reader
    vectors = embed_side_by_side(
        embedder, openings(reader.split(texts), reader.rules), workspace.runner.task_threads
    )
    return workspace.runner.rows(pa.table(_cosines(ids, vectors, query), schema=SCORES))


def _weighted_word_vectors(model: StoredModel) -> tuple[np.ndarray, np.ndarray]:
    """By word id, whether it has a vector; and those vectors, times inverse document frequency."""
    vocabulary, stored = model.tables["vocabulary"], model.tables["word_vectors"]
    rows = pc.index_in(vocabulary["word"], stored["word"].combine_chunks())
    has_vector, holders = np.asarray(rows.is_valid()), vocabulary["documents"].to_numpy()
    rarities = np.log(2 * holders.max() / holders[has_vector]).astype(np.float32)
    return has_vector, as_matrix(stored["vector"])[rows.drop_null().to_numpy()] * rarities[:, None]


def _by_word_vectors(
    has_vector: np.ndarray, word_vectors: np.ndarray, query: np.ndarray, batch: pa.RecordBatch
) -> Iterator[Columns]:
    for first in range(0, len(batch), _DOCUMENTS_AT_ONCE):
        some = batch[first : first + _DOCUMENTS_AT_ONCE]
        bags = Documents.from_arrow(some["word_ids"]).renumbered(has_vector).bags(len(word_vectors))
        yield _cosines(some["id"], unit_rows(bags.sqrt() @ word_vectors), query)


def _cosines(ids: pa.Array, vectors: np.ndarray, query: np.ndarray) -> Columns:
    scores = np.einsum("ij,j->i", vectors.reshape(len(ids), len(query)), query)
    return {"id": ids, "score": np.clip(scores, 0, 1).astype(np.float64)}
