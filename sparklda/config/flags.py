"""From stored settings back to the flags that give them."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, fields
from typing import Any

from sparklda.config.rules import Section


def as_flags(section: type[Section], values: Mapping[str, Any]) -> Iterator[str]:
    """For the section's settings that differ from their defaults."""
    repeatable = {each.name for each in fields(section) if each.metadata["rule"].is_repeatable}
    for key, default in asdict(section()).items():
        value = values.get(key, default)
        value, flag = tuple(value) if isinstance(value, list) else value, key.replace("_", "-")
        if value == default:
            continue
        if isinstance(value, bool):
            yield f"--{flag}" if value else f"--no-{flag}"
        elif key in repeatable and isinstance(value, tuple):
            yield from (word for each in value for word in (f"--{flag}", each))
        else:
            yield from (f"--{flag}", ",".join(value) if isinstance(value, tuple) else str(value))
