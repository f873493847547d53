"""Texts that are unlike a model's corpus."""

import json

import numpy as np
import pandas as pd
import pytest

import sparklda
from sparklda.text.encoding import split_texts
from sparklda.text.languages import Language
from sparklda.text.terms import TermRules
from sparklda.text.usage import Usage
from tests.corpora import planted_articles, write_json_lines

OTHERS = [
    "The senate passed a tax bill after a long night of debate, and the tide of opinion turned.",
    "My phone will not charge, and I want my money back.",
    "Der Bäcker öffnet seinen Laden vor Sonnenaufgang und verkauft Brot an alle.",
]
OWN = [each["text"] for each in planted_articles(3, seed=1)]
SMALL = ["--topics", 3, "--iterations", 20]


def drawn_texts(random, words, count):
    frequencies = 1 / np.arange(1, len(words) + 1)
    return [
        " ".join(random.choice(words, size, p=frequencies / frequencies.sum()))
        for size in random.integers(3, 60, count)
    ]


@pytest.mark.parametrize(("code", "seed"), [("en", 0), ("eu", 1)])
def test_about_one_in_forty_new_texts_of_the_same_kind_are_marked(code, seed):
    random, rules = np.random.default_rng(seed), TermRules(language=Language.of(code))
    words = np.array([f"w{number}" for number in range(3000)])
    sample, alike, unlike = (
        split_texts(drawn_texts(random, each, 1000), rules.language) for each in (words, words, words[::-1])
    )
    usage = Usage.of(sample["words"], sample["keys"], rules)
    assert 0.005 < usage.is_unlike(alike["words"], alike["keys"], rules).mean() < 0.05
    assert usage.is_unlike(unlike["words"], unlike["keys"], rules).mean() > 0.95


def test_a_language_with_too_few_texts_is_not_judged_by_another():
    rules = TermRules(language=Language.of("en").with_others(["de"]))
    sample = split_texts([each["text"] for each in planted_articles()] + OTHERS[2:], rules.language)
    new = split_texts([*OTHERS, ""], rules.language)
    marks = Usage.of(sample["words"], sample["keys"], rules).is_unlike(new["words"], new["keys"], rules)
    assert marks.tolist() == [True, True, False, False]


def test_infer_transform_and_a_saved_model_mark_alike(cli, planted, tmp_path):
    cli("train", planted, *SMALL, "--out", tmp_path / "out")
    sparklda.load_model(tmp_path / "out/models/default").save(tmp_path / "saved")
    texts, expected = [*OTHERS, *OWN, None], [True] * 3 + [False] * 4
    marked = sparklda.load_model(tmp_path / "saved").transform(pd.DataFrame({"text": texts}))
    assert marked.is_unlike_corpus.tolist() == expected
    source = write_json_lines(
        tmp_path / "new.jsonl", [{"id": n, "text": text} for n, text in enumerate(texts)]
    )
    assert "3 of the texts are unlike" in cli("infer", tmp_path / "saved", source, "--out", tmp_path / "new")
    assert pd.read_parquet(tmp_path / "new/mixtures").sort_values("id").is_unlike_corpus.tolist() == expected


def test_a_refresh_says_how_much_came_and_export_marks_it(cli, tmp_path):
    out, new = tmp_path / "out", [{"id": f"new{n}", "text": text} for n, text in enumerate(OTHERS[:2] + OWN)]
    for date, rows in ("2024-01-01", planted_articles(200)), ("2024-02-01", planted_articles(200) + new):
        source = write_json_lines(tmp_path / "in.jsonl", rows)
        printed = cli("refresh", source, "--snapshot", date, *SMALL, "--out", out)
    assert "2 of the 5 new texts" in printed
    assert json.loads((out / "status.json").read_text())["unlike"] == 2
    cli("export", out / "snapshots/2024-02-01/models/default", "--to", tmp_path / "rows.parquet")
    marks = pd.read_parquet(tmp_path / "rows.parquet").is_unlike_corpus
    assert marks[200:].tolist() == [True, True, False, False, False]
    assert marks[:200].mean() < 0.05
