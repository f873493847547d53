"""A bounded sample of the documents, on which the unit and the confounders are chosen."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparklda.analysis.trends.columns import Articles, Column
from sparklda.analysis.trends.sums import sums_by
from sparklda.rows import Columns, Rows, columns_of
from sparklda.sources.records import POSITION
from sparklda.store.best_articles import shares_of
from sparklda.store.draws import is_drawn

SAMPLE_SIZE = 20_000
# More topics than this are added up in so many heaps.
_MOST_FEATURES = 100
_CELL_CHARACTERS = 200


@dataclass(frozen=True)
class Sample:
    """In the input's order, if `places` are known. It is one in `scale` of the documents."""

    cells: dict[Column, pa.Array]
    features: np.ndarray
    places: np.ndarray | None
    scale: float

    @classmethod
    def drawn(cls, articles: Articles, mixtures: Rows, named: Sequence[Column] = ()) -> Self:
        """With the topics' shares as features."""
        columns = list(dict.fromkeys([*named, *articles.plain_columns()]))
        share = min(SAMPLE_SIZE / articles.count, 1)
        cells = drawn_cells(articles, columns, share)
        joined = mixtures.join(cells, "id", "inner")
        schema = cells.schema.append(pa.field("features", pa.list_(pa.float32())))
        table = in_order(joined.map(_with_features, schema).collect())
        features = table["features"].combine_chunks().flatten().to_numpy().astype(float)
        return cls.of(table, columns, features.reshape(len(table), -1 if len(table) else 0), 1 / share)

    @classmethod
    def of(cls, table: pa.Table, columns: Sequence[Column], features: np.ndarray, scale: float) -> Self:
        """From what `drawn_cells` gives, `in_order`."""
        cells = {column: table[f"c{n}"].combine_chunks() for n, column in enumerate(columns)}
        return cls(cells, features, None if table[POSITION].null_count else table[POSITION].to_numpy(), scale)

    def only(self, is_kept: np.ndarray) -> Self:
        if is_kept.all():
            return self
        cells = {column: texts.filter(is_kept) for column, texts in self.cells.items()}
        places = None if self.places is None else self.places[is_kept]
        return type(self)(cells, self.features[is_kept], places, self.scale)


def drawn_cells(articles: Articles, columns: Sequence[Column], share: float) -> Rows:
    """`id`, POSITION, and the text of each column, for a share of the articles."""

    def cells(batch: pa.RecordBatch) -> Columns:
        drawn = batch.filter(is_drawn(batch["id"], share, 0))
        cut = partial(pc.utf8_slice_codeunits, start=0, stop=_CELL_CHARACTERS)
        texts = {f"c{n}": cut(column.texts(drawn)) for n, column in enumerate(columns)}
        return {POSITION: pa.nulls(len(drawn))} | columns_of(drawn) | texts

    names = {"id": pa.string(), POSITION: pa.int64()} | {f"c{n}": pa.string() for n in range(len(columns))}
    return articles.with_columns(columns).map(cells, pa.schema(names))


def in_order(table: pa.Table) -> pa.Table:
    return table.sort_by([(POSITION, "ascending"), ("id", "ascending")])


def _with_features(batch: pa.RecordBatch) -> Columns:
    shares = shares_of(batch)
    if shares.shape[1] > _MOST_FEATURES:
        shares = sums_by(np.arange(shares.shape[1]) % _MOST_FEATURES, shares.T).T
    offsets = np.arange(len(batch) + 1, dtype=np.int32) * shares.shape[1]
    return columns_of(batch) | {
        "features": pa.ListArray.from_arrays(offsets, shares.astype(np.float32).ravel())
    }
