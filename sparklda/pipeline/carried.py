"""The settings that `--from` and `refresh` take over from a model. Only what the user gives changes."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from typing import Any

from sparklda.config import Config, CorpusConfig, InputConfig, load_config
from sparklda.files.folder import Folder
from sparklda.report.details.columns import present_columns
from sparklda.store import privacy
from sparklda.store.manifest import Manifest, read_manifest
from sparklda.store.models import StoredModel, inputs_key, was_trained_on
from sparklda.store.names import keeper_of
from sparklda.store.workspace import Workspace

# These say how to read one file, and may be wrong for another.
_OF_A_FILE = ("text_column", "id_column", "encoding", "quotes", "sheet", "allow_truncated")
_OF_TRAINING = ("alpha", "alpha_sum", "beta", "learn_priors", "seed", "finish_passes")
_OF_TEXT = [each.name for section in (InputConfig, CorpusConfig) for each in fields(section)]


def config_from(
    model: StoredModel,
    folder: Folder | None,
    *layers: Mapping[str, Any],
    inputs: Sequence[str] = (),
    columns: Sequence[str] = (),
) -> Config:
    """For --from, with files or with a frame of these columns.

    Stop words and kept words add to the model's, and a word may move between the two.
    """
    had, given = settings_of(model.manifest, folder), load_config(*layers).corpus
    if had.pop("inputs_key", None) != inputs_key(inputs):
        had = {
            key: value
            for key, value in had.items()
            if key not in _OF_A_FILE or set(value if isinstance(value, list) else [value]) <= set(columns)
        }
    lists = {
        "stop_words": {*had["stop_words"], *given.stop_words} - {*given.keep_words},
        "keep_words": {*had["keep_words"]} - {*given.stop_words} | {*given.keep_words},
    }
    if (tone := model.later.get("sentiment")) and all(each.get("sentiment") is not False for each in layers):
        had |= {"sentiment": True, "sentiment_model": tone.facts.get("model")}
    return load_config(had, *layers, lists)


def carry_choices(workspace: Workspace, model: Folder) -> None:
    """For --from into another folder: the --private and --group of the model's, unless it has its own."""
    if workspace.is_writable and (keeper := keeper_of(model)):
        schema = workspace.read("articles").schema
        had = {
            "private": privacy.is_private(model),
            "group": present_columns(schema, privacy.named_columns(keeper)),
        }
        privacy.suggest_choices(workspace.root, {key: value for key, value in had.items() if value})


def config_of_refresh(model: Folder, *layers: Mapping[str, Any]) -> Config:
    """A list of words that is given is the whole list, as a scheduler's file has it."""
    manifest = read_manifest(model)
    if manifest is None:
        return load_config(*layers)
    had = settings_of(manifest, model)
    had.pop("inputs_key", None)
    return load_config(had, {"topics": manifest.settings["topics"]}, *layers)


def settings_of(model: Manifest, folder: Folder | None) -> dict[str, Any]:
    """As they were given, with None for those left to the data. `inputs_key` is of the inputs' names."""
    given = model.facts.get("given") or _given_in_earlier_formats(model, folder)
    of_training = {key: model.settings[key] for key in _OF_TRAINING}
    # A model that was only sketched still needs passes to be trained on from.
    of_training = {key: value for key, value in of_training.items() if (key, value) != ("finish_passes", 0)}
    return {key: given[key] for key in (*_OF_TEXT, "inputs_key") if key in given} | of_training


def _given_in_earlier_formats(model: Manifest, folder: Folder | None) -> dict[str, Any]:
    """Those kept the frequency limits as worked out, and the input's settings only in the workspace."""
    given = model.facts["text"] | {"language": None, "text_column": model.facts["text_column"]}
    articles, vocabulary = (
        read_manifest(folder.parent.parent / name) if folder else None for name in ("articles", "vocabulary")
    )
    if articles and was_trained_on(model, articles):
        given |= articles.settings | {"inputs_key": inputs_key(articles.facts["inputs"])}
        if vocabulary and (vocabulary.settings | vocabulary.facts).items() <= model.facts["text"].items():
            given |= {limit: vocabulary.settings[limit] for limit in ("min_df", "max_df")}
    return dict(given)
