"""A user's columns in the types that Arrow, Parquet and Spark all hold alike."""

import json
import uuid
from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import types

_WIDER = {
    pa.uint8(): pa.int16(),
    pa.uint16(): pa.int32(),
    pa.uint32(): pa.int64(),
    pa.uint64(): pa.decimal128(20),
    pa.float16(): pa.float32(),
    pa.date64(): pa.date32(),
    pa.large_binary(): pa.binary(),
    pa.binary_view(): pa.binary(),
}
_AS_THEY_ARE = (
    *(types.is_signed_integer, types.is_floating, types.is_boolean),
    *(types.is_decimal128, types.is_date32, types.is_binary),
)


def storable(kind: pa.DataType) -> pa.DataType:
    """Whatever Spark has no type for becomes text."""
    if isinstance(kind, pa.BaseExtensionType):
        return pa.string() if kind == pa.uuid() else storable(kind.storage_type)
    if types.is_dictionary(kind):
        return storable(kind.value_type)
    if types.is_timestamp(kind):
        return pa.timestamp("us", kind.tz and "UTC")
    if types.is_nested(kind):
        return _storable_nested(kind)
    if types.is_fixed_size_binary(kind):
        return pa.binary()
    kind = _WIDER.get(kind, kind)
    return kind if any(is_kind(kind) for is_kind in _AS_THEY_ARE) else pa.string()


def _storable_nested(kind: pa.DataType) -> pa.DataType:
    if types.is_map(kind):
        given = [kind.key_type, kind.item_type]
    else:
        given = [kind.field(number).type for number in range(kind.num_fields)]
    inner = list(map(storable, given))
    if any(types.is_nested(old) and not types.is_nested(new) for old, new in zip(given, inner, strict=True)):
        return pa.string()
    if types.is_map(kind):
        return pa.map_(*inner)
    if types.is_struct(kind):
        names = [field.name for field in kind]
        return pa.struct(zip(names, inner, strict=True)) if are_distinct(names) else pa.string()
    return pa.string() if types.is_union(kind) else pa.list_(inner[0])


def are_distinct(field_names: list[str]) -> bool:
    """To Spark, which ignores letter case and takes no struct without fields."""
    return 0 < len(field_names) == len({name.lower() for name in field_names})


def common_type(kinds: Iterable[pa.DataType]) -> pa.DataType:
    """For a column that several files have. Where they disagree, it becomes text."""
    distinct = set(kinds)
    if len(distinct) == 1:
        return distinct.pop()
    if all(map(types.is_integer, distinct)):
        return pa.int64()
    is_numeric = all(types.is_integer(kind) or types.is_floating(kind) for kind in distinct)
    return pa.float64() if is_numeric else pa.string()


def as_type(values: pa.Array, kind: pa.DataType) -> pa.Array:
    if types.is_dictionary(values.type):
        values = values.dictionary_decode()
    if kind == pa.string():
        return as_text(values)
    if types.is_nested(kind) and kind != values.type:
        try:
            return pc.cast(values, options=pc.CastOptions(kind, allow_time_truncate=True))
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
            return pa.array([_as_stored(each, kind) for each in values.to_pylist()], kind)
    # Spark keeps microseconds, and pandas writes nanoseconds.
    return pc.cast(values, options=pc.CastOptions(kind, allow_time_truncate=True))


def _as_stored(value: Any, kind: pa.DataType) -> Any:
    """For nested values that Arrow cannot cast, such as a list of UUIDs."""
    if value is None:
        return None
    if types.is_map(kind):
        return [(_as_stored(key, kind.key_type), _as_stored(item, kind.item_type)) for key, item in value]
    if types.is_struct(kind):
        return {field.name: _as_stored(value[field.name], field.type) for field in kind}
    if types.is_list(kind):
        return [_as_stored(item, kind.value_type) for item in value]
    return str(value) if kind == pa.string() else value


def from_stored(stored: pa.Array, kind: pa.DataType) -> pa.Array:
    """The reverse of `as_type`."""
    if stored.null_count == len(stored):
        return pa.nulls(len(stored), kind)
    if types.is_dictionary(kind):
        return from_stored(stored, kind.value_type).dictionary_encode().cast(kind)
    if stored.type == pa.string():
        if kind == pa.uuid():
            return pa.array([each and uuid.UUID(each).bytes for each in stored.to_pylist()], kind)
        if types.is_duration(kind):
            stored = stored.cast(pa.int64())
        elif types.is_time(kind):
            stored = pc.binary_join_element_wise("1970-01-01", stored, " ").cast(pa.timestamp(kind.unit))
    return stored.cast(kind)


def as_text(values: pa.Array) -> pa.Array:
    """Nested values become JSON. A time has a fraction of a second only where there is one."""
    kind = values.type
    if kind == pa.uuid():
        return _with_nulls(list(map(str, values.to_pylist())), values)
    if types.is_nested(kind):
        return _with_nulls(list(map(as_json, values.to_pylist())), values)
    if kind == pa.float64():
        return _with_nulls(list(map(repr, values.to_pylist())), values)
    text = values.cast(pa.string())
    if types.is_timestamp(kind) or types.is_time(kind):
        return pc.replace_substring_regex(text, r"(?:(\.\d*[1-9])0*|\.0+)(Z|[-+]\d{4})?$", r"\1\2")
    return text


def _with_nulls(texts: list[str], values: pa.Array) -> pa.Array:
    return pc.if_else(values.is_null(), None, pa.array(texts, pa.string()))


def as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=str)


def leaves(steps: list[str], kind: pa.DataType) -> Iterator[tuple[list[str], pa.DataType]]:
    """The steps to each field within structs, and its type."""
    if not pa.types.is_struct(kind):
        yield steps, kind
        return
    for field in kind:
        yield from leaves([*steps, field.name], field.type)
