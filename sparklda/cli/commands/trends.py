"""`sparklda trends`"""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from sparklda.analysis.trends.axis import READ_AS
from sparklda.analysis.trends.dates import PERIODS
from sparklda.analysis.trends.passes import find_trends
from sparklda.cli.commands import add_model
from sparklda.config import Config
from sparklda.pipeline.described import own_collection
from sparklda.report.trend_table import trends_text
from sparklda.runners.session import Session

SECTIONS = ()


def add_arguments(parser: ArgumentParser) -> None:
    add_model(parser)
    parser.add_argument("--by", metavar="COLUMN", required=True, help="of dates, numbers or categories")
    parser.add_argument("--every", choices=PERIODS, help="the period of dates; by default, one that fits")
    parser.add_argument("--unit", metavar="COLUMN", help="rows with one value of it belong together")
    parser.add_argument("--read-as", choices=READ_AS, help="how to read the column, where it is ambiguous")
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(arguments: Namespace, config: Config, session: Session) -> Iterator[str]:
    with own_collection(session.locate(arguments.model), session) as collection:
        trends = find_trends(
            collection, arguments.by, every=arguments.every, unit=arguments.unit, read_as=arguments.read_as
        )
    yield json.dumps(trends.themes, default=vars) if arguments.json else trends_text(trends, arguments.unit)
