import json
import re
import signal
import venv
from itertools import takewhile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import sparklda
from benchmarks.standalone import WORKERS
from benchmarks.submitting import PLAIN_DAEMON
from benchmarks.watching import event_log_properties, events
from sparklda.files.folder import Folder
from sparklda.store.manifest import read_manifest
from tests.cluster.results import ROUNDS, SETTINGS, TABLES, assert_same, in_turn, locally
from tests.corpora import SUBJECTS, planted_articles, write_json_lines

STUDY = "topics = 3\niterations = 20\n[[grid]]\nsummarizer = ['full', 'first']\nfinish_passes = [2]"
COMPARED = ["--by", "subject", "sea", "music", "--json"]
ONE_EXECUTOR = {"spark.cores.max": "2"}
HERE = Path(__file__).parent
# Each run gets further than the one before.
DEATHS = [
    ("articles", "building"),
    ("vocabulary", "recording"),
    ("models/default", "building"),
    ("models/default/mixtures", "moved"),
]


@pytest.fixture(scope="module")
def source(folder):
    return write_json_lines(folder / "texts.jsonl", planted_articles(900))


@pytest.fixture(scope="module")
def local(folder, source):
    """The embedded runner's results, as the first snapshot of a refresh."""
    locally("refresh", source, "--out", folder / "local", "--snapshot", "2026-01-01", *SETTINGS)
    return folder / "local/snapshots/2026-01-01"


@pytest.fixture(scope="module")
def later(folder):
    return write_json_lines(folder / "later.jsonl", planted_articles(930)[15:])


@pytest.fixture(scope="module")
def printed(cluster, folder, source, later, local):
    """Runs the commands whose results the tests below look at."""
    (folder / "study.toml").write_text(STUDY)
    locally("refresh", source, "--out", folder / "refreshed", "--snapshot", "2026-01-01", *ROUNDS)
    commands = [
        [
            "train",
            source,
            "--out",
            folder / "mllib",
            "--topics",
            3,
            "--engine",
            "mllib-em",
            "--iterations",
            25,
        ],
        ["train", source, "--out", folder / "in-one-task", *SETTINGS],
        ["study", source, "--config", folder / "study.toml", "--out", folder / "studied"],
        ["infer", local / "models/default", source, "--out", folder / "inferred"],
        ["compare", source, *COMPARED, "--out", folder / "compared"],
        ["refresh", later, "--out", folder / "refreshed", "--snapshot", "2026-02-01", *ROUNDS],
    ]
    return in_turn(cluster.submitter, commands)


def test_executors_without_the_code_are_named_at_once(cluster, source, tmp_path):
    venv.create(tmp_path / "bare")
    bare = PLAIN_DAEMON | {"spark.pyspark.python": f"{tmp_path}/bare/bin/python"} | ONE_EXECUTOR
    printed = cluster.submitter.given(properties=bare).run(
        "train", source, "--out", tmp_path / "out", exit_code=2
    )
    assert re.search("the executors lack .*numba, .*sparklda", printed)


def test_sketches_and_rounds_have_a_task_an_executor_and_one_that_is_killed_changes_nothing(
    cluster, source, local, tmp_path
):
    """From what `make dist` built, on executors without a home, and with a fraction of cores for a task."""
    properties = {"spark.task.cpus": "1.5"} | event_log_properties(tmp_path / "events")
    submitter, job = cluster.submitter.packed().given(properties=properties), HERE / "as_if_large.py"
    with submitter.start(job, "train", source, "--out", tmp_path / "out", *ROUNDS) as driver:
        before = list(takewhile(lambda line: "finishing round 3 of 4" not in line, driver.stdout))
        assert driver.poll() is None, "".join(before)
        cluster.executors()[0].kill()
        printed, _ = driver.communicate()
    assert driver.returncode == 0, "".join(before) + printed
    assert_same(tmp_path / "out", local)
    assert list(events(tmp_path / "events", "ExecutorRemoved"))
    stages = [event["Stage Info"] for event in events(tmp_path / "events", "StageSubmitted")]
    wide = [each for each in stages if each["Resource Profile Id"] and not each["Stage Attempt ID"]]
    # The sketches, the task that combines them, and four rounds.
    assert [each["Number of Tasks"] for each in wide] == [WORKERS, 1] + [WORKERS] * 4
    sketching = {
        task["Task Info"]["Executor ID"]
        for task in events(tmp_path / "events", "TaskEnd")
        if task["Stage ID"] == wide[0]["Stage ID"]
        and task["Task Metrics"]["Shuffle Read Metrics"]["Total Records Read"]
    }
    assert len(sketching) == WORKERS


def test_a_small_corpus_is_trained_in_one_task(printed, folder, local):
    assert_same(folder / "in-one-task", local)


def test_mllib_finds_the_planted_topics(printed, folder):
    words = sparklda.load_model(folder / "mllib/models/default").topics(12).words
    assert sorted(map(sorted, words)) == sorted(map(sorted, SUBJECTS.values()))


def test_study(printed, folder, source, tmp_path):
    locally("study", source, "--config", folder / "study.toml", "--out", tmp_path)
    columns = ["model", "perplexity", "npmi", "js_paper"]
    scores = [
        pd.read_parquet(out / "reports/metrics", columns=columns) for out in (folder / "studied", tmp_path)
    ]
    assert len(scores[0]) == 2
    pd.testing.assert_frame_equal(*scores)


def test_infer(printed, folder, local):
    there, here = (
        pd.read_parquet(path / "mixtures").sort_values("id")
        for path in (folder / "inferred", local / "models/default")
    )
    np.testing.assert_allclose(np.stack(there.mixture), np.stack(here.mixture), atol=1e-6)


def test_compare(printed, source):
    there = json.loads(printed[printed.index('{"a"') :].splitlines()[0])
    here = json.loads(locally("compare", source, *COMPARED))
    for side in "ab":
        assert [pick["text"] for pick in there[side]] == [pick["text"] for pick in here[side]]


def test_refresh_goes_on_from_an_embedded_run(printed, folder, later, local):
    locally("refresh", later, "--out", local.parents[1], "--snapshot", "2026-02-01", *SETTINGS)
    assert (folder / "refreshed/LATEST").read_text() == "2026-02-01\n"
    assert_same(folder / "refreshed/snapshots/2026-02-01", local.with_name("2026-02-01"))


def test_a_driver_killed_again_and_again_leaves_only_whole_tables(cluster, folder, source, local):
    command, out = ["train", source, "--out", "viewfs://far/data/killed", *ROUNDS], folder / "killed"
    submitter = cluster.submitter.given(properties=ONE_EXECUTOR)
    for stage, moment in DEATHS:
        submitter.run(HERE / "dying_driver.py", stage, moment, *command, exit_code=-signal.SIGKILL)
        assert read_manifest(Folder.local(out / stage)) is None
        finished = (
            name for name in TABLES if read_manifest(Folder.local(out / name.removesuffix("/topics")))
        )
        assert_same(out, local, {name: TABLES[name] for name in finished})
    submitter.run(*command)
    assert_same(out, local)
    assert len(pd.read_parquet(out / "reports/metrics")) == 1
