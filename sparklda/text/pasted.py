"""Text as people paste it, in a cell or a file: HTML, e-mail, and lines broken to fit a page."""

import re
from functools import partial
from operator import add

from sparklda.text.light_markup import without_light_markup
from sparklda.text.markup import without_markup
from sparklda.text.paragraphs import plain_paragraphs

# "> 5 items" is a comparison, unless other lines are quoted too.
_QUOTED_LINE = re.compile(r"\n {0,3}>(?! ?[\d=])")
_BLANK_LINE = re.compile(r"\n[^\S\n]*+\n")
_QUOTE_MARKS = re.compile(r"(?: {0,3}>)++ ?")
# A line that breaks off in mid-sentence, or in mid-word. Chinese and Japanese show neither.
_BROKEN_LINE = re.compile(
    r"\n(?:(?<=[^\n]{19}[^.!?:\n]\n)|(?<=\w-\n))[ \t]*+[^\W\d_A-ZА-Я\u3040-\u9fff]"
    r"|\n(?<=[^\n]{30}(?:[^\n][a-z],| of| to| in|the|and| by)\n)[^\n]"
)
_UNSPACED = re.compile("[\u3040-\u9fff、，]")
_BROKEN_UNSPACED_LINE = re.compile(r"\n(?<=[^\n]{19}[\u3040-\u9fff、，]\n)(?=[\u3001-\u9fff，！？])")
# Longer lines are paragraphs. Latin letters are half as wide, so full lines differ in length.
_WIDEST_UNSPACED_LINE, _FULL_SHARE = 80, 0.7
# Elsewhere few words have a hyphen of their own, and the dictionary would take seconds to load.
_OFTEN_HYPHENATED = ("en", "fr", "pt")
# Every misread character of UTF-8 starts so. Looking for it is much faster than ftfy's own search.
# This is [Â-ð][\x80-\xbfŒ-™] in UTF-8, where it starts with one byte, which Python finds quickly.
_MAY_BE_MISREAD = re.compile(rb"\xc3[\x82-\xb0](?:\xc2|\xc5[\x92-\xbf]|[\xc6-\xe1]|\xe2[\x80-\x84])")


def cell_prose(cell: str, language: str) -> str:
    """A paragraph a line. Most cells need nothing, and a few quick searches tell."""
    text = without_light_markup(without_markup(_repaired(cell)))
    lines = text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
    if not lines.isascii() and _BROKEN_UNSPACED_LINE.search(lines):
        text = lines = _rejoined(lines)
    is_quoted = ">" in lines and _QUOTED_LINE.search("\n" + lines)
    return _unwrapped(lines, language) if is_quoted or _BROKEN_LINE.search(lines) else text


def file_prose(content: str, language: str) -> str:
    """As a cell, but also without blank lines and rules, since this is what is stored of a file."""
    prose = cell_prose(content, language)
    return _unwrapped(prose, language) if prose is content else prose


def lines_in(text: str) -> list[str]:
    return list(filter(None, map(str.strip, text.split("\n"))))


def paragraphs_in(text: str, language: str) -> list[str]:
    """Blank lines part them. In a text without any, the ends of lines that were not wrapped do."""
    plain = without_markup(text)
    blocks = list(filter(str.strip, _BLANK_LINE.split(plain)))
    return list(map(str.strip, blocks)) if len(blocks) > 1 else lines_in(cell_prose(text, language))


def _repaired(text: str) -> str:
    """Without a terminal's colours, Excel's code for a line end, and misread UTF-8 such as "cafÃ©"."""
    if "\x1b" in text or (not text.isascii() and _MAY_BE_MISREAD.search(text.encode(errors="replace"))):
        import ftfy

        # A text is mended whole or not at all, since a part of a sound one can look misread.
        text = ftfy.fixes.remove_terminal_escapes(ftfy.fix_encoding(text, decode_inconsistent_utf8=False))
    return text.replace("_x000D_", "\r")


def _unwrapped(text: str, language: str) -> str:
    """Plain text without its hard wrapping and its quotation marks."""
    if _QUOTED_LINE.search("\n" + text):
        text = _unquoted(text)
    return plain_paragraphs(text, partial(_is_one_word, language))


def _rejoined(text: str) -> str:
    """Chinese and Japanese are wrapped at any character, and joined without a space."""
    lines = text.split("\n")
    width = max(map(len, lines))
    if width > _WIDEST_UNSPACED_LINE:
        return text
    ends = ("" if len(line) > _FULL_SHARE * width and _UNSPACED.match(line[-1]) else "\n" for line in lines)
    return "".join(map(add, lines, ends)).removesuffix("\n")


def _unquoted(text: str) -> str:
    """A blank line parts the lines of one writer from those of the next."""
    lines, depth = [], 0
    for line in text.splitlines():
        marks = _QUOTE_MARKS.match(line) if ">" in line else None
        if depth != (depth := marks[0].count(">") if marks else 0):
            lines.append("")
        lines.append(line[marks.end() :] if marks else line)
    return "\n".join(lines)


def _is_one_word(language: str, head: str, tail: str) -> bool:
    """True where a line's last hyphen broke a word (environ-mental), false where it belongs (long-term)."""
    if language not in _OFTEN_HYPHENATED:
        return True
    from simplemma import is_known

    if not (is_known(head, language) and is_known(tail, language)):
        return True
    return is_known(head + tail, language) and not is_known(f"{head}-{tail}", language)
