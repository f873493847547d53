"""Replaces templates by their text, and keeps count of the unknown ones that leave holes in prose."""

import re
from collections import Counter

from sparklda.text.wikitext.call import Call
from sparklda.text.wikitext.dialect import Dialect, normalise_name
from sparklda.text.wikitext.guesses import guess_text, stands_for_words
from sparklda.text.wikitext.nesting import rewrite_nested

_DELIMITERS = re.compile(r"(\{\{[^{}]*+\}\}|\{\{(?!\{(?!\{))|\}\})")
_PARAMETER = re.compile(r"\{\{\{[^{}]*+\}\}\}")
_UNCLOSED = re.compile(r"\{\{(?:[^{}|\n]{0,200}+(?:\||(?=\n *+\|)))*+(?:[\w ]{1,30}+=)?")
_MAX_NAME_LENGTH = 100
# A format may repeat an argument, and nesting would then double the text at each level.
_MAX_GROWTH = 300

# An unknown template leaves a numbered hole: only later passes can tell whether it stood in prose.
# XML forbids the two characters that mark it.
HOLE = re.compile(r"\x01(\d+)\x02")
# A sum in today's money is computed by the wiki, and the remark around it says nothing without it.
_REMARK_ON_MISSING_SUM = re.compile(r"\([^()$£€]{0,40}+[$£€] ?\x01[^()]{0,60}+\)")


def without_hole_marks(text: str) -> str:
    return text.replace("\x01", "").replace("\x02", "")


class Expander:
    """Expands the templates of one page."""

    def __init__(self, dialect: Dialect, title: str) -> None:
        self.dropped: Counter[str] = Counter()
        self._dialect = dialect
        self._title = title
        self._holes: list[tuple[str, str]] = []  # The name as written, and the arguments.

    def expand(self, text: str) -> str:
        text = rewrite_nested(_PARAMETER.sub("", text), _DELIMITERS, "{{", "}}", self._render)
        return _UNCLOSED.sub("", text).replace("}}", "")

    def settle(self, paragraph: str) -> str:
        """Close the holes in a paragraph of prose, and count them."""
        if "\x01" not in paragraph and "\x02" not in paragraph:
            return paragraph
        self.dropped.update(normalise_name(self._holes[int(number)][0]) for number in HOLE.findall(paragraph))
        return without_hole_marks(HOLE.sub(self._filling, _REMARK_ON_MISSING_SUM.sub("", paragraph)))

    def _filling(self, hole: re.Match[str]) -> str:
        if not stands_for_words(hole):
            return ""
        name, arguments = self._holes[int(hole[1])]
        return guess_text(Call(name.strip(), HOLE.sub("", arguments), self._title, self._dialect.words))

    def _render(self, body: str) -> str:
        written_name, arguments = self._name_and_arguments(body)
        name = normalise_name(written_name)
        if not name or len(name) > _MAX_NAME_LENGTH or "\x01" in name:
            return ""
        if render := self._dialect.renderer(name):
            text = render(Call(written_name.strip(), arguments, self._title, self._dialect.words))
            return text if len(text) <= len(body) + _MAX_GROWTH else ""
        if body.count("\n") > 1:
            return ""  # Laid out over several lines, it is a box and not part of a sentence.
        self._holes.append((written_name, arguments))
        return f"\x01{len(self._holes) - 1}\x02"

    def _name_and_arguments(self, body: str) -> tuple[str, str]:
        name, _, arguments = body.partition("|")
        if ":" not in name:
            return name, arguments
        prefix, _, rest = body.partition(":")
        if normalise_name(prefix) in self._dialect.template_namespaces:
            name, _, arguments = rest.partition("|")
            return name, arguments
        return prefix, rest  # A parser function, such as {{formatnum:4200}}.
