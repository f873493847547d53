"""The user's columns, carried beside a side's documents in case one of them is the unit."""

from collections.abc import Sequence

import pyarrow as pa

from sparklda.rows import Rows
from sparklda.sources.records import INTERNAL, POSITION, REASON

# So that their names cannot meet ours.
_PREFIX = "cell_"
_MOST_COLUMNS = 60


def with_cells(records: Rows, *kept: str, **renamed: str) -> Rows:
    """Those columns, the records' order, and the user's plain columns."""
    names = [
        field.name
        for field in records.schema
        if field.name not in (*kept, REASON, *INTERNAL)
        and not pa.types.is_nested(field.type)
        and field.type != pa.binary()
    ]
    order = [POSITION] if POSITION in records.schema.names else []
    return records.select(
        *kept, *order, **renamed, **{_PREFIX + name: name for name in names[:_MOST_COLUMNS]}
    )


def cell_columns(sides: Sequence[Rows]) -> dict[str, str]:
    """From the user's names to the rows'. The pieces of one text share their title."""
    own = {name for rows in sides for name in rows.schema.names if name.startswith(_PREFIX)}
    return {name.removeprefix(_PREFIX): name for name in ["title", *sorted(own)]}
