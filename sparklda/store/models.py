"""A model's folder. It holds all that inference needs and no passage of any document."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from posixpath import basename
from typing import Any, Self

import numpy as np
import pyarrow as pa

from sparklda import schemas
from sparklda.embeddings.stored import Meaning, NamedEmbedder, read_classifier
from sparklda.errors import ConfigError, InputError, SparkldaError
from sparklda.files.folder import Folder
from sparklda.lda.kernels.threads import side_by_side
from sparklda.lda.topic_model import TopicModel, top_word_ids
from sparklda.store import format_1, publishing
from sparklda.store.integrity import part_checksums, require_whole
from sparklda.store.manifest import Manifest, fingerprint, read_manifest, write_manifest
from sparklda.store.names import Naming, keeper_of, read_names, subjects_of, write_names
from sparklda.store.ownership import contents, write_inventory
from sparklda.store.passages import Summaries, openings_name, read_openings, read_summaries, summaries_name
from sparklda.store.text_rules import RULE_TABLES, term_rules, usage_of
from sparklda.text.terms import PHRASE_JOINER, TermRules
from sparklda.text.text_model import TextModel, TextReader
from sparklda.text.usage import Usage

STORED_TOP_WORDS, STORED_TOP_ARTICLES = 30, 20

_PROBABILITIES_A_FILE, _FILES_AT_ONCE = 2**24, 4
_TABLES = {"topics": schemas.TOPICS, "vocabulary": schemas.VOCABULARY} | RULE_TABLES
MEANING_TABLES = {
    "cues": schemas.CUES,
    "dimensions": schemas.DIMENSIONS,
    "word_vectors": schemas.WORD_VECTORS,
}
# Added to a finished model, each with a manifest of its own.
_LATER_TABLES = {
    "scores": schemas.SCORES,
    "top_articles": schemas.TOP_ARTICLES,
    "descriptions": schemas.DESCRIPTIONS,
    "subjects": schemas.SUBJECTS,
    "sentiment": schemas.TOPIC_SENTIMENT,
}


@dataclass(frozen=True)
class Topic:
    """What is shown of a topic. `share` is its share of the model's tokens.

    At least `name_documents` distinct documents have each part of `automatic_name`, if that is known.
    `subject_documents` is the same for `subject`, and None unless that is an automatic name.
    """

    topic: int
    topic_uid: str
    name: str
    is_new: bool
    is_hidden: bool
    share: float
    words: list[str]
    words_by_language: dict[str, list[str]]
    npmi: float | None
    exclusivity: float | None
    support: float | None
    is_filler: bool
    twin: int | None
    automatic_name: str
    phrases: list[str]
    articles: list[dict[str, Any]]
    subject: str
    summary: list[dict[str, str]]
    sentiment: float | None
    description: str | None
    subject_description: str | None
    name_documents: int | None
    subject_documents: int | None


@dataclass(frozen=True)
class StoredModel:
    """All of the folder but its mixtures, in memory. `openings` and `summaries` are the workspace's."""

    manifest: Manifest
    tables: dict[str, pa.Table]
    later: dict[str, Manifest]
    names: dict[str, Naming]
    openings: dict[str, str]
    summaries: Summaries | None

    @classmethod
    def read(cls, folder: Folder, *, shown_only: bool = False) -> Self:
        """`shown_only` is enough for `topics` by probability, and leaves out all that is as long as V."""
        manifest = require_model(folder)
        later = {name: found for name in _LATER_TABLES if (found := read_manifest(folder / name))}
        for table in (folder, *(folder / name for name in later)):
            require_whole(table)
        tables = {name: (folder / name).read_small(_LATER_TABLES[name]) for name in later}
        if shown_only:
            shown = [name for name in schemas.TOPICS.names if name != "probabilities"]
            tables["topics"] = (folder / "topics").read_small(schemas.TOPICS, shown)
        else:
            own = [name for name in _TABLES if name != "phrases" or manifest.facts["text"]["phrases"]]
            tables |= {name: (folder / name).read_small(_TABLES[name]) for name in own}
            if "usage_limits" in manifest.facts:
                tables["usage"] = (folder / "usage").read_small(schemas.USAGE)
            if Meaning.of(manifest.settings):
                tables |= {name: (folder / name).read_small(each) for name, each in MEANING_TABLES.items()}
        if read_manifest(folder) != manifest:
            raise SparkldaError(f"another command replaced {folder.path} while it was read; try again")
        lacks_words = not shown_only and len(tables["vocabulary"]) != manifest.facts["text"]["words"]
        if lacks_words or len(tables["topics"]) != manifest.settings["topics"]:
            raise InputError(f"the model {folder.path} lacks some of its files; copy the whole folder")
        names = read_names(folder) | read_names(keeper_of(folder))
        uids = tables["topics"]["topic_uid"].to_pylist()
        own_names = {uid: names[uid] for uid in uids if uid in names}
        return cls(
            manifest,
            tables,
            later,
            own_names,
            read_openings(folder, manifest),
            read_summaries(folder, manifest),
        )

    def save(self, folder: Folder, *, overwrite: bool, articles: bool = False) -> None:
        """With `articles`, the ids and titles of the top articles are kept."""
        entry = folder.files.find(folder.path)
        is_taken = entry and (not entry.is_folder or folder.names())
        if is_taken and not (overwrite and read_manifest(folder) and (folder / "topics").exists()):
            raise InputError(
                f"{folder.path} exists; name a new folder, or pass overwrite=True to replace a model"
            )
        with publishing.staged_beside(folder) as staged:
            for name, table in self._shareable(articles=articles).items():
                (staged / name).write_small(table, table.schema)
                if name in self.later:
                    parts = contents(staged / name)
                    write_inventory(staged / name, name, parts, part_checksums(staged / name, parts))
                    write_manifest(staged / name, _without_folders(self.later[name]))
            write_names(staged, self.names)
            publishing.publish(staged, folder, _without_folders(self.manifest))
        if keeper := keeper_of(folder):
            write_names(keeper, read_names(keeper) | self.names)

    def _shareable(self, *, articles: bool) -> dict[str, pa.Table]:
        """Earlier formats stored repeated sentences in full, and an opening in place of a missing title."""
        tables = self.tables | {"repeated": without(self.tables["repeated"], "sentence")}
        top = tables.pop("top_articles", None)
        if top is None or not articles:
            return tables
        has_openings = not self.later["top_articles"].facts.get("titles_only")
        return tables | {"top_articles": without(top, "title") if has_openings else top}

    @cached_property
    def model(self) -> TopicModel:
        table = self.tables["topics"]
        rows = [chunk.flatten().to_numpy() for chunk in table["probabilities"].chunks]
        return TopicModel(
            probabilities=np.concatenate(rows).reshape(len(table), -1),
            tokens=table["tokens"].to_numpy(),
            alpha=table["alpha"].to_numpy(),
            beta=table["beta"][0].as_py(),
        )

    @property
    def rules(self) -> TermRules:
        return term_rules(self.manifest.facts["text"], self.tables)

    @property
    def terms(self) -> pa.Array:
        return self.tables["vocabulary"]["term"].combine_chunks()

    @cached_property
    def text_model(self) -> TextModel:
        reader, meaning = TextReader(self.rules, self.terms), Meaning.of(self.manifest.settings)
        if meaning is None:
            # A model without one stored its mixtures after all the steps, and new texts must agree with them.
            tolerance = self.manifest.facts.get("inference_tolerance", 0.0)
            return TextModel(self.model, reader, usage=self.usage, tolerance=tolerance)
        embedder = NamedEmbedder(meaning.embedder) if meaning.embedder and meaning.is_for_every_text else None
        return TextModel(self.model, reader, read_classifier(self.tables, meaning), embedder, self.usage)

    @property
    def usage(self) -> Usage | None:
        """A model of an earlier release has none."""
        if "usage" not in self.tables:
            return None
        return usage_of(self.tables["usage"], self.manifest)

    @property
    def words(self) -> list[str]:
        return list(self.tables["vocabulary"]["word"].to_pylist())

    @property
    def scores(self) -> dict[str, float | None]:
        return dict(self.tables["scores"].to_pylist()[0]) if "scores" in self.tables else {}

    @cached_property
    def guided(self) -> dict[int, str]:
        """The names of the guided topics."""
        guides = self.manifest.facts.get("guides", [])
        return {guide["topic"]: guide["name"] for guide in guides if guide["topic"] is not None}

    @property
    def named(self) -> set[int]:
        """The topics whose names are the user's, by `name` or by a guide."""
        uids = self.tables["topics"]["topic_uid"].to_pylist()
        return {
            *self.guided,
            *(topic for topic, uid in enumerate(uids) if self.names.get(uid, Naming()).name),
        }

    def topics(self, n_words: int, n_articles: int = 0, relevance: float = 1.0) -> list[Topic]:
        """Other than the stored words, by probability, need the whole model."""
        if n_words < 1 or not 0 <= n_articles <= STORED_TOP_ARTICLES or not 0 <= relevance <= 1:
            raise ConfigError(
                f"use 1 or more words, 0 to {STORED_TOP_ARTICLES} articles and a relevance from 0 to 1, "
                f"not {n_words}, {n_articles} and {relevance}"
            )
        columns = ["topic", "topic_uid", "is_new", "tokens", "support", "top_words"]
        rows = self.tables["topics"].select(columns).to_pylist()
        described = self._descriptions([row["top_words"] for row in rows])
        if relevance < 1 or n_words > STORED_TOP_WORDS:
            for row, ids in zip(rows, self.model.relevant_words(n_words, relevance), strict=True):
                row["top_words"] = self.tables["vocabulary"]["word"].take(ids).to_pylist()
        articles: list[list[dict[str, Any]]] = [[] for _ in rows]
        if n_articles and "top_articles" in self.tables:
            for article in self.tables["top_articles"].to_pylist():
                if article.pop("rank") <= n_articles:
                    title = article["title"] or self.openings.get(article["id"])
                    articles[article.pop("topic")].append(article | {"title": title})
        by_language = self.manifest.facts.get("words_by_language") or [{}] * len(rows)
        all_tokens = sum(row["tokens"] for row in rows)
        namings = [self.names.get(row["topic_uid"], Naming()) for row in rows]
        names = [
            naming.name or self.guided.get(topic) or naming.llm_name or described[topic]["automatic_name"]
            for topic, naming in enumerate(namings)
        ]
        subjects = subjects_of(self.automatic_subjects or names, namings)
        counts = dict(
            zip(self.automatic_subjects, self._column("subjects", "subject_documents"), strict=True)
        )
        about = {
            subject: each.subject_description
            for subject, each in zip(subjects, namings, strict=True)
            if each.subject_description
        }
        tones = self._column("sentiment", "sentiment") or [None] * len(rows)
        return [
            Topic(
                **description,
                topic_uid=row["topic_uid"],
                name=name,
                is_new=row["is_new"],
                is_hidden=naming.is_hidden,
                share=row["tokens"] / all_tokens,
                words=row["top_words"][:n_words],
                words_by_language={
                    code: words[:n_words] for code, words in by_language[row["topic"]].items()
                },
                support=row["support"],
                articles=articles[row["topic"]],
                subject=subject,
                summary=(self.summaries or {}).get(row["topic"], []),
                sentiment=tones[row["topic"]],
                description=naming.description,
                subject_description=about.get(subject),
                subject_documents=counts.get(subject),
            )
            for row, description, naming, name, subject in zip(
                rows, described, namings, names, subjects, strict=True
            )
        ]

    @property
    def automatic_subjects(self) -> list[str]:
        """By topic. A model of an earlier release has none away from its articles: each topic is its own."""
        return self._column("subjects", "automatic_subject")

    @property
    def is_described(self) -> bool:
        return {"descriptions", "subjects"} <= self.tables.keys() and self.summaries is not None

    def _column(self, table: str, name: str) -> list[Any]:
        return list(self.tables[table][name].to_pylist()) if table in self.tables else []

    def topic_names(self) -> pa.Array:
        return self._topic_names

    @cached_property
    def _topic_names(self) -> pa.Array:
        return pa.array([topic.name for topic in self.topics(1)], pa.string())

    def _descriptions(self, top_words: list[list[str]]) -> list[dict[str, Any]]:
        if "descriptions" in self.tables:
            return list(self.tables["descriptions"].to_pylist())
        unknown = dict.fromkeys(schemas.DESCRIPTIONS.names) | {"is_filler": False}
        return [
            unknown | {"topic": topic, "automatic_name": name, "phrases": []}
            for topic, name in enumerate(names_from_words(top_words))
        ]


