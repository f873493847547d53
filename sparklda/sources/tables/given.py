"""A user's cells as they were given, where the stored column does not tell.

Stored columns have only the types that Spark has, and ids are trimmed or made. So the manifest keeps the
user's own types, and the column GIVEN keeps each cell that they do not bring back. It holds the members
of a JSON object.
"""

import base64
import json
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparklda import schemas
from sparklda.sources.records import GIVEN, MADE_ID_DIGITS
from sparklda.sources.tables.columns import folded
from sparklda.sources.tables.csv_types import written
from sparklda.sources.tables.types import as_text, from_stored

# Before a column's name, for a cell that no text holds exactly. It is kept in Arrow's own format.
_IN_ARROW = "sparklda_arrow_"

# By stored column and row.
Recalled = Mapping[str, Mapping[int, str | None]]


def remembered(given: pa.Array, name: str, texts: pa.Array, is_wanted: pa.Array) -> pa.Array:
    """GIVEN, with the wanted ones of a column's cells. What was remembered earlier stands."""
    if not is_wanted.true_count:
        return given
    escaped = pc.replace_substring(pc.replace_substring(texts, "\\", "\\\\"), '"', '\\"')
    values = pc.binary_join_element_wise('"', escaped, '"', "").fill_null("null")
    members = pc.if_else(is_wanted, pc.binary_join_element_wise(json.dumps(folded(name)), values, ":"), None)
    return pc.coalesce(pc.binary_join_element_wise(members, given, ","), members, given)


def forgotten(batch: pa.RecordBatch, *names: str) -> pa.Array:
    """GIVEN, without the cells of these columns."""
    keys = {prefix + name for name in names for prefix in ("", _IN_ARROW)}
    rest: list[str | None] = []
    for members in batch[GIVEN].to_pylist():
        cells = {key: text for key, text in _parsed(members or "").items() if key not in keys}
        rest.append(json.dumps(cells, ensure_ascii=False)[1:-1] or None)
    return pa.array(rest, pa.string())


def _parsed(members: str) -> dict[str, str | None]:
    return dict(json.loads(f"{{{members}}}", strict=False))


def differ(first: pa.Array, second: pa.Array) -> pa.Array:
    return pc.coalesce(pc.not_equal(first, second), pc.xor(first.is_null(), second.is_null()))


def with_lost_cells(given: pa.Array, name: str, values: pa.Array, stored: pa.Array) -> pa.Array:
    """GIVEN, with those of a typed column's values that its stored form does not hold."""
    try:
        back = from_stored(stored, values.type)
        if pa.types.is_dictionary(values.type):
            back, values = back.dictionary_decode(), values.dictionary_decode()
        if back.equals(values):
            return given
        if pa.types.is_timestamp(values.type):
            in_utc = values.cast(pa.timestamp(values.type.unit, values.type.tz and "UTC"))
            return remembered(given, name, as_text(in_utc), differ(back, values))
    except pa.ArrowException:
        pass
    # A slice would bring all its column's bytes along.
    cells = [_encoded(pa.record_batch({"": values.take([row])})) for row in range(len(values))]
    return remembered(given, _IN_ARROW + name, pa.array(cells), values.is_valid())


def recalled(batch: pa.RecordBatch) -> Recalled:
    given = batch[GIVEN] if GIVEN in batch.schema.names else pa.nulls(0)
    found: dict[str, dict[int, str | None]] = defaultdict(dict)
    for row, members in zip(
        np.flatnonzero(given.is_valid()).tolist(), given.drop_null().to_pylist(), strict=True
    ):
        for name, text in _parsed(members).items():
            found[name][row] = text
    return found


def stored_types(types: Mapping[str, pa.Array]) -> str:
    """For a manifest, from an empty column of each type. An ordered one brings its categories."""
    return _encoded(pa.record_batch(dict(types)))


def given_types(facts: Mapping[str, Any]) -> dict[str, pa.DataType]:
    """The user's own type of each stored column, where the inputs agree on one."""
    return {name: sample.type for name, sample in _samples(facts).items()}


