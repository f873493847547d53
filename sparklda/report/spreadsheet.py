"""A table as a CSV file, a workbook or Parquet. In a spreadsheet, text stays text."""

import csv
import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from datetime import date, datetime
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from sparklda.errors import InputError
from sparklda.sources.tables.given import GivenColumn, Recalled, recalled
from sparklda.sources.tables.types import storable

# A spreadsheet runs a cell that starts so, unless it is just a number.
_FORMULA, _NUMBER = r"^(?:[\t\r]|\s*[-=+@])", r"^ *[-+]\d+(?:\.\d+)?(?:e[-+]\d+)? *$"
_WHOLE_SECONDS = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d)?)?")
_EXCEL_ROWS, _EXCEL_COLUMNS, _EXCEL_CHARACTERS, _EXCEL_DIGITS = 2**20, 2**14, 2**15 - 1, 15
_DAY_FORMAT, _TIME_FORMAT = "yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss"


def write_parquet(file: Path, columns: Sequence[GivenColumn], batches: Iterable[pa.RecordBatch]) -> None:
    schema = pa.schema({column.name: column.type for column in columns})
    with pq.ParquetWriter(file, schema) as writer:
        for batch in batches:
            cells = recalled(batch)
            writer.write_batch(pa.record_batch([column.values(batch, cells) for column in columns], schema))


def write_csv(
    file: Path, columns: Sequence[GivenColumn], batches: Iterable[pa.RecordBatch], *, guard: bool = True
) -> Counter[str]:
    """Returns the guarded cells by column."""
    guarded = Counter[str]()

    def safe(name: str, texts: pa.Array) -> pa.Array:
        if not (guard and (is_formula := _is_formula(texts)).true_count):
            return texts
        guarded[name] += is_formula.true_count
        return pc.if_else(is_formula, pc.binary_join_element_wise("'", texts, ""), texts)

    def texts(column: GivenColumn, batch: pa.RecordBatch, cells: Recalled) -> list[str | None]:
        found = column.texts(column.values(batch, cells), cells)
        is_text = storable(column.type) == pa.string() and not pa.types.is_temporal(column.type)
        return list((safe(column.name, found) if is_text or column.form else found).to_pylist())

    # Without the mark, Excel takes UTF-8 for the machine's own encoding.
    with file.open("w", encoding="utf-8-sig", newline="") as stream:
        # Python quotes a cell for the characters of its line end alone, so it is given both.
        writer = csv.writer(SimpleNamespace(write=lambda line: stream.write(line[:-2] + "\n")))
        writer.writerow(safe("the header", pa.array([column.heading for column in columns])).to_pylist())
        for batch in batches:
            cells = recalled(batch)
            writer.writerows(zip(*(texts(column, batch, cells) for column in columns), strict=True))
    return guarded


def require_room_in_excel(n_rows: int, n_columns: int = 0) -> None:
    if n_rows >= _EXCEL_ROWS or n_columns > _EXCEL_COLUMNS:
        raise _too_much(f"{_EXCEL_ROWS - 1:,} rows of {_EXCEL_COLUMNS:,} columns")


def write_workbook(
    file: Path, columns: Sequence[GivenColumn], batches: Iterable[pa.RecordBatch], *, is_from_csv: bool
) -> None:
    """Text is typed as text, so nothing is run. A CSV's dates and truth values are text too."""
    from xlsxwriter import Workbook

    require_room_in_excel(0, len(columns))
    with Workbook(file, {"constant_memory": True, "tmpdir": str(file.parent), "use_zip64": True}) as book:
        sheet, row = book.add_worksheet(), 1
        as_text, as_day, as_time = (
            book.add_format({"num_format": each}) for each in ("@", _DAY_FORMAT, _TIME_FORMAT)
        )

        def write(row: int, place: int, value: Any) -> None:
            if not isinstance(value, str):
                style = (
                    as_time if isinstance(value, datetime) else as_day if isinstance(value, date) else None
                )
                sheet.write(row, place, value, style)
            elif (
                len(value) > _EXCEL_CHARACTERS // 2 and len(value.encode("utf-16-le")) > 2 * _EXCEL_CHARACTERS
            ):
                raise _too_much(
                    f"{_EXCEL_CHARACTERS:,} characters in a cell, "
                    f"and row {row:,} has more in {columns[place].name!r}"
                )
            elif value.startswith("<r>") and value.endswith("</r>"):
                # XlsxWriter would take it for the XML of a text in several styles.
                sheet.write_rich_string(row, place, value[0], value[1], value[2:])
            elif value:
                sheet.write_string(row, place, value, as_text if value[0] in "=+-@" else None)

        for place, column in enumerate(columns):
            write(0, place, column.heading)
        sheet.freeze_panes(1, 0)
        for batch in batches:
            cells = recalled(batch)
            for values in zip(
                *(_for_excel(each, batch, cells, is_from_csv) for each in columns), strict=True
            ):
                for place, value in enumerate(values):
                    write(row, place, value)
                row += 1


def _for_excel(column: GivenColumn, batch: pa.RecordBatch, cells: Recalled, is_from_csv: bool) -> list[Any]:
    """Each cell as a value that Excel holds exactly, or else as its text."""
    texts, kind = column.texts(column.values(batch, cells), cells).to_pylist(), column.type
    parse: Callable[[str], Any]
    if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        parse = partial(_excel_number, pa.types.is_floating(kind))
    elif column.form and is_from_csv:
        return list(texts)
    elif pa.types.is_boolean(kind):
        return [text and {"true": True, "false": False}.get(text.lower(), text) for text in texts]
    elif pa.types.is_date(kind) or (pa.types.is_timestamp(kind) and not kind.tz):
        parse = _excel_time
    else:
        return list(texts)
    return [text and parse(text) for text in texts]


def _excel_number(is_float: bool, text: str) -> float | str:
    try:
        value = float(text)
    except ValueError:
        return text  # A line of the footer.
    is_held = float(f"{value:.16g}") == value if is_float else len(text.lstrip("-0.")) <= _EXCEL_DIGITS
    return value if is_held and math.isfinite(value) else text


def _excel_time(text: str) -> date | str:
    """Excel counts days rightly from March 1900, and shows whole seconds."""
    if not (_WHOLE_SECONDS.fullmatch(text) and text >= "1900-03"):
        return text
    return datetime.fromisoformat(text) if ":" in text else date.fromisoformat(text)


def _too_much(room: str) -> InputError:
    return InputError(f"Excel has room for only {room}; export to .csv or .parquet")


def _is_formula(texts: pa.Array) -> pa.Array:
    return pc.and_not(pc.match_substring_regex(texts, _FORMULA), pc.match_substring_regex(texts, _NUMBER))
