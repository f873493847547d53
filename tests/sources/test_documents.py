"""Documents, archives and Arrow files give the text that a plain file would."""

import bz2
import io
import json
import lzma
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from sparklda.errors import InputError
from tests.corpora import dump, page, revision
from tests.sources.documents import mail, pdf, word, zipped

FIRST = "The oven in our café has been cold since the engineer came on Monday, although he changed the fuse."
SECOND = "We would like somebody to look at it again before the weekend."
PROSE = f"{FIRST} {SECOND}"
TABLE = pa.table({"id": [7, 8], "text": [FIRST, SECOND]})
CSV = f'id,text\n7,"{FIRST}"\n8,{SECOND}\n'.encode()
PAGE = f"""<!doctype html><meta charset="windows-1252"><title>Site</title><script>var a;</script>
<nav><aside>Home</aside></nav><p>{FIRST}<p>{SECOND}<footer>Contact</footer>"""
VTT = f"""WEBVTT\n\nNOTE by Ann\n\nfirst-cue\n00:01.000 --> 00:02.000 align:start\n<v Ann>{FIRST}</v>\n
00:02.000 --> 00:03.000\n{FIRST}\n<i>{SECOND}</i>\n"""
SRT = f"""\ufeff1\r\n00:00:01,000 --> 00:00:02,000\r\n{FIRST}\r\n\r
2\r\n00:00:02,000 --> 00:00:03,000\r\n{{\\an8}}{SECOND}\r\n"""


def arrow(new_writer, **options):
    with new_writer(out := io.BytesIO(), TABLE.schema, options=pa.ipc.IpcWriteOptions(**options)) as writer:
        writer.write_table(TABLE, 1)
    return out.getvalue()


def parquet():
    pq.write_table(TABLE, out := io.BytesIO())
    return out.getvalue()


@pytest.fixture
def ingest(cli, tmp_path):
    """The articles in the input's order, and the reason of each skipped id."""

    def ingested(files, *flags, name=""):
        for path, content in files.items():
            (file := tmp_path / "in" / path).parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content.encode() if isinstance(content, str) else content)
        cli("ingest", tmp_path / "in" / name, "--out", tmp_path / "w", "--language", "en", *flags)
        articles = pq.read_table(tmp_path / "w/articles").sort_by(
            [("sparklda_position", "ascending"), ("id", "ascending")]
        )
        return articles.to_pylist(), {
            row["id"]: row["reason"] for row in pq.read_table(tmp_path / "w/skipped").to_pylist()
        }

    return ingested


def test_a_zip_of_documents_gives_their_text_and_the_reasons_for_the_rest(ingest, runner_name):
    readable = {
        "a/printed.pdf": pdf(PROSE),
        "a/protected.PDF": pdf(PROSE, password=""),
        "letter.docx": word(FIRST, SECOND),
        "page.html": PAGE.encode("cp1252"),
        "unmarked.htm": f"<p>{PROSE}".encode("cp1252"),
        "odd.eml": f"Content-Type: text/plain; charset=unknown-8bit\n\n{PROSE}",
        "plain.eml": mail(PROSE),
        "rich.eml": mail(f"<style>p {{}}</style><p>{PROSE}</p>", "html"),
        "talk.srt": SRT,
        "talk.vtt.xz": lzma.compress(VTT.encode()),
    }
    unreadable = {
        "scan.pdf": (pdf(""), "scanned"),
        "locked.pdf": (pdf(PROSE, password="secret"), "encrypted"),
        "cut.pdf": (pdf(PROSE)[:200], "malformed"),
        "bomb.pdf": (pdf(PROSE, padding=2**21), "too_large"),
        "bomb.docx": (zipped({"word/document.xml": "<a/>" * 2**21}), "too_large"),
        "deep.html": ("<div>a" * 2**15, "too_large"),
        "cut.docx": (b"PK\x03\x04", "malformed"),
        "photo.png": (b"\x89PNG", "unsupported_file"),
    }
    members = readable | {name: content for name, (content, _) in unreadable.items()}
    members |= {
        "box.mbox": b"\n".join([b"From ann Mon Jan  1 2024\n" + mail(PROSE)] * 2),
        "__MACOSX/._a": "x",
    }
    articles, skipped = ingest({"all.zip": zipped(members)}, "--runner", runner_name, name="all.zip")
    texts = {row["id"]: row["text"].replace("\n", " ") for row in articles}
    assert texts == dict.fromkeys([*readable, "box.mbox#1", "box.mbox#2"], PROSE)
    assert skipped == {name: reason for name, (_, reason) in unreadable.items()}
    assert {(row["title"], row["date"]) for row in articles if row["date"]} == {
        ("Café", "2024-01-31T20:00:00-08:00")
    }


