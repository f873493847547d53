"""Wiki pages as JSON, with their wikitext: CirrusSearch and Wikimedia Enterprise."""

import re
from collections import Counter
from typing import Any

from sparklda.sources.records import REASON, Reason
from sparklda.sources.wiki.extracts import revision_fields
from sparklda.sources.wiki.mediawiki import MAX_PAGE_CHARACTERS, clean_page
from sparklda.text.languages import language_code
from sparklda.text.wikitext import Site

Record = dict[str, Any]

ENTERPRISE_TEXT = "article_body.wikitext"

_DISAMBIGUATION = re.compile(r"[^:]+:(Disambiguation|Dmbox|Homonymie|Desambiguación)")


def is_index_line(record: Record) -> bool:
    """CirrusSearch gives each page as an index line and a document line."""
    return len(record) == 1 and isinstance(record.get("index"), dict)


def is_cirrus_page(record: Record) -> bool:
    return "source_text" in record and "wiki" in record and "namespace" in record


def cirrus_row(action: Record, page: Record) -> Record:
    page_id = page.get("page_id", action.get("_id"))
    wikipedia = re.fullmatch(r"([a-z_]+)wiki", str(page.get("wiki")))
    host = wikipedia and f"https://{wikipedia[1].replace('_', '-')}.wikipedia.org"
    row = {
        "id": None if page_id is None else str(page_id),
        "title": page.get("title"),
        "language": page.get("language"),
        "url": host and f"{host}/?curid={page_id}",
    } | revision_fields(page.get("version"))
    if page.get("namespace"):
        return row | {REASON: Reason.OTHER_NAMESPACE}
    if page.get("page_type") == "redirect":
        return row | {REASON: Reason.REDIRECT}
    if any(_DISAMBIGUATION.fullmatch(str(name)) for name in page.get("template") or []):
        return row | {REASON: Reason.DISAMBIGUATION}
    # `text` is the page as rendered, in which nothing marks where the footnotes begin.
    if not page.get("source_text"):
        return row | {"text": page.get("text")}
    return row | _cleaned(page["source_text"], row)


def is_enterprise_page(record: Record) -> bool:
    return "is_part_of" in record and "identifier" in record and "name" in record


def enterprise_row(page: Record) -> Record:
    def inner(name: str, key: str = "identifier") -> Any:
        return page[name].get(key) if isinstance(page.get(name), dict) else None

    row = {
        "id": str(page["identifier"]),
        "title": page["name"],
        "language": inner("in_language"),
        "url": page.get("url"),
    } | revision_fields(inner("version"))
    if inner("namespace"):
        return row | {REASON: Reason.OTHER_NAMESPACE}
    wikitext = inner("article_body", "wikitext")
    return row | _cleaned(wikitext, row) if wikitext else row


def _cleaned(wikitext: Any, row: Record) -> Record:
    if not isinstance(wikitext, str):
        return {REASON: Reason.MALFORMED}
    if len(wikitext) > MAX_PAGE_CHARACTERS:
        return {REASON: Reason.TOO_LARGE}
    site = Site(language_code(str(row["language"])) or "en")
    text, reason = clean_page(wikitext, site, str(row["title"] or ""), Counter())
    return {"text": text, REASON: reason}
