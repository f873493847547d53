"""A Spark session that starts only when a stage has work to do."""

import logging
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property

import pyspark
from pyspark import SparkConf, SparkContext
from pyspark.errors import PySparkRuntimeError
from pyspark.java_gateway import launch_gateway
from pyspark.sql import SparkSession

from sparklda.config import RunConfig
from sparklda.errors import ConfigError, SparkldaError
from sparklda.files.temporary import temporary_folder
from sparklda.progress import step
from sparklda.runners import machine
from sparklda.runners.spark.connect import borrowed, is_connect
from sparklda.runners.spark.interrupts import cancelling_jobs, python_handlers
from sparklda.runners.spark.shape import is_local

# Rows here are whole articles, and Spark's defaults assume rows of a few numbers.
_DEFAULTS = {
    "spark.app.name": "sparklda",
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.execution.arrow.maxBytesPerBatch": "16m",
    # Above this, a join would deal out again the rows that are cached in one part.
    "spark.sql.maxSinglePartitionBytes": str(2**63 - 1),
    "spark.sql.parquet.columnarReaderBatchSize": "512",
    "spark.sql.files.maxPartitionBytes": "64m",
    "spark.sql.files.openCostInBytes": "512k",
    "spark.sql.files.ignoreCorruptFiles": "false",
    "spark.sql.files.ignoreMissingFiles": "false",
    "spark.sql.legacy.parquet.nanosAsLong": "true",
    # Partition values are read from the paths as they are typed.
    "spark.sql.sources.partitionColumnTypeInference.enabled": "false",
    "spark.sql.parquet.outputTimestampType": "TIMESTAMP_MICROS",
    # Arrow's calendar. Spark would refuse to write a date before 1582.
    "spark.sql.parquet.datetimeRebaseModeInWrite": "CORRECTED",
    # To close a file, HDFS's client mostly has to ask twice, and would sleep 0.4 s between. Each sleep is
    # twice the last, so with more tries it still waits minutes for a busy name node.
    "spark.hadoop.dfs.client.block.write.locateFollowingBlock.initial.delay.ms": "10",
    "spark.hadoop.dfs.client.block.write.locateFollowingBlock.retries": "15",
    "spark.ui.showConsoleProgress": "false",
    # The core clock adds up a model's stages, of which MLlib has thousands.
    "spark.ui.retainedJobs": "10000",
    "spark.ui.retainedStages": "10000",
    "spark.python.sql.dataFrameDebugging.enabled": "false",
}
if pyspark.__version__.startswith(("3.", "4.0.")):
    # Their batches for Python have no limit in bytes.
    _DEFAULTS["spark.sql.execution.arrow.maxRecordsPerBatch"] = "512"
_COMMITTERS = ("spark.sql.sources.commitProtocolClass", "spark.sql.parquet.output.committer.class")
_LOCAL_DEFAULTS = {
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.driver.maxResultSize": "0",
    "spark.driver.extraJavaOptions": "-XX:+UseParallelGC",
    "spark.ui.enabled": "false",
    "spark.python.daemon.module": "sparklda.runners.spark.daemon",
    # From Spark 4.1. A TCP connection to a worker can stall for good when it is full in both directions.
    "spark.python.unix.domain.socket.enabled": "true",
}

# Optimizing compilers, Java's and Spark's, take longer over a short job than they save it.
_SHORT_JOB = {
    "spark.driver.extraJavaOptions": "-XX:+UseParallelGC -XX:TieredStopAtLevel=1",
    "spark.sql.codegen.wholeStage": "false",
    "spark.sql.adaptive.enabled": "false",
}


