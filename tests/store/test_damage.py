"""A stored table that is not as it was written is built again or refused, and never read."""

import shutil

import numpy as np
import pandas as pd
import pytest

from sparklda.errors import InputError
from tests.corpora import planted_articles, write_json_lines

TRAIN = ["train", "in.jsonl", "--out", "out", "--topics", 3, "--iterations", 40]
EXPORT = ["export", "out/models/default", "--to", "rows.parquet"]


@pytest.fixture(scope="module")
def whole(cli, tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        write_json_lines(folder / "in.jsonl", planted_articles())
        cli(*TRAIN)
        cli(*EXPORT)
    return folder


@pytest.fixture
def copy(whole, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(whole, tmp_path / "copy"))
    return tmp_path / "copy"


def flip_a_bit(path, seed):
    content, random = bytearray(path.read_bytes()), np.random.default_rng(seed)
    content[random.integers(len(content))] ^= 1 << random.integers(8)
    path.write_bytes(content)


@pytest.mark.parametrize("table", ["articles", "models/default/mixtures", "models/default/topics"])
@pytest.mark.parametrize("harm", ["flipped", "deleted"])
def test_export_refuses_it_and_train_builds_it_again(cli, whole, copy, table, harm):
    part = min((copy / "out" / table).glob("part-*.parquet"))
    flip_a_bit(part, len(table)) if harm == "flipped" else part.unlink()
    with pytest.raises(InputError, match=r"damaged|missing"):
        cli(*EXPORT)
    cli(*TRAIN)
    cli(*EXPORT)
    pd.testing.assert_frame_equal(pd.read_parquet("rows.parquet"), pd.read_parquet(whole / "rows.parquet"))


def test_an_altered_manifest_is_not_believed(cli, copy):
    path = copy / "out/models/default/_manifest.json"
    path.write_text(path.read_text().replace('"phrases": false', '"phrases": true'))
    with pytest.raises(InputError, match="not a finished model"):
        cli("topics", "out/models/default")


def test_damaged_names_are_refused_and_never_dropped(cli, copy):
    cli("name", "out/models/default", "0=Kept")
    flip_a_bit(min((copy / "out/names").glob("part-*")), 0)
    for command in (["topics", "out/models/default"], ["name", "out/models/default", "1=Other"]):
        with pytest.raises(InputError, match="damaged"):
            cli(*command)


@pytest.mark.parametrize("table", ["models/default/subjects", "topic_summaries/default", "openings/default"])
def test_a_table_about_the_topics_is_refused_and_then_built_again(cli, copy, table):
    show = ["topics", "out/models/default", "--articles", 1, "--json"]
    before = cli(*show)
    min((copy / "out" / table).glob("part-*")).unlink()
    with pytest.raises(InputError, match="missing"):
        cli(*show)
    cli(*TRAIN)
    assert list((copy / "out" / table).glob("part-*")) and cli(*show) == before
