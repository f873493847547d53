"""Sentence embedders: the protocol, its two implementations, and where their files come from."""

import os

from sparklda.embeddings.embedder import Embedder, embed_side_by_side
from sparklda.embeddings.loading import DEFAULT_MODEL, UnavailableError, load_embedder

__all__ = ["DEFAULT_MODEL", "Embedder", "UnavailableError", "embed_side_by_side", "load_embedder"]

# Both libraries read these once, when they are imported, which this package puts off until a model is loaded.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
