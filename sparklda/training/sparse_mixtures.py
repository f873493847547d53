"""Mixtures of many topics as they are scanned: the share that most topics have, and the others' shares.

They are stored beside the whole `mixture`, which takes a reader of Parquet ten times as long.
"""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from sparklda import schemas
from sparklda.lda.documents import Documents, offsets_of
from sparklda.rows import Columns, columns_of
from sparklda.store.best_articles import shares_of

STORED = schemas.extended(
    schemas.MIXTURES,
    least_share=pa.float32(),
    held_topics=pa.list_(pa.int32()),
    held_shares=pa.list_(pa.float32()),
)
SCANNED = STORED.remove(STORED.get_field_index("mixture"))
_SHARES_A_BATCH = 2**21


def with_sparse(mixtures: pa.RecordBatch) -> Columns:
    shares = shares_of(mixtures)
    least = shares.min(axis=1)
    rows, topics = np.nonzero(shares > least[:, None])
    offsets = offsets_of(np.bincount(rows, minlength=len(shares)))
    held = {"held_topics": topics.astype(np.int32), "held_shares": shares[rows, topics]}
    lists = {name: Documents(values, offsets).to_arrow() for name, values in held.items()}
    return columns_of(mixtures) | {"least_share": least} | lists


def with_dense(n_topics: int, scanned: pa.RecordBatch) -> Iterator[Columns]:
    """The very numbers that were stored, for a few megabytes of rows at a time."""
    step = max(_SHARES_A_BATCH // n_topics, 1)
    for batch in (scanned[first : first + step] for first in range(0, len(scanned), step)):
        shares, held = (
            np.repeat(batch["least_share"].to_numpy(), n_topics),
            Documents.from_arrow(batch["held_topics"]),
        )
        shares[held.owners * n_topics + held.word_ids] = batch["held_shares"].flatten().to_numpy()
        yield columns_of(batch) | {"mixture": pa.FixedSizeListArray.from_arrays(shares, n_topics)}
