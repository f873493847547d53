"""The types of JSON fields. Where values disagree, or no table could hold them, they become text."""

from collections.abc import Iterable
from functools import reduce
from typing import Any

import pyarrow as pa
from pyarrow import types

from sparklda.sources.tables.types import are_distinct, as_json

# More keys than this are data, such as a count for each word, and not fields.
_MOST_FIELDS = 1000
# Stand-ins, until all values have been seen: integers that a float holds exactly, and values of mixed types.
_EXACT, _MIXED = pa.int32(), pa.large_string()
_SCALARS = {type(None): pa.null(), bool: pa.bool_(), float: pa.float64(), str: pa.string()}


def kind_of(values: Iterable[Any]) -> pa.DataType:
    """What `merged` joins, and `stored_type` turns into a column's type."""
    by_class: dict[type, list[Any]] = {}
    for value in values:
        by_class.setdefault(type(value), []).append(value)
    return reduce(merged, (_kind_of_alike(*each) for each in by_class.items()), pa.null())


def _kind_of_alike(cls: type, values: list[Any]) -> pa.DataType:
    if cls is int:
        largest = max(map(abs, values))
        return _EXACT if largest <= 2**53 else pa.int64() if largest < 2**63 else _MIXED
    if cls is list:
        return pa.list_(kind_of(item for value in values for item in value))
    if cls is dict:
        keys = {key for value in values for key in value}
        if len(keys) > _MOST_FIELDS:
            return _MIXED
        return pa.struct({key: kind_of(value.get(key) for value in values) for key in sorted(keys)})
    return _SCALARS.get(cls, _MIXED)


def merged(first: pa.DataType, second: pa.DataType) -> pa.DataType:
    if first == second or second == pa.null():
        return first
    if first == pa.null():
        return second
    if types.is_list(first) and types.is_list(second):
        return pa.list_(merged(first.value_type, second.value_type))
    if types.is_struct(first) and types.is_struct(second):
        fields: dict[str, pa.DataType] = {}
        for field in [*first, *second]:
            fields[field.name] = merged(fields.get(field.name, pa.null()), field.type)
        return pa.struct(sorted(fields.items())) if len(fields) <= _MOST_FIELDS else _MIXED
    return next((wide for wide in (pa.int64(), pa.float64()) if {first, second} == {_EXACT, wide}), _MIXED)


def stored_type(kind: pa.DataType) -> pa.DataType:
    if types.is_list(kind):
        return pa.list_(stored_type(kind.value_type))
    if types.is_struct(kind) and are_distinct([field.name for field in kind]):
        return pa.struct({field.name: stored_type(field.type) for field in kind})
    if kind in (_EXACT, pa.int64()):
        return pa.int64()
    return kind if kind in (pa.bool_(), pa.float64()) else pa.string()


def as_array(values: list[Any], kind: pa.DataType) -> pa.Array:
    """`kind` is a stored type."""
    try:
        return pa.array(values, kind)
    except (pa.ArrowException, UnicodeError):
        return pa.array([_fitted(value, kind) for value in values], kind)


def _fitted(value: Any, kind: pa.DataType) -> Any:
    if value is None:
        return None
    if types.is_list(kind):
        return [_fitted(item, kind.value_type) for item in value]
    if types.is_struct(kind):
        return {field.name: _fitted(value.get(field.name), field.type) for field in kind}
    if kind != pa.string():
        return value
    # Text cut in the middle of an emoji holds half a surrogate pair, which is not UTF-8.
    return (value if isinstance(value, str) else as_json(value)).encode(errors="replace")
