"""What a private page may say: only what at least LEAST_DOCUMENTS distinct documents say.

Copies count once: texts that differ only in case, numbers and punctuation, and near copies. The driver holds
a bounded number of hashes or openings for each thing that is asked about.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from xxhash import xxh3_64_intdigest

from sparklda.analysis.trends.axis import Axis
from sparklda.rows import Columns, Rows, columns_of
from sparklda.store.best_articles import places_in
from sparklda.text.copies.verifying import MOST_EDITED_SHARE
from sparklda.text.languages import Language
from sparklda.text.terms import PHRASE_JOINER

LEAST_DOCUMENTS = 10

# A document is one of a topic's if the topic has this share of it, or this many of its words.
LEAST_SHARE, _LEAST_TOKENS = 0.1, 10
# To tell near copies, so many of the documents that have a word are compared, by their openings.
_TEXTS_A_WORD, _COMPARED_WORDS, _COMPARED_CHARACTERS = 40, 250, 1500
_NOT_LETTERS = bytes(byte for byte in range(128) if not chr(byte).isalpha())
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_TOPICS = pa.schema({"id": pa.string(), "topics": pa.list_(pa.int64())})

Uses = tuple[Sequence[int] | np.ndarray, Sequence[int] | np.ndarray]


def copy_keys(texts: Iterable[str]) -> np.ndarray:
    """A hash for each text, which its copies share."""
    letters = (text.lower().encode().translate(None, _NOT_LETTERS) for text in texts)
    return np.array([xxh3_64_intdigest(each) >> 1 for each in letters], np.int64)


def common_items(rows: Rows, uses: Callable[[pa.RecordBatch], Uses]) -> set[int]:
    """The items that enough distinct documents use. `uses` gives items, and their users' copy keys."""
    found = rows.reduce(
        lambda batch: _few_users(np.array(uses(batch), np.int64)),
        lambda one, other: _few_users(np.hstack([one, other])),
    )
    items, users = np.unique([] if found is None else found[0], return_counts=True)
    return set(items[users >= LEAST_DOCUMENTS].tolist())


def _few_users(uses: np.ndarray) -> np.ndarray:
    ordered = uses[:, np.lexsort(uses[::-1])]
    distinct = ordered[:, np.diff(ordered, prepend=-1).any(axis=0)]
    places = np.arange(distinct.shape[1]) - distinct[0].searchsorted(distinct[0])
    return distinct[:, places < LEAST_DOCUMENTS]


def are_enough(texts: Iterable[Sequence[str]]) -> bool:
    """Whether enough of these lists of words are no near copies of each other. For texts without copies/."""
    from rapidfuzz.distance import Levenshtein

    distinct: list[Sequence[str]] = []
    for text in (each[:_COMPARED_WORDS] for each in texts):
        if all(Levenshtein.normalized_distance(text, other) > MOST_EDITED_SHARE for other in distinct):
            distinct.append(text)
        if len(distinct) == LEAST_DOCUMENTS:
            return True
    return False


def widely_said(documents: Rows, words: pa.Array) -> list[str]:
    """Those that enough distinct documents have in their `words`, judged from a few documents for each."""

    def uses(batch: pa.RecordBatch) -> pa.Table:
        tokens = pc.ascii_split_whitespace(batch["words"])
        places = pc.index_in(tokens.flatten(), words)
        rows, owners = np.unique(
            pc.list_parent_indices(tokens).filter(places.is_valid()), return_inverse=True
        )
        texts = batch["words"].take(rows)
        found = {"word": places.drop_null(), "key": copy_keys(texts.to_pylist())[owners], "text": owners}
        few = _few_texts(pa.table(found))
        return few.set_column(
            2, "text", pc.utf8_slice_codeunits(texts.take(few["text"]), 0, _COMPARED_CHARACTERS)
        )

    found = documents.reduce(uses, lambda *parts: _few_texts(pa.concat_tables(parts)))
    texts: list[list[list[str]]] = [[] for _ in words]
    for row in [] if found is None else found.to_pylist():
        texts[row["word"]].append([token for token in row["text"].split() if token[0].isalpha()])
    return [word for word, its in zip(words.to_pylist(), texts, strict=True) if are_enough(its)]


def _few_texts(uses: pa.Table) -> pa.Table:
    distinct = uses.group_by(["word", "key"], use_threads=False).aggregate([("text", "min")])
    ordered = distinct.rename_columns(uses.column_names).sort_by(
        [("word", "ascending"), ("key", "ascending")]
    )
    return ordered.filter(places_in(ordered["word"].to_numpy()) < _TEXTS_A_WORD)


