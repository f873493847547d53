import pytest

from sparklda.errors import SparkldaError
from sparklda.runners import machine
from sparklda.runners.machine import GIB


def install_java(home, banner, monkeypatch):
    java = home / "bin/java"
    java.parent.mkdir()
    java.write_text(f"#!/bin/sh\necho '{banner}' >&2\n")
    java.chmod(0o755)
    monkeypatch.setenv("JAVA_HOME", str(home))


@pytest.mark.parametrize(
    ("banner", "message"),
    [
        ('java version "1.8.0_392"', "Java 8 at .* is too old"),
        ('openjdk version "11.0.21" 2023-10-17', "Java 11 at .* is too old"),
        ("Unable to locate a Java Runtime.", "Java does not run"),
    ],
)
def test_a_java_that_spark_cannot_use_is_named(tmp_path, monkeypatch, banner, message):
    install_java(tmp_path, banner, monkeypatch)
    with pytest.raises(SparkldaError, match=f"{message}.*install Java 17"):
        machine.require_java()


def test_the_heap_grows_with_the_machine_within_bounds():
    assert [machine.heap_megabytes(size * GIB) for size in (1, 10, 500)] == [1024, 4096, 31 * 1024]
