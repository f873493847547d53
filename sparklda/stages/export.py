"""The user's own table back, with each row's topic."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparklda import schemas
from sparklda.rows import Columns, Rows, columns_of
from sparklda.sources.records import MADE_ID_DIGITS, POSITION, Reason
from sparklda.sources.tables.columns import folded, free_name
from sparklda.sources.tables.prose import with_cells
from sparklda.store.best_articles import shares_of
from sparklda.store.models import Topic

_SKIPPED, _TOPIC, _SHARE, _ORDER = (
    f"sparklda_{name}_of_row" for name in ("reason", "topic", "share", "order")
)
_TOPICS = pa.schema({"id": pa.string(), _TOPIC: pa.int32(), _SHARE: pa.float32()})
_ADDED = {
    "top_topic": pa.int32(),
    "topic_words": pa.string(),
    "topic_share": pa.float32(),
    "status": pa.string(),
    "topic_name": pa.string(),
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
    keep_order: bool = False,
) -> Rows:
    """By id, or in the input's order. `facts` are those of articles/. A repeated row has its twin's topic.

    `shares` has, for each further column, the topics whose shares it adds up.
    """
    of_shares = [f"{_SHARE}_{number}" for number in range(len(shares))]
    found = pa.schema([*_TOPICS, *((name, pa.float32()) for name in of_shares)])
    summed = dict(zip(of_shares, map(list, shares.values()), strict=True))
    joined = records.join(
        mixtures.where("status", "ok").map(partial(_top_topics, summed), found), "id", "left"
    )
    order = partial(_with_order, keep_order)
    ordered = joined.map(order, schemas.extended(joined.schema, **{_ORDER: pa.string()})).sort(_ORDER)

    sources = users_columns(records.schema, facts["columns"])
    id_type = next((kind for kind, name in schemas.ID_TYPES.items() if name == facts["id_type"]), pa.string())
    kinds = dict(zip(records.schema.names, records.schema.types, strict=True)) | {"id": id_type}
    own = {name: kinds.get(source, pa.string()) for name, source in sources.items()}
    added: dict[str, pa.DataType] = {}
    for name, kind in (_ADDED | dict.fromkeys(shares, pa.float32())).items():
        added[free_name(name, [*own, *added])] = kind
    words = pa.array([" ".join(topic.words) for topic in topics], pa.string())
    names = pa.array([topic.name for topic in topics], pa.string())

    def as_users(batch: pa.RecordBatch) -> Columns:
        stored = columns_of(batch) | {"id": _typed_ids(batch["id"], id_type)}
        is_scored = pc.equal(batch[_SKIPPED], Reason.DUPLICATE.value).fill_null(True)
        topic, share, *more = (
            pc.if_else(is_scored, batch[name], None) for name in (_TOPIC, _SHARE, *of_shares)
        )
        status = pc.coalesce(batch[_SKIPPED], pc.if_else(topic.is_null(), "empty", "ok"))
        columns = {name: stored.get(source, pa.nulls(len(batch))) for name, source in sources.items()}
        values = (topic, words.take(topic), share, status, names.take(topic), *more)
        return columns | dict(zip(added, values, strict=True))

    return ordered.map(as_users, pa.schema(own | added))


def users_columns(stored: pa.Schema, names: Mapping[str, str]) -> dict[str, str]:
    """The stored column behind each of the user's. `names` has what they call each; a dump has none."""
    names = names or {name: name for name in stored.names if name not in (_SKIPPED, POSITION)}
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


def _with_order(keep_order: bool, batch: pa.RecordBatch) -> Columns:
    """Shorter ids come first, so that numbers are in their own order. A record without a place comes last."""
    length = pc.ascii_lpad(pc.utf8_length(batch["id"]).cast(pa.string()), 9, "0")
    place = pc.ascii_lpad(batch[POSITION].cast(pa.string()), 19, "0").fill_null("~") if keep_order else ""
    order = pc.binary_join_element_wise(place, length, batch["id"], batch[_SKIPPED].fill_null(""), "")
    return columns_of(batch) | {_ORDER: order}


def _typed_ids(ids: pa.Array, kind: pa.DataType) -> pa.Array:
    """A record that came without an id was given one, which is no number."""
    if kind == pa.string():
        return ids
    is_made = pc.match_substring_regex(ids, rf"^[0-9a-f]{{{MADE_ID_DIGITS}}}(-\d+)?$")
    if kind == pa.int64():
        is_made = pc.and_not(is_made, pc.ascii_is_decimal(ids))
    return pc.if_else(is_made, None, ids).cast(kind)
