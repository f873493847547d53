"""`sparklda summarize`"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from sparklda.cli.commands import add_inputs
from sparklda.config import Config, InputConfig, SummaryConfig
from sparklda.pipeline.ingest import ingest
from sparklda.pipeline.report import update_reports
from sparklda.pipeline.summarize import summarize
from sparklda.report import terminal
from sparklda.runners.session import Session

SECTIONS = (InputConfig, SummaryConfig)


def add_arguments(parser: ArgumentParser) -> None:
    add_inputs(parser)


def run(arguments: Namespace, config: Config, session: Session) -> Iterator[str]:
    files = session.discover(arguments.inputs, config.input)
    with session.workspace(session.locate(arguments.out), files) as workspace:
        articles = ingest(workspace, files, config.input)
        summaries = summarize(workspace, articles, config.summary)
        update_reports(workspace, config.report)
    yield terminal.ingest_counts(articles.facts)
    yield f"{summaries.facts['sentences']:,} sentences kept in {(workspace / summaries.name).path}"
