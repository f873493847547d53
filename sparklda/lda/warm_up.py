"""Compile kernels, or load them, so that a model's time is not the compiler's."""

from typing import Any

import numpy as np

from sparklda.lda.documents import Documents
from sparklda.lda.finishing.passes import Finishing
from sparklda.lda.inference import Inference
from sparklda.lda.kernels import bitmaps
from sparklda.lda.metrics.divergence import divergence_sums
from sparklda.lda.sampling import dense_sweep
from sparklda.lda.sampling.sketching import sketch
from sparklda.lda.topic_model import TopicModel

_DOCUMENTS = Documents(np.array([0, 1], np.int32), np.array([0, 2]))


def compile_training(n_topics: int, sketches: int, will_finish: bool) -> None:
    """Only the kernels that such a model uses."""
    few = min(n_topics, dense_sweep.MOST_TOPICS + 1) if sketches > 1 else 2
    settings: dict[str, Any] = {"alpha": 1.0, "beta": 1.0, "seed": 0, "sweeps": 1}
    sketch(_DOCUMENTS, 2, few, will_finish=True, sketches=min(sketches, 2), **settings)
    bitmaps.split(np.ones(1, np.float32))
    if will_finish:
        finishing = Finishing(word_counts=np.ones(2), n_topics=n_topics, alpha=1.0, beta=1.0, passes=1)
        finishing.run(np.ones((2, n_topics), np.float32), _DOCUMENTS)


def compile_scoring() -> None:
    model = TopicModel.from_counts(np.ones((2, 2), np.float32), 1.0, 1.0)
    Inference(model).completion_nats(_DOCUMENTS, _DOCUMENTS)
    divergence_sums(model.probabilities)
