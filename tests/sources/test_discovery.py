import bz2
import gzip
import lzma
import os

import pytest

from sparklda.config import InputConfig
from sparklda.errors import InputError
from sparklda.files.folder import Folder
from sparklda.sources.discovery import checksums, discover
from sparklda.store.manifest import versioned
from tests.corpora import dump


def make(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def files_of(*inputs):
    return discover(list(map(str, inputs)), InputConfig(), Folder.local)


def found(*inputs):
    return {file.label: file.format.name for file in files_of(*inputs)}


def test_content_decides_the_format_before_the_name(tmp_path):
    make(
        tmp_path,
        {
            "part.xml-p1p9.bz2": bz2.compress(dump([])),
            "misnamed.txt": gzip.compress(b'<?xml version="1.0"?>\n' + dump([])),
            "AA/wiki_00": b'<doc id="1" url="u" title="T">',
            "AA/wiki_01": b'{"id": "1"}',
            "Table.CSV.gz": gzip.compress(b"text\na"),
            "_notes [é].md": b"# Notes",
            "photo.png": b"\x89PNG",
        },
    )
    assert found(tmp_path) == {
        "part.xml-p1p9.bz2": "DUMP",
        "misnamed.txt": "DUMP",
        "AA/wiki_00": "EXTRACTOR_DOC",
        "AA/wiki_01": "JSON",
        "Table.CSV.gz": "DELIMITED",
        "_notes [é].md": "MARKDOWN",
        "photo.png": "UNKNOWN",
    }


def test_what_lies_beside_a_dump_is_not_taken_for_text(tmp_path):
    beside = [
        "w-multistream-index1.txt-p1p9.bz2",
        "w-sha1sums.txt",
        "SHA256SUMS",
        "dumpstatus.json",
        "README.md",
        "_SUCCESS",
        ".git/notes.txt",
        "out/a.txt",
    ]
    make(
        tmp_path,
        {"w.xml": dump([]), "out/sparklda.json": versioned({})} | dict.fromkeys(beside, b"1:2:Title"),
    )
    assert found(tmp_path) == found(tmp_path / "w*") == found(*tmp_path.glob("w*")) == {"w.xml": "DUMP"}


def test_a_file_named_twice_is_read_once_and_equal_names_get_their_folders(tmp_path):
    make(tmp_path, {"may/a.txt": b"x", "may/b[1].txt": b"x", "june/a.txt": b"y"})
    labels = found(tmp_path / "may", tmp_path / "june/*.txt", tmp_path / "may/b[1].txt")
    assert set(labels) == {"may/a.txt", "june/a.txt", "b[1].txt"}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("w.xml.bz2", b"<!DOCTYPE html><html>403</html>", "an HTML page"),
        ("w.xml.xz", lzma.compress(dump([])), "compressed with xz"),
        ("w.xml.bz2", b"BZh9 not really", "damaged or cut-off bz2"),
        ("w.xml", b"", "is empty"),
        ("w.xml", b"<feed></feed>", "<mediawiki>"),
    ],
    ids=["html", "xz", "damaged", "empty", "other xml"],
)
def test_an_unreadable_file_is_named_with_its_cause_alone_or_in_a_folder(tmp_path, name, content, cause):
    make(tmp_path, {name: content, "good.xml": dump([])})
    for path in (tmp_path / name, tmp_path):
        with pytest.raises(InputError, match=f"{name} .*{cause}"):
            found(path)


def test_a_missing_path_and_an_empty_folder_are_refused(tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        found(tmp_path / "absent*")
    with pytest.raises(InputError, match="no articles"):
        found(tmp_path)


def test_a_checksum_follows_the_content_and_not_the_time(tmp_path):
    path = tmp_path / "a.txt"
    path.write_text("one")
    first = checksums(files_of(path), {})
    os.utime(path, (0, 0))
    assert list(checksums(files_of(path), first).values()) == list(first.values())
    path.write_text("two")
    assert list(checksums(files_of(path), first).values()) != list(first.values())
