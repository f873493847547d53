"""Small documents and archives, as bytes."""

import io
import textwrap
import zipfile
from email.message import EmailMessage

import docx
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject


def zipped(members):
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return out.getvalue()


def pdf(text, password=None, padding=0):
    """Wrapped at 50 characters, and two lines a page."""
    writer, lines = PdfWriter(), textwrap.wrap(text, 50)
    font = {
        "/Type": "/Font",
        "/Subtype": "/Type1",
        "/BaseFont": "/Helvetica",
        "/Encoding": "/WinAnsiEncoding",
    }
    fonts = DictionaryObject(
        {NameObject("/F1"): DictionaryObject({NameObject(k): NameObject(v) for k, v in font.items()})}
    )
    for first in range(0, len(lines) or 1, 2):
        page, drawing = writer.add_blank_page(600, 800), DecodedStreamObject()
        shown = "".join(f"({line}) Tj T* " for line in lines[first : first + 2])
        drawing.set_data(f"BT /F1 12 Tf 14 TL 50 750 Td {shown}ET{' ' * padding}".encode("cp1252"))
        page[NameObject("/Resources")] = DictionaryObject({NameObject("/Font"): fonts})
        page[NameObject("/Contents")] = writer._add_object(drawing.flate_encode())
    if password is not None:
        writer.encrypt(password, "owner", algorithm="AES-128")
    writer.write(out := io.BytesIO())
    return out.getvalue()


def word(first, in_table):
    """The first paragraph's last word is a tracked change, which replaced another."""
    document, (start, last) = docx.Document(), first.rsplit(" ", 1)
    paragraph = document.add_paragraph(f"{start} ")
    paragraph._p.append(parse_xml(f"<w:del {nsdecls('w')}><w:r><w:delText>gone</w:delText></w:r></w:del>"))
    paragraph._p.append(parse_xml(f"<w:ins {nsdecls('w')}><w:r><w:t>{last}</w:t></w:r></w:ins>"))
    document.add_table(1, 1).cell(0, 0).text = in_table
    document.save(out := io.BytesIO())
    return out.getvalue()


def mail(body, subtype="plain"):
    message = EmailMessage()
    message["Subject"], message["Date"] = "Café", "Wed, 31 Jan 2024 20:00:00 -0800"
    message.set_content(body, subtype=subtype, charset="iso-8859-1", cte="quoted-printable")
    message.add_attachment("Not the body.", filename="notes.txt")
    return message.as_bytes()
