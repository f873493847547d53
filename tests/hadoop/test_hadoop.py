import bz2
from collections import Counter
from pathlib import Path

import pandas as pd
import pytest

from benchmarks import daemons
from benchmarks.daemons import BUCKET, COMMITTER_JAR, S3A_JARS, class_path, hadoop_fs
from benchmarks.servers import LOOPBACK, SPARK_HOME
from benchmarks.submitting import FOR_SHORT_JOBS, PACKED_PYTHON, Submitter
from tests.cluster.results import ROUNDS, SETTINGS, assert_same, in_turn, locally, recipe_sizes
from tests.corpora import dump, page, planted_articles, revision

MODEL = "out/trained/models/default"


def commands(inputs, root, settings):
    first, later = f"{inputs}/first.xml.bz2", f"{inputs}/later.xml.bz2"
    refresh = ["--out", f"{root}/out/refreshed", *settings, "--snapshot"]
    return [
        ["train", first, "--out", f"{root}/out/trained", *settings],
        ["infer", f"{root}/{MODEL}", later, "--out", f"{root}/out/inferred"],
        ["export", f"{root}/{MODEL}", "--to", f"{root}/out/exported.csv"],
        ["refresh", first, *refresh, "2026-01-01"],
        ["refresh", later, *refresh, "2026-02-01"],
    ]


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    """Two dumps of several bzip2 blocks, and the embedded runner's results."""
    root = tmp_path_factory.mktemp("local")
    articles = planted_articles(630, sentences=20)
    pages = [page(number, f"Page {number}", revision(each["text"])) for number, each in enumerate(articles)]
    (root / "input").mkdir()
    for name, chosen in (("first", pages[:600]), ("later", pages[15:])):
        (root / f"input/{name}.xml.bz2").write_bytes(bz2.compress(dump(chosen), compresslevel=1))
    for command in commands(root / "input", root, SETTINGS):
        locally(*command)
    return root


def submitter(site, folder, master, *jars):
    # So that even this dump is split between the cores.
    properties = {
        "spark.sql.files.openCostInBytes": "16k",
        "spark.driver.extraClassPath": class_path(*jars),
    }
    environment = {"HADOOP_CONF_DIR": str(site), "AWS_EC2_METADATA_DISABLED": "true"}
    return Submitter(
        master=master, folder=folder, properties=FOR_SHORT_JOBS | properties, environment=environment
    )


def run_all_and_compare(root, site, local, folder, *jars):
    hadoop_fs(site, "-put", local / "input", root)
    in_turn(submitter(site, folder, "local[2]", *jars), commands(root, root, ROUNDS))
    hadoop_fs(site, "-get", f"{root}/out", folder / "out")
    there, here = folder / "out", local / "out"
    for workspace in ("trained", "refreshed/snapshots/2026-01-01", "refreshed/snapshots/2026-02-01"):
        assert_same(there / workspace, here / workspace)
    assert_same(there / "inferred", here / "inferred", {"mixtures": "id"})
    pd.testing.assert_frame_equal(pd.read_csv(there / "exported.csv"), pd.read_csv(here / "exported.csv"))
    assert (there / "refreshed/LATEST").read_text() == "2026-02-01\n"
    assert not [*there.rglob("_scratch"), *there.rglob("_leases")]


def copies_of_tables(bucket, root):
    """How often the server copied each file that Spark wrote."""
    copies = Counter(Path(key).name for key in bucket.copies)
    stored = [key for key in bucket.copies if key.startswith(root) and key.endswith(".snappy.parquet")]
    assert any("/articles/part-" in key for key in stored)
    return {copies[Path(key).name] for key in stored}


def test_on_hdfs(site, local, tmp_path):
    """It is the default file system, so its paths need no scheme."""
    run_all_and_compare("/everything", site, local, tmp_path)


def test_on_s3_where_the_only_copy_of_a_table_is_the_one_that_publishes_it(site, bucket, local, tmp_path):
    run_all_and_compare(f"s3a://{BUCKET}/everything", site, local, tmp_path, *S3A_JARS, COMMITTER_JAR)
    assert copies_of_tables(bucket, "everything/") == {1}
    assert not [key for key in bucket.copies if "/_scratch/" in key and key.endswith(".parquet")]


def test_fit_takes_keys_from_the_callers_session_and_needs_no_committer(bucket, local, tmp_path):
    """Here Hadoop's own settings know nothing of S3."""
    settings = [f"{key}={value}" for key, value in bucket.properties.items()]
    job = Path(__file__).with_name("fit_with_keys.py")
    (site := tmp_path / "site").mkdir()
    printed = submitter(site, tmp_path, "local[2]", *S3A_JARS).run(job, f"s3a://{BUCKET}/fitted", *settings)
    assert "3 topics of 6 words" in printed
    assert max(copies_of_tables(bucket, "fitted/")) == 3


def test_on_yarn_in_cluster_mode_by_the_recipe(servers, site, local, tmp_path):
    daemons.start_yarn(servers, site)
    hadoop_fs(site, "-put", local / "input", "/yarn")
    defaults = {
        "spark.yarn.jars": f"local:{SPARK_HOME}/jars/*",
        "spark.yarn.appMasterEnv.SPARK_LOCAL_IP": LOOPBACK,
        "spark.yarn.appMasterEnv.SPARKLDA_EMBEDDINGS": "none",
        "spark.executorEnv.SPARK_LOCAL_IP": LOOPBACK,
        "spark.executorEnv.SET_BY": "the-site",
    }
    (site / "spark-defaults.conf").write_text("".join(f"{key} {value}\n" for key, value in defaults.items()))
    small = {
        f"spark.{role}.{size}": "1g"
        for role in ("driver", "executor")
        for size in ("memory", "memoryOverhead")
    }
    properties = small | {
        "spark.executor.cores": "2",
        "spark.pyspark.driver.python": PACKED_PYTHON,
    }
    on_yarn = (
        submitter(site, tmp_path, "yarn")
        .packed()
        .given("--deploy-mode", "cluster", "--num-executors", "1", *recipe_sizes(), properties=properties)
    )
    on_yarn.environment["SPARK_CONF_DIR"] = str(site)
    on_yarn.run("train", "hdfs:///yarn/first.xml.bz2", "--out", "hdfs:///yarn/out", *ROUNDS)
    hadoop_fs(site, "-get", "/yarn/out", tmp_path / "out")
    assert_same(tmp_path / "out", local / "out/trained")
    launches = (servers.folder / "containers").rglob("launch_container.sh")
    assert any('SET_BY="the-site"' in script.read_text() for script in launches)
