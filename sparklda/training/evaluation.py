"""The evaluator. Every measure is a function of sums, which one aggregation adds up."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparklda import schemas
from sparklda.lda.documents import Documents
from sparklda.lda.inference import Inference
from sparklda.lda.metrics import measures
from sparklda.lda.metrics.divergence import divergence_sums, js_scores
from sparklda.lda.topic_model import TopicModel
from sparklda.rows import Columns, Rows
from sparklda.training.memory import require_memory_to_infer

_SUMS = pa.schema({"position": pa.int64(), "measure": pa.string(), "value": pa.float64()})
_BLOCK_WORDS = 2048


def measure_sums(corpus: Rows, model: TopicModel, word_counts: np.ndarray) -> Rows:
    """The result has about 55 rows a topic, whatever the corpus."""
    require_memory_to_infer(corpus.runner.memory(), *model.probabilities.shape)
    scorer = _Scorer(model, model.top_words(measures.TOP_WORDS), np.log(word_counts / word_counts.sum()))
    blocks = pa.table({"first_word": np.arange(0, len(word_counts), _BLOCK_WORDS)})
    by_words = corpus.runner.rows(blocks, spread=True).map(scorer.sum_words, _SUMS)
    return (
        corpus.map(scorer.sum_articles, _SUMS)
        .union(by_words)
        .aggregate(["position", "measure"], {"value": "sum"})
    )


@dataclass(frozen=True)
class _Scorer:
    model: TopicModel
    top_words: np.ndarray
    unigram_nats: np.ndarray

    @cached_property
    def _inferences(self) -> tuple[Inference, np.ndarray, Inference | None]:
        """Over all words; and which words the model saw, with inference over those if they are fewer."""
        is_seen, own_model = self.model.on_own_vocabulary()
        return Inference(self.model), is_seen, None if is_seen.all() else Inference(own_model)

    def sum_articles(self, batch: pa.RecordBatch) -> Columns:
        inference, is_seen, own_inference = self._inferences
        test = Documents.from_arrow(batch["word_ids"].filter(pc.equal(batch["split"], schemas.TEST)))
        completion = own = measures.completion_sums(test, inference, self.unigram_nats)
        if own_inference:
            own = measures.completion_sums(
                test.renumbered(is_seen), own_inference, self.unigram_nats[is_seen]
            )
        windows = measures.window_sums(Documents.from_arrow(batch["word_ids"]), self.top_words, len(is_seen))
        return _rows(completion=completion, own_completion=own, windows=windows)

    def sum_words(self, blocks: pa.RecordBatch) -> Columns:
        columns = (slice(first, first + _BLOCK_WORDS) for first in blocks["first_word"].to_pylist())
        return _rows(
            divergence=np.sum([divergence_sums(self.model.probabilities[:, each]) for each in columns], 0)
        )


def _rows(**sums: np.ndarray) -> Columns:
    return {
        "measure": pa.concat_arrays([pa.repeat(measure, len(each)) for measure, each in sums.items()]),
        "position": np.concatenate([np.arange(len(each)) for each in sums.values()]),
        "value": np.concatenate(list(sums.values())),
    }


def scores_from_sums(sums: pa.Table, model: TopicModel) -> dict[str, float | None]:
    """The perplexities are None when no held-out word could be scored."""
    ordered = sums.sort_by("position")
    values, measure = ordered["value"].to_numpy(), np.array(ordered["measure"].to_pylist())
    tokens, log_likelihood_nats, unigram_nats = values[measure == "completion"]
    own_tokens, own_nats, _ = values[measure == "own_completion"]
    top_words = model.top_words(measures.TOP_WORDS)
    js_paper, js_mean = js_scores(values[measure == "divergence"], len(top_words))
    return {
        "perplexity": math.exp(-log_likelihood_nats / tokens) if tokens else None,
        "perplexity_own_vocabulary": math.exp(-own_nats / own_tokens) if own_tokens else None,
        "unigram_perplexity": math.exp(-unigram_nats / tokens) if tokens else None,
        "npmi": measures.npmi(values[measure == "windows"], top_words.shape[1]),
        "diversity": measures.diversity(top_words),
        "js_paper": js_paper,
        "js_mean": js_mean,
    }


def npmi_by_topic(sums: pa.Table, model: TopicModel) -> list[float]:
    windows = sums.filter(pc.equal(sums["measure"], "windows")).sort_by("position")["value"].to_numpy()
    n_topics, n_words = model.probabilities.shape
    return [
        measures.npmi(np.append(windows[0], pairs), min(measures.TOP_WORDS, n_words))
        for pairs in windows[1:].reshape(n_topics, -1)
    ]
