"""The files of a pretrained model. They travel with a task, so that an executor needs no hub."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Any

TOKENIZER, POOLING = "tokenizer.json", "1_Pooling/config.json"
# In 8 bits a model is twice as fast on a CPU and a quarter the size. On a GPU it is slower.
_QUANTIZED = ("onnx/model_quantized.onnx", "onnx/model_quint8_avx2.onnx", "model_quantized.onnx")
_FULL = ("onnx/model.onnx", "model.onnx")
_SETTINGS_ENDINGS = (".json", ".txt", ".model")


@dataclass(frozen=True)
class ModelFiles:
    """`paths` are those that are needed, within the folder, with the weights first."""

    name: str
    folder: Path
    paths: tuple[str, ...]

    @property
    def is_onnx(self) -> bool:
        return self.paths[0].endswith(".onnx")

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpacked, (self.name, {path: (self.folder / path).read_bytes() for path in self.paths})


def needed_paths(offered: Collection[str], *, has_gpu: bool) -> tuple[str, ...]:
    """One ONNX file and its tokenizer, or else what PyTorch needs. Nothing if there are no weights."""
    for weights in (*_FULL, *_QUANTIZED) if has_gpu else (*_QUANTIZED, *_FULL):
        if weights in offered and TOKENIZER in offered:
            return tuple(path for path in (weights, f"{weights}_data", TOKENIZER, POOLING) if path in offered)
    # The other folders of a repository hold the same model for other runtimes.
    own = sorted(path for path in offered if "/" not in path or path[0].isdigit())
    weights_files = [path for path in own if path.endswith(".safetensors")] or [
        path for path in own if PurePosixPath(path).match("pytorch_model*.bin")
    ]
    settings = [path for path in own if path.endswith(_SETTINGS_ENDINGS)]
    return (*weights_files, *settings) if weights_files else ()


# A worker process unpacks a model once, for all its tasks. The folder goes when the process ends.
_UNPACKED: dict[str, TemporaryDirectory[str]] = {}


def _unpacked(name: str, contents: Mapping[str, bytes]) -> ModelFiles:
    if name not in _UNPACKED:
        folder = TemporaryDirectory(prefix="sparklda-embedder-")
        for path, content in contents.items():
            (file := Path(folder.name, path)).parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)
        _UNPACKED[name] = folder
    return ModelFiles(name, Path(_UNPACKED[name].name), tuple(contents))
