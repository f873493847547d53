"""A user's table comes back from `export` as it went in: in its order, cell for cell."""

import csv
import json
import random
import uuid
from datetime import date, datetime
from decimal import Decimal

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from openpyxl.utils.escape import unescape

from sparklda.errors import InputError
from tests.corpora import planted_articles

TEXTS = [each["text"] for each in planted_articles(12, 2)]
ODD_TEXTS = ["", " ", "#N/A", "=1+1", "<p>The oven&nbsp;is hot</p>", "Oven\r\nflour\rtide\n", "<r>&</r>"]
CELLS = {
    "stars": ["1", " 1 ", "-20", ""],
    "count": ["1", "-20", "123456789012345678", ""],
    "price": ["2", "2.5", "1e-05"],
    "offset": ["2024-01-31T10:00:00+01:00", "2024-06-01T10:00:00-08:00"],
    "utc": ["2024-01-31T10:00:00.000Z", "2024-01-31 10:00:00+00:00", ""],
    "local": ["2024-01-31", "2024-01-31 10:00", "9999-12-31 23:59:59.500"],
    "flag": ["TRUE", "false", ""],
    "": ["007", 'a "b", \\c', "x\r\ny", "x\ry", "\x00\x1b", "@ann", "_x000D_", "猫😀"],
    " Labels": ["a", ""],
    "labels": ["b", "1"],
    "Language": ["EN", "en-GB", ""],
    "title": ["1", " A ", ""],
}
NANOSECONDS = [1_700_000_000_123_456_789, -1, 0]
VALUES = {
    pa.timestamp("ns"): NANOSECONDS,
    pa.timestamp("ns", "Asia/Tokyo"): NANOSECONDS,
    pa.timestamp("ms", "America/New_York"): [0, 253_402_214_400_000],
    pa.duration("ns"): NANOSECONDS,
    pa.duration("s"): [90, -5],
    pa.time64("ns"): [1, 86_399_999_999_999],
    pa.time32("ms"): [0, 1500],
    pa.uint8(): [0, 255],
    pa.uint64(): [0, 2**64 - 1],
    pa.float32(): [0.1, float("inf")],
    pa.decimal256(50, 3): [Decimal("1.500"), Decimal(10**40)],
    pa.large_string(): ["a\r\nb", ""],
    pa.binary(2): [b"\xff\x00"],
    pa.uuid(): [uuid.UUID(int=7).bytes],
    pa.null(): [None],
    pa.list_(pa.float32(), 2): [[0.5, 0.1]],
    pa.large_list(pa.timestamp("ns")): [NANOSECONDS, []],
    pa.map_(pa.string(), pa.duration("ms")): [[("a", 1)], []],
    pa.struct({"a": pa.uint8(), "A": pa.string()}): [{"a": 1, "A": "x"}],
}
IDS = {
    pa.uuid(): lambda row: uuid.UUID(int=2**127 + row).bytes,
    pa.binary(): lambda row: bytes([255, row]),
    pa.string(): lambda row: f" r{row} ",
    pa.uint16(): lambda row: row,
    pa.timestamp("ns", "UTC"): lambda row: row,
}


@pytest.fixture
def export(cli, tmp_path):
    def exported(source, name, *flags, runner="embedded"):
        out = tmp_path / f"workspace of {source.name}"
        if not out.exists():
            cli("ingest", source, "--out", out, "--runner", runner)
            cli(
                "train",
                source,
                "--out",
                out,
                "--topics",
                2,
                "--iterations",
                2,
                "--test-share",
                0,
                "--min-df",
                1,
            )
        cli("export", out / "models/default", "--to", tmp_path / name, "--runner", runner, *flags)
        return tmp_path / name

    return exported


def shuffled_rows(draw, n_rows):
    """Numbers of rows, of which some are there twice, and None for an empty row."""
    rows = [*range(n_rows), *draw.sample(range(n_rows), 3), None, None]
    draw.shuffle(rows)
    return rows


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def write_csv(path, rows, **dialect):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, **dialect).writerows(rows)
    return path


@pytest.mark.parametrize(("seed", "runner"), [(0, "spark"), (1, "embedded"), (2, "embedded")])
def test_a_generated_csv_comes_back(export, tmp_path, seed, runner):
    draw, texts = random.Random(seed), TEXTS + ODD_TEXTS
    columns = {name: draw.choices(cells, k=len(texts)) for name, cells in CELLS.items()}
    columns |= {
        "Text": texts,
        "id": [draw.choice(["{}", " {} ", ""]).format(row) for row in range(len(texts))],
    }
    names = draw.sample(list(columns), len(columns))
    rows = [
        ["" if row is None else columns[name][row] for name in names]
        for row in shuffled_rows(draw, len(texts))
    ]
    source = write_csv(tmp_path / "in.csv", [names, *rows], delimiter=draw.choice(",;\t"))
    exported = read_csv(export(source, "out.csv", "--no-guard", runner=runner))
    assert [row[: len(names)] for row in exported] == [names, *rows]
    statuses = {row[names.index("Text")]: row[exported[0].index("status")] for row in exported}
    assert (statuses["#N/A"], statuses[""]) == ("empty", "empty")

    sheet = openpyxl.load_workbook(export(source, "out.xlsx")).active
    assert not [cell for row in sheet for cell in row if cell.data_type not in ("s", "n", "b")]
    shown = [
        ["" if cell is None else unescape(str(cell)) for cell in row[: len(names)]] for row in sheet.values
    ]
    assert shown == [names, *rows]