def sayable_texts(
    words: Rows, mixtures: Rows, texts: Sequence[Sequence[str]], language: Language
) -> list[list[str]]:
    """Of each topic's words and phrases, those that enough of that topic's own documents have.

    Counted in the whole corpus, a common name and a common illness would pass, and the topic would join them.
    `words` has each article's `id` and `words`.
    """
    runs = [{text: tuple(language.tokens(text.replace(PHRASE_JOINER, " "))) for text in its} for its in texts]
    asked = sorted({(topic, run) for topic, its in enumerate(runs) for run in its.values()})
    with_topics = words.join(mixtures.where("status", "ok").map(_main_topics, _TOPICS), "id", "inner")
    common = {asked[item] for item in common_items(with_topics, partial(_uses_of_runs, asked))}
    return [[text for text, run in its.items() if (topic, run) in common] for topic, its in enumerate(runs)]


def _main_topics(mixtures: pa.RecordBatch) -> Columns:
    shares = mixtures["mixture"].flatten().to_numpy().reshape(len(mixtures), -1)
    least = np.minimum(LEAST_SHARE, _LEAST_TOKENS / np.maximum(mixtures["tokens"].to_numpy(), 1))
    rows, topics = np.nonzero(shares >= np.minimum(least, shares.max(axis=1))[:, None])
    offsets = rows.searchsorted(np.arange(len(mixtures) + 1)).astype(np.int32)
    return {"id": mixtures["id"], "topics": pa.ListArray.from_arrays(offsets, topics)}


def _uses_of_runs(asked: Sequence[tuple[int, tuple[str, ...]]], batch: pa.RecordBatch) -> Uses:
    """An item is a place in `asked`, which has topics and runs of tokens. A run is known by its hash."""
    ids = {token: id_ for id_, token in enumerate({token for _, run in asked for token in run}, 1)}

    def code_of(run: tuple[str, ...]) -> int:
        return sum(ids[token] * int(_MIXER) ** power for power, token in enumerate(reversed(run))) % 2**64

    codes = np.array([code_of(run) for _, run in asked], np.uint64)
    split = pc.ascii_split_whitespace(batch["words"])
    is_token = pc.invert(pc.is_in(split.flatten(), pa.array(["", "|"])))
    rows = pc.list_parent_indices(split).filter(is_token).to_numpy()
    known = pc.index_in(split.flatten().filter(is_token), pa.array(list(ids), pa.string()))
    tokens = np.append(known.fill_null(-1).to_numpy() + 1, 0).astype(np.uint64)
    ends = np.flatnonzero(tokens)
    code, found = tokens[ends], []
    for _ in range(max((len(run) for _, run in asked), default=1)):
        is_asked = np.isin(code, codes)
        found.append(pa.table({"row": rows[ends[is_asked]], "code": code[is_asked]}))
        goes_on = (tokens[ends + 1] > 0) & (np.append(rows, -1)[ends + 1] == rows[ends])
        ends = ends[goes_on] + 1
        code = code[goes_on] * _MIXER + tokens[ends]
    topics = pa.table({"row": pc.list_parent_indices(batch["topics"]), "topic": batch["topics"].flatten()})
    items = {"item": np.arange(len(asked)), "topic": np.array([topic for topic, _ in asked]), "code": codes}
    uses = pa.concat_tables(found).group_by(["row", "code"], use_threads=False).aggregate([])
    uses = uses.join(topics, "row", join_type="inner", use_threads=False)
    uses = uses.join(pa.table(items), ["topic", "code"], join_type="inner", use_threads=False)
    return uses["item"].to_numpy(), copy_keys(batch["words"].to_pylist())[uses["row"].to_numpy()]


def without_small_groups(articles: Rows, mixtures: Rows, axes: Mapping[str, Axis]) -> Rows:
    """The articles that have topics, with an empty cell where too few of them share its group or period."""
    rows = articles.join(mixtures.where("status", "ok").select("id"), "id", "semi")

    def items(batch: pa.RecordBatch) -> list[np.ndarray]:
        places = (axis.locate(batch[column])[0].astype(np.int64) for column, axis in axes.items())
        return [(each + 1) * len(axes) + number for number, each in enumerate(places)]

    def uses(batch: pa.RecordBatch) -> Uses:
        return np.concatenate(items(batch)), np.tile(copy_keys(batch["text"].to_pylist()), len(axes))

    common = [item for item in common_items(rows, uses) if item >= len(axes)]

    def emptied(batch: pa.RecordBatch) -> Columns:
        return columns_of(batch) | {
            column: batch[column].take(pa.array(np.arange(len(batch)), mask=~np.isin(its, common)))
            for column, its in zip(axes, items(batch), strict=True)
        }

    return rows.map(emptied, rows.schema)
