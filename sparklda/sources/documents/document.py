"""What the readers of documents share."""

from collections.abc import Iterator
from contextlib import contextmanager

from sparklda.errors import InputError
from sparklda.sources.formats import decompressed
from sparklda.sources.limits import MAX_DOCUMENT_BYTES, MAX_TEXT_CHARACTERS
from sparklda.sources.records import Reason
from sparklda.sources.text_file import TextFile


class UnreadableError(Exception):
    """A document is skipped, so that one bad file does not stop a folder of thousands."""

    def __init__(self, reason: Reason) -> None:
        self.reason = reason


def bytes_of(file: TextFile, most: int = MAX_DOCUMENT_BYTES) -> bytes:
    with decompressed(file.open_bytes(), file.compression, file.path) as stream:
        content = stream.read(most + 1) if file.stored_bytes <= most else None
    if content is None or len(content) > most:
        raise UnreadableError(Reason.TOO_LARGE)
    return content


def text_of(file: TextFile) -> str:
    with file.open() as stream:
        content = stream.read(MAX_TEXT_CHARACTERS + 1)
    if len(content) > MAX_TEXT_CHARACTERS:
        raise UnreadableError(Reason.TOO_LARGE)
    return without_nul(content, file.path)


def without_nul(text: str, path: str) -> str:
    if "\0" in text:
        raise InputError(f"{path} holds NUL characters; remove them, or pass --encoding utf-16-le")
    return text


@contextmanager
def with_extra(file: TextFile) -> Iterator[None]:
    """Around the import of a reader's library."""
    try:
        yield
    except ImportError as error:
        raise InputError(
            f"{file.path} is {file.format.value}, which needs {error.name}; "
            "run pip install '.[documents]' in a clone of sparklda, on every machine that reads it"
        ) from error


@contextmanager
def parsing() -> Iterator[None]:
    """Around a library's work. On a damaged file these raise errors of every kind."""
    try:
        yield
    except (UnreadableError, MemoryError):
        raise
    except Exception as error:
        raise UnreadableError(Reason.MALFORMED) from error
