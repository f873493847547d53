"""`sparklda train`"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence

from sparklda.cli.commands import add_inputs
from sparklda.config import TRAINING_SECTIONS, Config
from sparklda.config.steering import AUTO
from sparklda.files.folder import Folder
from sparklda.pipeline.carried import carry_choices, config_from
from sparklda.pipeline.described import read_described
from sparklda.pipeline.ingest import ingest
from sparklda.pipeline.report import PAGE, keep_choices, update_reports
from sparklda.pipeline.steering import require_steerable
from sparklda.pipeline.train import train
from sparklda.report import terminal
from sparklda.report.topic_tables import stop_word_advice, topics_table
from sparklda.runners.session import Session
from sparklda.stages.topic_count import TOPIC_COUNT
from sparklda.store.models import StoredModel

SECTIONS = TRAINING_SECTIONS

_SHOWN_TOPICS, _SHOWN_WORDS, _SHOWN_MODELS = 20, 10, 20


def add_arguments(parser: ArgumentParser) -> None:
    add_inputs(parser)
    parser.add_argument(
        "--from",
        dest="earlier",
        metavar="MODEL",
        help="train on from its topics, keeping their uids and names, and its settings",
    )


def run(arguments: Namespace, config: Config, session: Session) -> Iterator[str]:
    earlier = folder = None
    if arguments.earlier:
        earlier = read_described(folder := session.locate(arguments.earlier))
        config = config_from(earlier, folder, *arguments.settings, inputs=arguments.inputs)
    require_steerable(config, earlier)
    return train_and_show(arguments.inputs, arguments.out, [config], session, earlier, folder)


def train_and_show(
    inputs: Sequence[str],
    out: str,
    configs: Sequence[Config],
    session: Session,
    earlier: StoredModel | None = None,
    earlier_folder: Folder | None = None,
) -> Iterator[str]:
    """The configs differ only in their summaries and models. The first one's topics are shown."""
    files, root = session.discover(inputs, configs[0].input), session.locate(out)
    models = []
    with session.workspace(root, files, [configs[0].model.engine]) as workspace:
        articles = ingest(workspace, files, configs[0].input)
        keep_choices(workspace, configs[0].report)
        if earlier_folder:
            carry_choices(workspace, earlier_folder)
        for config in configs:
            if config.model.engine != configs[0].model.engine:
                workspace.runner = session.runner(files, [config.model.engine])
            models.append(train(workspace, articles, config, earlier))
        rows = update_reports(workspace, configs[0].report, opens_on=configs[0].model.name)
        counts = terminal.ingest_counts(articles.facts)
        if repeated := workspace.require("repeated").facts["sentences"]:
            counts += f"\nRepeated sentences kept out of the topics: {repeated:,}"
        if configs[0].steering.topics == AUTO and not earlier:
            why = workspace.require(TOPIC_COUNT).facts["why"]
            counts += f"\n\n{why}\nThe curve is in {(workspace / TOPIC_COUNT).path}"
        model = StoredModel.read(models[0].folder, shown_only=True)
    yield counts
    yield _largest_topics(model, models[0].folder)
    yield from stop_word_advice(model, models[0].folder.path)
    names = [config.model.name for config in configs]
    yield terminal.metrics_table([row for row in rows if len(rows) <= _SHOWN_MODELS or row["model"] in names])
    yield f"Report: {(workspace / PAGE).path}"


def _largest_topics(model: StoredModel, folder: Folder) -> str:
    topics = model.topics(_SHOWN_WORDS)
    largest = sorted(topics, key=lambda topic: -topic.share)[:_SHOWN_TOPICS]
    shown = topics_table(largest)
    if len(topics) > len(largest):
        shown += f"\nand {len(topics) - len(largest)} more: sparklda topics {folder.path}"
    return shown
