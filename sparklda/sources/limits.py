"""How large an input may be. Each limit is checked before what exceeds it is in memory."""

import io
from collections.abc import Iterator
from typing import Any, BinaryIO, TextIO

from sparklda.errors import InputError

# Six times the length of War and Peace. A longer text is skipped.
MAX_TEXT_CHARACTERS = 20_000_000
# Of a row with all its cells. Parsing takes up to 20 bytes for each character.
MAX_ROW_CHARACTERS = 2 * MAX_TEXT_CHARACTERS
# Of cells or JSON values, each of which takes about 100 bytes.
MAX_ROW_VALUES = 2**21
# Text packs to about a fifth, and a table of repeats to a fiftieth.
MOST_EXPANSION = 200
# Up to these sizes any expansion is harmless: where content is streamed, and where it is held.
ANY_STREAMED_BYTES, ANY_HELD_BYTES = 2**29, 2**26
# The same of a batch of a typed table.
ANY_BATCH_BYTES = 2**27
# Of a PDF or Word file, with its pictures. A larger one is skipped.
MAX_DOCUMENT_BYTES = 2**28

_HELD_EXPANSION = 25
_ANY_DRAWING_BYTES = 2**21


def most_parsed(stored_bytes: int) -> int:
    """Bytes of drawing commands in a PDF file of this size. A megabyte takes seconds."""
    return max(_ANY_DRAWING_BYTES, _HELD_EXPANSION * stored_bytes)


def most_held(stored_bytes: int) -> int:
    """Characters of a file of this size that may be parsed at once, as a file that is one JSON object is."""
    return max(MAX_ROW_CHARACTERS, _HELD_EXPANSION * stored_bytes)


def too_large(where: str, what: str) -> InputError:
    return InputError(f"{where} is too large: it has {what}; split or remove it")


def require_modest(where: str, stored_bytes: int, unpacked_bytes: int, harmless_bytes: int) -> None:
    if unpacked_bytes > max(harmless_bytes, MOST_EXPANSION * stored_bytes):
        raise InputError(
            f"{where} is too large: it unpacks to over {MOST_EXPANSION} times its size, which text does not; "
            "if it is sound, unpack it or save it as plain CSV"
        )


class Unpacking(io.RawIOBase):
    """The `content` of a `packed` stream, for as long as it grows as text does."""

    def __init__(self, content: Any, packed: BinaryIO | None, where: str) -> None:
        self._content, self._packed, self._where, self._n_bytes = content, packed, where, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        # One read of the packed stream at most, so that all before a cut is handed over.
        try:
            block = self._content.read1(len(buffer))
        except (InputError, EOFError, MemoryError):
            raise
        except Exception as error:  # Each codec has its own.
            raise OSError(str(error)) from error
        buffer[: len(block)] = block
        self._n_bytes += len(block)
        if self._packed and self._n_bytes > ANY_STREAMED_BYTES:
            require_modest(self._where, self._packed.tell(), self._n_bytes, ANY_STREAMED_BYTES)
        return len(block)

    def close(self) -> None:
        (self._packed or self._content).close()
        super().close()


def lines_of(stream: TextIO, path: str) -> Iterator[str]:
    for number, line in enumerate(iter(lambda: stream.readline(MAX_ROW_CHARACTERS + 1), ""), 1):
        if len(line) > MAX_ROW_CHARACTERS:
            raise too_large(f"{path}, line {number}", f"over {MAX_ROW_CHARACTERS:,} characters")
        yield line