def _samples(facts: Mapping[str, Any]) -> dict[str, pa.Array]:
    if "types" not in facts:
        kinds = {name: kind for kind, name in schemas.ID_TYPES.items()}
        return {"id": pa.nulls(0, kinds[facts["id_type"]])}
    batch = _decoded(facts["types"])
    return dict(zip(batch.schema.names, batch.columns, strict=True))


def _encoded(batch: pa.RecordBatch) -> str:
    with pa.ipc.new_stream(sink := pa.BufferOutputStream(), batch.schema) as writer:
        writer.write_batch(batch)
    return base64.b64encode(sink.getvalue()).decode()


def _decoded(text: str) -> pa.RecordBatch:
    return pa.ipc.open_stream(base64.b64decode(text)).read_next_batch()


@dataclass(frozen=True)
class GivenColumn:
    """A column of an export, made from the stored column `source`.

    `heading` is what the user's header had, where `name` had to differ. `form` is how their CSV wrote it.
    """

    name: str
    source: str
    type: pa.DataType
    heading: str
    form: str | None = None
    categories: pa.Array | None = None
    has_own_type: bool = False

    def values(self, batch: pa.RecordBatch, cells: Recalled) -> pa.Array:
        stored, own = batch[self.source], cells.get(folded(self.source), {})
        if self.source == "id" and GIVEN not in batch.schema.names:
            stored = _without_made_ids(stored, self.type)
        if self.form and self.type != pa.string():
            own = dict.fromkeys(own if self.source == "id" else ())  # No id, or a line of the footer.
        has_finer_times = bool(own) and pa.types.is_timestamp(self.type) and not self.form
        if pa.string() in (stored.type, self.type) or has_finer_times:
            stored = _overlaid(written(stored, self.form), own)
        if self.has_own_type and (in_arrow := cells.get(folded(_IN_ARROW + self.source))):
            return pa.concat_arrays(
                [
                    _decoded(text)[0]
                    if (text := in_arrow.get(row))
                    else from_stored(stored.slice(row, 1), self.type)
                    for row in range(len(stored))
                ]
            )
        if self.categories is None:
            return from_stored(stored, self.type)
        stored = from_stored(stored, self.type.value_type)
        categories = pa.concat_arrays([self.categories, stored.drop_null()]).unique()
        places = pc.index_in(stored, categories).cast(self.type.index_type)
        return pa.DictionaryArray.from_arrays(places, categories, ordered=True)

    def texts(self, values: pa.Array, cells: Recalled) -> pa.Array:
        """Its `values`, as a CSV file has them."""
        texts = written(values, self.form)
        is_exact = pa.types.is_timestamp(self.type) and not self.form
        return texts if is_exact else _overlaid(texts, cells.get(folded(self.source), {}))


def given_columns(
    stored: pa.Schema, sources: Mapping[str, str], facts: Mapping[str, Any]
) -> list[GivenColumn]:
    """`sources` has the stored column behind each name, and `facts` are those of articles/."""
    samples, forms, headings = _samples(facts), facts.get("forms", {}), facts.get("headings", {})
    columns = []
    for name, source in sources.items():
        kind = samples[source].type if source in samples else stored.field(source).type
        categories = samples[source].dictionary if pa.types.is_dictionary(kind) and kind.ordered else None
        columns.append(
            GivenColumn(
                name, source, kind, headings.get(name, name), forms.get(source), categories, source in samples
            )
        )
    return columns


def _overlaid(texts: pa.Array, cells: Mapping[int, str | None]) -> pa.Array:
    if not cells:
        return texts
    is_given = np.zeros(len(texts), bool)
    is_given[list(cells)] = True
    return pc.replace_with_mask(texts, pa.array(is_given), pa.array(cells.values(), pa.string()))


def _without_made_ids(ids: pa.Array, kind: pa.DataType) -> pa.Array:
    """Before format 3, only its shape tells an id that was made for a record without one."""
    if kind == pa.string():
        return ids
    is_made = pc.match_substring_regex(ids, rf"^[0-9a-f]{{{MADE_ID_DIGITS}}}(-\d+)?$")
    if kind == pa.int64():
        is_made = pc.and_not(is_made, pc.ascii_is_decimal(ids))
    return pc.if_else(is_made, None, ids)
