import shutil
from functools import partial

import numpy as np
import pandas as pd
import pytest

from sparklda.config import ModelConfig
from sparklda.errors import ConfigError, InputError
from sparklda.runners import session
from sparklda.runners.spark.runner import SparkRunner
from sparklda.training.memory import require_memory
from sparklda.training.plan import CorpusSize, make_plan
from tests import reference
from tests.corpora import SUBJECTS, drawn_documents, planted_articles, write_json_lines
from tests.manual import run_notebook

ENGINES = {"gibbs": 100, "mllib-online": 12, "mllib-em": 30}


def read(out, name):
    return pd.read_parquet(out / name)


def phi_of(out, model):
    return np.stack(read(out, f"models/{model}/topics").sort_values("topic").probabilities).astype(float)


def built_at(out):
    return {
        str(path.parent.relative_to(out)): path.stat().st_mtime_ns for path in out.rglob("_manifest.json")
    }


@pytest.fixture(scope="module")
def trained(run, planted, tmp_path_factory):
    """Each engine's own topics, with no finishing to hide behind."""
    out = tmp_path_factory.mktemp("trained")
    for engine, iterations in ENGINES.items():
        run(
            "train",
            [planted],
            out,
            name=engine,
            engine=engine,
            iterations=iterations,
            topics=3,
            alpha=0.1,
            finish_passes=0,
        )
    return out


@pytest.mark.parametrize("engine", ENGINES)
def test_every_engine_recovers_three_planted_topics(trained, engine):
    topics = read(trained, f"models/{engine}/topics")
    assert sorted(sorted(words[:12]) for words in topics.top_words) == sorted(map(sorted, SUBJECTS.values()))
    np.testing.assert_allclose(phi_of(trained, engine).sum(axis=1), 1, rtol=1e-5)
    corpus = read(trained, "corpus")
    assert topics.tokens.sum() == pytest.approx(corpus.word_ids[corpus.split == "train"].map(len).sum())


@pytest.mark.parametrize("engine", ENGINES)
def test_the_metrics_equal_the_measures_definitions(trained, engine):
    corpus = read(trained, "corpus")
    training, test = (
        [words.tolist() for words in corpus.word_ids[corpus.split == split]] for split in ("train", "test")
    )
    expected = reference.scores(phi_of(trained, engine), 0.1, training, test)
    row = read(trained, "reports/metrics").set_index("model").loc[engine]
    assert row[list(expected)].to_dict() == pytest.approx(expected, rel=1e-4)


def test_mixtures_follow_the_subjects_and_an_article_without_words_is_marked(trained):
    mixtures = (
        read(trained, "models/gibbs/mixtures")
        .merge(read(trained, "articles")[["id", "subject"]])
        .set_index("id")
    )
    np.testing.assert_allclose(np.stack(mixtures.mixture).sum(axis=1), 1, rtol=1e-5)
    assert mixtures.loc["hollow", ["status", "tokens", "top_topic"]].tolist() == ["empty", 0, -1]
    words = read(trained, "models/gibbs/topics").set_index("topic").top_words
    assert all(
        words[row.top_topic][0] in SUBJECTS[row.subject] for row in mixtures.drop("hollow").itertuples()
    )


def test_the_notebook_finds_an_article_for_each_topic(trained, monkeypatch):
    monkeypatch.setenv("SPARKLDA_WORKSPACE", str(trained))
    subjects = read(trained, "articles").set_index("id").subject
    assert sorted(subjects[run_notebook("workspace")["leaders"].id]) == sorted(SUBJECTS)


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    """Overlapping topics, so that finishing has something to change."""
    documents = drawn_documents(150, 400, 200, 4, seed=0)
    texts = [
        ". ".join(" ".join(f"W{word}" for word in part) for part in np.array_split(words, 10))
        for words in documents
    ]
    folder = tmp_path_factory.mktemp("mixed")
    return [write_json_lines(folder / "in.jsonl", [{"text": text} for text in texts])], folder / "out"


def test_finishing_in_rounds_gives_the_topics_of_one_task(run, mixed, monkeypatch):
    settings = {"topics": 4, "iterations": 20, "finish_passes": 4, "summarizer": "first"}
    run("train", *mixed, name="sketch", **settings | {"finish_passes": 1})
    assert run("train", *mixed, name="task", **settings).facts["finish_in"] == "task"
    run("train", *mixed, name="rounds", finish_in="rounds", **settings)
    run("train", *mixed, name="spark", finish_in="rounds", runner="spark", **settings)
    monkeypatch.setattr(session, "EmbeddedRunner", partial(session.EmbeddedRunner, cores=7))
    run("train", *mixed, name="many", finish_in="rounds", **settings)
    sketch, task, in_rounds, many = (phi_of(mixed[1], name) for name in ("sketch", "task", "rounds", "many"))
    assert not np.allclose(sketch, task, rtol=0.01)
    assert np.array_equal(in_rounds, task)
    assert np.array_equal(many, task)
    assert np.array_equal(phi_of(mixed[1], "spark"), task)


