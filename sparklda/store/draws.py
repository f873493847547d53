"""Random choices of articles that depend on the id alone, so that every run and every runner draws alike."""

import numpy as np
import pyarrow as pa
from xxhash import xxh64_intdigest

BUCKETS = 2**16


def id_hashes(ids: pa.Array, salt: int | str) -> np.ndarray:
    """What Spark's xxhash64(id, salt) gives, as signed integers."""
    more = salt.to_bytes(4, "little") if isinstance(salt, int) else salt.encode()
    hashes = [xxh64_intdigest(more, xxh64_intdigest(id_, 42)) for id_ in _as_bytes(ids)]
    return np.array(hashes, np.uint64).view(np.int64)


def buckets(ids: pa.Array, seed: int) -> np.ndarray:
    """A number below BUCKETS for each article."""
    return np.asarray((id_hashes(ids, f"sketch {seed}") >> 16) % BUCKETS)


def is_drawn(ids: pa.Array, share: float, seed: int) -> np.ndarray:
    """For a share of the articles. A larger share holds every smaller one."""
    return np.ones(len(ids), bool) if share >= 1 else buckets(ids, seed) < share * BUCKETS


def _as_bytes(ids: pa.Array) -> list[bytes]:
    return list(ids.cast(pa.binary()).to_pylist())
