"""`sparklda evaluate`"""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from sparklda import schemas
from sparklda.config import Config
from sparklda.pipeline.evaluate import evaluate, existing_workspace, score_foreign
from sparklda.pipeline.report import update_reports
from sparklda.report import terminal
from sparklda.runners.session import Session

SECTIONS = ()


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("workspace", metavar="DIR", help="the workspace")
    foreign = parser.add_mutually_exclusive_group()
    foreign.add_argument("--mallet", metavar="FILE", help="score the file of MALLET's --output-state")
    foreign.add_argument(
        "--gensim", metavar="FILE", help="score a saved LdaModel, which is a pickle: trust it"
    )
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(arguments: Namespace, config: Config, session: Session) -> Iterator[str]:
    with existing_workspace(arguments.workspace, session) as workspace:
        if arguments.mallet or arguments.gensim:
            from sparklda.lda.interchange import from_gensim, from_mallet

            foreign = from_mallet(arguments.mallet) if arguments.mallet else from_gensim(arguments.gensim)
            scores = score_foreign(workspace, *foreign)
            shown = json.dumps(scores) if arguments.json else terminal.scores_table(scores)
        else:
            evaluate(workspace)
            rows = update_reports(workspace, config.report)
            public = [{name: row[name] for name in schemas.METRICS.names} for row in rows]
            shown = json.dumps(public) if arguments.json else terminal.metrics_table(rows)
    yield shown
