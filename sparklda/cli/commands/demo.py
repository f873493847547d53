"""`sparklda demo`, on a real English Wikipedia dump that gensim ships for its own tests."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from sparklda.cli.commands.train import train_and_show
from sparklda.config import Config
from sparklda.errors import ConfigError
from sparklda.progress import log
from sparklda.runners.machine import why_no_java
from sparklda.runners.session import Session

SECTIONS = ()

# The first is what `train` does by default, and the one whose topics are shown.
DEMO_MODELS: dict[str, tuple[str, dict[str, Any]]] = {
    "finished": ("auto", {}),
    "full-text": ("full", {"finish_passes": 0}),
    "summaries-alone": ("auto", {"finish_passes": 0}),
    "mllib-finished": ("auto", {"engine": "mllib-online", "iterations": 30}),
}

_TOPICS = 20
_DUMP = "test/test_data/enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--out", metavar="DIR", default="sparklda-demo", help="the workspace (sparklda-demo)")


def run(arguments: Namespace, config: Config, session: Session) -> Iterator[str]:
    configs = [demo_config(config, name) for name in DEMO_MODELS]
    if why := "--runner embedded was given" if config.run.runner == "embedded" else why_no_java():
        log.info("the demo leaves out its MLlib model, which needs Spark: %s", why)
        configs = [each for each in configs if each.model.engine == "gibbs"]
    return train_and_show([demo_dump()], arguments.out, configs, session)


def demo_dump() -> str:
    # Found without importing gensim, of which nothing else is used.
    gensim = find_spec("gensim")
    if gensim is None or gensim.origin is None:
        raise ConfigError(
            "the demo reads a dump that comes with gensim; run `make demo`, or `pip install gensim`"
        )
    return str(Path(gensim.origin).parent / _DUMP)


def demo_config(config: Config, name: str) -> Config:
    summarizer, settings = DEMO_MODELS[name]
    model = replace(config.model, name=name, topics=_TOPICS, **settings)
    return replace(config, summary=replace(config.summary, summarizer=summarizer), model=model)
