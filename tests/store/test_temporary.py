import os
import signal
import subprocess
import sys
from pathlib import Path

from sparklda.files.temporary import temporary_folder

HOLDER = """
import pathlib, sys
from sparklda.files.temporary import temporary_folder
with temporary_folder() as folder:
    pathlib.Path(folder, "rows.csv").write_text("secret")
    print(folder, flush=True)
    sys.stdin.read()
"""


def test_the_folder_is_gone_on_leaving(tmp_path):
    with temporary_folder(inside=str(tmp_path)) as folder:
        Path(folder, "rows.csv").write_text("secret")
    assert list(tmp_path.iterdir()) == []


def test_the_folder_goes_when_the_whole_process_group_is_killed(tmp_path):
    pipes = dict.fromkeys(["stdin", "stdout"], subprocess.PIPE)
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen(
        [sys.executable, "-c", HOLDER], env=environment, start_new_session=True, **pipes
    ) as holder:
        assert Path(holder.stdout.readline().decode().strip(), "rows.csv").is_relative_to(tmp_path)
        os.killpg(holder.pid, signal.SIGKILL)
        holder.stdout.read()  # Until the remover, which shares this pipe, has ended.
    assert list(tmp_path.iterdir()) == []
