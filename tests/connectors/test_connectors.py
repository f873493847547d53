"""`make test-connectors`: tables that Spark's connectors wrote, with deleted rows still in their files."""

from pathlib import Path

import pandas as pd
import pytest

from sparklda.config import RunConfig
from sparklda.runners.spark.launch import Launcher
from sparklda.sources.tables import lakehouse
from tests.corpora import planted_articles
from tests.files import built_at

JARS = Path(__file__).parents[2] / "build/connectors"
ROWS = pd.DataFrame(planted_articles(24, 3))
KEEPING_FILES = {
    "delta": "'delta.enableDeletionVectors' = 'true'",
    "iceberg": "'write.delete.mode' = 'merge-on-read'",
}


@pytest.fixture(scope="session")
def lake(tmp_path_factory):
    return tmp_path_factory.mktemp("lake")


@pytest.fixture(scope="session")
def launcher(lake):
    settings = {
        "spark.driver.extraClassPath": f"{JARS}/*",
        "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension,"
        "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions",
        "spark.sql.warehouse.dir": str(lake / "delta"),
        "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
        "spark.sql.catalog.lake": "org.apache.iceberg.spark.SparkCatalog",
        "spark.sql.catalog.lake.type": "hadoop",
        "spark.sql.catalog.lake.warehouse": str(lake),
        "spark.databricks.delta.snapshotPartitions": "2",
    }
    started = Launcher(RunConfig(master="local[2]", spark=settings))
    started.is_short_job = True
    yield started
    started.stop()


def ids(workspace):
    return sorted(pd.read_parquet(workspace / "articles")["id"])


@pytest.mark.parametrize("way", ["catalog", "connector", "library"])
@pytest.mark.parametrize("kind", ["delta", "iceberg"])
def test_only_live_rows_are_read_and_again_only_after_a_commit(
    cli, spark, lake, tmp_path, monkeypatch, kind, way
):
    name = f"by_{way}" if kind == "delta" else f"lake.iceberg.by_{way}"
    spark.createDataFrame(ROWS).createOrReplaceTempView("planted")
    spark.sql(
        f"CREATE TABLE {name} USING {kind} TBLPROPERTIES ({KEEPING_FILES[kind]}) AS SELECT * FROM planted"
    )
    folder = lake / kind / f"by_{way}"
    written = set(folder.rglob("*.parquet"))
    if way == "connector":
        monkeypatch.setattr(lakehouse, "find_spec", lambda _: None)
    source = f"table:{name}" if way == "catalog" else folder
    command = "ingest", source, "--out", tmp_path, "--runner", "embedded" if way == "library" else "spark"
    live = ROWS
    for subject in ("sea", "music"):
        spark.sql(f"DELETE FROM {name} WHERE subject = '{subject}'")
        live = live[live["subject"] != subject]
        assert cli(*command).startswith(f"{len(live)} articles")
        assert ids(tmp_path) == sorted(live["id"])
    assert {Path(file).name for file in spark.table(name).inputFiles()} <= {file.name for file in written}
    before = built_at(tmp_path)
    cli(*command)
    assert built_at(tmp_path) == before


def test_the_connector_reads_an_export(cli, spark, planted, tmp_path):
    cli("train", planted, "--out", tmp_path / "w", "--topics", 3, "--iterations", 5)
    for target in ("out.delta", "out.parquet"):
        cli("export", tmp_path / "w/models/default", "--to", tmp_path / target)
    exported = spark.read.load(str(tmp_path / "out.delta"), "delta").toPandas().set_index("id")
    expected = pd.read_parquet(tmp_path / "out.parquet").set_index("id")
    assert exported["topic_name"].dropna().to_dict() == expected["topic_name"].dropna().to_dict() != {}
