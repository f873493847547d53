"""Texts that only say that there is no text, such as <Media omitted>."""

import re
from functools import cache

from sparklda.text.rules import read_rules

_LONGEST = 80
# Messengers put marks of direction before theirs.
_AROUND = " \t\n.*_\u200e\u200f"


def is_placeholder(text: str, version: int) -> bool:
    return len(text) <= _LONGEST and _pattern(version).fullmatch(text.strip(_AROUND)) is not None


@cache
def _pattern(version: int) -> re.Pattern[str]:
    listed = [each for table in read_rules("words", "", version) for each in table.get("placeholders", [])]
    return re.compile("|".join(listed) or "(?!)", re.IGNORECASE)
