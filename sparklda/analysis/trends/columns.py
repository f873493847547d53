"""The user's columns, by the names that the user gives them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from operator import add
from typing import Self

import pyarrow as pa
import pyarrow.compute as pc

from sparklda import schemas
from sparklda.analysis.sentiment.tables import SENTIMENT, read_sentiment
from sparklda.analysis.trends.column_survey import Survey, as_texts
from sparklda.errors import InputError
from sparklda.rows import Batches, Rows
from sparklda.sources.records import INTERNAL, POSITION
from sparklda.sources.tables.columns import find_column, folded, free_name
from sparklda.sources.tables.given import given_types
from sparklda.sources.tables.types import as_text
from sparklda.store.workspace import Workspace

# Of the columns that nobody named, only so many are looked at.
_MOST_TRIED = 60
_BATCH_ROWS, _BATCH_BYTES = 25_000, 2**23


@dataclass(frozen=True)
class Column:
    """`path` has a stored column, and then the fields that lead into it. `zone` is that of its times.

    As an outcome, true and false are 1 and 0. As written, its cells are the texts that an export would give.
    """

    path: tuple[str, ...]
    zone: str | None = None
    is_outcome: bool = False
    is_as_written: bool = False

    @property
    def name(self) -> str:
        return ".".join(self.path)

    def cells(self, batch: pa.RecordBatch | pa.Table) -> pa.Array:
        cells = batch[self.path[0]]
        for each in self.path[1:]:
            cells = pc.struct_field(cells, cells.type.get_field_index(each))
        if pa.types.is_timestamp(cells.type):
            return cells.cast(pa.timestamp("us", self.zone)) if self.zone else cells
        if self.is_outcome and pa.types.is_boolean(cells.type):
            return cells.cast(pa.int8())
        return as_text(cells) if self.is_as_written or not _is_plain(cells.type) else cells

    def texts(self, batch: pa.RecordBatch | pa.Table) -> pa.Array:
        return as_texts(self.cells(batch))


@dataclass(frozen=True)
class Articles:
    """`read` gives these stored columns. `source` is the column that says which text a piece was cut from."""

    schema: pa.Schema
    count: int
    read: Callable[[Sequence[str]], Rows]
    source: str | None = None
    zones: Mapping[str, str] = field(default_factory=dict)
    # The column that --sentiment added, which groups nothing.
    tone: str | None = None

    @classmethod
    def stored(cls, workspace: Workspace) -> Self:
        schema, facts = workspace.read("articles").schema, workspace.require("articles").facts
        # A column of the user's keeps its name, as in an export.
        scores, tone = read_sentiment(workspace), free_name(SENTIMENT, schema.names)

        def read(names: Sequence[str]) -> Rows:
            if scores is None or tone not in names:
                return workspace.read("articles", schemas.only(schema, *names))
            own = read(list(dict.fromkeys(["id", *(name for name in names if name != tone)])))
            return own.join(scores.select("id", **{tone: SENTIMENT}), "id", "left").select(*names)

        return cls(
            schema if scores is None else schemas.extended(schema, **{tone: pa.float32()}),
            facts["articles"],
            read,
            facts.get("source_column"),
            {name: kind.tz for name, kind in given_types(facts).items() if getattr(kind, "tz", None)},
            tone,
        )

    def column(self, wanted: str, flag: str, *, may_nest: bool = False) -> Column:
        """A field of nested data goes by its path, such as `fields.created`."""
        kinds = {path: kind for each in self.schema for path, kind in _fields((each.name,), each.type)}
        paths: dict[str, tuple[str, ...]] = {}
        for path in sorted(kinds, key=len):
            paths.setdefault(".".join(path), path)
        path = paths[find_column(list(paths), wanted, flag)]
        if not (may_nest or _is_plain(kinds[path])):
            inner = [name for name in paths if folded(name).startswith(f"{folded(wanted)}.")]
            advice = f"a field, such as {inner[0]}" if inner else "one of dates, numbers or categories"
            raise InputError(f"the column {wanted!r} holds {str(kinds[path])[:60]}; name {advice}")
        return self._column(path)

    def plain_columns(self) -> list[Column]:
        """Those that could group the articles. A title can: the pieces of one text share it."""
        paths = [
            path
            for each in self.schema
            if each.name not in ("id", "text", self.tone, *INTERNAL)
            for path, kind in _fields((each.name,), each.type)
            if _is_plain(kind)
        ]
        return list(map(self._column, sorted(paths, key=len)[:_MOST_TRIED]))

    def _column(self, path: tuple[str, ...]) -> Column:
        return Column(path, self.zones.get(".".join(path)))

    def with_columns(self, columns: Iterable[Column]) -> Rows:
        """`id`, the place in the input where that is known, and what these columns need."""
        order = [POSITION] if POSITION in self.schema.names else []
        names = dict.fromkeys(["id", *order, *(column.path[0] for column in columns)])
        return in_large_batches(self.read(list(names)), self.count)

    def surveys(self, columns: Sequence[Column]) -> list[Survey]:
        found = self.with_columns(columns).reduce(
            lambda batch: [Survey.of(column.cells(batch)) for column in columns],
            lambda first, second: list(map(add, first, second)),
        )
        assert found is not None, "there are articles"
        return found


def in_large_batches(rows: Rows, count: int) -> Rows:
    """Stored batches may be of a few hundred rows, and each costs a whole table of sums."""

    def joined(batches: Batches) -> Batches:
        held: list[pa.RecordBatch] = []
        for batch in batches:
            held.append(batch)
            if sum(map(len, held)) >= _BATCH_ROWS or sum(each.nbytes for each in held) >= _BATCH_BYTES:
                yield pa.concat_batches(held)
                held = []
        yield from [pa.concat_batches(held)] if held else []

    return rows.gather(max(count // _BATCH_ROWS, rows.runner.cores)).map_parts(joined, rows.schema)


def _fields(path: tuple[str, ...], kind: pa.DataType) -> Iterable[tuple[tuple[str, ...], pa.DataType]]:
    yield path, kind
    for each in kind if pa.types.is_struct(kind) else ():
        yield from _fields((*path, each.name), each.type)


def _is_plain(kind: pa.DataType) -> bool:
    return not (pa.types.is_nested(kind) or kind == pa.binary())
