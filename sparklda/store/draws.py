"""Random choices of articles that depend on the id alone, so that every run and every runner draws alike."""

import hashlib
import math
from fractions import Fraction

import numpy as np
import pyarrow as pa
from xxhash import xxh64_intdigest

from sparklda.rows import Rows

BUCKETS = 2**16


def is_held_out(ids: pa.Array, test_share: float) -> np.ndarray:
    """True when the first 8 bytes of SHA-256(id), over 2^64, are below the share."""
    bound = math.ceil(Fraction(test_share) * 2**64).to_bytes(8)
    return np.array([hashlib.sha256(id_).digest() < bound for id_ in _as_bytes(ids)], bool)


def without_held_out(rows: Rows, test_share: float) -> Rows:
    return rows.filter(lambda batch: ~is_held_out(batch["id"], test_share))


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
