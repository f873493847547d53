"""`sparklda download`. It prints the folder alone, for a script to pass on."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from sparklda.config import Config, DownloadConfig
from sparklda.runners.session import Session
from sparklda.sources.wiki.download import download
from sparklda.sources.wiki.mirror import Mirror

SECTIONS = (DownloadConfig,)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("wiki", metavar="WIKI", help="its database name, such as enwiki")
    parser.add_argument("--to", metavar="DIR", required=True, help="the dump goes to DIR/WIKI/DATE")
    parser.add_argument("--snapshot", metavar="DATE", help="by default, the newest that is complete")


def run(arguments: Namespace, config: Config, session: Session) -> Iterator[str]:
    mirror = Mirror(config.download)
    yield download(mirror, mirror.find(arguments.wiki, arguments.snapshot), session.locate(arguments.to)).path
