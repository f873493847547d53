"""The embedder, and where its files come from. Only the default model is downloaded."""

import json
import pickle
import shutil
import socket
from pathlib import Path

import huggingface_hub
import numpy as np
import pytest

from sparklda.embeddings import DEFAULT_MODEL, UnavailableError, embed_side_by_side, load_embedder, loading
from sparklda.embeddings.files import needed_paths

TEXTS = [
    "My parcel never arrived.",
    "The delivery has still not come.",
    "Roast the onions in olive oil.",
    "",
    "A long letter about the post. " * 400,
]


@pytest.fixture(scope="module")
def embedder():
    return load_embedder()


@pytest.fixture
def folder(embedder, tmp_path):
    name, revision = DEFAULT_MODEL.split("@")
    cached = huggingface_hub.try_to_load_from_cache(name, "tokenizer.json", revision=revision)
    shutil.copy(cached, tmp_path)
    shutil.copy(Path(cached).parent / "onnx/model_quantized.onnx", tmp_path / "model.onnx")
    return tmp_path


@pytest.fixture
def silent_hub(monkeypatch):
    """It takes connections and never answers."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        monkeypatch.setattr(
            huggingface_hub.constants, "ENDPOINT", f"http://127.0.0.1:{server.getsockname()[1]}"
        )
        monkeypatch.setattr(loading, "_NAMED_SECONDS", 0.1)
        yield


def test_texts_that_mean_the_same_are_near_without_a_word_in_common(embedder):
    parcel, delivery, onions, *_ = vectors = embedder.embed(TEXTS)
    assert parcel @ delivery > 0.4 > 0.15 > parcel @ onions
    assert np.linalg.norm(vectors, axis=1) == pytest.approx([1, 1, 1, 0, 1], abs=1e-5)
    assert embedder.embed([]).shape == (0, 384)


def test_a_vector_depends_on_neither_its_neighbours_nor_the_threads(embedder):
    alone = np.concatenate([embedder.embed([text]) for text in TEXTS[:4]])
    order = np.random.default_rng(0).integers(4, size=70)
    assert np.array_equal(embed_side_by_side(embedder, [TEXTS[each] for each in order], 2), alone[order])


def test_a_pickled_embedder_needs_neither_its_folder_nor_the_hub(embedder, folder):
    pickled = pickle.dumps(load_embedder(str(folder)))
    shutil.rmtree(folder)
    assert np.array_equal(pickle.loads(pickled).embed(TEXTS[:2]), embedder.embed(TEXTS[:2]))


def test_a_folder_is_known_by_its_content_and_says_how_to_pool(embedder, folder):
    name = load_embedder(str(folder)).name
    (folder / "1_Pooling").mkdir()
    (folder / "1_Pooling/config.json").write_text(json.dumps({"pooling_mode_cls_token": True}))
    with pytest.raises(UnavailableError, match="no longer the one that was used"):
        load_embedder(name)
    first_token = load_embedder(f"{folder}/").embed(TEXTS[:1])
    assert 0.1 < (first_token @ embedder.embed(TEXTS[:1]).T).item() < 0.9


def test_a_model_that_was_downloaded_needs_no_hub(embedder, silent_hub):
    assert load_embedder.__wrapped__(DEFAULT_MODEL).name == DEFAULT_MODEL


def test_a_hub_that_does_not_answer_is_given_up(silent_hub):
    with pytest.raises(UnavailableError, match=r"some/model cannot be had .* no answer"):
        load_embedder("some/model")


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (None, "neither a folder nor"),
        ([], "has no model"),
        (["model.onnx", "tokenizer.json"], "cannot be run as an embedder"),
    ],
)
def test_a_folder_that_holds_no_model_is_refused_with_the_cause(tmp_path, files, cause):
    for name in files or []:
        (tmp_path / name).write_text("not a model")
    with pytest.raises(UnavailableError, match=cause):
        load_embedder(str(tmp_path / "absent" if files is None else tmp_path))


def test_only_one_copy_of_the_weights_is_fetched():
    torch = ["model.safetensors", "pytorch_model.bin", "config.json", "tokenizer.json", "openvino/a.json"]
    onnx = [*torch, "onnx/model.onnx", "onnx/model_quantized.onnx"]
    assert needed_paths(torch, has_gpu=False) == ("model.safetensors", "config.json", "tokenizer.json")
    assert needed_paths(onnx, has_gpu=False) == ("onnx/model_quantized.onnx", "tokenizer.json")
    assert needed_paths(onnx, has_gpu=True) == ("onnx/model.onnx", "tokenizer.json")
