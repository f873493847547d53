"""The types of a CSV's columns. A column gets one only if that holds all that its cells say.

So 007, 3.10, 12E3, 1,234, 01/02/2024 and a time with its offset stay text.
A *form* is a type and a way to write it.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from sparklda.sources.tables.types import as_text, storable


class Form(NamedTuple):
    type: pa.DataType
    pattern: str
    written: Callable[[pa.Array], pa.Array] = as_text


def _without_point(numbers: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(as_text(numbers), r"\.0$", "")


def _with_t(times: pa.Array) -> pa.Array:
    return pc.replace_substring(as_text(times), " ", "T")


_NUMBER, _DAY, _SECOND = r"-?\d+(\.\d+)?(e[-+]\d+)?", r"\d{4}-\d\d-\d\d", r":\d\d(\.\d{1,6})?"
_ZONE, _TIME, _INSTANT = r"(Z|\+00:?00)", pa.timestamp("us"), pa.timestamp("us", "UTC")
# Narrowest first.
FORMS = {
    "integer": Form(pa.int64(), r"0|-?[1-9]\d{0,17}"),
    "2.0": Form(pa.float64(), _NUMBER),
    "2": Form(pa.float64(), _NUMBER, _without_point),
    "TRUE": Form(pa.bool_(), "TRUE|FALSE", lambda values: pc.ascii_upper(as_text(values))),
    "True": Form(pa.bool_(), "True|False", lambda values: pc.ascii_title(as_text(values))),
    "true": Form(pa.bool_(), "(?i)true|false"),
    "date": Form(pa.date32(), _DAY),
    "time with T": Form(_TIME, rf"{_DAY}T\d\d:\d\d({_SECOND})?", _with_t),
    "time": Form(_TIME, rf"{_DAY}([T ]\d\d:\d\d({_SECOND})?)?"),
    "instant with T": Form(_INSTANT, rf"{_DAY}T\d\d:\d\d{_SECOND}{_ZONE}", _with_t),
    "instant": Form(_INSTANT, rf"{_DAY}[T ]\d\d:\d\d{_SECOND}{_ZONE}"),
}

# Among the forms that fit, this says that no cell has spaces around it.
UNPADDED = "unpadded"


def fitting_forms(cells: pa.Array) -> frozenset[str] | None:
    """None if every cell is empty, which fits any form and suggests none."""
    filled = cells.drop_null()
    if not len(filled):
        return None
    likely = [name for name, form in FORMS.items() if _fits(filled[:1], form)]
    distinct = filled.unique() if likely else filled
    fitting = frozenset(name for name in likely if _fits(distinct, FORMS[name]))
    return fitting | {UNPADDED} if fitting and pc.ascii_trim(distinct, " ").equals(distinct) else fitting


def _fits(cells: pa.Array, form: Form) -> bool:
    cells = pc.ascii_trim(cells, " ")
    if not pc.all(pc.match_substring_regex(cells, f"^(?:{form.pattern})$")).as_py():
        return False
    try:
        values = cells.cast(form.type)
    except pa.ArrowInvalid:
        return False
    return form.type != pa.float64() or bool(form.written(values).equals(cells))


def narrowest(forms: Iterable[str] | None) -> str | None:
    return next((name for name in FORMS if name in (forms or ())), None)


def typed(cells: pa.Array, form: str | None) -> pa.Array:
    return pc.ascii_trim(cells, " ").cast(FORMS[form].type) if form else cells


def written(values: pa.Array, form: str | None) -> pa.Array:
    """As a CSV file has them: in their form, if they have its type."""
    if form and FORMS[form].type == values.type:
        return FORMS[form].written(values)
    if pa.types.is_dictionary(values.type):
        values = values.dictionary_decode()
    if isinstance(values, pa.ExtensionArray) and values.type != pa.uuid():
        values = values.storage
    if storable(values.type) == pa.binary():
        return pa.array(
            [None if each is None else each.hex().upper() for each in values.to_pylist()], pa.string()
        )
    if pa.types.is_duration(values.type):
        return pa.array([None if each is None else str(each) for each in values.to_pylist()], pa.string())
    return as_text(values)
