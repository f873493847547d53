"""One corpus in a new workspace: sparklda's runs on it, and the scoring of anyone's topics."""

from typing import Any

import numpy as np
import pandas as pd

from benchmarks.race.labels import label_scores
from benchmarks.race.report import Point
from benchmarks.race.stopwatch import Stopwatch
from benchmarks.race.task import BETA, Checkpoint, Seconds, Task
from sparklda.config import Config
from sparklda.lda.documents import Documents
from sparklda.lda.inference import Inference
from sparklda.lda.topic_model import TopicModel
from sparklda.pipeline.train import encode
from sparklda.stages.mixtures import ensure_mixtures
from sparklda.stages.model import ensure_model, model_stage
from sparklda.stages.scores import score_model
from sparklda.stages.text.sentences import ensure_sentences
from sparklda.stages.text.summaries import summaries_to_sketch
from sparklda.store.manifest import Manifest
from sparklda.store.workspace import Workspace
from sparklda.training.kernels import training_kernels


class Track:
    def __init__(self, workspace: Workspace, articles: Manifest, config: Config, label: str | None) -> None:
        self._workspace = workspace
        with Stopwatch() as self._splitting:
            self._sentences = ensure_sentences(workspace, articles)
        self._corpus = encode(workspace, self._sentences, config.corpus)
        training = self._read("corpus", ["split", "is_copy", "word_ids"]).query(
            "split == 'train' and not is_copy"
        )
        self.documents: list[np.ndarray] = list(training.word_ids)
        self.n_words: int = self._corpus.facts["words"]
        self._labels = self._read("articles", [label])[label][training.index] if label else None

    def _read(self, table: str, columns: list[str]) -> pd.DataFrame:
        return (
            pd.read_parquet((self._workspace / table).path, columns=["id", *columns])
            .set_index("id")
            .sort_index()
        )

    def run_ours(self, trainer: str, config: Config) -> Point:
        """The fuller time adds the splitting of sentences and words, and every document's mixture."""
        training_kernels(config.model)()
        summaries = summaries_to_sketch(self._workspace, self._sentences, config.summary)
        model = ensure_model(
            self._workspace, model_stage(self._corpus, summaries, config.model), config.model
        )
        with Stopwatch() as mixtures:
            ensure_mixtures(self._workspace, model)
        facts = model.manifest.facts
        seconds = Seconds(facts["summarize_seconds"], facts["summarize_core_seconds"]).plus(
            Seconds(facts["train_seconds"], facts["train_core_seconds"])
        )
        return Point(
            trainer=trainer,
            iterations=facts["iterations"],
            learns_priors=facts["learn_priors"],
            seconds=seconds,
            fuller_seconds=seconds.plus(self._splitting.seconds).plus(mixtures.seconds),
            **self._scored(model.stored.model),
        )

    def score_peer(self, peer: str, checkpoint: Checkpoint, task: Task) -> Point:
        # Averages are sums of draws, and gensim and MLlib count at their own scale.
        scale = np.float32(self._corpus.facts["train_tokens"] / checkpoint.counts.sum(dtype=float))
        priors = checkpoint.priors or (task.alpha, BETA)
        return Point(
            trainer=f"{peer}, averaged" if checkpoint.is_average else peer,
            iterations=checkpoint.iterations,
            learns_priors=task.learn_priors,
            seconds=checkpoint.seconds,
            **self._scored(
                TopicModel.from_counts(checkpoint.counts.toarray() * scale, *priors), checkpoint.mixtures
            ),
        )

    def _scored(self, model: TopicModel, own_mixtures: np.ndarray | None = None) -> dict[str, Any]:
        """A trainer with mixtures of its own gets the better label scores: theirs, or those inferred here."""
        with Stopwatch() as scoring:
            scores = score_model(self._workspace, model)
        found: dict[str, Any] = {name: scores[name] for name in ("perplexity", "npmi", "diversity")}
        if self._labels is not None:
            inferred = Inference(model).mixtures(Documents.from_lists(self.documents))
            both = (label_scores(each, self._labels) for each in (inferred, own_mixtures) if each is not None)
            found |= max(both, key=lambda each: each["nmi"])
        return found | {"top_words": model.top_words(10).tolist(), "scoring_seconds": scoring.seconds}
