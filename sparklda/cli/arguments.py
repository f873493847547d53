"""From the words of a command line to its arguments and its settings."""

import argparse
from collections.abc import Collection, Sequence
from typing import Any, NoReturn

import sparklda
from sparklda.cli.commands import COMMANDS, module_of
from sparklda.cli.settings import add_settings, given_settings
from sparklda.config import Config, RunConfig, load_config, read_toml
from sparklda.config.study import load_study
from sparklda.errors import ConfigError


class _StoreOnce(argparse.Action):
    """argparse would silently drop the first of two values."""

    _given: Any = None

    def __call__(
        self,
        parser: argparse.ArgumentParser,
        namespace: argparse.Namespace,
        value: Any,
        flag: str | None = None,
    ) -> None:
        if flag and self._given not in (None, value):
            parser.error(f"{flag} is given twice, as {self._given!r} and as {value!r}, and takes one value")
        self._given = value
        setattr(namespace, self.dest, value)


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.register("action", None, _StoreOnce)

    def error(self, message: str) -> NoReturn:
        raise ConfigError(f"{message}; see `{self.prog} --help`")


def parse_arguments(argv: Sequence[str]) -> tuple[argparse.Namespace, Config]:
    parser = build_parser(argv[:1])
    arguments, rest = parser.parse_known_args(argv)
    # argparse stops taking inputs at the first flag, as in `compare INPUT --by COLUMN A B`.
    if rest and ("inputs" not in arguments or any(word.startswith("-") for word in rest)):
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    if rest:
        arguments.inputs = [*arguments.inputs, *rest]
    file, flags = read_toml(arguments.config) if arguments.config else {}, given_settings(arguments)
    if arguments.command == "study":
        arguments.corpora = load_study(file, flags, arguments.inputs)
        return arguments, arguments.corpora[0].config
    if "grid" in file:
        raise ConfigError(f"{arguments.config} has a [[grid]]; run it with `sparklda study`")
    arguments.settings = [file, flags]
    return arguments, load_config(file, flags)


def build_parser(in_full: Collection[str] = COMMANDS) -> argparse.ArgumentParser:
    """Commands other than those `in_full` are only listed."""
    # An abbreviation that works today would stop working when a flag is added.
    parser = _Parser(prog="sparklda", description=sparklda.__doc__, allow_abbrev=False)
    parser.add_argument("--version", action="version", version=f"sparklda {sparklda.__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, about in COMMANDS.items():
        description = f"{about[0].upper()}{about[1:]}."
        command = commands.add_parser(name, help=about, description=description, allow_abbrev=False)
        if name in in_full:
            command.add_argument(
                "--config",
                metavar="FILE",
                required=name == "study",
                help="a TOML file of settings; flags win",
            )
            module_of(name).add_arguments(command)
            add_settings(command, [*module_of(name).SECTIONS, RunConfig])
    return parser
