"""From the counts of two sets to a comparison, and the methods that need both sets in memory."""

from collections.abc import Callable, Sequence

from sparklda.analysis.compare.counts import SideCounts
from sparklda.analysis.compare.results import Comparison, Pick, Side, TopicUpdate
from sparklda.analysis.compare.sentences import Sentence
from sparklda.analysis.compare.verdict import judge
from sparklda.analysis.compare.weights import distinctive_words
from sparklda.config.compare import CompareConfig
from sparklda.errors import InputError

# A topic model of sentences takes minutes beyond this, and keeps dense tables in one process.
MAX_MODELLED_SENTENCES = 50_000

Prepared = Sequence[Sequence[Sentence]]
Summaries = tuple[tuple[Pick, ...], tuple[Pick, ...]]


def compare_counts(
    a: SideCounts, b: SideCounts, summarize: Callable[[], Summaries], config: CompareConfig
) -> Comparison:
    """The verdict, the distinctive words and, unless nothing differs, the summaries."""
    verdict = judge(a, b, config.seed)
    if verdict.outcome == "identical":
        side_a, side_b = (Side(each.n_documents, each.n_sentences, (), ()) for each in (a, b))
        return Comparison(verdict, side_a, side_b)
    picks_a, picks_b = summarize()
    return Comparison(verdict, describe_side(a, b, picks_a, config), describe_side(b, a, picks_b, config))


def require_capacity(n_sentences: int, config: CompareConfig) -> None:
    """Refuse sets that are too large for what the settings ask."""
    if n_sentences <= MAX_MODELLED_SENTENCES:
        return
    limit = f"takes at most {MAX_MODELLED_SENTENCES:,} sentences, and the sets have {n_sentences:,}"
    if config.method != "contrast":
        raise InputError(f"the method {config.method} {limit}; use --method contrast, or --sample")
    if config.update_view:
        raise InputError(f"the update view {limit}; leave out --update-view, or use --sample")


def describe_side(own: SideCounts, other: SideCounts, picks: tuple[Pick, ...], config: CompareConfig) -> Side:
    return Side(own.n_documents, own.n_sentences, picks, distinctive_words(own, other, config.words))


def summaries_by_topics(a: Prepared, b: Prepared, config: CompareConfig) -> Summaries:
    # Imported on demand: the default method need not wait for Numba, Arrow or ARPACK.
    if config.method == "lda":
        from sparklda.analysis.compare.lda import summarize
    else:
        from sparklda.analysis.compare.lsa import summarize
    return summarize(_with_terms(a), _with_terms(b), config)


def update_view(a: Prepared, b: Prepared, config: CompareConfig) -> tuple[TopicUpdate, ...]:
    from sparklda.analysis.compare.updates import topic_updates

    return topic_updates(a, b, config)


def _with_terms(documents: Prepared) -> list[Sentence]:
    return [sentence for document in documents for sentence in document if sentence.terms]
