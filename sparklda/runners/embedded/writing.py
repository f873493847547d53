"""One part of a table to Parquet."""

import os
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from sparklda.files.folder import Folder, parquet_options
from sparklda.rows import Batches, as_batch

# Statistics of long texts cost time, and no reader skips by them.
_OPTIONS = {"write_statistics": False, "store_schema": False}


def write_part(
    folder: Folder,
    schema: pa.Schema,
    summed: Sequence[str],
    split_by: str | None,
    number: int,
    batches: Batches,
    **options: Any,
) -> Counter[str]:
    """Returns the sums of the `summed` columns. `options` are Arrow's."""
    sums: Counter[str] = Counter()
    writers: dict[Folder, pq.ParquetWriter] = {}
    with ExitStack() as open_files:
        for batch in batches:
            sums.update({name: pc.sum(batch[name]).as_py() or 0 for name in summed})
            for target, rows in _by_folder(batch, folder, split_by).items():
                if target not in writers:
                    os.makedirs(target.path, exist_ok=True)
                    file = open_files.enter_context(
                        pa.OSFile(f"{target.path}/part-{number:05}.parquet", "wb")
                    )
                    writers[target] = open_files.enter_context(
                        pq.ParquetWriter(file, schema, **parquet_options(schema) | _OPTIONS | options)
                    )
                writers[target].write_batch(as_batch(rows, schema))
    return sums


def _by_folder(batch: pa.RecordBatch, folder: Folder, split_by: str | None) -> dict[Folder, pa.RecordBatch]:
    if split_by is None:
        return {folder: batch}
    values = batch[split_by].unique().to_pylist()
    return {
        folder / f"{split_by}={value}": batch.filter(pc.equal(batch[split_by], value))
        if values[1:]
        else batch
        for value in values
    }
