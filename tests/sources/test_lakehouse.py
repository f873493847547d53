"""Delta and Iceberg tables, written and changed by their own libraries."""

import shutil

import deltalake
import pandas as pd
import pyarrow as pa
import pytest
from pyiceberg.catalog.sql import SqlCatalog

from sparklda.errors import ConfigError, InputError
from sparklda.sources.tables import lakehouse
from tests.corpora import planted_articles
from tests.files import built_at

ROWS = pa.Table.from_pylist(planted_articles(24, 3))
LIVE = sorted((row["id"], row["subject"]) for row in ROWS.to_pylist() if row["subject"] != "sea")


def delta(folder):
    for rows in (ROWS[:12], ROWS[12:]):
        deltalake.write_deltalake(folder / "t", rows, mode="append", partition_by="subject")
    return folder / "t", lambda subject: deltalake.DeltaTable(folder / "t").delete(f"subject = '{subject}'")


def iceberg(folder):
    catalog = SqlCatalog("lake", uri="sqlite://", warehouse=folder.as_uri())
    catalog.create_namespace("db")
    table = catalog.create_table("db.t", ROWS.schema, location=(folder / "t").as_uri())
    for rows in (ROWS[:12], ROWS[12:]):
        table.append(rows)
    return folder / "t", lambda subject: table.delete(f"subject == '{subject}'")


def articles(workspace):
    return sorted(
        pd.read_parquet(workspace / "articles")[["id", "subject"]].itertuples(index=False, name=None)
    )


@pytest.mark.parametrize("make", [delta, iceberg])
def test_only_live_rows_are_read_and_again_only_after_a_commit(cli, tmp_path, make, runner_name):
    table, delete = make(tmp_path)
    delete("sea")
    command = "ingest", table, "--out", tmp_path / "w", "--runner", runner_name
    cli(*command)
    assert articles(tmp_path / "w") == LIVE
    if runner_name == "embedded":
        before = built_at(tmp_path / "w")
        cli(*command)
        assert built_at(tmp_path / "w") == before
        delete("music")
        cli(*command)
        assert articles(tmp_path / "w") == [row for row in LIVE if row[1] != "music"]


def test_a_delta_table_with_deletion_vectors_is_read_by_the_librarys_engine(cli, tmp_path):
    deltalake.write_deltalake(tmp_path / "t", ROWS, configuration={"delta.enableDeletionVectors": "true"})
    deltalake.DeltaTable(tmp_path / "t").delete("subject = 'sea'")
    cli("ingest", tmp_path / "t", "--out", tmp_path / "w")
    assert articles(tmp_path / "w") == LIVE


def test_a_delta_table_that_is_made_anew_is_another_input(cli, tmp_path):
    for rows in (ROWS[:12], ROWS):
        shutil.rmtree(tmp_path / "t", ignore_errors=True)
        deltalake.write_deltalake(tmp_path / "t", rows)
        assert cli("ingest", tmp_path / "t", "--out", tmp_path / "w").startswith(f"{len(rows)} articles")


def test_where_icebergs_current_state_cannot_be_told_its_metadata_file_is_asked_for(cli, tmp_path):
    table, _ = iceberg(tmp_path)
    _, half, whole = sorted(table.glob("metadata/*.metadata.json"))
    shutil.copy(half, whole.with_name("00002-failed.metadata.json"))
    with pytest.raises(InputError, match="name the one that its catalog has"):
        cli("ingest", table, "--out", tmp_path / "w")
    assert cli("ingest", whole, "--out", tmp_path / "w").startswith("24 articles")


def test_a_lost_file_and_a_missing_library_are_named(cli, tmp_path, monkeypatch):
    table, _ = delta(tmp_path)
    next(table.glob("*=*/*.parquet")).unlink()
    with pytest.raises(InputError, match=f"cannot read the table {table}"):
        cli("ingest", table, "--out", tmp_path / "w")
    monkeypatch.setattr(lakehouse, "find_spec", lambda _: None)
    with pytest.raises(ConfigError, match=r"\.\[lakehouse\]"):
        cli("ingest", table, "--out", tmp_path / "w")


def test_a_catalogs_view_is_read_and_again_once_its_rows_differ(cli, spark, tmp_path):
    frame = spark.createDataFrame(ROWS.to_pandas())
    for rows in (frame, frame.where("subject != 'sea'")):
        rows.createOrReplaceTempView("tickets")
        cli("ingest", "table:tickets", "--out", tmp_path)
    assert articles(tmp_path) == LIVE
    with pytest.raises(InputError, match="Spark cannot read table:absent"):
        cli("ingest", "table:absent", "--out", tmp_path)


def test_an_export_is_a_new_version_of_its_own_table_and_of_no_other(cli, tmp_path):
    deltalake.write_deltalake(tmp_path / "t", ROWS.append_column("stars", pa.array(range(24), pa.uint8())))
    cli("train", tmp_path / "t", "--out", tmp_path / "w", "--topics", 3, "--iterations", 5)
    model = tmp_path / "w/models/default"
    for version in range(2):
        cli("export", model, "--to", tmp_path / "out.delta")
        exported = deltalake.DeltaTable(tmp_path / "out.delta")
        assert exported.version() == version
    rows = exported.to_pyarrow_table()
    assert rows.select(ROWS.column_names).to_pylist() == ROWS.to_pylist()
    assert (rows["stars"].to_pylist(), rows["top_topic"].null_count) == (list(range(24)), 0)
    exported.delete("stars = 1")
    for target, cause in [
        ("out.delta", "--overwrite"),
        ("t", "the model's input"),
        ("w", "not a Delta table"),
    ]:
        with pytest.raises(InputError, match=cause):
            cli("export", model, "--to", tmp_path / target, "--format", "delta")
