"""Input that is too large is refused before it is in memory. Lower limits keep these files small."""

import bz2
import gzip
import io
import json
import lzma
import random
import tarfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from sparklda.errors import InputError
from sparklda.sources import formats, limits, zips
from sparklda.sources.tables import arrow, json_stream, parquet, quotes, spreadsheets, typed_tables
from tests.corpora import dump, page, revision
from tests.sources.documents import zipped

ROW = 2**16
RUN = b"a" * 2**22


@pytest.fixture(autouse=True)
def low_limits(monkeypatch):
    lowered = {"MAX_ROW_CHARACTERS": ROW, "MAX_ROW_VALUES": 2**12, "_CHUNK_CHARACTERS": 2**10}
    lowered |= dict.fromkeys(["ANY_HELD_BYTES", "ANY_STREAMED_BYTES", "ANY_BATCH_BYTES"], 2**23)
    for module in (limits, formats, zips, arrow, json_stream, parquet, quotes, spreadsheets, typed_tables):
        for name in lowered.keys() & vars(module).keys():
            monkeypatch.setattr(module, name, lowered[name])


def tarred(content):
    with tarfile.open(fileobj=(out := io.BytesIO()), mode="w") as archive:
        (member := tarfile.TarInfo("a.jsonl")).size = len(content)
        archive.addfile(member, io.BytesIO(content))
    return out.getvalue()


def workbook():
    with xlsxwriter.Workbook(out := io.BytesIO(), {"in_memory": True}) as book:
        (sheet := book.add_worksheet()).xls_strmax = 2**30
        sheet.write_column(0, 0, ["text", RUN.decode() * 3])
    return out.getvalue()


def stored(texts):
    pq.write_table(pa.table({"text": texts}), out := io.BytesIO(), compression="zstd", store_schema=False)
    return out.getvalue()


def feather():
    table, options = pa.table({"text": [RUN.decode() * 3]}), pa.ipc.IpcWriteOptions(compression="zstd")
    with pa.ipc.new_file(out := io.BytesIO(), table.schema, options=options) as writer:
        writer.write_table(table)
    return out.getvalue()


FILES = {
    "cell.csv": lambda: b"id,text\n1," + RUN[: 4 * ROW],
    "cell.csv.gz": lambda: gzip.compress(b"id,text\n1," + RUN),
    "lines.csv.bz2": lambda: bz2.compress(b'id,text\n1,"' + b"a\n" * ROW + b'"'),
    "cells.csv.gz": lambda: gzip.compress(b"id,text\n1,a" + b"," * 2**13),
    "rows.csv.gz": lambda: gzip.compress(b"text\n" + b"a\n" * 2**23),
    "cell.jsonl.gz": lambda: gzip.compress(b'{"text": "' + RUN + b'"}'),
    "cell.json": lambda: b'[{"text": "' + RUN[: 4 * ROW] + b'"}]',
    "values.jsonl.gz": lambda: gzip.compress(b'{"text": "a", "b": [' + b"[]," * 2**13 + b"1]}"),
    "cell.tar.gz": lambda: gzip.compress(tarred(b'{"text": "' + RUN + b'"}')),
    "page.xml.gz": lambda: gzip.compress(dump([page(1, "Tarn", revision(RUN.decode()))])),
    "cell.xlsx": workbook,
    "cell.csv.xz": lambda: lzma.compress(b"id,text\n1," + RUN, preset=0),
    "cell.csv.zst": lambda: pa.compress(b"id,text\n1," + RUN, "zstd", asbytes=True),
    "cell.zip": lambda: zipped({"a.csv": b"id,text\n1," + RUN}),
    "many.zip": lambda: zipped({f"{number}.txt": RUN for number in range(3)}),
    "cell.arrow": feather,
    "cell.parquet": lambda: stored([RUN.decode()]),
    "repeats.parquet": lambda: stored(pa.DictionaryArray.from_arrays([0] * 2**12, ["a" * 2**15])),
}


@pytest.mark.parametrize("name", FILES)
def test_a_file_that_is_too_large_is_refused_by_name(cli, tmp_path, name):
    (tmp_path / name).write_bytes(FILES[name]())
    with pytest.raises(InputError, match=rf"{name}.* is too large"):
        cli("ingest", tmp_path / name, "--out", tmp_path / "w")
    assert not (tmp_path / "w").exists()


@pytest.mark.parametrize("seed", range(10))
def test_json_of_any_length_is_read_through_a_small_window(seed, monkeypatch):
    draw = random.Random(seed)
    monkeypatch.setattr(json_stream, "_CHUNK_CHARACTERS", draw.randrange(1, 50))
    values = ['é"\\\n😀' * 30, -1.5e-7, None, True, [[], {"a": 10**20}], ""]
    records = [{f"k{key}": draw.choice(values) for key in range(draw.randrange(5))} for _ in range(1000)]
    indent = draw.choice([None, 1])
    text = (
        json.dumps(records, indent=indent)
        if seed % 2
        else "\n".join(json.dumps(each, indent=indent) for each in records)
    )
    assert len(text) > ROW
    assert list(json_stream.json_objects(io.StringIO(text), "in", 0)) == records
