"""Which reader takes a text file: a table's, WikiExtractor's or a document's.

Spark's own CSV and JSON readers replace bad bytes and absorb stray quotes without a word. These are
strict, and name the line.
"""

from collections.abc import Iterator
from typing import Any

from sparklda.config import InputConfig
from sparklda.errors import InputError
from sparklda.sources.documents import files, references
from sparklda.sources.formats import DECOMPRESSION_ERRORS, Format
from sparklda.sources.tables import delimited, json_lines, spreadsheets
from sparklda.sources.text_file import TextFile
from sparklda.sources.wiki import extracts

_TABLE_READERS = {
    Format.DELIMITED: delimited.read_rows,
    Format.SPREADSHEET: spreadsheets.read_rows,
    Format.REFERENCES: references.read_rows,
    Format.JSON: json_lines.read_rows,
    Format.JSON_ARCHIVE: json_lines.read_archive,
    Format.EXTRACTOR_DOC: extracts.read_doc_rows,
}


def rows_of(file: TextFile, config: InputConfig) -> Iterator[dict[str, Any]]:
    try:
        yield from _TABLE_READERS.get(file.format, files.read_rows)(file, config)
    except UnicodeError as error:
        raise InputError(
            f"{file.path} is not {config.encoding} text; name its --encoding, such as cp1252 or utf-16"
        ) from error
    except DECOMPRESSION_ERRORS as error:
        raise InputError(f"{file.path} is damaged or cut off ({error}); fetch it again") from error
