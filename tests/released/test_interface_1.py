"""A program written against the first release: every command, flag and public name that it had."""

import bz2
import gzip
import json
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import sparklda
from sparklda.cli.arguments import build_parser
from tests.corpora import SUBJECTS, dump, page, planted_articles, revision
from tests.mirror import export, serving

FLAGS = {
    line.split()[0]: line.split()[1:]
    for line in Path(__file__).with_name("flags-1.txt").read_text().splitlines()
}
READ = """--text-column body --id-column key --language en --encoding utf-8 --min-words 2 --sample 50
    --sample-seed 1 --no-allow-truncated --allow-truncated"""
MODEL = """--min-df 1 --max-df 0.9 --max-words 500 --stop-words gull --keep-words the --word-form stem
    --no-phrases --phrases --no-keep-repeated --keep-repeated --test-share 0.2 --summarizer random --rate 0.5
    --rate-unit tokens --seed 2 --name m --topics 3 --engine gibbs --iterations 30 --finish-passes 2
    --finish-in rounds --sketch-tokens 900 --alpha 0.1 --alpha-sum 1 --beta 0.02 --no-learn-priors
    --learn-priors --config empty.toml"""
WIKI = "--mirror MIRROR --contact owner@example.org --legacy --no-legacy --snapshot 2026-01-01"
GROUPS = "in.csv --text-column body --by subject"
COMPARE = """--method lda --sentences 2 --words 3 --redundancy 0.9 --equation 4 --length-handicap 1
    --similarity pearson --sweeps 20 --no-update-view"""
REFRESH = """--text-column body --snapshot 2026-02-01 --topics 3 --iterations 20 --fresh --accept
    --refresh-passes 2 --max-change 0.5 --keep 2"""
# Each command, and something that it prints.
PROGRAM = {
    f"ingest in.csv --out w {READ}": "50 articles (en)",
    f"summarize in.csv --out w {READ} --summarizer first": "200 sentences kept",
    f"train in.csv --out w {READ} {MODEL}": "w/reports/index.html",
    f"study in.csv --out s {READ} --config grid.toml --dry-run": "2 of 2 models to train",
    f"study in.csv --out s {READ} --config grid.toml --mixtures": "sparklda train",
    "evaluate w --json": '"perplexity_own_vocabulary"',
    "evaluate w --mallet state.gz --json": '"known_token_share"',
    "report w --verbose --no-verbose": "w/reports/index.html",
    "topics w/models/m --words 3 --relevance 0.5 --articles 2 --json": '"topic_uid"',
    "topics w/models/m --master local[1] --spark a=b": "Share",
    "topics w/models/m --by subject": "kitchen",
    f"infer w/models/m in.csv --out new {READ}": "50 mixtures",
    "export w/models/m --to table.txt --format csv": "60 rows",
    "export w/models/m --to m.gensim": "3 topics",
    "evaluate w --gensim m.gensim --json": '"npmi"',
    f"compare {GROUPS} sea music {COMPARE}": "B: music",
    f"compare {GROUPS} --pairs pairs.csv --update-view --json --out c": '"trend"',
    f"download testwiki --to dumps {WIKI}": "dumps/testwiki/2026-01-01",
    f"refresh --wiki testwiki --out r {WIKI} --topics 3 --iterations 20 --max-age 99999": "accepted",
    f"refresh in.csv --out r {REFRESH}": "LATEST is 2026-02-01",
    "refresh --out r --rollback 2026-01-01": "LATEST is 2026-01-01 again",
}


