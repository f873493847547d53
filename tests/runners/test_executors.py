"""The packages that executors are asked for."""

import sys

import sparklda.pipeline.train  # noqa: F401
from sparklda.runners.spark.executors import needed_packages


def test_they_are_those_that_tasks_import_and_not_the_drivers_own():
    assert needed_packages() >= {"sparklda", "numpy", "pyarrow", "xxhash", "selectolax"}
    assert not needed_packages() & {"os", "pytest", "jinja2", "requests", "pyspark"}


def test_a_stemmer_is_asked_for_only_by_a_job_that_stems(monkeypatch):
    monkeypatch.delitem(sys.modules, "Stemmer", raising=False)
    assert "Stemmer" not in needed_packages()
    monkeypatch.setitem(sys.modules, "Stemmer", object())
    assert "Stemmer" in needed_packages()
