"""How each stage's time, memory and traffic grow with a dump, on a standalone cluster.

make build/hadoop/jars && python -m benchmarks.scale CORPUS.parquet --words 50e6 500e6 --stores disk hdfs
"""

import argparse
import re
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil

from benchmarks import daemons
from benchmarks.generated import write_dump
from benchmarks.servers import ROOT, Servers
from benchmarks.standalone import Standalone
from benchmarks.watching import EXECUTOR_JVM, ROLES, WORKER, Look, Watch, event_log_properties, events

_HEADING = (
    "| Stage | Seconds | Of those, serial | Executors, core s | Of those, Java | Sent, MB "
    "| Driver, MB | Driver's JVM, MB | Largest worker, MB | Executor's JVM, MB | Disk, MB |\n|---|"
    + "--:|"
    * 10
)
_SECONDS_A_LOOK, _SECONDS_A_TICK = 0.5, 0.01
_HDFS_BLOCK_BYTES = 2**27

Spans = list[tuple[float, float]]


def stage_ends(driver: psutil.Popen, log: Path) -> list[tuple[str, float]]:
    """Follow the driver's log to its end."""
    ends = []
    with log.open("w", buffering=1) as file:
        for line in driver.stdout:
            file.write(f"{time.time():.2f} {line}")
            if "finishing round 1 of" in line:
                ends.append(("sketching", time.time()))
            if done := re.search(r"([a-z].*): done in", line):
                ends.append((done[1], time.time()))
    if driver.wait():
        raise SystemExit(f"the run failed; see {log}")
    return [*ends, ("the rest", time.time())]


def parallel_spans(event_folder: Path) -> Spans:
    """When Spark ran a stage of several tasks. More machines can shorten no other time."""
    stages = (event["Stage Info"] for event in events(event_folder, "StageCompleted"))
    return [
        (stage["Submission Time"] / 1e3, stage["Completion Time"] / 1e3)
        for stage in stages
        if stage["Number of Tasks"] > 1
    ]


def table_row(label: str, start: float, end: float, looks: list[Look], parallel: Spans) -> str:
    looks, ticks = [look for look in looks if start < look.at <= end], np.arange(start, end, _SECONDS_A_TICK)
    is_serial = np.ones(len(ticks), bool)
    for first, last in parallel:
        is_serial &= (ticks < first) | (ticks >= last)
    python, java = (sum(look.core_seconds[role] for look in looks) for role in (WORKER, EXECUTOR_JVM))
    peaks = (max((look.resident_bytes[role] for look in looks), default=0) / 1e6 for role in ROLES)
    sent, disk = sum(look.sent_bytes for look in looks), max((look.disk_bytes for look in looks), default=0)
    times = end - start, is_serial.sum() * _SECONDS_A_TICK, python + java, java
    cells = (
        *(f"{each:,.1f}" for each in times),
        *(f"{each:,.0f}" for each in (sent / 1e6, *peaks, disk / 1e6)),
    )
    return f"| {label} | " + " | ".join(cells) + " |"


def measure(cluster: Standalone, dump: Path, site: Path | None, flags: list[str]) -> None:
    """With a `site`, the input and the workspace are on its HDFS."""
    folder = dump.parent / ("hdfs" if site else "disk")
    submitter = cluster.submitter.given(properties=event_log_properties(folder / "events"))
    source, workspace, stored_in = str(dump), str(folder / "workspace"), folder / "workspace"
    if site:
        source, workspace, stored_in = "hdfs:///run/dump.xml.bz2", "hdfs:///run/out", site.parent / "hadoop"
        daemons.hadoop_fs(site, "-mkdir", "/run")
        daemons.hadoop_fs(site, "-put", dump, source)
        submitter = replace(submitter, environment={"HADOOP_CONF_DIR": str(site)})
    settings = "--config", ROOT / "conf/wikipedia.toml", "--finish-in", "rounds", *flags
    looks, started = [], time.time()
    with (
        submitter.start("train", source, "--out", workspace, *settings) as driver,
        ThreadPoolExecutor() as pool,
    ):
        watch = Watch(driver, cluster.executors, [stored_in, cluster.spill_folder])
        following = pool.submit(stage_ends, driver, folder / "log")
        while not following.done():
            time.sleep(_SECONDS_A_LOOK)
            looks.append(watch.look())
    parallel, first = parallel_spans(folder / "events"), started
    print(_HEADING)
    for label, end in following.result():
        print(table_row(label, first, end, looks, parallel))
        first = end
    print(table_row("in all", started, first, looks, parallel), flush=True)
    if site:
        daemons.hadoop_fs(site, "-rm", "-r", "/run")
    else:
        shutil.rmtree(workspace)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other flags go to `sparklda train`.")
    parser.add_argument("corpus", type=Path, help="Parquet with long English articles in the column `text`")
    parser.add_argument("--words", type=float, nargs="+", default=[50e6, 500e6], help="a run for each size")
    parser.add_argument("--stores", nargs="+", choices=["disk", "hdfs"], default=["disk"], help="and store")
    parser.add_argument("--out", type=Path, default=Path("out/scale"), help="a new folder")
    parser.add_argument("--executor-cores", type=int, default=1, help="for each of the two executors")
    arguments, flags = parser.parse_known_args()
    out = arguments.out.absolute()
    with Servers(out) as servers:
        cluster = Standalone(servers, worker_cores=arguments.executor_cores)
        memory = {
            "spark.executor.memory": "3g",
            "spark.driver.memory": "2g",
            "spark.driver.maxResultSize": "0",
        }
        cluster.submitter = cluster.submitter.given(properties=memory)
        if "hdfs" in arguments.stores:
            daemons.start_hdfs(servers, out / "site", {}, _HDFS_BLOCK_BYTES)
        for n_words in map(int, arguments.words):
            (folder := out / f"{n_words}-words").mkdir()
            xml_bytes = write_dump(dump := folder / "dump.xml.bz2", arguments.corpus, n_words)
            for store in arguments.stores:
                print(f"\n{n_words:,} words, in {xml_bytes / 1e6:,.0f} MB of XML, on {store}\n")
                measure(cluster, dump, out / "site" if store == "hdfs" else None, flags)


if __name__ == "__main__":
    main()