@pytest.fixture
def articles(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return pd.DataFrame(planted_articles(60)).rename(columns={"id": "key", "text": "body"})


def test_every_command_has_every_flag_that_it_had():
    commands = build_parser()._subparsers._group_actions[0].choices
    assert {
        name: [flag for flag in flags if flag in commands[name]._option_string_actions]
        for name, flags in FLAGS.items()
    } == FLAGS


def test_a_program_of_every_flag_runs(cli, articles, monkeypatch):
    used = {word for command in PROGRAM for word in command.split()}
    assert {flag for flags in FLAGS.values() for flag in flags} <= used
    articles.to_csv("in.csv", index=False)
    Path("empty.toml").touch()
    Path("grid.toml").write_text("iterations = 20\n[[grid]]\ntopics = [2, 3]\n")
    Path("pairs.csv").write_text("a,b\nsea,music\n")
    state = "#doc source pos typeindex type topic\n#alpha : 1 1 \n#beta : 0.1\n0 a 0 0 oven 0\n0 a 1 1 tide 1"
    Path("state.gz").write_bytes(gzip.compress(state.encode()))
    pages = [page(number, f"Page {number}", revision(text)) for number, text in enumerate(articles.body)]
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with serving(export("2026-01-01", {"a.xml.bz2": bz2.compress(dump(pages))})) as server:
        for command, expected in PROGRAM.items():
            if "gensim" in command and not find_spec("gensim"):
                continue
            assert expected in cli(*command.replace("MIRROR", server.url).split()), command
    assert json.loads(Path("r/status.json").read_text())["outcome"] == "rolled_back"


def test_a_program_of_every_public_name_runs(articles):
    assert {"Model", "SparkldaError", "__version__", "compare", "fit", "load_model", "summarize"} <= {
        *sparklda.__all__
    }
    model = sparklda.fit(articles, out="w", spark=None, text_column="body", topics=3, iterations=50)
    model.save("saved")
    model.save("saved", overwrite=True)
    loaded = sparklda.load_model("saved")
    assert isinstance(loaded, sparklda.Model)
    topics = loaded.topics(12, relevance=0.9, articles=1)
    assert {"topic", "topic_uid", "is_new", "share", "words", "articles"} <= set(topics)
    assert sorted(map(sorted, topics.words)) == sorted(map(sorted, SUBJECTS.values()))
    labelled = loaded.transform(articles, text_column="body")
    assert {"mixture", "top_topic", "tokens", "status"} <= set(labelled)
    assert labelled.top_topic.equals(loaded.infer(articles.body).top_topic)
    assert loaded.probabilities.shape == (3, len(loaded.vocabulary))
    assert not find_spec("gensim") or loaded.to_gensim().get_topics().shape == loaded.probabilities.shape
    np.testing.assert_allclose(loaded.to_pyldavis()["topic_term_dists"], loaded.probabilities, atol=1e-6)
    assert 11 < loaded.scores["perplexity"] < 15
    kept = sparklda.summarize(
        "One. Two.", summarizer="first", rate=0.5, rate_unit="sentences", language="en", seed=0
    )
    assert kept == ["One."]
    differences = sparklda.compare(articles.body[::3], articles.body[1::3], language="en", sentences=1)
    assert {word["word"] for word in differences["words"]["a"]} == set(SUBJECTS["sea"])
    with pytest.raises(sparklda.SparkldaError):
        sparklda.fit(articles, topics=1)


def test_a_program_of_every_ml_param_runs(articles, spark, tmp_path):
    from sparklda.ml import LDA, LDAModel, Summarizer

    summarizer = Summarizer(
        inputCol="body",
        outputCol="short",
        summarizer="random",
        rate=0.5,
        rateUnit="tokens",
        language="en",
        seed=1,
    )
    lda = LDA(
        inputCol="short",
        outputCol="topics",
        k=2,
        seed=1,
        out=str(tmp_path / "w"),
        settings={"iterations": 50},
    )
    frame = summarizer.transform(spark.createDataFrame(articles))
    lda.setParams(k=3).fit(frame).save(str(tmp_path / "fitted"))
    fitted = LDAModel.load(str(tmp_path / "fitted"))
    rows = fitted.transform(frame).toPandas()
    assert rows.groupby("subject").topics.agg(lambda each: len(set(map(np.argmax, each)))).tolist() == [
        1,
        1,
        1,
    ]
    assert len(fitted.model.topics()) == 3
