"""Pairs of texts that may be near copies, by MinHash (Broder 1997) with its hashes in bands.

A text's shingles are the pairs of neighbouring tokens in its opening that hold a content word.
Texts that agree on a band meet in a bucket. There each is held against a few leaders, never against all the
others, so that time is linear even if most texts are alike.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from xxhash import xxh3_64_intdigest

from sparklda.text.copies.verifying import (
    FEWEST_SHARED_WORDS,
    LEAST_SHARED_TOKENS,
    LEAST_SHARED_WORDS,
    TEMPLATE_FOLLOWERS,
)
from sparklda.text.terms import TermRules, read_tokens

BANDS = pa.schema({"bucket": pa.int64(), "id": pa.string(), "signature": pa.binary()})
# `followers` is how many texts of the bucket are like that leader.
CANDIDATES = pa.schema({"id": pa.string(), "leader": pa.string(), "followers": pa.int64()})

_OPENING_CHARACTERS = 800
# In bands of two. Texts that share half of their shingles meet with a chance of 94%, and two thirds, 99.7%.
_HASHES, _LEAST_AGREEING = 20, 7
_SIGNATURE_BYTES, _LEADERS = _HASHES + 2, 4
_MULTIPLIERS = np.array([xxh3_64_intdigest(bytes([n])) % 2**32 | 1 for n in range(_HASHES)], np.uint32)
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def bands(rules: TermRules, sentences: pa.RecordBatch) -> dict[str, pa.Array]:
    """BANDS, from `id`, `words` and `keys`. A text without content words has none.

    A signature is a byte of each hash, and then the numbers of tokens and of content words, up to 255.
    """
    shingles, offsets, sizes = _shingles(rules, sentences)
    rows = np.flatnonzero(sizes[1])
    hashes = np.array(
        [np.minimum.reduceat(shingles * each, offsets[rows]) for each in _MULTIPLIERS], np.uint64
    )
    in_bands = (hashes[::2] << 32 | hashes[1::2]) * _MIXER + np.arange(_HASHES // 2, dtype=np.uint64)[:, None]
    # One more bucket is for equal sentences, so that plain copies meet however crowded the others are.
    lengths = sentences["keys"].value_lengths().to_numpy()
    whole = np.add.reduceat(sentences["keys"].flatten().to_numpy(), lengths.cumsum() - lengths)
    buckets = np.vstack([in_bands, whole[rows].view(np.uint64) + in_bands[0]])
    bytes_ = np.vstack([hashes * _MIXER >> 56, np.minimum(sizes[:, rows], 255)]).astype(np.uint8).T.tobytes()
    signatures = pa.Array.from_buffers(pa.binary(_SIGNATURE_BYTES), len(rows), [None, pa.py_buffer(bytes_)])
    again = np.tile(np.arange(len(rows)), len(buckets))
    return {
        "bucket": buckets.ravel().view(np.int64),
        "id": sentences["id"].take(rows[again]),
        "signature": signatures.take(again),
    }


def _shingles(rules: TermRules, sentences: pa.RecordBatch) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Their hashes, where each text's begin, and its numbers of tokens and of content words."""
    openings = pc.utf8_slice_codeunits(sentences["words"], 0, _OPENING_CHARACTERS)
    read = read_tokens(openings, sentences["keys"], rules)
    is_content = read.is_content(rules)
    spellings = read.spellings.cast(pa.binary()).to_pylist()
    codes = np.fromiter(map(xxh3_64_intdigest, spellings), np.uint64, len(spellings))
    read = read.keep(np.asarray(pc.match_substring_regex(read.spellings, r"\pL"))[read.tokens])
    offsets = read.sentence_offsets[read.article_offsets]
    codes, is_content = codes[read.tokens], is_content[read.tokens]
    next_codes, is_next_content = np.roll(codes, -1), np.roll(is_content, -1)
    lasts = offsets[offsets > 0] - 1
    next_codes[lasts], is_next_content[lasts] = 0, False
    starts = np.flatnonzero(is_content | is_next_content)
    shingles = ((codes[starts] * _MIXER ^ next_codes[starts]) * _MIXER >> 32).astype(np.uint32)
    sizes = np.diff([offsets, np.flatnonzero(is_content).searchsorted(offsets)])
    return shingles, starts.searchsorted(offsets), sizes


def candidates(whole_buckets: pa.RecordBatch) -> dict[str, pa.Array]:
    """CANDIDATES, from BANDS in the order of their buckets. A leader is the lowest id that is left."""
    has_next = np.diff(whole_buckets["bucket"].to_numpy()) == 0
    shared = whole_buckets.filter(np.append(has_next, False) | np.append(False, has_next))
    shared = shared.sort_by([("bucket", "ascending"), ("id", "ascending")])
    buckets = shared["bucket"].to_numpy()
    bytes_ = shared["signature"].buffers()[2] or b""
    signatures = np.frombuffer(bytes_, np.uint8, len(shared) * _SIGNATURE_BYTES).reshape(-1, _SIGNATURE_BYTES)
    rows, found = np.arange(len(shared)), []
    for _ in range(_LEADERS):
        _, firsts, group = np.unique(buckets[rows], return_index=True, return_inverse=True)
        leaders = rows[firsts][group]
        own, theirs = signatures[rows], signatures[leaders]
        agreeing = (own == theirs)[:, :_HASHES].sum(axis=1)
        fewer, more = np.minimum(own[:, -1], theirs[:, -1]), np.maximum(own[:, -1], theirs[:, -1])
        is_alike = (agreeing >= _LEAST_AGREEING) & (fewer > more / 2)
        followers = np.bincount(group, is_alike).astype(np.int64)[group] - 1
        is_wordy = np.minimum(own[:, -2], theirs[:, -2]) >= LEAST_SHARED_TOKENS
        least = np.where(is_wordy, FEWEST_SHARED_WORDS, LEAST_SHARED_WORDS)
        is_telling = (agreeing == _HASHES) | (fewer >= least) | (followers >= TEMPLATE_FOLLOWERS)
        found.append(np.array([rows, leaders, followers])[:, is_alike & is_telling & (rows != leaders)])
        rows = rows[~is_alike]
    rows, leaders, followers = np.hstack(found)
    return {"id": shared["id"].take(rows), "leader": shared["id"].take(leaders), "followers": followers}
