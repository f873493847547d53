"""The text of a Word document, by python-docx."""

import io
import zipfile

from sparklda.sources.documents.document import UnreadableError, bytes_of, parsing, with_extra
from sparklda.sources.limits import ANY_HELD_BYTES, MAX_DOCUMENT_BYTES, MAX_ROW_VALUES
from sparklda.sources.records import Reason
from sparklda.sources.text_file import TextFile

# With a password, Word wraps the file in the container of its old format.
_WRAPPED = b"\xd0\xcf\x11\xe0"
# A text box is stored twice, the second time for old programs. So is a passage that was moved.
_PARAGRAPHS = ".//w:p[not(ancestor::*[local-name() = 'Fallback'])]"
_RUNS = ".//w:r[count(ancestor::w:p) = {depth}][not(ancestor::w:moveFrom or ancestor::w:del)]"


def word_text(file: TextFile) -> str:
    """A paragraph a line, those in tables and text boxes too, as if all changes were accepted."""
    with with_extra(file):
        import docx

    if (content := bytes_of(file)).startswith(_WRAPPED):
        raise UnreadableError(Reason.ENCRYPTED)
    with parsing():
        _require_small(zipfile.ZipFile(io.BytesIO(content)))
        lines = []
        for paragraph in docx.Document(io.BytesIO(content)).element.xpath(_PARAGRAPHS):
            depth = len(paragraph.xpath("ancestor-or-self::w:p"))
            lines += "".join(run.text for run in paragraph.xpath(_RUNS.format(depth=depth))).split("\n")
    return "\n".join(filter(None, map(str.strip, lines)))


def _require_small(package: zipfile.ZipFile) -> None:
    """Every part is held in memory, and those of XML are parsed."""
    parts, n_tags = package.infolist(), 0
    if sum(part.file_size for part in parts) > MAX_DOCUMENT_BYTES:
        raise UnreadableError(Reason.TOO_LARGE)
    for part in parts:
        if "/media/" not in part.filename and "/embeddings/" not in part.filename:
            n_tags += package.read(part).count(b"<") if part.file_size <= ANY_HELD_BYTES else MAX_ROW_VALUES
    if n_tags >= MAX_ROW_VALUES:
        raise UnreadableError(Reason.TOO_LARGE)
