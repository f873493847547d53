"""The objects of a JSON file, one at a time: a line each, indented, or the items of an array."""

import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

from sparklda.errors import InputError
from sparklda.sources.limits import MAX_ROW_CHARACTERS, MAX_ROW_VALUES, most_held, too_large

MAX_DEPTH = 50

# Files joined end to end keep their byte order marks.
_SPACE = re.compile(r"[\s\ufeff]*+")
_CHUNK_CHARACTERS = 2**20
# No token but a string is longer, so an error that is followed by more is not for lack of text.
_LONGEST_TOKEN = 100
_DOUBLE_DIGITS = 17


class _Window:
    """The part of a file that is being parsed. It grows until it holds a whole value."""

    def __init__(self, stream: TextIO, path: str, stored_bytes: int) -> None:
        self._stream, self._path, self._stored_bytes = stream, path, stored_bytes
        self._text, self._at, self._first_line = "", 0, 1

    def where(self, at: int | None = None) -> str:
        n_lines = self._text.count("\n", 0, self._at if at is None else at)
        return f"{self._path}, line {self._first_line + n_lines}"

    def invalid(self, cause: str, at: int | None = None) -> InputError:
        return InputError(f"{self.where(at)} is not valid JSON ({cause}); write one whole object a line")

    def peek(self) -> tuple[str, bool]:
        """The next character that is not a space, if there is one, and whether a line ends before it."""
        is_on_new_line = False
        while True:
            start, self._at = self._at, _SPACE.match(self._text, self._at).end()  # type: ignore[union-attr]
            is_on_new_line |= self._text.find("\n", start, self._at) >= 0
            if self._at < len(self._text) or not self._grow():
                return self._text[self._at : self._at + 1], is_on_new_line

    def takes(self, mark: str) -> bool:
        is_next = self.peek()[0] == mark
        self._at += is_next
        return is_next

    def object(self) -> dict[str, Any]:
        self.peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
                break
            except json.JSONDecodeError as error:
                is_in_string = error.msg.startswith("Unterminated string")
                cause, at = error.msg, min(error.pos, len(self._text.rstrip()))
                if is_in_string and len(self._text) - at > MAX_ROW_CHARACTERS:
                    raise too_large(
                        self.where(at), f"a text of over {MAX_ROW_CHARACTERS:,} characters"
                    ) from None
            except RecursionError as error:
                raise self._too_deep() from error
            except ValueError as error:
                raise InputError(f"{self.where()}: {error}") from error
            if not ((is_in_string or len(self._text.rstrip()) - at < _LONGEST_TOKEN) and self._grow()):
                # A line that is cut off shows only in the next one.
                first_line = self._text[self._at : at].partition("\n")[0].rstrip()
                raise self.invalid(cause, at if first_line.endswith(("{", "[", ",")) else None)
        if not isinstance(value, dict):
            raise InputError(f"{self.where()} holds {str(value)[:40]!r}; each record must be a JSON object")
        if _is_deeper(value, MAX_DEPTH):
            raise self._too_deep()
        self._at = end
        return value

    def _grow(self) -> bool:
        held, most = len(self._text) - self._at, most_held(self._stored_bytes)
        if held > most:
            raise too_large(self.where(), f"a record of over {most:,} characters")
        if not (more := self._stream.read(min(max(held, _CHUNK_CHARACTERS), most + 2 - held))):
            return False
        self._first_line += self._text.count("\n", 0, self._at)
        self._text, self._at = self._text[self._at :] + more, 0
        most = max(MAX_ROW_VALUES, self._stored_bytes)
        if len(self._text) > most and sum(map(self._text.count, ",[{")) > most:
            raise too_large(self.where(), f"a record of over {most:,} values")
        return True

    def _too_deep(self) -> InputError:
        return InputError(f"{self.where()} is nested more than {MAX_DEPTH} levels deep; flatten it")


def json_objects(stream: TextIO, path: str, stored_bytes: int) -> Iterator[dict[str, Any]]:
    """`stored_bytes` is the file's size, which bounds that of one object."""
    window = _Window(stream, path, stored_bytes)
    while window.peek()[0]:
        if not window.takes("["):
            yield window.object()
        elif not window.takes("]"):
            yield window.object()
            while window.takes(","):
                yield window.object()
            if not window.takes("]"):
                raise window.invalid("Expecting ',' or ']'")
        following, is_on_new_line = window.peek()
        if following and not is_on_new_line:
            raise window.invalid("Extra data")


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        names = [name for name, _ in pairs]
        raise ValueError(f"the key {max(fields, key=names.count)!r} is there twice; keep one")
    return fields


def _number(text: str) -> float | str:
    """One that a float cannot hold stays text."""
    if len(text) <= _DOUBLE_DIGITS and "e" not in text and "E" not in text:
        return float(text)
    digits, value = text.lower().partition("e")[0].replace(".", "").strip("-0"), float(text)
    is_held = len(digits) <= _DOUBLE_DIGITS and (0 < abs(value) < float("inf") or not digits)
    return value if is_held else text


def _is_deeper(value: Any, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    items = value.values() if isinstance(value, dict) else value
    return levels == 0 or any(_is_deeper(item, levels - 1) for item in items)


_DECODER = json.JSONDecoder(object_pairs_hook=_object, parse_float=_number, strict=False)
