"""`sparklda name`"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from sparklda.analysis.naming.renaming import MOST_FILE_BYTES, from_csv, renamed, to_csv
from sparklda.cli.commands import add_model
from sparklda.config import Config
from sparklda.errors import ConfigError, InputError
from sparklda.files.folder import Folder
from sparklda.pipeline.described import read_described
from sparklda.pipeline.name import name_by_llm, rename
from sparklda.report.topic_tables import subjects_table, topics_table
from sparklda.runners.session import Session
from sparklda.store.models import StoredModel
from sparklda.store.names import Naming

SECTIONS = ()

_WORDS = 10


def add_arguments(parser: ArgumentParser) -> None:
    add_model(parser)
    parser.add_argument(
        "inputs",
        metavar="TOPIC=NAME",
        nargs="*",
        help="a topic's number, name or uid; with no change, print a CSV",
    )
    for flag, about in (
        ("--hide", "topics to leave out of views"),
        ("--show", "hidden topics to bring back"),
    ):
        parser.add_argument(flag, metavar="TOPIC,...", action="extend", type=_listed, default=[], help=about)
    for flag, form, about in (
        ("--subject", "SUBJECT=NAME", "rename a subject"),
        ("--move", "TOPIC=SUBJECT", "put a topic into another subject, or a new one"),
    ):
        parser.add_argument(flag, metavar=form, action="append", default=[], help=about)
    parser.add_argument(
        "--file", metavar="CSV", help="names, as this command prints them and the page saves them"
    )
    parser.add_argument(
        "--llm", metavar="URL", help="ask an OpenAI-compatible server for names and descriptions"
    )
    parser.add_argument("--llm-model", metavar="NAME", help="which of its models, if it has several")


def _listed(text: str) -> list[str]:
    return [topic for topic in text.split(",") if topic.strip()]


def run(arguments: Namespace, config: Config, session: Session) -> Iterator[str]:
    folder = session.locate(arguments.model)
    regroups = arguments.subject or arguments.move
    edits = regroups or arguments.inputs or arguments.hide or arguments.show or arguments.file
    if arguments.llm is None and arguments.llm_model is not None:
        raise ConfigError("--llm-model needs --llm, with the server's address")
    if not edits and arguments.llm is None:
        yield to_csv(read_described(folder, shown_only=True, keep=True).topics(_WORDS))
        return
    pairs, subjects, moves = map(_pairs, (arguments.inputs, arguments.subject, arguments.move))
    text = _read(session.locate(arguments.file)) if arguments.file else None

    def change(model: StoredModel) -> dict[str, Naming]:
        topics = model.topics(1)
        names = model.names if text is None else from_csv(model.names, topics, text, arguments.file)
        return renamed(names, topics, pairs, arguments.hide, arguments.show, subjects=subjects, moves=moves)

    if edits:
        rename(folder, change, session)
    if arguments.llm is not None:
        name_by_llm(folder, arguments.llm, arguments.llm_model, session)
    show = subjects_table if regroups or arguments.llm else topics_table
    yield show(StoredModel.read(folder, shown_only=True).topics(_WORDS))


def _pairs(given: list[str]) -> list[tuple[str, str]]:
    if bare := next((pair for pair in given if "=" not in pair), None):
        raise ConfigError(
            f'{bare!r} is not TOPIC=NAME; put a name with spaces in quotes, as in 3="Health care"'
        )
    return [pair.partition("=")[::2] for pair in given]


def _read(file: Folder) -> str:
    if not file.exists():
        raise InputError(
            f"there is no file {file.path}; `sparklda name MODEL > names.csv` writes one to edit"
        )
    if len(content := file.head(MOST_FILE_BYTES + 1)) > MOST_FILE_BYTES:
        raise InputError(f"{file.path} is over {MOST_FILE_BYTES >> 20} MiB, too large for a table of names")
    try:
        return content.decode("utf-8-sig")
    except UnicodeError as error:
        raise InputError(f"{file.path} is not in UTF-8; save it as CSV UTF-8") from error
