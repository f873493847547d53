"""A user's columns are all carried, and come back as they were typed."""

import csv
import json
import random

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import sparklda
from sparklda.errors import InputError
from sparklda.sources import text_file
from sparklda.sources.tables import text_tables
from tests.corpora import planted_articles, write_json_lines

TEXTS = [each["text"] for each in planted_articles(6, 2)]
QUICK = ["--topics", "2", "--iterations", "5"]


def articles(out):
    return sorted(pq.read_table(out / "articles").to_pylist(), key=lambda row: row["sparklda_position"])


def write_csv(path, rows, **dialect):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, **dialect).writerows(rows)
    return path


def test_cells_and_headers_are_exported_as_they_were_typed(cli, tmp_path, runner_name):
    columns = {
        "id": ["1", "2"],
        "text": TEXTS[:2],
        "version": ["3.1", "3.10"],
        "code": ["12E3", "7"],
        "huge": ["1e999", "1"],
        "long": ["123456789012345.6789", "0.5"],
        "price ${usd}": ["2", "2.5"],
        "${env:HOME}": ["2.0", "1e-05"],
        "a.b `c`": ["TRUE", "FALSE"],
        "when": ["2026-03-01T18:00:00", ""],
    }
    source = write_csv(tmp_path / "in.csv", [columns, *zip(*columns.values(), strict=True)])
    cli("ingest", source, "--out", tmp_path / "w", "--runner", runner_name)
    cli("train", source, "--out", tmp_path / "w", *QUICK, "--test-share", "0")
    cli("export", tmp_path / "w/models/default", "--to", tmp_path / "out.csv", "--runner", runner_name)
    exported = pd.read_csv(tmp_path / "out.csv", dtype=str, keep_default_na=False)
    assert exported[list(columns)].to_dict("list") == columns
    assert [row["price ${usd}"] for row in articles(tmp_path / "w")] == [2, 2.5]


def test_a_folder_value_keeps_its_zeros(cli, tmp_path):
    for number, code in enumerate(["007", "120"]):
        (folder := tmp_path / f"in/zip={code}/year=2024").mkdir(parents=True)
        pq.write_table(pa.table({"text": [TEXTS[number]]}), folder / "a.parquet")
    cli("ingest", tmp_path / "in", "--out", tmp_path / "w")
    assert [(row["zip"], row["year"]) for row in articles(tmp_path / "w")] == [("007", 2024), ("120", 2024)]


def test_tables_with_the_names_of_notices_are_read(cli, tmp_path):
    (tmp_path / "in").mkdir()
    for name, text in zip(["complaint", "notice", "citation", "license"], TEXTS, strict=False):
        write_csv(tmp_path / f"in/{name}.csv", [["text"], [text]])
    assert cli("ingest", tmp_path / "in", "--out", tmp_path / "w").startswith("4 articles (en), 0 skipped")


