"""Compare two sets of any size: the steps of sparklda.comparative, in their order, on a runner.

The driver holds the counts of at most MAX_WORDS words, and a few thousand candidate sentences.
"""

import pickle
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from sparklda import schemas
from sparklda.analysis.compare import contrast, in_memory
from sparklda.analysis.compare.counts import SideCounts, count_side
from sparklda.analysis.compare.languages import check_languages, text_sample
from sparklda.analysis.compare.results import Comparison, PairResult, Pick, Side
from sparklda.analysis.compare.sentences import Sentence, prepare_document
from sparklda.analysis.compare.weights import Weights, word_weights
from sparklda.analysis.disclosure import LEAST_DOCUMENTS, Uses, common_items, copy_keys
from sparklda.config import CompareConfig
from sparklda.rows import Columns, NewScratch, Rows, no_scratch, unpickled
from sparklda.runners.embedded.runner import EmbeddedRunner
from sparklda.text.languages import Language

# Past it, the words in the fewest documents are left out. They are too rare to set a side apart.
MAX_WORDS = 300_000
DOCUMENTS = schemas.only(schemas.ARTICLES, "id", "title", "text")

_SAMPLE_DOCUMENTS, _SAMPLE_CHARACTERS = 100, 3000
# A row for each batch of documents: their sentences, what is counted of them, and their sentences' keys.
_PREPARED = pa.schema({"documents": pa.binary(), "counts": pa.binary(), "keys": pa.list_(pa.int64())})
_COUNTS = ("occurrences", "documents", "mass")
_WORDS = pa.schema(
    {"word": pa.string(), **{f"{name}_{side}": pa.int64() for name in _COUNTS for side in "ab"}}
)
_KEYS = pa.schema({"key": pa.int64()})
_CANDIDATES = pa.schema({"key": pa.int64(), "pickle": pa.binary()})


def compare_documents(
    a: Sequence[tuple[str, str]], b: Sequence[tuple[str, str]], language: Language, config: CompareConfig
) -> Comparison:
    """For documents in memory, each an id and a text."""
    runner = EmbeddedRunner(cores=1)

    def as_rows(documents: Sequence[tuple[str, str]]) -> Rows:
        rows = [{"id": id_, "text": language.prose(text).encode(errors="replace")} for id_, text in documents]
        return runner.rows(pa.Table.from_pylist(rows, DOCUMENTS))

    return compare_rows(as_rows(a), as_rows(b), language, config, no_scratch)


def compare_rows(
    a: Rows, b: Rows, language: Language, config: CompareConfig, scratch: NewScratch
) -> Comparison:
    """What sets each side apart. Both have `id`, and prose in `text`."""
    warnings = check_languages(_sample(a), _sample(b), language)
    sides = [
        rows.select("id", "text")
        .map(partial(_prepare, language), _PREPARED, in_python=True)
        .hold(scratch, large_rows=True)
        for rows in (a, b)
    ]
    counts = _count(sides)
    in_memory.require_capacity(sum(side.n_sentences for side in counts), config)

    def summarize() -> in_memory.Summaries:
        if config.method != "contrast":
            return in_memory.summaries_by_topics(_in_memory(sides[0]), _in_memory(sides[1]), config)
        return _picks(sides, counts, config), _picks(sides[::-1], counts[::-1], config)

    comparison = in_memory.compare_counts(counts[0], counts[1], summarize, config)
    has_topics = config.update_view and comparison.verdict.outcome != "identical"
    topics = in_memory.update_view(_in_memory(sides[0]), _in_memory(sides[1]), config) if has_topics else ()
    side_a, side_b = map(_with_sayable, (comparison.a, comparison.b), sides)
    return replace(comparison, a=side_a, b=side_b, topics=topics, warnings=warnings)


def _with_sayable(side: Side, prepared: Rows) -> Side:
    places = {each.word: place for place, each in enumerate(side.words) if each.documents >= LEAST_DOCUMENTS}

    def uses(batch: pa.RecordBatch) -> Uses:
        found = [
            (places[word], " ".join(each.text for each in document))
            for document in _documents(batch)
            for word in places.keys() & {word for each in document for word in each.spellings}
        ]
        return [place for place, _ in found], copy_keys(text for _, text in found)

    common = common_items(prepared.select("documents"), uses) if places else set()
    return replace(side, sayable=tuple(side.words[place].word for place in sorted(common)))


