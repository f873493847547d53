"""Topics by meaning, beside words alone and beside BERTopic. Costs are core seconds, user and system.

    peers CORPUS...         labelled Parquet files, with `text` and `label`; K is the number of labels
    waits CORPUS...         the default's whole command, beside --embeddings none
    scale CORPUS            many short texts, each made of the halves of two of the corpus's
    languages CORPUS MODEL  translations, with `sentence`, `written_in` and `label`

BERTopic gets the vectors of `--embed all`, and is charged what they cost. Workspaces stay in --work, and a
run that was cut off goes on from there.
"""

import argparse
import json
import resource
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import normalized_mutual_info_score

from benchmarks.commands import measure

SEEDS = (0, 1, 2)
WAYS = {"words": ("--embeddings", "none"), "default": (), "all": ("--embed", "all")}

Row = dict[str, Any]


def train(corpus: Path, out: Path, *flags: object) -> Row:
    def spent() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    started = spent()
    words = ["train", corpus.resolve(), "--out", out.resolve(), *flags]
    cost = measure([sys.executable, "-m", "sparklda", *map(str, words)], Path.cwd())
    return {"core s": spent() - started, "wall s": cost.seconds, "MB": cost.peak_bytes / 1e6}


def kept(file: Path, compute: Callable[[], list[Row]]) -> list[Row]:
    if not file.exists():
        file.write_text(json.dumps(compute()))
    return list(json.loads(file.read_text()))


def labelled(workspace: Path) -> pd.DataFrame:
    """The articles, with the model's `top_topic`."""
    mixtures = pd.read_parquet(workspace / "models/default/mixtures", columns=["id", "top_topic"])
    return pd.read_parquet(workspace / "articles").merge(mixtures, on="id").sort_values("id")


def scores(workspace: Path) -> Row:
    return dict(pd.read_parquet(workspace / "models/default/scores").iloc[0][["perplexity", "npmi"]])


def own_rows(corpus: Path, workspace: Path, way: str, n_topics: int) -> list[Row]:
    """Later seeds reuse the workspace, so only the first has a cost."""
    rows = []
    for seed in SEEDS:
        is_new = not workspace.exists()
        cost = train(corpus, workspace, "--topics", n_topics, "--seed", seed, *WAYS[way])
        articles = labelled(workspace)
        nmi = normalized_mutual_info_score(articles["label"], articles["top_topic"])
        rows.append(
            {"way": way, "nmi": nmi, "core s": cost["core s"] if is_new else None} | scores(workspace)
        )
    return rows


class SharedReduction:
    """Both uses of BERTopic start with the same UMAP, which is therefore run once."""

    def __init__(self, reduced: np.ndarray) -> None:
        self._reduced = reduced

    def fit(self, *_: object, **__: object) -> "SharedReduction":
        return self

    def transform(self, _: object) -> np.ndarray:
        return self._reduced


def bertopic_rows(workspace: Path, n_topics: int) -> list[Row]:
    """Its default UMAP and HDBSCAN, reduced to K with outliers reassigned; and k-means in HDBSCAN's place."""
    from bertopic import BERTopic
    from sklearn.cluster import KMeans
    from umap import UMAP

    (folder,) = (workspace / "embeddings").iterdir()
    articles = labelled(workspace).merge(pd.read_parquet(folder), on="id")
    embedding_seconds = json.loads((folder / "_manifest.json").read_text())["facts"]["core_seconds"]
    texts, vectors = articles["text"].tolist(), np.stack(articles["vector"])
    umap = partial(UMAP, n_neighbors=15, n_components=5, min_dist=0.0, metric="cosine", low_memory=False)
    # Its compiling is left out. It finds the neighbours of more than 4,096 texts in another way.
    umap(random_state=0, n_epochs=11).fit(vectors[:4100])
    rows = []
    for seed in SEEDS:
        started = time.process_time()
        reduction = SharedReduction(np.nan_to_num(umap(random_state=seed).fit_transform(vectors)))
        shared_seconds = embedding_seconds + time.process_time() - started
        for way, settings in (
            ("usual BERTopic", {"nr_topics": n_topics + 1}),
            ("tuned BERTopic", {"hdbscan_model": KMeans(n_topics, n_init=3, random_state=seed)}),
        ):
            started, model = time.process_time(), BERTopic(umap_model=reduction, **settings)
            topics, _ = model.fit_transform(texts, vectors)
            if -1 in topics:
                topics = model.reduce_outliers(texts, topics, strategy="embeddings", embeddings=vectors)
            seconds = shared_seconds + time.process_time() - started
            nmi = normalized_mutual_info_score(articles["label"], topics)
            rows.append({"way": way, "nmi": nmi, "core s": seconds})
    return rows


