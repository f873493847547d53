"""The documents that are most about a topic, or most like a document or a text."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from numbers import Integral

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparklda import schemas
from sparklda.analysis.collection import Collection
from sparklda.analysis.naming.renaming import topics_called
from sparklda.analysis.search.by_meaning import BEST_FIRST, SCORES, meaning_scores
from sparklda.analysis.search.copies import keys_of, one_of_each
from sparklda.analysis.search.similarity import Query
from sparklda.analysis.subjects.themes import Level
from sparklda.analysis.trends.columns import Articles
from sparklda.analysis.trends.conditions import Where, narrowed
from sparklda.embeddings import UnavailableError, load_embedder
from sparklda.errors import ConfigError, InputError
from sparklda.lda.documents import Documents
from sparklda.progress import log
from sparklda.rows import Columns, Rows
from sparklda.sources.records import CELL
from sparklda.sources.tables.columns import free_name
from sparklda.stages.export import users_columns
from sparklda.store.best_articles import shares_of

# Spark counts a limit in 32 bits.
MOST_FOUND = 10**9

_LEAST_TRIED, _SPARE = 200, 100


def find_documents(
    collection: Collection,
    *,
    topic: int | str | None = None,
    like: object = None,
    text: str | None = None,
    where: Where = None,
    level: Level = "topic",
    limit: int = 10,
) -> pa.Table:
    """`id`, `title`, `score`, `text` and the user's columns, best first, without copies."""
    if sum(each is not None for each in (topic, like, text)) != 1:
        raise ConfigError("find takes one of topic, like and text")
    if not (isinstance(limit, Integral) and 1 <= limit <= MOST_FOUND):
        raise ConfigError(f"limit is {limit!r}; use an integer from 1 to {MOST_FOUND:,}")
    articles, mixtures, seen = Articles.stored(collection.workspace), collection.mixtures, set[int]()
    if where:
        articles = narrowed(articles, where)
        mixtures = mixtures.join(articles.read(["id"]), "id", "semi")
    scores: Callable[[Rows, int], Rows]
    if topic is not None:
        scores = partial(_on_topics, [each.topic for each in topics_called(topic, collection.topics, level)])
    elif text is not None:
        scores = partial(_scores_for_text, collection, text)
    else:
        scores = partial(_similarity, collection, _query_of_article(collection, id_ := str(like).strip(" ")))
        own = collection.workspace.read("articles", schemas.ARTICLES, ["id", "text"]).where("id", id_)
        seen.update(keys_of(collection.workspace, own.collect()).tolist())

    def best(among: Rows, most: int) -> tuple[pa.Table, bool]:
        """Without copies, and whether that is all that can be had."""
        top = scores(among, most).top(most, BEST_FIRST)
        found = _with_articles(collection, top, seen)
        return found[:limit], len(found) >= limit or len(top) < most or most >= articles.count

    # Copies are mostly few, and then need not be sought in all the texts.
    found, is_all = best(mixtures, min(int(limit) + _SPARE, articles.count))
    if is_all:
        return found
    distinct = one_of_each(collection.workspace, articles.read(["id", "text"]))
    return best(mixtures.join(distinct, "id", "semi"), int(limit) + 1)[0]


def _on_topics(topics: Sequence[int], mixtures: Rows, limit: int) -> Rows:
    return mixtures.map(partial(_shares, topics), SCORES)


def _shares(topics: Sequence[int], mixtures: pa.RecordBatch) -> Columns:
    return {"id": mixtures["id"], "score": shares_of(mixtures)[:, topics].sum(axis=1, dtype=np.float64)}


def _scores_for_text(collection: Collection, text: str, mixtures: Rows, limit: int) -> Rows:
    """By meaning if the model was trained with an embedder, and otherwise by topics and words."""
    collection, model, by_words = replace(collection, mixtures=mixtures), collection.model().text_model, None
    if len((word_ids := model.reader.word_ids([text]))[0]):
        query = _query(collection, word_ids, model.mixtures([text])["mixture"])
        by_words = _similarity(collection, query, collection.mixtures, limit)
    if text.strip() and (name := collection.model().manifest.facts.get("embedder")):
        try:
            return meaning_scores(collection, load_embedder(name), text, by_words, limit)
        except UnavailableError as error:
            log.warning("searching by words alone, since %s", error)
    if by_words is None:
        raise InputError(f"the model knows no word of {text[:60]!r}; use other words, or more of them")
    return by_words


def _query_of_article(collection: Collection, id_: str) -> Query:
    word_ids, mixtures = (
        rows.where("id", id_).collect() for rows in (collection.word_ids(), collection.mixtures)
    )
    if not len(word_ids):
        (example,) = collection.mixtures.head(1)["id"].to_pylist() or [""]
        raise InputError(f"no document has the id {id_!r}; their ids are such as {example!r}")
    if not (len(mixtures) and len(word_ids["word_ids"][0])):
        raise InputError(f"the model knows no word of the document {id_!r}, so nothing is like it")
    return _query(collection, word_ids["word_ids"], mixtures["mixture"])


def _query(collection: Collection, word_ids: pa.Array, mixtures: pa.Array) -> Query:
    holders = collection.model().tables["vocabulary"]["documents"].to_numpy()
    # The counts are of the training articles, which may be many more than those searched.
    documents = max(collection.workspace.require("articles").facts["articles"], 2 * int(holders.max()))
    return Query.of(word_ids[0].values.to_numpy(), mixtures[0].values.to_numpy(), holders, documents)


def _similarity(collection: Collection, query: Query, mixtures: Rows, limit: int) -> Rows:
    by_topics = mixtures.map(
        lambda batch: {"id": batch["id"], "score": query.by_topics(shares_of(batch))}, SCORES
    )
    return collection.word_ids().join(by_topics, "id", "inner").map(partial(_by_words, query, limit), SCORES)


def _by_words(query: Query, limit: int, batch: pa.RecordBatch) -> Columns:
    """Words can only lower a score, so most documents are ruled out by their topics alone."""
    by_topics = batch["score"].to_numpy()

    def scores(rows: np.ndarray) -> np.ndarray:
        return np.asarray(
            by_topics[rows] * query.by_words(Documents.from_arrow(batch["word_ids"].take(rows)))
        )

    likeliest = np.argsort(-by_topics)[: max(limit, _LEAST_TRIED)]
    rows = np.flatnonzero(by_topics * (1 + 1e-6) >= np.sort(scores(likeliest))[-limit:][0])
    return {"id": batch["id"].take(rows), "score": scores(rows)}


def _with_articles(collection: Collection, best: pa.Table, seen: set[int]) -> pa.Table:
    """Without copies of better ones, or of the texts whose keys have been `seen`."""
    ids, articles = best["id"].combine_chunks(), collection.workspace.read("articles")
    found = articles.filter(lambda batch: pc.is_in(batch["id"], ids)).collect()
    found = found.take(pc.index_in(ids, found["id"].combine_chunks()))
    keys, firsts = np.unique(keys_of(collection.workspace, found), return_index=True)
    kept = np.sort(firsts[~np.isin(keys, list(seen))])
    found, best = found.take(kept), best.take(kept)
    text = pc.coalesce(found[CELL], found["text"]) if CELL in found.column_names else found["text"]
    columns = {"id": best["id"], "title": found["title"], "score": best["score"], "text": text}
    names = collection.workspace.require("articles").facts["columns"]
    for name, source in users_columns(found.schema, names).items():
        if source not in ("id", "title", "text") and source in found.column_names:
            columns[free_name("score", names.values(), "original_") if name == "score" else name] = found[
                source
            ]
    return pa.table(columns)
