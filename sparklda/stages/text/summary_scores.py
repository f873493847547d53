"""summary_scores/: how well summaries stand for their articles."""

from operator import add
from typing import Any

import numpy as np
import pyarrow as pa

from sparklda import schemas
from sparklda.files.folder import Folder
from sparklda.lda.documents import Documents
from sparklda.lda.metrics.summary_quality import summary_divergences
from sparklda.rows import Rows
from sparklda.store.manifest import Manifest
from sparklda.store.split import training_corpus
from sparklda.store.workspace import Stage, Workspace
from sparklda.training.sketch_input import with_summaries


def ensure_summary_scores(workspace: Workspace, corpus: Manifest, summaries: Manifest) -> Manifest:
    def build(staged: Folder) -> dict[str, Any]:
        training = training_corpus(workspace)
        chosen = workspace.read(summaries.name, schemas.SUMMARIES, ["id", "positions"])
        scores = summary_scores(with_summaries(training, chosen))
        staged.write_small(pa.Table.from_pylist([scores], schemas.SUMMARY_SCORES), schemas.SUMMARY_SCORES)
        share = scores["tokens"] / corpus.facts["train_tokens"]
        return scores | {"token_share": share, "summarize_core_seconds": summaries.facts["core_seconds"]}

    name = summaries.name.replace("summaries/", "summary_scores/")
    return workspace.ensure(
        Stage(name, "scoring summaries", 1, summaries.settings, [corpus, summaries]), build
    )


def summary_scores(articles: Rows) -> dict[str, Any]:
    """From articles with `word_ids`, `sentence_lengths` and their summaries' `positions`."""

    def sums_and_counts(batch: pa.RecordBatch) -> np.ndarray:
        scores = summary_divergences(*map(Documents.from_arrow, batch.columns))
        return np.array([np.nansum(scores, axis=1), np.isfinite(scores).sum(axis=1)])

    totals = articles.select("word_ids", "sentence_lengths", "positions").reduce(sums_and_counts, add)
    sums, counts = np.zeros((2, 3)).tolist() if totals is None else totals.tolist()
    means = [total / count if count else None for total, count in zip(sums, counts, strict=True)]
    return {"tokens": int(sums[0]), "js_words_bits": means[1], "js_pairs_bits": means[2]}
