"""The documents of a page: every topic's top ones and a random sample with text, and the rest by title."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparklda.analysis.trends.axis import Axis
from sparklda.analysis.trends.columns import Column
from sparklda.report.details.top_entries import Cells, largest_cells
from sparklda.rows import Columns, Rows
from sparklda.store.draws import BUCKETS, buckets

_MOST_DRAWN, _MOST_LISTED = 20_000, 150_000
# In bytes. With less than the first, it is better to show fewer documents.
_SHORTEST_OPENING, _LONGEST_OPENING = 600, 60_000
_LONGEST_TITLE, _LONGEST_URL, _LONGEST_CELL = 200, 2000, 100
_TOPICS_WITH_TEXT, _TOPICS_WITH_TITLE, _LEAST_SHARE = 6, 3, 0.02
# About what the JSON around a document and one model's mixture take.
_ROW_BYTES, _TOPIC_BYTES = 2, 8

_FOUND = pa.schema(
    dict.fromkeys(["id", "title", "url"], pa.string())
    | {"text": pa.binary(), "text_bytes": pa.int64(), "draw": pa.float64(), "is_top": pa.bool_()}
)
_CELLS = pa.schema({"items": pa.int32(), "topics": pa.int32(), "shares": pa.float32()})


@dataclass(frozen=True)
class Sample:
    """`with_text` has the columns of _FOUND, and then the user's. `by_title` has other ids and titles."""

    with_text: pa.Table
    by_title: pa.Table
    own_columns: Sequence[str]
    n_articles: int

    def cells(self, column: str) -> pa.ChunkedArray:
        return self.with_text[_own(self.own_columns.index(column))]

    def ids(self) -> pa.Array:
        return pa.chunked_array([*self.with_text["id"].chunks, *self.by_title["id"].chunks]).combine_chunks()

    def fitted(self, text_room: int, title_room: int, n_models: int, shown: Sequence[str]) -> "Sample":
        """Cut down to about so many bytes of JSON for each of the two kinds. Only `shown` columns count."""
        rows, openings = self.with_text, pc.binary_length(self.with_text["text"]).to_numpy()
        labels = [rows["id"], rows["title"], rows["url"], *map(self.cells, shown)]
        overheads = _bytes(labels) + _ROW_BYTES + n_models * _TOPICS_WITH_TEXT * _TOPIC_BYTES
        needs = np.cumsum(overheads + np.minimum(openings, _SHORTEST_OPENING))
        n_kept = max(int(needs.searchsorted(text_room)), pc.sum(rows["is_top"]).as_py(), 1)
        limit = max(fair_limit(openings[:n_kept], text_room - overheads[:n_kept].sum()), _SHORTEST_OPENING)
        kept = rows[:n_kept].sort_by("id")
        kept = kept.set_column(_FOUND.names.index("text"), "text", pc.binary_slice(kept["text"], 0, limit))
        rest = pa.concat_tables([rows[n_kept:].select(["id", "title"]), self.by_title]).sort_by("id")
        rest_bytes = _bytes(rest.columns) + _ROW_BYTES + n_models * _TOPICS_WITH_TITLE * _TOPIC_BYTES
        # Some titles would only mislead a search, so it is all of them or none.
        lists_all = n_kept + len(rest) == self.n_articles and rest_bytes.sum() <= title_room
        return replace(self, with_text=kept, by_title=rest if lists_all else rest[:0])

    def as_json(self, shown: Mapping[str, Axis]) -> dict[str, Any]:
        rows = self.with_text
        held, whole = (
            each.to_numpy().astype(np.int64) for each in (pc.binary_length(rows["text"]), rows["text_bytes"])
        )
        return {
            "id": self.ids().to_pylist(),
            "title": rows["title"].fill_null("").to_pylist()
            + self.by_title["title"].fill_null("").to_pylist(),
            "url": rows["url"].fill_null("").to_pylist(),
            # A cut may fall within a letter.
            "text": [text.decode(errors="ignore") for text in rows["text"].to_pylist()],
            "percent_held": (100 * held // np.maximum(whole, 1)).tolist(),
            "columns": [self._column(name, axis) for name, axis in shown.items()],
        }

    def _column(self, name: str, axis: Axis) -> dict[str, Any]:
        """Of dates, also the `periods`, and each document's place among them. A group has one spelling."""
        cells = self.cells(name).combine_chunks()
        column = {"name": name, "values": cells.to_pylist()}
        if axis.kind == "time":
            column |= {"periods": axis.names, "places": axis.locate(cells)[0].tolist()}
        else:
            places = axis.locate(cells)[0]
            names = pa.array(axis.names, pa.string()).take(pa.array(places, mask=places < 0))
            column["values"] = pc.coalesce(names, cells).to_pylist()
        return column


def draw_sample(
    articles: Rows,
    n_articles: int,
    top_ids: pa.Array,
    own_columns: Sequence[str],
    zones: Mapping[str, str],
    text_room: int,
) -> Sample:
    """More than a page can hold, but a bounded amount: the top documents first, and then in random order."""
    drawn_share, lists_all = _MOST_DRAWN / n_articles, n_articles <= _MOST_LISTED
    n_drawn = min(n_articles, _MOST_DRAWN + len(top_ids))
    longest = int(np.clip(4 * text_room // n_drawn, 2 * _SHORTEST_OPENING, _LONGEST_OPENING))

    def found(batch: pa.RecordBatch) -> Columns:
        draw, is_top = buckets(batch["id"], 0) / BUCKETS, np.asarray(pc.is_in(batch["id"], top_ids))
        is_drawn = is_top | (draw < drawn_share)
        texts = batch["text"]
        long_ones = {
            "text": pc.binary_slice(texts.cast(pa.binary()), 0, longest),
            "url": pc.if_else(pc.less(pc.binary_length(batch["url"]), _LONGEST_URL), batch["url"], None),
        }
        for place, name in enumerate(own_columns):
            long_ones[_own(place)] = pc.utf8_slice_codeunits(
                Column((name,), zones.get(name)).texts(batch), 0, _LONGEST_CELL
            )
        columns = {name: pc.if_else(is_drawn, values, None) for name, values in long_ones.items()} | {
            "id": batch["id"],
            "title": pc.utf8_slice_codeunits(batch["title"], 0, _LONGEST_TITLE),
            "text_bytes": pc.binary_length(texts),
            "draw": draw,
            "is_top": is_top,
        }
        return pa.record_batch(columns).filter(is_drawn | lists_all)

    schema = pa.schema([*_FOUND, *((_own(place), pa.string()) for place in range(len(own_columns)))])
    rows = articles.select("id", "title", "text", "url", *own_columns).map(found, schema).collect()
    has_text = pc.is_valid(rows["text"])
    drawn = rows.filter(has_text).sort_by(
        [("is_top", "descending"), ("draw", "ascending"), ("id", "ascending")]
    )
    return Sample(drawn, rows.select(["id", "title"]).filter(pc.invert(has_text)), own_columns, n_articles)


def main_topics(mixtures: Rows, sample: Sample) -> dict[str, list[int]]:
    """Of each document of the sample, in its order."""
    ids, n_with_text = sample.ids(), len(sample.with_text)

    def cells(batch: pa.RecordBatch) -> Columns:
        places = pc.index_in(batch["id"], ids)
        is_wanted = pc.and_(pc.is_valid(places), pc.equal(batch["status"], "ok"))
        rows, wanted = places.filter(is_wanted).to_numpy(), batch["mixture"].filter(is_wanted)
        shares = wanted.flatten().to_numpy().reshape(len(rows), len(batch["mixture"][0]))
        most = np.where(rows < n_with_text, _TOPICS_WITH_TEXT, _TOPICS_WITH_TITLE)
        largest = largest_cells(shares, most, _LEAST_SHARE)
        return largest._replace(items=rows[largest.items])._asdict()

    found = mixtures.map(cells, _CELLS).collect()
    return Cells(*(column.to_numpy() for column in found.columns)).in_order().as_lists(len(ids))


def tones(scores: Rows, sample: Sample) -> list[float | None]:
    """Of the sample's documents with text, in its order."""
    ids = sample.with_text["id"].combine_chunks()
    found = scores.filter(lambda batch: pc.is_in(batch["id"], ids)).collect()
    return list(
        pc.round(found["sentiment"].cast(pa.float64()), 2).take(pc.index_in(ids, found["id"])).to_pylist()
    )


def fair_limit(lengths: np.ndarray, total: int) -> int:
    """The greatest length to which texts can be cut and stay within the total. Short ones stay whole."""
    rising = np.sort(lengths).astype(np.int64)
    limits = (total - (np.cumsum(rising) - rising)) // np.arange(len(rising), 0, -1)
    return int(min(limits.max(), rising[-1]))


def _own(place: int) -> str:
    """The user's own names could meet ours."""
    return f"own_{place}"


def _bytes(columns: Sequence[pa.ChunkedArray]) -> np.ndarray:
    """By row, with quotes and a comma for each cell."""
    return np.asarray(
        sum(pc.binary_length(column).fill_null(0).to_numpy() + 3 for column in columns), np.int64
    )
