"""The lists in data/words.toml. A language without them is named and judged by statistics alone."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Literal

WordList = Literal[
    "general",
    "greetings",
    "fields",
    "vague",
    "indefinite",
    "states",
    "connecting",
    "before_nouns",
    "before_others",
    "and",
    "plural_endings",
    "leaning",
    "particles",
]


@cache
def word_list(name: WordList, language: str) -> frozenset[str]:
    """Greetings are general words too."""
    own = frozenset(_lists()[name].get(language, "").split())
    return own | word_list("greetings", language) if name == "general" else own


@cache
def _lists() -> dict[str, dict[str, str]]:
    return tomllib.loads((files("sparklda.analysis.naming") / "data" / "words.toml").read_text("utf-8"))
