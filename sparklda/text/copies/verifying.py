"""Whether two texts are near copies, by the edit distance of their content words.

Sentences that both have are set aside first, wherever they stand. Those that many texts have are a frame,
such as a disclaimer, and two different messages in one frame are no copies.
"""

import re
from collections import Counter
from collections.abc import Container
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from sparklda.text.terms import TermRules, read_tokens

# Writers who do not copy often agree on fewer content words than this.
LEAST_SHARED_WORDS = 5
# But not on so many tokens of any kind, if a few of them are content words and at most this share differs.
LEAST_SHARED_TOKENS, FEWEST_SHARED_WORDS, _MOST_EDITED_TOKENS = 10, 2, 0.17
# Fewer will do for a template, which is a text that so many others repeat with only its names changed.
TEMPLATE_FOLLOWERS, _LEAST_TEMPLATE_WORDS, _MOST_NAMES = 5, 2, 6

MOST_EDITED_SHARE = 0.25
_WORD = re.compile(r"\w+")


class Text(NamedTuple):
    """`content` is `words` with only the content words. The others are as in sentences/."""

    content: str
    words: str
    keys: list[int]
    prose: str


def content_lines(words: pa.Array, keys: pa.Array, rules: TermRules) -> pa.Array:
    read = read_tokens(words, keys, rules)
    read = read.keep(read.is_content(rules)[read.tokens])
    lines = pc.binary_join(
        pa.ListArray.from_arrays(read.sentence_offsets, read.spellings.take(read.tokens)), " "
    )
    return pc.binary_join(pa.ListArray.from_arrays(read.article_offsets, lines), "\n")


def edits_of_copy(first: Text, second: Text, frame_keys: Container[int], followers: int) -> int | None:
    """How many content words differ, or None if the two are no near copies."""
    from rapidfuzz.distance import Levenshtein

    lines, other_lines = first.content.split("\n"), second.content.split("\n")
    unmatched, rest, n_same, n_frame = Counter(other_lines), [], 0, 0
    for line, key in zip(lines, first.keys, strict=False):
        if unmatched.get(line):
            unmatched[line] -= 1
            n_same += (length := len(line.split()))
            n_frame += length * (key in frame_keys)
        else:
            rest += line.split()
    other_rest = " ".join(unmatched.elements()).split()
    size = n_same + max(len(rest), len(other_rest))
    edits = Levenshtein.distance(rest, other_rest, score_cutoff=size // 2 + _MOST_NAMES)
    if is_telling := size - edits >= LEAST_SHARED_WORDS:
        if edits <= MOST_EDITED_SHARE * size and edits <= MOST_EDITED_SHARE * (size - n_frame) + 1:
            return edits
    elif edits == 0 and _tokens(first) == _tokens(second):
        return 0
    may_be_worded_alike = size - edits >= FEWEST_SHARED_WORDS and edits <= 1 + is_telling and not n_frame
    if may_be_worded_alike and _are_worded_alike(first, second):
        return edits
    if edits == 0:
        return None
    is_template = is_telling or (followers >= TEMPLATE_FOLLOWERS and size - edits >= _LEAST_TEMPLATE_WORDS)
    if is_template and edits <= min(_MOST_NAMES, size - edits + 1):
        return edits if _are_only_names({*rest} ^ {*other_rest}, first, second) else None
    return None


def _are_worded_alike(first: Text, second: Text) -> bool:
    from rapidfuzz.distance import Levenshtein

    own, other = _tokens(first), _tokens(second)
    size, edits = max(len(own), len(other)), Levenshtein.distance(own, other)
    return size - edits >= LEAST_SHARED_TOKENS and edits <= _MOST_EDITED_TOKENS * size


def _are_only_names(differing: set[str], first: Text, second: Text) -> bool:
    """Whether these words have a capital, and the texts are the same without them."""
    own, other = ([token for token in _tokens(text) if token not in differing] for text in (first, second))
    if own != other:
        return False
    written = _WORD.findall(f"{first.prose} {second.prose}")
    return differing <= {lower for word in written if (lower := word.lower()) != word}


def _tokens(text: Text) -> list[str]:
    return [token for token in text.words.split() if token[0] != "|" and not token.isdecimal()]