def peers(corpora: list[Path], work: Path) -> Iterator[pd.DataFrame]:
    rows = []
    for corpus in corpora:
        name, n_topics = corpus.stem, pd.read_parquet(corpus)["label"].nunique()
        runs = {way: partial(own_rows, corpus, work / f"{name}-{way}", way, n_topics) for way in WAYS}
        runs["bertopic"] = partial(bertopic_rows, work / f"{name}-all", n_topics)
        for way, run in runs.items():
            rows += [row | {"corpus": name} for row in kept(work / f"{name}-{way}.json", run)]
    for measured in ("nmi", "npmi", "perplexity", "core s"):
        means = pd.DataFrame(rows).pivot_table(measured, "way", "corpus", sort=False)
        yield means.assign(mean=means.mean(axis=1)).rename_axis(measured)


def waits(corpora: list[Path], work: Path, n_topics: int) -> Iterator[pd.DataFrame]:
    rows = {}
    for corpus in corpora:
        for way in ("words", "default"):
            shutil.rmtree(workspace := work / f"wait-{corpus.stem}-{way}", ignore_errors=True)
            rows[corpus.stem, way] = train(corpus, workspace, "--topics", n_topics, *WAYS[way]) | scores(
                workspace
            )
    yield pd.DataFrame(rows).T


def scale(corpus: Path, work: Path, sizes: list[int]) -> Iterator[pd.DataFrame]:
    source, random, rows = pd.read_parquet(corpus).sort_values("label"), np.random.default_rng(0), {}
    words, labels = source["text"].str.split().tolist(), source["label"].to_numpy()
    for size in sizes:
        firsts = random.integers(len(words), size=size)
        seconds = random.integers(
            labels.searchsorted(labels[firsts]), labels.searchsorted(labels[firsts], "right")
        )
        texts = [
            " ".join(words[a][: len(words[a]) // 2] + words[b][len(words[b]) // 2 :])
            for a, b in zip(firsts, seconds, strict=True)
        ]
        pd.DataFrame({"text": texts, "label": labels[firsts]}).to_parquet(file := work / "scale.parquet")
        shutil.rmtree(workspace := work / "scale", ignore_errors=True)
        rows[size] = train(file, workspace, "--topics", len(set(labels)))
    yield pd.DataFrame(rows).T.rename_axis("texts")


def languages(corpus: Path, model: str, work: Path) -> Iterator[pd.DataFrame]:
    rows, n_topics = {}, pd.read_parquet(corpus)["label"].nunique()
    for seed in SEEDS:
        train(corpus, work / "languages", "--topics", n_topics, "--seed", seed, "--embeddings", model)
        articles = labelled(work / "languages")
        rows[seed] = {
            "one topic in every language": (articles.groupby("sentence")["top_topic"].nunique() == 1).mean(),
            "NMI with the language": normalized_mutual_info_score(
                articles["written_in"], articles["top_topic"]
            ),
            "NMI with the label": normalized_mutual_info_score(articles["label"], articles["top_topic"]),
        }
    yield pd.DataFrame(rows).T.rename_axis("seed")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=["peers", "waits", "scale", "languages"])
    parser.add_argument("inputs", nargs="+")
    parser.add_argument("--work", type=Path, default=Path("out/meaning"))
    parser.add_argument("--topics", type=int, default=20, help="for waits")
    parser.add_argument("--sizes", type=int, nargs="+", default=[250_000, 1_000_000], help="for scale")
    given = parser.parse_args()
    corpora, work = list(map(Path, given.inputs)), given.work
    work.mkdir(parents=True, exist_ok=True)
    # Compiles the kernels and downloads the embedder.
    train(corpora[0], work / "warm-up", "--sample", 100, "--topics", 3)
    tables = {
        "peers": peers(corpora, work),
        "waits": waits(corpora, work, given.topics),
        "scale": scale(corpora[0], work, given.sizes),
        "languages": languages(corpora[0], given.inputs[-1], work),
    }
    for table in tables[given.what]:
        print(table.round(3).to_string(), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
