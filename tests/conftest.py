"""Commands run in this process: embedded, or on one Spark session that starts when a test first needs it."""

import os

import pytest

from sparklda.cli.arguments import parse_arguments
from sparklda.cli.commands import module_of
from sparklda.config import RunConfig, load_config
from sparklda.pipeline.ingest import ingest
from sparklda.pipeline.report import update_reports
from sparklda.pipeline.summarize import summarize
from sparklda.pipeline.train import train
from sparklda.runners.session import Session
from sparklda.runners.spark.launch import Launcher
from tests.corpora import planted_articles, write_json_lines

# Tests train on words, here and in the processes that they start. Those in tests/meaning undo this.
os.environ["SPARKLDA_EMBEDDINGS"] = "none"

QUICK = {
    "spark.driver.memory": "2g",
    "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:MetaspaceSize=512m",
    "spark.sql.codegen.wholeStage": "false",
    "spark.sql.adaptive.enabled": "false",
}


@pytest.fixture(scope="session")
def launcher():
    shared = Launcher(RunConfig(master="local[2]", spark=QUICK))
    yield shared
    shared.stop()


@pytest.fixture(scope="session")
def spark(launcher):
    return launcher.spark


@pytest.fixture(scope="session")
def new_session(launcher):
    def with_shared_spark(config):
        session = Session(config)
        session.launcher = launcher
        return session

    return with_shared_spark


@pytest.fixture(scope="session")
def run(new_session):
    """Run a command's stages, with settings by name. Returns the last manifest."""

    def run_stages(command, inputs, out, **settings):
        config = load_config(settings)
        with new_session(config.run) as session:
            files = session.discover(list(map(str, inputs)), config.input)
            with session.workspace(session.locate(out), files, [config.model.engine]) as workspace:
                manifest = ingest(workspace, files, config.input)
                if command == "summarize":
                    manifest = summarize(workspace, manifest, config.summary)
                elif command == "train":
                    manifest = train(workspace, manifest, config).manifest
                update_reports(workspace, config.report)
        return manifest

    return run_stages


@pytest.fixture(scope="session")
def cli(new_session):
    """Run a whole command. Returns what it prints."""

    def run_command(*words):
        arguments, config = parse_arguments(list(map(str, words)))
        with new_session(config.run) as session:
            return "\n\n".join(module_of(arguments.command).run(arguments, config, session))

    return run_command


@pytest.fixture(params=["embedded", "spark"])
def runner_name(request):
    return request.param


@pytest.fixture
def runner(runner_name, new_session):
    with new_session(RunConfig(runner=runner_name)) as session:
        yield session.runner()


@pytest.fixture(scope="session")
def planted(tmp_path_factory):
    records = [*planted_articles(), {"id": "hollow", "subject": "none", "text": "The of and."}]
    return write_json_lines(tmp_path_factory.mktemp("input") / "planted.jsonl", records)


@pytest.fixture
def spark_setting(spark):
    """Change a setting of the shared session for one test."""
    before = {}

    def change(key, value):
        before.setdefault(key, spark.conf.get(key))
        spark.conf.set(key, value)

    yield change
    for key, value in before.items():
        spark.conf.set(key, value)
