import json
import operator

import numpy as np
import pandas as pd
import pytest

from sparklda.errors import InputError, SparkldaError
from tests.corpora import SUBJECTS, planted_articles, write_json_lines

ARTICLES = [each | {"title": f"<b>{each['id']}"} for each in planted_articles(30, sentences=4)]


def of(*subjects):
    return [each for each in ARTICLES if each["subject"] in subjects]


@pytest.fixture
def compared(cli):
    return lambda *flags: list(map(json.loads, cli("compare", *flags, "--json").splitlines()))


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sets")
    pd.DataFrame(of("sea")).to_csv(folder / "sea.csv", index=False)
    pd.DataFrame(of("music")).to_parquet(folder / "music.parquet")
    write_json_lines(folder / "all.jsonl", ARTICLES)
    return folder


def summaries(result):
    return {key: result[key] for key in ("a", "b", "words", "verdict")}


def test_files_a_column_and_a_workspace_give_one_result_with_spark_or_without(compared, run, files, tmp_path):
    run("ingest", [files / "all.jsonl"], tmp_path)
    [expected] = compared(files / "sea.csv", files / "music.parquet")
    assert {word["word"] for word in expected["words"]["a"]} == set(SUBJECTS["sea"])
    assert {(pick["document"], pick["title"]) for pick in expected["b"]} <= {
        (each["id"], each["title"]) for each in of("music")
    }
    assert summaries(compared(tmp_path, "--by", "Subject", "sea", "music")[0]) == summaries(expected)
    assert summaries(compared(files / "all.jsonl", "--by", "subject", "sea", "music")[0]) == summaries(
        expected
    )
    assert compared(files / "sea.csv", files / "music.parquet", "--runner", "spark") == [expected]


def test_many_pairs_run_together_and_one_failure_loses_no_other(compared, files, tmp_path, runner_name):
    (tmp_path / "pairs.csv").write_text("A;B\nsea;music\nmusic;sea\nsea;absent\nno;nor\n")
    results = compared(
        files / "all.jsonl",
        "--by",
        "subject",
        "--pairs",
        tmp_path / "pairs.csv",
        "--out",
        tmp_path / "out",
        "--runner",
        runner_name,
    )
    assert results[0] == compared(files / "all.jsonl", "--by", "subject", "sea", "music")[0]
    assert (results[1]["a"], results[1]["b"]) == (results[0]["b"], results[0]["a"])
    assert pd.read_parquet(tmp_path / "out/comparison/verdicts").outcome.tolist() == [
        "different",
        "different",
        "error",
        "error",
    ]
    sentences = pd.read_parquet(tmp_path / "out/comparison/sentences").query("a == 'sea' and side == 'a'")
    assert sentences.text.tolist() == [pick["text"] for pick in results[0]["a"]]
    page = (tmp_path / "out/comparison/index.html").read_text("utf-8")
    assert "&lt;b&gt;a" in page
    assert "<b>a" not in page

    write_json_lines(
        tmp_path / "paths.jsonl", [{"a": str(files / "sea.csv"), "b": str(files / "music.parquet")}]
    )
    assert summaries(compared("--pairs", tmp_path / "paths.jsonl", "--runner", runner_name)[0]) == summaries(
        results[0]
    )


def test_identical_sets_have_no_summaries(compared, files):
    [result] = compared(files / "sea.csv", files / "sea.csv")
    assert (result["verdict"]["outcome"], result["a"], result["b"]) == ("identical", [], [])


def test_a_value_or_a_column_that_is_not_there_is_named(compared, files):
    with pytest.raises(InputError, match=r"no document has 'sky'.*kitchen, music, sea"):
        compared(files / "all.jsonl", "--by", "subject", "sea", "sky")
    with pytest.raises(InputError, match="no column 'colour'"):
        compared(files / "all.jsonl", "--by", "colour", "sea", "music")
    with pytest.raises(SparkldaError, match="compare takes A B"):
        compared(files / "all.jsonl")


def test_the_paragraphs_of_a_speech_count_as_one(cli, tmp_path):
    random = np.random.default_rng(0)
    words = ["".join(random.choice(list("bdfgklmnprt"), 3)) + "ano" for _ in range(400)]

    def verdict(*flags, shared=0, columns=("text", "side", "speech")):
        """Each speech has some words of its own, and those of one side may share some."""
        rows = [
            {
                "text": " ".join(
                    random.choice([*own, *words[:40], *words[40:70] * shared * (speech % 2)], 12)
                )
                + ".",
                "side": "ab"[speech % 2],
                "speech": speech,
            }
            for speech in range(12)
            for own in [random.choice(words, 15)]
            for _ in range(12)
        ]
        pd.DataFrame(rows)[list(columns)].to_csv(tmp_path / "in.csv", index=False)
        return json.loads(
            cli(
                "compare", tmp_path / "in.csv", "--by", "side", "a", "b", "--language", "en", "--json", *flags
            )
        )["verdict"]

    def outcome(*flags, **how):
        return operator.itemgetter("outcome", "unit")(verdict(*flags, **how))

    assert outcome("--unit", "none") == ("different", None)
    assert outcome() == outcome("--unit", "Speech") == ("chance", "speech")
    assert outcome(columns=("text", "side")) == ("chance", "row order")
    assert outcome(shared=2) == ("different", "speech")
    assert outcome(shared=2, columns=("text", "side")) == ("different", "row order")
    assert "speech" not in str(verdict("--private"))
    with pytest.raises(InputError, match="no column 'author' for --unit"):
        verdict("--unit", "author")


def test_a_group_may_be_a_field_and_in_any_spelling(cli, tmp_path):
    queues = ["Billing", "billing ", "Sales", "SALES", "Sales"]
    rows = [
        {"text": f"The harbour {word} is closed.", "fields": {"queue": queue}}
        for word, queue in zip(["gate", "ferry", "crane", "wall", "office"], queues, strict=True)
    ]
    (tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, rows)))
    (tmp_path / "pairs.csv").write_text("a,b\nBilling,sales\n")

    def sizes(*pair):
        sets = json.loads(cli("compare", tmp_path / "in.jsonl", "--by", "fields.queue", *pair, "--json"))[
            "sets"
        ]
        return [sets[side]["documents"] for side in "ab"]

    assert sizes("Billing", "sales") == sizes("--pairs", tmp_path / "pairs.csv") == [2, 3]
    assert sizes("Sales", "SALES") == [2, 1]
