"""The summarizer and the trainer as pyspark.ml stages. Saved Pipelines name this module."""

import inspect
from typing import Any, Self

import pandas as pd
from pyspark.ml import Estimator, Model, Transformer
from pyspark.ml.functions import array_to_vector
from pyspark.ml.param import Param, Params, TypeConverters
from pyspark.ml.param.shared import HasInputCol, HasOutputCol
from pyspark.ml.util import (
    DefaultParamsReadable,
    DefaultParamsReader,
    DefaultParamsWritable,
    DefaultParamsWriter,
)
from pyspark.sql import DataFrame
from pyspark.sql.pandas.functions import pandas_udf

from sparklda.api import fitting, model, text
from sparklda.config import SummaryConfig
from sparklda.runners.session import Session
from sparklda.runners.spark.connect import is_connect
from sparklda.runners.spark.frames import column
from sparklda.store.manifest import MARKER, read_versioned, write_versioned
from sparklda.text.languages import RULES_VERSION

__all__ = ["LDA", "LDAModel", "Summarizer"]

_FOUND, _LABELS = "sparklda_found", {"nameCol": "topic_name", "statusCol": "status"}


def _param(name: str, about: str, convert: Any = TypeConverters.toString) -> "Param[Any]":
    return Param(Params._dummy(), name, about, convert)


class _Writer(DefaultParamsWriter):
    instance: "_Stage"

    def _handleOverwrite(self, path: str) -> None:
        if not is_connect(self.sparkSession):
            return super()._handleOverwrite(path)
        from pyspark.ml.connect.readwrite import RemoteMLWriter

        return RemoteMLWriter.handleOverwrite(path, True)

    def saveImpl(self, path: str) -> None:
        super().saveImpl(path)
        with Session(callers=self.sparkSession) as session:
            write_versioned(session.locate(path) / MARKER, {"rules_version": self.instance._rules_version})
        if isinstance(self.instance, LDAModel):
            self.instance.model.save(f"{path}/model")


class _Reader(DefaultParamsReader[Any]):
    def load(self, path: str) -> Any:
        with Session(callers=self.sparkSession) as session:
            stored = read_versioned(session.locate(path) / MARKER)
        stage = super().load(path)
        stage._rules_version = (stored or {}).get("rules_version", 1)
        if isinstance(stage, LDAModel):
            stage.model = model.load_model(f"{path}/model")
        return stage


class _Stage(HasInputCol, HasOutputCol, DefaultParamsWritable, DefaultParamsReadable[Any]):
    # Of the text rules. A saved stage goes on reading text as it did.
    _rules_version = RULES_VERSION

    def _take(self, arguments: dict[str, Any]) -> None:
        """Each argument of the constructor is the param of that name."""
        names = inspect.signature(type(self)).parameters
        self._set(**{name: arguments[name] for name in names if arguments[name] is not None})

    def setParams(self, **params: Any) -> Self:
        return self._set(**params)

    def write(self) -> _Writer:
        return _Writer(self)

    @classmethod
    def read(cls) -> _Reader:
        return _Reader(cls)


class Summarizer(Transformer, _Stage):
    """Adds each text's summary, a sentence a line."""

    summarizer = _param("summarizer", "first, random, artex, auto or full")
    rate = _param("rate", "share of each text to keep", TypeConverters.toFloat)
    rateUnit = _param("rateUnit", "sentences or tokens")
    language = _param("language", "a code such as en, fr or es")
    seed = _param("seed", "seed of random summaries", TypeConverters.toInt)

    def __init__(
        self,
        *,
        inputCol: str = "text",
        outputCol: str = "summary",
        summarizer: str = "artex",
        rate: float = 0.3,
        rateUnit: str = "sentences",
        language: str = "en",
        seed: int = 0,
    ) -> None:
        super().__init__()
        self._take(locals())

    def _transform(self, dataset: DataFrame) -> DataFrame:
        settings = {name: self.getOrDefault(name) for name in ("summarizer", "rate", "seed")}
        config = SummaryConfig(rate_unit=self.getOrDefault(self.rateUnit), **settings)
        language = text.language_named(self.getOrDefault(self.language), version=self._rules_version)

        @pandas_udf("string")  # type: ignore[call-overload,untyped-decorator]
        def summarize(texts: pd.Series) -> pd.Series:
            return texts.map(
                lambda each: "\n".join(text.summary_sentences(each, language, config)), na_action="ignore"
            )

        return dataset.withColumn(self.getOutputCol(), summarize(column(self.getInputCol())))


class _Labelling(_Stage):
    nameCol = _param("nameCol", "a column to add, with the name of the text's top topic")
    statusCol = _param("statusCol", "a column to add: ok, or empty for a text with no known word")

    def _label_columns(self) -> dict[str, Any]:
        return {name: self.getOrDefault(name) if self.isSet(name) else None for name in _LABELS}


class LDAModel(Model, _Labelling):
    """Adds each text's mixture, as a vector. `model` is the sparklda.Model, with the topics."""

    model: model.Model

    def __init__(
        self,
        *,
        inputCol: str = "text",
        outputCol: str = "topicDistribution",
        nameCol: str | None = None,
        statusCol: str | None = None,
    ) -> None:
        super().__init__()
        self._take(locals())

    def _transform(self, dataset: DataFrame) -> DataFrame:
        found, labelled = (
            column(_FOUND),
            dataset.withColumn(
                _FOUND,
                self.model._found(
                    dataset, self.getInputCol(), vector_column=self.model._vector_column(dataset)
                ),
            ),
        )
        labels = {
            name: found[field]
            for name, field in zip(self._label_columns().values(), _LABELS.values(), strict=True)
            if name
        }
        return labelled.withColumns({self.getOutputCol(): array_to_vector(found["mixture"]), **labels}).drop(
            _FOUND
        )


class LDA(Estimator[LDAModel], _Labelling):
    """Trains on raw text, as `sparklda.fit` does."""

    k = _param("k", "number of topics", TypeConverters.toInt)
    seed = _param("seed", "seed of random summaries and of training", TypeConverters.toInt)
    out = _param("out", "a folder for the workspace, which a cluster needs")
    settings = _param("settings", "other settings of `sparklda train`, by name", dict)

    def __init__(
        self,
        *,
        inputCol: str = "text",
        outputCol: str = "topicDistribution",
        nameCol: str | None = None,
        statusCol: str | None = None,
        k: int = 50,
        seed: int = 0,
        out: str | None = None,
        settings: dict[str, Any] | None = None,
    ) -> None:
        super().__init__()
        self._setDefault(out="", settings={})
        self._take(locals())

    def _fit(self, dataset: DataFrame) -> LDAModel:
        own = {
            "text_column": self.getInputCol(),
            "topics": self.getOrDefault(self.k),
            "seed": self.getOrDefault(self.seed),
        }
        fitted = LDAModel(inputCol=self.getInputCol(), outputCol=self.getOutputCol(), **self._label_columns())
        fitted.model = fitting.fit(
            dataset, out=self.getOrDefault(self.out) or None, **own | self.getOrDefault(self.settings)
        )
        return fitted
