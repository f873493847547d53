"""`sparklda ingest`"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from sparklda.cli.commands import add_inputs
from sparklda.config import Config, InputConfig
from sparklda.pipeline.ingest import ingest
from sparklda.pipeline.report import update_reports
from sparklda.report import terminal
from sparklda.runners.session import Session

SECTIONS = (InputConfig,)


def add_arguments(parser: ArgumentParser) -> None:
    add_inputs(parser)


def run(arguments: Namespace, config: Config, session: Session) -> Iterator[str]:
    files = session.discover(arguments.inputs, config.input)
    with session.workspace(session.locate(arguments.out), files) as workspace:
        facts = ingest(workspace, files, config.input).facts
        update_reports(workspace, config.report)
    yield terminal.ingest_counts(facts)
    if facts["dropped_templates"]:
        yield terminal.dropped_templates(facts)
