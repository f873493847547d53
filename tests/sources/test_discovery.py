import bz2
import gzip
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
        ("w.xml.7z", b"7z\xbc\xaf", "packed with 7z"),
        ("w.xml.bz2", b"BZh9 not really", "damaged or cut-off bz2"),
        ("w.xml", b"", "is empty"),
        ("w.xml", b"<feed></feed>", "<mediawiki>"),
    ],
    ids=["html", "7z", "damaged", "empty", "other xml"],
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


@pytest.mark.parametrize(
    "leftover",
    [
        "_tmp.-ext-10000/part-0.parquet",
        ".part-1.parquet.inprogress.ab12",
        "day=2/.part-1.parquet.inprogress.ab12",
        "_task_tmp.-ext-10002/_tmp.000000_0",
        ".hive-staging_1/part-0.parquet",
        "_old/part-0.parquet",
        "_part-1.parquet",
        "part-1.parquet._COPYING_",
        "part-1.parquet.tmp",
    ],
)
def test_what_a_writer_left_beside_a_table_is_passed_over(tmp_path, leftover):
    make(tmp_path, dict.fromkeys(["part-0.parquet", "_day=1/part-0.parquet", leftover], b"PAR1"))
    assert set(found(tmp_path)) == set(found(tmp_path / "*")) == {"part-0.parquet", "_day=1/part-0.parquet"}


def test_documents_and_named_files_are_read_whatever_they_start_with(tmp_path):
    make(tmp_path, {"blog/a.md": b"a", "blog/_posts/b.md": b"b", "_tmp.1/.c.parquet": b"PAR1"})
    assert set(found(tmp_path / "blog")) == {"a.md", "_posts/b.md"}
    assert set(found(tmp_path / "_tmp.1/.c.parquet")) == {".c.parquet"}
    assert set(found(tmp_path / "blog/a.md", tmp_path / "_tmp.1")) == {"a.md"}


@pytest.mark.parametrize(
    ("kind", "log"),
    [
        ("Delta", "_delta_log/00000000000000000000.json"),
        ("Hudi", ".hoodie/hoodie.properties"),
        ("Iceberg", "metadata/00001-5e1f.metadata.json"),
        ("Iceberg", "metadata/v2.gz.metadata.json"),
        ("Paimon", "snapshot/snapshot-1"),
    ],
)
def test_a_table_with_a_log_is_refused_from_above_and_from_inside(tmp_path, kind, log):
    make(tmp_path, {f"lake/t/{log}": b'{"a": 1}', "lake/t/data/day=1/part-0.parquet": b"PAR1"})
    (tmp_path / "link").symlink_to(tmp_path / "lake/t/data")
    inside = ["lake/t/data/day=1", "lake/t/data/day=1/part-0.parquet", "lake/t/**/*.parquet", "link"]
    for given in ["lake", *inside, *["lake/t"] * (kind in ("Hudi", "Paimon"))]:
        with pytest.raises(InputError, match=f"lake/t is an? {kind} table"):
            found(tmp_path / given)


def test_folders_that_are_only_named_like_a_tables_log_are_read(tmp_path):
    make(tmp_path, dict.fromkeys(["metadata/shop.metadata.json", "snapshot/may.json"], b'{"a": 1}'))
    assert len(found(tmp_path)) == 2


def test_of_a_streams_files_only_those_of_finished_batches_are_read(tmp_path):
    logs = {
        f"_spark_metadata/{name}": b'v1\n{"path":"hdfs://old/day=1/part-%d.parquet","action":"add"}' % number
        for number, name in enumerate(["9.compact", "10"])
    }
    make(tmp_path, logs | {f"day=1/part-{number}.parquet": b"PAR1" for number in range(3)})
    assert set(found(tmp_path)) == {"day=1/part-0.parquet", "day=1/part-1.parquet"}
