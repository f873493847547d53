"""Servers on loopback, for the cluster tests and benchmarks. They end with the block that started them."""

import os
import socket
import subprocess
import time
from collections.abc import Mapping
from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path
from typing import Self

import psutil
import pyspark

ROOT = Path(__file__).parents[1]
SPARK_HOME = Path(pyspark.__file__).parent
LOOPBACK = "127.0.0.1"
# For short work, on which Java's optimizing compiler costs more than it saves.
QUICK_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
# No PYTHONPATH, so that executors have only what they are sent.
ENVIRONMENT = {
    "SPARK_HOME": str(SPARK_HOME),
    "SPARK_LOCAL_IP": LOOPBACK,
    "SPARKLDA_EMBEDDINGS": "none",
    **{name: os.environ[name] for name in ("PATH", "JAVA_HOME") if name in os.environ},
}

_SECONDS_TO_START = 300


def free_port() -> int:
    with socket.create_server((LOOPBACK, 0)) as server:
        return int(server.getsockname()[1])


class Servers:
    """Each server has a folder of its name, with its log. `prefix` is what runs a command on their host."""

    address = LOOPBACK
    prefix: tuple[str, ...] = ()

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._started: list[psutil.Popen] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for process in self.processes():
            with suppress(psutil.NoSuchProcess):
                process.kill()
        for server in self._started:
            server.wait()

    def start(
        self, name: str, *command: object, ready: str, environment: Mapping[str, str] | None = None
    ) -> psutil.Popen:
        """Returns once the log holds the text `ready`."""
        log = self.folder / name / "log"
        log.parent.mkdir(parents=True, exist_ok=True)
        with log.open("w") as file:
            variables = {**ENVIRONMENT, **(environment or {})}
            server = psutil.Popen(
                [*self.prefix, *map(str, command)], env=variables, cwd=log.parent, stdout=file, stderr=file
            )
        self._started.append(server)
        deadline = time.monotonic() + _SECONDS_TO_START
        while ready not in log.read_text():
            if server.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{name} did not start:\n{log.read_text()[-5000:]}")
            time.sleep(0.2)
        ports = [each.laddr for each in server.net_connections() if each.status == psutil.CONN_LISTEN]
        if exposed := [port for port in ports if not ip_address(port.ip.removeprefix("::ffff:")).is_loopback]:
            raise RuntimeError(f"{name} listens beyond loopback, on {exposed}")
        return server

    def run(self, *command: object) -> str:
        """To its end. Returns what it printed."""
        ended = subprocess.run(
            [*self.prefix, *map(str, command)], capture_output=True, text=True, check=False
        )
        if ended.returncode:
            raise RuntimeError(f"{command[0]} failed:\n{ended.stderr[-5000:]}")
        return ended.stdout

    def processes(self) -> list[psutil.Process]:
        running = [server for server in self._started if server.poll() is None]
        return [each for server in running for each in (*server.children(recursive=True), server)]
