"""CSV and TSV as people save them: any common separator, and perhaps a title above the header."""

import csv
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

from sparklda.config import InputConfig
from sparklda.sources.limits import MAX_ROW_CHARACTERS, lines_of
from sparklda.sources.tables import sheets
from sparklda.sources.tables.columns import missing_column
from sparklda.sources.tables.quotes import Dialect, QuoteError, split_rows
from sparklda.sources.text_file import TextFile

_SEPARATORS = ",;\t|"
# For a table of one column, in which a comma is text.
_NO_SEPARATOR = "\x1f"
# Only so much of a line is looked at in search of the header.
_HEADER_CHARACTERS = 2**19


class _Row(NamedTuple):
    """A row near the top, split by the separator that suits it best."""

    cells: list[str]
    separator: str
    first_line: str
    end: int

    @property
    def as_written(self) -> list[str]:
        return next(csv.reader([self.first_line], delimiter=self.separator), [])


def read_rows(file: TextFile, config: InputConfig) -> Iterator[dict[str, Any]]:
    csv.field_size_limit(MAX_ROW_CHARACTERS)
    with file.open() as lines:
        top = [
            line[:_HEADER_CHARACTERS]
            for line in islice(lines_of(lines, file.path), sheets.HEADER_WITHIN_ROWS)
        ]
    if not any(map(str.strip, top)):
        return
    header = _find_header(top, file.path, config)
    # A padded file has a space after every separator.
    is_padded = (
        header.separator != "\t" and header.first_line.count(f"{header.separator} ") >= len(header.cells) - 1
    )
    if not is_padded and header.cells == [name.lstrip(" ") for name in header.as_written]:
        header = header._replace(cells=header.as_written)
    dialect = Dialect(
        separator=header.separator,
        quotes=config.quotes,
        width=len(header.cells),
        is_padded=is_padded and len(header.cells) > 1,
        has_quoted_header=header.first_line.startswith('"'),
    )
    # TSV comes with quoting, from spreadsheets, and without, from databases. Only the whole file tells.
    # A piece assumes quoting: if one is wrong in that, the file is read again, whole.
    if (dialect.separator, dialect.quotes) == ("\t", "auto") and not file.is_piece:
        dialect = dialect if _is_well_quoted(file, header.end, dialect) else replace(dialect, quotes="none")
    with file.open_piece() as lines:
        rows = split_rows(lines, 0 if file.start else header.end, dialect, file.path)
        rows = rows if file.is_piece and file.end != file.stored_bytes else sheets.with_tidy_end(rows)
        rows = rows if file.start else sheets.without_survey_headers(header.cells, rows)
        yield from sheets.records_of(header.cells, rows, config, file.path)


def _find_header(lines: list[str], path: str, config: InputConfig) -> _Row:
    rows: list[_Row] = []
    while (start := rows[-1].end if rows else 0) < len(lines):
        readings = [_row_at(lines, start, separator) for separator in _SEPARATORS]
        rows.append(max(readings, key=lambda row: (_is_header(row, config), len(row.cells))))
        if _is_header(rows[-1], config):
            break
    place = sheets.header_place([row.cells for row in rows], config)
    if place is not None:
        header, above, below = rows[place], rows[:place], rows[place + 1 :]
        if not any(
            row.separator == header.separator and sheets.is_record_above(row.cells, header.cells)
            for row in above
        ):
            # Where every row splits alike, the header lacks names, and the rows will say so.
            splits_alike = len(below) > 1 and len({(row.separator, len(row.cells)) for row in below}) == 1
            if len(header.cells) == 1:
                return header._replace(separator=below[0].separator if splits_alike else _NO_SEPARATOR)
            return header
    likeliest = sheets.likeliest_header([row.cells for row in rows])
    raise missing_column(path, "text", config.main_text, likeliest)


def _is_header(row: _Row, config: InputConfig) -> bool:
    return len(row.cells) > 1 and sheets.filled(row.cells) > 1 and sheets.names_text(row.cells, config)


def _row_at(lines: list[str], start: int, separator: str) -> _Row:
    """A column's name may hold a line break. A title may hold a quote that is never closed."""
    reader = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True, strict=True)
    try:
        return _Row(next(reader), separator, lines[start], start + reader.line_num)
    except csv.Error:
        cells = next(
            csv.reader([lines[start].rstrip("\r\n")], delimiter=separator, skipinitialspace=True), []
        )
        return _Row(cells, separator, lines[start], start + 1)


def _is_well_quoted(file: TextFile, header_end: int, dialect: Dialect) -> bool:
    with file.open() as lines:
        try:
            deque(split_rows(lines, header_end, replace(dialect, quotes="double"), file.path), maxlen=0)
        except QuoteError:
            return False
    return True
