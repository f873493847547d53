"""The page's line structure: sections, tables, lists and paragraphs."""

import re
from collections.abc import Iterator
from itertools import pairwise

from sparklda.text.wikitext.dialect import Dialect, normalise_name
from sparklda.text.wikitext.templates import HOLE, Expander

_HEADING = re.compile(r"\n(={1,6})([^\n]*=)[ \t]*+(?:\{\{[^{}\n]*+\}\}[ \t]*+)?(?=\n)")
_HEADING_MARKUP = re.compile(r"<[^<>]*+>|\x01\d++\x02|[\[\]]")
_ROW = re.compile(r"\n[ \t]*+[|!][^\n]*+")
_LIST_ITEM = re.compile(r"\n[*#:;][^\n]*+")
_TABLE_EDGE = re.compile(r"\n(?:[ \t:]|\x01\d++\x02)*+(?:(\{\|)|\|\})|<(?i:(table)|/table)\b[^<>]*+>")
_SENTENCE_END = re.compile(r"[.!?…:。।][\s\"'»”’)\]]*$")
_ANY_SENTENCE_END = re.compile(r"[.!?…:。।！？؟۔॥][\s\"'»”’)\]」』）]*$")
_BOLD_LINE = re.compile(r"'''[^']++'''+ ?:?")
_BOOK_NUMBER = re.compile(r"ISBN:? ?\d")
# Python does not count the vowel signs of Indic scripts and Thai as letters.
_ANY_WORD = re.compile(r"[\u3040-\u9fff]{3}|[\u0e00-\u0eff]{6}|[\u0900-\u0dff]{2,}|[^\W\d_]{3,}")
_UNSPACED_WORD = re.compile(r"[\u3040-\u9fff]{2}")
# Shorter items are mostly names, titles and dates; one this long is a paragraph with a bullet.
_MIN_LIST_ITEM_WORDS = 20
# Indented lines are quotations and definitions, or else formulas, which have few real words.
_MIN_INDENTED_WORDS = 2


def drop_sections(text: str, dialect: Dialect, expander: Expander) -> str:
    """Remove every heading, and the sections (with their subsections) that list sources and links."""
    lead, *pieces = _HEADING.split(f"\n{text}\n")
    kept = [lead]
    enclosing: list[tuple[int, str]] = []
    for marks, heading, body in zip(pieces[0::3], pieces[1::3], pieces[2::3], strict=True):
        heading = _HEADING_MARKUP.sub("", expander.expand(heading) if "{{" in heading else heading)
        enclosing = [(level, name) for level, name in enclosing if level < len(marks)]
        enclosing.append((len(marks), normalise_name(heading.strip("=': \t"))))
        names = {name for _, name in enclosing}
        if names.isdisjoint(dialect.dropped_sections):
            kept.append(
                body if names.isdisjoint(dialect.source_list_sections) else _LIST_ITEM.sub("\n", body)
            )
    return "\n\n".join(kept)


def drop_tables(text: str) -> str:
    """Remove wiki and HTML tables. One that is never closed loses only its rows, in `split_paragraphs`."""
    kept: list[str] = []
    starts: list[int] = []
    position = 0
    for edge in _TABLE_EDGE.finditer(text):
        kept.append(text[position : edge.start()])
        position = edge.end()
        if edge.lastindex:
            starts.append(len(kept))
            kept.append("\n|")
        elif starts:
            start = starts.pop()
            kept[start:] = ["\n\n" if starts else _prose_between_tables("".join(kept[start:]))]
        else:
            kept.append("\n\n")
    kept.append(text[position:])
    return "".join(kept)


def _prose_between_tables(table: str) -> str:
    """What looks like one table is two, if a template closes the first and another opens the second."""
    gaps = (gap.strip() for gap in _ROW.split(table)) if "\x02\n" in table else ()
    prose = [gap for gap in gaps if HOLE.fullmatch(gap.partition("\n")[0].strip()) and gap.endswith("\x02")]
    return "\n\n".join(["", *prose, ""]) if prose else "\n\n"


def split_paragraphs(text: str) -> Iterator[str]:
    """Paragraphs, whose lines are joined as MediaWiki joins them, and list items that read as prose."""
    lines: list[str] = []
    for line, following in pairwise([*text.split("\n"), "", ""]):
        visible = HOLE.sub("", line) if "\x01" in line else line
        if visible.startswith(" ") and _is_space_left_over(visible, following):
            visible = visible.lstrip()
        if _is_running_text(visible):
            lines.append(line)
            continue
        if lines:
            yield " ".join(lines)
            lines = []
        if _is_prose_item(visible.strip()):
            yield line.lstrip("*#:; \t")


def _is_space_left_over(line: str, following: str) -> bool:
    """A dropped picture or template can leave a space before prose, which then looks preformatted."""
    runs_on = following[:1].isalpha() and len(_ANY_WORD.findall(line)) > _MIN_INDENTED_WORDS
    return runs_on or _ANY_SENTENCE_END.search(line[-8:]) is not None


def _is_running_text(line: str) -> bool:
    text = line.strip()
    if not text or text[0] in "*#:;|!" or text.startswith(("----", "==", "{|")):
        return False
    if line[0] == " ":  # Preformatted: code or a diagram, unless the space is a slip.
        return _ends_sentence(text)
    return not _BOLD_LINE.fullmatch(text) or _ends_sentence(text.rstrip(": "))


def _is_prose_item(line: str) -> bool:
    if not line or line[0] not in "*#:;" or _BOOK_NUMBER.search(line):
        return False
    item = line.lstrip("*#:; \t")
    if item.startswith(("|", "{|")):
        return False
    if line.startswith(":") and "*" not in line[:4]:
        return len(_ANY_WORD.findall(item)) >= _MIN_INDENTED_WORDS
    if not _ANY_SENTENCE_END.search(item[-8:]):
        return False
    n_unspaced = len(_UNSPACED_WORD.findall(item))
    return item.count(" ") + 1 + n_unspaced >= _MIN_LIST_ITEM_WORDS


def _ends_sentence(text: str) -> bool:
    return _SENTENCE_END.search(text[-8:]) is not None
