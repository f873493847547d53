"""Topics' mean shares over time and by category. Periods and means are those of `trends`."""

import operator
from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparklda.analysis.trends.axis import Axis, choose_axis
from sparklda.analysis.trends.column_survey import NUMBERED_DATE, Survey
from sparklda.analysis.trends.intervals import intervals_of_documents
from sparklda.analysis.trends.sums import sums_by
from sparklda.errors import InputError
from sparklda.rows import Rows

_MOST_PERIODS = 300
_MILLISECONDS_A_DAY = 86_400_000


def time_axis(articles: Rows, column: str) -> Axis:
    """Raises InputError if the dates are ambiguous, or do not spread over time."""
    survey = articles.select(column).reduce(lambda batch: Survey.of(batch[column]), operator.add)
    assert survey is not None
    is_numbered = survey.readings[NUMBERED_DATE].count > survey.stated / 2
    axis = choose_axis(survey, column, stated=NUMBERED_DATE if is_numbered else None)
    if axis.kind != "time" or not 2 <= len(axis.names) <= _MOST_PERIODS:
        raise InputError(f"the column {column!r} does not have 2 to {_MOST_PERIODS} periods")
    return axis


def breakdowns(articles: Rows, mixtures: Rows, axes: Mapping[str, Axis]) -> list[dict[str, Any]]:
    """In one pass over the mixtures."""
    places = [f"place_{number}" for number in range(len(axes))]

    def locate(batch: pa.RecordBatch) -> dict[str, Any]:
        found = (axis.locate(batch[column])[0] for column, axis in axes.items())
        return {"id": batch["id"], **dict(zip(places, found, strict=True))}

    def moments(batch: pa.RecordBatch) -> list[np.ndarray]:
        shares = batch["mixture"].flatten().to_numpy().reshape(len(batch), -1)
        is_ok = np.asarray(pc.equal(batch["status"], "ok"))
        return [
            _moments(np.where(is_ok, batch[place].to_numpy(), -1), shares, len(axis.names))
            for place, axis in zip(places, axes.values(), strict=True)
        ]

    located = articles.select("id", *axes).map(
        locate, pa.schema({"id": pa.string()} | dict.fromkeys(places, pa.int32()))
    )
    totals = mixtures.join(located, "id", "inner").reduce(
        moments, lambda one, other: list(map(np.add, one, other))
    )
    found = (
        _breakdown(column, axis, sums)
        for (column, axis), sums in zip(axes.items(), totals or [], strict=False)
    )
    return [breakdown for breakdown in found if len(breakdown["values"]) > 1]


def _moments(values: np.ndarray, shares: np.ndarray, n_values: int) -> np.ndarray:
    """The number, the sum and the sum of squares, each by value and topic. A value of -1 is left out."""
    sums, squares = (sums_by(values + 1, powers, n_values + 1) for powers in (shares, shares**2))
    counts = np.broadcast_to(np.bincount(values + 1, minlength=n_values + 1)[:, None], sums.shape)
    return np.stack([counts, sums, squares])[:, 1:]


def _breakdown(column: str, axis: Axis, moments: np.ndarray) -> dict[str, Any]:
    present = np.flatnonzero(moments[0, :, 0])
    counts, sums, squares = moments[:, present]
    mean, mean_square = (powers.sum(axis=0) / max(counts[:, 0].sum(), 1) for powers in (sums, squares))
    shown = {
        "column": column,
        "is_time": axis.kind == "time",
        "values": [axis.names[value] for value in present],
        "documents": counts[:, 0].astype(int).tolist(),
        "shares": (sums / counts).T.round(6).tolist(),
        "deviations": np.sqrt(np.maximum(mean_square - mean**2, 0)).round(6).tolist(),
    }
    if axis.kind != "time" or len(present) < 2:
        return shown
    low, high = intervals_of_documents(counts[:, 0], sums, squares)
    positions = [axis.starts[value] * _MILLISECONDS_A_DAY for value in present]
    return shown | {"positions": positions, "low": low.T.round(4).tolist(), "high": high.T.round(4).tolist()}
