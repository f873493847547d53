"""From a file that is one document to its record."""

from collections.abc import Iterator
from typing import Any

from sparklda.config import InputConfig
from sparklda.sources.documents.document import UnreadableError, text_of, without_nul
from sparklda.sources.documents.mail import messages
from sparklda.sources.documents.pdf import pdf_text
from sparklda.sources.documents.subtitles import subtitle_lines
from sparklda.sources.documents.web import page_text
from sparklda.sources.documents.word import word_text
from sparklda.sources.formats import Format, stem
from sparklda.sources.limits import lines_of
from sparklda.sources.records import REASON, SOURCE, Reason
from sparklda.sources.text_file import TextFile
from sparklda.text.languages import language_code
from sparklda.text.paragraphs import markdown_paragraphs
from sparklda.text.pasted import cell_prose, file_prose, paragraphs_in


def read_rows(file: TextFile, config: InputConfig) -> Iterator[dict[str, Any]]:
    """The id is the file's path below the folder that was named, and the text is a paragraph a line."""
    language = language_code(config.language or "") or "en"
    row = {"id": file.label, "title": stem(file.label)}
    try:
        if file.format in (Format.MAIL, Format.MAILBOX):
            for message in messages(file):
                yield message | {"text": file_prose(message.get("text", ""), language)}
        elif file.format is Format.TEXT and config.split == "lines":
            yield from _lines(file, language)
        else:
            yield row | {"text": _prose(file, language, config.split)}
    except UnreadableError as error:
        yield row | {REASON: error.reason}


def _lines(file: TextFile, language: str) -> Iterator[dict[str, Any]]:
    """Split here, since a file with a text a line may be of any size. Each is named by its line's number."""
    with file.open() as stream:
        for number, line in enumerate(lines_of(stream, file.path), 1):
            if text := without_nul(line, file.path).strip():
                yield {"id": f"{file.label}#{number}", "text": cell_prose(text, language), SOURCE: file.label}


def _prose(file: TextFile, language: str, split: str | None) -> str:
    match file.format:
        case Format.TEXT if split:
            paragraphs = paragraphs_in(text_of(file), language)
            return "\n".join(file_prose(each, language).replace("\n", " ") for each in paragraphs)
        case Format.TEXT:
            return file_prose(text_of(file), language)
        case Format.MARKDOWN:
            return markdown_paragraphs(text_of(file))
        case Format.PDF:
            return file_prose(pdf_text(file), language)
        case Format.WORD:
            return word_text(file)
        case Format.HTML:
            return page_text(file)
        case Format.SUBTITLES:
            return ("\n" if split == "lines" else " ").join(subtitle_lines(file))
    raise UnreadableError(Reason.UNSUPPORTED_FILE)
