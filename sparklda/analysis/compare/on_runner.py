"""Compare two sets of any size: the steps of this package, in their order, on a runner.

The driver holds the counts of a bounded number of words, and some thousands of candidate sentences.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, partial

import pyarrow as pa
import pyarrow.compute as pc

from sparklda import schemas
from sparklda.analysis.compare import contrast, in_memory
from sparklda.analysis.compare.counts import SideCounts, count_side
from sparklda.analysis.compare.languages import check_languages, of_mixed_sets, text_sample
from sparklda.analysis.compare.results import Comparison, PairResult, Pick, Side
from sparklda.analysis.compare.sentences import SPLIT, documents_in, sentence_at, split_documents
from sparklda.analysis.compare.terms import Terms
from sparklda.analysis.compare.verdict import judge_units
from sparklda.analysis.compare.weights import word_weights
from sparklda.analysis.disclosure import LEAST_DOCUMENTS, widely_said
from sparklda.config import CompareConfig
from sparklda.rows import PICKLES, Columns, NewScratch, Rows, no_scratch, pickles, unpickled
from sparklda.runners.embedded.runner import EmbeddedRunner
from sparklda.sources.records import POSITION
from sparklda.text.languages import Language

DOCUMENTS = schemas.only(schemas.ARTICLES, "id", "title", "text")

_SAMPLE_DOCUMENTS, _SAMPLE_CHARACTERS = 100, 3000
_KEYS = pa.schema({"key": pa.int64()})


def compare_documents(
    a: Sequence[tuple[str, str]], b: Sequence[tuple[str, str]], language: Language, config: CompareConfig
) -> Comparison:
    """For documents in memory, each an id and a text."""
    return compare_rows(*as_rows(a, b, language), language, config, no_scratch)


def as_rows(
    a: Sequence[tuple[str, str]], b: Sequence[tuple[str, str]], language: Language
) -> tuple[Rows, Rows]:
    runner = EmbeddedRunner(cores=1)

    def rows(documents: Sequence[tuple[str, str]]) -> Rows:
        found = [
            {"id": id_, "text": language.prose(text).encode(errors="replace")} for id_, text in documents
        ]
        order = pa.array(range(len(found)), pa.int64())
        return runner.rows(pa.Table.from_pylist(found, DOCUMENTS).append_column(POSITION, order))

    return rows(a), rows(b)


def compare_rows(
    a: Rows, b: Rows, language: Language, config: CompareConfig, scratch: NewScratch
) -> Comparison:
    """What sets each side apart. Both have `id`, prose in `text`, and anything that `with_cells` adds."""
    samples = _sample(a), _sample(b)
    warnings, language = check_languages(*samples, language), of_mixed_sets(*samples, language)
    sides, terms = split_sides((a, b), language, scratch)
    counts = [count_side(side, terms) for side in sides]
    in_memory.require_capacity(sum(side.n_sentences for side in counts), config)

    @cache
    def prepared(side: int) -> in_memory.Prepared:
        return sentences_in_memory(sides[side], terms, language)

    def summarize() -> in_memory.Summaries:
        if config.method != "contrast":
            return in_memory.summaries_by_topics(prepared(0), prepared(1), config)
        picks = partial(_picks, terms=terms, language=language, config=config)
        return picks(sides, counts), picks(sides[::-1], counts[::-1])

    comparison = in_memory.compare_counts(counts[0], counts[1], summarize, config)
    has_topics = config.update_view and comparison.verdict.outcome != "identical"
    topics = in_memory.update_view(prepared(0), prepared(1), config) if has_topics else ()
    side_a, side_b = map(_with_sayable, (comparison.a, comparison.b), sides)
    verdict = judge_units(comparison.verdict, (a, b), counts, language, config)
    return replace(comparison, verdict=verdict, a=side_a, b=side_b, topics=topics, warnings=warnings)


def split_sides(sets: Sequence[Rows], language: Language, scratch: NewScratch) -> tuple[list[Rows], Terms]:
    split = partial(split_documents, language)
    sides = [rows.select("id", "text").map(split, SPLIT, in_python=True).hold(scratch) for rows in sets]
    return sides, Terms.of(sides, language)


def sentences_in_memory(split: Rows, terms: Terms, language: Language) -> in_memory.Prepared:
    """Only for sets within the capacity of the methods that model topics."""
    term_of = terms.by_spelling(terms.spellings)
    return [
        [sentence_at(document, position, term_of, language) for position in range(len(document["keys"]))]
        for document in documents_in(split.collect().sort_by("id"))
    ]


def _with_sayable(side: Side, split: Rows) -> Side:
    words = pa.array([each.word for each in side.words if each.documents >= LEAST_DOCUMENTS], pa.string())
    return replace(side, sayable=tuple(widely_said(split.select("words"), words) if len(words) else ()))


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


def _picks(
    sides: Sequence[Rows],
    counts: Sequence[SideCounts],
    terms: Terms,
    language: Language,
    config: CompareConfig,
) -> tuple[Pick, ...]:
    """For the first side, from its sentences that the other does not say too."""
    weights = word_weights(counts[0], counts[1])
    said_by_other = sides[1].select("keys").map(lambda batch: {"key": batch["keys"].flatten()}, _KEYS)
    scored = contrast.score_sentences(sides[0], terms, weights).join(said_by_other, "key", "anti")
    best = scored.reduce(contrast.best_scored, contrast.best_scored)
    if best is None:
        return ()
    places = list(zip(best["id"].to_pylist(), best["position"].to_pylist(), strict=True))
    wanted: dict[str, list[int]] = defaultdict(list)
    for id_, position in places:
        wanted[id_].append(position)
    found = unpickled(sides[0].map(partial(_sentences, wanted, terms, language), PICKLES).collect())
    sentences = {(each.document, each.position): each for some in found for each in some}
    candidates = map(contrast.Candidate, map(sentences.__getitem__, places), best["typicality"].to_pylist())
    return contrast.select(candidates, weights, config)


def _sentences(
    wanted: Mapping[str, list[int]], terms: Terms, language: Language, batch: pa.RecordBatch
) -> Columns:
    chosen = pa.table(batch).filter(pc.is_in(batch["id"], pa.array(wanted, pa.string())))
    term_of = terms.by_spelling(pc.ascii_split_whitespace(chosen["words"]).combine_chunks().flatten())
    documents = documents_in(chosen)
    return pickles(
        [[sentence_at(each, at, term_of, language) for each in documents for at in wanted[each["id"]]]]
    )