def with_titles(names: Sequence[str], comparison: Comparison, articles: Sequence[Rows]) -> PairResult:
    """`articles` has, for each side, rows with the `id` and `title` of its documents."""
    titles = []
    for side, rows in zip((comparison.a, comparison.b), articles, strict=True):
        picked = rows.select("id", "title").where("id", *{pick.document for pick in side.picks}).collect()
        titles.append({row["id"]: row["title"] for row in picked.to_pylist()})
    return PairResult(names[0], names[1], comparison, tuple(titles))


def _sample(documents: Rows) -> str:
    def openings(batch: pa.RecordBatch) -> Columns:
        spread = batch["text"][:: len(batch) // _SAMPLE_DOCUMENTS + 1]
        return {"text": pc.utf8_slice_codeunits(spread, 0, _SAMPLE_CHARACTERS)}

    sample = documents.select("text").map(openings, schemas.only(DOCUMENTS, "text")).head(_SAMPLE_DOCUMENTS)
    return text_sample(sample["text"].to_pylist())


def _prepare(language: Language, batch: pa.RecordBatch) -> Columns:
    documents = [prepare_document(row["id"], row["text"], language) for row in batch.to_pylist()]
    keys = list({sentence.key for document in documents for sentence in document})
    return {
        "documents": [pickle.dumps(documents)],
        "counts": [pickle.dumps(count_side(documents))],
        "keys": [keys],
    }


def _documents(prepared: pa.RecordBatch | pa.Table) -> Iterator[list[Sentence]]:
    return (document for documents in unpickled(prepared, "documents") for document in documents if document)


def _in_memory(prepared: Rows) -> in_memory.Prepared:
    """Only for sets within the capacity of the methods that model topics."""
    return sorted(_documents(prepared.select("documents").collect()), key=lambda each: each[0].document)


def _count(sides: Sequence[Rows]) -> list[SideCounts]:
    parts = [side.select("counts") for side in sides]
    totals = [part.reduce(_without_words, SideCounts.merge) or SideCounts() for part in parts]
    both = (
        parts[0].map(partial(_word_rows, "a"), _WORDS).union(parts[1].map(partial(_word_rows, "b"), _WORDS))
    )
    words = both.aggregate(["word"], dict.fromkeys(_WORDS.names[1:], "sum")).with_counts(
        documents=lambda batch: pc.add(batch["documents_a"], batch["documents_b"])
    )
    commonest = words.top(MAX_WORDS, [("documents", "descending"), ("word", "ascending")])
    for total, side in zip(totals, "ab", strict=True):
        own = commonest.filter(pc.greater(commonest[f"occurrences_{side}"], 0)).to_pydict()
        for name in _COUNTS:
            getattr(total, name).update(dict(zip(own["word"], own[f"{name}_{side}"], strict=True)))
    return totals


def _without_words(prepared: pa.RecordBatch) -> SideCounts:
    total = SideCounts()
    for counts in unpickled(prepared, "counts"):
        total.merge(replace(counts, occurrences=Counter(), documents=Counter(), mass=Counter()))
    return total


def _word_rows(side: str, prepared: pa.RecordBatch) -> Iterator[Columns]:
    for counts in unpickled(prepared, "counts"):
        words = list(counts.occurrences)
        own = {f"{name}_{side}": list(map(getattr(counts, name).get, words)) for name in _COUNTS}
        yield dict.fromkeys(_WORDS.names, [0] * len(words)) | own | {"word": words}


def _picks(sides: Sequence[Rows], counts: Sequence[SideCounts], config: CompareConfig) -> tuple[Pick, ...]:
    """For the first side, from its sentences that the other does not say too."""
    weights = word_weights(counts[0], counts[1])
    scored = sides[0].select("documents").map(partial(_candidates, weights), _CANDIDATES, in_python=True)
    said_by_other = sides[1].select("keys").map(lambda batch: {"key": batch["keys"].flatten()}, _KEYS)
    best = scored.join(said_by_other, "key", "anti").reduce(
        lambda batch: contrast.best_candidates(unpickled(batch)),
        lambda first, second: contrast.best_candidates(first + second),
    )
    return contrast.select(best or [], weights, config)


def _candidates(weights: Weights, prepared: pa.RecordBatch) -> Columns:
    found = [each for document in _documents(prepared) for each in contrast.score_document(document, weights)]
    return {"key": [each.sentence.key for each in found], "pickle": list(map(pickle.dumps, found))}
