"""How many sketches there are by default, and how long each engine runs."""

import numpy as np

from sparklda.config import ModelConfig

# More would raise agreement further, in proportionally more time.
_LEAST_SKETCHES = 8
# Those of a small corpus differ more and cost little, so there are enough to read this much between them.
_TOKENS_OF_ALL_SKETCHES, _MOST_SKETCHES = 1_000_000, 24
# A sketch counts as at least this large, since combining takes time in the square of all their topics.
_TOKENS_A_TOPIC = 200
# MALLET's default, for a model that is only Gibbs sampling.
PLAIN_SWEEPS = 1000

_COMBINED_SWEEPS = 20
# A token moves a large topic less, so sketches with this many tokens for each topic take longer to settle.
_LARGE_TOPIC_TOKENS, _LARGE_TOPIC_SWEEPS = 10_000, 30
# One chain matches MALLET's perplexity sooner than its coherence, which takes longer with more topics.
_SWEEPS_A_TOPIC, _SWEEPS_BY_TOPICS = 0.75, (100, 300)
# A small chain gets more sweeps: it has less evidence in each, and they cost little.
_DRAWS = 100_000_000


def sketch_count(config: ModelConfig, n_tokens: int = _TOKENS_OF_ALL_SKETCHES) -> int:
    """Only Gibbs sketches that will be finished are combined. `n_tokens` is of the training text."""
    if config.engine != "gibbs" or config.finish_passes == 0:
        return 1
    affordable = _TOKENS_OF_ALL_SKETCHES // max(n_tokens, _TOKENS_A_TOPIC * config.topics)
    return config.sketches or int(np.clip(affordable, _LEAST_SKETCHES, _MOST_SKETCHES))


def default_sweeps(
    n_tokens: int, n_topics: int, *, will_finish: bool, learn_priors: bool = False, sketches: int = 1
) -> int:
    """`n_tokens` is of one sketch's text."""
    if not will_finish:
        return PLAIN_SWEEPS
    if sketches > 1:
        return _LARGE_TOPIC_SWEEPS if n_tokens >= _LARGE_TOPIC_TOKENS * n_topics else _COMBINED_SWEEPS
    by_topics = int(np.clip(_SWEEPS_A_TOPIC * n_topics, *_SWEEPS_BY_TOPICS))
    return min(max(_DRAWS // n_tokens, by_topics * (2 if learn_priors else 1)), PLAIN_SWEEPS)


# MLlib's are here so that a study can estimate its cost without Spark.
DEFAULT_ITERATIONS = 50

_BATCH_DOCUMENTS = 512
_LEAST_BATCH_SHARE = 0.05


def batch_share(n_documents: int) -> float:
    """Of the documents, in each step of MLlib's online optimizer."""
    return min(max(_BATCH_DOCUMENTS / n_documents, _LEAST_BATCH_SHARE), 1.0)
