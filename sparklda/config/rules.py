"""What a setting may hold. One declaration serves the check, the message, the flag and its help."""

import codecs
import math
import re
from collections.abc import Callable, Set
from dataclasses import dataclass, field, fields
from typing import Any

from sparklda.errors import ConfigError


@dataclass(frozen=True)
class Rule:
    """One of the kind `object` takes several types, and says how its flag is to be read and shown."""

    kind: type
    allowed: str
    accepts: Callable[[Any], object] = lambda _: True
    from_flag: Callable[[str], Any] = str
    metavar: str = ""
    is_repeatable: bool = False

    def holds(self, value: Any) -> bool:
        kinds = (int, float) if self.kind is float else (self.kind,)
        return (self.kind is object or type(value) in kinds) and bool(self.accepts(value))


def integer(least: int, most: int = 2**62) -> Rule:
    allowed = f"an integer of {least} or more" if most == 2**62 else f"an integer from {least} to {most}"
    return Rule(int, allowed, lambda value: least <= value <= most)


def one_of(*choices: str) -> Rule:
    return Rule(str, "one of " + ", ".join(choices), lambda value: value in choices)


def matching(pattern: str, allowed: str) -> Rule:
    return Rule(str, allowed, re.compile(pattern).fullmatch)


def _is_text_encoding(name: str) -> bool:
    try:
        return isinstance(b"".decode(codecs.lookup(name).name), str) and bool("a".encode(name))
    except (LookupError, ValueError):
        return False


SEED = integer(0, 2**31 - 1)
SWITCH = Rule(bool, "true or false")
TEXT = Rule(str, "a text that is not empty", str.strip)
ENCODING = Rule(str, "an encoding such as utf-8, utf-16 or cp1252", _is_text_encoding)
WORDS = Rule(tuple, "a list of words", lambda words: all(isinstance(word, str) for word in words))
PROPERTIES = Rule(dict, "a table of Spark properties")
SHARE = Rule(float, "a number above 0 and at most 1, such as 0.3", lambda value: 0 < value <= 1)
HELD_OUT = Rule(float, "a number from 0 to below 1, such as 0.1", lambda value: 0 <= value < 1)
PRIOR = Rule(
    float, "a number from 0.000001 to 1000", lambda value: math.isfinite(value) and 1e-6 <= value <= 1e3
)


def setting(default: Any, rule: Rule, about: str) -> Any:
    return field(default_factory=lambda: default, metadata={"rule": rule, "about": about})


def _plain(value: Any) -> Any:
    """Python's own value for one of NumPy or pandas, and a tuple for any collection of words."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, Set):
        return tuple(sorted(value, key=str))
    return tuple(value) if isinstance(value, list) else value


@dataclass(frozen=True, kw_only=True)
class Section:
    """Settings that one stage depends on. None leaves a setting to be worked out from the data."""

    def __post_init__(self) -> None:
        for each in fields(self):
            value, rule = _plain(getattr(self, each.name)), each.metadata["rule"]
            if value is None:
                continue
            if not rule.holds(value):
                raise ConfigError(f"{each.name} is {value!r}; use {rule.allowed}")
            # So that 1 and 1.0 give one fingerprint.
            object.__setattr__(self, each.name, value if rule.kind is object else rule.kind(value))
