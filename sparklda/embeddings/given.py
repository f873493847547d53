"""Vectors that the user already has, in a column."""

from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparklda.embeddings.embedder import unit_rows
from sparklda.errors import InputError

if TYPE_CHECKING:
    import pandas as pd


def given_vectors(cells: "pa.Array | pd.Series", column: str, dimensions: int | None = None) -> np.ndarray:
    """Rows of length 1, and of zeros for empty cells. `dimensions` defaults to the longest."""
    try:
        lists = _as_lists(cells if isinstance(cells, pa.Array) else pa.array(cells)).cast(
            pa.list_(pa.float32())
        )
    except pa.ArrowException as error:
        raise InputError(f"the column {column!r} must hold lists of numbers, such as [0.1, -0.3]") from error
    lengths = lists.value_lengths().fill_null(0).to_numpy()
    dimensions = dimensions or int(lengths.max(initial=0))
    if odd := set(lengths.tolist()) - {0, dimensions}:
        raise InputError(
            f"the column {column!r} has a vector of {min(odd)} numbers, where {dimensions} are due"
        )
    numbers = lists.flatten().to_numpy(zero_copy_only=False)
    if not np.isfinite(numbers).all():
        raise InputError(f"the column {column!r} has a vector with a missing or infinite number")
    vectors = np.zeros((len(lists), dimensions), np.float32)
    vectors[lengths > 0] = numbers.reshape(np.count_nonzero(lengths), dimensions)
    return unit_rows(vectors)


def _as_lists(cells: pa.Array) -> pa.Array:
    if pa.types.is_struct(cells.type):  # A dense vector of pyspark.ml.
        return pc.struct_field(cells, "values")
    if not (pa.types.is_string(cells.type) or pa.types.is_large_string(cells.type)):
        return cells
    # As JSON, NumPy or PostgreSQL writes them into a CSV file.
    numbers = pc.utf8_trim_whitespace(pc.replace_substring_regex(cells, r"[\[\]{}(),;]", " "))
    return pc.utf8_split_whitespace(pc.if_else(pc.equal(numbers, ""), None, numbers))
