"""Plain text and Markdown files as a paragraph a line."""

import html
import re
from collections.abc import Callable, Iterator
from functools import cache
from itertools import groupby, pairwise
from statistics import median_low
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

# Whether the two halves around a hyphen at a line's end are one word.
WordTest = Callable[[str, str], bool]

_BULLET = re.compile(r"\s*+(?:[-*+•‣◦–]|\(?\d{1,2}[.)]|\(?[a-z]\))\s")
_STOP = re.compile(r"[.!?…:][\s\"'»”’)\]]*$")
_RULE = re.compile(r"\s*+(?:[-=_*~] ?){3,}+\s*+")
_HYPHENS = "-\u00ad\u2010"
_WORD = re.compile(r"[^\W\d_]{2,40}")
_WORD_AND_HYPHEN = re.compile(r"([^\W\d_]{2,}).$")
# Some tools even out their lines instead of filling each, so a full line may fall this far short.
_FULL_SHARE = 0.85
# Longer lines are taken for whole paragraphs, unless many of them break off in mid-sentence.
_MAX_USUAL_WIDTH = 160
_MIN_BROKEN_SHARE = 0.2
_MIN_UNPUNCTUATED_WIDTH = 40

_FRONT_MATTER = re.compile(
    r"(---|\+\+\+)[ \t]*\n(?=\s*+(?:#|\[|[\w\"'-][\w\"' .-]*+[:=]))(?:.*\n)*?(?:\1|\.\.\.)[ \t]*$", re.M
)
_ADDRESS = re.compile(r"https?://\S*[^\s.,;:!?)]")
_FOOTNOTE_MARK = re.compile(r"\[\^[\w-]{1,40}\]:?")
_HTML_TAG = re.compile(r"<[^<>]*+>")
_HTML_WITHOUT_PROSE = re.compile(r"\s*+<(?:!|\?|(?:script|style|pre|table|h[1-6])\b)", re.IGNORECASE)


def plain_paragraphs(text: str, is_one_word: WordTest) -> str:
    """Undo hard wrapping, at any width. Lines that were not wrapped, such as a list's, stay apart."""
    lines = [line.rstrip() for line in text.removeprefix("\ufeff").splitlines()]
    blocks = [list(block) for has_text, block in groupby(lines, key=_has_text) if has_text]
    widths = [_wrap_width(block) for block in blocks]
    # A short block may show no sign of wrapping by itself, as when its one break follows "Dr.".
    usual_width = median_low([width for width in widths if width] or [0])
    paragraphs = (
        paragraph
        for block, width in zip(blocks, widths, strict=True)
        for paragraph in _unwrap(block, width or _width_if_it_fits(block, usual_width), is_one_word)
    )
    return "\n".join(map(" ".join, map(str.split, paragraphs)))


def _has_text(line: str) -> bool:
    return bool(line) and (line[-1] not in "-=_*~" or not _RULE.fullmatch(line))


def _wrap_width(block: list[str]) -> int:
    """The width at which these lines were wrapped, or 0 if they were not."""
    if len(block) == 1:
        return 0
    breaks = [
        (line, after)
        for line, after in pairwise(block)
        if not _ends_in_stop(line) and not _BULLET.match(after)
    ]
    if not breaks:
        return 0
    # A line of one long word, such as an address, may overrun the width.
    lengths = sorted(len(line) for line in block if " " in line.lstrip()) or [0]
    width = lengths[len(lengths) * 95 // 100]
    if width > _MAX_USUAL_WIDTH and len(breaks) < len(block) * _MIN_BROKEN_SHARE:
        return 0
    full_share = sum(_is_full(line, after, width) for line, after in breaks) / len(breaks)
    runs_on = any(after.lstrip()[0].islower() or line[-1] == "," for line, after in breaks)
    if any(map(_ends_in_stop, block[1:])):
        is_wrapped = full_share > 0.5 and (runs_on or full_share == 1)
    else:
        is_wrapped = full_share == 1 and runs_on and width >= _MIN_UNPUNCTUATED_WIDTH
    return width if is_wrapped else 0


def _width_if_it_fits(block: list[str], width: int) -> int:
    return width if max(map(len, block)) * _FULL_SHARE <= width else 0


def _ends_in_stop(line: str) -> bool:
    return not line[-1].isalnum() and _STOP.search(line[-8:]) is not None


def _is_full(line: str, after: str, width: int) -> bool:
    """Whether the next line's first word was moved down for lack of room."""
    full = width * _FULL_SHARE
    return len(line) > full or len(line) + 1 + len(after.lstrip().partition(" ")[0]) > full


def _unwrap(block: list[str], width: int, is_one_word: WordTest) -> Iterator[str]:
    pieces = [block[0]]
    # Quoting mail wraps it again, which leaves short lines in mid-sentence.
    may_be_ragged = _ends_in_stop(block[-1])
    for line, after in pairwise(block):
        if line[-1] in _HYPHENS and (halves := _broken_word(line, after)):
            pieces[-1:] = [pieces[-1][:-1] if is_one_word(*halves) else pieces[-1], after.lstrip()]
        elif width and _is_full(line, after, width) and not _opens_item(pieces[0], line, after):
            broke_at_hyphen = line[-1] == "-" and line[-2:-1].isalnum()
            pieces += ["" if broke_at_hyphen else " ", after.lstrip()]
        elif may_be_ragged and _runs_on(line, after):
            pieces += [" ", after]
        else:
            yield "".join(pieces)
            pieces = [after]
    yield "".join(pieces)


def _runs_on(line: str, after: str) -> bool:
    return after[0].islower() and line[-1].isalpha() and line.count(" ") > 1 and not _BULLET.match(after)


def _broken_word(line: str, after: str) -> tuple[str, str] | None:
    head = _WORD_AND_HYPHEN.search(line[-40:])
    tail = head and _WORD.match(after.lstrip())
    return (head[1], tail[0]) if head and tail and tail[0].islower() else None


def _opens_item(first_line: str, line: str, after: str) -> bool:
    """Outside a list, what looks like a bullet in mid-sentence is a dash or a number that was wrapped."""
    return bool(_BULLET.match(after) and (_BULLET.match(first_line[:80]) or _ends_in_stop(line)))


def markdown_paragraphs(text: str) -> str:
    """The prose of a Markdown file: its paragraphs, list items and quotations."""
    source = "\n".join(text.removeprefix("\ufeff").splitlines())
    if front_matter := _FRONT_MATTER.match(source):
        source = source[front_matter.end() :]
    passages = map(_without_references, _passages(_markdown_parser().parse(source)))
    return "\n".join(passage for passage in passages if any(map(str.isalnum, passage)))


@cache
def _markdown_parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable(["table", "strikethrough"])


def _passages(tokens: list["Token"]) -> Iterator[str]:
    for token, following in pairwise([*tokens, *tokens[-1:]]):
        if token.type == "paragraph_open":
            yield "".join(map(_inline_text, following.children or []))
        elif token.type == "html_block" and not _HTML_WITHOUT_PROSE.match(token.content):
            yield html.unescape(_HTML_TAG.sub("", token.content.replace("<br", " <br").replace("</p>", " ")))


def _inline_text(token: "Token") -> str:
    if token.type in ("text", "code_inline"):
        return token.content
    is_break = token.type in ("softbreak", "hardbreak") or token.content.lower().startswith("<br")
    return " " if is_break else ""


def _without_references(passage: str) -> str:
    passage = _FOOTNOTE_MARK.sub("", _ADDRESS.sub("", passage))
    return " ".join(passage.split()).removeprefix("[ ] ").removeprefix("[x] ")
