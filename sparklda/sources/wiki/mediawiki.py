"""MediaWiki's XML export, schemas 0.3 to 0.11: its header, and one page at a time."""

import re
from collections import Counter
from dataclasses import dataclass
from urllib.parse import quote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from sparklda.errors import InputError
from sparklda.sources.records import Reason
from sparklda.text.languages import language_code
from sparklda.text.wikitext import Site, clean_wikitext

PAGE_END = b"</page>"
DUMP_END = b"</mediawiki>"
# Four times what Wikipedia lets an editor save.
MAX_PAGE_CHARACTERS = 8 * 2**20

_PAGE_START = re.compile(rb"<page[\s>]")


@dataclass(frozen=True, kw_only=True)
class Header:
    language: str | None
    namespaces: tuple[tuple[int, str], ...]
    url_prefix: str | None

    @property
    def host(self) -> str | None:
        return self.url_prefix and self.url_prefix.split("/")[2]


@dataclass(frozen=True, kw_only=True)
class Page:
    id: str | None
    title: str | None
    text: str | None = None
    url: str | None = None
    revision: int | None = None
    version: str = ""
    reason: Reason | None = None


def parse_header(head: bytes, path: str) -> Header:
    declared = re.match(rb"\W*xml[^>]*encoding=[\"']([\w-]+)", head)
    if declared and declared[1].lower() not in (b"utf-8", b"utf8", b"us-ascii"):
        raise InputError(f"{path} is in {declared[1].decode()}; MediaWiki exports are UTF-8, so convert it")
    stated = re.search(rb"<mediawiki[^>]*xml:lang\s*=\s*[\"']([\w-]+)", head)
    block = re.search(rb"<siteinfo\b.*?</siteinfo>", head, re.DOTALL)
    try:
        info = ElementTree.fromstring(block[0] if block else "<siteinfo/>")
    except ElementTree.ParseError as error:
        raise InputError(f"{path} has a damaged <siteinfo> ({error}); fetch it again") from error
    base = _text(info, "base")
    return Header(
        language=language_code(stated[1].decode()) if stated else None,
        namespaces=tuple(
            (int(each.get("key", 0)), each.text.strip()) for each in info.iter("namespace") if each.text
        ),
        url_prefix=re.sub(r"[^/=]*$", "", base) if re.match(r"\w+://[^/]+/", base) else None,
    )


def parse_page(chunk: bytes, header: Header, site: Site, dropped_templates: Counter[str]) -> Page | None:
    """The page in a chunk that ends just before </page>; None if no page starts there."""
    start = _PAGE_START.search(chunk)
    if start is None:
        return None
    try:
        page = ElementTree.fromstring(chunk[start.start() :] + PAGE_END)
    except ElementTree.ParseError:
        return _broken_page(chunk[start.start() :])
    title = _text(page, "title")
    newest = max(page.findall("revision"), key=_version, default=Element("revision"))
    number = _text(newest, "id")
    text, reason = None, _reason_before_cleaning(page, newest, header)
    if reason is None:
        text, reason = clean_page(newest.findtext("text", ""), site, title, dropped_templates)
    return Page(
        id=_text(page, "id") or title,
        title=title,
        text=text,
        url=header.url_prefix and header.url_prefix + quote(title.replace(" ", "_"), safe="/:(),"),
        revision=int(number) if number.isdecimal() else None,
        version=_version(newest),
        reason=reason,
    )


def _text(element: Element, child: str) -> str:
    return element.findtext(child, "").strip()


def _version(revision: Element) -> str:
    return f"{_text(revision, 'timestamp')} {_text(revision, 'id'):0>20}"


def _broken_page(source: bytes) -> Page:
    id_, title = (re.search(rb"<%b>([^<]*)<" % tag, source[:2000]) for tag in (b"id", b"title"))
    is_cut = not source.rstrip().endswith(b"</revision>")
    return Page(
        id=id_ and id_[1].decode(errors="replace"),
        title=title and title[1].decode(errors="replace"),
        reason=Reason.CUT_OFF if is_cut else Reason.MALFORMED,
    )


def _reason_before_cleaning(page: Element, newest: Element, header: Header) -> Reason | None:
    # Before schema 0.6 only the title tells the namespace.
    prefix, colon, _ = _text(page, "title").partition(":")
    is_prefixed = colon and any(prefix == name for _, name in header.namespaces)
    text = newest.find("text")
    if _text(page, "ns") not in ("0", "") or (is_prefixed and not _text(page, "ns")):
        return Reason.OTHER_NAMESPACE
    if page.find("redirect") is not None:
        return Reason.REDIRECT
    if _text(newest, "model") not in ("wikitext", ""):
        return Reason.NOT_WIKITEXT
    if text is not None and "deleted" in text.attrib:
        return Reason.DELETED_TEXT
    if text is None or not text.text or text.text.isspace():
        return Reason.EMPTY
    return Reason.TOO_LARGE if len(text.text) > MAX_PAGE_CHARACTERS else None


def clean_page(
    wikitext: str, site: Site, title: str, dropped: Counter[str]
) -> tuple[str | None, Reason | None]:
    """The prose, or why there is none. Templates that left holes are counted into `dropped`."""
    cleaned = clean_wikitext(wikitext, site, title)
    if cleaned.is_redirect:
        return None, Reason.REDIRECT
    if cleaned.is_disambiguation:
        return None, Reason.DISAMBIGUATION
    dropped.update(cleaned.dropped_templates)
    return (cleaned.text, None) if cleaned.text else (None, Reason.NO_PROSE)
