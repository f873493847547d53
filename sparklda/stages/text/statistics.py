"""statistics/: the sizes of a corpus. Stop words and numbers count as words here, as in the paper."""

from typing import Any

import numpy as np
import pyarrow as pa

from sparklda import schemas
from sparklda.files.folder import Folder
from sparklda.rows import Columns, Merge, Rows
from sparklda.store.manifest import Manifest
from sparklda.store.workspace import Stage, Workspace
from sparklda.text.encoding import word_uses

_SUMS: dict[str, Merge] = {"words": "sum", "unique_words_summed": "sum"}
_BY_WORD = pa.schema({"word": pa.string(), **dict.fromkeys(_SUMS, pa.int64())})


def ensure_statistics(workspace: Workspace, sentences: Manifest) -> Manifest:
    def build(staged: Folder) -> dict[str, Any]:
        totals = word_totals(workspace.read("sentences", schemas.SENTENCES, ["words"]))
        staged.write_small(totals, totals.schema)
        return sentences.facts | dict(totals.to_pylist()[0])

    return workspace.ensure(Stage("statistics", "measuring the corpus", 1, {}, [sentences]), build)


def word_totals(sentences: Rows) -> pa.Table:
    """One row."""

    def by_word(batch: pa.RecordBatch) -> Columns:
        uses = word_uses(batch["words"])
        return {
            "word": uses["word"],
            "words": uses["count"],
            "unique_words_summed": np.ones(len(uses), np.int64),
        }

    words = sentences.map(by_word, _BY_WORD).aggregate(["word"], _SUMS)
    counted = words.with_counts(unique_words=lambda batch: np.ones(len(batch)))
    return counted.aggregate([], _SUMS | {"unique_words": "sum"}).collect()
