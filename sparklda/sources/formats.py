"""What an input file is, judged by its first bytes and then by its name."""

import bz2
import gzip
import io
import lzma
import re
import sys
import zipfile
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum
from typing import Any, BinaryIO

from sparklda.errors import InputError
from sparklda.files.systems import Entry, Files, UsersFile
from sparklda.sources.limits import ANY_STREAMED_BYTES, MOST_EXPANSION, Unpacking

# Enough for a dump's siteinfo.
HEAD_BYTES = 2**16
DECOMPRESSION_ERRORS = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)
ARROW_FILE = b"ARROW1"

_PROBE_BYTES, _READ_AHEAD_BYTES = 2**20, 2**17


def _open_zstd(stream: BinaryIO) -> Any:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    # Reddit's dumps, among others, need the widest window.
    return zstd.open(stream, options={zstd.DecompressionParameter.window_log_max: 31})


# How each starts, and how it is opened.
_COMPRESSIONS: dict[str, tuple[bytes, Callable[[BinaryIO], Any]]] = {
    "gz": (rb"\x1f\x8b", gzip.open),
    "bz2": (rb"BZh[1-9]", bz2.open),
    "xz": (rb"\xfd7zXZ", lzma.open),
    "zst": (rb"\x28\xb5\x2f\xfd|\x50\x2a\x4d\x18", _open_zstd),
}
_OTHER_COMPRESSIONS = {"7z": b"7z\xbc\xaf", "lz4": b"\x04\x22\x4d\x18", "zip": b"PK\x03\x04"}


class Format(Enum):
    DUMP = "MediaWiki XML"
    PARQUET = "Parquet"
    ARROW = "Arrow"
    DELIMITED = "CSV"
    SPREADSHEET = "Excel"
    REFERENCES = "RIS"
    JSON = "JSON lines"
    JSON_ARCHIVE = "tar"
    EXTRACTOR_DOC = "WikiExtractor"
    TEXT = "text"
    MARKDOWN = "Markdown"
    PDF = "PDF"
    WORD = "Word"
    HTML = "HTML"
    MAIL = "e-mail"
    MAILBOX = "mbox"
    SUBTITLES = "subtitles"
    UNKNOWN = "unknown"


# Their values are all text, until a column's type has been worked out.
WITH_CELLS = (Format.DELIMITED, Format.SPREADSHEET, Format.REFERENCES)
WITH_TYPES = (Format.PARQUET, Format.ARROW)
# Their names become ids. Only the plain ones are read where they lie beside tables.
PLAIN_DOCUMENTS = (Format.TEXT, Format.MARKDOWN, Format.UNKNOWN)
DOCUMENTS = (
    *PLAIN_DOCUMENTS,
    Format.PDF,
    Format.WORD,
    Format.HTML,
    Format.MAIL,
    Format.MAILBOX,
    Format.SUBTITLES,
)

_BY_EXTENSION = {
    extension: kind
    for kind, extensions in {
        Format.DELIMITED: "csv tsv tab",
        Format.JSON: "json jsonl ndjson",
        Format.REFERENCES: "ris",
        Format.MARKDOWN: "md markdown",
        Format.TEXT: "txt text",
        Format.PDF: "pdf",
        Format.WORD: "docx",
        Format.HTML: "html htm xhtml",
        Format.MAIL: "eml",
        Format.MAILBOX: "mbox",
        Format.SUBTITLES: "srt vtt",
    }.items()
    for extension in extensions.split()
}
_START = rb"(?:\xef\xbb\xbf)?\s*+(?:<\?xml[^>]*+>\s*+)?(?:<!--.*?-->\s*+){0,9}"
_BY_CONTENT = {
    re.compile(rb"PAR1"): Format.PARQUET,
    # A stream starts with a mark, and the length of its schema.
    re.compile(ARROW_FILE + rb"\0|\xff{4}...\0", re.DOTALL): Format.ARROW,
    re.compile(rb"%PDF-\d"): Format.PDF,
    re.compile(_START + rb"TY  - "): Format.REFERENCES,
    re.compile(_START + rb"<mediawiki\b", re.DOTALL): Format.DUMP,
    re.compile(_START + rb"<doc id=", re.DOTALL): Format.EXTRACTOR_DOC,
}
_HTML = re.compile(_START + rb"<(?:!doctype html|html|head|body)\b", re.DOTALL | re.IGNORECASE)
_JSON_MEMBER = re.compile(rb"\.(?:ndjson|jsonl?)\0")
_JSON = re.compile(_START + rb'\{\s*"', re.DOTALL)


