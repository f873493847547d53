import csv
import gzip
import io
import json
import re

import pytest

from sparklda.config import InputConfig
from sparklda.errors import InputError
from sparklda.sources.formats import Format
from sparklda.sources.readers import rows_of
from sparklda.sources.text_file import TextFile

CLEAN = [
    {"id": "1", "text": 'Café, "hot"; fine', "stars": "5"},
    {"id": "2", "text": "Two\nlines", "stars": "3"},
]


def read(content, kind="DELIMITED", compression=None, **settings):
    content = content.encode() if isinstance(content, str) else content
    config = InputConfig(**settings)
    about = {"format": Format[kind], "encoding": config.encoding, "compression": compression}
    return list(rows_of(TextFile(path="in", label="notes/in.txt", content=content, **about), config))


def as_csv(rows, header=None, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows([header or list(rows[0]), *(row.values() for row in rows)])
    return out.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        as_csv(CLEAN, lineterminator="\n"),
        as_csv(CLEAN, delimiter=";"),
        as_csv(CLEAN, delimiter="\t"),
        as_csv(CLEAN, delimiter="|", quoting=csv.QUOTE_ALL),
        as_csv(CLEAN).replace("\r\n", "\r").replace("\n", "\r"),
        as_csv(CLEAN, header=["ID", " Text ", "stars"]),
        "\ufeff" + as_csv(CLEAN),
        "sep=;\n" + as_csv(CLEAN, delimiter=";"),
        "Text\nReviews, exported in May,,\n\n" + as_csv(CLEAN),
        as_csv(CLEAN).replace("\r\n", "\r\n\r\n,,\r\n"),
        as_csv(CLEAN).replace("\r\n", ",,\r\n"),
        as_csv(CLEAN[:1]) + as_csv(CLEAN[1:]),
    ],
)
def test_csv_as_people_save_it_gives_the_clean_rows(content):
    rows = [{name: re.sub("\r\n?", "\n", cell) for name, cell in row.items()} for row in read(content)]
    assert list(filter(None, rows)) == CLEAN


def test_tsv_without_quoting_keeps_its_quotes():
    assert read('id\ttext\n1\t"Great" film\n2\t"Unclosed\n') == [
        {"id": "1", "text": '"Great" film'},
        {"id": "2", "text": '"Unclosed'},
    ]


def test_chosen_columns_displace_but_do_not_lose_others():
    assert read("id,text,Ticket,Body,\n1,short,T-9,long,x\n", text_column="body", id_column="ticket") == [
        {
            "id": "T-9",
            "text": "long",
            "original_id": "1",
            "original_text": "short",
            "Ticket": "T-9",
            "column_5": "x",
        }
    ]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_read_when_named_and_refused_when_not(encoding):
    content = as_csv(CLEAN).encode(encoding)
    assert read(content, encoding=encoding) == CLEAN
    with pytest.raises(InputError, match="--encoding"):
        read(content)


@pytest.mark.parametrize(
    ("kind", "content", "message"),
    [
        ("DELIMITED", "id,body\n1,x\n", "no column 'text', only: id, body; name one with --text-column"),
        ("DELIMITED", "id,text\n1,a\n2,b, and c\n", "line 3 has 3 cells and the header has 2"),
        ("DELIMITED", "id,text,stars\n1,cut\n", "line 2 has 2 cells"),
        ("DELIMITED", 'id,text\n1,"open\n2,b\n', "line 2: a quote is out of place"),
        ("DELIMITED", "id,body,kind\n1,x,text\n2,y,image\n", "no column 'text', only: id, body, kind"),
        ("DELIMITED", "text,Text\na,b\n", "two columns named"),
        ("JSON", '{"text": "a"}\n{"text": "cut\n', "line 2 is not valid JSON"),
        ("JSON", '{"text": "a"} {"text": "b"}\n', "line 1 is not valid JSON"),
        ("JSON", '{"text": "a", "text": "b"}\n', "'text' is there twice"),
        ("JSON", '"only text"\n', "must be a JSON object"),
        ("JSON", '{"body": "a"}\n', "no column 'text', only: body"),
        ("JSON", '{"text": "a", "x": ' + "[" * 60 + "]" * 60 + "}", "more than 50 levels"),
        ("JSON", '{"text": "a", "x": ' + "[" * 100_000, "more than 50 levels"),
        ("JSON", '{"index": {"_id": "1"}}\n', "cut off"),
        ("EXTRACTOR_DOC", '<doc id="1" url="u" title="T">\nT\n\nIt ends here', "cut off"),
        ("TEXT", "wide".encode("utf-16-le"), "--encoding"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_an_ambiguous_or_broken_file_gets_its_cause(kind, content, message):
    with pytest.raises(InputError) as refusal:
        read(content, kind)
    assert message in str(refusal.value)


def test_a_cut_off_archive_is_refused():
    with pytest.raises(InputError, match="damaged or cut off"):
        read(gzip.compress(as_csv(CLEAN * 50).encode())[:-20], compression="gz")


def test_json_is_read_as_lines_or_as_an_array_and_keeps_types():
    records = [{"id": 1, "text": "a\u2028b", "tags": ["x"]}, {"id": 2, "score": 0.5}]
    lines = "\ufeff" + "\r\n\r\n".join(json.dumps(record, ensure_ascii=False) for record in records)
    assert (
        read(lines.replace('"text"', '"Text"'), "JSON")
        == read(json.dumps(records, indent=2), "JSON")
        == records
    )


def test_wikiextractors_two_forms_give_the_same_page():
    url, text = "https://fr.wikipedia.org/wiki?curid=7", "Le pont &amp; la tour sont fermés."
    as_doc = f'<doc id="7" url="{url}" title="Le "Pont"">\nLe "Pont"\n\n{text}\n</doc>\n'
    as_json = json.dumps({"id": "7", "url": url, "title": 'Le "Pont"', "text": f'Le "Pont"\n\n{text}'})
    expected = {
        "id": "7",
        "title": 'Le "Pont"',
        "language": "fr",
        "text": "Le pont & la tour sont fermés.",
        "url": url,
    }
    assert read(as_doc, "EXTRACTOR_DOC") == read(as_json, "JSON") == [expected]


def test_a_text_file_is_one_record_named_by_its_path():
    assert read("One line.\r\n\r\nAnother.\r\n", "TEXT") == [
        {"id": "notes/in.txt", "title": "in", "text": "One line.\nAnother."}
    ]


def test_a_text_file_is_cleaned_as_a_cell_is():
    mail = "> The engineer came on Monday and looked at the environ-\n> mental sensor.\nThanks."
    assert (
        read(mail, "TEXT")[0]["text"]
        == "The engineer came on Monday and looked at the environmental sensor.\nThanks."
    )