@pytest.mark.parametrize(("seed", "runner"), [(0, "spark"), *((seed, "embedded") for seed in range(1, 5))])
def test_a_generated_parquet_table_comes_back(export, tmp_path, seed, runner):
    draw, texts = random.Random(seed), TEXTS + ODD_TEXTS
    id_type, id_of = list(IDS.items())[seed]
    columns = {
        "id": pa.array(map(id_of, range(len(texts))), id_type),
        "text": pa.array(texts, pa.large_string()),
    }
    for kind, values in VALUES.items():
        columns[f"c{len(columns)}"] = pa.array(draw.choices(values, k=len(texts)), kind)
    sizes = pa.array(draw.choices(range(3), k=len(texts)), pa.int8())
    columns["size"] = pa.DictionaryArray.from_arrays(sizes, ["low", "medium", "high"], ordered=True)
    columns["title"] = pa.array(range(len(texts)))
    table = pa.table(columns).take(shuffled_rows(draw, len(texts)))
    pq.write_table(table, source := tmp_path / "in.parquet", row_group_size=7)
    given, exported = pq.read_table(source), pq.read_table(export(source, "out.parquet", runner=runner))
    assert [name for name in given.column_names if not given[name].equals(exported[name])] == []
    assert exported["size"].chunk(0).dictionary.to_pylist() == ["low", "medium", "high"]
    assert len(read_csv(export(source, "out.csv"))) == len(given) + 1
    assert openpyxl.load_workbook(export(source, "out.xlsx")).active.max_row == len(given) + 1


def test_typed_values_are_written_to_a_csv_in_full(export, tmp_path):
    columns = {
        "seen": pa.array([NANOSECONDS[0], 0], pa.timestamp("ns", "Asia/Tokyo")),
        "took": pa.array([90, None], pa.duration("s")),
        "day": pa.array([datetime(2026, 3, 1, 18), datetime(2026, 3, 1, 18, 0, 0, 250_000)]),
    }
    pq.write_table(pa.table({"id": [1, 2], "text": TEXTS[:2]} | columns), source := tmp_path / "in.parquet")
    assert [row[2:5] for row in read_csv(export(source, "out.csv"))[1:]] == [
        ["2023-11-15 07:13:20.123456789+0900", "0:01:30", "2026-03-01 18:00:00"],
        ["1970-01-01 09:00:00+0900", "", "2026-03-01 18:00:00.25"],
    ]


def test_sparks_default_timestamps_keep_far_dates(export, tmp_path):
    times = [datetime(9999, 12, 31), datetime(1, 1, 1)]
    table = pa.table({"text": TEXTS[:2], "until": times})
    pq.write_table(
        table, source := tmp_path / "in.parquet", use_deprecated_int96_timestamps=True, store_schema=False
    )
    assert pq.read_table(export(source, "out.parquet"))["until"].to_pylist() == times


def test_json_numbers_keep_their_digits(export, tmp_path):
    numbers = [["12345678901234567890123", "0.12345678901234567890123", "1"], ["1", "1e999", "2.5"]]
    lines = [
        f'{{"a": {a}, "b": {b}, "c": {c}, "text": {json.dumps(text)}}}'
        for (a, b, c), text in zip(numbers, TEXTS, strict=False)
    ]
    (source := tmp_path / "in.jsonl").write_text("\n".join(lines))
    assert [row[1:4] for row in read_csv(export(source, "out.csv"))[1:]] == numbers


def test_a_workbook_keeps_its_numbers_dates_and_empty_rows(export, tmp_path):
    rows = [
        ("id", "text", "day", "ok", "zip"),
        (2, TEXTS[0], datetime(2024, 2, 1), True, "007"),
        (None,) * 5,
        (1, TEXTS[1], datetime(2024, 2, 2, 9, 30), False, "12"),
    ]
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(source := tmp_path / "in.xlsx")
    assert [row[:5] for row in openpyxl.load_workbook(export(source, "out.xlsx")).active.values] == rows
    assert pq.read_table(export(source, "out.parquet"))["day"][0].as_py().date() == date(2024, 2, 1)


def test_a_cell_that_excel_would_cut_is_refused_and_nothing_is_left(export, tmp_path):
    source = write_csv(tmp_path / "in.csv", [["text"], [TEXTS[0]], [], [TEXTS[1] + " oven" * 7000]])
    with pytest.raises(InputError, match="row 3 has more in 'text'"):
        export(source, "out/big.xlsx")
    assert list((tmp_path / "out").iterdir()) == []
    assert len(read_csv(export(source, "any.csv", "--no-keep-order"))) == 4


def test_an_empty_part_is_read_and_an_empty_file_alone_is_named(cli, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/part-0.csv").touch()
    with pytest.raises(InputError, match=r"part-0\.csv is empty"):
        cli("ingest", tmp_path / "in", "--out", tmp_path / "w")
    write_csv(tmp_path / "in/part-1.csv", [["text", "kind", "topic"], [TEXTS[0], "kind", "topic"]])
    assert cli("ingest", tmp_path / "in", "--out", tmp_path / "w").startswith("1 article")
