"""From articles' words to a number for each token, in one scan of their bytes, eight at a time.

Arrow would split the lines, copy every token and then number the copies, which takes three times as long.
Tokens are told apart by a hash of 64 bits.
"""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from sparklda.lda.kernels.jit import inlined, kernel, trailing_zeros

_LINE_END, _SPACE = b"\n "
# Prose has a new spelling in about every hundred bytes. The table grows if this gives too few places.
_BYTES_A_PLACE = 64
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_AFTER_SPACES, _HIGH_BITS = np.uint64(0x2121212121212121), np.uint64(0x8080808080808080)
_FIRST_BYTES = np.array([2 ** (8 * count) - 1 for count in range(9)], np.uint64)
_ONE, _EIGHT, _HALF = np.uint64(1), np.uint64(8), np.uint64(32)


class Scanned(NamedTuple):
    """As in a TermBatch. Spellings are in the order in which they first occur."""

    spellings: pa.Array
    tokens: np.ndarray
    sentence_offsets: np.ndarray
    article_offsets: np.ndarray


def scan(words: pa.Array) -> Scanned:
    """A line is a sentence. One that is empty, or that starts or ends with a space, has an empty token."""
    words = words.cast(pa.large_string())
    _, offset_buffer, content = words.buffers()
    offsets = np.frombuffer(offset_buffer or bytes(8), np.int64, len(words) + 1, 8 * words.offset)
    text = np.pad(np.frombuffer(content or b"", np.uint8)[offsets[0] : offsets[-1]], (0, 16))
    eights = np.ndarray(len(text) - 8, "<u8", text, strides=(1,))
    # Pages that are never written take no memory.
    letters, articles = np.empty(len(text), np.uint8), np.zeros(len(words) + 1, np.int32)
    starts, tokens, sentences = (np.empty(len(text) + len(words), np.int32) for _ in range(3))
    n_spellings, bits = -1, (len(text) // _BYTES_A_PLACE).bit_length() + 1
    while n_spellings < 0:
        places, found = np.zeros((2**bits, 2), np.uint64), (letters, starts, tokens, sentences, articles)
        n_spellings, bits = _scan(text, eights, offsets - offsets[0], places, *found), bits + 2
    buffers = starts[: n_spellings + 1].copy(), letters[: starts[n_spellings]].copy()
    spellings = pa.StringArray.from_buffers(n_spellings, *map(pa.py_buffer, buffers))
    sentences = sentences[: articles[-1] + 1].copy()
    return Scanned(spellings, tokens[: sentences[-1]], sentences, articles)


@inlined
def _token_at(eights: np.ndarray, at: np.uint64, end: np.uint64) -> tuple[np.uint64, np.uint64]:
    """Where it ends, and its hash."""
    code, length = _ONE, _EIGHT
    while length == _EIGHT:
        # The subtraction sets the high bit of the first byte that is a space or a line's end.
        gaps = (eights[at] - _AFTER_SPACES) & ~eights[at] & _HIGH_BITS
        length = min(trailing_zeros(gaps) // _EIGHT, end - at)
        code = (code ^ (eights[at] & _FIRST_BYTES[length])) * _MIXER
        code, at = (code ^ (code >> _HALF)) * _MIXER, at + length
    return at, code


@kernel
def _scan(
    text: np.ndarray,
    eights: np.ndarray,
    offsets: np.ndarray,
    places: np.ndarray,
    letters: np.ndarray,
    starts: np.ndarray,
    tokens: np.ndarray,
    sentences: np.ndarray,
    articles: np.ndarray,
) -> int:
    """The number of spellings, or -1 if `places` is too small. Spelling s is letters[starts[s] :].

    eights[i] is the eight bytes from text[i] on. A place has a spelling's hash, and its number plus 1.
    """
    last_place, n_spellings, n_tokens, n_sentences = np.uint64(len(places) - 1), 0, np.uint64(0), 0
    starts[0] = sentences[0] = 0
    for article in range(len(offsets) - 1):
        first, end = np.uint64(offsets[article]), np.uint64(offsets[article + 1])
        while first <= end:
            after, code = _token_at(eights, first, end)
            place = (code >> _HALF) & last_place
            while places[place, 0] != code and places[place, 1]:
                place = (place + _ONE) & last_place
            if not places[place, 1]:
                if 2 * n_spellings >= len(places):
                    return -1
                start = np.uint64(starts[n_spellings])
                for i in range(after - first):
                    letters[start + i] = text[first + i]
                n_spellings += 1
                places[place, 0], places[place, 1] = code, n_spellings
                starts[n_spellings] = start + after - first
            tokens[n_tokens] = places[place, 1] - _ONE
            n_tokens, first = n_tokens + _ONE, after + _ONE
            if after == end or text[after] == _LINE_END:
                n_sentences += 1
                sentences[n_sentences] = n_tokens
            else:
                while first < end and text[first] == _SPACE:
                    first += _ONE
        articles[article + 1] = n_sentences
    return n_spellings
