"""`sparklda find`"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from sparklda.analysis.search.ranking import find_documents
from sparklda.cli.commands import add_model, add_narrowing
from sparklda.config import Config
from sparklda.pipeline.described import own_collection
from sparklda.report.found import found_json, found_text
from sparklda.runners.session import Session

SECTIONS = ()


def add_arguments(parser: ArgumentParser) -> None:
    add_model(parser)
    wanted = parser.add_mutually_exclusive_group(required=True)
    wanted.add_argument("--topic", metavar="TOPIC", help="on this topic, by its number, name or uid")
    wanted.add_argument("--like", metavar="ID", help="like the document with this id")
    wanted.add_argument("--text", metavar="TEXT", help="like this text")
    add_narrowing(parser)
    parser.add_argument("--limit", metavar="N", type=int, default=10, help="documents to give (10)")
    parser.add_argument("--json", action="store_true", help="print JSON, with whole texts")


def run(arguments: Namespace, config: Config, session: Session) -> Iterator[str]:
    with own_collection(session.locate(arguments.model), session) as collection:
        found = find_documents(
            collection,
            topic=arguments.topic,
            like=arguments.like,
            text=arguments.text,
            where=arguments.where,
            level=arguments.level,
            limit=arguments.limit,
        )
    yield found_json(found) if arguments.json else found_text(found)
