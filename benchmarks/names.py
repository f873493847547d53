"""The figures of docs/answers.md on names, subjects, summaries and tone.

python -m benchmarks.names nearest MODEL...        trained models, beside their articles
python -m benchmarks.names sheets MODEL...         each name with ten documents, for a reader to judge
python -m benchmarks.names cost CORPUS... [--topics K] [--model none]
python -m benchmarks.names subjects MODEL...       whose articles have a `label`
python -m benchmarks.names summaries OPINOSIS.jsonl OPINOSIS_SUMMARIES.jsonl
python -m benchmarks.names tone TABLE.parquet...   with `text`, and a `label` or a `rating` from 1 to 5
"""

import argparse
import json
import logging
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import sparklda
from sparklda.analysis.sentiment.scorers import load_scorer, tones
from sparklda.analysis.subjects.topic_tree import similarity
from sparklda.embeddings import load_embedder
from sparklda.text.languages import Language

_DOCUMENTS_A_TOPIC, _OPENING_CHARACTERS = 20, 200
_JUDGED_DOCUMENTS, _JUDGED_CHARACTERS = 10, 300


def _documents(model: Path, *columns: str) -> pd.DataFrame:
    articles = pd.read_parquet(model.parents[1] / "articles", columns=["id", *columns])
    return articles.merge(
        pd.read_parquet(model / "mixtures", columns=["id", "top_topic"]).query("top_topic >= 0")
    )


def nearest(arguments: argparse.Namespace) -> Iterator[str]:
    """How often a document is nearest to its own topic's name, by an embedder that did not choose it."""
    embedder = load_embedder(arguments.model or "all-MiniLM-L12-v2")
    for model in arguments.paths:
        topics = sparklda.load_model(model).topics()
        drawn = (
            _documents(model, "text")
            .sample(frac=1, random_state=0)
            .groupby("top_topic")
            .head(_DOCUMENTS_A_TOPIC)
        )
        vectors = embedder.embed(drawn.text.str[:_OPENING_CHARACTERS].tolist())
        names, words = (
            (vectors @ embedder.embed(texts.tolist()).T).argmax(axis=1) == drawn.top_topic.to_numpy()
            for texts in (topics.name, topics.words.str[:3].str.join(", "))
        )
        error = np.std(names.astype(int) - words) / len(drawn) ** 0.5
        yield f"{model}: {names.mean():.3f} by names, {words.mean():.3f} by top words (error {error:.3f})"


def sheets(arguments: argparse.Namespace) -> Iterator[str]:
    """A line of JSON for each topic, with the openings of documents that are drawn at random."""
    for model in arguments.paths:
        drawn = _documents(model, "text").sample(frac=1, random_state=0).groupby("top_topic").text
        names = pd.read_parquet(model / "descriptions").set_index("topic").automatic_name
        for topic, texts in drawn:
            openings = [" ".join(text.split())[:_JUDGED_CHARACTERS] for text in texts[:_JUDGED_DOCUMENTS]]
            sheet = {"model": str(model), "topic": topic, "name": names[topic], "documents": openings}
            yield json.dumps(sheet, ensure_ascii=False)


_TIMED_TRAIN = """
import resource, sys, time
from sparklda.cli import run
from sparklda.cli.commands import train as command
from sparklda.pipeline import train

def timed(*arguments, describe=train.ensure_descriptions):
    started = time.process_time()
    describe(*arguments)
    spent.append(time.process_time() - started)

def reported(*arguments, update=command.update_reports, **options):
    result = update(*arguments, **options)
    whole = sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    print(f"{sum(spent):.2f} of {whole:.2f} core s: {sum(spent) / (whole - sum(spent)):+.0%}", flush=True)
    return result

spent, train.ensure_descriptions, command.update_reports = [], timed, reported
run()
"""


