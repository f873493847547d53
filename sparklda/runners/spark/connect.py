"""Spark Connect, where the driver is a server, and this program has no SparkContext and no JVM."""

import pickle
import tempfile
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path
from typing import Any, TypeVar, cast

from pyspark import cloudpickle
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

Value = TypeVar("Value")

# A function travels inside its query, and a server takes no query over 128 MB.
MOST_BYTES_IN_A_QUERY = 2**24
_MOST_BYTES_IN_A_TASK = 2**19


def is_connect(spark: object) -> bool:
    return ".connect." in type(spark).__module__


@contextmanager
def borrowed(spark: SparkSession, settings: Mapping[str, str]) -> Iterator[SparkSession]:
    """The caller's own session, with other settings for a while. A new one would lack the caller's files."""
    with ExitStack() as undo:
        for key, value in settings.items():
            # A managed service lets a client change few of them.
            with suppress(PySparkException):
                if spark.conf.isModifiable(key) and (before := spark.conf.get(key)) != value:
                    spark.conf.set(key, value)
                    undo.callback(_restore, spark, key, before)
        yield spark


def _restore(spark: SparkSession, key: str, before: str | None) -> None:
    spark.conf.unset(key)
    if before is not None and spark.conf.get(key) != before:
        spark.conf.set(key, before)


def shipped(spark: SparkSession, value: Value) -> Value:
    """For a function to capture in place of a value that may be large. Tasks get the value itself.

    A worker keeps a broadcast value from task to task, and so also whatever that value has cached.
    """
    content = cloudpickle.dumps(value)
    if len(content) <= (MOST_BYTES_IN_A_QUERY if is_connect(spark) else _MOST_BYTES_IN_A_TASK):
        return cast(Value, _Arrives(pickle.loads, content))
    if not is_connect(spark):
        return cast(
            Value,
            _Arrives(attrgetter("value"), spark.sparkContext.broadcast(_Arrives(pickle.loads, content))),
        )
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, f"sparklda-{uuid.uuid4().hex}.pickle")
        file.write_bytes(content)
        spark.addArtifacts(str(file), file=True)
    return cast(Value, _Arrives(_downloaded, file.name))


@dataclass
class _Arrives:
    """Unpickled, it is what the function makes of the argument."""

    function: Callable[[Any], Any]
    argument: Any

    def __reduce__(self) -> tuple[Any, ...]:
        return self.function, (self.argument,)


def _downloaded(name: str) -> Any:
    from pyspark import SparkFiles

    with open(SparkFiles.get(name), "rb") as file:
        return pickle.load(file)