TABLES = {
    "t.csv.xz": lambda: lzma.compress(CSV),
    "t.csv.zst": lambda: b"".join(pa.compress(part, "zstd", asbytes=True) for part in (CSV[:30], CSV[30:])),
    "t.zip": lambda: zipped(
        {"export/t.csv": CSV, "export/README.txt": "About", "export/guide.pdf": pdf(PROSE)}
    ),
    "parquet.zip": lambda: zipped({"t.parquet": parquet()}),
    "t.feather": lambda: arrow(pa.ipc.new_file, compression="lz4"),
    "t.arrow": lambda: arrow(pa.ipc.new_stream),
    "t.xml.xz": lambda: lzma.compress(dump([page(7, "A", revision(FIRST)), page(8, "B", revision(SECOND))])),
    "dump.zip": lambda: zipped(
        {"t.xml.bz2": bz2.compress(dump([page(7, "A", revision(FIRST)), page(8, "B", revision(SECOND))]))}
    ),
}


@pytest.mark.parametrize("name", TABLES)
def test_a_table_is_the_same_however_it_is_packed_and_is_refused_when_cut_off(ingest, name):
    articles, _ = ingest({name: TABLES[name]()})
    assert [(row["id"], row["text"]) for row in articles] == [("7", FIRST), ("8", SECOND)]
    with pytest.raises(InputError, match=rf"{name}.* (damaged|cut off)"):
        ingest({name: TABLES[name]()[:-20]})


def test_a_flipped_bit_in_a_zip_is_named(ingest):
    content = bytearray(zipped({"t.csv": CSV}))
    content[60] ^= 1
    with pytest.raises(InputError, match=r"t\.zip/t\.csv"):
        ingest({"t.zip": bytes(content)})


def test_a_zip_beside_its_unpacked_copy_is_not_read_again(ingest):
    articles, skipped = ingest({"a.txt": PROSE, "a.zip": zipped({"a.txt": PROSE})})
    assert ([row["id"] for row in articles], skipped) == (["a.txt"], {"a.zip": "unsupported_file"})


def test_a_folder_that_hugging_face_saved(ingest):
    stream, about = arrow(pa.ipc.new_stream), json.dumps({"_data_files": []})
    files = {"train/data-00000-of-00001.arrow": stream, "train/cache-0123456789abcdef.arrow": stream}
    articles, skipped = ingest(
        files | dict.fromkeys(["dataset_dict.json", "train/state.json", "train/dataset_info.json"], about)
    )
    assert ([row["text"] for row in articles], skipped) == ([FIRST, SECOND], {})


def test_references_are_a_table_whose_text_is_the_title_and_the_abstract(ingest):
    works = f"""Provider: a database\n\nTY  - JOUR
TI  - Cold ovens\nAU  - Lee, A.\nAU  - Roe, B.\nPY  - 2021/05/01/
AB  - {FIRST}\nER  - \n\nTY  - BOOK\nT1  - Weekends\nY1  - 2019\nN2  - {SECOND}\nER  -\n"""
    articles, _ = ingest({"works.ris": works})
    assert [(row["text"].split("\n\n"), row["year"], row["authors"]) for row in articles] == [
        (["Cold ovens", FIRST], 2021, "Lee, A.; Roe, B."),
        (["Weekends", SECOND], 2019, None),
    ]
    with pytest.raises(InputError, match="is cut off"):
        ingest({"works.ris": works[:-20]})


def test_a_chat_export_has_rich_text_and_lists_that_are_not_messages(ingest):
    texts = [
        ["Bring the ", {"type": "bold", "text": "compost"}, " on Sunday"],
        {
            "type": "doc",
            "content": [{"content": [{"text": "Dig "}, {"text": "deep"}]}, {"content": [{"text": "Rest"}]}],
        },
        ["Sow", "Reap"],
    ]
    files = {"general/2024-01-01.json": json.dumps([{"text": text} for text in texts])}
    files |= {"users.json": '[{"id": "U1", "name": "ann"}]', "channels.json": '[{"id": "C1"}]'}
    articles, skipped = ingest(files)
    assert [row["text"] for row in articles] == ["Bring the compost on Sunday", "Dig deep\nRest", "Sow\nReap"]
    assert skipped == dict.fromkeys(["users.json", "channels.json"], "unsupported_file")
    with pytest.raises(InputError, match=r"2024-01-02\.json has no column 'text'"):
        ingest({"general/2024-01-02.json": '[{"body": "Lost"}]'})


def test_what_cannot_be_read_gets_its_remedy(ingest, monkeypatch):
    with pytest.raises(InputError, match=r"1 scanned.*text layer"):
        ingest({"scan.pdf": pdf("")})
    monkeypatch.setitem(sys.modules, "pypdf", None)
    with pytest.raises(InputError, match=r"needs pypdf; run pip install '\.\[documents\]'"):
        ingest({})
