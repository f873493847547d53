import shlex
from dataclasses import asdict

import pytest

from sparklda.cli.arguments import parse_arguments
from sparklda.config import CorpusConfig, ModelConfig, read_toml
from sparklda.config.flags import as_flags
from sparklda.config.study import load_study
from sparklda.errors import ConfigError
from sparklda.pipeline.study import trial_name
from tests.manual import ROOT

TWO = {"corpus": [{"name": "en", "inputs": "a.csv"}, {"name": "fr", "inputs": ["b.csv"], "language": "fr"}]}
GRID = {"grid": [{"topics": [5, 10]}]}


def test_the_papers_grid_has_96_models_a_language_and_leaves_nothing_to_a_tuned_default():
    file = read_toml(str(ROOT / "conf/paper.toml"))
    corpora = load_study(file, {}, ["en=a", "es=b", "fr=c"])
    assert [(each.name, each.config.input.language, len(each.trials)) for each in corpora] == [
        (code, code, (1 + 3 * 5) * 6) for code in ("en", "es", "fr")
    ]
    assert len(set(map(trial_name, corpora[0].trials))) == 96
    settings = {*asdict(ModelConfig()), *asdict(CorpusConfig())}
    without_effect = {"name", "sketches", "finish_in", "sketch_tokens", "alpha", "stop_words", "keep_words"}
    assert settings - without_effect <= {*file, *file["grid"][0]}


def test_inputs_replace_or_choose_the_corpora():
    def chosen(*inputs):
        return [(each.name, each.inputs) for each in load_study(TWO | GRID, {}, inputs)]

    assert chosen() == [("en", ["a.csv"]), ("fr", ["b.csv"])]
    assert chosen("fr=x", "fr=y") == [("fr", ["x", "y"])]
    assert chosen("year=2020/x.parquet") == [(None, ["year=2020/x.parquet"])]


def test_a_flag_wins_over_a_grid_and_a_grid_over_the_top_level():
    file = {"topics": 3, "seed": 7} | GRID
    assert [(each.model.topics, each.model.seed) for each in load_study(file, {}, ["x"])[0].trials] == [
        (5, 7),
        (10, 7),
    ]
    assert [each.model.topics for each in load_study(file, {"topics": 4}, ["x"])[0].trials] == [4]


@pytest.mark.parametrize(
    ("file", "inputs", "cause"),
    [
        ({}, ["x"], "no .*grid"),
        (GRID, [], "no input"),
        ({"grid": [{"topics": [5, 1]}]}, ["x"], "topics is 1"),
        ({"grid": [{"topics": []}]}, ["x"], "no value for topics"),
        ({"grid": [{"min_df": [1, 2]}]}, ["x"], "cannot vary 'min_df'"),
        ({"grid": [{"topics": list(range(2, 200)), "seed": list(range(200))}]}, ["x"], "limit"),
        (GRID | {"corpus": [{"name": "../up", "inputs": "x"}]}, [], "is named"),
        (GRID | {"corpus": [{"name": "en"}]}, [], "pass en=PATH"),
        (GRID | TWO, ["en=x", "de=y"], "names no corpus"),
    ],
)
def test_a_mistake_is_named(file, inputs, cause):
    with pytest.raises(ConfigError, match=cause):
        load_study(file, {}, inputs)


def test_flags_made_from_settings_give_those_settings():
    corpus, model = (
        CorpusConfig(stop_words=("a", "it's"), phrases=True),
        ModelConfig(learn_priors=False, beta=0.5),
    )
    flags = [*as_flags(CorpusConfig, asdict(corpus)), *as_flags(ModelConfig, asdict(model))]
    _, config = parse_arguments(shlex.split(shlex.join(["train", "x", "--out", "y", *flags])))
    assert (config.corpus, config.model) == (corpus, model)
