"""E-mail, a message a file or a whole mbox, by Python's own parser."""

import codecs
import email
import email.policy
from collections.abc import Iterator
from contextlib import suppress
from email.message import EmailMessage
from typing import Any, cast

from sparklda.sources.documents.document import UnreadableError, bytes_of, parsing
from sparklda.sources.formats import Format, decompressed
from sparklda.sources.limits import ANY_HELD_BYTES, MAX_ROW_VALUES, too_large
from sparklda.sources.records import REASON, Reason
from sparklda.sources.text_file import TextFile
from sparklda.text.markup import html_paragraphs

_BLOCK_BYTES = 2**20


def messages(file: TextFile) -> Iterator[dict[str, Any]]:
    """The body as `text`, the subject as `title`, `from` and `date`. Attachments are not read."""
    for number, source in enumerate(_sources(file), 1):
        row = {"id": f"{file.label}#{number}" if file.format is Format.MAILBOX else file.label}
        try:
            # The parser keeps each line apart.
            if len(source) > ANY_HELD_BYTES or source.count(b"\n") > MAX_ROW_VALUES:
                raise UnreadableError(Reason.TOO_LARGE)
            with parsing():
                row |= _fields(email.message_from_bytes(source, policy=email.policy.default))
        except UnreadableError as error:
            row[REASON] = error.reason
        yield row


def _sources(file: TextFile) -> Iterator[bytes]:
    """Of one that is too large, only the start. The mailbox module would need a file that it can seek in."""
    if file.format is Format.MAIL:
        yield bytes_of(file, ANY_HELD_BYTES)
        return
    source, n_lines, may_start = bytearray(), 0, False
    with decompressed(file.open_bytes(), file.compression, file.path) as stream:
        while line := stream.readline(_BLOCK_BYTES):
            if may_start and line.startswith(b"From "):
                yield bytes(source)
                source, n_lines = bytearray(), 0
            if (n_lines := n_lines + 1) > MAX_ROW_VALUES:
                raise too_large(file.path, f"a message of over {MAX_ROW_VALUES:,} lines")
            if len(source) <= ANY_HELD_BYTES:
                source += line
            may_start = line in (b"\n", b"\r\n")
    yield bytes(source)


def _fields(message: EmailMessage) -> dict[str, Any]:
    body = cast(EmailMessage | None, message.get_body(("plain", "html")))
    content = cast(bytes, body.get_payload(decode=True)) if body is not None else b""
    text = content.decode(_charset(body), "replace")
    sent = message["date"] and message["date"].datetime
    return {
        "title": str(message["subject"] or "") or None,
        "text": html_paragraphs(text) if body is not None and body.get_content_subtype() == "html" else text,
        "from": str(message["from"] or "") or None,
        "date": sent.isoformat() if sent else None,
    }


def _charset(body: EmailMessage | None) -> str:
    """UTF-8 holds ASCII, which is the default, and is the likeliest under an unknown name."""
    named = body.get_content_charset("ascii") if body is not None else "ascii"
    with suppress(LookupError):
        if codecs.lookup(named).name != "ascii":
            return named
    return "utf-8"
