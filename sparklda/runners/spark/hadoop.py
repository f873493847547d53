"""Files anywhere but on the local disk, through Hadoop's file system layer."""

import io
import tempfile
from contextlib import suppress
from typing import Any, BinaryIO

from py4j.protocol import Py4JJavaError
from pyspark.sql import SparkSession

from sparklda.errors import InputError
from sparklda.files.systems import Entry
from sparklda.runners.spark.connect import is_connect

_WITH_TRUE_FOLDERS = ("hdfs", "webhdfs", "swebhdfs", "viewfs")


class HadoopFiles:
    def __init__(self, spark: SparkSession, path: str) -> None:
        if is_connect(spark):
            raise InputError(
                f"a client of Spark Connect cannot open {path}; "
                "use a folder that is mounted both here and on the executors"
            )
        context: Any = spark.sparkContext
        settings = spark._jsparkSession.sessionState().newHadoopConf()
        self._path = context._jvm.org.apache.hadoop.fs.Path
        try:
            self._system = self._path(path).getFileSystem(settings)
        except Py4JJavaError as error:
            raise InputError(f"Spark cannot open {path}: {error.java_exception.getMessage()}") from error
        self.root: str = self._system.makeQualified(self._path(path)).toString()
        self.renames_at_once = self.root.partition(":")[0] in _WITH_TRUE_FOLDERS

    @staticmethod
    def _entry(status: Any) -> Entry:
        path = status.getPath().toString()
        return Entry(path, status.isDirectory(), status.getLen(), status.getModificationTime() * 10**6)

    def _entries(self, statuses: Any) -> list[Entry]:
        return sorted(map(self._entry, statuses or []), key=lambda entry: entry.path)

    def find(self, path: str) -> Entry | None:
        if not self._system.exists(self._path(path)):
            return None
        return self._entry(self._system.getFileStatus(self._path(path)))

    def children(self, folder: str) -> list[Entry]:
        return self._entries(self._system.listStatus(self._path(folder))) if self.find(folder) else []

    def glob(self, pattern: str) -> list[Entry]:
        return self._entries(self._system.globStatus(self._path(pattern)))

    def open(self, path: str) -> BinaryIO:
        return io.BufferedReader(_JavaStream(self._system.open(self._path(path))), buffer_size=2**20)

    def write(self, path: str, content: bytes) -> None:
        # By way of a file, since Py4J would send the bytes as text.
        with tempfile.NamedTemporaryFile() as copy:
            copy.write(content)
            copy.flush()
            self.put(copy.name, path)

    def put(self, local_file: str, target: str) -> None:
        try:
            self._system.copyFromLocalFile(self._path(f"file://{local_file}"), self._path(target))
        except Py4JJavaError as error:
            raise OSError(0, str(error.java_exception.getMessage()).splitlines()[0]) from error

    def move(self, source: str, target: str) -> None:
        self._system.mkdirs(self._path(target).getParent())
        self.delete(target)
        if not self._system.rename(self._path(source), self._path(target)):
            raise OSError(f"could not move {source} to {target}")

    def delete(self, path: str) -> None:
        self._system.delete(self._path(path), True)

    def delete_if_empty(self, folder: str) -> None:
        entry = self.find(folder)
        # Another command may put something there meanwhile.
        with suppress(Py4JJavaError):
            if entry and entry.is_folder and not self.children(folder):
                self._system.delete(self._path(folder), False)

    def uri(self, path: str) -> str:
        return path


class _JavaStream(io.RawIOBase):
    def __init__(self, stream: Any) -> None:
        self._stream = stream

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        chunk = self._stream.readNBytes(len(buffer))
        buffer[: len(chunk)] = chunk
        return len(chunk)

    def close(self) -> None:
        if not self.closed:
            self._stream.close()
        super().close()
