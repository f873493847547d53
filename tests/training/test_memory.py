import logging
from types import SimpleNamespace

import pytest

from sparklda.config import ModelConfig
from sparklda.errors import ConfigError, SparkldaError
from sparklda.rows import Memory
from sparklda.runners.session import Session
from sparklda.runners.spark.memory import limits, task_limits
from sparklda.training.memory import require_memory, require_memory_to_infer
from tests.manual import ROOT

GIB, MIB = 2**30, 2**20
EXECUTOR = {"executor.memory": "10g", "executor.cores": "4"}


def settings(short):
    return {f"spark.{key}": value for key, value in short.items()}.get


@pytest.mark.parametrize(
    ("given", "size", "remedy"),
    [
        ({"master": "yarn"}, 256 * MIB, "memoryOverhead"),
        ({"master": "yarn", "executor.memory": "1024"}, 96 * MIB, "memoryOverhead"),
        ({"master": "k8s://server"}, GIB, "memoryOverhead"),
        ({"master": "yarn", "executor.memoryOverhead": "8192", "task.cpus": "0.5"}, GIB, "memoryOverhead"),
        ({"master": "yarn", "executor.pyspark.memory": "12GB"}, 3 * GIB, "pyspark.memory"),
        ({"master": "spark://master"}, 5 * GIB, ""),
    ],
)
def test_python_in_a_task_has_its_share_of_what_is_outside_the_heap(given, size, remedy):
    found = task_limits(settings(EXECUTOR | given), lambda: (30 * GIB, 16))
    assert found["python task"] == Memory(size, remedy and f"spark.executor.{remedy}")


@pytest.mark.parametrize(
    ("mode", "tasks_beside", "size"),
    [("cluster", 0, 2 * GIB), ("client", 0, 12 * GIB), ("client", 3, 3 * GIB)],
)
def test_python_on_the_driver_never_has_the_heap(mode, tasks_beside, size):
    given = {"master": "yarn", "submit.deployMode": mode, "driver.memory": "20g"}
    assert limits(settings(given), 32 * GIB, tasks_beside)["driver"].size_bytes == size


def test_inference_is_refused_when_its_tables_cannot_fit_and_warned_of_when_little_is_left(caplog):
    has = {"python task": Memory(GIB, "spark.executor.memoryOverhead")}
    with pytest.raises(ConfigError, match=r"which has 1\.0; .* or raise spark\.executor\.memoryOverhead"):
        require_memory_to_infer(has, 1000, 200_000)
    with caplog.at_level(logging.WARNING, "sparklda"):
        require_memory_to_infer(has, 100, 20_000)
        assert not caplog.text
        require_memory_to_infer(has, 400, 100_000)
    assert "may be too little" in caplog.text


def test_the_sizes_to_start_from_hold_what_they_promise_on_yarn(caplog):
    lines = (ROOT / "conf/cluster.conf").read_text().splitlines()
    given = dict(line.split() for line in lines if line.startswith("spark."))
    given |= {"spark.master": "yarn", "spark.submit.deployMode": "cluster"}
    runner = SimpleNamespace(memory=lambda: limits(given.get, 0, 0) | task_limits(given.get, None))
    with caplog.at_level(logging.WARNING, "sparklda"):
        require_memory(runner, ModelConfig(topics=1000), 200_000)
    assert not caplog.text
    with pytest.raises(ConfigError, match="memoryOverhead"):
        require_memory(runner, ModelConfig(topics=1500), 200_000)


def test_windows_is_refused_with_the_way_round(monkeypatch):
    monkeypatch.setattr("sys.platform", "win32")
    with pytest.raises(SparkldaError, match="WSL"):
        Session()
