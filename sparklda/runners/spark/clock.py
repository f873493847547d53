"""Core seconds on Spark: the run time of the tasks that a thread starts, and its own, in Python and Java."""

import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from pyspark.sql import SparkSession

from sparklda.rows import Clock


@contextmanager
def core_clock(spark: SparkSession) -> Iterator[Clock]:
    context, tag, clock = spark.sparkContext, f"sparklda-{uuid.uuid4().hex}", Clock()
    context.addJobTag(tag)
    try:
        started = _driver_seconds(context)
        yield clock
    finally:
        context.removeJobTag(tag)
    clock.seconds = _driver_seconds(context) - started + _task_seconds(context, tag)


@contextmanager
def wall_clock() -> Iterator[Clock]:
    """Spark Connect tells nothing of its tasks."""
    clock, started = Clock(), time.perf_counter()
    yield clock
    clock.seconds = time.perf_counter() - started


def _driver_seconds(context: Any) -> float:
    java_ns = context._jvm.java.lang.management.ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime()
    return float(time.thread_time() + java_ns / 1e9)


def _task_seconds(context: Any, tag: str) -> float:
    scala, tracker = context._jsc.sc(), context.statusTracker()
    scala.listenerBus().waitUntilEmpty()
    jobs = map(tracker.getJobInfo, scala.statusTracker().getJobIdsForTag(tag))
    stages = {stage for job in jobs if job for stage in job.stageIds}
    kept = (stage for stage in stages if tracker.getStageInfo(stage))
    return float(sum(scala.statusStore().lastStageAttempt(stage).executorRunTime() for stage in kept) / 1e3)
