"""Records that lie inside other JSON, and fields that are named by a path such as `fields.description`."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

from sparklda.sources.tables.columns import folded

Record = dict[str, Any]

# Where a piece of rich text has its characters, or its inner pieces.
_RICH_KEYS = ("plain_text", "text", "content", "children", "elements")


def records_in(whole: Record, text: str, id_: str | None, *, is_alone: bool) -> Iterator[Record]:
    """With the text and the id as fields of their own. `is_alone` says that the file is this one object."""
    if not is_alone and "." not in text + (id_ or ""):
        yield whole
    elif is_alone and (rows := _table_rows(whole, text)):
        yield from rows
    else:
        for record, rest in _unwrapped(whole, text, is_alone=is_alone):
            if id_:
                _lifted(record, id_.removeprefix(text.removesuffix(rest)), id_, is_moved=False)
            yield _lifted(record, rest, text, is_moved=True)


def _table_rows(whole: Record, text: str) -> list[Record] | None:
    """For a table in one object, by columns or by keys, in the ways that pandas writes it."""
    parts, is_column = whole.values(), _key_of(whole, text) is not None
    if all(isinstance(part, dict) for part in parts):
        if is_column:
            keys = dict.fromkeys(chain.from_iterable(parts))
            return [{name: column.get(key) for name, column in whole.items()} for key in keys]
        if len(whole) > 1 and all(_key_of(part, text) for part in parts):
            return [{"index": key} | row for key, row in whole.items()]
    if not all(isinstance(part, list) for part in parts):
        return None
    if is_column:
        is_even = len(set(map(len, parts))) == 1
        return [dict(zip(whole, row, strict=True)) for row in zip(*parts, strict=True)] if is_even else None
    names, rows = list(map(str, whole.get("columns", ()))), whole.get("data", ())
    is_split = len(set(names)) == len(names) and all(
        isinstance(row, list) and len(row) == len(names) for row in rows
    )
    return [dict(zip(names, row, strict=True)) for row in rows] if is_split else None


def _key_of(record: Record, name: str) -> str | None:
    if name in record:
        return name
    return next((key for key in record if folded(key) == folded(name)), None)


def _unwrapped(record: Record, path: str, *, is_alone: bool) -> Iterator[tuple[Record, str]]:
    """The records that the path leads to, each with what is left of the path.

    A path that passes through a list of objects makes each of them a record. In a file that is one
    object, the list need not be named.
    """
    steps = path.split(".")
    found = _list_on_path(record, steps) if len(steps) > 1 and _key_of(record, path) is None else None
    if found is None and is_alone and not _has(record, path):
        lists = [items for items in _lists(record) if any(_has(item, path) for item in items)]
        found = (lists[0], path) if len(lists) == 1 else None
    if found is None:
        yield record, path
        return
    items, rest = found
    around = {f"parent_{key}": value for key, value in record.items() if not isinstance(value, dict | list)}
    for item in items:
        yield from _unwrapped(item if is_alone else around | item, rest, is_alone=False)


def _lifted(record: Record, path: str, name: str, *, is_moved: bool) -> Record:
    """The record with the value at the path as a field of its own, under that name."""
    *above, last = path.split(".")
    if path == name and (not above or _key_of(record, path) is not None):
        return record
    holder = record
    if _key_of(record, path) is not None:
        last = path
    else:
        for step in above:
            inner = _get(holder, step)
            holder = inner if isinstance(inner, dict) else {}
    if (key := _key_of(holder, last)) is not None:
        record[name] = holder.pop(key) if is_moved else holder[key]
    return record


def field_paths(record: Record, prefix: str = "") -> Iterator[str]:
    """To show to a user who named none of them."""
    for key, value in record.items():
        inner = value[0] if isinstance(value, list) and value else value
        yield from (
            field_paths(inner, f"{prefix}{key}.") if isinstance(inner, dict) and inner else [prefix + key]
        )


def _get(record: Record, name: str) -> Any:
    key = _key_of(record, name)
    return None if key is None else record[key]


def _has(record: Record, path: str) -> bool:
    first, _, rest = path.partition(".")
    inner = _get(record, first) if rest else None
    return _key_of(record, path) is not None or (isinstance(inner, dict) and _has(inner, rest))


def _list_on_path(record: Record, steps: list[str]) -> tuple[list[Record], str] | None:
    value: Any = record
    for number, step in enumerate(steps[:-1], 1):
        value = _get(value, step) if isinstance(value, dict) else None
        if _holds_objects(value):
            return value, ".".join(steps[number:])
    return None


def _lists(record: Record) -> Iterator[list[Record]]:
    for value in record.values():
        if isinstance(value, dict):
            yield from _lists(value)
        elif _holds_objects(value):
            yield value


def _holds_objects(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(item, dict) for item in value)


def rich_text(value: Any) -> str | None:
    """The text of a list of pieces, or of a tree of them, as chats and editors store it; else None."""
    if isinstance(value, dict):
        return next((rich_text(value[key]) for key in _RICH_KEYS if value.get(key) is not None), None)
    if not isinstance(value, list):
        return value if isinstance(value, str) else None
    pieces = [text for text in map(rich_text, value) if text is not None]
    if value and not pieces and not all(isinstance(each, dict) and "type" in each for each in value):
        return None
    # Runs of one line bring their own spaces. Paragraphs, and words, do not.
    has_blocks = any(isinstance(each, dict) and ("content" in each or "children" in each) for each in value)
    are_runs = len(set(map(type, value))) > 1 or any(text != text.strip(" ") for text in pieces)
    return ("" if are_runs and not has_blocks else "\n").join(pieces)
