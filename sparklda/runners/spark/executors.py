"""What a cluster's executors have: packages, files and memory. Each lack is named before any long work."""

import inspect
import json
import re
import sys
from collections.abc import Callable, Iterable
from functools import cache
from types import ModuleType
from typing import Any

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

import sparklda
from sparklda.errors import ConfigError, InputError
from sparklda.runners import machine
from sparklda.runners.spark.connect import is_connect
from sparklda.runners.spark.shape import count_cores

# Any text may need these, in a task, without the driver's having loaded them.
_ALWAYS = "ftfy markdown_it numba pandas py3langid rapidfuzz scipy selectolax simplemma sparklda"
_RUN_IN_TASKS = re.compile(r"sparklda\.(embeddings|lda|sources|stages|store|summarizers|text|training)\.")
_ONLY_ON_THE_DRIVER = {"deltalake", "gensim", "huggingface_hub", "requests"}
_IMPORT = re.compile(r"^ *(?:from|import) (\w+)", re.MULTILINE)


def _on_executors(spark: SparkSession, look: Callable[[], list[Any]]) -> list[Any]:
    """What a task on each core finds, in order and each once. It needs nothing there but PySpark."""
    cores = count_cores(spark)
    answer = F.udf(lambda _: json.dumps(look()), "string", useArrow=False)
    answers = spark.range(0, cores, 1, cores).select(answer("id")).collect()
    return sorted({json.dumps(each): each for (text,) in answers for each in json.loads(text)}.values())


def needed_packages() -> set[str]:
    """Of those that the code of tasks imports, the ones that this job has used by now.

    The driver tries a reader, a stemmer, a segmenter or an embedder before any task does.
    """
    loaded = sys.modules.copy()
    imported = {
        name for module in loaded if _RUN_IN_TASKS.match(module) for name in _imports_of(loaded[module])
    }
    return {*_ALWAYS.split(), *(imported & loaded.keys())} - sys.stdlib_module_names - _ONLY_ON_THE_DRIVER


@cache
def _imports_of(module: ModuleType) -> list[str]:
    return _IMPORT.findall(inspect.getsource(module))


def require_packages(spark: SparkSession, names: Iterable[str]) -> None:
    packages, version = sorted(names), sparklda.__version__

    # Nested, and with its own imports, so that it travels whole to executors that lack sparklda.
    def lacking() -> list[str]:
        from importlib import import_module
        from importlib.util import find_spec

        missing = [name for name in packages if find_spec(name) is None]
        if "sparklda" not in missing and (theirs := import_module("sparklda").__version__) != version:
            missing.append(f"sparklda {version} (they have {theirs})")
        return missing

    if packages and (missing := _on_executors(spark, lacking)):
        raise lack_of(missing)


def lack_of(packages: Iterable[str]) -> ConfigError:
    return ConfigError(
        f"the executors lack {', '.join(packages)}; install them there, "
        "or ship what `make dist` builds, with --py-files and --archives or with spark.addArtifacts"
    )


def require_visible(spark: SparkSession, local_paths: Iterable[str]) -> None:
    paths = list(local_paths)

    def absent() -> list[str]:
        import os

        return [path for path in paths if not os.path.exists(path)]

    if paths and (missing := _on_executors(spark, absent)):
        remedy = (
            "pass as `out` a folder that is mounted both here and there"
            if is_connect(spark)
            else "use a shared disk, or a path such as hdfs:// or s3a://"
        )
        raise InputError(f"the executors cannot see {missing[0]}; {remedy}")


def smallest_machine(spark: SparkSession) -> tuple[int, int]:
    """Its bytes and its cores."""
    size, cores = _on_executors(spark, lambda: [[machine.memory_bytes(), machine.usable_cores()]])[0]
    return size, cores
