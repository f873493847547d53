"""Sums, groups, joins and unions of rows in Python, on Spark against pandas."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from sparklda.config import RunConfig


def as_set(table):
    frame = table.to_pandas() if isinstance(table, pa.Table) else table
    return sorted(frame.fillna(-1).itertuples(index=False, name=None))


@pytest.fixture(params=["texts", "numbers"])
def tables(request, new_session):
    random = np.random.default_rng(0)
    keys = np.array([f"é{number}" for number in range(300)] if request.param == "texts" else range(-150, 150))
    left = pd.DataFrame({"key": random.choice(keys, 900), "value": random.permutation(900)})
    right = pd.DataFrame({"key": random.choice(keys, 200), "other": range(200)})
    with new_session(RunConfig(runner="spark")) as session:
        runner = session.runner()
        yield left, right, lambda frame: runner.rows(pa.table(dict(frame)), spread=True)


def test_joins(tables):
    left, right, rows = tables
    assert as_set(rows(left).join(rows(right), "key", "left").collect()) == as_set(left.merge(right, "left"))
    assert as_set(rows(left).join(rows(right), "key", "anti").collect()) == as_set(
        left[~left.key.isin(right.key)]
    )


def test_sums_groups_and_tops_of_a_union(tables):
    left, _, rows = tables
    both, sums = rows(left[:5]).union(rows(left[5:])), as_set(left.groupby("key", as_index=False).value.sum())
    assert as_set(both.aggregate(["key"], {"value": "sum"}).collect()) == sums
    grouped = both.map_groups(
        "key", lambda batch: batch.to_pandas().groupby("key", as_index=False).sum(), both.schema
    )
    assert as_set(grouped.collect()) == sums
    assert both.top(3, [("value", "descending")])["value"].to_pylist() == [899, 898, 897]
