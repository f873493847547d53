"""The common headings in data/headings, such as "Space exploration", and the words that are signs of them."""

import tomllib
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from sparklda.analysis.naming.automatic import listed_in


class Heading(NamedTuple):
    """`company` is the `signs`, and the words that go with all of its field.

    A field is a heading too, whose signs are those words. `short` is what it is called beside other fields.
    """

    text: str
    field: str
    short: str
    signs: frozenset[str]
    company: frozenset[str]
    # The first sign, which is the heading's own word or the usual one for it.
    usual_word: str

    @property
    def is_field(self) -> bool:
        return self.text == self.field


@cache
def listed_headings(language: str) -> list[Heading]:
    """A language without a list has none."""
    file = files("sparklda.analysis.naming") / "data" / "headings" / f"{language}.toml"
    fields = tomllib.loads(file.read_text("utf-8")) if file.is_file() else {}
    endings, headings = ["", *fields.pop("endings", "").split()], []

    def forms(words: str) -> frozenset[str]:
        return frozenset(
            (word.removesuffix("y") if ending == "ies" else word) + ending
            for word in words.split()
            for ending in endings
        )

    for field, table in fields.items():
        short, shared = table.pop("short", field), table.pop("words")
        for text, own in table.items():
            headings.append(Heading(text, field, short, forms(own), forms(f"{own} {shared}"), own.split()[0]))
        everything = forms(" ".join([shared, *table.values()]))
        headings.append(Heading(field, field, short, forms(shared), everything, shared.split()[0]))
    return headings


def is_borne_out(name: str, words: Iterable[str], language: str) -> bool:
    """Whether the name is a listed heading, or a list of them, each with a sign among these words."""
    known = set(words)
    signed = [
        each for each in listed_headings(language) if known & (each.company if each.is_field else each.signs)
    ]
    texts = {text.casefold() for each in signed for text in (each.text, each.short)}
    return name.casefold() in texts or texts.issuperset(listed_in(name.casefold(), language))
