"""The three passes of `trends`: what the column holds, the means, and the scatter about them."""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from operator import add

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparklda import schemas
from sparklda.analysis.collection import Collection
from sparklda.analysis.subjects.themes import Theme, theme_shares, themes_of
from sparklda.analysis.trends.axis import READ_AS, Axis, choose_axis
from sparklda.analysis.trends.column_survey import Survey, as_texts
from sparklda.analysis.trends.dates import PERIODS
from sparklda.analysis.trends.estimates import Trends, ranked_trends
from sparklda.analysis.trends.sums import Observed, Scatter, Totals
from sparklda.errors import ConfigError, InputError
from sparklda.rows import PICKLES, Columns, Rows, pickles, unpickled
from sparklda.sources.tables.columns import find_column
from sparklda.sources.tables.types import as_text
from sparklda.store.best_articles import shares_of

# Values x themes. Each is a row of the answer.
MOST_CELLS = 1_000_000

_PLACES = pa.schema({"id": pa.string(), "value": pa.int32(), "position": pa.float64(), "unit": pa.string()})

Observe = Callable[[pa.RecordBatch], Observed]


def find_trends(
    collection: Collection,
    by: str,
    *,
    every: str | None = None,
    unit: str | None = None,
    read_as: str | None = None,
) -> Trends:
    for key, value, allowed in (("every", every, PERIODS), ("read_as", read_as, READ_AS)):
        if value is not None and value not in allowed:
            raise ConfigError(f"{key} is {value!r}; use one of {', '.join(allowed)}")
    if not (themes := themes_of(collection.topics)):
        raise InputError("every topic is hidden; bring some back with `sparklda name MODEL --show TOPIC,...`")
    cells = _cells(collection, by, unit)
    survey = cells.reduce(lambda batch: Survey.of(batch["value"]), add)
    assert survey is not None, "a workspace has articles"
    axis = choose_axis(survey, by, every, read_as)
    if len(axis.names) * len(themes) > MOST_CELLS:
        raise InputError(
            f"{len(axis.names):,} values of {by!r} for {len(themes):,} topics are over {MOST_CELLS:,} "
            "shares; name a column with fewer values, or pass a longer --every"
        )

    documents = collection.mixtures.join(cells.map(partial(_places, axis), _PLACES), "id", "inner")
    observe = partial(_observed, themes)
    totals = documents.reduce(lambda batch: Totals.of(observe(batch), len(axis.names)), add)
    if totals is None:
        raise InputError(f"no document has both a value in the column {by!r} and a word that the model knows")
    scatter = _scatter(documents, observe, totals, has_units=unit is not None)
    return Trends(
        by=by,
        kind=axis.kind,
        every=axis.every,
        documents=totals.n,
        units=scatter.units,
        left_out=collection.workspace.require("articles").facts["articles"] - totals.n,
        themes=ranked_trends(axis, themes, totals, scatter),
    )


def _cells(collection: Collection, by: str, unit: str | None) -> Rows:
    """`id`, `value` and `unit`."""
    stored = collection.workspace.read("articles").schema
    value = find_column(stored.names, by)
    if pa.types.is_nested(kind := stored.field(value).type) or kind == pa.binary():
        raise InputError(f"the column {by!r} holds {kind}; name one of dates, numbers or categories")
    unit = "id" if unit is None else find_column(stored.names, unit, "--unit")
    needed = schemas.only(stored, *dict.fromkeys(["id", value, unit]))
    return collection.workspace.read("articles", needed).select("id", value=value, unit=unit)


def _places(axis: Axis, cells: pa.RecordBatch) -> Columns:
    """Of the documents that have a value. One without a unit is its own, and no unit starts with a space."""
    values, positions = axis.locate(cells["value"])
    alone = pc.binary_join_element_wise(" ", cells["id"], "")
    units = pc.coalesce(as_texts(as_text(cells["unit"])), alone)
    return pa.record_batch([cells["id"], values, positions, units], _PLACES.names).filter(values >= 0)


def _observed(themes: Sequence[Theme], batch: pa.RecordBatch) -> Observed:
    shares = theme_shares(shares_of(batch), themes).astype(np.float64)
    return Observed(shares, batch["value"].to_numpy(), batch["position"].to_numpy())


def _scatter(documents: Rows, observe: Observe, totals: Totals, *, has_units: bool) -> Scatter:
    def of_whole_units(batch: pa.RecordBatch) -> Scatter:
        return Scatter.of(observe(batch), batch["unit"].dictionary_encode().indices.to_numpy(), totals)

    if has_units:
        by_batch = documents.map_groups("unit", lambda batch: pickles([of_whole_units(batch)]), PICKLES)
        scatter = by_batch.reduce(lambda batch: reduce(add, unpickled(batch)), add)
    else:
        scatter = documents.reduce(of_whole_units, add)
    assert isinstance(scatter, Scatter)
    return scatter
