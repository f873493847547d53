"""Settings of reading the input."""

from dataclasses import dataclass

from sparklda.config import rules
from sparklda.config.rules import Rule, Section, integer, matching, one_of, setting

_LANGUAGE = matching(r"[A-Za-z]{2,3}([-_][A-Za-z0-9]+)*", "a language code such as en, fr or es")
_QUOTES = one_of("auto", "double", "backslash", "loose", "none")


def _are_names(value: object) -> bool:
    names = value if isinstance(value, tuple) else (value,)
    return bool(names) and all(map(rules.TEXT.holds, names))


_COLUMNS = Rule(object, "a column's name, or a list of names", _are_names, metavar="NAME", is_repeatable=True)


@dataclass(frozen=True, kw_only=True)
class InputConfig(Section):
    language: str | None = setting(
        None, _LANGUAGE, "language; by default the dump's, the column's or the text's"
    )
    only_language: bool = setting(False, rules.SWITCH, "skip texts that are found to be in another language")
    text_column: str | tuple[str, ...] | None = setting(
        None, _COLUMNS, "column that holds the text; by default text. Several make one document"
    )
    split: str | None = setting(None, one_of("lines", "paragraphs"), "make several documents of each text")
    id_column: str | None = setting(None, rules.TEXT, "column that holds the id, or none; by default id")
    encoding: str = setting("utf-8", rules.ENCODING, "encoding of CSV, JSON and text files")
    quotes: str = setting("auto", _QUOTES, "how a CSV or TSV file writes a quote inside a cell")
    sheet: str | None = setting(None, rules.TEXT, "sheet of a workbook; by default the one with the text")
    min_words: int = setting(0, integer(0, 10**6), "skip articles with fewer words")
    sample: int | None = setting(None, integer(1, 2**31 - 1), "keep this many articles, drawn at random")
    sample_seed: int = setting(0, rules.SEED, "seed of that sample")
    allow_truncated: bool = setting(False, rules.SWITCH, "take the whole pages of a cut-off dump")

    def __post_init__(self) -> None:
        super().__post_init__()
        if isinstance(self.text_column, tuple):
            # So that one column has one fingerprint, however it is given.
            names = tuple(dict.fromkeys(self.text_column))
            object.__setattr__(self, "text_column", names if names[1:] else names[0])

    @property
    def text_columns(self) -> tuple[str, ...]:
        return self.text_column if isinstance(self.text_column, tuple) else (self.text_column or "text",)

    @property
    def main_text(self) -> str:
        """The column that tells a table's header, and whose cells come first in a document."""
        return self.text_columns[0]
