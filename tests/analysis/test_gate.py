from dataclasses import replace

import pytest

from sparklda.analysis.drift.gate import Profile, run_checks

BEFORE = Profile(
    articles=1000, tokens=200_000, skipped={"redirect": 1000}, words={"the": (0.9, 0.9), "cite": (0.01, 0.01)}
)


@pytest.mark.parametrize(
    ("changes", "failed"),
    [
        ({"articles": 950, "tokens": 195_000}, []),
        ({"articles": 1300, "tokens": 260_000, "words": {"violin": (0.23, 0.0)}}, []),
        ({"articles": 600, "tokens": 120_000, "skipped": {"redirect": 600}}, ["articles"]),
        ({"articles": 2500, "tokens": 500_000}, ["articles"]),
        ({"tokens": 170_000}, ["tokens_an_article"]),
        ({"skipped": {"redirect": 1000, "malformed": 150}}, ["skip_reasons"]),
        ({"words": {"the": (1.0, 1.0), "cite": (0.15, 0.15)}}, ["surging_words"]),
        ({"words": {"nbsp": (0.5, 0.0)}}, ["surging_words"]),
    ],
)
def test_each_fault_fails_its_own_check_and_ordinary_change_fails_none(changes, failed):
    assert [
        check["name"] for check in run_checks(replace(BEFORE, **changes), BEFORE, 0.1) if not check["passed"]
    ] == failed
