"""`sparklda infer`"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from sparklda.cli.commands import add_inputs, add_model
from sparklda.config import Config, InputConfig
from sparklda.pipeline.described import read_described
from sparklda.pipeline.infer import infer
from sparklda.report import terminal
from sparklda.runners.session import Session

SECTIONS = (InputConfig,)


def add_arguments(parser: ArgumentParser) -> None:
    add_model(parser)
    add_inputs(parser)


def run(arguments: Namespace, config: Config, session: Session) -> Iterator[str]:
    model = read_described(session.locate(arguments.model))
    files = session.discover(arguments.inputs, config.input)
    with session.workspace(session.locate(arguments.out), files) as workspace:
        articles, mixtures = infer(workspace, model, files, config.input)
    yield terminal.ingest_counts(articles.facts)
    counts = mixtures.facts
    yield f"{counts['ok']:,} mixtures, and {counts['empty']:,} empty, in {(workspace / mixtures.name).path}"
    if unlike := counts.get("unlike"):
        yield f"{unlike:,} of the texts are unlike the model's corpus, and have is_unlike_corpus set"
