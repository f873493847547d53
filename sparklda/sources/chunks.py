"""Cut a local file at a mark, as Spark's text reader does on a cluster."""

from collections.abc import Iterator
from typing import Any

from sparklda.errors import InputError
from sparklda.files.systems import UsersFile
from sparklda.rows import PATH
from sparklda.sources.formats import DECOMPRESSION_ERRORS, decompressed
from sparklda.sources.limits import most_held, too_large

_READ_BYTES, _BATCH_BYTES = 2**16, 2**21


def chunks_of(file: UsersFile, end: bytes, *, may_end_early: bool) -> Iterator[dict[str, Any]]:
    """Batches of CHUNKS."""
    pending, next_cut = bytearray(), _BATCH_BYTES
    for block in _blocks(file, may_end_early):
        pending += block
        if len(pending) >= next_cut:
            *chunks, rest = bytes(pending).split(end)
            if len(rest) > most_held(file.entry.size):
                raise too_large(file.path, f"a page of over {len(rest):,} bytes")
            yield {PATH: [file.path] * len(chunks), "chunk": chunks}
            pending, next_cut = bytearray(rest), 2 * len(rest) + _BATCH_BYTES
    chunks = bytes(pending).split(end)
    yield {PATH: [file.path] * len(chunks), "chunk": chunks}


def _blocks(file: UsersFile, may_end_early: bool) -> Iterator[bytes]:
    try:
        with file.files.open(file.path) as stream:
            content: Any = decompressed(stream, file.compression, file.path)
            while block := content.read1(_READ_BYTES):
                yield block
    except EOFError as error:
        if not may_end_early:
            raise cut_off(file) from error
    except DECOMPRESSION_ERRORS as error:
        raise damaged(file) from error


def cut_off(file: UsersFile) -> InputError:
    return InputError(
        f"{file.path} is cut off: it ends before </mediawiki>; "
        "fetch it again, or pass --allow-truncated to take its whole pages"
    )


def damaged(file: UsersFile) -> InputError:
    return InputError(f"{file.path} is damaged, and cannot be read; fetch or write it again")
