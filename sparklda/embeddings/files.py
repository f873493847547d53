"""The files of a pretrained model. They travel with a task, so that an executor needs no hub."""

from collections.abc import Callable, Collection, Mapping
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

    def packed(self, load: Callable[["ModelFiles"], Any]) -> tuple[Any, ...]:
        """The `__reduce__` of the embedder that `load` makes of them."""
        return _unpacked, (load, self.name, {path: (self.folder / path).read_bytes() for path in self.paths})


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


# A worker process loads a model once, for all its tasks.
_LOADED: dict[str, Any] = {}


def _unpacked(load: Callable[[ModelFiles], Any], name: str, contents: Mapping[str, bytes]) -> Any:
    if name not in _LOADED:
        # Spark ends its workers abruptly, so the folder must not wait for the end of the process.
        with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            for path, content in contents.items():
                (file := Path(folder, path)).parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(content)
            _LOADED[name] = load(ModelFiles(name, Path(folder), tuple(contents)))
    return _LOADED[name]
