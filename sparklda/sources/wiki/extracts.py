"""Wiki pages that another program has already turned into text: WikiExtractor, Hugging Face, FineWiki."""

import html
import io
import re
from collections.abc import Iterator, Sequence
from typing import Any

import pyarrow as pa

from sparklda.config import InputConfig
from sparklda.errors import InputError
from sparklda.rows import Columns, columns_of
from sparklda.sources.limits import MAX_ROW_CHARACTERS, lines_of, too_large
from sparklda.sources.records import REASON, VERSION, Reason
from sparklda.sources.tables.types import as_text
from sparklda.sources.text_file import TextFile
from sparklda.text.extracts import extracted_markdown, extracted_prose
from sparklda.text.languages import language_code
from sparklda.text.wikitext import Site

_HUGGING_FACE_COLUMNS = ["id", "url", "title", "text"]
_FINEWIKI_COLUMNS = {"text", "title", "url", "in_language", "wikitext"}
_WIKI_URL = re.compile(r"https?://([a-z-]+)\.wik[a-z]+\.org/")
_ATTRIBUTE = re.compile(r'(\w+)="(.*?)"(?= \w+="|>\s*$)')


def is_extractor_object(record: dict[str, Any]) -> bool:
    return record.keys() - {"revid"} == {"id", "url", "title", "text"} and "curid=" in str(record["url"])


def extractor_row(record: dict[str, Any]) -> dict[str, Any]:
    url, title = record.get("url", ""), html.unescape(record.get("title") or "")
    language = language_code(_wiki_of(url) or "")
    revision = int(record["revid"]) if str(record.get("revid")).isdecimal() else None
    text = extracted_prose(html.unescape(record["text"] or ""), title, Site(language or "en"))
    fields = {"id": str(record["id"]), "title": title, "language": language, "text": text, "url": url}
    return fields | revision_fields(revision)


def revision_fields(number: int | None) -> dict[str, Any]:
    return {"revision": number, VERSION: f"{number:020}"} if isinstance(number, int) else {}


def read_doc_rows(file: TextFile, config: InputConfig) -> Iterator[dict[str, Any]]:
    """WikiExtractor's default form: the text of each page between a <doc> line and a </doc> line."""
    attributes: dict[str, str] | None = None
    body = io.StringIO()
    with file.open() as lines:
        for number, line in enumerate(lines_of(lines, file.path), 1):
            if line.startswith("<doc id="):
                if attributes is not None:
                    raise InputError(
                        f"{file.path}, line {number}: a <doc> starts inside another; extract it again"
                    )
                attributes, body = dict(_ATTRIBUTE.findall(line)), io.StringIO()
            elif line.strip() == "</doc>" and attributes is not None:
                yield extractor_row(attributes | {"text": body.getvalue()})
                attributes = None
            elif body.write(line) and body.tell() > MAX_ROW_CHARACTERS:
                raise too_large(
                    f"{file.path}, line {number}", f"a <doc> of over {MAX_ROW_CHARACTERS:,} characters"
                )
    if attributes is not None:
        if not config.allow_truncated:
            raise InputError(
                f"{file.path} is cut off: it ends before </doc>; extract it again, or pass --allow-truncated"
            )
        yield {"id": attributes.get("id"), "title": attributes.get("title"), REASON: Reason.CUT_OFF}


def is_extract(names: Sequence[str]) -> bool:
    """Whether a table with these columns is Hugging Face's Wikipedia, or FineWiki."""
    return list(names) == _HUGGING_FACE_COLUMNS or _FINEWIKI_COLUMNS.issubset(names)


def extract_columns(batch: pa.RecordBatch) -> Columns:
    """Both keep headings and references as lines of the text. FineWiki's is Markdown, with tables."""
    texts, titles, urls = (as_text(batch[name]).to_pylist() for name in ("text", "title", "url"))
    is_markdown = "in_language" in batch.schema.names
    wikis = as_text(batch["in_language"]).to_pylist() if is_markdown else list(map(_wiki_of, urls))

    def prose(text: str, title: str | None, wiki: str) -> str:
        site = Site(language_code(wiki) or "en")
        return extracted_markdown(text, site) if is_markdown else extracted_prose(text, title or "", site)

    rows = zip(texts, titles, wikis, strict=True)
    cleaned = [prose(text, title, wiki) if text and wiki else text for text, title, wiki in rows]
    return columns_of(batch) | {"language": wikis, "text": cleaned}


def _wiki_of(url: str | None) -> str | None:
    host = _WIKI_URL.match(url or "")
    return host[1] if host else None
