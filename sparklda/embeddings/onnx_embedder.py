"""A transformer's ONNX file, run by ONNX Runtime."""

import json
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from sparklda.embeddings.embedder import MOST_CHARACTERS, MOST_TOKENS, unit_rows
from sparklda.embeddings.files import POOLING, TOKENIZER, ModelFiles

_GPU_PROVIDERS = ("CUDAExecutionProvider", "ROCMExecutionProvider", "DmlExecutionProvider")
_TEXTS_A_GPU_BATCH = 256


def gpu_providers() -> list[str]:
    return [each for each in onnxruntime.get_available_providers() if each in _GPU_PROVIDERS]


class OnnxEmbedder:
    """A CPU takes one text at a time: it is as fast, and an 8-bit model scales by its whole batch."""

    def __init__(self, files: ModelFiles) -> None:
        self._files, self.name = files, files.name
        self._tokenizer = Tokenizer.from_file(str(files.folder / TOKENIZER))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MOST_TOKENS)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 3
        providers = [*gpu_providers(), "CPUExecutionProvider"]
        self._session = onnxruntime.InferenceSession(str(files.folder / files.paths[0]), options, providers)
        self.batch_size = _TEXTS_A_GPU_BATCH if self._session.get_providers()[0] in _GPU_PROVIDERS else 1
        self._inputs = [each.name for each in self._session.get_inputs()]
        outputs = [each.name for each in self._session.get_outputs()]
        self._output = "sentence_embedding" if "sentence_embedding" in outputs else outputs[0]
        pooling = json.loads((files.folder / POOLING).read_bytes()) if POOLING in files.paths else {}
        self._pooled_tokens = slice(None)
        if pooling.get("pooling_mode_cls_token") or pooling.get("pooling_mode") == "cls":
            self._pooled_tokens = slice(1)
        # This also finds out now, and not in a task, that the file is some other kind of model.
        self._dimensions = self._run(np.array([self._tokenizer.encode("a").ids], np.int64)).shape[1]

    def __reduce__(self) -> tuple[Any, ...]:
        return self._files.packed(OnnxEmbedder)

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        tokens = [self._tokenizer.encode(text[:MOST_CHARACTERS]).ids for text in texts]
        # Texts of one length need no padding.
        by_length = defaultdict(list)
        for row, ids in enumerate(tokens):
            if ids and texts[row].strip():
                by_length[len(ids)].append(row)
        vectors = np.zeros((len(texts), self._dimensions), np.float32)
        for rows in by_length.values():
            for first in range(0, len(rows), self.batch_size):
                batch = rows[first : first + self.batch_size]
                vectors[batch] = self._run(np.array([tokens[row] for row in batch], np.int64))
        return unit_rows(vectors)

    def _run(self, ids: np.ndarray) -> np.ndarray:
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        (states,) = self._session.run([self._output], {name: given[name] for name in self._inputs})
        return np.asarray(states if states.ndim == 2 else states[:, self._pooled_tokens].mean(axis=1))