@dataclass(frozen=True)
class PublishedModel:
    """A model in a workspace. Its tables are read when a stage first needs them, and only once."""

    folder: Folder
    manifest: Manifest

    @cached_property
    def stored(self) -> StoredModel:
        return StoredModel.read(self.folder)


def without(table: pa.Table, column: str) -> pa.Table:
    """The table with that column's cells null."""
    place = table.schema.get_field_index(column)
    return table.set_column(place, column, pa.nulls(len(table), table[column].type))


def _without_folders(manifest: Manifest) -> Manifest:
    """A pretrained model in a folder keeps only its last name, unless every inference has to load it."""

    def short(name: str | None) -> str | None:
        return f"./{basename(name)}" if name and name.startswith("/") else name

    if (meaning := Meaning.of(manifest.settings)) is None or meaning.is_for_every_text:
        is_named = (manifest.facts.get("model") or "").startswith("/")
        return replace(manifest, facts={"model": short(manifest.facts["model"])}) if is_named else manifest
    named = {"embedder": short(meaning.embedder)}
    settings = manifest.settings | {"meaning": manifest.settings["meaning"] | named}
    return replace(manifest, settings=settings, facts=manifest.facts | named)


def later_tables(model: Manifest) -> list[str]:
    """Their names in its workspace."""
    return [*(f"{model.name}/{name}" for name in _LATER_TABLES), openings_name(model), summaries_name(model)]


