"""The tokens that a sketch is trained on: those of the summaries, or of a sample of them."""

from operator import add

import numpy as np
import pyarrow as pa

from sparklda import schemas
from sparklda.lda.documents import Documents, offsets_of, ranges
from sparklda.rows import Columns, Rows, as_batch, columns_of
from sparklda.store.draws import BUCKETS, buckets, is_drawn
from sparklda.training.plan import CorpusSize, Plan

_ARTICLES = schemas.extended(
    schemas.only(schemas.CORPUS, "id", "word_ids", "sentence_lengths"), positions=pa.list_(pa.int32())
)
SUMMARY_TEXTS = schemas.extended(schemas.only(schemas.CORPUS, "id", "word_ids"), full_length=pa.int32())


def with_summaries(training: Rows, summaries: Rows | None) -> Rows:
    """Add `positions`, the sentences to sketch. Without summaries, the whole article is one sentence."""
    if summaries is None:
        return training.select("id", "word_ids").map(_as_one_sentence, _ARTICLES)
    return training.select("id", "word_ids", "sentence_lengths").join(summaries, "id", "inner")


def _as_one_sentence(batch: pa.RecordBatch) -> Columns:
    lengths, offsets = batch["word_ids"].value_lengths().to_numpy(), np.arange(len(batch) + 1)
    whole = {"sentence_lengths": lengths, "positions": np.zeros_like(lengths)}
    return columns_of(batch) | {name: Documents(values, offsets).to_arrow() for name, values in whole.items()}


def sketch_share(articles: Rows, plan: Plan, size: CorpusSize) -> float:
    """The share of articles, in the order drawn, whose summaries come nearest to the plan's budget."""
    share = min((plan.sketch_budget_documents or size.documents) / size.documents, 1.0)
    if plan.sketch_budget_tokens is None or plan.sketch_budget_tokens >= size.tokens:
        return share

    def tokens_by_bucket(batch: pa.RecordBatch) -> np.ndarray:
        lengths, positions = (Documents.from_arrow(batch[name]) for name in ("sentence_lengths", "positions"))
        sizes = lengths.word_ids[lengths.offsets[positions.owners] + positions.word_ids]
        return np.bincount(buckets(batch["id"], plan.seed)[positions.owners], sizes, BUCKETS)

    by_bucket = articles.select("id", "sentence_lengths", "positions").reduce(tokens_by_bucket, add)
    if by_bucket is None or (reached := by_bucket.cumsum())[-1] <= plan.sketch_budget_tokens:
        return share
    misses = np.where(reached > 0, np.abs(reached - plan.sketch_budget_tokens), np.inf)
    return min(share, (int(misses.argmin()) + 1) / BUCKETS)


def sample_summaries(articles: Rows, share: float, seed: int) -> Rows:
    """Empty the summaries of all but a share of the articles."""

    def sample(batch: pa.RecordBatch) -> Columns:
        positions = Documents.from_arrow(batch["positions"])
        kept = positions.keep_tokens(is_drawn(batch["id"], share, seed)[positions.owners])
        return columns_of(batch) | {"positions": kept.to_arrow()}

    return articles.map(sample, articles.schema)


def drawn_texts(training: Rows, summaries: Rows | None, share: float, seed: int) -> Rows:
    """SUMMARY_TEXTS, of the articles that keep a summary in `sample_summaries`."""

    def drawn(rows: Rows) -> Rows:
        return rows.filter(lambda batch: is_drawn(batch["id"], share, seed))

    return with_summaries(drawn(training), summaries and drawn(summaries)).map(summaries_of, SUMMARY_TEXTS)


def summaries_of(articles: pa.Table | pa.RecordBatch) -> pa.RecordBatch:
    """`id`, the summary's `word_ids` and the article's `full_length`, for summaries with a known word."""
    full, lengths, positions = (
        Documents.from_arrow(articles[name]) for name in ("word_ids", "sentence_lengths", "positions")
    )
    chosen = lengths.offsets[positions.owners] + positions.word_ids
    starts, sizes = offsets_of(lengths.word_ids)[chosen], lengths.word_ids[chosen]
    summaries = Documents(full.word_ids[ranges(starts, sizes)], offsets_of(sizes)[positions.offsets])
    rows = {"id": articles["id"], "word_ids": summaries.to_arrow(), "full_length": full.lengths}
    return as_batch(rows, SUMMARY_TEXTS).filter(summaries.lengths > 0)
