"""A table as a CSV file for a spreadsheet: flat cells, in which text stays text."""

import csv
import io
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from sparklda.sources.tables.csv_types import FORMS
from sparklda.sources.tables.types import as_text
from sparklda.store.models import Topic

# A spreadsheet runs a cell that starts so, unless it is just a number.
_FORMULA, _NUMBER = r"^(?:[\t\r]|\s*[-=+@])", r"^[-+]\d+(?:\.\d+)?$"


def write_csv(
    file: Path,
    schema: pa.Schema,
    batches: Iterable[pa.RecordBatch],
    forms: Mapping[str, str],
    *,
    guard: bool = True,
) -> Counter[str]:
    """Returns the guarded cells by column. `forms` has how the user's own CSV wrote each column."""
    guarded = Counter[str]()

    def safe(name: str, texts: pa.Array) -> pa.Array:
        if not (guard and (is_formula := _is_formula(texts)).true_count):
            return texts
        guarded[name] += is_formula.true_count
        return pc.if_else(is_formula, pc.binary_join_element_wise("'", texts, ""), texts)

    def cells(name: str, values: pa.Array) -> pa.Array:
        if (form := forms.get(name)) and FORMS[form].type == values.type:
            return FORMS[form].written(values)
        if values.type == pa.binary():
            return pa.array([each and each.hex().upper() for each in values.to_pylist()], pa.string())
        return safe(name, values) if values.type == pa.string() else as_text(values)

    # Without the mark, Excel takes UTF-8 for the machine's own encoding.
    with file.open("w", encoding="utf-8-sig", newline="") as stream:
        writer = csv.writer(stream, lineterminator="\n")
        writer.writerow(safe("the header", pa.array(schema.names)).to_pylist())
        for batch in batches:
            writer.writerows(
                zip(*(cells(name, batch[name]).to_pylist() for name in schema.names), strict=True)
            )
    return guarded


def names_csv(topics: Sequence[Topic]) -> str:
    """For the user to edit. `name --file` takes one apostrophe off again."""

    def safe(text: str) -> str:
        return f"'{text}" if text.lstrip("'").startswith(tuple("-=+@")) else text

    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    writer.writerow(["topic_uid", "topic", "name", "is_hidden", "words"])
    writer.writerows(
        [each.topic_uid, each.topic, safe(each.name), str(each.is_hidden).lower(), safe(" ".join(each.words))]
        for each in topics
    )
    return text.getvalue().rstrip("\n")


def _is_formula(texts: pa.Array) -> pa.Array:
    return pc.and_not(pc.match_substring_regex(texts, _FORMULA), pc.match_substring_regex(texts, _NUMBER))
