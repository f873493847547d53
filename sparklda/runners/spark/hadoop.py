"""Files anywhere but on the local disk, through Hadoop's file system layer."""

import errno
import io
import os
import tempfile
import threading
import weakref
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import cached_property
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
        self._java = context._jvm
        settings = spark._jsparkSession.sessionState().newHadoopConf()
        self._path = self._java.org.apache.hadoop.fs.Path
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
        with suppress(FileNotFoundError), _as_os_errors():
            return self._entry(self._system.getFileStatus(self._path(path)))
        return None

    def children(self, folder: str) -> list[Entry]:
        with suppress(FileNotFoundError), _as_os_errors():
            return self._entries(self._system.listStatus(self._path(folder)))
        return []

    def glob(self, pattern: str) -> list[Entry]:
        return self._entries(self._system.globStatus(self._path(pattern)))

    def open(self, path: str) -> BinaryIO:
        with _as_os_errors():
            size = self._system.getFileStatus(self._path(path)).getLen()
            stream = _JavaStream(self._system.open(self._path(path)), size, self._bridge)
        return io.BufferedReader(stream, buffer_size=2**16)

    def write(self, path: str, content: bytes) -> None:
        with _as_os_errors(), closing(self._system.create(self._path(path))) as stream:
            self._bridge.write(stream, content)

    def put(self, local_file: str, target: str) -> None:
        with _as_os_errors():
            self._system.copyFromLocalFile(self._path(f"file://{local_file}"), self._path(target))

    @cached_property
    def _bridge(self) -> "_Bridge":
        return _Bridge(self._java)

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


@contextmanager
def _as_os_errors() -> Iterator[None]:
    try:
        yield
    except Py4JJavaError as error:
        kind, _, message = str(error.java_exception.toString()).splitlines()[0].partition(": ")
        number = errno.ENOENT if kind.endswith("FileNotFoundException") else errno.EIO
        raise OSError(number, message or kind) from error


class _Bridge:
    """Bytes cross between Python and Java through a file, since Py4J would send them as text, at 13 MB/s.

    It loses its name before it holds anything, so a killed run leaves nothing behind.
    """

    MOST_BYTES = 2**25

    def __init__(self, java: Any) -> None:
        with tempfile.NamedTemporaryFile() as named:
            self._file = os.dup(named.fileno())
            self._channel = java.java.io.RandomAccessFile(named.name, "rw").getChannel()
        weakref.finalize(self, os.close, self._file)
        self._channel_of, self._lock = java.java.nio.channels.Channels.newChannel, threading.Lock()

    def read(self, stream: Any, buffer: memoryview) -> int:
        with self._lock:
            size = self._channel.transferFrom(self._channel_of(stream), 0, min(len(buffer), self.MOST_BYTES))
            return os.preadv(self._file, [buffer[:size]], 0)

    def write(self, stream: Any, content: bytes) -> None:
        rest = memoryview(content)
        with self._lock:
            while rest:
                size = os.pwrite(self._file, rest[: self.MOST_BYTES], 0)
                rest = rest[self._channel.transferTo(0, size, self._channel_of(stream)) :]


class _JavaStream(io.RawIOBase):
    def __init__(self, stream: Any, size: int, bridge: _Bridge) -> None:
        self._stream, self._size, self._bridge, self._position = stream, size, bridge, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._size)[whence]
        return self._position

    def readall(self) -> bytes:
        return b"".join(iter(lambda: self.read(min(_Bridge.MOST_BYTES, self._size)), b""))

    def readinto(self, buffer: Any) -> int:
        if self._position >= self._size:
            return 0
        with _as_os_errors():
            self._stream.seek(self._position)
            size = self._bridge.read(self._stream, memoryview(buffer).cast("B"))
        self._position += size
        return size

    def close(self) -> None:
        if not self.closed:
            self._stream.close()
        super().close()
