"""Spark's own cluster manager: a master and two workers, each a process of its own."""

import os
from collections.abc import Sequence
from contextlib import suppress

import psutil

from benchmarks.servers import QUICK_JVM, SPARK_HOME, Servers, free_port
from benchmarks.submitting import Submitter

WORKERS = 2

_ENVIRONMENT = {
    # Nothing can be made under a file, even by root: this home cannot be written to.
    "HOME": f"{os.devnull}/home",
    "SPARK_MASTER_OPTS": "-Dspark.master.rest.enabled=false",
    "SPARK_DAEMON_JAVA_OPTS": QUICK_JVM,
}


class Standalone:
    """The driver runs beside the master, and so do the workers, unless they are given hosts."""

    def __init__(
        self,
        servers: Servers,
        *,
        workers: Sequence[Servers] = (),
        worker_cores: int = 1,
        worker_memory: str = "4g",
    ) -> None:
        # Executors keep their shuffles and caches there.
        self.spill_folder = servers.folder / "spill"
        environment = _ENVIRONMENT | {"SPARK_LOCAL_DIRS": str(self.spill_folder)}

        def start(host: Servers, name: str, kind: str, *arguments: object, ready: str) -> psutil.Popen:
            command = SPARK_HOME / "bin/spark-class", f"org.apache.spark.deploy.{kind}"
            address = "--host", host.address, "--webui-port", 0
            return host.start(name, *command, *address, *arguments, ready=ready, environment=environment)

        port = free_port()
        url = f"spark://{servers.address}:{port}"
        start(servers, "master", "master.Master", "--port", port, ready="I have been elected leader")
        size = "--cores", worker_cores, "--memory", worker_memory, "--work-dir", "."
        self._workers = [
            start(host, f"worker-{number}", "worker.Worker", *size, url, ready="Successfully registered")
            for number, host in enumerate(workers or [servers] * WORKERS)
        ]
        properties = {
            "spark.cores.max": str(WORKERS * worker_cores),
            "spark.executor.cores": str(worker_cores),
            "spark.scheduler.minRegisteredResourcesRatio": "1.0",
        }
        self.submitter = Submitter(
            master=url, folder=servers.folder, properties=properties, prefix=servers.prefix
        )

    def executors(self) -> list[psutil.Process]:
        """A worker's other child is what is left of the script that started it."""
        children = (child for worker in self._workers for child in worker.children())
        return [child for child in children if _is_java(child)]


def _is_java(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return bool(process.name() == "java")
    return False