@dataclass(frozen=True, kw_only=True)
class InputFile(UsersFile):
    """`given` is the file, folder or pattern that the user named."""

    format: Format
    given: str = ""

    def head(self) -> bytes:
        return _read_head(self.files, self.path, self.compression)

    def require_modest_start(self) -> None:
        """Parsing all that may be unpacked before a refusal would take minutes, so unpack ahead."""
        if self.compression is None:
            return
        with self.files.open(self.path) as packed, suppress(*DECOMPRESSION_ERRORS):
            content, n_bytes = decompressed(packed, self.compression, self.path), 0
            while n_bytes <= ANY_STREAMED_BYTES and (block := content.read(_PROBE_BYTES)):
                n_bytes += len(block)
                if n_bytes < MOST_EXPANSION * (packed.tell() - _READ_AHEAD_BYTES):
                    return


def decompressed(stream: BinaryIO, compression: str | None, path: str) -> BinaryIO:
    if compression is None:
        return stream
    return io.BufferedReader(Unpacking(_COMPRESSIONS[compression][1](stream), stream, path), HEAD_BYTES)


def stem(path: str) -> str:
    return _uncompressed(path.rpartition("/")[2]).rsplit(".", 1)[0]


def extension(name: str) -> str:
    """The one before that of a compression."""
    before, _, last = _uncompressed(name).lower().rpartition(".")
    return last if before else ""


def _uncompressed(name: str) -> str:
    return re.sub(r"(?i)\.(gz|bz2|xz|zstd?)$", "", name)


def _read_head(files: Files, path: str, compression: str | None) -> bytes:
    try:
        with files.open(path) as stream:
            return decompressed(stream, compression, path).read(HEAD_BYTES)
    except DECOMPRESSION_ERRORS as error:
        if compression is None:
            raise InputError(f"cannot read {path}: {error}") from error
        raise InputError(f"{path} is a damaged or cut-off {compression} archive; fetch it again") from error


def identify(files: Files, entry: Entry, label: str, *, has_columns: bool) -> InputFile:
    """`has_columns` says that the user named a column, so that a .txt file is a table."""
    head = _read_head(files, entry.path, None)
    compression = next((name for name, (magic, _) in _COMPRESSIONS.items() if re.match(magic, head)), None)
    if compression:
        head = _read_head(files, entry.path, compression)
    found = _format(entry, head)
    if found is Format.TEXT and has_columns:
        found = Format.DELIMITED
    return InputFile(files=files, entry=entry, label=label, format=found, compression=compression)


def _format(entry: Entry, head: bytes) -> Format:
    for start, found in _BY_CONTENT.items():
        if start.match(head):
            return found
    if extension(entry.name) in ("xlsx", "xlsm") and head.startswith(_OTHER_COMPRESSIONS["zip"]):
        return Format.SPREADSHEET
    if head[257:262] == b"ustar" and _JSON_MEMBER.search(head):
        return Format.JSON_ARCHIVE
    named = _BY_EXTENSION.get(extension(entry.name), Format.UNKNOWN)
    if named in DOCUMENTS and named is not Format.UNKNOWN:
        return named
    if _HTML.match(head) or head.startswith(tuple(_OTHER_COMPRESSIONS.values())):
        return Format.UNKNOWN
    return Format.JSON if named is Format.UNKNOWN and _JSON.match(head) else named


def claims_to_be_data(name: str) -> bool:
    """Whether the name promises articles, so that passing over the file would lose some."""
    return bool(
        re.search(
            r"\.(xml\S*|parquet|csv|tsv|jsonl?|ndjson|gz|bz2|xz|zstd?|arrow|feather|7z|lz4)$", name.lower()
        )
    )


def refusal(file: InputFile) -> InputError:
    """Why a file of unknown format cannot be read."""
    head = file.head()
    packed = next((name for name, magic in _OTHER_COMPRESSIONS.items() if head.startswith(magic)), None)
    if not head.strip():
        cause = "is empty; fetch or export it again"
    elif extension(file.entry.name) in ("xlsx", "xls", "ods"):
        cause = "is a spreadsheet of another kind, or has a password; save it as .xlsx or CSV"
    elif extension(file.entry.name) in ("doc", "odt", "rtf"):
        cause = "is a document of a kind that is not read; save it as .docx or PDF"
    elif packed:
        cause = (
            f"is packed with {packed}; unpack it. A zip archive is read only as a .zip file on this machine"
        )
    elif _HTML.match(head):
        cause = "is an HTML page, perhaps an error page saved in place of the data; fetch it again"
    elif extension(file.entry.name) == "xml":
        cause = "does not start with <mediawiki> in UTF-8; the only XML that is read is a MediaWiki export"
    else:
        cause = (
            "is in no known format; use a table, a MediaWiki dump, or documents such as .txt, .pdf or .docx"
        )
    return InputError(f"{file.path} {cause}")
