"""The memory that Python and Java each have. Python's is outside the heap, which Spark's `memory` sets."""

import re
from collections.abc import Callable

from sparklda.rows import Memory, Place

Settings = Callable[[str], str | None]

_MIB = 2**20
_UNITS: dict[str, int] = {unit: 1024**power for power, unit in enumerate("bkmgtp")}


def limits(settings: Settings, driver_machine_bytes: int, cores: int) -> dict[Place, Memory]:
    """Of a driver that has its JVM beside it. In local mode, it shares its machine with `cores` tasks."""
    heap = _heap(settings, "driver")
    in_container = settings("spark.submit.deployMode") == "cluster" and _has_containers(settings)
    python = _overhead(settings, "driver") if in_container else Memory(driver_machine_bytes - heap.size_bytes)
    found: dict[Place, Memory] = {"driver": python, "java driver": heap}
    if cores:
        found["driver"] = found["python task"] = Memory(python.size_bytes // (cores + 1))
    if result_bytes := _size(settings("spark.driver.maxResultSize") or "1g", 1):
        found["result"] = Memory(result_bytes, "spark.driver.maxResultSize")
    return found


def task_limits(settings: Settings, machine: Callable[[], tuple[int, int]] | None) -> dict[Place, Memory]:
    """Of each of an executor's tasks. `machine` asks an executor's machine for its bytes and its cores."""
    heap, cores = _heap(settings, "executor"), int(settings("spark.executor.cores") or 0)
    python = None
    if own := settings("spark.executor.pyspark.memory"):
        python = Memory(_size(own), "spark.executor.pyspark.memory")
    elif _has_containers(settings):
        python = _overhead(settings, "executor")
    elif machine:
        machine_bytes, machine_cores = machine()
        cores = cores or machine_cores
        python = Memory(machine_bytes - heap.size_bytes)
    tasks = max(int(cores / float(settings("spark.task.cpus") or 1)), 1)
    whole: dict[Place, Memory | None] = {"python task": python, "java task": heap}
    return {place: Memory(each.size_bytes // tasks, each.setting) for place, each in whole.items() if each}


def _has_containers(settings: Settings) -> bool:
    return (settings("spark.master") or "").startswith(("yarn", "k8s"))


def _heap(settings: Settings, role: str) -> Memory:
    return Memory(_size(settings(name := f"spark.{role}.memory") or "1g"), name)


def _overhead(settings: Settings, role: str) -> Memory:
    """A container is killed when Python outgrows this."""
    if given := settings(name := f"spark.{role}.memoryOverhead"):
        return Memory(_size(given), name)
    usual = (
        0.1
        if settings("spark.master") == "yarn"
        else settings("spark.kubernetes.memoryOverheadFactor") or 0.4
    )
    share = float(settings(f"{name}Factor") or usual) * _heap(settings, role).size_bytes
    return Memory(max(int(share), _size(settings(f"spark.{role}.minMemoryOverhead") or "384m")), name)


def _size(text: str, bare_unit: int = _MIB) -> int:
    """As Spark has already accepted it, such as 4g, 512mb or 2048."""
    number, unit = re.findall(r"(\d+)([a-z]?)", text.lower())[0]
    return int(number) * _UNITS.get(unit, bare_unit)
