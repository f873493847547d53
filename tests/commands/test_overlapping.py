"""Two commands at once end as one of their two orders would."""

import random
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

from sparklda.errors import InputError, SparkldaError
from sparklda.files.folder import Folder
from sparklda.runners.embedded.runner import EmbeddedRunner
from sparklda.store import lease
from sparklda.store.workspace import Stage, Workspace
from tests.corpora import planted_articles, write_json_lines
from tests.files import built_at, manifest

QUICK = "--topics 3 --iterations 5 --finish-passes 1"
TRAIN = f"train a.jsonl --out OUT {QUICK}"
PAIRS = [
    (f"{TRAIN} --name a", f"{TRAIN} --name b --stop-words oven"),
    (f"{TRAIN} --seed 1", f"{TRAIN} --seed 2"),
    (f"{TRAIN} --seed 1", "ingest b.jsonl --out OUT"),
    ("ingest b.jsonl --out OUT", "export OUT/models/default --to OUT/table.csv"),
    (f"{TRAIN} --word-form stem", "evaluate OUT"),
    ("study b.jsonl --out OUT --config grid.toml", f"{TRAIN} --rate 0.5"),
    tuple(
        f"refresh {name}.jsonl --out OUT/r --snapshot 2026-0{n}-01 --accept {QUICK}"
        for n, name in enumerate("ab", 1)
    ),
]


def outcome(cli, command, out):
    try:
        cli(*command.replace("OUT", str(out)).split())
    except InputError as error:
        return str(error).replace(str(out), "OUT")
    return "done"


def state(out):
    keys = {name: manifest(out / name)["key"] for name in built_at(out) if "reports" not in name}
    topics = {
        str(path.relative_to(out)): pd.read_parquet(path).tokens.tolist()
        for path in out.glob("**/models/*/topics")
    }
    return keys, topics, [path.read_text() for path in out.glob("*.csv")]


@pytest.mark.parametrize("seed", range(len(PAIRS)))
def test_overlapping_commands_end_as_one_of_their_orders(cli, tmp_path, monkeypatch, seed):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(lease, "BEAT_SECONDS", 0.2)
    write_json_lines(tmp_path / "a.jsonl", planted_articles(24, 3))
    write_json_lines(tmp_path / "b.jsonl", planted_articles(27, 3, seed=1))
    (tmp_path / "grid.toml").write_text("iterations = 5\n[[grid]]\ntopics = [2]\n")
    assert outcome(cli, TRAIN, tmp_path / "start") == "done"
    pair, serial = PAIRS[seed], []
    for number, order in enumerate((pair, pair[::-1])):
        out = shutil.copytree(tmp_path / "start", tmp_path / f"order-{number}")
        serial.append(({command: outcome(cli, command, out) for command in order}, state(out)))
    out, draw = shutil.copytree(tmp_path / "start", tmp_path / "together"), random.Random(seed)

    def start(command, delay):
        time.sleep(delay)
        return command, outcome(cli, command, out)

    with ThreadPoolExecutor(2) as pool:
        outcomes = dict(pool.map(start, pair, [draw.uniform(0, 0.02) for _ in pair]))
    assert (outcomes, state(out)) in serial


def test_a_stage_whose_input_changed_meanwhile_is_not_published(tmp_path):
    with Workspace(Folder.local(tmp_path), EmbeddedRunner()) as workspace:

        def write(staged):
            staged.files.write((staged / "part").path, b"")

        def build_while_the_source_changes(staged):
            workspace.ensure(Stage("source", "", 1, {"other": True}), write)
            write(staged)

        source = workspace.ensure(Stage("source", "", 1, {}), write)
        with pytest.raises(SparkldaError, match="source changed while table was built"):
            workspace.ensure(Stage("table", "", 1, {}, [source]), build_while_the_source_changes)
    assert not (tmp_path / "table").exists()
