"""A trained model in Python. Only a Spark DataFrame, or a path that is not local, needs a JVM."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import asdict, replace
from numbers import Integral
from typing import TYPE_CHECKING, Any, Self, overload

import numpy as np
import pandas as pd

from sparklda.analysis.collection import Collection
from sparklda.analysis.naming.quality import suggested_stop_words
from sparklda.analysis.naming.renaming import renamed
from sparklda.analysis.search.ranking import find_documents
from sparklda.analysis.subjects.themes import Level
from sparklda.analysis.trends.conditions import Where
from sparklda.api.staging import is_spark_frame
from sparklda.api.text import as_text
from sparklda.config import InputConfig
from sparklda.config.loading import require_settings_of
from sparklda.embeddings.given import given_vectors
from sparklda.embeddings.stored import Meaning
from sparklda.errors import InputError
from sparklda.files.folder import Folder
from sparklda.lda import interchange
from sparklda.pipeline.described import read_described
from sparklda.report.notebook import topics_html
from sparklda.runners.session import Session, active_spark
from sparklda.sources.tables.columns import folded, free_name
from sparklda.stages.mixtures import names_of
from sparklda.store.models import StoredModel
from sparklda.store.privacy import is_private
from sparklda.training.memory import require_memory_to_infer

if TYPE_CHECKING:
    from pyspark.sql import Column, DataFrame

_ADDED = ("mixture", "top_topic", "tokens", "status", "topic_name", "is_unlike_corpus")
_FOUND = "sparklda_found"

TextColumns = str | list[str] | None


class Model:
    """Made by `fit` and `load_model`. It is held in memory. Only `trends` and `find` read its folder.

    After `fit(topics="auto")`, `topic_curve` has the numbers that were tried, and `attrs["why"]`.
    """

    def __init__(self, stored: StoredModel, folder: Folder, topic_curve: pd.DataFrame | None = None) -> None:
        self.topic_curve = topic_curve
        self._stored, self._home = stored, f"file:{folder.path}" if folder.is_local else folder.path
        self._was_private = is_private(folder)

    def __repr__(self) -> str:
        n_topics, n_words = self.probabilities.shape
        return (
            f"<sparklda.Model: {n_topics:,} topics of {n_words:,} words ({self._stored.rules.language.code})>"
        )

    def _repr_html_(self) -> str:
        return topics_html(self._stored.topics(10))

    @property
    def vocabulary(self) -> list[str]:
        """The words, by word id."""
        return self._stored.words

    @property
    def probabilities(self) -> np.ndarray:
        """Topics by words. Each row sums to 1."""
        view = self._stored.model.probabilities.view()
        view.flags.writeable = False
        return view

    @property
    def scores(self) -> dict[str, float | None]:
        """`perplexity`, `npmi` and the other measures, on the corpus that it was trained on."""
        return self._stored.scores

    @property
    def suggested_stop_words(self) -> list[str]:
        """Words that are among the top words of many topics, worst first."""
        return suggested_stop_words(self._stored)

    def topics(self, words: int = 10, *, relevance: float = 1.0, articles: int = 0) -> pd.DataFrame:
        """A row a topic: `name`, `subject`, `share`, `words`, `summary`, measures, and any `articles`.

        A `relevance` below 1 favours words that belong to the topic alone.
        """
        table = pd.DataFrame(map(asdict, self._stored.topics(words, articles, relevance)))
        return table if articles else table.drop(columns="articles")

    def rename(
        self,
        names: Mapping[Any, str | None] | None = None,
        *,
        hide: int | str | Iterable[int | str] = (),
        show: int | str | Iterable[int | str] = (),
        subjects: Mapping[Any, str | None] | None = None,
        move: Mapping[Any, str | None] | None = None,
        llm: str | None = None,
        llm_model: str | None = None,
    ) -> Self:
        """Topics go by number, name or uid. It changes this model, and `save` keeps the change.

        `subjects` gives subjects new names, and `move` gives topics other subjects. `llm` is the address of a
        server whose language model names the rest.
        """
        hidden, shown = (
            [each] if isinstance(each, int | Integral | str) else list(each) for each in (hide, show)
        )
        pairs, renames, moves = (
            [] if each is None else list(each.items()) for each in (names, subjects, move)
        )
        after = renamed(
            self._stored.names, self._stored.topics(1), pairs, hidden, shown, subjects=renames, moves=moves
        )
        self._stored = replace(self._stored, names=after)
        if llm is not None:
            self._name_by_llm(llm, llm_model)
        return self

    def _name_by_llm(self, url: str, llm_model: str | None) -> None:
        from sparklda.analysis.naming.by_llm import LlmNamer, with_changes
        from sparklda.analysis.naming.chat import Chat

        with Session(callers=active_spark()) as session:
            private = self._was_private or is_private(session.locate(self._home))
        namer = LlmNamer(self._stored, Chat(url, llm_model), private=private)
        try:
            namer.run()
        finally:
            self._stored = replace(self._stored, names=with_changes(self._stored.names, namer.changes))

    def trends(
        self,
        data: Any = None,
        *,
        by: str | None = None,
        of: str | None = None,
        every: str | None = None,
        unit: str | None = None,
        adjust: str | Sequence[str] | None = None,
        within: str | None = None,
        where: Where = None,
        level: Level = "topic",
        read_as: str | None = None,
        runner: str = "auto",
        **settings: Any,
    ) -> pd.DataFrame:
        """A row a theme, with the keys of `trends --json`.

        It is of the documents that the model was trained on, or of `data`, read with these input `settings`.
        """
        from sparklda.analysis.trends.answers import find_trends
        from sparklda.analysis.trends.planning.plan import Question

        question = Question(
            by=by, of=of, every=every, unit=unit, adjust=adjust, within=within, read_as=read_as
        )
        with self._documents(data, runner, settings) as collection:
            trends = find_trends(collection, question, where=where, level=level)
        table = pd.DataFrame(map(asdict, trends.themes))
        table.attrs = {name: value for name, value in vars(trends).items() if name != "themes"}
        return table

    def find(
        self,
        data: Any = None,
        *,
        topic: int | str | None = None,
        like: object = None,
        text: str | None = None,
        where: Where = None,
        level: Level = "topic",
        limit: int = 10,
        runner: str = "auto",
        **settings: Any,
    ) -> pd.DataFrame:
        """The documents most on a topic, like the one with an id, or like a text. `data` is as above."""
        with self._documents(data, runner, settings) as collection:
            found = find_documents(
                collection, topic=topic, like=like, text=text, where=where, level=level, limit=limit
            )
        return found.to_pandas()

    def _documents(
        self, data: Any, runner: str, settings: dict[str, Any]
    ) -> AbstractContextManager[Collection]:
        from sparklda.api.documents import callers_documents, own_documents

        require_settings_of([] if data is None else [InputConfig], settings)
        if data is None:
            return own_documents(self._stored, self._home, runner)
        if hasattr(data, "columns") and "text_column" not in settings:
            settings = settings | {"text_column": list(map(str, self._text_columns(data, None)))}
        return callers_documents(self._stored, data, runner, **settings)

    def infer(self, texts: str | Iterable[str | None]) -> pd.DataFrame:
        """A row a text: `mixture`, `top_topic`, `tokens`, `status`, `topic_name` and `is_unlike_corpus`.

        Keys are kept.
        """
        if isinstance(texts, pd.DataFrame) or is_spark_frame(texts):
            raise TypeError("infer takes texts; pass a DataFrame to transform")
        series = (
            texts
            if isinstance(texts, pd.Series)
            else pd.Series(
                texts if isinstance(texts, dict) else [texts] if isinstance(texts, str) else list(texts),
                dtype=object,
            )
        )
        return self._inferred(series)

    def _inferred(self, series: pd.Series, vectors: np.ndarray | None = None) -> pd.DataFrame:
        found = self._stored.text_model.mixtures(map(as_text, series), vectors)
        found = found.append_column("topic_name", names_of(found["top_topic"], self._stored.topic_names()))
        return found.select(_ADDED).to_pandas().set_axis(series.index)

    @overload
    def transform(self, data: "DataFrame", text_column: TextColumns = None) -> "DataFrame": ...

    @overload
    def transform(self, data: pd.DataFrame, text_column: TextColumns = None) -> pd.DataFrame: ...

    def transform(self, data: Any, text_column: TextColumns = None) -> Any:
        """The Spark or pandas DataFrame, with the columns of `infer` added.

        By default the text is in the column that it was in for training, or else in `text`.
        An added column whose name is taken gets the prefix `sparklda_`.
        """
        sources = self._text_columns(data, text_column)
        added = {free_name(name, map(str, data.columns)): name for name in _ADDED}
        if is_spark_frame(data):
            # Spark cannot tell `text` from `Text`, so the columns go by their places for a moment.
            places = [f"c{place}" for place in range(len(data.columns))]
            own = self._vector_column(data)
            texts = [places[data.columns.index(source)] for source in sources]
            mixture = self._found(data, *texts, vector_column=own and places[data.columns.index(own)])
            found = data.toDF(*places).withColumn(_FOUND, mixture).toDF(*data.columns, _FOUND)
            return found.withColumns({name: found[_FOUND][field] for name, field in added.items()}).drop(
                _FOUND
            )
        vectors = None
        if (own := self._vector_column(data)) is not None:
            vectors = given_vectors(data[own], str(own), self._stored.text_model.dimensions)
        inferred = self._inferred(pd.Series(_joined(data, sources), dtype=object), vectors)
        return data.assign(**{name: inferred[field].to_numpy() for name, field in added.items()})

    def _vector_column(self, data: Any) -> Any:
        """The one that it was trained on, if there was one and the DataFrame has it."""
        meaning = Meaning.of(self._stored.manifest.settings)
        wanted = meaning and meaning.column and folded(meaning.column)
        return next((name for name in data.columns if folded(str(name)) == wanted), None)

    def _text_columns(self, data: Any, text_column: TextColumns) -> list[Any]:
        own = {folded(str(name)): name for name in data.columns}
        exact = {str(name): name for name in data.columns}
        named = text_column or self._stored.manifest.facts["text_column"] or "text"
        wanted = [named] if isinstance(named, str) else named
        for names in [wanted] if text_column else [wanted, ["text"]]:
            if all(folded(name) in own for name in names):
                return [exact.get(name, own[folded(name)]) for name in names]
        missing = next(name for name in wanted if folded(name) not in own)
        raise InputError(f"the DataFrame has no column {missing!r}, only: {', '.join(own)}; pass text_column")

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False, articles: bool = False) -> None:
        """Write a model folder, which every command takes. It holds no passage of any document.

        `overwrite` replaces only another model. `articles` keeps the ids and titles of the top articles.
        """
        with Session(callers=active_spark()) as session:
            self._stored.save(session.locate(path), overwrite=overwrite, articles=articles)

    def to_pyldavis(self) -> dict[str, Any]:
        """The arguments of `pyLDAvis.prepare`."""
        counts = self._stored.tables["vocabulary"]["count"].to_numpy()
        return interchange.to_pyldavis(self._stored.model, self.vocabulary, counts)

    def to_gensim(self) -> Any:
        """A gensim `LdaModel`. It needs gensim."""
        return interchange.to_gensim(self._stored.model, self.vocabulary)

    def _found(self, data: "DataFrame", *text_columns: str, vector_column: str | None = None) -> "Column":
        from sparklda.runners.spark.udfs import declared_memory, mixture_of_text

        require_memory_to_infer(declared_memory(data.sparkSession), *self.probabilities.shape)
        names = self._stored.topic_names().to_pylist()
        return mixture_of_text(
            data.sparkSession, list(text_columns), self._stored.text_model, names, vector_column
        )


def _joined(data: pd.DataFrame, sources: list[Any]) -> Any:
    """Several columns are the paragraphs of one text."""
    if len(sources) == 1:
        return data[sources[0]]
    return ["\n\n".join(str(cell) for cell in row if not pd.isna(cell)) for row in data[sources].values]


def load_model(path: str | os.PathLike[str]) -> Model:
    """From a folder such as DIR/models/default, or a copy of it."""
    with Session(callers=active_spark()) as session:
        folder = session.locate(path)
        return Model(read_described(folder), folder)
