"""Local mode, killed together with its JVM."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

from tests.corpora import planted_articles, write_json_lines


@pytest.fixture
def temporary():
    """Java's sockets go there too, and `tmp_path` is too long for them."""
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


def test_no_shuffled_row_outlives_a_killed_run(tmp_path, temporary):
    source = write_json_lines(tmp_path / "in.jsonl", planted_articles())
    command = [
        sys.executable,
        "-m",
        "sparklda",
        "train",
        source,
        "--out",
        tmp_path / "w",
        "--master",
        "local[1]",
    ]
    environment = os.environ | {
        "TMPDIR": str(temporary),
        "JAVA_TOOL_OPTIONS": f"-Djava.io.tmpdir={temporary}",
    }
    with subprocess.Popen(command, env=environment, start_new_session=True) as process:
        while not any(temporary.rglob("shuffle_*.data")):
            assert process.poll() is None
            time.sleep(0.1)
        os.killpg(process.pid, signal.SIGKILL)
    deadline = time.monotonic() + 30
    while left := [name for _, _, names in os.walk(temporary) for name in names if "shuffle" in name]:
        assert time.monotonic() < deadline, left
        time.sleep(0.1)
