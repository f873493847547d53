"""Split sentences into lower-case words, once, for every later stage.

An article's words are kept as one string: a line a sentence, with spaces between tokens. Spark moves
that as cheaply as any string, and Arrow takes it apart without making a Python object for each word.
For the same reason the work here is done on many sentences at once, never word by word.
"""

import hashlib
import html
import re
from collections.abc import Sequence
from functools import cache
from itertools import filterfalse
from typing import Any

from xxhash import xxh3_64_digest

from sparklda.text.addresses import without_addresses
from sparklda.text.letters import Letters, composed
from sparklda.text.rules import latest, merged, read_rules
from sparklda.text.segmenters import segmenter

# Longer runs are hashes, base64 and the like.
MAX_WORD_LENGTH = 60
# In Chinese, Japanese and Korean, one of these characters can be a word.
SYLLABLE = "[\u3400-\u9fff\uac00-\ud7a3]"

_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
_ENTITY = re.compile(r"&(?:amp;){0,3}(#?\w{1,32};)")
# Since version 3, AT&T keeps its T before a semicolon.
_LONGER_ENTITY = re.compile(r"&(?:amp;){0,3}(#\w{1,32};|\w{2,32};)")
_HTML_TAG = re.compile(
    r"</?(?:a|b|br|div|em|font|h\d|hr|i|img|li|ol|p|span|strong|table|td|tr|u|ul)\b[^<>\n]*>"
)
_AUXILIARY = re.compile(
    r"\b(?:ai|are|ca|could|did|does|do|had|has|have|is|must|need|should|was|were|wo|would)\Z"
)
_NEGATION = re.compile(r"n't\b")
_CLITIC = re.compile(r"'(?<=\w')(?:ll|re|ve)\b")
# The rules write a sign in full width to keep it in its word.
_KEPT_SIGNS = {"＇": "'", "＂": '"', "＋": "+", "＃": "#"}

# Punctuation that ends a clause stays as a token that is no word, so that no phrase reaches across it.
_BREAK, _CLAUSE_MARKS = b"|", b",;:()[]|"
# The commonest signs to keep are written as line ends that no sentence holds, so that the text stays ASCII.
_STAND_INS, _JOINING_SIGNS = b"\x1d\x1e", b"-&"
_SEPARATORS = bytes(
    byte for byte in range(128) if not chr(byte).isalnum() and byte not in b"\n" + _CLAUSE_MARKS + _STAND_INS
)
_ASCII_TABLE = bytes.maketrans(
    _SEPARATORS + _CLAUSE_MARKS + _STAND_INS,
    b" " * len(_SEPARATORS) + _BREAK * len(_CLAUSE_MARKS) + _JOINING_SIGNS,
)


class _Rewrites:
    def __init__(self, rules: list[dict[str, Any]], key: str) -> None:
        listed = [rewrite for table in rules for rewrite in table.get(key, [])]
        self._rewrites = [(re.compile(old), new, "".join(needed)) for old, new, *needed in listed]

    def apply(self, lines: str) -> str:
        for pattern, replacement, needed in self._rewrites:
            if needed in lines:
                lines = pattern.sub(replacement, lines)
        return lines


class Tokenizer:
    """One language's way from sentences to tokens."""

    def __init__(self, language: str, version: int) -> None:
        rules = read_rules("words", language, version)
        self._language, self._version = language, version
        self._capitals = {"İ": "i"} | merged(rules, "capitals")
        self._letters = Letters(version, merged(rules, "letters"))
        self._entity = _ENTITY if version < 3 else _LONGER_ENTITY
        self._markup, self._rewrites = _Rewrites(rules, "markup"), _Rewrites(rules, "rewrites")
        self.segmenter_name: str | None = latest(rules, "segmenter")

    def lines(self, sentences: Sequence[str]) -> list[str]:
        """A line of tokens for each sentence. Sentences hold no line break."""
        # Python is several times as fast on ASCII, and one other character would slow the whole batch.
        simple = iter(self._tokenize("\n".join(filter(str.isascii, sentences))).split("\n"))
        others = iter(self._tokenize("\n".join(filterfalse(str.isascii, sentences))).split("\n"))
        return [next(simple if sentence.isascii() else others) for sentence in sentences]

    def tokens(self, text: str, *, segment: bool = True) -> list[str]:
        return self._tokenize(text, segment).replace("|", " ").split()

    def _tokenize(self, lines: str, segment: bool = True) -> str:
        if not lines:
            return lines
        lines = self._plain(lines)
        if segment and self.segmenter_name and not lines.isascii():
            lines = segmenter(self.segmenter_name, self._language)(lines)
        if "<" in lines:
            lines = _HTML_TAG.sub(" ", lines)
        lines = self._rewrites.apply(without_addresses(self._markup.apply(lines), self._version))
        if "'" in lines:
            lines = _CLITIC.sub("", _without_negations(lines))
        lines = lines.encode().translate(_ASCII_TABLE).replace(_BREAK, b" | ").decode()
        for wide, sign in _KEPT_SIGNS.items():
            lines = lines.replace(wide, sign)
        return lines

    def _plain(self, lines: str) -> str:
        if "\x1b" in lines:
            lines = _COLOUR_CODE.sub("", lines)
        if "&" in lines:
            lines = self._entity.sub(_unescape, lines)
        for capital, small in self._capitals.items():
            lines = lines.replace(capital, small)
        lines = lines.lower()
        return lines if lines.isascii() else self._letters.plain("\n".join(map(composed, lines.split("\n"))))


@cache
def tokenizer(language: str, version: int) -> Tokenizer:
    return Tokenizer(language, version)


def _unescape(entity: re.Match[str]) -> str:
    character = html.unescape("&" + entity[1])
    return " " if character.isspace() or len(character) > 2 else character


def _without_negations(lines: str) -> str:
    """Searching for the ending and then looking back is much faster than searching for the verbs."""
    pieces, position = [], 0
    for ending in _NEGATION.finditer(lines):
        if verb := _AUXILIARY.search(lines, max(ending.start() - len("should"), 0), ending.start()):
            pieces.append(lines[position : verb.start()])
            position = ending.end()
    return "|".join([*pieces, lines[position:]])


def is_word(token: str) -> bool:
    """Numbers and single letters are not words; codes such as 255w are."""
    return 2 <= len(token) <= MAX_WORD_LENGTH and (token.isalpha() or any(map(str.isalpha, token)))


def sentence_keys(words: str, version: int) -> bytes:
    """Eight bytes for each line, equal for sentences that differ only in case, numbers and punctuation."""
    lines = words.encode().translate(None, b"0123456789 |").split(b"\n")
    return b"".join(map(xxh3_64_digest if version >= 3 else _earlier_key, lines))


def _earlier_key(line: bytes) -> bytes:
    return hashlib.blake2b(line, digest_size=8).digest()
