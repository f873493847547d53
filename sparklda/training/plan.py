"""A model's settings with nothing left open, and the checks that come before training."""

from dataclasses import dataclass, replace

import numpy as np

from sparklda.config import ModelConfig
from sparklda.errors import ConfigError, InputError
from sparklda.lda.sampling.sweeps import sketch_count
from sparklda.lda.topic_model import Counts
from sparklda.progress import log
from sparklda.rows import Runner
from sparklda.training.memory import require_memory

# A sketch needs enough tokens for each topic and for each word, however large the corpus is.
_LEAST_SKETCH_TOKENS, _SKETCH_TOKENS_A_TOPIC, _SKETCH_TOKENS_A_WORD = 2_000_000, 25_000, 40
# Several sketches each draw their own text from this many times as much.
_POOL_FACTOR = 3
# On a cluster, the sketches of a larger corpus are worth a Spark job of their own.
_TOKENS_FOR_SKETCH_TASKS = 2_000_000
# What one task holds, to keep its Python worker under 2 GB.
_TASK_TOKENS, _TASK_DOCUMENTS, _TASK_DOCUMENT_BYTES = 20_000_000, 2_000_000, 2**29
# What one task can be forced to hold: Arrow counts the items of a list column in 32 bits.
_MOST_TASK_TOKENS = 10**9
# On a cluster, a pass over more tokens x topics is worth a Spark round.
_CLUSTER_TASK_WORK = 2 * 10**9
# The mean article of a corpus of short texts has fewer tokens.
_SHORT_TEXT_TOKENS = 50


@dataclass(frozen=True)
class Trained:
    """A model after some or all of its training. `task_seconds` is the CPU time of a task that did it all."""

    counts: Counts
    sketch_tokens: int = 0
    sketch_sampled: bool = False
    sketches: int = 0
    iterations: int = 0
    finish_passes: int = 0
    support: tuple[float | None, ...] = ()
    new_topics: tuple[int, ...] = ()
    task_seconds: float | None = None

    def with_table(self, word_topic: np.ndarray) -> "Trained":
        return replace(self, counts=self.counts._replace(word_topic=word_topic))


@dataclass(frozen=True, kw_only=True)
class CorpusSize:
    """Of the training articles. `word_counts` is by word id."""

    documents: int
    word_counts: np.ndarray

    @property
    def tokens(self) -> int:
        return int(self.word_counts.sum())


@dataclass(frozen=True, kw_only=True)
class Plan:
    """`iterations` may be None, since the default depends on the sketch's size."""

    engine: str
    n_topics: int
    n_words: int
    alpha: float
    beta: float
    learn_priors: bool
    seed: int
    threads: int
    sketches: int
    sketches_are_tasks: bool
    iterations: int | None
    finish_passes: int
    finish_in: str
    sketch_budget_tokens: int | None
    sketch_budget_documents: int | None

    def require_sketch_tokens(self, tokens: int) -> None:
        if tokens == 0:
            raise InputError("the summaries hold no word of the vocabulary; raise --rate or --sketch-tokens")


def make_plan(runner: Runner, config: ModelConfig, size: CorpusSize, *, is_alone: bool = True) -> Plan:
    """A model that trains beside others keeps to one thread."""
    n_words = len(size.word_counts)
    require_memory(runner, config, n_words)
    sketches, threads = sketch_count(config, size.tokens), runner.task_threads if is_alone else 1
    if sketches < (config.sketches or 1):
        log.warning("only Gibbs sketches that will be finished are combined, so there is one sketch")
    # One chain keeps a count for every document and topic.
    task_documents = _TASK_DOCUMENTS if sketches > 1 else _TASK_DOCUMENT_BYTES // (4 * max(config.topics, 16))
    fits_a_task = size.tokens <= _TASK_TOKENS and size.documents <= task_documents
    is_worth_rounds = not runner.is_one_machine and size.tokens * config.topics > _CLUSTER_TASK_WORK
    automatic = "task" if fits_a_task and not is_worth_rounds else "rounds"
    # Without finishing, a sample would be all that the model ever sees.
    samples_by_default = (
        config.engine == "gibbs" and config.finish_passes > 0 and config.sketch_tokens is None
    )
    budget = max(
        _LEAST_SKETCH_TOKENS, _SKETCH_TOKENS_A_TOPIC * config.topics, _SKETCH_TOKENS_A_WORD * n_words
    )
    budget = max(budget, min(_POOL_FACTOR * budget, _TASK_TOKENS)) if sketches > 1 else budget
    is_whole_sketch = config.engine == "gibbs" and not samples_by_default and config.sketch_tokens is None
    if size.tokens > _MOST_TASK_TOKENS and (is_whole_sketch or config.finish_in == "task"):
        raise ConfigError(
            f"{size.tokens:,} tokens are too many for one task; use --sketch-tokens and --finish-in rounds"
        )
    is_short = size.tokens < _SHORT_TEXT_TOKENS * size.documents
    learns_by_default = is_short and config.engine == "gibbs" and config.alpha is config.beta is None
    return Plan(
        engine=config.engine,
        n_topics=config.topics,
        n_words=n_words,
        alpha=config.alpha or config.alpha_sum / config.topics,
        beta=config.beta or 0.01,
        learn_priors=learns_by_default if config.learn_priors is None else config.learn_priors,
        threads=threads,
        seed=config.seed,
        sketches=sketches,
        sketches_are_tasks=is_alone
        and not runner.is_one_machine
        and sketches > threads
        and size.tokens > _TOKENS_FOR_SKETCH_TASKS,
        iterations=config.iterations,
        finish_passes=config.finish_passes,
        finish_in=automatic if config.finish_in == "auto" else config.finish_in,
        sketch_budget_tokens=budget if samples_by_default else config.sketch_tokens,
        sketch_budget_documents=task_documents if samples_by_default else None,
    )
