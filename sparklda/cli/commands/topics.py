"""`sparklda topics`"""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict

from sparklda.analysis.trends.axis import READ_AS
from sparklda.cli.commands import add_model
from sparklda.config import Config
from sparklda.errors import InputError
from sparklda.pipeline.described import described, read_described
from sparklda.pipeline.home import at_home
from sparklda.pipeline.topics import add_top_articles, shares_of_groups
from sparklda.report.topic_tables import shares_table, stop_word_advice, subjects_table, topics_table
from sparklda.runners.session import Session
from sparklda.store.models import STORED_TOP_WORDS, StoredModel, Topic

SECTIONS = ()


def add_arguments(parser: ArgumentParser) -> None:
    add_model(parser)
    parser.add_argument("--words", metavar="N", type=int, default=10, help="words for each topic (10)")
    parser.add_argument(
        "--relevance",
        metavar="X",
        type=float,
        default=1.0,
        help="below 1, favour a topic's own words; try 0.6 (1)",
    )
    parser.add_argument(
        "--articles", metavar="N", type=int, default=0, help="top articles for each topic (0)"
    )
    parser.add_argument("--tree", action="store_true", help="group topics by subject, with totals")
    parser.add_argument("--summaries", action="store_true", help="show a few sentences for each topic")
    parser.add_argument("--quality", action="store_true", help="show NPMI, exclusivity and support")
    parser.add_argument("--by", metavar="COLUMN", help="shares for each value of a column; dates go by month")
    parser.add_argument("--read-as", choices=READ_AS, help="how to read that column, where it is ambiguous")
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(arguments: Namespace, config: Config, session: Session) -> Iterator[str]:
    folder = session.locate(arguments.model)

    def topics() -> list[Topic]:
        is_stored = arguments.relevance == 1 and arguments.words <= STORED_TOP_WORDS
        model = read_described(folder, shown_only=is_stored, keep=True)
        return model.topics(arguments.words, arguments.articles, arguments.relevance)

    shown = topics()
    if arguments.by:
        with at_home(folder, session) as (workspace, model):
            groups, shown = (
                shares_of_groups(workspace, model, arguments.by, arguments.read_as),
                described(workspace, model).topics(1),
            )
        yield json.dumps(groups) if arguments.json else shares_table(arguments.by, groups, shown)
        return
    if (arguments.tree or arguments.summaries) and not any(topic.summary for topic in shown):
        # A model of an earlier release that is large, or not on this machine, is described only when asked.
        with suppress(InputError), at_home(folder, session) as (workspace, model):
            described(workspace, model)
        shown = topics()
    if arguments.articles and not any(topic.articles for topic in shown):
        with at_home(folder, session) as (workspace, model):
            add_top_articles(workspace, model)
        shown = topics()
    if arguments.json:
        yield json.dumps(list(map(asdict, shown)))
    elif arguments.tree:
        yield subjects_table(shown)
    else:
        yield topics_table(shown, with_measures=arguments.quality, with_summaries=arguments.summaries)
        yield from stop_word_advice(StoredModel.read(folder, shown_only=True), arguments.model)
