"""The commands. Each has a module of its name, with its SECTIONS of settings, `add_arguments` and `run`.

Only the one that is asked for is imported, so that no command waits for another's libraries.
"""

from argparse import ArgumentParser
from importlib import import_module
from typing import Any

COMMANDS = {
    "demo": "train and compare a few models on a small real Wikipedia dump",
    "ingest": "read dumps, tables or text files into articles",
    "summarize": "write a summary of each article",
    "train": "go from raw input to a scored model and a report",
    "study": "train a grid of models, and say which setting to use",
    "evaluate": "score a workspace's models, or one from MALLET or gensim",
    "report": "write a workspace's reports/index.html",
    "topics": "show a model's topics",
    "name": "rename and hide a model's topics",
    "trends": "say which topics rise, fall or differ by a column",
    "find": "find documents on a topic, or like a document or a text",
    "infer": "find the topic mixtures of new documents",
    "export": "write your table with each row's topic, or the model for pyLDAvis or gensim",
    "compare": "say what is in one set of documents and not in the other",
    "download": "fetch a Wikipedia dump",
    "refresh": "carry a model on to a new snapshot of its corpus",
}


def module_of(command: str) -> Any:
    return import_module(f"sparklda.cli.commands.{command}")


def add_inputs(parser: ArgumentParser, count: str = "+", about: str = "files, folders or patterns") -> None:
    parser.add_argument("inputs", metavar="INPUT", nargs=count, help=about)
    parser.add_argument("--out", metavar="DIR", required=True, help="the folder to write")


def add_model(parser: ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a folder DIR/models/NAME")


def add_narrowing(parser: ArgumentParser) -> None:
    about = "only documents with this value; also != < <= > >=, and more than once"
    parser.add_argument("--where", metavar="COLUMN=VALUE", action="append", help=about)
    parser.add_argument(
        "--level",
        choices=("topic", "subject"),
        default="topic",
        help="ask about topics (the default) or subjects",
    )
