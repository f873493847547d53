"""Several columns make one document, and --split makes several of one text."""

import json
import textwrap

import pandas as pd
import pytest

import sparklda
from sparklda.config import InputConfig
from sparklda.config.flags import as_flags
from sparklda.errors import InputError
from tests.corpora import planted_articles, write_json_lines

TEXTS = [each["text"].replace("\n", " ") for each in planted_articles(12, 2)]
QUICK = ["--topics", "2", "--iterations", "2", "--test-share", "0", "--min-df", "1"]


def articles(out):
    table = pd.read_parquet(out / "articles")
    return table.assign(length=table.id.str.len()).sort_values(["sparklda_position", "length", "id"])


def exported(cli, out):
    cli("export", out / "models/default", "--to", out.parent / "out.csv")
    return pd.read_csv(out.parent / "out.csv", dtype=str, keep_default_na=False)


def test_two_columns_are_one_document_and_come_back_as_two(cli, tmp_path):
    table = pd.DataFrame({"Title": ["Ovens", "", "Tides", "#N/A"], "Abstract": [*TEXTS[:2], "", ""]})
    table.to_csv(source := tmp_path / "in.csv", index=False)
    cli(
        "train",
        source,
        "--out",
        tmp_path / "w",
        "--text-column",
        "title",
        "--text-column",
        "abstract",
        *QUICK,
    )
    assert articles(tmp_path / "w").text.tolist() == [f"Ovens\n\n{TEXTS[0]}", TEXTS[1], "Tides"]
    back = exported(cli, tmp_path / "w")
    assert back[list(table)].equals(table)
    model = sparklda.load_model(tmp_path / "w/models/default")
    assert (
        model.transform(table).tokens[:2].tolist()
        == model.infer([f"Ovens. {TEXTS[0]}", TEXTS[1]]).tokens.tolist()
    )
    with pytest.raises(InputError, match="no column 'body', only: Title, Abstract"):
        cli("ingest", source, "--out", tmp_path / "w", "--text-column", "title", "--text-column", "body")


def test_nested_fields_are_joined_too(cli, tmp_path):
    source = write_json_lines(tmp_path / "in.jsonl", [{"fields": {"summary": "Ovens", "body": TEXTS[0]}}])
    settings = {"text_column": ["fields.summary", "fields.body"]}
    cli("ingest", source, "--out", tmp_path / "w", *as_flags(InputConfig, settings))
    assert articles(tmp_path / "w").text.tolist() == [f"Ovens\n\n{TEXTS[0]}"]


def test_a_file_with_a_text_a_line_is_told_to_split(cli, tmp_path):
    (source := tmp_path / "notes.txt").write_text("\n".join(text.lower().replace(".", "") for text in TEXTS))
    with pytest.raises(InputError, match=r"one document.*--split lines"):
        cli("train", source, "--out", tmp_path / "w")
    cli("ingest", source, "--out", tmp_path / "w", "--split", "lines")
    found = articles(tmp_path / "w")
    assert found.text.tolist() == source.read_text().splitlines()
    assert (found.id.iloc[-1], set(found.source)) == ("notes.txt#12", {"notes.txt"})


@pytest.mark.parametrize("suffix", ["txt", "md"])
def test_a_book_is_split_at_its_blank_lines(cli, tmp_path, suffix):
    (source := tmp_path / f"book.{suffix}").write_text(
        "\r\n\r\n".join(textwrap.fill(text, 60) for text in TEXTS)
    )
    cli("ingest", source, "--out", tmp_path / "w", "--split", "paragraphs")
    assert articles(tmp_path / "w").text.tolist() == TEXTS


def test_pieces_of_cells_carry_their_row(cli, tmp_path):
    cells = ["\r\n\r\n".join(TEXTS[:10]), f"<p>{TEXTS[10]}</p><p>{TEXTS[11]}</p>", ""]
    pd.DataFrame({"id": [9, 2, 5], "source": list("abc"), "text": cells}).to_csv(
        source := tmp_path / "in.csv", index=False
    )
    cli("train", source, "--out", tmp_path / "w", "--split", "paragraphs", *QUICK)
    back = exported(cli, tmp_path / "w")
    assert back.text.tolist() == [*TEXTS, ""]
    assert back[["id", "source", "sparklda_source"]].values[9:].tolist() == [
        ["9#10", "a", "9"],
        ["2#1", "b", "2"],
        ["2#2", "b", "2"],
        ["5", "c", "5"],
    ]


def test_a_footer_and_rich_text_come_back_and_a_stray_file_is_no_row(cli, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/logo.png").write_bytes(b"\x89PNG")
    (tmp_path / "in/report.csv").write_text(f"id,text\n1,{TEXTS[0]}\n2,{TEXTS[1]}\n,\nOpen cases\n=By Ann,\n")
    cli("train", tmp_path / "in", "--out", tmp_path / "w", *QUICK)
    assert exported(cli, tmp_path / "w")[["id", "status"]].values.tolist() == [
        *(["1", "ok"], ["2", "ok"], ["", "empty"], ["Open cases", "footer"], ["'=By Ann", "footer"])
    ]
    cli("export", tmp_path / "w/models/default", "--to", tmp_path / "out.parquet")
    assert pd.read_parquet(tmp_path / "out.parquet").id.dropna().tolist() == [1, 2]
    rich = [[text, {"type": "bold", "text": ' "é"'}] for text in TEXTS[:2]]
    cli(
        "train",
        write_json_lines(tmp_path / "in.jsonl", [{"text": each} for each in rich]),
        "--out",
        tmp_path / "w",
        *QUICK,
    )
    assert list(map(json.loads, exported(cli, tmp_path / "w").text)) == rich