def test_a_link_that_leads_in_a_loop_is_named(cli, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/again").symlink_to(tmp_path / "in")
    with pytest.raises(InputError, match="again is a link that leads in a loop"):
        cli("ingest", tmp_path / "in", "--out", tmp_path / "w")


def test_names_that_differ_in_case_or_meet_our_own_lose_nothing(cli, tmp_path, runner_name):
    (tmp_path / "in").mkdir()
    write_csv(
        tmp_path / "in/a.csv", [["body", "Product", "text", "original_text"], [TEXTS[0], "oven", "x", "y"]]
    )
    nested = {"Date": "May", "date": 5}
    write_json_lines(tmp_path / "in/b.jsonl", [{"body": TEXTS[1], "product": "ferry", "seen": nested}])
    cli("ingest", tmp_path / "in", "--out", tmp_path / "w", "--text-column", "body", "--runner", runner_name)
    first, second = articles(tmp_path / "w")
    assert (first["Product"], second["Product"], json.loads(second["seen"])) == ("oven", "ferry", nested)
    assert (first["original_original_text"], first["original_text"]) == ("x", "y")


@pytest.mark.parametrize(
    ("values", "stored"),
    [
        ([1, None, 2.5], [1.0, None, 2.5]),
        ([2**60 + 1, 0.5], [str(2**60 + 1), "0.5"]),
        ([2**70, 1], [str(2**70), "1"]),
        ([True, 1, "a"], ["true", "1", "a"]),
        ([[], [1], None], [[], [1], None]),
        ([{"a": 1}, {"b": [{"c": "x"}]}], [{"a": 1, "b": None}, {"a": None, "b": [{"c": "x"}]}]),
        ([{"a": 1}, {"a": "x"}], [{"a": "1"}, {"a": "x"}]),
        ([{}, {}], ["{}", "{}"]),
        ([[1], {"a": 1}], ["[1]", '{"a":1}']),
        (["half \ud83d"], ["half ?"]),
    ],
)
@pytest.mark.parametrize("batch_cells", [1, 100])
def test_json_values_get_one_type_however_they_are_batched(
    cli, tmp_path, monkeypatch, values, stored, batch_cells
):
    monkeypatch.setattr(text_tables, "_BATCH_CELLS", batch_cells)
    records = [{"text": text, "own": value} for text, value in zip(TEXTS, values, strict=False)]
    cli("ingest", write_json_lines(tmp_path / "in.jsonl", records), "--out", tmp_path / "w")
    assert [row["own"] for row in articles(tmp_path / "w")] == stored


@pytest.mark.parametrize("seed", range(12))
def test_a_file_that_is_read_in_pieces_gives_its_rows_in_order(cli, tmp_path, monkeypatch, seed):
    monkeypatch.setattr(text_file, "PIECE_BYTES", 150)
    draw, source = random.Random(seed), tmp_path / ("in.csv" if seed % 4 else "in.jsonl")

    def cell():
        return "c" + "".join(draw.choices(["é", ",", '"', "\n", " x", "\t"], k=draw.randrange(12))) + "."

    rows = [{"id": str(number), "text": f"The oven {number} is hot.", "note": cell()} for number in range(60)]
    if seed % 4 == 0:
        write_json_lines(source, rows)
    else:
        write_csv(
            source,
            [rows[0], *(row.values() for row in rows)],
            delimiter=draw.choice(",;\t") if seed % 4 > 1 else ",",
        )
    if seed % 4 == 1:
        # A quote inside a cell that is not quoted misplaces every cut after it.
        source.write_bytes(source.read_bytes().replace(b"oven 3 is", b'oven 3" is'))
        rows[3]["text"] = 'The oven 3" is hot.'
    cli("ingest", source, "--out", tmp_path / "w")
    assert [{name: row[name] for name in rows[0]} for row in articles(tmp_path / "w")] == rows


def test_a_fault_in_a_later_piece_is_named_by_its_line_in_the_file(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(text_file, "PIECE_BYTES", 150)
    rows = [["id", "text"], *([number, TEXTS[0]] for number in range(30)), [30, "Too", "many"]]
    with pytest.raises(InputError, match="line 32 has 3 cells"):
        cli("ingest", write_csv(tmp_path / "in.csv", rows), "--out", tmp_path / "w")


def test_a_text_that_is_too_large_is_skipped_before_it_leaves_the_reader(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(text_tables, "MAX_TEXT_CHARACTERS", 500)
    records = [{"text": text} for text in (TEXTS[0], "a" * 501, "b" * 501, "")]
    cli("ingest", write_json_lines(tmp_path / "in.jsonl", records), "--out", tmp_path / "w")
    skipped = pq.read_table(tmp_path / "w/skipped").to_pylist()
    assert sorted((row["reason"], row["record"]["text"]) for row in skipped) == [
        ("empty", ""),
        *[("too_large", None)] * 2,
    ]


def test_fit_gives_one_corpus_with_and_without_a_folder(tmp_path):
    frame = pd.DataFrame(
        {"text": [*TEXTS, *[TEXTS[0]] * 3], "stars": range(9), "odd": [1, "a", object()] * 3}
    )
    with_folder, without = (
        sparklda.fit(frame, out=out, topics=2, iterations=5) for out in (tmp_path / "w", None)
    )
    assert len(articles(tmp_path / "w")) == 9
    assert (with_folder.probabilities == without.probabilities).all()
