"""Spark's own LDA as the sketch: the engine whose sketch is itself distributed.

MLlib's defaults make about one pass over the corpus. The settings here give usable topics.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pyarrow as pa
from pyspark import SparkContext
from pyspark.ml.clustering import LDA
from pyspark.ml.linalg import VectorUDT
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import StructType

from sparklda.errors import ConfigError
from sparklda.files.folder import Folder
from sparklda.lda.documents import Documents
from sparklda.lda.sampling.sweeps import batch_share
from sparklda.rows import Rows
from sparklda.runners.spark.connect import is_connect
from sparklda.runners.spark.rows import SparkRows


def fit_mllib(
    documents: Rows, n_words: int, estimator_of: Callable[[int], LDA], scratch: Folder
) -> tuple[np.ndarray, int]:
    """n_wk, and the tokens that it was fitted on. `documents` has `id` and `word_ids`; none is empty."""
    assert isinstance(documents, SparkRows)
    if is_connect(documents.runner.spark):
        raise ConfigError("MLlib's engines do not run through Spark Connect; use the engine gibbs")
    # MLlib's result depends on the order of the rows, so fix it.
    ordered = documents.frame.repartition(documents.runner.cores, "id").sortWithinPartitions("id")
    vectors = _as_vectors(ordered, n_words).cache()
    try:
        n_documents, tokens = vectors.agg(F.count("*"), F.sum("tokens")).collect()[0]
        if not tokens:
            return np.empty(0), 0
        estimator = estimator_of(n_documents)
        # EM cuts its lineage with checkpoints, and overflows the stack without a folder for them.
        with checkpoints_in(documents.runner.spark.sparkContext, scratch):
            matrix = estimator.fit(vectors).topicsMatrix().toArray()
    finally:
        vectors.unpersist()
    # EM gives expected counts. The online optimizer gives them with beta added, and at its own scale.
    is_online = estimator.getOptimizer() == "online"
    counts = np.maximum(matrix - (estimator.getTopicConcentration() if is_online else 0), 0)
    return np.ascontiguousarray(counts * (tokens / counts.sum()), np.float32), tokens


def estimator_for(engine: str, n_topics: int, alpha: float, beta: float, seed: int, n_documents: int) -> LDA:
    estimator = LDA(k=n_topics, seed=seed)
    if engine == "mllib-em":
        # EM finds the mode of the posterior, so it takes each prior plus one.
        return estimator.setParams(
            optimizer="em",
            docConcentration=[alpha + 1],
            topicConcentration=beta + 1,
            keepLastCheckpoint=False,
        )
    return estimator.setParams(
        optimizer="online",
        docConcentration=[alpha],
        topicConcentration=beta,
        optimizeDocConcentration=False,
        subsamplingRate=batch_share(n_documents),
        learningOffset=1.0,
    )


def _as_vectors(articles: DataFrame, n_words: int) -> DataFrame:
    """`features` and `tokens`."""

    def convert(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            documents = Documents.from_arrow(batch["word_ids"])
            bags = documents.bags(n_words)
            fields = {
                "type": np.zeros(len(documents), np.int8),  # sparse
                "size": np.full(len(documents), n_words, np.int32),
                "indices": pa.ListArray.from_arrays(bags.indptr, bags.indices),
                "values": pa.ListArray.from_arrays(bags.indptr, bags.data.astype(np.float64)),
            }
            features = pa.StructArray.from_arrays(list(fields.values()), list(fields))
            yield pa.record_batch({"features": features, "tokens": documents.lengths})

    schema = StructType().add("features", VectorUDT()).add("tokens", "long")
    return articles.mapInArrow(convert, schema)


@contextmanager
def checkpoints_in(context: SparkContext, folder: Folder) -> Iterator[None]:
    """The folder is the whole context's, so fits that overlap need one of these around them all."""
    if context.getCheckpointDir() is not None:
        yield
        return
    context.setCheckpointDir(folder.uri)
    try:
        yield
    finally:
        java_context: Any = context._jsc
        java_context.setCheckpointDir(None)
