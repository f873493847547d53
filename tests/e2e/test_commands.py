"""The commands as a user runs them, each in its own process."""

import json
import os
import pty
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pyspark
import pytest

from tests.corpora import drawn_documents, dump, page, revision

ROOT = Path(__file__).parents[2]
SETTINGS = [
    "--topics",
    "4",
    "--summarizer",
    "random",
    "--iterations",
    "10",
    "--finish-passes",
    "3",
    "--seed",
    "5",
]
NO_JAVA = {"JAVA_HOME": os.devnull}


def sparklda(
    *arguments, environment=None, launcher=(sys.executable, "-m", "sparklda"), stderr=subprocess.PIPE
):
    command = [*launcher, *map(str, arguments)]
    return subprocess.run(
        command,
        stdout=subprocess.PIPE,
        stderr=stderr,
        text=True,
        env=os.environ | (environment or {}),
        check=False,
    )


def snapshot(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*")}


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """Long enough for the sketch to use several shards."""
    documents = drawn_documents(400, 1200, 300, 4, seed=0)
    texts = [
        " ".join(
            f"The {' '.join(f'w{word}' for word in part)} is in it." for part in np.array_split(words, 90)
        )
        for words in documents
    ]
    path = tmp_path_factory.mktemp("input") / "dump.xml"
    path.write_bytes(
        dump([page(number, f"Page {number}", revision(text)) for number, text in enumerate(texts)])
    )
    return path


@pytest.fixture(scope="module")
def first_run(source, tmp_path_factory):
    out = tmp_path_factory.mktemp("trained")
    result = sparklda("train", source, "--out", out, *SETTINGS, environment=NO_JAVA)
    assert result.returncode == 0, result.stderr
    return out, result


def test_results_go_to_stdout_and_plain_log_lines_to_stderr(first_run):
    out, result = first_run
    assert result.stdout.startswith("400 articles (en), 0 skipped")
    assert result.stdout.endswith(f"Report: {out}/reports/index.html\n")
    assert all(line[2] == line[5] == ":" and line.isprintable() for line in result.stderr.splitlines())
    assert result.stderr.count("training default") == 1 and "done in 0.0 s" not in result.stderr


def test_spark_submit_on_one_core_gives_the_same_tables(source, first_run, tmp_path):
    submit = Path(pyspark.__file__).parent / "bin/spark-submit"
    launcher = [
        submit,
        "--master",
        "local[1]",
        "--driver-java-options",
        "-XX:TieredStopAtLevel=1",
        "--conf",
        "spark.ui.enabled=false",
        ROOT / "jobs/train.py",
    ]
    environment = {
        "PYSPARK_PYTHON": sys.executable,
        "SPARK_HOME": str(submit.parents[1]),
        "SPARK_LOCAL_IP": "127.0.0.1",
    }
    result = sparklda(
        source,
        "--out",
        tmp_path,
        "--finish-in",
        "rounds",
        *SETTINGS,
        environment=environment,
        launcher=launcher,
    )
    assert result.returncode == 0, result.stdout
    for table, key in [("summaries", "id"), ("vocabulary", "word_id"), ("models/default/topics", "topic")]:
        one, two = (
            pd.read_parquet(out / table).set_index(key).sort_index() for out in (tmp_path, first_run[0])
        )
        # A topic's uid follows the settings, and finish_in differs.
        one, two = (frame.drop(columns="topic_uid", errors="ignore") for frame in (one, two))
        pd.testing.assert_frame_equal(one, two, check_exact=True)


def test_a_repeated_command_and_those_that_only_read_need_no_java_and_write_nothing(source, first_run):
    out, first = first_run
    before = snapshot(out)
    assert sparklda("train", source, "--out", out, *SETTINGS, environment=NO_JAVA).stdout == first.stdout
    assert sparklda("evaluate", out, environment=NO_JAVA).stdout in first.stdout
    assert sparklda("report", out, environment=NO_JAVA).stdout == f"{out}/reports/index.html\n"
    summarized = sparklda(
        "summarize", source, "--out", out, "--summarizer", "random", "--seed", "5", environment=NO_JAVA
    )
    assert f"{400 * 27:,} sentences kept" in summarized.stdout
    assert snapshot(out) == before


def test_topics_are_numbered_as_in_the_table(first_run):
    model = first_run[0] / "models/default"
    words = pd.read_parquet(model / "vocabulary").word
    expected = {
        row.topic: words[row.probabilities.argmax()] for row in pd.read_parquet(model / "topics").itertuples()
    }
    as_json = json.loads(sparklda("topics", model, "--json", environment=NO_JAVA).stdout)
    as_text = [line.split() for line in sparklda("topics", model, "--words", "1").stdout.splitlines()[1:]]
    assert (
        {topic["topic"]: topic["words"][0] for topic in as_json}
        == {int(row[0]): row[-1] for row in as_text}
        == expected
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["absent.xml"], "absent.xml does not exist"),
        (["--rate", "0"], "rate is 0.0"),
        (["--rate", "7"], "rate is 7.0"),
        (["--topics", "1"], "topics is 1"),
        (["--colour", "red"], "unrecognized arguments: --colour"),
        (["--config", ROOT / "pyproject.toml"], "unknown setting"),
    ],
)
def test_a_mistake_exits_2_with_one_line_before_spark_starts(source, first_run, arguments, cause):
    before = snapshot(first_run[0])
    result = sparklda("train", source, *arguments, "--out", first_run[0], environment=NO_JAVA)
    assert (result.returncode, result.stdout, len(result.stderr.splitlines())) == (2, "", 1)
    assert cause in result.stderr
    assert snapshot(first_run[0]) == before


def test_missing_java_gets_one_line(source, tmp_path):
    result = sparklda("ingest", source, "--out", tmp_path / "out", "--runner", "spark", environment=NO_JAVA)
    assert (result.returncode, len(result.stderr.splitlines())) == (1, 1)
    assert "install Java 17" in result.stderr
    assert not (tmp_path / "out").exists()


def test_a_terminal_gets_a_bar():
    program = (
        "import logging; from sparklda.progress import log, step; log.setLevel(logging.INFO)\n"
        "with step('counting'): pass"
    )
    ours, theirs = pty.openpty()
    sparklda(
        launcher=[sys.executable, "-c", program],
        stderr=theirs,
        environment={"TERM": "xterm-256color", "NO_COLOR": ""},
    )
    shown = os.read(ours, 65536).decode(errors="replace")
    os.close(ours)
    os.close(theirs)
    assert "counting" in shown
    assert "━" in shown


def test_small_sets_are_compared_without_java(tmp_path):
    (tmp_path / "a.txt").write_text("The baker lit the oven an hour before dawn.")
    (tmp_path / "b.txt").write_text("The ferry left the pier an hour before dawn.")
    result = sparklda("compare", tmp_path / "a.txt", tmp_path / "b.txt", environment=NO_JAVA)
    assert "1. The baker lit the oven an hour before dawn. [a]" in result.stdout
    assert "pier 1/0" in result.stdout
    assert "warning" in result.stderr
