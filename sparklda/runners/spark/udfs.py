"""A model as a column of a caller's own DataFrame."""

from functools import partial

import pandas as pd
import pyarrow as pa
from pyspark.sql import Column, SparkSession
from pyspark.sql.functions import concat_ws, lit
from pyspark.sql.pandas.functions import pandas_udf

from sparklda import schemas
from sparklda.embeddings.given import given_vectors
from sparklda.rows import Memory, Place
from sparklda.runners.spark import memory, shape
from sparklda.runners.spark.connect import shipped
from sparklda.runners.spark.frames import column, for_spark
from sparklda.text.text_model import TextModel

_FOUND = schemas.extended(schemas.MIXTURES.remove(0), topic_name=pa.string(), is_unlike_corpus=pa.bool_())


def declared_memory(spark: SparkSession) -> dict[Place, Memory]:
    """The limits of a task that the settings tell, since to define a column must start no job."""
    return {} if shape.is_local(spark) else memory.task_limits(partial(shape.setting, spark), None)


def mixture_of_text(
    spark: SparkSession,
    text_columns: list[str],
    model: TextModel,
    names: list[str],
    vector_column: str | None = None,
) -> Column:
    """A struct with the columns of a mixture, less its id, `topic_name` and `is_unlike_corpus`."""
    model = shipped(spark, model)

    @pandas_udf(for_spark(_FOUND))  # type: ignore[call-overload,untyped-decorator]
    def infer(texts: pd.Series, cells: pd.Series) -> pd.DataFrame:
        given = given_vectors(cells, "embedding_column", model.dimensions) if vector_column else None
        found = model.mixtures(texts.where(texts.notna(), ""), given).to_pandas()
        return found.assign(topic_name=[names[topic] if topic >= 0 else None for topic in found.top_topic])

    texts = concat_ws("\n\n", *(column(name).cast("string") for name in text_columns))
    return infer(texts, column(vector_column) if vector_column else lit(0))  # type: ignore[no-any-return]
