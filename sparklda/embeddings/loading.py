"""From a name on the Hugging Face hub, or a folder, to an embedder."""

import re
from concurrent.futures import Future
from dataclasses import replace
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from threading import Thread
from typing import Any

from xxhash import xxh3_64

from sparklda.embeddings.embedder import Embedder
from sparklda.embeddings.files import ModelFiles, needed_paths
from sparklda.errors import InputError
from sparklda.progress import log

# all-MiniLM-L6-v2 (Apache 2.0), in 8 bits. It knows English only.
DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2@751bff37182d3f1213fa05d7196b954e230abad9"

# Training can do without the default, so it waits less for that.
_DEFAULT_SECONDS, _NAMED_SECONDS = 3.0, 10.0
_HUB_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*")


class UnavailableError(InputError):
    """The model cannot be had. The message says why."""


@cache
def load_embedder(model: str = DEFAULT_MODEL) -> Embedder:
    """`model` is a folder or a name, and may end in @REVISION. One that was downloaded needs no network."""
    source, revision = (model, "") if _is_folder(model) or "@" not in model else model.rsplit("@", 1)
    if _is_folder(source):
        files = _in_folder(Path(source).expanduser().absolute(), revision)
    elif _HUB_NAME.fullmatch(source):
        # As sentence-transformers and BERTopic read a bare name.
        files = _from_hub(source if "/" in source else f"sentence-transformers/{source}", revision or "main")
    else:
        raise UnavailableError(
            f"{source} is neither a folder nor the name of a model on the Hugging Face hub"
        )
    _require_runtime(source, files.paths)
    try:
        if files.is_onnx:
            from sparklda.embeddings.onnx_embedder import OnnxEmbedder

            return OnnxEmbedder(files)
        from sparklda.embeddings.torch_embedder import TorchEmbedder

        return TorchEmbedder(files)
    except Exception as error:  # The runtimes have no common class of error.
        raise UnavailableError(
            f"{files.folder} cannot be run as an embedder: {_first_line(error)}"
        ) from error


def _is_folder(model: str) -> bool:
    return Path(model).expanduser().is_dir()


def _needed(offered: list[str]) -> tuple[str, ...]:
    from sparklda.embeddings.onnx_embedder import gpu_providers

    return needed_paths(offered, has_gpu=bool(gpu_providers()))


def _can_run(paths: tuple[str, ...]) -> bool:
    return paths[0].endswith(".onnx") or find_spec("sentence_transformers") is not None


def _require_runtime(source: str, paths: tuple[str, ...]) -> None:
    if not paths:
        raise UnavailableError(f"{source} has no model: neither ONNX with a tokenizer.json, nor PyTorch's")
    if not _can_run(paths):
        raise UnavailableError(
            f"{source} has no ONNX file; to run it, pip install '.[transformers]' in a clone of sparklda"
        )


def _files_in(name: str, folder: Path) -> ModelFiles:
    found = (file for pattern in ("*", "*/*") for file in folder.glob(pattern) if file.is_file())
    return ModelFiles(name, folder, _needed([file.relative_to(folder).as_posix() for file in found]))


def _in_folder(folder: Path, revision: str) -> ModelFiles:
    """Its revision is a checksum of its files."""
    files, checksum = _files_in("", folder), xxh3_64()
    for path in files.paths:
        checksum.update((folder / path).read_bytes())
    if revision and revision != checksum.hexdigest():
        raise UnavailableError(f"the embedder in {folder} is no longer the one that was used")
    return replace(files, name=f"{folder}@{checksum.hexdigest()}")


def _from_hub(name: str, revision: str) -> ModelFiles:
    import huggingface_hub as hub

    # The weights are fetched last, so a snapshot that has them is whole.
    for marker in ("tokenizer.json", "config.json", "modules.json"):
        if isinstance(cached := hub.try_to_load_from_cache(name, marker, revision=revision), str):
            snapshot = Path(cached).parent
            # Another program may have fetched only PyTorch's weights.
            if (files := _files_in(f"{name}@{snapshot.name}", snapshot)).paths and _can_run(files.paths):
                return files
    # The default is public, so the user's token stays at home.
    token, seconds = (
        (False, _DEFAULT_SECONDS) if DEFAULT_MODEL.startswith(f"{name}@") else (None, _NAMED_SECONDS)
    )
    try:
        info = _model_info(name, revision, token, seconds)
        sizes = {each.rfilename: each.size or 0 for each in info.siblings}
        _require_runtime(name, paths := _needed(list(sizes)))
        size = f" ({size_mb:,.0f} MB)" if (size_mb := sum(map(sizes.__getitem__, paths)) / 1e6) else ""
        log.warning("downloading the embedder %s%s from the Hugging Face hub, once", name, size)
        fetched = [hub.hf_hub_download(name, path, revision=revision, token=token) for path in paths[::-1]]
    except UnavailableError:
        raise
    except Exception as error:  # Those of the HTTP client differ between the hub's releases.
        raise UnavailableError(
            f"{name} cannot be had from the Hugging Face hub: {_first_line(error)}"
        ) from error
    snapshot = Path(fetched[-1]).parents[paths[0].count("/")]
    return ModelFiles(f"{name}@{snapshot.name}", snapshot, paths)


def _model_info(name: str, revision: str, token: bool | None, seconds: float) -> Any:
    """On a thread that can be left behind, since no timeout of the client covers looking up the host."""
    from huggingface_hub import HfApi

    answer: Future[Any] = Future()

    def ask() -> None:
        try:
            answer.set_result(HfApi().model_info(name, revision=revision, files_metadata=True, token=token))
        except Exception as error:
            answer.set_exception(error)

    (asking := Thread(target=ask, daemon=True)).start()
    asking.join(seconds)
    if not answer.done():
        raise TimeoutError(f"no answer in {seconds:.0f} s")
    return answer.result()


def _first_line(error: Exception) -> str:
    return (str(error).strip() or type(error).__name__).splitlines()[0][:200]
