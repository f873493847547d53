"""A file that is read as text, or a piece of one, as a task sees it."""

import codecs
import io
import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import BinaryIO, Self, TextIO

from sparklda.sources.formats import Format, InputFile, decompressed
from sparklda.sources.zips import ZipFolders

PIECE_BYTES = 2**21

# In these, a byte that looks like a line break or a quote is one.
_ENCODINGS_TO_CUT = ("utf-8", "ascii", "cp125", "iso8859")


@dataclass(frozen=True, kw_only=True)
class TextFile:
    """A local one is opened by path; a remote one brings its content. `number` is its place in the input."""

    path: str
    label: str
    format: Format
    encoding: str = "utf-8"
    compression: str | None = None
    number: int = 0
    size_bytes: int = 0
    content: bytes | None = None
    start: int = 0
    end: int | None = None

    @classmethod
    def of(cls, file: InputFile, encoding: str, number: int = 0) -> Self:
        about = {"path": file.path, "label": file.label, "compression": file.compression}
        return cls(format=file.format, encoding=encoding, number=number, size_bytes=file.entry.size, **about)  # type: ignore[arg-type]

    @property
    def is_piece(self) -> bool:
        return self.end is not None

    @property
    def stored_bytes(self) -> int:
        return self.size_bytes if self.content is None else len(self.content)

    def open(self) -> TextIO:
        """The whole file."""
        return self.as_text(decompressed(self.open_bytes(), self.compression, self.path))

    def open_piece(self) -> TextIO:
        if self.end is None:
            return self.open()
        with self.open_bytes() as stream:
            stream.seek(self.start)
            return self.as_text(io.BytesIO(stream.read(self.end - self.start)))

    def pieces(self) -> list[Self]:
        """Cut at line ends outside quotes, so that every core can read a large file.

        A stray quote can misplace a cut. The piece before it then ends inside a record and fails to be read.
        """
        is_plain = self.compression is None and os.path.isfile(self.path)
        is_cuttable = is_plain and self.format in (Format.DELIMITED, Format.JSON)
        if not (is_cuttable and codecs.lookup(self.encoding).name.startswith(_ENCODINGS_TO_CUT)):
            return [self]
        with self.open_bytes() as stream:
            cuts = [0, *_cuts(stream, has_quoted_lines=self.format is Format.DELIMITED)]
        pieces = [replace(self, start=start, end=end) for start, end in pairwise(cuts)]
        is_worth_it = len(pieces) > 1 and all(end - start < 16 * PIECE_BYTES for start, end in pairwise(cuts))
        return pieces if is_worth_it else [self]

    def open_bytes(self) -> BinaryIO:
        return ZipFolders().open(self.path) if self.content is None else io.BytesIO(self.content)

    def as_text(self, stream: BinaryIO) -> TextIO:
        is_utf8 = self.encoding.lower() in ("utf-8", "utf8")
        # A line end inside a cell is part of the cell.
        newline = "" if self.format is Format.DELIMITED else None
        return io.TextIOWrapper(stream, "utf-8-sig" if is_utf8 else self.encoding, newline=newline)


def _cuts(stream: BinaryIO, *, has_quoted_lines: bool) -> Iterator[int]:
    while block := stream.read(PIECE_BYTES):
        quotes = block.count(b'"') if has_quoted_lines else 0
        while line := stream.readline(PIECE_BYTES):
            quotes += line.count(b'"') if has_quoted_lines else 0
            if quotes % 2 == 0 and line.endswith(b"\n"):
                break
        yield stream.tell()
