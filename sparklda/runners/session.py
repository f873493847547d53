"""What one command or call runs on: the file systems of its paths, and the runner that it is given."""

import os
import re
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from sparklda.config import InputConfig, RunConfig
from sparklda.errors import ConfigError
from sparklda.files.folder import Folder
from sparklda.progress import log
from sparklda.rows import Runner
from sparklda.runners.embedded.runner import EmbeddedRunner
from sparklda.runners.machine import require_system, usable_cores, why_no_java
from sparklda.sources.discovery import discover
from sparklda.sources.formats import Format, InputFile
from sparklda.store.workspace import Workspace

if TYPE_CHECKING:
    from sparklda.runners.spark.launch import Launcher

# docs/commands.md gives the reasons for these.
MOST_EMBEDDED_BYTES, MOST_EMBEDDED_ARCHIVE_BYTES, _FEW_CORES = 2**31, 2**26, 4
_IN_CATALOG = "table:"
_LEAST_BYTES_FOR_PROCESSES, _MOST_BYTES_OF_A_SHORT_JOB = 2**19, 2**27


class Session:
    """Use it as a context manager: leaving it stops whatever it started.

    `callers` is the SparkSession of a program that calls sparklda. `needs_spark` is why it must be used.
    """

    def __init__(self, config: RunConfig | None = None, callers: Any = None, needs_spark: str = "") -> None:
        require_system()
        self.config, self._callers, self._needs_spark = config or RunConfig(), callers, needs_spark
        self._exits = ExitStack()
        self._remote_path = ""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._exits.close()

    @cached_property
    def launcher(self) -> "Launcher":
        from sparklda.runners.spark.launch import Launcher

        launcher = Launcher(self.config, self._callers)
        self._exits.callback(launcher.stop)
        return launcher

    def locate(self, path: str | os.PathLike[str]) -> Folder:
        """Where Spark is already running, a path without a scheme is on its default file system."""
        path = os.fspath(path)
        has_scheme = re.match(r"[a-z][a-z0-9+.-]+:/", path)
        if not path.startswith("file:") and (has_scheme or self._has_remote_default()):
            from sparklda.runners.spark.hadoop import HadoopFiles

            if self.config.runner == "embedded":
                raise ConfigError(f"only Spark reads {path}; copy it here, or leave out --runner embedded")
            files = HadoopFiles(self.launcher.spark, path)
            if not files.root.startswith("file:"):
                self._remote_path = files.root
                return Folder(files, files.root)
        return Folder.local(re.sub("^file:(//)?", "", path))

    def discover(self, inputs: Sequence[str], config: InputConfig) -> list[InputFile]:
        paths = [name for name in inputs if not name.startswith(_IN_CATALOG)]
        tables = [self._catalog_table(name) for name in dict.fromkeys(inputs) if name not in paths]
        return [*(discover(paths, config, self.locate) if paths or not tables else []), *tables]

    def _catalog_table(self, name: str) -> InputFile:
        from sparklda.runners.spark.tables import catalog_table

        if self.config.runner == "embedded":
            raise ConfigError(f"only Spark reads {name}; leave out --runner embedded")
        self._needs_spark = f"{name} is in Spark's catalog"
        return catalog_table(self.launcher.spark, name)

    def _has_remote_default(self) -> bool:
        if self._callers is None:
            return is_submitted() and self.config.runner != "embedded"
        context: Any = getattr(vars(self._callers).get("_sc"), "_jsc", None)
        return bool(context) and not context.hadoopConfiguration().get("fs.defaultFS").startswith("file:")

    def workspace(
        self, root: Folder, files: Sequence[InputFile] = (), engines: Sequence[str] = (), size: int = 0
    ) -> Workspace:
        """With the runner that suits these inputs, or this many bytes, or else the articles that it holds."""
        size = size or (0 if files else (root / "articles").size_bytes())
        return Workspace(root, self.runner(files, engines, size), rebuild=self.config.rebuild)

    def runner(self, files: Sequence[InputFile] = (), engines: Sequence[str] = (), size: int = 0) -> Runner:
        size, asked = size + sum(file.entry.size for file in files), self.config.runner
        why = self._why_only_spark(engines)
        if asked == "embedded" and why:
            raise ConfigError(f"{why}; leave out --runner embedded")
        why = (why or self._why_spark(files, size)) if asked == "auto" else f"--runner {asked} was given"
        if why and asked != "embedded":
            from sparklda.runners.spark.runner import SparkRunner

            # MLlib's arithmetic and Hadoop's bzip2 are the JVM's own work.
            is_light = set(engines) <= {"gibbs"} and all(file.compression != "bz2" for file in files)
            self.launcher.is_short_job = is_light and 0 < size < _MOST_BYTES_OF_A_SHORT_JOB
            return SparkRunner(self.launcher, why)
        why = why or f"the input is {size / 1e6:,.1f} MB, on this machine"
        runner = EmbeddedRunner(why, uses_processes=size >= _LEAST_BYTES_FOR_PROCESSES)
        self._exits.callback(runner.stop)
        return runner

    def _why_only_spark(self, engines: Sequence[str]) -> str:
        if engine := next((engine for engine in engines if engine != "gibbs"), None):
            return f"the engine {engine} is Spark's"
        return f"{self._remote_path} is not on this machine" if self._remote_path else self._needs_spark

    def _why_spark(self, files: Sequence[InputFile], size: int) -> str:
        if is_submitted() and self._callers is None:
            return "spark-submit started this"
        if self.config.master or self.config.spark:
            return "--master or --spark was given"
        why = _why_too_large(files, size)
        if why and self._callers is None and (lack := why_no_java()):
            log.warning("Spark would suit this better, since %s, but %s", why, lack)
            return ""
        return why


def _why_too_large(files: Sequence[InputFile], size: int) -> str:
    archives = [file.entry.size for file in files if file.format is Format.DUMP and file.compression == "bz2"]
    if max(archives, default=0) > MOST_EMBEDDED_ARCHIVE_BYTES and usable_cores() > _FEW_CORES:
        return "only Spark unpacks a large bzip2 dump on every core"
    return f"the input is over {MOST_EMBEDDED_BYTES / 2**30:g} GiB" if size > MOST_EMBEDDED_BYTES else ""


def is_submitted() -> bool:
    return "PYSPARK_GATEWAY_PORT" in os.environ


def active_spark() -> Any:
    """The program's own SparkSession, if it has one. PySpark is not imported to find out."""
    sql = sys.modules.get("pyspark.sql")
    return sql.SparkSession.getActiveSession() if sql else None
