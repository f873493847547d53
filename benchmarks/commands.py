"""What a user waits: whole commands on new workspaces, beside an earlier commit in the same run.

Kernels are compiled beforehand, except in the row for a first run. Nothing else should be running.
"""

import argparse
import io
import os
import subprocess
import sys
import tarfile
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import psutil

ROOT = Path(__file__).parents[1]
HEADING = "| Command | Earlier, s | Now, s | Ratio | Earlier, MB | Now, MB |\n|---|--:|--:|--:|--:|--:|"


class Cost(NamedTuple):
    """`peak_bytes` is of all its processes together."""

    seconds: float
    peak_bytes: int


def measure(command: list[str], folder: Path, **environment: str) -> Cost:
    started, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile() as log:
        process = psutil.Popen(command, cwd=folder, env=os.environ | environment, stdout=log, stderr=log)
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children(True))))
            with suppress(psutil.TimeoutExpired):
                process.wait(0.2)
        if process.returncode:
            log.seek(0)
            raise SystemExit(f"failed: {' '.join(command)}\n{log.read().decode()}")
    return Cost(time.perf_counter() - started, peak)


class Version(NamedTuple):
    code: Path
    folder: Path

    def run(self, *words: object, **environment: str) -> Cost:
        command = [sys.executable, "-m", "sparklda", *map(str, words)]
        return measure(
            command, self.folder, PYTHONPATH=str(self.code), PYTHONDONTWRITEBYTECODE="", **environment
        )


def prepare(commit: str, folder: Path, sample: Path) -> tuple[Version, Version]:
    archive = subprocess.run(
        ["git", "archive", commit, "sparklda"], cwd=ROOT, capture_output=True, check=True
    )
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as code:
        code.extractall(folder / "code", filter="data")
    versions = Version(folder / "code", folder / "earlier"), Version(ROOT, folder / "now")
    for version in versions:
        version.folder.mkdir()
        version.run("train", sample, "--out", "warm-up", "--sample", 300, "--topics", 5, "--iterations", 30)
    return versions


def row(name: str, earlier: Cost, now: Cost) -> str:
    times = f"{earlier.seconds:.1f} | {now.seconds:.1f} | {now.seconds / earlier.seconds:.2f}"
    return f"| {name} | {times} | {earlier.peak_bytes / 1e6:,.0f} | {now.peak_bytes / 1e6:,.0f} |"


def table_rows(earlier: Version, now: Version, table: Path, by: str) -> Iterator[str]:
    commands: dict[str, list[object]] = {
        "`train`, a table, 20 topics": ["train", table, "--out", "table", "--topics", 20],
        "`export`": ["export", "table/models/default", "--to", "table.csv"],
        "`topics --by`": ["topics", "table/models/default", "--by", by],
        "`infer`": ["infer", "table/models/default", table, "--out", "inferred"],
    }
    costs = {}
    for name, words in commands.items():
        costs[name] = earlier.run(*words), now.run(*words)
        yield row(name, *costs[name])
    train_earlier, train_now = next(iter(costs.values()))
    by_words = now.run("train", table, "--out", "by-words", "--topics", 20, "--embeddings", "none")
    yield row("`train`, the table, `--embeddings none`", train_earlier, by_words)
    first = now.run(
        "train", table, "--out", "first", "--topics", 20, NUMBA_CACHE_DIR=str(now.folder / "kernels")
    )
    yield row("`train`, the table, the first run after installing", train_earlier, first)
    for peer in filter(find_spec, ["tomotopy", "topica"]):
        cost = measure([sys.executable, "-m", "benchmarks.raw_text", peer, str(table)], ROOT)
        yield row(f"`train`, the table; earlier is {peer} from raw text, 1,000 sweeps", cost, train_now)


def corpus_rows(earlier: Version, now: Version, corpus: Path, *, also_on_spark: bool) -> Iterator[str]:
    words = ["train", corpus, "--topics", 100, "--out"]
    yield row(
        f"`train`, {corpus.stem}, 100 topics", *(each.run(*words, corpus.stem) for each in (earlier, now))
    )
    if also_on_spark:
        words += [f"{corpus.stem}-on-spark", "--runner", "spark"]
        yield row("The same with `--runner spark`", earlier.run(*words), now.run(*words))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, nargs="+", default=[], help="run embedded, and on Spark")
    parser.add_argument("--table", type=Path, help="a small Parquet table, which is saved as CSV first")
    parser.add_argument("--by", default="party", help="a column of the table")
    parser.add_argument("--large", type=Path, nargs="+", default=[], help="run embedded")
    parser.add_argument(
        "--against", default="a7694bd", help="the earlier commit; by default the last release"
    )
    arguments = parser.parse_args()
    if not (sample := arguments.table or next(iter(arguments.corpus + arguments.large), None)):
        parser.error("name at least one input")
    with tempfile.TemporaryDirectory() as name:
        earlier, now = prepare(arguments.against, folder := Path(name), sample.resolve())
        rows = []
        if arguments.table:
            pd.read_parquet(arguments.table).to_csv(folder / "table.csv", index=False)
            rows.append(table_rows(earlier, now, folder / "table.csv", arguments.by))
        for corpus in arguments.corpus + arguments.large:
            rows.append(corpus_rows(earlier, now, corpus.resolve(), also_on_spark=corpus in arguments.corpus))
        print(HEADING)
        for line in (line for each in rows for line in each):
            print(line, flush=True)


if __name__ == "__main__":
    main()
