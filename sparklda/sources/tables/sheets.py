"""What CSV files and spreadsheets share: a header somewhere near the top, and rows that are no records."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from sparklda.config import InputConfig
from sparklda.errors import InputError
from sparklda.sources.records import REASON, Reason
from sparklda.sources.tables.columns import NamedRow, distinct_names, folded, record_names

HEADER_WITHIN_ROWS = 200
_LONGEST_NAME, _FOOTER_LINES = 1000, 10
# In the second header of SurveyMonkey.
_ANSWER_KINDS = {"Open-Ended Response", "Other (please specify)"}
# Columns that every export of Qualtrics has, and whose names its second header repeats with spaces.
_QUALTRICS_NAMES = ("startdate", "enddate")

Cells = list[str]
# With the number of its line, or of its row in a sheet.
NumberedRow = tuple[int, Cells]


class _Footer(list[str]):
    """The cells of a line under a report, such as its copyright."""


def filled(cells: Cells) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def names_text(cells: Cells, config: InputConfig) -> bool:
    return folded(config.main_text) in map(folded, _carried_names(cells))


def _carried_names(header: Cells) -> Cells:
    """Survey tools leave all but the first column of a question unnamed."""
    return distinct_names(
        [name if name.strip() else f"column_{number}" for number, name in enumerate(header, 1)]
    )


def header_place(rows: Sequence[Cells], config: InputConfig) -> int | None:
    """Which row names the text column. A title that is just the column's name is not the header."""
    named = [place for place, cells in enumerate(rows) if names_text(cells, config)]
    return next((place for place in named if filled(rows[place]) > 1), next(iter(named), None))


def is_record_above(cells: Cells, header: Cells) -> bool:
    """Below a row as full as itself, the supposed header is a record with that word in a cell."""
    return filled(cells) >= max(filled(header), 2)


def likeliest_header(rows: Sequence[Cells]) -> Cells:
    """To show, where no row names the text column."""
    return _carried_names(
        next(chain((cells for cells in rows if filled(cells) > 1), filter(filled, rows)), [])
    )


def records_of(
    header: Cells, rows: Iterable[NumberedRow], config: InputConfig, path: str
) -> Iterator[NamedRow]:
    for wanted in config.main_text, config.id_column or "id":
        if list(map(folded, header)).count(folded(wanted)) > 1:
            raise InputError(f"{path} has two columns named {wanted!r}; rename one")
    names = _carried_names(header)
    headings = {name: cell for name, cell in zip(names, header, strict=True) if name != cell}
    pairs = record_names(names, config, path)
    places = [(name, names.index(source)) for name, source in pairs]
    for line, cells in rows:
        if isinstance(cells, _Footer):
            first = {name: cells[0] for name, place in places if place == 0}
            yield NamedRow(first | {REASON: Reason.FOOTER}, pairs, headings)
            continue
        # A blank line is no row, but a row of empty cells is one. Joined files repeat their header.
        if len(header) > 1 and (cells == header or (len(cells) < 2 and not filled(cells))):
            continue
        if len(cells) != len(header):
            cells = _fitted(cells, header, f"{path}, line {line}")
        yield NamedRow({name: cells[place] for name, place in places if cells[place]}, pairs, headings)


def with_tidy_end(rows: Iterable[NumberedRow]) -> Iterator[NumberedRow]:
    """Without the blank lines at the end, and with a report's footer marked.

    That is a few last lines in the first column alone, after an empty row, where no record is like them.
    """
    held: list[NumberedRow] = []
    n_lines, has_records, may_have_footer = 0, False, True
    for row in _without_blank_end(rows):
        is_record = any(map(str.strip, row[1][1:]))
        is_line = not is_record and bool(filled(row[1][:1]))
        if may_have_footer and has_records and not is_record and (held or not is_line):
            n_lines += is_line
            if n_lines <= _FOOTER_LINES and len(held) < HEADER_WITHIN_ROWS:
                held.append(row)
                continue
        has_records |= is_record
        may_have_footer &= not (n_lines or is_line)
        yield from (*held, row)
        held = []
    yield from ((number, _Footer(cells) if filled(cells) else cells) for number, cells in held)


def _without_blank_end(rows: Iterable[NumberedRow]) -> Iterator[NumberedRow]:
    """Rows without any cell are passed on only once another follows them."""
    n_blank = 0
    for number, cells in rows:
        if cells:
            yield from ((number - back, []) for back in range(n_blank, 0, -1))
            yield number, cells
        n_blank = 0 if cells else n_blank + 1


def without_survey_headers(header: Cells, rows: Iterator[NumberedRow]) -> Iterator[NumberedRow]:
    """Survey tools put the questions' wording and their codes in one or two rows under the header."""
    top = list(islice(rows, 2))
    for count, (_, cells) in enumerate(top, 1):
        if filled(cells) and all(cell.startswith('{"ImportId":') for cell in cells if cell):  # Qualtrics.
            return chain(top[count:], rows)
    return chain(top[1:] if top and _is_second_header(top[0][1], header) else top, rows)


def _is_second_header(cells: Cells, header: Cells) -> bool:
    echoes = {
        _letters(name) for cell, name in zip(cells, header, strict=False) if _letters(cell) == _letters(name)
    }
    return echoes.issuperset(_QUALTRICS_NAMES) or (cells[:1] == [""] and not _ANSWER_KINDS.isdisjoint(cells))


def _letters(cell: str) -> str:
    return "".join(filter(str.isalnum, cell[:_LONGEST_NAME])).casefold()


def _fitted(cells: Cells, header: Cells, where: str) -> Cells:
    """A cell for each column. Empty cells past the last column, and unnamed columns, may come and go."""
    if filled(cells[len(header) :]) or (filled(header[len(cells) :]) and filled(cells)):
        raise InputError(
            f"{where} has {len(cells)} cells and the header has {len(header)}; "
            "quote cells that hold the separator or a line break, and remove rows that are not records"
        )
    return (cells + [""] * len(header))[: len(header)]
