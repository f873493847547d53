"""What sparklda asks of a sentence embedder."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Protocol

import numpy as np

# Sentence embedders are trained on about this many, and a text's subject shows in its opening.
MOST_TOKENS = 128
# No token is this long, so what follows need not be tokenized.
MOST_CHARACTERS = 32 * MOST_TOKENS
_TEXTS_A_JOB = 64


class Embedder(Protocol):
    """It can be pickled into a task, and called from several threads."""

    @property
    def name(self) -> str:
        """What `load_embedder` takes to give this very model again."""

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """Texts by dimensions, in float32. A row has length 1, and does not depend on the other texts.

        A blank text gets zeros.
        """


def embed_side_by_side(embedder: Embedder, texts: Sequence[str], threads: int) -> np.ndarray:
    """`embed` keeps to one core, as a task must. This is for a caller that has the machine to itself."""
    jobs = [texts[first : first + _TEXTS_A_JOB] for first in range(0, max(len(texts), 1), _TEXTS_A_JOB)]
    with ThreadPoolExecutor(threads) as pool:
        return np.concatenate(list(pool.map(embedder.embed, jobs)))


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    """In float32. A row of zeros stays one."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-12), np.float32)
