"""A table that grows with the corpus, and the few operations that stages are written in.

A stage is functions of Arrow batches. A runner decides where they run: in this machine's threads and
processes, or in Spark tasks. Rows come in *parts*, which are worked on side by side and in no order.
"""

import pickle
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial, reduce
from operator import add
from typing import Any, Literal, NamedTuple, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparklda.errors import ConfigError
from sparklda.files.folder import Folder
from sparklda.files.systems import UsersFile

Batches = Iterator[pa.RecordBatch]
# A batch, or a mapping from the names of its columns to their values.
Columns = Any
NewScratch = Callable[[], Folder]
Order = Sequence[tuple[str, Literal["ascending", "descending"]]]
Merge = Literal["sum", "min", "max"]
Place = Literal["driver", "java driver", "result", "python task", "java task"]
Value = TypeVar("Value")

# Where a row of an input is from, named so that they cannot meet a user's own columns.
PATH, ROW = "sparklda_path", "sparklda_row"
ROW_KEY = "sparklda_pin"
CHUNKS = pa.schema({PATH: pa.string(), "chunk": pa.binary()})
PICKLES = pa.schema({"pickle": pa.binary()})


class Rows(ABC):
    """Nothing need be computed before a result is asked for, and asking twice may compute it twice."""

    runner: "Runner"
    schema: pa.Schema

    def map(
        self, function: Callable[[pa.RecordBatch], Columns], schema: pa.Schema, *, in_python: bool = False
    ) -> "Rows":
        """The function gives, or yields, columns for each batch. `in_python` says that it holds the GIL."""
        return self.map_parts(partial(_each_batch, function), schema)

    @abstractmethod
    def map_parts(self, function: Callable[[Batches], Iterator[Columns]], schema: pa.Schema) -> "Rows":
        """The function gets all the batches of a part. None of them is empty."""

    def map_groups(
        self,
        key: str,
        function: Callable[[pa.RecordBatch], Columns],
        schema: pa.Schema,
        *,
        in_python: bool = False,
        parts: int | None = None,
    ) -> "Rows":
        """As `map`, but a batch is sorted by the key, and holds every row of each of its keys."""
        whole = self.clustered(key, parts).map_parts(partial(_whole_groups, key), self.schema)
        return whole.map(function, schema, in_python=in_python)

    def filter(self, is_kept: Callable[[pa.RecordBatch], Any]) -> "Rows":
        return self.map(lambda batch: batch.filter(is_kept(batch)), self.schema)

    def with_counts(self, **counts: Callable[[pa.RecordBatch], Any]) -> "Rows":
        """Add columns of numbers or of truth values, for `write` to sum."""
        schema = pa.schema([*self.schema, *((name, pa.int64()) for name in counts)])

        def count(batch: pa.RecordBatch) -> Columns:
            return columns_of(batch) | {
                name: np.asarray(each(batch), np.int64) for name, each in counts.items()
            }

        return self.map(count, schema)

    def count(self) -> int:
        return self.reduce(len, add) or 0

    def reduce(
        self, function: Callable[[pa.RecordBatch], Value], merge: Callable[[Value, Value], Value]
    ) -> Value | None:
        """One value of bounded size, merged in any order from one for each batch. None without rows."""
        by_part = self.map_parts(lambda batches: merged_pickle(map(function, batches), merge), PICKLES)
        merged = by_part.gather(after_shuffle=True).map_parts(
            lambda batches: merged_pickle((value for batch in batches for value in unpickled(batch)), merge),
            PICKLES,
        )
        return next(unpickled(merged.collect()), None)

    @abstractmethod
    def select(self, *names: str, **renamed: str) -> "Rows":
        """These columns, and for each `new="old"` that column under its new name."""

    @abstractmethod
    def where(self, name: str, *values: Any) -> "Rows":
        """The rows in which the column has one of a few values, of which None may be one."""

    @abstractmethod
    def union(self, other: "Rows") -> "Rows":
        """The rows of both. They have the same columns."""

    @abstractmethod
    def join(self, other: "Rows", key: str, how: Literal["left", "inner", "semi", "anti"]) -> "Rows":
        """As in SQL: `left` and `inner` give a row for each match, and a null key matches nothing."""

    @abstractmethod
    def aggregate(self, keys: Sequence[str], merges: Mapping[str, Merge]) -> "Rows":
        """A row for each key, with each named column merged. Without keys, one row."""

    @abstractmethod
    def clustered(self, key: str, parts: int | None = None) -> "Rows":
        """Equal keys share a part, which is sorted by them. `parts` is advice to Spark."""

    def partitioned(self, key: str, parts: int) -> "Rows":
        """For a few large rows whose key is below `parts`. On Spark no two keys share a part."""
        return self.clustered(key, parts)

    @abstractmethod
    def sort(self, key: str) -> "Rows":
        """Written out, the table's files hold the rows in the order of the key, which is never null."""

    @abstractmethod
    def gather(self, parts: int = 1, *, after_shuffle: bool = False) -> "Rows":
        """At most that many parts. With `after_shuffle` the work so far is still done side by side."""

    @abstractmethod
    def hold(self, scratch: NewScratch, *, large_rows: bool = False) -> "Rows":
        """Compute the rows once, for several readers. `large_rows` are of megabytes each."""

    def widened(self, parts: int) -> "Rows":
        """In at most that many parts. The maps that follow have `task_threads` cores for each."""
        return self.gather(parts)

    @contextmanager
    def cached(self, scratch: NewScratch) -> Iterator["Rows"]:
        """Large rows, each with its own ROW_KEY, held where wide tasks will read them.

        An inner join on ROW_KEY brings the other rows to these.
        """

        def keyed(batch: pa.RecordBatch) -> Columns:
            return columns_of(batch) | {ROW_KEY: np.random.default_rng().integers(2**63, size=len(batch))}

        yield self.map(keyed, with_row_key(self.schema)).hold(scratch, large_rows=True)

    @abstractmethod
    def write(self, folder: Folder, schema: pa.Schema, *, split_by: str | None = None) -> dict[str, int]:
        """Store the schema's columns, and return the sum of each other one.

        With `split_by`, each value of that column gets a folder named COLUMN=VALUE.
        """

    @abstractmethod
    def stream(self, scratch: NewScratch) -> Batches:
        """The rows, in the order of `sort`, brought to the driver a few megabytes at a time."""

    @abstractmethod
    def collect(self) -> pa.Table:
        """For rows whose number is bounded."""

    @abstractmethod
    def top(self, count: int, order: Order) -> pa.Table: ...

    @abstractmethod
    def head(self, count: int) -> pa.Table:
        """Any few rows."""


