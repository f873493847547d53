"""Splits the lines of a CSV file into cells, and refuses quotes that could merge its rows."""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, TextIO

from sparklda.errors import InputError
from sparklda.sources.limits import MAX_ROW_CHARACTERS, MAX_ROW_VALUES, lines_of, too_large
from sparklda.sources.tables.sheets import Cells, NumberedRow

_BACKSLASH = re.compile(r'\\([\\",;|\t\r\n]?)')
_LINE_END = re.compile(r"\r\n?|\n")
_DIGITS, _LETTERS = re.compile(r"\d+"), re.compile(r"[^\W\d_]+")


class QuoteError(InputError):
    """A quote that no writer of CSV would have put there."""


@dataclass(frozen=True, kw_only=True)
class Dialect:
    """`quotes` is the setting of that name. A padded file has a space after each separator."""

    separator: str
    quotes: str
    width: int
    is_padded: bool
    has_quoted_header: bool


class _Lines:
    """Tells whether the parser has asked for a line after the last, as it does inside an open quote."""

    def __init__(self, lines: Iterable[str], separator: str, path: str) -> None:
        self._lines, self._separator, self._path = lines, separator, path
        self.are_spent = False
        self.start_row(1)

    def start_row(self, line: int) -> None:
        self._first_line, self._n_characters, self._n_cells = line, 0, 0

    def __iter__(self) -> Iterator[str]:
        for line in self._lines:
            self._n_characters += len(line)
            if self._n_characters > MAX_ROW_VALUES:
                self._n_cells += line.count(self._separator)
                if self._n_characters > MAX_ROW_CHARACTERS or self._n_cells > MAX_ROW_VALUES:
                    raise too_large(
                        f"{self._path}, line {self._first_line}",
                        f"over {MAX_ROW_CHARACTERS:,} characters or {MAX_ROW_VALUES:,} cells, "
                        "or a quote that is never closed",
                    )
            yield line
        self.are_spent = True


def split_rows(lines: TextIO, skipped: int, dialect: Dialect, path: str) -> Iterator[NumberedRow]:
    source = _Lines(islice(lines_of(lines, path), skipped, None), dialect.separator, path)
    reader, line = _reader(source, dialect), skipped + 1
    is_checked = dialect.quotes in ("auto", "loose") and dialect.width > 1
    # Rows that look merged are taken as they are only from a writer that is seen to quote on purpose.
    quotes_on_purpose, doubt = dialect.has_quoted_header, None
    source.start_row(line)
    try:
        for cells in reader:
            if source.are_spent:
                raise csv.Error("unexpected end of data")
            next_line = skipped + reader.line_num + 1
            if is_checked and next_line > line + 1 and (rows := _as_separate_rows(cells, dialect)):
                shapes, are_many = _shared_shapes(rows), len(rows) > 2
                if any("9" in shape for shape in shapes) and (are_many or dialect.quotes == "loose"):
                    raise _merged(path, line, next_line - 1)
                if shapes or are_many or dialect.separator == "\t":
                    doubt = doubt or _merged(path, line, next_line - 1)
            elif is_checked and not quotes_on_purpose:
                quotes_on_purpose = next_line > line + 1 or dialect.separator in "".join(cells)
            yield line, cells
            source.start_row(line := next_line)
    except csv.Error as error:
        raise QuoteError(
            f"{path}, line {line}: a quote is out of place ({error}); double those inside a quoted cell, or "
            'pass --quotes backslash if they are written \\", or --quotes loose to read them as pandas does'
        ) from error
    if doubt and not quotes_on_purpose:
        raise doubt


def _reader(lines: Iterable[str], dialect: Dialect) -> Any:
    options: dict[str, Any] = {"strict": dialect.quotes != "loose", "skipinitialspace": dialect.is_padded}
    if dialect.quotes == "none":
        options["quoting"] = csv.QUOTE_NONE
    if dialect.quotes == "backslash":
        # Spark leaves a backslash alone in a cell that it does not quote, and Python would drop it.
        lines = (_BACKSLASH.sub(lambda found: found[0] if found[1] else "\\\\", line) for line in lines)
        options["escapechar"] = "\\"
    return csv.reader(lines, delimiter=dialect.separator, **options)


def _as_separate_rows(cells: Cells, dialect: Dialect) -> list[Cells] | None:
    """What the row's lines are if its quotes are text, provided that they are then whole rows.

    Some in the middle may be blank or broken, if the others share a column of ids or dates.
    """
    joined = dialect.separator.join(cells)
    # A quote within a well-formed cell was doubled, so its writer knew what it did.
    if '"' in joined and dialect.quotes != "loose":
        return None
    rows = [line.split(dialect.separator) for line in _LINE_END.split(joined)]
    whole = [row for row in rows if len(row) == dialect.width]
    if len(whole) == len(rows):
        return rows
    are_most = len(rows[0]) == len(rows[-1]) == dialect.width and 2 * len(whole) > sum(map(any, rows))
    return whole if are_most and any("9" in shape for shape in _shared_shapes(whole)) else None


def _shared_shapes(rows: list[Cells]) -> list[str]:
    """Of the columns that hold an id, a date or a name, of one shape in all the rows: a9 for R12."""
    by_column = (
        {_DIGITS.sub("9", _LETTERS.sub("a", cell)) for cell in cells} for cells in zip(*rows, strict=True)
    )
    shared = [min(shapes) for shapes in by_column if len(shapes) == 1]
    # Prose has a space after its commas.
    is_prose = any(cell.startswith(" ") for cells in rows for cell in cells)
    return [
        shape for shape in shared if (" a " not in shape if "9" in shape else shape == "a" and not is_prose)
    ]


def _merged(path: str, first_line: int, last_line: int) -> InputError:
    return InputError(
        f"{path}, line {first_line}: a quote opens a cell that ends in line {last_line}, yet those "
        "lines look like rows; pass --quotes none if they are rows, or --quotes double if they are one"
    )
