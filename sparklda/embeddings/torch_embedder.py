"""A model that has no ONNX file, run by sentence-transformers. It needs the extra `transformers`."""

from collections.abc import Sequence
from threading import Lock
from typing import Any

import numpy as np
from sentence_transformers import SentenceTransformer
from transformers.utils.logging import disable_progress_bar

from sparklda.embeddings.embedder import MOST_CHARACTERS, MOST_TOKENS, unit_rows
from sparklda.embeddings.files import ModelFiles


class TorchEmbedder:
    """It takes a GPU if PyTorch has one. Batches change its vectors only by rounding."""

    def __init__(self, files: ModelFiles) -> None:
        self._files, self.name = files, files.name
        disable_progress_bar()
        self._model = SentenceTransformer(str(files.folder), local_files_only=True, trust_remote_code=False)
        self._model.max_seq_length = min(self._model.max_seq_length or MOST_TOKENS, MOST_TOKENS)
        # PyTorch has threads of its own, and its tokenizer cannot be shared among ours.
        self._lock = Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return self._files.packed(TorchEmbedder)

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        # Without a text there would be no telling the number of dimensions.
        openings = [text[:MOST_CHARACTERS] for text in texts] or [""]
        with self._lock:
            vectors = self._model.encode(openings, show_progress_bar=False)
        vectors[[not text.strip() for text in openings]] = 0
        return unit_rows(vectors)[: len(texts)]
