"""The text layer of a PDF file, by pypdf."""

import io
import logging
import unicodedata

from sparklda.sources.documents.document import UnreadableError, bytes_of, parsing, with_extra
from sparklda.sources.limits import most_parsed
from sparklda.sources.records import Reason
from sparklda.sources.text_file import TextFile

# Printers set ff, fi and the like as one character each.
_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}


def pdf_text(file: TextFile) -> str:
    """With its lines as they were printed."""
    with with_extra(file):
        from pypdf import PdfReader, errors

    # It reports each flaw of a file that it goes on to read.
    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    content, room, pages = bytes_of(file), most_parsed(file.stored_bytes), []
    with parsing():
        try:
            for page in PdfReader(io.BytesIO(content)).pages:
                drawing = page.get_contents()
                if (room := room - (0 if drawing is None else len(drawing.get_data()))) < 0:
                    raise UnreadableError(Reason.TOO_LARGE)
                pages.append(page.extract_text().strip())
        except errors.FileNotDecryptedError as error:
            raise UnreadableError(Reason.ENCRYPTED) from error
        except errors.LimitReachedError as error:
            raise UnreadableError(Reason.TOO_LARGE) from error
    if not any(pages):
        raise UnreadableError(Reason.SCANNED)
    return "\n".join(filter(None, pages)).translate(_LIGATURES).replace("\0", "")
