"""Stored tables, and the way round Java to those that tasks can open.

Java takes every row apart on its way between Parquet and Python, which costs more than most stages' own work.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cached_property, partial
from itertools import chain
from operator import attrgetter
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pyspark.sql import DataFrame

from sparklda.files.folder import PARTS, Folder, row_group_batches
from sparklda.files.systems import Entry
from sparklda.rows import ROW_KEY, Batches, Columns, Rows, as_batches, columns_of, joined_schema
from sparklda.runners.in_task import joining
from sparklda.runners.spark.frames import column, for_spark, is_among, verifying, without_globs
from sparklda.runners.spark.rows import MOST_LOOKUP_BYTES, OnSpark, SparkRows

_SMALLEST_PART_BYTES, _LARGEST_PART_BYTES = 2**19, 2**26
# The driver reads a table with files of this size sooner than it starts a job.
_MOST_BYTES_READ_ON_DRIVER = 2**25


@dataclass(frozen=True)
class _Scan:
    """`sources` has the stored column behind each name, and `wanted` the values of some stored columns."""

    stored: pa.Schema
    sources: Mapping[str, str]
    wanted: tuple[tuple[str, tuple[Any, ...]], ...] = ()

    @property
    def schema(self) -> pa.Schema:
        return pa.schema({name: self.stored.field(source).type for name, source in self.sources.items()})

    def share(self, part: Folder, start: float = 0, end: float = 1) -> Batches:
        """The row groups whose middles lie between these fractions of the file."""
        with part.parquet() as file:
            for group in range(file.num_row_groups):
                if start <= (group + 0.5) / file.num_row_groups < end:
                    yield from self.row_group(file, group)

    def row_group(self, file: pq.ParquetFile, group: int) -> Batches:
        asked = [name for name, _ in self.wanted]
        if asked and not any(map(len, self._columns(file, group, asked))):
            return iter([])
        batches = self._columns(file, group, [*self.sources.values(), *asked])
        return as_batches(
            ({new: each[old] for new, old in self.sources.items()} for each in batches), self.schema
        )

    def _columns(self, file: pq.ParquetFile, group: int, names: Sequence[str]) -> Batches:
        for batch in row_group_batches(file, group, list(dict.fromkeys(names))):
            for name, values in self.wanted:
                batch = batch.filter(pc.is_in(batch[name], pa.array(values, batch[name].type)))
            yield batch


class StoredRows(SparkRows):
    """`large_rows` are of megabytes, and have a row group each."""

    def __init__(self, runner: OnSpark, folder: Folder, scan: _Scan, *, large_rows: bool = False) -> None:
        self.runner, self.schema = runner, scan.schema
        self._folder, self._scan, self._large_rows = folder, scan, large_rows

    @classmethod
    def of(
        cls, runner: OnSpark, folder: Folder, schema: pa.Schema | None, *, large_rows: bool = False
    ) -> Rows:
        if schema is None:
            if not (parts := folder.parts()):
                raise FileNotFoundError(f"{folder.path} holds no table")
            with parts[0].parquet() as file:
                schema = pa.schema({field.name: field.type for field in file.schema_arrow})
        return cls(
            runner, folder, _Scan(schema, {name: name for name in schema.names}), large_rows=large_rows
        )

    @cached_property
    def frame(self) -> DataFrame:
        reader = verifying(self.runner.spark).schema(for_spark(self._scan.stored))
        frame = reader.parquet(without_globs(self._folder.uri), pathGlobFilter=PARTS)
        for name, values in self._scan.wanted:
            frame = frame.where(is_among(name, values))
        return frame.select(*(column(old).alias(new) for new, old in self._scan.sources.items()))

    @cached_property
    def _files(self) -> list[Entry]:
        return [
            each for each in self._folder.files.children(self._folder.path) if fnmatchcase(each.name, PARTS)
        ]

    @property
    def _size_bytes(self) -> int:
        return sum(file.size for file in self._files)

    def _in_tasks(self) -> SparkRows:
        if not self._folder.is_local:
            return self._with(self.frame)
        cores = self.runner.cores
        waves = math.ceil(self._size_bytes / _LARGEST_PART_BYTES / cores)
        parts = max(min(waves * cores, self._size_bytes // _SMALLEST_PART_BYTES), 1)
        read = partial(_read_share, self._scan, self._files, parts)
        numbers = SparkRows.numbered(self.runner, parts)._chained(source_bytes=self._source_bytes)
        return numbers.map_parts(read, self.schema)

    def _on_driver(self) -> Batches:
        return chain.from_iterable(self._scan.share(self._folder / file.name) for file in self._files)

    def _narrowed(self, **changes: Any) -> Rows:
        return StoredRows(
            self.runner, self._folder, replace(self._scan, **changes), large_rows=self._large_rows
        )

    def map_parts(self, function: Callable[[Batches], Iterator[Columns]], schema: pa.Schema) -> SparkRows:
        return self._in_tasks().map_parts(function, schema)

    def select(self, *names: str, **renamed: str) -> Rows:
        sources = dict(zip(names, names, strict=True)) | renamed
        return self._narrowed(sources={new: self._scan.sources[old] for new, old in sources.items()})

    def where(self, name: str, *values: Any) -> Rows:
        return self._narrowed(wanted=(*self._scan.wanted, (self._scan.sources[name], values)))

    def _coalesced(self, parts: int) -> SparkRows:
        return self._in_tasks()._coalesced(parts)

    def join(self, other: Rows, key: str, how: str) -> Rows:
        if key == ROW_KEY and isinstance(other, StoredRows) and other._folder.is_local:
            schema = joined_schema(self.schema, other.schema, key, how)
            return self.map_parts(partial(_fetching, other._scan, other._files, how), schema)
        return super().join(other, key, how)

    @property
    def _is_in_python(self) -> bool:
        return self._folder.is_local

    def _is_small(self) -> bool:
        return self._source_bytes() <= MOST_LOOKUP_BYTES

    def _source_bytes(self) -> float:
        """Unpacked, if the other files are like the largest."""
        if not self._files:
            return 0
        largest, names = max(self._files, key=attrgetter("size")), tuple(self._scan.sources.values())
        with (self._folder / largest.name).parquet() as file:
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            chunks = (group.column(number) for group in groups for number in range(group.num_columns))
            size = sum(
                each.total_uncompressed_size
                for each in chunks
                if f"{each.path_in_schema}.".startswith(tuple(f"{name}." for name in names))
            )
        return float(size * self._size_bytes / largest.size)

    def collect(self) -> pa.Table:
        if self._size_bytes <= _MOST_BYTES_READ_ON_DRIVER or (self._large_rows and self._folder.is_local):
            return pa.Table.from_batches(self._on_driver(), self.schema)
        return super().collect()

    def head(self, count: int) -> pa.Table:
        return self.collect()[:count] if self._is_small() else super().head(count)


def _read_share(scan: _Scan, files: Sequence[Entry], parts: int, numbers: Batches) -> Batches:
    """Each number stands for an equal stretch of all the files' bytes."""
    total = sum(file.size for file in files)
    for number in chain.from_iterable(batch["id"].to_pylist() for batch in numbers):
        start, end = total * number // parts, total * (number + 1) // parts
        for file in files:
            if start < file.size and end > 0:
                yield from scan.share(
                    Folder.local(file.path), start / max(file.size, 1), end / max(file.size, 1)
                )
            start, end = start - file.size, end - file.size


def _fetching(scan: _Scan, files: Sequence[Entry], how: str, batches: Batches) -> Iterator[Columns]:
    """Join each batch to the few large rows that have its keys, by reading only those."""
    opened = [pq.ParquetFile(file.path) for file in files]
    places = {
        key: (file, group)
        for file in opened
        for group in range(file.num_row_groups)
        for key in file.read_row_group(group, [scan.sources[ROW_KEY]], use_threads=False)[0].to_pylist()
    }
    for batch in batches:
        needed = dict.fromkeys(places[key] for key in batch[ROW_KEY].to_pylist() if key in places)
        rows = pa.Table.from_batches(
            chain.from_iterable(scan.row_group(*each) for each in needed), scan.schema
        )
        is_matched = rows[ROW_KEY].to_pylist() == batch[ROW_KEY].to_pylist()
        yield columns_of(rows) | columns_of(batch) if is_matched else joining(rows, ROW_KEY, how)(batch)