@dataclass
class Clock:
    """Seconds of one core that a piece of work took. Unlike wall time, other work does not add to them."""

    seconds: float = 0.0


class Memory(NamedTuple):
    """`setting` is what gives more, if anything does."""

    size_bytes: int
    setting: str = ""


class Runner(ABC):
    """Making one starts nothing."""

    @property
    @abstractmethod
    def cores(self) -> int: ...

    @property
    @abstractmethod
    def is_one_machine(self) -> bool: ...

    @property
    @abstractmethod
    def task_threads(self) -> int:
        """Threads for a task that runs alone, or is widened."""

    @property
    def wide_tasks(self) -> int:
        """How many such tasks run at once."""
        return 1

    @abstractmethod
    def start(self, local_paths: Sequence[str] = ()) -> None:
        """Get ready to work, and check that tasks will see these paths."""

    @abstractmethod
    def read(self, folder: Folder, schema: pa.Schema | None = None) -> Rows:
        """These columns of a stored table, or all that it has."""

    @abstractmethod
    def rows(self, table: pa.Table, *, spread: bool = False) -> Rows:
        """A small table. With `spread` each row stands for much work, so they go into many parts."""

    @abstractmethod
    def split_files(
        self, files: Sequence[UsersFile], end: bytes, cut_off: Sequence[UsersFile], scratch: NewScratch
    ) -> Rows:
        """CHUNKS: the files' content, decompressed and cut at each `end`. Those `cut_off` may end early."""

    def remote_contents(self, files: Sequence[UsersFile], scratch: NewScratch) -> Rows:
        """CHUNKS: the whole of each file that tasks cannot open by its path."""
        raise NotImplementedError

    def remote_parquet(self, files: Sequence[UsersFile], scratch: NewScratch) -> Rows:
        """The files' columns, then PATH and ROW."""
        raise NotImplementedError

    def live_rows(self, table: UsersFile) -> Rows:
        """The columns of a Delta, Iceberg or catalog table, then PATH and ROW."""
        raise ConfigError(f"to read {table.path}, pip install '.[lakehouse]' in a clone of sparklda")

    def free_memory(self) -> None:  # noqa: B027
        """Give back what the stages so far have kept for later ones of their kind."""

    def overlapping(self, scratch: NewScratch) -> AbstractContextManager[None]:
        """Around work that several threads start at once."""
        return nullcontext()

    @abstractmethod
    def memory(self) -> dict[Place, Memory]:
        """For each place that has a limit."""

    @abstractmethod
    def clock(self) -> AbstractContextManager[Clock]:
        """Counts the work that this thread does or starts."""

    @abstractmethod
    def task_counts(self) -> tuple[int, int]:
        """The finished tasks, and all tasks, of the work in hand."""


