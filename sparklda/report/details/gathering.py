"""All the details of one workspace, within the room that a page has for them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from sparklda import schemas
from sparklda.analysis.disclosure import sayable_texts
from sparklda.analysis.search.copies import one_of_each
from sparklda.analysis.sentiment.tables import read_sentiment
from sparklda.analysis.subjects import topic_tree
from sparklda.analysis.trends.columns import Articles
from sparklda.report.credit import are_from_wikipedia
from sparklda.report.details.breakdowns import breakdowns
from sparklda.report.details.columns import choose_axes, plain_columns, present_columns
from sparklda.report.details.documents import draw_sample, main_topics, tones
from sparklda.report.details.top_entries import per_mille
from sparklda.report.details.words import word_details
from sparklda.report.private import texts_to_count
from sparklda.rows import Rows
from sparklda.store.models import STORED_TOP_ARTICLES, StoredModel
from sparklda.store.split import without_copies
from sparklda.store.text_rules import language_of
from sparklda.store.workspace import Workspace

# Among all the corpora and models of a page, which then stays under 15 MB.
_TEXT_BYTES, _TITLE_BYTES, _COMMON_WORDS, _TOP_DOCUMENTS = 5_000_000, 6_000_000, 30_000, 4000
_SUMMARY_DOCUMENTS = 2000
# The chart library takes this much of the titles' room.
_CHART_BYTES = 4_700_000


@dataclass(frozen=True)
class Source:
    """A model without `mixtures`, such as a stale one, shows no documents."""

    stored: StoredModel
    mixtures: Rows | None


def gather(
    workspace: Workspace,
    sources: Sequence[Source],
    linked: set[str],
    *,
    n_corpora: int,
    private: bool,
    group: Sequence[str],
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The details, with the documents of the ids `linked`, and a few facts about them."""
    articles, n_articles = workspace.read("articles"), workspace.require("articles").facts["articles"]
    tops = _top_documents(sources, _TOP_DOCUMENTS // n_corpora)
    summaries = (summary for source in sources for summary in (source.stored.summaries or {}).values())
    # Each is traced to its document. Of many topics, only the first sentences are.
    ranked = sorted((rank, each["id"]) for summary in summaries for rank, each in enumerate(summary))
    linked = linked | {id_ for _, id_ in ranked[: _SUMMARY_DOCUMENTS // n_corpora]}
    top_ids = pa.array(
        sorted(linked | {each["id"] for top in tops for topic in top for each in topic}), pa.string()
    )
    named = present_columns(articles.schema, group)
    tried = list(dict.fromkeys([*named, *plain_columns(articles.schema)]))
    columns = Articles.stored(workspace)
    sample = draw_sample(articles, n_articles, top_ids, tried, columns.zones, _TEXT_BYTES // n_corpora)
    cells = {name: sample.cells(name) for name in sample.own_columns}
    axes, undated = choose_axes(columns, cells, named if private or group else None)
    has_time = any(axis.kind == "time" for axis in axes.values())
    title_bytes = _TITLE_BYTES - _CHART_BYTES * (has_time or len(sources) > 1)
    sample = sample.fitted(_TEXT_BYTES // n_corpora, title_bytes // n_corpora, len(sources), list(axes))
    rows = {id_: row for row, id_ in enumerate(sample.with_text["id"].to_pylist())}

    models, sayable = [], {}
    for source, top in zip(sources, tops, strict=True):
        texts = _sayable(workspace, source) if private else None
        model = _from_probabilities(source.stored, _COMMON_WORDS // n_corpora // len(sources), texts)
        sayable[model["name"]] = texts
        if source.mixtures and axes:
            topics = source.stored.topics(1)
            counted = _distinct(workspace, source.mixtures) if private else source.mixtures
            model |= breakdowns(columns, counted, topics, axes, workspace.scratch, private=private)
        if source.mixtures and not private:
            model["mixtures"] = main_topics(source.mixtures, sample)
            model["top"] = [_placed(topic, rows) for topic in top]
        models.append(model)
    periods = [each["values"] for model in models for each in model.get("breakdowns", []) if each["is_time"]]
    facts = {
        "span": [periods[0][0], periods[0][-1]] if periods else None,
        "sayable": sayable,
        "undated": None if private else undated,
        "is_wikipedia": are_from_wikipedia(sample.with_text["url"].to_pylist()),
    }
    documents = None if private else sample.as_json(axes)
    if documents and (scores := read_sentiment(workspace)):
        documents["tones"] = tones(scores, sample)
    return {"documents": documents, "models": models}, facts


def _top_documents(sources: Sequence[Source], room: int) -> list[list[list[dict[str, Any]]]]:
    """By model and topic."""
    n_topics = sum(len(source.stored.tables["topics"]) for source in sources)
    count = min(max(room // max(n_topics, 1), 2), STORED_TOP_ARTICLES)
    return [
        [topic.articles for topic in source.stored.topics(1, count)] if source.mixtures else []
        for source in sources
    ]


def _placed(documents: Sequence[dict[str, Any]], rows: dict[str, int]) -> list[tuple[int, int]]:
    return list(
        zip(
            (rows[each["id"]] for each in documents),
            per_mille([each["share"] for each in documents]),
            strict=True,
        )
    )


def _distinct(workspace: Workspace, mixtures: Rows) -> Rows:
    """Otherwise the reposts of one text would fill a group, a period or a burst."""
    firsts = one_of_each(workspace, workspace.read("articles", schemas.ARTICLES, ["id", "text"]))
    return mixtures.join(firsts.select("id"), "id", "semi").hold(workspace.scratch)


def _sayable(workspace: Workspace, source: Source) -> list[list[str]]:
    texts = texts_to_count(source.stored)
    if source.mixtures is None:
        return [[] for _ in texts]
    words = workspace.read("sentences", schemas.SENTENCES, ["id", "words"])
    return sayable_texts(without_copies(workspace, words), source.mixtures, texts, language_of(workspace))


def _from_probabilities(
    stored: StoredModel, n_common: int, sayable: list[list[str]] | None
) -> dict[str, Any]:
    model, words = stored.model, stored.tables["vocabulary"]["word"]
    shares = (model.tokens / model.tokens.sum()).astype(np.float32)
    alike = topic_tree.similarity(model.probabilities)
    families, heights = topic_tree.families(alike)
    return {
        "name": stored.manifest.settings["name"],
        "families": families,
        "heights": heights,
        "neighbours": topic_tree.neighbours(alike),
        "vocabulary": word_details(words, model.probabilities, shares, n_common, sayable),
    }