class Launcher:
    """Wraps a caller's SparkSession, which it leaves running, or starts and stops its own."""

    # Known before it starts, this shortens a run in local mode.
    is_short_job = False

    def __init__(self, config: RunConfig, callers: SparkSession | None = None) -> None:
        self._config, self._callers = config, callers
        self._has_java, self._exits = False, ExitStack()
        self._last_exits = ExitStack()

    @property
    def is_submitted(self) -> bool:
        """Whether spark-submit or a caller started Spark, and so has chosen the master and the memory."""
        return "PYSPARK_GATEWAY_PORT" in os.environ or self._callers is not None

    def require_java(self) -> None:
        if not (self.is_submitted or self._has_java):
            machine.require_java()
        self._has_java = True

    @cached_property
    def spark(self) -> SparkSession:
        if self._callers is not None and is_connect(self._callers):
            return self._exits.enter_context(borrowed(self._callers, _DEFAULTS))
        spark = self._beside(self._callers) if self._callers is not None else self._own()
        if is_local(spark) and not spark.sparkContext.getConf().contains("spark.sql.shuffle.partitions"):
            spark.conf.set("spark.sql.shuffle.partitions", str(spark.sparkContext.defaultParallelism))
        return spark

    @contextmanager
    def callers_settings(self) -> Iterator[None]:
        """Around an action on the caller's DataFrame, which Spark Connect plans anew by the settings."""
        if "spark" not in self.__dict__ or not is_connect(self._callers):
            yield
            return
        self._exits.close()
        yield
        self._exits.enter_context(borrowed(self.spark, _DEFAULTS))

    def _beside(self, callers: SparkSession) -> SparkSession:
        """A session of its own on the same cluster, so that the caller's settings stay as they are."""
        spark = callers.newSession()
        # Settings of storage, such as keys, have Hadoop's names and not Spark's.
        for key in callers._jsparkSession.conf().getAll().keys().mkString("\n").splitlines():
            if not key.startswith("spark.") or key in _COMMITTERS:
                spark.conf.set(key, callers.conf.get(key) or "")
        for key, value in _DEFAULTS.items():
            if spark.conf.isModifiable(key):
                spark.conf.set(key, value)
        return spark

    def _own(self) -> SparkSession:
        self.require_java()
        handlers = python_handlers()
        with step("starting Spark"):
            spark = self._join_submitted() if self.is_submitted else self._launch()
        self._exits.enter_context(cancelling_jobs(spark.sparkContext, handlers))
        if not self._config.verbose:
            logging.getLogger("py4j").setLevel(logging.CRITICAL)
        return spark

    def _join_submitted(self) -> SparkSession:
        SparkContext._ensure_initialized()
        conf = SparkConf().setAll(list(self._config.spark.items()))
        for key, value in _DEFAULTS.items():
            conf.setIfMissing(key, value)
        return SparkSession.builder.config(conf=conf).getOrCreate()

    def _launch(self) -> SparkSession:
        master = self._config.master or self._config.spark.get("spark.master", "local[*]")
        properties = dict(_DEFAULTS) | ({} if self._config.verbose else {"spark.log.level": "OFF"})
        if master.startswith("local"):
            properties["spark.driver.memory"] = f"{machine.heap_megabytes(machine.memory_bytes())}m"
            properties |= _LOCAL_DEFAULTS | (_SHORT_JOB if self.is_short_job else {})
            # Shuffles hold the user's rows, and a JVM that is killed would leave them.
            properties["spark.local.dir"] = str(self._last_exits.enter_context(temporary_folder()))
            os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
            # Workers need this environment, which need not be the first Python on PATH.
            os.environ["PYSPARK_PYTHON"] = sys.executable
        conf = SparkConf(loadDefaults=False).setAll(list((properties | self._config.spark).items()))
        conf.setMaster(master)
        log = sys.stderr if self._config.verbose else subprocess.DEVNULL
        try:
            gateway = SparkContext._gateway or launch_gateway(conf, {"stdout": log, "stderr": log})
        except PySparkRuntimeError as error:
            raise SparkldaError(
                f"Spark did not start on the master {master!r}; --verbose shows why"
            ) from error
        try:
            return SparkSession(SparkContext(conf=conf, gateway=gateway))
        except Exception as error:
            cause = str(getattr(error, "java_exception", error)).splitlines()[0]
            raise ConfigError(f"Spark did not start; check --master and --spark: {cause}") from error

    def stop(self) -> None:
        with self._last_exits:
            if "spark" in self.__dict__:
                self._stop_session()

    def _stop_session(self) -> None:
        self._exits.close()
        if self._callers is None:
            self.spark.stop()
        elif not is_connect(self._callers):
            # Making a frame makes its session the active one, which ours has been since it made its own.
            self._callers.createDataFrame([], "id int")
