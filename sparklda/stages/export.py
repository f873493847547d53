"""The user's own table back, with each row's topic."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparklda import schemas
from sparklda.rows import Columns, Rows, columns_of
from sparklda.sources.records import GIVEN, INTERNAL, POSITION, Reason
from sparklda.sources.tables.columns import folded, free_name
from sparklda.sources.tables.given import GivenColumn, given_columns
from sparklda.sources.tables.prose import with_cells
from sparklda.store.best_articles import shares_of
from sparklda.store.models import Topic

_SKIPPED, _TOPIC, _SHARE, _ORDER = (
    f"sparklda_{name}_of_row" for name in ("reason", "topic", "share", "order")
)
_TOPICS = pa.schema({"id": pa.string(), _TOPIC: pa.int32(), _SHARE: pa.float32()})
_ADDED_PREFIX, _TONE, _MARK = "sparklda_added_", "sparklda_tone_of_row", "sparklda_mark_of_row"
_ADDED = {
    "top_topic": pa.int32(),
    "topic_words": pa.string(),
    "topic_share": pa.float32(),
    "status": pa.string(),
    "topic_name": pa.string(),
    "topic_subject": pa.string(),
    schemas.IS_UNLIKE: pa.bool_(),
}


def all_records(articles: Rows, skipped: Rows) -> Rows:
    """A row for each input record, with its text as it came."""
    schema = schemas.extended(articles.schema, **{_SKIPPED: pa.string()})

    def filled(given: Mapping[str, pa.Array]) -> Columns:
        return {field.name: given.get(field.name, pa.nulls(len(given["id"]), field.type)) for field in schema}

    def unpacked(batch: pa.RecordBatch) -> Columns:
        has_record = "record" in batch.schema.names
        own = (
            pa.RecordBatch.from_struct_array(batch["record"]) if has_record else batch.select(["id", "title"])
        )
        return filled(columns_of(own) | {_SKIPPED: batch["reason"]})

    kept = articles.map(lambda batch: filled(columns_of(batch)), schema)
    return with_cells(kept.union(skipped.map(unpacked, schema)))


def with_topics(
    records: Rows,
    mixtures: Rows,
    topics: Sequence[Topic],
    facts: Mapping[str, Any],
    *,
    shares: Mapping[str, Sequence[int]],
    keep_order: bool = True,
    sentiment: Rows | None = None,
    marks: Rows | None = None,
) -> tuple[Rows, list[GivenColumn]]:
    """The rows, and the columns to write from them. A repeated row has its twin's topic.

    `facts` are those of articles/. `shares` has, for each further column, the topics whose shares it adds up.
    """
    of_shares = [f"{_SHARE}_{number}" for number in range(len(shares))]
    found = pa.schema([*_TOPICS, *((name, pa.float32()) for name in of_shares)])
    summed = dict(zip(of_shares, map(list, shares.values()), strict=True))
    joined = records.join(
        mixtures.where("status", "ok").map(partial(_top_topics, summed), found), "id", "left"
    )
    numbers = dict(zip(shares, of_shares, strict=True))
    if sentiment is not None:
        joined = joined.join(sentiment.select("id", **{_TONE: "sentiment"}), "id", "left")
        numbers = {"sentiment": _TONE} | numbers
    if marks is not None:
        # Few are marked, which keeps this join small.
        marked = marks.where(schemas.IS_UNLIKE, True).select("id", **{_MARK: schemas.IS_UNLIKE})
        joined = joined.join(marked, "id", "left")
    has_marks = marks is not None
    if keep_order:
        joined = joined.map(_with_order, schemas.extended(joined.schema, **{_ORDER: pa.string()})).sort(
            _ORDER
        )

    sources = users_columns(records.schema, facts["columns"])
    own = {field.name: field.type for field in records.schema if field.name in (*sources.values(), GIVEN)}
    own |= {source: pa.string() for source in sources.values() if source not in own}
    added: dict[str, pa.DataType] = {}
    for name, kind in (_ADDED | dict.fromkeys(numbers, pa.float32())).items():
        sources[name := free_name(name, sources)] = f"{_ADDED_PREFIX}{len(added)}"
        added[sources[name]] = kind
    words = pa.array([" ".join(topic.words) for topic in topics], pa.string())
    names = pa.array([topic.name for topic in topics], pa.string())
    subjects = pa.array([topic.subject for topic in topics], pa.string())

    def with_added(batch: pa.RecordBatch) -> Columns:
        is_scored = pc.equal(batch[_SKIPPED], Reason.DUPLICATE.value).fill_null(True)
        topic, share, *more = (
            pc.if_else(is_scored, batch[name], None) for name in (_TOPIC, _SHARE, *numbers.values())
        )
        status = pc.coalesce(batch[_SKIPPED], pc.if_else(topic.is_null(), "empty", "ok"))
        mark = pc.and_(is_scored, batch[_MARK].fill_null(False)) if has_marks else pa.nulls(len(batch))
        values = (
            topic,
            words.take(topic),
            share,
            status,
            names.take(topic),
            subjects.take(topic),
            mark,
            *more,
        )
        return (
            dict.fromkeys(own, pa.nulls(len(batch)))
            | columns_of(batch)
            | dict(zip(added, values, strict=True))
        )

    schema = pa.schema(own | added)
    return joined.map(with_added, schema), given_columns(schema, sources, facts)


def users_columns(stored: pa.Schema, names: Mapping[str, str]) -> dict[str, str]:
    """The stored column behind each of the user's. `names` has what they call each; a dump has none."""
    names = names or {name: name for name in stored.names if name not in (_SKIPPED, *INTERNAL)}
    sources = {} if "id" in names or "id" in map(folded, names.values()) else {"id": "id"}
    for name, users_name in names.items():
        # A chosen id column is also stored under its own name, in its own type.
        if name != "id" or list(names.values()).count(users_name) == 1:
            sources[users_name] = name
    return sources


def _top_topics(summed: Mapping[str, list[int]], mixtures: pa.RecordBatch) -> Columns:
    shares = shares_of(mixtures)
    sums = {name: shares[:, topics].sum(axis=1) for name, topics in summed.items()}
    return {"id": mixtures["id"], _TOPIC: mixtures["top_topic"], _SHARE: np.max(shares, axis=1)} | sums


def _with_order(batch: pa.RecordBatch) -> Columns:
    """Records without a place, as a dump's are, come last, by id. Shorter ids come first, as numbers do."""
    length = pc.ascii_lpad(pc.utf8_length(batch["id"]).cast(pa.string()), 9, "0")
    places = batch[POSITION] if POSITION in batch.schema.names else pa.nulls(len(batch))
    place = pc.ascii_lpad(places.cast(pa.string()), 19, "0").fill_null("~")
    order = pc.binary_join_element_wise(place, length, batch["id"], batch[_SKIPPED].fill_null(""), "")
    return columns_of(batch) | {_ORDER: order}
