"""A path on some file system, and the small Parquet tables that the driver reads and writes whole."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any, cast

import pyarrow as pa
import pyarrow.parquet as pq

from sparklda.errors import DamagedError
from sparklda.files.systems import Files, LocalFiles
from sparklda.lda.kernels.threads import side_by_side

# The files of a table. Anything else in its folder is not read.
PARTS = "part-*.parquet"

_LONG_TEXTS = ("text", "prose", "words")
_BATCH_BYTES, _BATCH_ROWS = 2**23, 2**16
_READ_AHEAD_BYTES = 2**22


@dataclass(frozen=True)
class Folder:
    files: Files
    path: str

    @classmethod
    def local(cls, path: str | os.PathLike[str]) -> "Folder":
        return cls(LocalFiles(), os.path.abspath(os.path.expanduser(path)))

    def __truediv__(self, name: str) -> "Folder":
        return Folder(self.files, f"{self.path}/{name}")

    @property
    def uri(self) -> str:
        return self.files.uri(self.path)

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def parent(self) -> "Folder":
        return Folder(self.files, self.path.rpartition("/")[0])

    @property
    def is_local(self) -> bool:
        return isinstance(self.files, LocalFiles)

    def is_at(self, path: str) -> bool:
        """Also by way of a link."""
        return os.path.realpath(self.path) == os.path.realpath(path)

    def exists(self) -> bool:
        return self.files.find(self.path) is not None

    def names(self) -> list[str]:
        return [entry.name for entry in self.files.children(self.path)]

    def parts(self) -> list["Folder"]:
        return [self / name for name in self.names() if fnmatchcase(name, PARTS)]

    def size_bytes(self) -> int:
        return sum(entry.size for entry in self.files.children(self.path) if not entry.is_folder)

    def head(self, n_bytes: int) -> bytes:
        """The start of the file at this path; nothing if it is a folder or is not there."""
        entry = self.files.find(self.path)
        if entry is None or entry.is_folder:
            return b""
        with self.files.open(self.path) as stream:
            return stream.read(n_bytes)

    @contextmanager
    def parquet(self) -> Iterator[pq.ParquetFile]:
        """The Parquet file at this path."""
        # Arrow reads a file of its own without Python's lock, and without a copy.
        with pa.OSFile(self.path) if self.is_local else self._reading_ahead() as stream:
            try:
                source = stream if stream.seekable() else pa.BufferReader(stream.read())
                yield pq.ParquetFile(source, page_checksum_verification=True)
            except (pa.ArrowInvalid, OSError) as error:
                # Arrow reports a bad page as an OSError without a number. One with a number is the system's.
                if getattr(error, "errno", None):
                    raise
                raise DamagedError(
                    f"{self.path} is damaged, or is not Parquet; remove or restore it"
                ) from error

    def _reading_ahead(self) -> io.BufferedReader:
        """A file may have hundreds of small row groups, and each read of a remote one takes a round trip."""
        return io.BufferedReader(cast(io.RawIOBase, self.files.open(self.path)), _READ_AHEAD_BYTES)

    def batches(self, schema: pa.Schema) -> Iterator[pa.RecordBatch]:
        """The table's rows, in order, a few megabytes at a time."""
        for part in self.parts():
            with part.parquet() as file:
                for group in range(file.num_row_groups):
                    for batch in row_group_batches(file, group, schema.names):
                        yield batch.cast(schema)

    def read_small(self, schema: pa.Schema, columns: list[str] | None = None) -> pa.Table:
        """A declared column that an earlier release did not store comes back null."""
        declared = pa.schema([schema.field(name) for name in columns or schema.names])

        def read(part: Folder) -> pa.Table:
            with part.parquet() as file:
                stored = [name for name in declared.names if name in file.schema_arrow.names]
                table = file.read(stored, use_threads=False)
            found = {
                field.name: table[field.name] if field.name in stored else pa.nulls(len(table), field.type)
                for field in declared
            }
            return pa.table(found).cast(declared)

        tables = side_by_side(read, parts := self.parts(), min(len(parts), pa.cpu_count()))
        return pa.concat_tables(tables) if tables else declared.empty_table()

    def write_small(self, table: pa.Table, schema: pa.Schema, part: int = 0) -> None:
        content = pa.BufferOutputStream()
        pq.write_table(table.select(schema.names).cast(schema), content, **parquet_options(schema))
        self.files.write(f"{self.path}/part-{part:05}.parquet", content.getvalue().to_pybytes())


def parquet_options(schema: pa.Schema) -> dict[str, Any]:
    """Arrow would try a dictionary for every column, which only costs time where most values differ."""
    return {
        "use_dictionary": [name for name in schema.names if name not in _LONG_TEXTS],
        # Every reader knows Snappy. LZ4 is read three times as fast, and many stages read the sentences.
        "compression": "lz4" if {"words", "keys"} <= set(schema.names) else "snappy",
        "write_page_checksum": True,
    }


def row_group_batches(
    file: pq.ParquetFile, group: int, columns: list[str] | None = None
) -> Iterator[pa.RecordBatch]:
    """Rows here are anything from a title to a book, so batches are sized in bytes."""
    about = file.metadata.row_group(group)
    n_rows = min(max(about.num_rows * _BATCH_BYTES // max(about.total_byte_size, 1), 1), _BATCH_ROWS)
    for batch in file.iter_batches(n_rows, [group], columns, use_threads=False):
        # A name with a dot in it also selects nested fields.
        yield batch.select(columns) if columns else batch
