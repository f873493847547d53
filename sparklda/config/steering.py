"""Settings that steer training: a number of topics to be chosen, and topics to start from a few words."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from sparklda.config.rules import Rule, Section, integer, setting
from sparklda.config.toml import read_toml
from sparklda.errors import ConfigError

AUTO = "auto"
# Of what topics can add to the log likelihood of held-out words. It was set on planted corpora.
ENOUGH_GAIN = 0.97
MOST_GUIDES, MOST_GUIDE_WORDS, MOST_NAME_CHARACTERS = 200, 100, 200

# Each is a name, with its words or with a description.
Guides = tuple[tuple[str, tuple[str, ...] | str], ...]

_EXAMPLE = '"Interest rates" = ["inflation", "rates", "bank"]'
_COUNT = integer(2, 10_000)


def number_or_word(text: str) -> int | str:
    return int(text) if text.strip().lstrip("-+").isdecimal() else text


def _guides(given: Any) -> Guides:
    """From a file, a table, or what this has given before."""
    where = "guide"
    if isinstance(given, str | os.PathLike):
        where, given = os.fspath(given), read_toml(os.fspath(given))
    elif isinstance(given, tuple) and all(isinstance(each, tuple) and len(each) == 2 for each in given):
        given = dict(given)
    elif isinstance(given, tuple) and all(isinstance(each, str) for each in given):
        given = dict.fromkeys(given, "")
    if not (isinstance(given, Mapping) and 0 < len(given) <= MOST_GUIDES):
        raise ConfigError(f"{where} must have 1 to {MOST_GUIDES} entries such as {_EXAMPLE}")
    for name, words in given.items():
        if not (isinstance(name, str) and 0 < len(name.strip()) <= MOST_NAME_CHARACTERS):
            raise ConfigError(f"{where} has the name {name!r}; use 1 to {MOST_NAME_CHARACTERS} characters")
        is_list = isinstance(words, list | tuple | set) and all(isinstance(word, str) for word in words)
        if not (isinstance(words, str) or (is_list and len(words) <= MOST_GUIDE_WORDS)):
            raise ConfigError(
                f"in {where}, {name!r} is {words!r:.60}; "
                f"use a sentence, or up to {MOST_GUIDE_WORDS} words, as in {_EXAMPLE}"
            )
    return tuple(
        (" ".join(name.split()), words if isinstance(words, str) else tuple(sorted(set(words))) or "")
        for name, words in given.items()
    )


@dataclass(frozen=True, kw_only=True)
class SteeringConfig(Section):
    """`topics` is as it was given. The sections that need a number get their default in place of auto."""

    topics: int | str | None = setting(
        None,
        Rule(
            object, f"{_COUNT.allowed}, or auto", lambda k: k == AUTO or _COUNT.holds(k), number_or_word, "N"
        ),
        "number of topics, K, or auto to choose it (50)",
    )
    guide: Guides | None = setting(
        None, Rule(object, "a TOML file", metavar="FILE"), f"TOML that starts named topics, as in {_EXAMPLE}"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.guide is not None:
            object.__setattr__(self, "guide", _guides(self.guide))
