"""Models over two vocabularies, with words matched by spelling."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.special import rel_entr


def earlier_word_ids(terms: pa.Array, earlier_terms: pa.Array) -> np.ndarray:
    """Each term's id in the earlier vocabulary, or -1."""
    return np.asarray(pc.index_in(terms, earlier_terms).fill_null(-1).to_numpy())


def by_new_ids(by_earlier_id: np.ndarray, earlier_ids: np.ndarray, unknown: float = 0) -> np.ndarray:
    """The rows of an array, for the new vocabulary."""
    rows = by_earlier_id[earlier_ids]
    rows[earlier_ids < 0] = unknown
    return np.asarray(rows)


def js_divergence_bits(topic: np.ndarray, earlier_topic: np.ndarray, earlier_ids: np.ndarray) -> float:
    """Over the words of both vocabularies."""
    p, q = topic.astype(float), by_new_ids(earlier_topic, earlier_ids).astype(float)
    nats = (rel_entr(p, (p + q) / 2).sum() + rel_entr(q, (p + q) / 2).sum()) / 2
    # A word that has left the vocabulary adds half its probability, in bits.
    return float(nats / np.log(2) + max(1 - q.sum(), 0) / 2)
