from dataclasses import astuple

from sparklda.cli.commands.demo import DEMO_MODELS, demo_config
from sparklda.config import Config


def test_the_demo_compares_full_text_summaries_finishing_and_mllib():
    configs = [demo_config(Config(), name) for name in DEMO_MODELS]
    kinds = {(each.model.engine, each.summary.summarizer, each.model.finish_passes > 0) for each in configs}
    assert kinds == {
        ("gibbs", "full", False),
        ("gibbs", "auto", False),
        ("gibbs", "auto", True),
        ("mllib-online", "auto", True),
    }
    assert len({astuple(each.corpus) for each in configs}) == 1
