"""Files that only Hadoop's layer can open, here a local folder under a `viewfs://` name."""

import bz2
import datetime
import io
import random

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from sparklda.config import RunConfig
from sparklda.errors import InputError
from sparklda.runners.spark import hadoop
from sparklda.sources.wiki import dumps
from tests.corpora import dump, page, planted_articles, revision


def test_a_remote_file_reads_and_seeks_as_a_local_one(new_session, far, tmp_path, monkeypatch):
    monkeypatch.setattr(hadoop._Bridge, "MOST_BYTES", 50_000)
    draw = random.Random(0)
    local = io.BytesIO(content := draw.randbytes(300_000))
    file = new_session(RunConfig()).locate(f"{far}/file")
    file.files.write(file.path, content)
    assert (tmp_path / "file").read_bytes() == content
    with file.files.open(file.path) as remote:
        for _ in range(20):
            whence, size = draw.choice([0, 2]), draw.choice([-1, 1, 70_000, 400_000])
            offset = draw.randrange(len(content)) * (1 - whence)
            assert remote.seek(offset, whence) == local.seek(offset, whence)
            assert remote.read(size) == local.read(size)
    assert not (file.parent / "absent").exists()
    assert (file.parent / "absent").names() == []


def test_times_in_nanoseconds_arrive_as_times(cli, far, tmp_path):
    seen = pd.Timestamp("2024-05-06 07:08:09.123456")
    table = {"text": ["Otters swim."], "seen": [seen.as_unit("ns")], "count": [seen.value]}
    pd.DataFrame(table).to_parquet(tmp_path / "in.parquet")
    cli("ingest", f"{far}/in.parquet", "--out", tmp_path / "w")
    [row] = pq.read_table(tmp_path / "w/articles").to_pylist()
    assert (row["seen"], row["count"]) == (datetime.datetime(2024, 5, 6, 7, 8, 9, 123456), seen.value)


@pytest.mark.parametrize("checked_first", [2**28, 0])
def test_a_lost_bzip2_block_is_noticed(cli, far, tmp_path, monkeypatch, checked_first):
    monkeypatch.setattr(dumps, "_MOST_BYTES_CHECKED_FIRST", checked_first)
    pages = [
        page(n, f"P{n}", revision(each["text"])) for n, each in enumerate(planted_articles(300, sentences=20))
    ]
    archive = b"".join(
        bz2.compress(part)
        for part in (lambda xml: [xml[: 10**5], xml[10**5 : -999], xml[-999:]])(dump(pages))
    )
    at = archive.index(b"BZh91AY&SY", 1) + 6
    (tmp_path / "in.xml.bz2").write_bytes(archive[:at] + b"?" + archive[at + 1 :])
    with pytest.raises(InputError, match="damaged"):
        cli("ingest", f"{far}/in.xml.bz2", "--out", tmp_path / "w")


def test_a_flipped_bit_in_a_stored_page_is_noticed(new_session, far, tmp_path):
    session, table = new_session(RunConfig(runner="spark")), pa.table({"text": ["Otters swim in May."]})
    runner = session.runner()
    runner.rows(table).write(session.locate(f"{far}/table"), table.schema)
    [part] = (tmp_path / "table").glob("part-*")
    (part.parent / f".{part.name}.crc").unlink(missing_ok=True)
    part.write_bytes(part.read_bytes().replace(b"swim", b"swam", 1))
    with pytest.raises(InputError, match=f"{part.name} is damaged"):
        runner.read(session.locate(f"{far}/table"), table.schema).collect()
