"""What a Spark job uses, seen from outside: its processes and folders, and Spark's own event log."""

import json
import os
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

DRIVER, DRIVER_JVM, WORKER, EXECUTOR_JVM = ROLES = "driver", "driver JVM", "worker", "executor JVM"


def event_log_properties(folder: Path) -> dict[str, str]:
    folder.mkdir(parents=True)
    return {
        "spark.eventLog.enabled": "true",
        "spark.eventLog.dir": folder.as_uri(),
        "spark.eventLog.compress": "false",
        "spark.eventLog.rolling.enabled": "false",
    }


def events(folder: Path, kind: str) -> Iterator[dict[str, Any]]:
    for log in folder.glob("[!.]*"):
        with log.open() as lines:
            yield from (
                json.loads(line) for line in lines if line.startswith(f'{{"Event":"SparkListener{kind}"')
            )


@dataclass(frozen=True)
class Look:
    """By role: CPU seconds since the look before, and the resident bytes of the largest process.

    `sent_bytes` went between any two processes over TCP, since the look before.
    """

    at: float
    core_seconds: dict[str, float]
    resident_bytes: dict[str, int]
    disk_bytes: int
    sent_bytes: int


class Watch:
    def __init__(
        self, driver: psutil.Process, executors: Callable[[], list[psutil.Process]], folders: Sequence[Path]
    ) -> None:
        self._driver, self._executors, self._folders = driver, executors, folders
        self._spent: dict[psutil.Process, float] = {}
        self._sent_bytes = _loopback_bytes()

    def look(self) -> Look:
        seconds, resident = dict.fromkeys(ROLES, 0.0), Counter[str]()
        for role, process in self._processes():
            with suppress(psutil.Error):
                spent = sum(process.cpu_times()[:2])
                seconds[role] += spent - self._spent.get(process, 0)
                self._spent[process] = spent
                resident[role] = max(resident[role], process.memory_info().rss)
        before, self._sent_bytes = self._sent_bytes, _loopback_bytes()
        disk_bytes = sum(map(size_bytes, self._folders))
        return Look(time.time(), seconds, resident, disk_bytes, self._sent_bytes - before)

    def _processes(self) -> list[tuple[str, psutil.Process]]:
        found = []
        families = [
            (DRIVER_JVM, DRIVER, self._driver),
            *((EXECUTOR_JVM, WORKER, jvm) for jvm in self._executors()),
        ]
        for jvm_role, python_role, jvm in families:
            with suppress(psutil.Error):
                found.append((jvm_role, jvm))
                found += [
                    (python_role, each) for each in jvm.children(recursive=True) if "python" in each.name()
                ]
        return found


def _loopback_bytes() -> int:
    return int(psutil.net_io_counters(pernic=True)["lo"].bytes_sent)


def size_bytes(folder: Path) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(FileNotFoundError):
                total += os.lstat(os.path.join(parent, name)).st_size
    return total
