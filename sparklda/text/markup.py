"""The text of HTML, as a browser lays it out: a paragraph a line."""

import html
import re

_BLOCKS = (
    "address,article,aside,blockquote,body,br,caption,center,dd,details,div,dl,dt,fieldset,figcaption,figure,"
    "footer,form,h1,h2,h3,h4,h5,h6,header,hr,li,main,ol,p,pre,section,summary,table,td,th,tr,ul"
)
_UNSEEN = ["head", "title", "script", "style", "template", "noscript", "svg", "xml", "iframe", "rt"]
# Prose about HTML names tags too, as in "the <div> is empty", but it seldom closes them or gives attributes.
_EVIDENCE = r"(?:/[a-z][\w:-]*+\s*+{end}|(?:br|p|hr|li)\s*+/?{end}|[a-z][\w:-]*+\s++[\w-]++=|!doctype html)"
_TAG = re.compile("<" + _EVIDENCE.format(end=">"), re.IGNORECASE)
_ESCAPED_TAG = re.compile("&lt;" + _EVIDENCE.format(end="&gt;"), re.IGNORECASE)
_BLOCK_TAG = re.compile(rf"</?(?:{_BLOCKS.replace(',', '|')})[\s/>]", re.IGNORECASE)
# To a parser, the rest of "if a<b then" would be a tag, and so would <ann@example.org>.
_NO_TAG = re.compile(r"<(?!!--|[!?/]?[A-Za-z\[][\w:\[-]*+(?:[\s/\]][^<>]*+)?>|\?xml)")
# A cell may be cut off at any character.
_CUT_TAG = re.compile(r"<(?:[a-z][\w:-]*+\s++[\w-]++=[^<>]*+|/\w*+)\Z", re.IGNORECASE)
_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,30});")
# The parser takes quadratic time over elements that are never closed, so it gets this many tags at once.
_PIECE = re.compile(r"(?:[^<]*+<){1,5000}[^<]*+(?:<(?!(?i:p|div|br|tr|li)\b)[^<]*+){0,5000}")
_LINE_BREAK = re.compile("<br ?/?>")
_BREAK = "\u2029"
_BREAKS = re.compile(rf"{_BREAK}\s*+")
# One of these that is never closed would take the rest of the text with it, so it is taken for text.
_SWALLOWING_NAMES = "|".join([*_UNSEEN[1:], "textarea", "plaintext", "noframes", "frameset"])
_SWALLOWING = re.compile(rf"<({_SWALLOWING_NAMES})(?=[\s>])", re.IGNORECASE)
_SWALLOWING_END = re.compile(rf"</({_SWALLOWING_NAMES})\b", re.IGNORECASE)


def without_markup(text: str) -> str:
    """The same object, if it holds no HTML."""
    if "<" in text and _TAG.search(text):
        return html_paragraphs(text)
    if "&" not in text:
        return text
    return html_paragraphs(html.unescape(text)) if _ESCAPED_TAG.search(text) else _decode_entities(text)


def _decode_entities(text: str) -> str:
    """Only those that end in a semicolon: the "&copy" of "a=1&copy=2" is none."""
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def html_paragraphs(source: str) -> str:
    # Text with only a few tags in it still has its own line breaks.
    has_layout = source.lstrip().startswith("<") and _BLOCK_TAG.search(source) is not None
    # Most HTML in cells has no other tag than <br>, and needs no parser.
    text = _LINE_BREAK.sub(_BREAK, source)
    if "<" in text or "&" in text or "\r" in text:
        text = _parsed_text(source)
    if not has_layout:
        return _BREAKS.sub("\n", text).strip()
    return "\n".join(filter(None, (" ".join(block.split()) for block in text.split(_BREAK))))


def _parsed_text(source: str) -> str:
    source = _NO_TAG.sub("&lt;", _CUT_TAG.sub("", source).encode(errors="replace").decode())
    closed = {name.lower() for name in _SWALLOWING_END.findall(source)}
    source = _SWALLOWING.sub(lambda tag: tag[0] if tag[1].lower() in closed else f"&lt;{tag[1]}", source)
    return "".join(map(_visible_text, _PIECE.findall(source) or [source]))


def _visible_text(source: str) -> str:
    from selectolax.lexbor import LexborHTMLParser

    page = LexborHTMLParser(source)
    page.strip_tags(_UNSEEN)
    if page.body is None:
        return ""
    for block in page.body.css(_BLOCKS.replace("body,", "", 1)):
        block.insert_before(_BREAK)
        block.insert_after(_BREAK)
    return page.body.text()
