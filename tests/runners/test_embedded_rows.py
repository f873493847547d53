"""The embedded runner's operations against pandas, on random tables in random parts."""

import os
from operator import add

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from sparklda.config import RunConfig
from sparklda.errors import ConfigError, InputError, SparkldaError
from sparklda.rows import no_scratch
from sparklda.runners.embedded import rows as embedded_rows
from sparklda.runners.embedded import runner as embedded_runner
from sparklda.runners.embedded.runner import EmbeddedRunner
from sparklda.runners.session import MOST_EMBEDDED_BYTES, Session


@pytest.fixture(params=range(6))
def tables(request, monkeypatch):
    """A random frame, a frame with distinct keys, and a way to make rows of either."""
    random = np.random.default_rng(request.param)
    monkeypatch.setattr(embedded_runner, "_LARGEST_PART_BYTES", 2000)
    monkeypatch.setattr(embedded_runner, "_SMALLEST_PART_BYTES", 500)
    monkeypatch.setattr(embedded_rows, "_LOOKUP_BYTES", 10**6 * (request.param % 2))
    keys = np.array([f"é{number}" for number in range(60)] if request.param % 3 else range(-30, 30))
    left = pd.DataFrame({"key": random.choice(keys, 400), "value": random.permutation(400)})
    right = pd.DataFrame({"key": random.permutation(keys)[:40], "other": range(40)})
    runner = EmbeddedRunner(cores=int(random.integers(1, 4)))
    return left, right, lambda frame: runner.rows(pa.table(dict(frame)), spread=True)


def as_set(table):
    frame = table.to_pandas() if isinstance(table, pa.Table) else table
    return sorted(frame.fillna(-1).itertuples(index=False, name=None))


def test_joins(tables):
    left, right, rows = tables
    is_found = left.key.isin(right.key)
    expected = {"semi": left[is_found], "anti": left[~is_found]}
    for how in ("left", "inner", "semi", "anti"):
        joined = rows(left).join(rows(right), "key", how).collect()
        assert as_set(joined) == as_set(expected[how] if how in expected else left.merge(right, how))


def test_a_join_gives_a_row_for_each_match_on_both_runners(runner):
    left = runner.rows(pa.table({"key": ["a", "b", None, "a"], "value": [1, 2, 3, 4]}))
    right = runner.rows(pa.table({"key": ["a", "a", None, "c"], "other": [10, 20, 30, 40]}))
    matches = [(1, 10), (1, 20), (4, 10), (4, 20)]
    for how, expected in {"inner": matches, "left": sorted([*matches, (2, -1), (3, -1)])}.items():
        assert as_set(left.join(right, "key", how).select("value", "other").collect()) == expected


def test_sums_groups_and_orders(tables):
    left, _, rows = tables
    sums = as_set(left.groupby("key", as_index=False).value.sum())
    assert as_set(rows(left).aggregate(["key"], {"value": "sum"}).collect()) == sums
    by_batch = rows(left).map_groups(
        "key", lambda batch: batch.to_pandas().groupby("key", as_index=False).sum(), rows(left).schema
    )
    assert as_set(by_batch.collect()) == sums
    assert rows(left).reduce(lambda batch: sum(batch["value"].to_pylist()), add) == left.value.sum()
    streamed = pa.Table.from_batches(rows(left).sort("key").stream(no_scratch))
    assert (streamed["key"].to_pylist(), as_set(streamed)) == (sorted(left.key), as_set(left))
    assert rows(left).top(7, [("value", "descending")])["value"].to_pylist() == list(range(399, 392, -1))


@pytest.fixture
def with_workers():
    runner = EmbeddedRunner(cores=2, uses_processes=True)
    yield runner.rows(pa.table({"value": range(8)}), spread=True)
    runner.stop()


def test_python_functions_run_in_other_processes_and_their_refusals_come_back(with_workers):
    def refuse(batch):
        raise InputError("line 7 is odd")

    ids = with_workers.map(
        lambda batch: {"value": [os.getpid()]}, with_workers.schema, in_python=True
    ).collect()
    assert len(ids) == 8
    assert os.getpid() not in ids["value"].to_pylist()
    with pytest.raises(InputError, match="line 7 is odd"):
        with_workers.map(refuse, with_workers.schema, in_python=True).collect()


def test_a_worker_that_dies_gets_a_message(with_workers):
    with pytest.raises(SparkldaError, match="a worker process died"):
        with_workers.map(lambda batch: os._exit(9), with_workers.schema, in_python=True).collect()


@pytest.mark.parametrize(
    ("settings", "needs", "expected"),
    [
        ({}, {}, "EmbeddedRunner"),
        ({}, {"size": MOST_EMBEDDED_BYTES + 1}, "SparkRunner"),
        ({"runner": "embedded"}, {"size": MOST_EMBEDDED_BYTES + 1}, "EmbeddedRunner"),
        ({}, {"engines": ["gibbs", "mllib-em"]}, "SparkRunner"),
        ({"master": "local[1]"}, {}, "SparkRunner"),
        ({"spark": {"spark.a": "b"}}, {}, "SparkRunner"),
        ({"runner": "spark"}, {}, "SparkRunner"),
    ],
)
def test_which_runner_is_chosen(settings, needs, expected):
    with Session(RunConfig(**settings)) as session:
        assert type(session.runner(**needs)).__name__ == expected


def test_without_java_a_large_input_runs_embedded_with_a_warning(monkeypatch, caplog):
    monkeypatch.setenv("JAVA_HOME", os.devnull)
    with Session() as session:
        assert isinstance(session.runner(size=MOST_EMBEDDED_BYTES + 1), EmbeddedRunner)
    assert "Spark would suit this better" in caplog.text


def test_what_only_spark_can_do_is_refused_embedded():
    session = Session(RunConfig(runner="embedded"))
    with pytest.raises(ConfigError, match="mllib-em is Spark's; leave out --runner"):
        session.runner(engines=["mllib-em"])
    with pytest.raises(ConfigError, match="only Spark reads"):
        session.locate("hdfs:///corpus")
