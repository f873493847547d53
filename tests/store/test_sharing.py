"""A model's folder can be handed on: it holds no passage, and a saved one no id, title or path."""

import shutil

import pyarrow.parquet as pq
import pytest

import sparklda
from tests.corpora import planted_articles, write_json_lines

SIGNATURE = "Kind regards from the zzsigned desk of ours"


def readable(folder):
    """All that the files hold, with Parquet unpacked."""
    files = [path for path in folder.rglob("*") if path.is_file()]
    tables = [str(pq.read_table(path).to_pydict()) for path in files if path.suffix == ".parquet"]
    return " ".join([*tables, *(path.read_bytes().decode("latin-1") for path in files)]).lower()


@pytest.fixture(scope="module", params=["with titles", "without"])
def workspace(cli, tmp_path_factory, request):
    folder = tmp_path_factory.mktemp("zzfolder")
    records = [
        {
            "id": f"zzid{number}",
            "ssn": f"zzcolumn{number}",
            "text": f"Dear zzname{'abcdefghij'[number // 10]}{'abcdefghij'[number % 10]}, hello. "
            f"{each['text']} {SIGNATURE}.",
        }
        | ({"title": f"zztitle{number}"} if request.param == "with titles" else {})
        for number, each in enumerate(planted_articles())
    ]
    source = write_json_lines(folder / "zzfile.jsonl", records)
    cli("train", source, "--out", folder / "out", "--topics", 3, "--iterations", 40)
    return folder / "out"


def test_a_copied_folder_holds_no_passage_and_still_works(cli, workspace, tmp_path):
    assert all(secret in readable(workspace) for secret in ("zzname", "zzsigned", "zzcolumn", "zzfile"))
    held = readable(copy := shutil.copytree(workspace / "models/default", tmp_path / "copy"))
    assert [
        each for each in ("zzname", "zzsigned", "zzcolumn", "zzfile", "zzfolder", " and the ") if each in held
    ] == []
    assert "zzid" in cli("topics", copy, "--articles", 1)


def test_a_saved_model_holds_ids_and_titles_only_when_asked(workspace, tmp_path):
    model = sparklda.load_model(workspace / "models/default")
    assert all(
        top[0]["title"].startswith(("zztitle", "Dear zzname")) for top in model.topics(articles=1).articles
    )
    model.save(tmp_path / "plain")
    model.save(tmp_path / "asked", articles=True)
    assert "zzid" not in (plain := readable(tmp_path / "plain"))
    assert [
        each for each in ("zzname", "zzsigned", "zztitle", "zzcolumn", "zzfile", "zzfolder") if each in plain
    ] == []
    assert "zzid" in (asked := readable(tmp_path / "asked")) and "zzname" not in asked
    # A repeated sentence is still passed over.
    texts = [f"The harbour. {SIGNATURE}.", "The harbour."]
    assert sparklda.load_model(tmp_path / "plain").infer(texts).tokens.tolist() == [1, 1]
