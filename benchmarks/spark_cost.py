"""What `train --runner spark` costs on this machine, for each of several installations of sparklda.

python -m benchmarks.spark_cost CORPUS --python ../earlier/.venv/bin/python .venv/bin/python --topics 100
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.watching import event_log_properties, events

_SECONDS_A_LOOK = 0.25


def measure(python: str, flags: list[str], folder: Path) -> str:
    """Spark's processes are nobody's children at their end, so their times are read as they run."""
    logged = (f"--spark={key}={value}" for key, value in event_log_properties(folder / "events").items())
    command = [python, "-m", "sparklda", "train", *flags, "--out", "workspace", "--runner", "spark", *logged]
    environment, started = os.environ | {"SPARKLDA_EMBEDDINGS": "none"}, time.perf_counter()
    spent: dict[psutil.Process, tuple[str, float]] = {}
    driver = psutil.Popen(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL)
    while driver.poll() is None:
        with suppress(psutil.Error):
            for each in (driver, *driver.children(recursive=True)):
                spent[each] = "Java" if each.name() == "java" else "Python", sum(each.cpu_times()[:2])
        time.sleep(_SECONDS_A_LOOK)
    if driver.returncode:
        raise SystemExit(f"{python} failed")
    java, others = (sum(each for kind, each in spent.values() if kind == name) for name in ("Java", "Python"))
    counts = {kind: len(list(events(folder / "events", kind))) for kind in ("JobStart", "TaskEnd")}
    figures = time.perf_counter() - started, java + others, java, *counts.values()
    return f"| {python} | " + " | ".join(f"{figure:.0f}" for figure in figures) + " |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other flags go to `sparklda train`.")
    parser.add_argument("corpus", type=os.path.abspath)
    parser.add_argument("--python", type=os.path.abspath, nargs="+", default=[sys.executable])
    arguments, flags = parser.parse_known_args()
    print("| Python | Seconds | Core s | Of those, Java | Jobs | Tasks |\n|---|--:|--:|--:|--:|--:|")
    for python in arguments.python:
        with tempfile.TemporaryDirectory() as folder:
            print(measure(python, [arguments.corpus, *flags], Path(folder)), flush=True)


if __name__ == "__main__":
    main()
