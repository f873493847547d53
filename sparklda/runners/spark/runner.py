"""The runner for clusters, and for whatever is too large for the embedded one."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from functools import cached_property, partial, reduce

import numpy as np
import pyarrow as pa
from pyspark.errors import AnalysisException
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from sparklda.errors import InputError
from sparklda.files.folder import Folder
from sparklda.files.systems import UsersFile
from sparklda.progress import log
from sparklda.rows import PATH, ROW, Clock, Columns, Memory, NewScratch, Place, Rows, columns_of
from sparklda.runners import machine
from sparklda.runners.spark import memory, shape
from sparklda.runners.spark.clock import core_clock, wall_clock
from sparklda.runners.spark.connect import is_connect
from sparklda.runners.spark.executors import (
    needed_packages,
    require_packages,
    require_visible,
    smallest_machine,
)
from sparklda.runners.spark.frames import column, for_arrow, verifying
from sparklda.runners.spark.inputs import InputPaths, as_given, with_nanosecond_times
from sparklda.runners.spark.launch import Launcher
from sparklda.runners.spark.rows import OnSpark, SparkRows
from sparklda.runners.spark.stored import StoredRows
from sparklda.runners.spark.tables import live_rows
from sparklda.sources.table_formats import LiveTable

_TASKS_A_CORE = 4


class SparkRunner(OnSpark):
    """`why` is logged when it first has work."""

    def __init__(self, launcher: Launcher, why: str = "") -> None:
        self._launcher, self._why = launcher, why
        self._seen_paths: set[str] | None = None
        self._seen_packages: set[str] = set()
        self.inputs = []

    @property
    def spark(self) -> SparkSession:
        return self._launcher.spark

    @property
    def cores(self) -> int:
        return self._connect_cores if is_connect(self.spark) else shape.count_cores(self.spark)

    @cached_property
    def _connect_cores(self) -> int:
        """To count them takes a job."""
        return shape.count_cores(self.spark)

    @property
    def is_one_machine(self) -> bool:
        return shape.is_local(self.spark)

    @property
    def task_threads(self) -> int:
        return self.wide.threads

    @property
    def wide_tasks(self) -> int:
        return self.wide.count

    @cached_property
    def wide(self) -> shape.WideTasks:
        return shape.wide_tasks(self.spark, self.cores)

    def start(self, local_paths: Sequence[str] = ()) -> None:
        if self._seen_paths is None:
            self._launcher.require_java()
            if self._why:
                log.info("running on Spark: %s", self._why)
            self._seen_paths = set()
        if not self.is_one_machine or self._launcher.is_submitted:
            require_packages(self.spark, (needed := needed_packages()) - self._seen_packages)
            self._seen_packages = needed
        if not self.is_one_machine or is_connect(self.spark):
            require_visible(self.spark, set(local_paths) - self._seen_paths)
        self._seen_paths.update(local_paths)

    def read(self, folder: Folder, schema: pa.Schema | None = None, *, large_rows: bool = False) -> Rows:
        return StoredRows.of(self, folder, schema, large_rows=large_rows)

    def rows(self, table: pa.Table, *, spread: bool = False) -> Rows:
        n_parts = max(min(len(table), _TASKS_A_CORE * self.cores), 1) if spread else 1
        numbers = SparkRows.numbered(self, n_parts)
        return numbers.map(partial(_partitioned, table.combine_chunks(), n_parts), table.schema)

    def split_files(
        self, files: Sequence[UsersFile], end: bytes, cut_off: Sequence[UsersFile], scratch: NewScratch
    ) -> Rows:
        """Plain files and bzip2 are read in parallel splits."""
        paths = self._paths(files, scratch)
        # To Spark an archive that ends early is corrupt. Only those may end in an error.
        whole = [file for file in files if file not in cut_off]
        frames = [
            self.spark.read.option("ignoreCorruptFiles", is_cut)
            .text(paths.patterns(chosen), lineSep=end.decode())
            .select(F.col("_metadata.file_path").alias(PATH), F.col("value").cast("binary").alias("chunk"))
            for chosen, is_cut in ((whole, False), (cut_off, True))
            if chosen
        ]
        return self._by_path(reduce(lambda first, second: first.union(second), frames), paths)

    def remote_contents(self, files: Sequence[UsersFile], scratch: NewScratch) -> Rows:
        paths = self._paths(files, scratch)
        contents = self.spark.read.format("binaryFile").load(paths.patterns(files))
        return self._by_path(
            contents.select(F.col("_metadata.file_path").alias(PATH), F.col("content").alias("chunk")), paths
        )

    def remote_parquet(self, files: Sequence[UsersFile], scratch: NewScratch) -> Rows:
        paths = self._paths(files, scratch)
        try:
            frame = verifying(self.spark).parquet(*paths.patterns(files), mergeSchema=len(files) > 1)
        except AnalysisException as error:
            cause = str(error).splitlines()[0]
            raise InputError(
                f"Spark cannot read the columns of {files[0].path}; convert or drop: {cause}"
            ) from error
        place = F.col("_metadata.file_path").alias(PATH), F.col("_metadata.row_index").alias(ROW)
        return with_nanosecond_times(
            self._by_path(frame.select(*map(column, frame.columns), *place), paths), files
        )

    def live_rows(self, table: UsersFile) -> Rows:
        assert isinstance(table, LiveTable)
        return SparkRows(self, frame := live_rows(self.spark, table), for_arrow(frame))

    def _paths(self, files: Sequence[UsersFile], scratch: NewScratch) -> InputPaths:
        self.inputs = [*self.inputs[-2:], InputPaths(files, scratch())]
        return self.inputs[-1]

    def _by_path(self, frame: DataFrame, paths: InputPaths) -> Rows:
        """With the files' own paths in place of the URIs that Spark reports."""
        schema = for_arrow(frame)
        return SparkRows(self, frame, schema).map(partial(_with_own_paths, paths.paths_by_uri()), schema)

    def overlapping(self, scratch: NewScratch) -> AbstractContextManager[None]:
        from sparklda.runners.spark.mllib import checkpoints_in

        return checkpoints_in(self.spark.sparkContext, scratch())

    def memory(self) -> dict[Place, Memory]:
        return self._memory

    @cached_property
    def _memory(self) -> dict[Place, Memory]:
        settings, here = partial(shape.setting, self.spark), machine.memory_bytes()
        if self.is_one_machine and not is_connect(self.spark):
            return memory.limits(settings, here, self.cores)
        of_tasks = memory.task_limits(settings, partial(smallest_machine, self.spark))
        if is_connect(self.spark):
            return {"driver": Memory(here), **of_tasks}
        return memory.limits(settings, here, 0) | of_tasks

    def clock(self) -> AbstractContextManager[Clock]:
        return wall_clock() if is_connect(self.spark) else core_clock(self.spark)

    def task_counts(self) -> tuple[int, int]:
        if self._seen_paths is None or is_connect(self.spark):
            return 0, 0
        tracker = self.spark.sparkContext.statusTracker()
        stages = [stage for stage in map(tracker.getStageInfo, tracker.getActiveStageIds()) if stage]
        return sum(stage.numCompletedTasks for stage in stages), sum(stage.numTasks for stage in stages)


def _partitioned(table: pa.Table, n_parts: int, numbers: pa.RecordBatch) -> pa.Table:
    return table.take(
        np.concatenate([np.arange(each, len(table), n_parts) for each in numbers["id"].to_pylist()])
    )


def _with_own_paths(paths_by_uri: dict[str, str], batch: pa.RecordBatch) -> Columns:
    uris = batch[PATH].dictionary_encode()
    paths = pa.array([paths_by_uri[as_given(uri)] for uri in uris.dictionary.to_pylist()])
    return columns_of(batch) | {PATH: paths.take(uris.indices)}
