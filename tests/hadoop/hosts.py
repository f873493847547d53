"""`make test-hosts`: a master, two workers and HDFS, each on a host of its own, with no folder in common."""

from itertools import takewhile
from pathlib import Path

import pandas as pd
import pytest

from benchmarks import daemons
from benchmarks.hosts import Network, why_no_hosts
from benchmarks.standalone import Standalone
from benchmarks.submitting import FOR_SHORT_JOBS
from benchmarks.watching import event_log_properties, events
from tests.cluster.results import ROUNDS, SETTINGS, assert_same, locally
from tests.corpora import planted_articles

pytestmark = pytest.mark.skipif(bool(why_no_hosts()), reason=why_no_hosts())

AS_IF_LARGE = Path(__file__).parents[1] / "cluster/as_if_large.py"
PROPERTIES = FOR_SHORT_JOBS | {
    "spark.driver.host": "master",
    "spark.network.timeout": "45s",
    "spark.network.timeoutInterval": "5s",
    "spark.shuffle.io.maxRetries": "0",
    "spark.sql.files.maxPartitionBytes": "256k",
    "spark.sql.files.openCostInBytes": "16k",
}


@pytest.fixture(scope="module")
def network(tmp_path_factory):
    with Network(tmp_path_factory.mktemp("hosts"), ["master", "one", "two", "store"], "100mbit") as made:
        yield made


def test_hosts_share_no_disk_and_reach_only_each_other(network):
    one, two = network.hosts["one"], network.hosts["two"]
    one.run("touch", one.disk / "mine")
    assert (one.run("ls", one.disk), two.run("ls", one.disk)) == ("mine\n", "")
    assert [route.split()[0] for route in one.run("ip", "route").splitlines()] == ["10.77.0.0/24"]


def test_a_worker_whose_link_is_cut_in_a_round_changes_nothing(network, tmp_path, capsys):
    master, one, two, store = network.hosts.values()
    source, site = tmp_path / "texts.parquet", tmp_path / "site"
    pd.DataFrame(planted_articles(3000)).to_parquet(source, row_group_size=500)
    locally("train", source, "--out", tmp_path / "here", *SETTINGS)
    daemons.start_hdfs(store, site, {})
    daemons.hadoop_fs(site, "-put", source, "/texts.parquet", host=store)
    cluster = Standalone(master, workers=[one, two])
    submitter = cluster.submitter.given(properties=PROPERTIES | event_log_properties(tmp_path / "events"))
    submitter.environment.update(HADOOP_CONF_DIR=str(site), SPARK_LOCAL_IP=master.address)
    with submitter.start(
        AS_IF_LARGE, "train", "hdfs:///texts.parquet", "--out", "hdfs:///out", *ROUNDS
    ) as driver:
        before = list(takewhile(lambda line: "finishing round 3 of 4" not in line, driver.stdout))
        assert driver.poll() is None, "".join(before)
        network.cut("two")
        printed, _ = driver.communicate()
    assert driver.returncode == 0, "".join(before) + printed
    traffic = {name: host.traffic_bytes() for name, host in network.hosts.items()}
    daemons.hadoop_fs(site, "-get", "/out", tmp_path / "there", host=store)
    assert_same(tmp_path / "there", tmp_path / "here")
    assert list(events(tmp_path / "events", "ExecutorRemoved"))
    assert {task["Task Info"]["Host"] for task in events(tmp_path / "events", "TaskEnd")} == {
        one.address,
        two.address,
    }
    assert traffic["store"][1] > source.stat().st_size
    assert traffic["store"][0] > sum(file.stat().st_size for file in (tmp_path / "there").rglob("*.parquet"))
    with capsys.disabled():
        for name, (received, sent) in traffic.items():
            print(f"\n{name}: {received / 1e6:.1f} MB received, {sent / 1e6:.1f} MB sent", end="")
