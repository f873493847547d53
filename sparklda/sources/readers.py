"""Which reader takes a text file: CSV, Excel, JSON, WikiExtractor's, or one document in .txt or .md.

Spark's own CSV and JSON readers replace bad bytes and absorb stray quotes without a word. These are
strict, and name the line.
"""

from collections.abc import Iterator
from typing import Any

from sparklda.config import InputConfig
from sparklda.errors import InputError
from sparklda.sources.formats import DECOMPRESSION_ERRORS, Format
from sparklda.sources.limits import MAX_TEXT_CHARACTERS
from sparklda.sources.records import REASON, Reason
from sparklda.sources.tables import delimited, json_lines, spreadsheets
from sparklda.sources.text_file import TextFile
from sparklda.sources.wiki import extracts
from sparklda.text.languages import language_code
from sparklda.text.paragraphs import markdown_paragraphs
from sparklda.text.pasted import file_prose

_TABLE_READERS = {
    Format.DELIMITED: delimited.read_rows,
    Format.SPREADSHEET: spreadsheets.read_rows,
    Format.JSON: json_lines.read_rows,
    Format.JSON_ARCHIVE: json_lines.read_archive,
    Format.EXTRACTOR_DOC: extracts.read_doc_rows,
}


def rows_of(file: TextFile, config: InputConfig) -> Iterator[dict[str, Any]]:
    try:
        if reader := _TABLE_READERS.get(file.format):
            yield from reader(file, config)
        else:
            yield _as_document(file, config)
    except UnicodeError as error:
        raise InputError(
            f"{file.path} is not {config.encoding} text; name its --encoding, such as cp1252 or utf-16"
        ) from error
    except DECOMPRESSION_ERRORS as error:
        raise InputError(f"{file.path} is damaged or cut off ({error}); fetch it again") from error


def _as_document(file: TextFile, config: InputConfig) -> dict[str, Any]:
    name = file.label.rpartition("/")[2]
    row = {"id": file.label, "title": name.removesuffix(f".{file.compression}").rsplit(".", 1)[0]}
    if file.format is Format.UNKNOWN:
        return row | {REASON: Reason.UNSUPPORTED_FILE}
    with file.open() as stream:
        content = stream.read(MAX_TEXT_CHARACTERS + 1)
    if len(content) > MAX_TEXT_CHARACTERS:
        return row | {REASON: Reason.TOO_LARGE}
    if "\0" in content:
        raise InputError(f"{file.path} holds NUL characters; remove them, or pass --encoding utf-16-le")
    if file.format is Format.MARKDOWN:
        return row | {"text": markdown_paragraphs(content)}
    code = language_code(config.language or "") or "en"
    return row | {"text": file_prose(content, code)}
