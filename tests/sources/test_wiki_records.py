"""Wikis in other forms than XML."""

import io
import json
import tarfile

import pyarrow as pa
import pytest

from sparklda.config import InputConfig
from sparklda.errors import InputError
from sparklda.sources.formats import Format
from sparklda.sources.readers import rows_of
from sparklda.sources.records import REASON
from sparklda.sources.text_file import TextFile
from sparklda.sources.wiki.extracts import extract_columns

WIKITEXT = (
    "Der ^ Operator [[Potenz|potenziert]].<ref>Buch</ref>\n[[Kategorie:Zeichen]]\n== Weblinks ==\nEine Seite."
)
PROSE = "Der ^ Operator potenziert."
CIRRUS = {
    "namespace": 0,
    "title": "Zirkumflex",
    "text": "Der ^ Operator potenziert. Eine Seite. Buch",
    "source_text": WIKITEXT,
    "language": "de",
    "wiki": "dewiki",
    "version": 44,
}
ENTERPRISE = {
    "name": "Zirkumflex",
    "identifier": 7,
    "url": "https://de.wikipedia.org/?curid=7",
    "version": {"identifier": 44},
    "namespace": {"identifier": 0},
    "in_language": {"identifier": "de"},
    "is_part_of": {"identifier": "dewiki"},
    "article_body": {"html": "<p>Der Operator</p>", "wikitext": WIKITEXT},
}


def as_lines(*records):
    return "\n".join(map(json.dumps, records)).encode()


def read(content, kind=Format.JSON, **about):
    return list(
        rows_of(TextFile(path="in", label="in", format=kind, content=content, **about), InputConfig())
    )


def packed(**members):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w:gz") as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name.replace("_", "."))
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return out.getvalue()


def test_cirrussearch_and_enterprise_give_the_same_page_from_its_wikitext():
    [page] = read(as_lines({"index": {"_id": "7"}}, CIRRUS))
    assert [page[name] for name in ("id", "title", "language", "revision", "text")] == [
        "7",
        "Zirkumflex",
        "de",
        44,
        PROSE,
    ]
    assert read(as_lines(ENTERPRISE)) == read(as_lines(CIRRUS | {"page_id": 7})) == [page]


@pytest.mark.parametrize(
    ("page", "reason"),
    [
        (CIRRUS | {"page_type": "redirect"}, "redirect"),
        (CIRRUS | {"namespace": 4}, "other_namespace"),
        (CIRRUS | {"source_text": "{{Begriffsklärung}}"}, "disambiguation"),
        (ENTERPRISE | {"namespace": {"identifier": 14}}, "other_namespace"),
        (ENTERPRISE | {"article_body": {"wikitext": "#WEITERLEITUNG [[Potenz]]"}}, "redirect"),
    ],
)
def test_pages_that_are_no_articles(page, reason):
    assert [row[REASON] for row in read(as_lines(page))] == [reason]


def test_an_archive_gives_the_pages_of_all_its_members_or_a_refusal():
    content = packed(
        a_ndjson=as_lines(ENTERPRISE), README=b"About", b_ndjson=as_lines(ENTERPRISE | {"identifier": 8})
    )
    assert [row["id"] for row in read(content, Format.JSON_ARCHIVE, compression="gz")] == ["7", "8"]
    with pytest.raises(InputError, match="damaged or cut off"):
        read(content[:-6], Format.JSON_ARCHIVE, compression="gz")
    with pytest.raises(InputError, match=r"b\.csv is not JSON"):
        read(packed(b_csv=b"text"), Format.JSON_ARCHIVE, compression="gz")


def test_finewiki_loses_headings_tables_and_references_and_keeps_its_language():
    text = (
        "# Zirkumflex\nEr ist ein Zeichen.\n\n## Formen\n| a | b |\n| - | - |\n- Dach\nEr steht oben.\n"
        "## Weblinks\n### Karten\nEine Seite.\n## Nachleben\nEr lebt fort."
    )
    batch = pa.record_batch({"text": [text], "title": ["Zirkumflex"], "url": [""], "in_language": ["de"]})
    columns = extract_columns(batch)
    assert (columns["language"], columns["text"]) == (
        ["de"],
        ["Er ist ein Zeichen.\nEr steht oben.\nEr lebt fort."],
    )
