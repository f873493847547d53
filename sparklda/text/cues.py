"""What a model that was trained by meaning reads of a text: its cues, and the opening that is embedded."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from xxhash import xxh3_64_intdigest

from sparklda.lda.documents import Documents
from sparklda.text.terms import TermRules, read_tokens

# A text's subject shows long before it ends.
_MOST_TOKENS, _OPENING_CHARACTERS = 500, 1000
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def term_hashes(terms: Iterable[str]) -> np.ndarray:
    """The cues of single terms, which are even."""
    return np.fromiter((xxh3_64_intdigest(term.encode()) & ~1 for term in terms), np.uint64).view(np.int64)


def read_cues(words: pa.Array, keys: pa.Array, rules: TermRules) -> Documents:
    """The hash of each word, and of each two in a row. "Not working" is a cue, though "not" is a stop word.

    The user's own stop words are none. Hashes keep a model's folder free of anything like a passage.
    """
    read = read_tokens(words, keys, rules)
    terms = read.terms(rules)
    stopped = pa.array(map(rules.term, rules.own_stop_words), pa.string())
    is_cue = pc.and_not(pc.match_substring_regex(terms, r"\pL"), pc.is_in(terms, stopped))
    is_cue = is_cue.to_numpy(zero_copy_only=False)
    articles = Documents(read.tokens, read.sentence_offsets[read.article_offsets])
    hashes = np.zeros((len(read.tokens), 2), np.uint64)
    hashes[:, 0] = term_hashes(terms.to_pylist()).view(np.uint64)[read.tokens]
    is_kept = np.zeros(hashes.shape, bool)
    is_kept[:, 0] = is_cue[read.tokens]
    starts = read.pair_starts(is_cue)
    hashes[starts, 1], is_kept[starts, 1] = hashes[starts, 0] * _MIXER + hashes[starts + 1, 0] + 1, True
    is_kept[np.arange(len(hashes)) - articles.offsets[articles.owners] >= _MOST_TOKENS] = False
    return Documents(hashes.ravel().view(np.int64), 2 * articles.offsets).keep_tokens(is_kept.ravel())


def openings(split: Mapping[str, Any], rules: TermRules) -> list[str]:
    """From the columns `prose`, `spans` and `keys`: the first sentences, less the repeated ones."""
    repeated, found = frozenset(rules.repeated_keys), []
    columns = (split[name].to_pylist() for name in ("prose", "spans", "keys"))
    for prose, spans, keys in zip(*columns, strict=True):
        own = [span for span, key in zip(spans, keys, strict=False) if key not in repeated] or spans
        found.append(" ".join(prose[start:end] for start, end in own)[:_OPENING_CHARACTERS])
    return found
