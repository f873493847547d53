"""Run sparklda's jobs by spark-submit, as docs/cluster.md does."""

import subprocess
import sys
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import psutil

from benchmarks.servers import ENVIRONMENT, LOOPBACK, QUICK_JVM, ROOT, SPARK_HOME

_PACKED = (
    "--py-files",
    f"{ROOT}/dist/sparklda.zip",
    "--archives",
    f"{ROOT}/dist/environment.tar.gz#environment",
)
PACKED_PYTHON = "./environment/bin/python"
ON_LOOPBACK = {"spark.driver.host": LOOPBACK, "spark.ui.enabled": "false"}
# As where sparklda is installed on every node. Workers then start sooner, and find their kernels compiled.
_INSTALLED = {
    "spark.pyspark.python": sys.executable,
    "spark.pyspark.driver.python": sys.executable,
    "spark.python.daemon.module": "sparklda.runners.spark.daemon",
    "spark.python.unix.domain.socket.enabled": "true",
}
# For executors that lack sparklda, or get it only with the job.
PLAIN_DAEMON = {"spark.python.daemon.module": "pyspark.daemon"}
FOR_SHORT_JOBS = {
    "spark.sql.shuffle.partitions": "2",
    "spark.sql.codegen.wholeStage": "false",
    "spark.driver.extraJavaOptions": QUICK_JVM,
    "spark.executor.extraJavaOptions": QUICK_JVM,
}


@dataclass(frozen=True, kw_only=True)
class Submitter:
    master: str
    folder: Path
    prefix: tuple[str, ...] = ()
    options: tuple[str, ...] = ()
    properties: dict[str, str] = field(default_factory=dict)
    environment: dict[str, str] = field(default_factory=dict)

    def given(self, *options: str, properties: dict[str, str] | None = None) -> Self:
        return replace(
            self, options=(*self.options, *options), properties=self.properties | (properties or {})
        )

    def packed(self) -> Self:
        """Executors have only what `make dist` built."""
        return self.given(*_PACKED, properties=PLAIN_DAEMON | {"spark.pyspark.python": PACKED_PYTHON})

    def start(self, job: str | Path, *arguments: object) -> psutil.Popen:
        """`job` is a command's name, or a file. spark-submit puts the driver's stderr into its stdout."""
        properties = ON_LOOPBACK | _INSTALLED | self.properties
        command = [
            *self.prefix,
            *(SPARK_HOME / "bin/spark-submit", "--master", self.master, *self.options),
            *(word for pair in properties.items() for word in ("--conf", "=".join(pair))),
            job if isinstance(job, Path) else ROOT / f"jobs/{job}.py",
            *arguments,
        ]
        with (self.folder / "spark-submit.log").open("w") as log:
            return psutil.Popen(
                list(map(str, command)),
                env=ENVIRONMENT | self.environment,
                cwd=self.folder,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                start_new_session=True,
            )

    def run(self, job: str | Path, *arguments: object, exit_code: int = 0) -> str:
        with self.start(job, *arguments) as driver:
            output, _ = driver.communicate()
        if driver.returncode != exit_code:
            log = (self.folder / "spark-submit.log").read_text()[-5000:]
            raise RuntimeError(f"{job} exited with {driver.returncode}, not {exit_code}:\n{output}\n{log}")
        return str(output)
