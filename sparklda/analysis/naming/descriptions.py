"""The tables that describe a model's topics, all made from one sample of its documents.

descriptions/ has each topic's automatic name and how real it is, and subjects/ its subject. The summaries
are passages of documents, so they lie outside the model's folder.
"""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial

import pyarrow as pa
from threadpoolctl import threadpool_limits

from sparklda import schemas
from sparklda.analysis.naming import quality
from sparklda.analysis.naming.automatic import GENERAL_WORDS, Name
from sparklda.analysis.naming.lexicon import Lexicon
from sparklda.analysis.naming.namer import Namer
from sparklda.analysis.naming.sample import Sample
from sparklda.analysis.subjects import topic_tree
from sparklda.embeddings import UnavailableError, load_embedder
from sparklda.files.folder import Folder
from sparklda.stages.mixtures import own_mixtures
from sparklda.stages.scores import score_topics
from sparklda.stages.text.sentences import split_sentences
from sparklda.store.models import PublishedModel, StoredModel
from sparklda.store.passages import summaries_by_topic, summaries_name
from sparklda.store.workspace import Stage, Workspace

_TOP_WORDS = 10


def ensure_descriptions(workspace: Workspace, model: PublishedModel) -> None:
    """Names that an earlier release gave are kept, and only what it lacked is added."""
    describer, name = _Describer(workspace, model), model.manifest.name

    def build(make: Callable[[], pa.Table], staged: Folder) -> None:
        table = make()
        staged.write_small(table, table.schema)

    stage = Stage(f"{name}/descriptions", "naming topics", 2, {}, [model.manifest])
    named = workspace.ensure(stage, partial(build, describer.descriptions))
    topics = (model.folder / "descriptions").read_small(schemas.DESCRIPTIONS)
    stage = Stage(f"{name}/subjects", "grouping topics", 1, {}, [model.manifest, named])
    workspace.ensure(stage, partial(build, partial(describer.subjects, topics)))
    settings, articles = {"model": model.manifest.key}, workspace.require("articles")
    stage = Stage(summaries_name(model.manifest), "summarizing topics", 1, settings, [articles])
    workspace.ensure(stage, partial(build, describer.summaries))


def with_descriptions(workspace: Workspace, model: PublishedModel, stored: StoredModel) -> StoredModel:
    """What it lacks is made in memory."""
    describer, tables = _Describer(workspace, model), dict(stored.tables)
    if "descriptions" not in tables:
        tables["descriptions"] = describer.descriptions()
    if "subjects" not in tables:
        tables["subjects"] = describer.subjects(tables["descriptions"])
    summaries = summaries_by_topic(describer.summaries()) if stored.summaries is None else stored.summaries
    return replace(stored, tables=tables, summaries=summaries)


class _Describer:
    def __init__(self, workspace: Workspace, model: PublishedModel) -> None:
        self._workspace, self._model = workspace, model

    @cached_property
    def _namer(self) -> Namer:
        workspace, stored = self._workspace, self._model.stored
        mixtures = own_mixtures(workspace, self._model, keep=False, copies=False)
        # An input that was changed and then changed back leaves the model its articles, and no sentences.
        sentences = (
            workspace.read("sentences", schemas.SENTENCES)
            if (split := workspace.manifest("sentences")) and workspace.is_current(split)
            else split_sentences(workspace.read("articles", schemas.ARTICLES), stored.rules.language)
        )
        sample = Sample.draw(mixtures, sentences, len(stored.model.alpha), stored.rules)
        embedder = None
        # A refresh needs no embedder for its topics, and can do without one for their names.
        with suppress(UnavailableError):
            embedder = load_embedder(name) if (name := stored.manifest.facts.get("embedder")) else None
        return Namer(Lexicon(sample, stored), embedder)

    def descriptions(self) -> pa.Table:
        stored = self._model.stored
        top_words = [words[:_TOP_WORDS] for words in stored.tables["topics"]["top_words"].to_pylist()]
        names = self._namer.topic_names(stored.manifest.facts.get("earlier_names", ()))
        columns = {
            "topic": range(len(names)),
            "automatic_name": [name.text for name in names],
            "name_documents": [name.documents for name in names],
            "phrases": self._namer.phrases(),
            "npmi": self._npmi() or pa.nulls(len(names), pa.float64()),
            "exclusivity": quality.exclusivity(
                stored.model.probabilities, stored.model.top_words(_TOP_WORDS)
            ),
            "is_filler": self._namer.fillers,
            "twin": quality.twins(top_words),
        }
        return pa.table(columns, schemas.DESCRIPTIONS)

    def subjects(self, descriptions: pa.Table) -> pa.Table:
        """A subject of one topic has its name. Topics of general words are a subject apart."""
        stored, topics = self._model.stored, descriptions.to_pylist()
        # The products are small, and idle threads of BLAS would spin for longer than they take.
        with threadpool_limits(1, "blas"):
            families, _ = topic_tree.families(topic_tree.similarity(stored.model.probabilities))
        groups = [[topic for topic in family if not topics[topic]["is_filler"]] for family in families]
        names = {
            group[0]: Name(topics[group[0]]["automatic_name"], topics[group[0]]["name_documents"])
            for group in groups
            if len(group) == 1
        }
        groups = [group for group in groups if len(group) > 1]
        were = dict(enumerate(stored.manifest.facts.get("earlier_subjects", ())))
        earlier = [Counter(map(were.get, group)).most_common(1)[0][0] for group in groups]
        for group, name in zip(groups, self._namer.group_names(groups, earlier, names.values()), strict=True):
            names |= dict.fromkeys(group, name)
        rows = [(topic, *names.get(topic, (GENERAL_WORDS, None))) for topic in range(len(topics))]
        return pa.table(list(map(list, zip(*rows, strict=True))), schema=schemas.SUBJECTS)

    def summaries(self) -> pa.Table:
        # It brings in SciPy, which a command that finds the tables stored need not wait for.
        from sparklda.analysis.naming.summaries import summary_of

        rows = [
            {"topic": topic, "rank": rank, "id": pick.document, "position": pick.position, "text": pick.text}
            for topic in range(len(self._model.stored.model.alpha))
            for rank, pick in enumerate(summary_of(self._namer.lexicon, topic), 1)
        ]
        return pa.Table.from_pylist(rows, schemas.TOPIC_SUMMARIES)

    def _npmi(self) -> list[float] | None:
        workspace, model = self._workspace, self._model
        scores = workspace.manifest(f"{model.manifest.name}/scores")
        if scores and "topic_npmi" in scores.facts:
            return list(scores.facts["topic_npmi"])
        is_current = workspace.is_current(model.manifest, only=["corpus"])
        return score_topics(workspace, model.stored.model)[1] if is_current else None