def test_a_sampled_mllib_sketch_is_finished_on_everything(run, mixed):
    settings = {
        "engine": "mllib-online",
        "iterations": 2,
        "topics": 4,
        "summarizer": "full",
        "sketch_tokens": 5000,
    }
    facts = run("train", *mixed, name="sampled", **settings).facts
    assert facts["sketch_sampled"]
    assert 2500 < facts["sketch_tokens"] < 7500
    all_tokens = read(mixed[1], "vocabulary")["count"].sum()
    assert read(mixed[1], "models/sampled/topics").tokens.sum() == pytest.approx(all_tokens, rel=1e-3)


def test_only_what_depends_on_a_change_is_redone(run, planted, trained, tmp_path):
    out = shutil.copytree(trained, tmp_path / trained.name)
    settings = {"name": "gibbs", "iterations": 100, "topics": 3, "alpha": 0.1, "finish_passes": 0}
    model = {
        "models/gibbs",
        "models/gibbs/descriptions",
        "models/gibbs/mixtures",
        "models/gibbs/scores",
        "models/gibbs/subjects",
        "models/gibbs/top_articles",
        "openings/gibbs",
        "topic_summaries/gibbs",
        "reports/_details",
        "reports/metrics",
    }

    def redone(command="train", source=planted, **changes):
        before = built_at(out)
        run(command, [source], out, **settings | changes)
        return {name for name, time in built_at(out).items() if before.get(name) != time}

    assert redone() == set()
    assert redone(seed=1) == model
    assert redone(rate=0.5) == model | {"summaries/setting=auto-0.5-sentences-0"}
    assert read(out, "summaries").groupby("rate").size().to_dict() == {0.3: 91, 0.5: 91}
    assert redone(stop_words=["oven"]) == model | {"vocabulary", "corpus"}
    metrics = read(out, "reports/metrics").set_index("model")
    assert (
        metrics.stale.to_dict()
        == metrics.perplexity.isna().to_dict()
        == {"gibbs": False, "mllib-em": True, "mllib-online": True}
    )

    fewer = write_json_lines(tmp_path / "planted.jsonl", planted_articles(30))
    assert redone("ingest", fewer) - {"reports/_details"} == {"articles", "skipped", "reports/metrics"}
    assert sorted(path.name for path in out.iterdir()) == [
        "articles",
        "models",
        "openings",
        "reports",
        "skipped",
        "sparklda.json",
    ]
    assert read(out, "reports/metrics").stale.all()


def test_three_documents_on_eight_partitions(run, tmp_path, spark_setting, caplog):
    spark_setting("spark.sql.shuffle.partitions", 8)
    source = write_json_lines(tmp_path / "in.jsonl", planted_articles(3))
    run(
        "train",
        [source],
        tmp_path / "out",
        topics=2,
        finish_in="rounds",
        finish_passes=2,
        test_share=1e-9,
        phrases=True,
        runner="spark",
    )
    assert "too few articles to hold any out" in caplog.text
    assert np.isfinite(np.stack(read(tmp_path / "out", "models/default/mixtures").mixture)).all()
    with pytest.raises(InputError, match="too few articles to hold any out"):
        run("train", [source], tmp_path / "out", test_share=0.9999)
    with pytest.raises(InputError, match="lower --min-df"):
        run("train", [source], tmp_path / "out", min_df=3)


def test_a_model_too_large_for_the_machine_is_refused_before_training(run, tmp_path, monkeypatch):
    monkeypatch.setattr("sparklda.runners.embedded.runner.memory_bytes", lambda: 2**20)
    source = write_json_lines(
        tmp_path / "in.jsonl", [{"text": " ".join(f"w{n}" for n in range(half, 3000, 2))} for half in (0, 1)]
    )
    with pytest.raises(ConfigError, match="100 topics of 3,000 words need"):
        run("train", [source], tmp_path / "out", topics=100, test_share=0, summarizer="full")
    assert not (tmp_path / "out/models").exists()


def test_mllibs_tables_must_fit_the_drivers_heap_of_2_gb(launcher):
    require_memory(SparkRunner(launcher), ModelConfig(topics=10, engine="mllib-em"), 1_000_000)
    with pytest.raises(ConfigError, match=r"lower --topics or --max-words, or raise spark\.driver\.memory"):
        require_memory(SparkRunner(launcher), ModelConfig(topics=55, engine="mllib-em"), 1_000_000)


def test_a_corpus_too_large_for_one_task_is_sampled_and_finished_in_rounds_or_refused(runner):
    size = CorpusSize(documents=7_000_000, word_counts=np.full(1000, 2_000_000))
    plan = make_plan(runner, ModelConfig(topics=200), size)
    assert (plan.finish_in, plan.sketch_budget_tokens) == ("rounds", 15_000_000)
    with pytest.raises(ConfigError, match="too many for one task"):
        make_plan(runner, ModelConfig(finish_passes=0), size)


def test_input_and_workspace_may_be_on_another_file_system(run, spark, planted, trained, tmp_path):
    hadoop = spark.sparkContext._jsc.hadoopConfiguration()
    hadoop.set("fs.viewfs.mounttable.far.link./data", tmp_path.as_uri())
    shutil.copy(planted, tmp_path / "in.jsonl")
    settings = {"name": "gibbs", "iterations": 100, "topics": 3, "alpha": 0.1, "finish_passes": 0}
    run("train", ["viewfs://far/data/*.jsonl"], "viewfs://far/data/out", **settings)
    assert np.array_equal(phi_of(tmp_path / "out", "gibbs"), phi_of(trained, "gibbs"))
    assert (tmp_path / "out/reports/index.html").exists()
