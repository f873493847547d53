"""descriptions/: each topic's automatic name, and how real a subject it is."""

from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparklda import schemas
from sparklda.analysis.naming import quality
from sparklda.analysis.naming.automatic import Phrase, choose_names, spelled
from sparklda.analysis.naming.phrases import typical_runs
from sparklda.files.folder import Folder
from sparklda.lda.documents import offsets_of, ranges
from sparklda.rows import Columns, Rows
from sparklda.stages.mixtures import own_mixtures
from sparklda.stages.scores import score_topics
from sparklda.store.best_articles import best_articles, merged_best, places_in, shares_of
from sparklda.store.models import PublishedModel, StoredModel
from sparklda.store.workspace import Stage, Workspace
from sparklda.text.terms import read_tokens

_TOP_WORDS = 10
# Names come from the openings of this many articles in all, within these bounds for each topic.
_READ_ARTICLES, _ARTICLES_A_TOPIC, _READ_CHARACTERS = 7500, (15, 150), 800
_OPENINGS = schemas.only(schemas.SENTENCES, "id", "prose", "words", "keys")


class _Seen(NamedTuple):
    """Typical articles, and by topic the sums of the shares and of their squares."""

    articles: pa.Table
    sums: np.ndarray


def ensure_descriptions(workspace: Workspace, model: PublishedModel) -> None:
    def build(staged: Folder) -> None:
        mixtures = own_mixtures(workspace, model, keep=False)
        staged.write_small(descriptions(workspace, model, mixtures), schemas.DESCRIPTIONS)

    workspace.ensure(
        Stage(f"{model.manifest.name}/descriptions", "naming topics", 1, {}, [model.manifest]), build
    )


def descriptions(workspace: Workspace, published: PublishedModel, mixtures: Rows) -> pa.Table:
    model = published.stored
    top_words = [words[:_TOP_WORDS] for words in model.tables["topics"]["top_words"].to_pylist()]
    count = int(np.clip(_READ_ARTICLES // len(top_words), *_ARTICLES_A_TOPIC))
    with_words = mixtures.where("status", "ok").select("id", "mixture", "tokens")
    seen = with_words.reduce(partial(_seen, count), partial(_merged, count))
    assert seen is not None, "a model has articles with words"

    typical = seen.articles.filter(places_in(seen.articles["topic"].to_numpy()) < count)
    phrases = _phrases(typical, workspace.read("sentences", _OPENINGS), model)
    exclusivity = quality.exclusivity(model.model.probabilities, model.model.top_words(_TOP_WORDS))
    npmi = _npmi(workspace, published)
    measures = np.column_stack([npmi, exclusivity, seen.sums[1] / seen.sums[0]]) if npmi else None
    columns = {
        "topic": range(len(top_words)),
        "automatic_name": choose_names(phrases, top_words, model.manifest.facts.get("earlier_names", ())),
        "phrases": [[phrase.text for phrase in own] for own in phrases],
        "npmi": npmi or pa.nulls(len(top_words), pa.float64()),
        "exclusivity": exclusivity,
        "is_filler": quality.filler(top_words, model.rules.language.code, measures),
        "twin": quality.twins(top_words),
    }
    return pa.table(columns, schemas.DESCRIPTIONS)


def _seen(count: int, mixtures: pa.RecordBatch) -> _Seen:
    """The purest articles are often of one thread or one author, so luck has a part in the choice."""
    shares, tokens = shares_of(mixtures), mixtures["tokens"].to_numpy()
    luck = 0.3 + (shares.max(axis=1).astype(float) * 9973) % 1
    scores = shares * (luck * tokens / (tokens + 10)).astype(np.float32)[:, None]
    sums = [each.sum(axis=0, dtype=np.float64) for each in (shares, shares**2)]
    return _Seen(best_articles(count, mixtures, scores), np.array(sums))


def _merged(count: int, first: _Seen, second: _Seen) -> _Seen:
    return _Seen(merged_best(count, first.articles, second.articles), first.sums + second.sums)


def _phrases(typical: pa.Table, sentences: Rows, model: StoredModel) -> list[list[Phrase]]:
    found = sentences.map(partial(_openings, typical["id"].unique()), _OPENINGS).collect()
    openings = found.take(pc.index_in(typical["id"], found["id"]))
    firsts = typical["topic"].to_numpy().searchsorted(np.arange(len(model.model.alpha) + 1))
    rules, texts = model.rules, openings["prose"].to_pylist()
    tokens = read_tokens(openings["words"].combine_chunks(), openings["keys"].combine_chunks(), rules)
    runs = typical_runs(tokens, firsts, model.model, model.terms, rules)
    return [
        spelled(own, texts[first:last], rules.stopped)
        for own, (first, last) in zip(runs, pairwise(firsts), strict=True)
    ]


def _openings(ids: pa.Array, sentences: pa.RecordBatch) -> Columns:
    chosen = sentences.filter(pc.is_in(sentences["id"], ids))
    prose, words = (pc.utf8_slice_codeunits(chosen[name], 0, _READ_CHARACTERS) for name in ("prose", "words"))
    # There is a key for each line of words.
    lines, keys = pc.count_substring(words, "\n").to_numpy() + 1, chosen["keys"]
    kept = keys.values.take(ranges(keys.offsets.to_numpy()[:-1], lines))
    return {
        "id": chosen["id"],
        "prose": prose,
        "words": words,
        "keys": pa.ListArray.from_arrays(offsets_of(lines), kept),
    }


def _npmi(workspace: Workspace, model: PublishedModel) -> list[float] | None:
    scores = workspace.manifest(f"{model.manifest.name}/scores")
    if scores and "topic_npmi" in scores.facts:
        return list(scores.facts["topic_npmi"])
    is_current = workspace.is_current(model.manifest, only=["corpus"])
    return score_topics(workspace, model.stored.model)[1] if is_current else None
