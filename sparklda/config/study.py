"""A study's file: settings, then [[corpus]] tables, and [[grid]] tables whose lists are multiplied out."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

from sparklda.config.loading import load_config
from sparklda.config.model import NAME, ModelConfig
from sparklda.config.recorded import recorded
from sparklda.config.sections import Config
from sparklda.config.steering import AUTO
from sparklda.config.summary import SummaryConfig
from sparklda.errors import ConfigError

MOST_MODELS = 20_000

_CONTROL = "whole_articles"
_VARIED = sorted(
    {each.name for section in (SummaryConfig, ModelConfig) for each in fields(section)} - {"name"}
)
# Folders of the study itself, beside its corpora.
_TAKEN_NAMES = ("reports", "study", "models", "summaries", "articles", "corpus", "sparklda.json")


@dataclass(frozen=True)
class Trial:
    """One model. A control trains on whole articles, with as many tokens as `summary` keeps."""

    summary: SummaryConfig
    model: ModelConfig
    is_control: bool = False


@dataclass(frozen=True)
class StudiedCorpus:
    """Without a name it is the only corpus, and the study's folder is its workspace."""

    name: str | None
    inputs: list[str]
    config: Config
    trials: list[Trial]


def load_study(
    file: Mapping[str, Any], flags: Mapping[str, Any], inputs: Sequence[str]
) -> list[StudiedCorpus]:
    """A grid wins over a corpus, and a corpus over the top level. Flags win over all."""
    shared = {key: value for key, value in file.items() if key not in ("corpus", "grid")}
    grids = _tables(file, "grid")
    if not grids:
        raise ConfigError("the study has no [[grid]] table; conf/quick.toml is an example")
    corpora = []
    for name, its_inputs, own in _corpora(_tables(file, "corpus"), inputs):
        config = load_config(shared, own, flags)
        trials = (
            _trial(load_config(shared, own, point, flags), is_control)
            for grid in grids
            for point, is_control in _points(grid)
        )
        corpora.append(StudiedCorpus(name, its_inputs, config, list(dict.fromkeys(trials))))
    return corpora


def _tables(file: Mapping[str, Any], key: str) -> list[dict[str, Any]]:
    tables = file.get(key, [])
    tables = [tables] if isinstance(tables, dict) else tables
    if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise ConfigError(f"{key} is {tables!r}; write each as a table, under [[{key}]]")
    return [{name.replace("-", "_"): value for name, value in table.items()} for table in tables]


def _corpora(
    tables: list[dict[str, Any]], inputs: Sequence[str]
) -> list[tuple[str | None, list[str], dict[str, Any]]]:
    """Plain inputs replace the file's corpora. NAME=PATH chooses one of them, and gives it its input."""
    by_name: dict[str, dict[str, Any]] = {}
    for table in tables:
        name = table.pop("name", None)
        if not NAME.holds(name) or name in by_name or name in _TAKEN_NAMES:
            raise ConfigError(
                f"a corpus is named {name!r}; give each its own name, such as en: {NAME.allowed}"
            )
        by_name[name] = table
    given: dict[str | None, list[str]] = {}
    for each in inputs:
        name, equals, path = each.partition("=")
        is_named = bool(equals) and name in by_name
        given.setdefault(name if is_named else None, []).append(path if is_named else each)
    if None in given:
        if len(given) > 1:
            raise ConfigError(
                f"{given[None][0]} names no corpus; write NAME=PATH, with one of {', '.join(by_name)}"
            )
        return [(None, given[None], {})]
    if not by_name:
        raise ConfigError("the study has no input; name one, or add a [[corpus]] table with name and inputs")
    corpora: list[tuple[str | None, list[str], dict[str, Any]]] = []
    for name, table in by_name.items():
        listed = table.pop("inputs", [])
        if given and name not in given:
            continue
        paths = given.get(name) or ([listed] if isinstance(listed, str) else listed)
        if not paths or not isinstance(paths, list) or not all(isinstance(path, str) for path in paths):
            raise ConfigError(f"the corpus {name} has no inputs; list them in the file, or pass {name}=PATH")
        corpora.append((name, paths, table))
    return corpora


def _points(grid: dict[str, Any]) -> Iterator[tuple[dict[str, Any], bool]]:
    lists = {key: value if isinstance(value, list) else [value] for key, value in grid.items()}
    controls = lists.pop(_CONTROL, [False])
    for key, values in lists.items():
        if key not in _VARIED:
            raise ConfigError(f"a grid cannot vary {key!r}, only: {', '.join([*_VARIED, _CONTROL])}")
        if not values:
            raise ConfigError(f"a grid has no value for {key}; list at least one")
    if not controls or not all(isinstance(each, bool) for each in controls):
        raise ConfigError(f"{_CONTROL} is {grid[_CONTROL]!r}; use true, false or both")
    if (size := math.prod(map(len, lists.values()))) > MOST_MODELS:
        raise ConfigError(f"a grid has {size:,} models, and the limit is {MOST_MODELS:,}; list fewer values")
    for is_control, *values in itertools.product(controls, *lists.values()):
        yield dict(zip(lists, values, strict=True)), is_control


def _trial(config: Config, is_control: bool) -> Trial:
    if config.meaning.is_asked_for:
        raise ConfigError("a study trains on words alone; leave out embeddings, embed and embedding_column")
    if config.steering.topics == AUTO or config.steering.guide:
        raise ConfigError(
            "a study takes no guide and no topics = auto; list numbers, as topics = [10, 20, 40]"
        )
    summary = config.summary
    if summary.summarizer == "full":
        summary, is_control = SummaryConfig(summarizer="full", rate=1.0), False
    return Trial(summary, replace(config.model, name="unnamed"), is_control)


def trial_settings(trial: Trial) -> dict[str, Any]:
    return recorded(trial.summary) | recorded(trial.model) | {_CONTROL: trial.is_control}
