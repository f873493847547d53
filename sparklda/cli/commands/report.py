"""`sparklda report`"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from sparklda.config import Config, ReportConfig
from sparklda.pipeline.evaluate import evaluate, existing_workspace
from sparklda.pipeline.report import PAGE, update_reports
from sparklda.runners.session import Session

SECTIONS = (ReportConfig,)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("workspace", metavar="DIR", help="the workspace")


def run(arguments: Namespace, config: Config, session: Session) -> Iterator[str]:
    with existing_workspace(arguments.workspace, session) as workspace:
        evaluate(workspace)
        update_reports(workspace, config.report, is_asked_for=True)
    yield (workspace / PAGE).path
