"""Excel workbooks. Cells become the text that a CSV would hold, and get their types as a CSV's do."""

import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime, time
from functools import partial
from itertools import islice
from typing import Any, BinaryIO

from sparklda.config import InputConfig
from sparklda.errors import InputError
from sparklda.sources.limits import ANY_HELD_BYTES, require_modest
from sparklda.sources.tables import sheets
from sparklda.sources.tables.columns import folded, missing_column
from sparklda.sources.text_file import TextFile

# Unpacked. Excel's million rows, with a paragraph in each, come to about half of this.
MAX_WORKBOOK_BYTES = 2**31
_MOST_ROWS, _BLOCK_BYTES = 2**20, 2**22
# A formula with neither a value nor a value's type.
_NOT_COMPUTED = re.compile(rb'<c r="\w+"(?: s="\d+")?><f>[^<]*</f><v(?: ?/>|></v>)')
_DAMAGE = (zipfile.BadZipFile, zlib.error, KeyError, SyntaxError, ValueError, TypeError, IndexError)


def read_rows(file: TextFile, config: InputConfig) -> Iterator[dict[str, Any]]:
    with file.open_bytes() as stream, _visible_sheets(stream, file.path, config) as visible:
        found = {sheet: place for sheet in visible if (place := _header_place(sheet, config)) is not None}
        if not found:
            tops = [cells for sheet in visible for cells in _top(sheet)]
            raise missing_column(file.path, "text", config.main_text, sheets.likeliest_header(tops))
        if len(found) > 1:
            titles = ", ".join(sheet.title for sheet in found)
            raise InputError(
                f"{file.path} has the text column in several sheets ({titles}); name one with --sheet"
            )
        [(sheet, place)] = found.items()
        header, rows = _top(sheet)[place], islice(enumerate(_rows(sheet), 1), place + 1, None)
        whole = ((number, cells and cells + [""] * (len(header) - len(cells))) for number, cells in rows)
        tidy = ((number, cells or [""] * len(header)) for number, cells in sheets.with_tidy_end(whole))
        yield from sheets.records_of(header, sheets.without_survey_headers(header, tidy), config, file.path)


def has_table(stream: BinaryIO, path: str, config: InputConfig) -> bool:
    try:
        with _visible_sheets(stream, path, config) as visible:
            return any(_header_place(sheet, config) is not None for sheet in visible)
    except InputError:
        return False


@contextmanager
def _visible_sheets(stream: BinaryIO, path: str, config: InputConfig) -> Iterator[list[Any]]:
    """Or the one that the user named."""
    from openpyxl import load_workbook

    try:
        members = (package := zipfile.ZipFile(stream)).infolist()
        for member in members:
            require_modest(path, member.compress_size, member.file_size, ANY_HELD_BYTES)
        if sum(member.file_size for member in members) > MAX_WORKBOOK_BYTES:
            raise InputError(f"{path} unpacks to over 2 GiB; save it as CSV")
        # Its warnings are about formatting that would be lost on saving.
        warnings.filterwarnings("ignore", module="openpyxl")
        with closing(
            load_workbook(stream, read_only=True, data_only=_is_computed(package), keep_links=False)
        ) as book:
            if config.sheet is None:
                yield [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            elif named := [sheet for sheet in book.worksheets if folded(sheet.title) == folded(config.sheet)]:
                yield named
            else:
                raise InputError(f"{path} has no sheet {config.sheet!r}, only: {', '.join(book.sheetnames)}")
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(f"{path} is a damaged workbook ({error}); save it again") from error


def _is_computed(package: zipfile.ZipFile) -> bool:
    """pandas saves a text that starts with = as a formula without a value, so the formula is the text."""
    for name in package.namelist():
        with package.open(name) as part:
            if "/worksheets/" in name and any(
                map(_NOT_COMPUTED.search, iter(partial(part.read, _BLOCK_BYTES), b""))
            ):
                return False
    return True


def _header_place(sheet: Any, config: InputConfig) -> int | None:
    top = _top(sheet)
    place = sheets.header_place(top, config)
    return (
        None
        if place is None or any(sheets.is_record_above(cells, top[place]) for cells in top[:place])
        else place
    )


def _top(sheet: Any) -> list[sheets.Cells]:
    """A sheet does not store the empty cells at the end of a row, nor the names that its header lacks."""
    top = list(islice(_rows(sheet), sheets.HEADER_WITHIN_ROWS))
    width = max(map(len, top), default=0)
    return [cells + [""] * (width - len(cells)) for cells in top]


def _rows(sheet: Any) -> Iterator[sheets.Cells]:
    sheet.reset_dimensions()  # Some programs state a wrong size, which would cut the rows short.
    for number, row in enumerate(sheet.iter_rows(), 1):
        if number > _MOST_ROWS:
            raise ValueError("it has more rows than Excel allows")
        cells = list(map(_as_text, row))
        yield cells if any(cells) else []


def _as_text(cell: Any) -> str:
    value = getattr(cell.value, "text", cell.value)  # An array's formula is an object.
    if isinstance(value, str):
        return _unescaped(value) if "_x" in value else value
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    if isinstance(value, int) and set(cell.number_format) == {"0"}:
        return str(value).zfill(len(cell.number_format))  # As for a postal code.
    return "" if value is None else str(value)


def _unescaped(cell: str) -> str:
    """Excel writes a control character as _x000D_, and some programs write an emoji as two such halves."""
    from openpyxl.utils.escape import unescape

    return str(unescape(cell).encode("utf-16", "surrogatepass").decode("utf-16", "replace"))
