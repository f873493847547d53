"""The lists in data/words.toml. A language without them is named and judged by statistics alone."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Literal


@cache
def word_list(name: Literal["general", "connecting", "articles"], language: str) -> frozenset[str]:
    lists = tomllib.loads((files("sparklda.analysis.naming") / "data" / "words.toml").read_text("utf-8"))
    return frozenset(lists[name].get(language, "").split())
