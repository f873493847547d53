"""Prose from wiki text that another program extracted, where headings are lines like any other."""

import re

from sparklda.text.wikitext.dialect import Site, dialect_of, normalise_name

_LONGEST_HEADING_WORDS = 8
_LONGEST_UNSPACED_HEADING = 25
_UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u9fff]{2}")
_MARKDOWN_HEADING = re.compile(r"(#{1,6}) (.*)")
_MARKDOWN_BULLET = re.compile(r"^(?:[-*+>]|\d{1,3}\.) ")
_SECTION = "Section::::"
_SENTENCE_ENDS = (".", "!", "?", ":", ";", '"', "»", "”", "…", "।")


def extracted_prose(text: str, title: str, site: Site) -> str:
    """Without the title line and headings, and up to the first closing section, such as References."""
    closing_sections = dialect_of(site).dropped_sections
    lines = [line for line in map(str.strip, text.split("\n")) if line]
    if lines and lines[0].removesuffix(".") == title:
        del lines[0]
    paragraphs = lines[:1]
    for number, line in enumerate(lines[1:], 2):
        if not _is_heading(line, is_last=number == len(lines)):
            paragraphs.append(line)
        elif normalise_name(line.removeprefix(_SECTION).removesuffix(".")) in closing_sections:
            break
    return "\n".join(paragraphs)


def extracted_markdown(text: str, site: Site) -> str:
    """The same of Markdown with a paragraph a line, as FineWiki has it. Tables and short items go too."""
    closing_sections = dialect_of(site).dropped_sections
    paragraphs: list[str] = []
    dropped_level = 0
    for line in filter(None, map(str.strip, text.split("\n"))):
        if heading := _MARKDOWN_HEADING.match(line):
            if not 0 < dropped_level < len(heading[1]):
                is_closing = len(heading[1]) > 1 and normalise_name(heading[2]) in closing_sections
                dropped_level = len(heading[1]) if is_closing else 0
        elif not dropped_level and not line.startswith(("|", "```")):
            item = _MARKDOWN_BULLET.sub("", line)
            if item == line or not _is_heading(item, is_last=True):
                paragraphs.append(item)
    return "\n".join(paragraphs)


def _is_heading(line: str, *, is_last: bool) -> bool:
    if _UNSPACED.search(line):
        return len(line) <= _LONGEST_UNSPACED_HEADING and not line.endswith(("。", "！", "？"))
    n_words = len(line.split(maxsplit=_LONGEST_HEADING_WORDS))
    if line.endswith(_SENTENCE_ENDS):
        # WikiExtractor ends its headings with a full stop. Few paragraphs have three words or less.
        return line.startswith(_SECTION) or (n_words <= 3 and not is_last)
    return n_words <= _LONGEST_HEADING_WORDS
