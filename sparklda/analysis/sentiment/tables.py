"""sentiment/: each article's tone. Beside a model, each topic's mean tone."""

from functools import partial
from operator import add

import numpy as np
import pyarrow as pa

from sparklda import schemas
from sparklda.analysis.sentiment.scorers import Scorer, load_scorer, tones
from sparklda.config.sentiment import LEXICON, SentimentConfig
from sparklda.files.folder import Folder
from sparklda.progress import log
from sparklda.rows import Columns, Rows
from sparklda.stages.mixtures import own_mixtures
from sparklda.store.best_articles import shares_of
from sparklda.store.manifest import Manifest
from sparklda.store.models import PublishedModel
from sparklda.store.snapshots import by_article
from sparklda.store.text_rules import stored_language
from sparklda.store.workspace import Stage, Workspace
from sparklda.text.languages import Language

SENTIMENT = "sentiment"


def ensure_sentiment(
    workspace: Workspace, articles: Manifest, config: SentimentConfig, earlier: Workspace | None = None
) -> None:
    """A series that has scored its articles goes on doing so, and scores only those that changed."""
    last = earlier.manifest(SENTIMENT) if earlier else None
    if not (config.is_wanted or last):
        return
    model = config.sentiment_model or (last.settings["model"] if last else None)
    stage = Stage(SENTIMENT, "scoring tone", 1, {"model": model}, [articles])
    if workspace.finished(stage):
        return
    language = stored_language(articles.facts)
    score = partial(_scored, language, load_scorer(model, language.code), model in (None, LEXICON))
    if language.others and model in (None, LEXICON):
        log.warning("only the English texts get a tone; --sentiment-model takes a classifier that knows more")

    def build(staged: Folder) -> None:
        texts = workspace.read("articles", schemas.ARTICLES, ["id", "text"])
        scored = by_article(
            texts,
            lambda rows: rows.map(score, schemas.SENTIMENT, in_python=model == LEXICON),
            stage,
            workspace,
            earlier,
        )
        scored.write(staged, schemas.SENTIMENT)

    workspace.ensure(stage, build)


def _scored(language: Language, scorer: Scorer, only_english: bool, articles: pa.RecordBatch) -> Columns:
    """An article in a language that the scorer does not know has no row."""
    if only_english:
        articles = articles.filter(
            np.array([each.code == "en" for each in language.of_texts(articles["text"].to_pylist())])
        )
    scores = tones(articles["text"].to_pylist(), language, scorer)
    return {"id": articles["id"], SENTIMENT: scores.astype(np.float32)}


def read_sentiment(workspace: Workspace) -> Rows | None:
    """`id` and `sentiment`, if the articles were scored."""
    stored = workspace.require(SENTIMENT) if (workspace / SENTIMENT).exists() else None
    return workspace.read(SENTIMENT, schemas.SENTIMENT) if stored and workspace.is_current(stored) else None


def ensure_topic_sentiment(workspace: Workspace, model: PublishedModel) -> None:
    """An article counts for each topic by its share of it."""
    if (scores := read_sentiment(workspace)) is None:
        return

    def sums(batch: pa.RecordBatch) -> np.ndarray:
        shares = shares_of(batch).astype(np.float64)
        return np.array([batch[SENTIMENT].to_numpy() @ shares, shares.sum(axis=0)])

    def build(staged: Folder) -> dict[str, str | None]:
        mixtures = own_mixtures(workspace, model).where("status", "ok").select("id", "mixture")
        found = mixtures.join(scores, "id", "inner").reduce(sums, add)
        totals, weights = np.zeros((2, model.manifest.settings["topics"])) if found is None else found
        means = pa.array(totals / np.maximum(weights, 1e-12), mask=weights == 0)
        staged.write_small(pa.table({"topic": range(len(means)), SENTIMENT: means}), schemas.TOPIC_SENTIMENT)
        return {"model": scored.settings["model"]}

    inputs = [model.manifest, scored := workspace.require(SENTIMENT)]
    workspace.ensure(Stage(f"{model.manifest.name}/{SENTIMENT}", "averaging tone", 1, {}, inputs), build)
