"""All the details of one workspace, within the room that a page has for them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from sparklda.analysis.subjects import topic_tree
from sparklda.analysis.trends.axis import Axis
from sparklda.errors import InputError
from sparklda.report.credit import are_from_wikipedia
from sparklda.report.details.breakdowns import breakdowns, time_axis
from sparklda.report.details.columns import choose_columns, plain_columns
from sparklda.report.details.documents import Sample, draw_sample, main_topics
from sparklda.report.details.top_entries import per_mille
from sparklda.report.details.words import word_details
from sparklda.rows import Rows
from sparklda.store.models import STORED_TOP_ARTICLES, StoredModel
from sparklda.store.workspace import Workspace

# Among all the corpora and models of a page, which then stays under 15 MB.
_TEXT_BYTES, _TITLE_BYTES, _COMMON_WORDS, _TOP_DOCUMENTS = 5_000_000, 6_000_000, 30_000, 4000
# The chart library takes this much of the titles' room.
_CHART_BYTES = 4_700_000


@dataclass(frozen=True)
class Source:
    """A model without `mixtures`, such as a stale one, shows no documents."""

    stored: StoredModel
    mixtures: Rows | None


def gather(
    workspace: Workspace, sources: Sequence[Source], *, n_corpora: int, private: bool
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The details, and a few facts about them."""
    articles, n_articles = workspace.read("articles"), workspace.require("articles").facts["articles"]
    tops = _top_documents(sources, _TOP_DOCUMENTS // n_corpora)
    top_ids = pa.array(sorted({each["id"] for top in tops for topic in top for each in topic}), pa.string())
    sample = draw_sample(
        articles, n_articles, top_ids, plain_columns(articles.schema), _TEXT_BYTES // n_corpora
    )
    axes, undated = _axes(articles, sample)
    span = next(([axis.names[0], axis.names[-1]] for axis in axes.values() if axis.kind == "time"), None)
    title_bytes = _TITLE_BYTES - _CHART_BYTES * (bool(span) or len(sources) > 1)
    sample = sample.fitted(_TEXT_BYTES // n_corpora, title_bytes // n_corpora, len(sources), list(axes))
    rows = {id_: row for row, id_ in enumerate(sample.with_text["id"].to_pylist())}

    models = []
    for source, top in zip(sources, tops, strict=True):
        model = _from_probabilities(source.stored, _COMMON_WORDS // n_corpora // len(sources), private)
        if source.mixtures and axes:
            model["breakdowns"] = breakdowns(articles, source.mixtures, axes)
        if source.mixtures and not private:
            model["mixtures"] = main_topics(source.mixtures, sample)
            model["top"] = [_placed(topic, rows) for topic in top]
        models.append(model)
    facts = {
        "span": span,
        # The reason may quote a cell.
        "undated": None if private else undated,
        "is_wikipedia": are_from_wikipedia(sample.with_text["url"].to_pylist()),
    }
    return {"documents": None if private else sample.as_json(axes), "models": models}, facts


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


def _axes(articles: Rows, sample: Sample) -> tuple[dict[str, Axis], str | None]:
    """By column, and why there is no time among them although a column looks like dates."""
    chosen = choose_columns({name: sample.cells(name) for name in sample.own_columns})
    categories = {name: Axis("category", groups) for name, groups in chosen.categories.items()}
    reason = None
    for name in chosen.dates[:3]:
        try:
            return {name: time_axis(articles, name)} | categories, None
        except InputError as error:
            reason = reason or str(error)
    return categories, reason


def _from_probabilities(stored: StoredModel, n_common: int, private: bool) -> dict[str, Any]:
    model, words = stored.model, stored.tables["vocabulary"]["word"]
    shares = (model.tokens / model.tokens.sum()).astype(np.float32)
    alike = topic_tree.similarity(model.probabilities)
    families, heights = topic_tree.families(alike)
    return {
        "name": stored.manifest.settings["name"],
        "families": families,
        "heights": heights,
        "neighbours": topic_tree.neighbours(alike),
        "vocabulary": word_details(words, model.probabilities, shares, n_common, private=private),
    }
