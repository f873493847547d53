"""Each setting's flag, from its declaration in sparklda.config."""

import argparse
from collections.abc import Sequence
from dataclasses import Field, fields
from typing import Any

from sparklda.config import (
    CompareConfig,
    CorpusConfig,
    DownloadConfig,
    InputConfig,
    MeaningConfig,
    ModelConfig,
    RefreshConfig,
    ReportConfig,
    RunConfig,
    SentimentConfig,
    SteeringConfig,
    SummaryConfig,
)
from sparklda.config.rules import Section
from sparklda.errors import ConfigError

_GROUPS: dict[type[Section], str] = {
    InputConfig: "input",
    CorpusConfig: "vocabulary",
    SummaryConfig: "summaries",
    SteeringConfig: "topics",
    ModelConfig: "model",
    MeaningConfig: "meaning",
    SentimentConfig: "tone",
    CompareConfig: "comparison",
    RefreshConfig: "refresh",
    DownloadConfig: "download",
    ReportConfig: "page",
    RunConfig: "running",
}
_SETTINGS = {each.name for section in _GROUPS for each in fields(section)}


def given_settings(arguments: argparse.Namespace) -> dict[str, Any]:
    flags = {key: value for key, value in vars(arguments).items() if key in _SETTINGS}
    keys = [key for key, _ in dict.fromkeys(flags.get("spark", []))]
    if twice := next((key for key in keys if keys.count(key) > 1), None):
        raise ConfigError(f"--spark gives {twice} two values; keep one")
    return flags | ({"spark": dict(flags["spark"])} if "spark" in flags else {})


def add_settings(parser: argparse.ArgumentParser, sections: Sequence[type[Section]]) -> None:
    added = set()
    for section in sections:
        group = parser.add_argument_group(_GROUPS[section])
        for setting in fields(section):
            if setting.name not in added:
                added.add(setting.name)
                # A flag that is not given must not hide the settings file's value.
                flag = "--" + setting.name.replace("_", "-")
                group.add_argument(flag, default=argparse.SUPPRESS, **_flag_options(setting, section()))


def _flag_options(setting: Field[Any], defaults: Section) -> dict[str, Any]:
    rule, about, default = (
        setting.metadata["rule"],
        setting.metadata["about"],
        getattr(defaults, setting.name),
    )
    if rule.kind is bool:
        return {"action": argparse.BooleanOptionalAction, "help": about}
    if rule.kind is object:
        action = "append" if rule.is_repeatable else None
        return {"action": action, "type": rule.from_flag, "metavar": rule.metavar, "help": about}
    if rule.kind is dict:
        return {"action": "append", "type": _property, "metavar": "KEY=VALUE", "help": about}
    if rule.kind is tuple:
        return {"action": "extend", "type": _words, "metavar": "A,B|@FILE", "help": about}
    if rule.allowed.startswith("one of"):
        about += ": " + rule.allowed.removeprefix("one of ")
    metavar = {int: "N", float: "X"}.get(rule.kind, "NAME")
    return {
        "type": rule.kind,
        "metavar": metavar,
        "help": about if default is None else f"{about} ({default})",
    }


def _property(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{text!r} is not KEY=VALUE")
    return key, value


def _words(text: str) -> list[str]:
    if text.startswith("@"):
        try:
            with open(text[1:], encoding="utf-8-sig") as listing:
                text = listing.read()
        except (OSError, UnicodeError) as error:
            raise argparse.ArgumentTypeError(f"cannot read {text[1:]} as UTF-8 text: {error}") from error
    elif "/" in text or text.endswith(".txt"):
        raise argparse.ArgumentTypeError(f"{text!r} looks like a file; write @{text} to read the words in it")
    return text.replace(",", " ").split()