def cost(arguments: argparse.Namespace) -> Iterator[str]:
    """Of names, subjects and summaries, within one whole `train`."""
    for corpus in arguments.paths:
        with tempfile.TemporaryDirectory() as folder:
            flags = ["--out", folder, "--topics", arguments.topics, "--embeddings", arguments.model or "auto"]
            command = [sys.executable, "-c", _TIMED_TRAIN, "train", corpus, *flags]
            yield f"{corpus.name}: {subprocess.check_output(command, text=True).splitlines()[0]}"


def subjects(arguments: argparse.Namespace) -> Iterator[str]:
    """NMI with the labels, up to their first dot. The baseline is eight branches of a plain Ward's tree."""
    from scipy.cluster.hierarchy import fcluster, linkage
    from sklearn.metrics import normalized_mutual_info_score

    for model in arguments.paths:
        loaded, documents = sparklda.load_model(model), _documents(model, "label").dropna()
        alike = similarity(loaded.probabilities)
        eight = fcluster(
            linkage(np.sqrt(2 - 2 * alike[np.triu_indices(len(alike), 1)]), "ward"), 8, "maxclust"
        )
        own = loaded.topics().subject.to_numpy()
        labels = documents.label.str.split(".").str[0]
        ours, plain = (
            normalized_mutual_info_score(labels, each[documents.top_topic]) for each in (own, eight)
        )
        yield f"{model}: {ours:.3f} by {len(set(own))} subjects, {plain:.3f} by eight branches"


def summaries(arguments: argparse.Namespace) -> Iterator[str]:
    """Each of the people's topics is matched with the model's topic that leads most of its sentences."""
    from rouge_score.rouge_scorer import RougeScorer

    sentences, gold = (pd.read_json(path, lines=True) for path in arguments.paths)
    scorer = RougeScorer(["rouge1", "rouge2"], use_stemmer=True)
    for seed in range(3):
        model = sparklda.fit(sentences[["id", "text"]], topics=sentences.topic.nunique(), seed=seed)
        topics, texts, scores = model.topics(articles=20), sentences.set_index("id").text, []
        for name, own in model.transform(sentences).groupby("topic"):
            topic = topics.iloc[own.top_topic[own.top_topic >= 0].mode()[0]]
            ours = " ".join(each["text"] for each in topic.summary)
            top = " ".join(
                " ".join(texts[each["id"]] for each in topic.articles).split()[: len(ours.split())]
            )
            scores += [
                [each.fmeasure for text in (ours, top) for each in scorer.score(theirs, text).values()]
                for theirs in gold.summary[gold.topic == name]
            ]
        yield "seed {}: ROUGE-1 and -2 are {:.3f} and {:.3f}; of the top documents {:.3f} and {:.3f}".format(
            seed, *np.mean(scores, axis=0)
        )


def tone(arguments: argparse.Namespace) -> Iterator[str]:
    """The area under the ROC curve. Three stars are left out."""
    from sklearn.metrics import roc_auc_score

    english, scorer = Language.of("en"), load_scorer(arguments.model, "en")
    for path in arguments.paths:
        rows = pd.read_parquet(path).dropna(subset="text")
        rows = rows[rows.rating != 3] if "rating" in rows else rows
        is_pleased, started = (
            rows.rating > 3 if "rating" in rows else rows.label == "positive",
            time.process_time(),
        )
        scores = tones(list(map(english.prose, rows.text)), english, scorer)
        rate = rows.text.str.split().str.len().sum() / (time.process_time() - started)
        means = f"means {scores[is_pleased].mean():+.2f} and {scores[~is_pleased].mean():+.2f}"
        yield f"{path.name}: {roc_auc_score(is_pleased, scores):.3f}, {means}, {rate:,.0f} words a core s"


def main() -> None:
    measures = {each.__name__: each for each in (nearest, sheets, cost, subjects, summaries, tone)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("paths", type=Path, nargs="+")
    parser.add_argument("--model", help="the embedder, or the --sentiment-model of `tone`")
    parser.add_argument("--topics", default="50", help="for `cost`")
    arguments = parser.parse_args()
    logging.getLogger("sparklda").setLevel(logging.WARNING)
    for line in measures[arguments.measure](arguments):
        print(line, flush=True)


if __name__ == "__main__":
    main()
