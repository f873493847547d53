"""From a caller's DataFrame or texts to input files in a workspace."""

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import pandas as pd
import pyarrow as pa

from sparklda.api.text import as_text
from sparklda.config import Config, InputConfig
from sparklda.errors import InputError
from sparklda.files.folder import Folder
from sparklda.runners.session import Session, active_spark
from sparklda.sources.formats import InputFile
from sparklda.sources.tables.columns import record_names
from sparklda.store.workspace import Workspace

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

# A DataFrame is this much larger in memory than as the Parquet that runners are chosen by.
_COMPRESSION = 2


class CallersData:
    """Making one checks the columns, and starts nothing."""

    def __init__(self, data: Any, config: Config) -> None:
        self._table: Any = data if is_spark_frame(data) else _as_arrow(data, config.input)
        self._config, self._is_in_memory = config, isinstance(self._table, pa.Table)
        if not self._is_in_memory and data.isStreaming:
            raise InputError(
                "this DataFrame is a stream, which has no end; train on a table of its rows so far, "
                "and label the stream with model.transform"
            )
        record_names(self._table.schema.names, config.input, "the DataFrame")

    def session(self, spark: "SparkSession | None" = None) -> Session:
        if not self._is_in_memory:
            return Session(self._config.run, self._table.sparkSession, "the data is a Spark DataFrame")
        return Session(
            self._config.run, spark or active_spark(), "a Spark session was given" if spark else ""
        )

    def workspace(self, session: Session, root: Folder) -> Workspace:
        size = self._table.nbytes // _COMPRESSION if self._is_in_memory else 0
        return session.workspace(root, engines=[self._config.model.engine], size=size)

    def files(self, session: Session, workspace: Workspace) -> list[InputFile]:
        staged = workspace.scratch()
        if self._is_in_memory:
            staged.write_small(self._table, self._table.schema)
        else:
            workspace.start_runner()
            with session.launcher.callers_settings():
                self._table.write.parquet(staged.uri)
        return session.discover([staged.uri], self._config.input)


def is_spark_frame(data: object) -> bool:
    """Told without importing PySpark."""
    return hasattr(type(data), "sparkSession")


def _as_arrow(data: Any, config: InputConfig) -> pa.Table:
    if isinstance(data, str | os.PathLike):
        raise TypeError("this takes a DataFrame or several texts; read a file with pandas or Spark first")
    if isinstance(data, Mapping):
        data = pd.DataFrame({"id": list(data), config.main_text: list(data.values())})
    frame = _as_frame(data, config.main_text).rename(columns=str)
    texts = frame[dict(record_names(list(frame.columns), config, "the DataFrame"))["text"]].dropna()
    if texts.empty:
        raise InputError("there are no texts; pass at least one")
    if texts.dtype == object:
        for text in {type(text): text for text in texts if not isinstance(text, bytes)}.values():
            as_text(text)  # Refuses lists of tokens.
    try:
        return pa.Table.from_pandas(frame, preserve_index=False)
    except (pa.ArrowException, UnicodeError):
        return pa.table({name: _as_column(values) for name, values in frame.items()})


def _as_frame(data: Any, text_column: str) -> pd.DataFrame:
    """Arrow's, Polars' and Hugging Face's tables can turn themselves into one."""
    data = data.to_pandas() if hasattr(data, "to_pandas") else data
    if isinstance(data, pd.DataFrame):
        return data
    items = list(data)
    if items and all(isinstance(item, Mapping) for item in items):
        return pd.DataFrame(items)
    return pd.DataFrame({text_column: pd.Series(items, dtype=object)})


def _as_column(values: pd.Series) -> pa.Array:
    """One that mixes types, or holds other objects, becomes text."""
    try:
        return pa.array(values)
    except (pa.ArrowException, UnicodeError):
        # Text cut in the middle of an emoji holds half a surrogate pair, which is not UTF-8.
        encoded = values.map(lambda value: str(value).encode(errors="replace"), na_action="ignore")
        return pa.array(encoded, pa.string(), from_pandas=True)
