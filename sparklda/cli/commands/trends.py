"""`sparklda trends`"""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from dataclasses import fields

from sparklda.analysis.trends.answers import find_trends
from sparklda.analysis.trends.axis import READ_AS
from sparklda.analysis.trends.dates import PERIODS
from sparklda.analysis.trends.planning.plan import Question
from sparklda.cli.commands import add_model, add_narrowing
from sparklda.config import Config
from sparklda.pipeline.described import own_collection
from sparklda.report.trend_table import trends_text
from sparklda.runners.session import Session

SECTIONS = ()


def add_arguments(parser: ArgumentParser) -> None:
    add_model(parser)
    parser.add_argument("--by", metavar="COLUMN", help="of dates, numbers or categories")
    parser.add_argument("--of", metavar="COLUMN", help="a number, such as a rating: its mean for each topic")
    parser.add_argument("--every", choices=PERIODS, help="the period of dates; by default, one that fits")
    parser.add_argument("--read-as", choices=READ_AS, help="how to read the column, where it is ambiguous")
    parser.add_argument(
        "--unit", metavar="COLUMN|none", help="rows with one value of it belong together; by default, found"
    )
    parser.add_argument(
        "--adjust", metavar="COLUMN,...", action="append", help="hold these fixed; none holds nothing fixed"
    )
    parser.add_argument("--within", metavar="COLUMN", help="seek slopes and bursts within its groups")
    add_narrowing(parser)
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(arguments: Namespace, config: Config, session: Session) -> Iterator[str]:
    question = Question(**{each.name: getattr(arguments, each.name) for each in fields(Question)})
    with own_collection(session.locate(arguments.model), session) as collection:
        trends = find_trends(collection, question, where=arguments.where, level=arguments.level)
    yield json.dumps(trends.themes, default=vars) if arguments.json else trends_text(trends)
