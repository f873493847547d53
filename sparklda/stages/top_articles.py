"""top_articles/: the articles that are most about each topic, without copies.

An article without a title is shown by its opening. Those lie in openings/, outside the model's folder.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparklda import schemas
from sparklda.files.folder import Folder
from sparklda.rows import Columns, Rows, columns_of
from sparklda.sources.tables.columns import folded
from sparklda.store.best_articles import best_articles, merged_best, places_in, shares_of
from sparklda.store.models import STORED_TOP_ARTICLES, PublishedModel
from sparklda.store.passages import openings_name
from sparklda.store.workspace import Stage, Workspace

_OPENING_CHARACTERS, _COMPARED_CHARACTERS = 100, 300
# Some candidates turn out to be copies.
_CANDIDATES = STORED_TOP_ARTICLES + 10
# What a retweet or a form letter changes.
_INCIDENTAL = r"^rt\b|@\w+|https?://\S+|[^\pL\pM@]+"
_OPENINGS = pa.schema(dict.fromkeys(["id", "title", "opening", "letters"], pa.string()))


def ensure_top_articles(workspace: Workspace, model: PublishedModel, mixtures: Callable[[], Rows]) -> None:
    def build(staged: Folder) -> dict[str, Any]:
        articles = workspace.read("articles", schemas.ARTICLES, ["id", "title", "text"])
        if folded(str(workspace.require("articles").settings["text_column"])) == "title":
            # Such a title is the whole document.
            articles = articles.map(_untitled, articles.schema)
        top, beside = top_articles(mixtures(), articles), workspace.scratch()
        staged.write_small(top, schemas.TOP_ARTICLES)
        beside.write_small(top.filter(top["title"].is_null()), schemas.OPENINGS)
        workspace.publish(beside, replace(stage, name=openings_name(model.manifest)).manifest())
        return {"titles_only": True}

    stage = Stage(f"{model.manifest.name}/top_articles", "finding top articles", 3, {}, [model.manifest])
    workspace.ensure(stage, build)


def top_articles(mixtures: Rows, articles: Rows) -> pa.Table:
    """Ties go to the lower id. A copy is a text with as many words, that opens with the same letters."""
    with_words = mixtures.where("status", "ok").select("id", "mixture", "tokens")
    best = with_words.reduce(
        lambda batch: best_articles(_CANDIDATES, batch, shares_of(batch)), partial(merged_best, _CANDIDATES)
    )
    if best is None:
        return schemas.extended(schemas.TOP_ARTICLES, opening=pa.string()).empty_table()
    openings = articles.map(partial(_openings, best["id"].unique()), _OPENINGS).collect()
    openings = openings.take(pc.index_in(best["id"], openings["id"]))
    firsts: dict[tuple[int, int, str], int] = {}
    keys = zip(
        *(each.to_pylist() for each in (best["topic"], best["tokens"], openings["letters"])), strict=True
    )
    for row, key in enumerate(keys):
        firsts.setdefault(key, row)
    shown = best.append_column("title", openings["title"]).append_column("opening", openings["opening"])
    distinct = shown.take(np.array([*firsts.values()]))
    ranks = places_in(distinct["topic"].to_numpy()) + 1
    ranked = distinct.append_column("rank", [ranks]).append_column("share", distinct["score"])
    return ranked.filter(ranks <= STORED_TOP_ARTICLES)


def _untitled(articles: pa.RecordBatch) -> Columns:
    return columns_of(articles) | {"title": pa.nulls(len(articles), pa.string())}


def _openings(ids: pa.Array, articles: pa.RecordBatch) -> Columns:
    chosen = articles.filter(pc.is_in(articles["id"], ids))
    opening = pc.utf8_slice_codeunits(chosen["text"], 0, _COMPARED_CHARACTERS)
    return {
        "id": chosen["id"],
        "title": chosen["title"],
        "opening": pc.utf8_slice_codeunits(opening, 0, _OPENING_CHARACTERS),
        "letters": pc.replace_substring_regex(pc.utf8_lower(opening), _INCIDENTAL, ""),
    }
