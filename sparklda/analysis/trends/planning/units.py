"""The unit: what makes rows belong together, so that they count as one piece of evidence."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparklda.analysis.trends import dates
from sparklda.analysis.trends.axis import Axis
from sparklda.analysis.trends.column_survey import as_keys
from sparklda.analysis.trends.columns import Column
from sparklda.analysis.trends.planning.likeness import Likeness
from sparklda.analysis.trends.planning.sample import Sample
from sparklda.sources.records import POSITION

ROW_ORDER = "row order"

_LEAST_PERIODS, _FINER = 8, 1.3


@dataclass(frozen=True, eq=False)
class Unit:
    """A column's cells, the days that they name, or their values on an `axis`. Or blocks of the input."""

    column: Column | None = None
    by_day: bool = False
    axis: Axis | None = None
    cuts: tuple[int, ...] = ()

    @property
    def name(self) -> str:
        return self.column.name if self.column else ROW_ORDER

    def keys(self, batch: pa.RecordBatch) -> pa.Array:
        """A row that has none is its own unit. No other key starts with a space."""
        if self.column:
            keys = self.keys_of(self.column.texts(batch))
        else:
            keys = pa.array(np.searchsorted(self.cuts, batch[POSITION].fill_null(0), side="right")).cast(
                pa.string()
            )
        return pc.coalesce(keys, pc.binary_join_element_wise(" ", batch["id"], ""))

    def keys_of(self, texts: pa.Array) -> pa.Array:
        if self.axis:
            values = self.axis.locate(texts)[0]
            return pa.array(values, mask=values < 0).cast(pa.string())
        if self.by_day:
            days = np.fmax.reduce([*dates.read_dates(texts).values()])
            return pa.array(days, mask=np.isnan(days)).cast(pa.string())
        return as_keys(texts)

    def groups(self, sample: Sample) -> np.ndarray:
        """Numbered from 0."""
        if not self.column:
            assert sample.places is not None
            return np.unique(np.searchsorted(self.cuts, sample.places, side="right"), return_inverse=True)[1]
        encoded = self.keys_of(sample.cells[self.column]).dictionary_encode()
        groups = np.array(encoded.indices.fill_null(-1), np.int64)
        groups[groups < 0] = len(encoded.dictionary) + np.arange(encoded.null_count)
        return groups


def find_units(
    sample: Sample, likeness: Likeness, own: Sequence[Unit], by: Column | None, source: str | None = None
) -> tuple[Unit | None, Unit | None]:
    """The unit, and if that is a date, any finer one within it.

    `own` are the groupings that the column asked about makes. Of those that are as good, the `source` comes
    first, then any plain column, then the input's order if it is finer than the dates, and then those.
    """
    others = [
        Unit(column, _are_dates(texts))
        for column, texts in sample.cells.items()
        if not by or column.path != by.path
    ]
    groupings = {unit: unit.groups(sample) for unit in [*others, *own]}

    def best(units: Iterable[Unit | None]) -> Unit | None:
        return likeness.best({unit: groupings[unit] for unit in units if unit})

    def count(unit: Unit | None) -> int:
        return int(groupings[unit].max()) + 1 if unit else 0

    others.sort(key=lambda unit: (unit.name != source, -count(unit)))
    plain = best(unit for unit in others if not unit.by_day)
    dated = best([*own, *(unit for unit in others if unit.by_day)])
    if (
        not plain
        and (own or not dated)
        and sample.places is not None
        and (starts := likeness.blocks()) is not None
    ):
        blocks = Unit(cuts=tuple(sample.places[starts[1:]].tolist()))
        groupings[blocks] = blocks.groups(sample)
        plain = blocks if count(blocks) > _FINER * count(dated) else None
    unit = best([plain, dated]) if plain and dated else plain or dated
    return unit, plain if unit is not plain and count(plain) > _FINER * count(unit) else None


def own_units(by: Column, axis: Axis, days: Axis | None) -> list[Unit]:
    """The date itself may be the unit, and so may its period, or a number that has many values."""
    if axis.kind == "time":
        return [Unit(by, axis=days), *([Unit(by, axis=axis)] if len(axis.names) >= _LEAST_PERIODS else [])]
    return [Unit(by)] if axis.kind == "number" else []


def _are_dates(texts: pa.Array) -> bool:
    some = texts.drop_null()[:20]
    return bool(2 * np.isfinite([*dates.read_dates(some).values()]).any(axis=0).sum() > len(some))
