"""The text of a saved web page, by the Lexbor parser."""

import re
from itertools import accumulate

from sparklda.sources.documents.document import UnreadableError, bytes_of
from sparklda.sources.limits import MAX_ROW_CHARACTERS, MAX_ROW_VALUES
from sparklda.sources.records import Reason
from sparklda.sources.text_file import TextFile
from sparklda.text.markup import html_paragraphs

# The parser takes time with the square of this. Elements that need no end tag do not count.
_MOST_DEPTH = 2**14
_NESTING_TAG = re.compile(rb"<(/?)(?!(?:p|br|hr|li|d[dt]|t[dhr]|img|input|option)\b)[a-z]", re.IGNORECASE)
# What a site puts around every page.
_FURNITURE = (
    "nav, footer, aside, body > header, [role=navigation], [role=banner], [role=contentinfo], [hidden]"
)


def page_text(file: TextFile) -> str:
    """A paragraph a line, of its main part if it marks one. The page itself names its encoding."""
    from selectolax.lexbor import LexborHTMLParser

    content = bytes_of(file, MAX_ROW_CHARACTERS)
    depths = accumulate(_NESTING_TAG.finditer(content), _deeper, initial=0)
    if content.count(b"<") > MAX_ROW_VALUES or any(depth > _MOST_DEPTH for depth in depths):
        raise UnreadableError(Reason.TOO_LARGE)
    if file.encoding.lower() not in ("utf-8", "utf8"):
        page = LexborHTMLParser(content.decode(file.encoding))
    else:
        page = LexborHTMLParser(content, encoding=True)
        if (
            "\ufffd" in (page.html or "")
            and b"charset" not in content.lower()
            and "\ufffd".encode() not in content
        ):
            page = LexborHTMLParser(content.decode("cp1252", "replace"))  # As a browser does.
    # From the last, so that none is inside one that is gone.
    for furniture in reversed(page.css(_FURNITURE)):
        furniture.decompose()
    main = page.css_first("main") or page.body
    return html_paragraphs(main.html or "") if main else ""


def _deeper(depth: int, tag: re.Match[bytes]) -> int:
    return max(depth - 1, 0) if tag[1] else depth + 1