def names_from_words(top_words: Sequence[Sequence[str]]) -> list[str]:
    """For topics that have no phrase. No two are alike, or they would be one theme."""
    names = [", ".join(words[:3]).replace(PHRASE_JOINER, " ") for words in top_words]
    uses = Counter(names)
    return [name if uses[name] == 1 else f"{name} ({topic})" for topic, name in enumerate(names)]


def require_model(folder: Folder) -> Manifest:
    manifest = read_manifest(folder)
    if manifest is None or not (folder / "topics").exists():
        raise InputError(f"{folder.path} is not a finished model; name a folder such as DIR/models/default")
    return manifest


def was_trained_on(model: Manifest, articles: Manifest) -> bool:
    if "articles_key" in model.facts:
        return bool(model.facts["articles_key"] == articles.key)
    return format_1.was_trained_on(model, articles)


def inputs_key(inputs: Iterable[str]) -> str:
    """Of the inputs' names, which a model must not give away."""
    return fingerprint(sorted({basename(each.rstrip("/")) for each in inputs}))


def write_topics(
    folder: Folder, model: TopicModel, words: pa.ChunkedArray, about: Mapping[str, Sequence[Any]]
) -> None:
    """`about` has, by topic, the columns that the model itself does not give."""
    n_topics, n_words = model.probabilities.shape
    topics_a_file = max(_PROBABILITIES_A_FILE // n_words, 1)

    def write(first: int) -> None:
        topics = np.arange(first, min(first + topics_a_file, n_topics))
        rows = model.probabilities[first : first + topics_a_file]
        columns = {
            "topic": topics,
            **{name: values[first : first + len(topics)] for name, values in about.items()},
            "alpha": model.alpha[topics],
            "beta": np.full(len(topics), model.beta),
            "tokens": model.tokens[topics],
            "top_words": [words.take(ids).to_pylist() for ids in top_word_ids(rows, STORED_TOP_WORDS)],
            "probabilities": pa.FixedSizeListArray.from_arrays(rows.ravel(), n_words),
        }
        (folder / "topics").write_small(pa.table(columns), schemas.TOPICS, first // topics_a_file)

    side_by_side(write, range(0, n_topics, topics_a_file), min(pa.cpu_count(), _FILES_AT_ONCE))
