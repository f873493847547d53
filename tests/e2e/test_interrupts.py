"""A command that is stopped leaves no process and no half of a table, and needs no Java to begin with."""

import json
import os
import signal
import subprocess
import sys
import time

import psutil
import pyarrow.parquet as pq
import pytest

from tests.corpora import planted_articles, write_json_lines
from tests.files import built_at

NO_JAVA = os.environ | {"JAVA_HOME": os.devnull, "PATH": os.devnull}


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """Large enough for worker processes."""
    articles = planted_articles(60, 200)
    copies = [each | {"id": f"{each['id']}-{copy}"} for copy in range(8) for each in articles]
    return write_json_lines(tmp_path_factory.mktemp("input") / "in.jsonl", copies)


def stopped(words, at_line, cause, environment=NO_JAVA, after_seconds=0):
    """Returns the exit code and the lines from then on. Fails if a process outlives the command."""
    command = [
        sys.executable,
        "-m",
        "sparklda",
        *map(str, words),
        "--iterations",
        "1000000",
        "--keep-repeated",
        "--verbose",  # It logs the start of each stage too.
    ]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as process:
        try:
            assert any(at_line in line for line in process.stderr)
            time.sleep(after_seconds)
            children = psutil.Process(process.pid).children(recursive=True)
            process.send_signal(cause)
            lines = process.communicate(timeout=120)[1].splitlines()
        finally:
            process.kill()
    assert children or os.cpu_count() == 1
    _, left = psutil.wait_procs(children, timeout=30)
    assert [each for each in left if each.status() != psutil.STATUS_ZOMBIE] == []
    return process.returncode, lines


@pytest.mark.parametrize(("cause", "exit_code"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_ctrl_c_and_a_kill_leave_only_whole_tables(cli, source, tmp_path, cause, exit_code):
    assert stopped(["train", source, "--out", tmp_path], "splitting sentences", cause)[0] == exit_code
    tables = {path.name for path in tmp_path.iterdir() if path.is_dir() and not path.name.startswith("_")}
    assert {"articles", "skipped"} <= tables == built_at(tmp_path).keys()
    assert all(len(pq.read_table(tmp_path / name)) == 480 for name in tables & {"articles", "sentences"})
    assert "28,800 sentences kept" in cli("summarize", source, "--out", tmp_path)


def test_sigterm_in_a_refresh_leaves_a_status_that_says_so(source, tmp_path):
    words = ["refresh", source, "--out", tmp_path, "--snapshot", "2026-01-01", "--topics", "3"]
    assert stopped(words, "training default", signal.SIGTERM)[0] == 143
    status = json.loads((tmp_path / "status.json").read_text())
    assert (status["outcome"], status["message"], status["latest"]) == ("failed", "interrupted", None)


def test_ctrl_c_ends_a_spark_job_that_would_run_for_hours(cli, source, tmp_path):
    cli("train", source, "--out", tmp_path, "--topics", "2", "--iterations", "2", "--keep-repeated")
    words = ["train", source, "--out", tmp_path, "--master", "local[1]"]
    exit_code, lines = stopped(words, "training default", signal.SIGINT, os.environ, after_seconds=8)
    assert (exit_code, any("interrupted; the same command" in line for line in lines)) == (130, True)


def test_fit_works_in_a_script_without_a_main_guard_or_java(source, tmp_path):
    (tmp_path / "script.py").write_text(
        "import sys, pandas, sparklda\n"
        "print('started')\n"
        "model = sparklda.fit(pandas.read_json(sys.argv[1], lines=True), topics=3, iterations=5)\n"
        "print(len(model.topics()), 'pyspark' in sys.modules)\n"
    )
    command = [sys.executable, tmp_path / "script.py", source]
    assert (
        subprocess.run(command, capture_output=True, text=True, env=NO_JAVA, check=True).stdout
        == "started\n3 False\n"
    )
