"""Find the text, the id and the other known columns among a table's own, in any letter case."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from sparklda.config import InputConfig
from sparklda.errors import InputError
from sparklda.sources.records import INTERNAL, REASON, VERSION

KNOWN = ("id", "title", "language", "text", "url", "revision")


class MissingColumnError(InputError):
    """A table has no column of the text's or the id's name."""


class NamedRow(dict[str, Any]):
    """A record's values, with the pairs that `record_names` gave for its table, and the header's cells."""

    def __init__(
        self,
        values: Mapping[str, Any],
        pairs: list[tuple[str, str]],
        headings: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(values)
        self.pairs, self.headings = pairs, headings


def folded(name: str) -> str:
    return " ".join(name.split()).casefold()


def named_id(config: InputConfig) -> str | None:
    """The column that must hold the ids. "none" asks for ids that are made from the text."""
    return None if config.id_column == "none" else config.id_column


def record_names(names: Sequence[str], config: InputConfig, where: str) -> list[tuple[str, str]]:
    """Pairs of a record's column and the table's column that fills it.

    A chosen id column also stays under its own name, to join on. A column whose name is taken by a
    chosen one is kept as original_text or original_id.
    """
    uses = Counter(map(folded, names))
    if twice := next((name for name in names if uses[folded(name)] > 1), None):
        raise InputError(f"{where} has two columns named {twice!r}; rename one")
    by_folded = {folded(name): name for name in names}
    wanted = {name: name for name in KNOWN} | {
        "text": config.main_text,
        "id": config.id_column or "id",
    }
    for role in ("text", "id") if named_id(config) else ("text",):
        if folded(wanted[role]) not in by_folded:
            raise missing_column(where, role, wanted[role], names)
    sources = {role: by_folded[folded(name)] for role, name in wanted.items() if folded(name) in by_folded}
    pairs = list(sources.items())
    for name in names:
        if name in INTERNAL:
            continue  # The table is the articles of a workspace.
        if folded(name) not in (*KNOWN, REASON, VERSION, *INTERNAL) and name != sources["text"]:
            pairs.append((name.strip(), name))
        elif name not in sources.values():
            pairs.append((free_name(folded(name), [*names, *dict(pairs)], "original_"), name))
    return sorted(pairs, key=lambda pair: names.index(pair[1]))


def distinct_names(names: Sequence[str]) -> list[str]:
    """Labels, Labels and labels become Labels, Labels_2 and labels_3."""
    given, uses, distinct = set(map(folded, names)), Counter[str](), []
    for name in names:
        key = folded(name)
        uses[key] += 1
        while uses[key] > 1 and f"{key}_{uses[key]}" in given:
            uses[key] += 1
        distinct.append(name if uses[key] == 1 else f"{name.strip()}_{uses[key]}")
    return distinct


def missing_column(where: str, role: str, wanted: str, names: Sequence[str]) -> InputError:
    shown = ", ".join(name[:40] for name in names[:20])
    return MissingColumnError(
        f"{where} has no column {wanted!r}, only: {shown}; name one with --{role}-column"
    )


def find_column(names: Sequence[str], wanted: str, flag: str = "--by") -> str:
    found = next((name for name in names if folded(name) == folded(wanted)), None)
    if found is None:
        shown = [name for name in names if name not in INTERNAL][:30]
        raise InputError(f"there is no column {wanted!r} for {flag}, only: {', '.join(shown)}")
    return found


def free_name(name: str, taken: Iterable[str], prefix: str = "sparklda_") -> str:
    """For a column that we add to a user's own."""
    names = set(map(folded, taken))
    while folded(name) in names:
        name = prefix + name
    return name
