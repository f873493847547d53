"""What the rows of text files show of their columns. Surveys of batches merge into one of the whole input."""

from dataclasses import dataclass, field
from typing import NamedTuple

import pyarrow as pa

from sparklda.errors import InputError
from sparklda.sources.tables import csv_types, json_values

# Spreadsheets stop at 16,384.
MOST_COLUMNS = 20_000


class Column(NamedTuple):
    """`first_seen` orders the columns. CSV cells have the `forms` that fit them, and JSON values a `kind`."""

    first_seen: tuple[int, int]
    name: str
    users_name: str | None
    heading: str | None = None
    forms: frozenset[str] | None = None
    kind: pa.DataType = pa.null()

    def merged(self, other: "Column") -> "Column":
        forms = [each.forms for each in (self, other) if each.forms is not None]
        earlier = self if self.first_seen <= other.first_seen else other
        return earlier._replace(
            users_name=earlier.users_name or self.users_name or other.users_name,
            forms=frozenset.intersection(*forms) if forms else None,
            kind=json_values.merged(self.kind, other.kind),
        )

    @property
    def form(self) -> str | None:
        form = csv_types.narrowest(self.forms)
        # An id becomes text again, which only an integer survives unchanged.
        return None if self.name == "id" and form != "integer" else form

    @property
    def type(self) -> pa.DataType:
        return csv_types.FORMS[self.form].type if self.form else json_values.stored_type(self.kind)

    @property
    def given_type(self) -> pa.DataType:
        """Numbers with spaces around them are read as numbers, and given back as they were."""
        return pa.string() if self.form and csv_types.UNPADDED not in (self.forms or ()) else self.type


@dataclass
class Survey:
    """`columns` is by folded name. `miscut` has the paths of files of which a piece could not be read."""

    columns: dict[str, Column] = field(default_factory=dict)
    miscut: set[str] = field(default_factory=set)

    def merged(self, other: "Survey") -> "Survey":
        for key, column in other.columns.items():
            self.columns[key] = self.columns.get(key, column).merged(column)
        self.miscut |= other.miscut
        require_few_columns(len(self.columns))
        return self

    def in_order(self) -> dict[str, Column]:
        return dict(sorted(self.columns.items(), key=lambda item: item[1].first_seen))


def require_few_columns(count: int) -> None:
    if count > MOST_COLUMNS:
        raise InputError(
            f"the input has over {MOST_COLUMNS:,} different columns; nest or drop those it can spare"
        )
