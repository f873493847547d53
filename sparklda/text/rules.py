"""Reads the rules under `data/`, from a folder or from a zip. Each version adds to the one before."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

# Raise it when a text would get other sentences or words. What is stored keeps the version that made it.
RULES_VERSION = 3

_DATA = files("sparklda.text") / "data"
_SERVES = {"no": "nb nn", "id": "ms", "hr": "bs sh", "ar": "arz", "zh": "yue wuu gan lzh"}
_SHARES_RULES = {other: code for code, others in _SERVES.items() for other in others.split()}


def read_rules(topic: str, language: str, version: int) -> list[dict[str, Any]]:
    """The tables on a topic, such as "sentences". Where they disagree, the later one wins."""
    code = _file_name(language)
    shared, own = _read(f"v1/{topic}.toml"), _read(f"v1/{code}/{topic}.toml")
    later = range(2, version + 1)
    for_all, for_it = (
        [_read(f"v{each}/{name}.toml").get(topic, {}) for each in later] for name in ("all", rules_code(code))
    )
    return [shared, *for_all, own, *for_it]


def languages_with_rules() -> list[str]:
    names = {
        file.name for version in range(2, RULES_VERSION + 1) for file in (_DATA / f"v{version}").iterdir()
    }
    return sorted(name.removesuffix(".toml") for name in names - {"all.toml"})


def rules_code(language: str) -> str:
    """The language whose rules serve this one: itself, or a larger neighbour."""
    return _SHARES_RULES.get(language, language)


def listed_words(tables: list[dict[str, Any]], key: str) -> list[str]:
    return [word for table in tables for word in table.get(key, "").split()]


def latest(tables: list[dict[str, Any]], key: str) -> Any:
    return next((table[key] for table in reversed(tables) if key in table), None)


def merged(tables: list[dict[str, Any]], key: str) -> dict[str, Any]:
    return {name: value for table in tables for name, value in table.get(key, {}).items()}


def first_stop_words(language: str) -> list[str]:
    """The lists of version 1, which has English, French and Spanish."""
    path = _DATA / "v1" / _file_name(language) / "stop_words.txt"
    return path.read_text("utf-8").split() if path.is_file() else []


def _file_name(language: str) -> str:
    code = re.split(r"[^a-z]", language.lower())[0]
    return {"simple": "en", "": "unknown", "all": "unknown"}.get(code, code)


@cache
def _read(name: str) -> dict[str, Any]:
    path = _DATA.joinpath(*name.split("/"))
    return tomllib.loads(path.read_text("utf-8")) if path.is_file() else {}