def no_scratch() -> Folder:
    """For work that has no workspace. The embedded runner needs none."""
    raise ConfigError("on Spark this needs a folder to work in, which executors can reach; pass --out")


def as_batch(columns: Columns, schema: pa.Schema) -> pa.RecordBatch:
    """The declared columns, in their order and types. A missing one is a bug, and raises."""
    arrays = []
    for field in schema:
        values = columns[field.name]
        if isinstance(values, pa.ChunkedArray):
            values = values.combine_chunks()
        is_arrow = isinstance(values, pa.Array)
        arrays.append(values.cast(field.type) if is_arrow else pa.array(values, field.type))
    return pa.RecordBatch.from_arrays(arrays, schema=schema)


def as_batches(results: Columns | Iterator[Columns], schema: pa.Schema) -> Batches:
    for columns in results if isinstance(results, Iterator) else [results]:
        if len(batch := as_batch(columns, schema)):
            yield batch


def columns_of(batch: pa.RecordBatch | pa.Table) -> dict[str, Any]:
    return dict(zip(batch.schema.names, batch.columns, strict=True))


def with_row_key(schema: pa.Schema) -> pa.Schema:
    return schema.append(pa.field(ROW_KEY, pa.int64()))


def has(name: str, value: Any) -> Callable[[pa.RecordBatch], pa.Array]:
    return lambda batch: pc.equal(batch[name], value)


def merged_schema(schema: pa.Schema, keys: Sequence[str], merges: Mapping[str, Merge]) -> pa.Schema:
    def merged(kind: pa.DataType, merge: Merge) -> pa.DataType:
        return kind if merge != "sum" else pa.float64() if pa.types.is_floating(kind) else pa.int64()

    fields = [(name, merged(schema.field(name).type, merge)) for name, merge in merges.items()]
    return pa.schema([*map(schema.field, keys), *fields])


def joined_schema(left: pa.Schema, right: pa.Schema, key: str, how: str) -> pa.Schema:
    return (
        left if how in ("semi", "anti") else pa.schema([*left, *(each for each in right if each.name != key)])
    )


def pickles(values: Iterable[Any]) -> pa.Table:
    return pa.table([list(map(pickle.dumps, values))], schema=PICKLES)


def unpickled(rows: pa.Table | pa.RecordBatch, column: str = "pickle") -> Iterator[Any]:
    return (pickle.loads(value.as_buffer()) for value in rows[column] if value.is_valid)


def merged_pickle(values: Iterator[Value], merge: Callable[[Value, Value], Value]) -> Iterator[Columns]:
    for first in values:
        yield {"pickle": [pickle.dumps(reduce(merge, values, first))]}


def _each_batch(function: Callable[[pa.RecordBatch], Columns], batches: Batches) -> Iterator[Columns]:
    for batch in batches:
        result = function(batch)
        yield from result if isinstance(result, Iterator) else [result]


def _whole_groups(key: str, batches: Batches) -> Batches:
    """Hold each batch's last key back, since the next batch may go on with it."""
    held: list[pa.RecordBatch] = []
    for batch in batches:
        last = batch[key][-1]
        cut = int(np.argmax(np.asarray(pc.equal(batch[key], last))))
        if cut or (held and held[-1][key][-1] != last):
            yield pa.concat_batches([*held, batch[:cut]])
            held = []
        held.append(batch[cut:])
    if held:
        yield pa.concat_batches(held)
