"""Comparative summarization: precision, the paper's sweep, ROUGE, and how often the verdict is wrong.

Usage: python -m benchmarks.comparative precision|sweep|verdict EVENTS [--pairs N] [--seed N] [--part P]
       python -m benchmarks.comparative rouge REVIEWS SUMMARIES [--pairs N] [--seed N] [--part P]

EVENTS (ECB+) and REVIEWS (Opinosis) have {"topic", "id", "text"} a line, and SUMMARIES has
{"topic", "summary"}. ROUGE needs rouge-score.
"""

import argparse
import random
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

from benchmarks.comparative_pairs import (
    PROTOCOLS,
    Document,
    Pair,
    Topics,
    event_pairs,
    kind_of,
    part_of,
    random_halves,
    read_rows,
    read_topics,
    review_pairs,
)
from sparklda.analysis.compare import lda
from sparklda.analysis.compare.counts import count_side
from sparklda.analysis.compare.on_runner import as_rows, compare_documents, sentences_in_memory, split_sides
from sparklda.analysis.compare.results import Pick
from sparklda.analysis.compare.sentences import Fitness, Sentence
from sparklda.analysis.compare.verdict import judge
from sparklda.config.compare import CompareConfig
from sparklda.rows import no_scratch
from sparklda.text.languages import Language

Summary = Sequence[Pick | Sentence]

ENGLISH = Language.of("en")
METHODS = ("chance", "lda", "lsa", "contrast")
PRIORS = (0.000001, 0.001, 0.01, 0.05, 0.1, 0.5, 1, 5, 10, 50, 100)
LDA_VARIANTS: list[dict[str, Any]] = [
    {"equation": 3},
    {"equation": 4},
    {"similarity": "pearson"},
    {"length_handicap": 0},
    {"length_handicap": 1},
]
SUMMARY_WORDS = (25, 50, 100)


@cache
def prepared(document: Document) -> list[Sentence]:
    (side, _), terms = split_sides(as_rows([document], [], ENGLISH), ENGLISH, no_scratch)
    return [sentence for its in sentences_in_memory(side, terms, ENGLISH) for sentence in its]


def sentences_of(side: list[Document]) -> list[Sentence]:
    return [sentence for document in side for sentence in prepared(document) if sentence.terms]


def summaries(pair: Pair, method: str, config: CompareConfig) -> list[Summary]:
    if method != "chance":
        comparison = compare_documents(pair.a, pair.b, ENGLISH, replace(config, method=method))
        return [comparison.a.picks, comparison.b.picks]
    rng = random.Random(str(pair))
    fit = [[each for each in sentences_of(side) if each.fitness == Fitness.GOOD] for side in (pair.a, pair.b)]
    return [rng.sample(side, min(len(side), config.sentences)) for side in fit]


def precision(pair: Pair, both_picks: list[Summary], events: Topics) -> float:
    """The share of picks that come from their side's own event."""
    return fmean(
        pick.document in dict(events[own])
        for picks, own in zip(both_picks, (pair.own_a, pair.own_b), strict=True)
        for pick in picks
    )


def mean_and_error(values: list[float]) -> str:
    return f"{fmean(values):.3f} ± {stdev(values) / len(values) ** 0.5:.3f}"


def print_row(cells: Iterable[object]) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def report_precision(events: Topics, options: argparse.Namespace) -> None:
    print_row(["Method", *PROTOCOLS, "CPU seconds a pair"])
    drawn = [event_pairs(events, protocol, options.pairs, options.seed) for protocol in PROTOCOLS]
    for method in options.methods:
        start = time.process_time()
        scores = [
            [precision(pair, summaries(pair, method, CompareConfig()), events) for pair in pairs]
            for pairs in drawn
        ]
        seconds = (time.process_time() - start) / sum(map(len, drawn))
        print_row([method, *map(mean_and_error, scores), f"{seconds:.2f}"])


def lda_precisions(
    pairs: list[Pair], events: Topics, config: CompareConfig, variants: list[dict[str, Any]]
) -> list[str]:
    """The variants differ only after sampling, so they share each pair's models."""
    scores = defaultdict(list)
    for pair in pairs:
        a, b = lda.fit_sides(sentences_of(pair.a), sentences_of(pair.b), config)
        for index, changes in enumerate(variants):
            variant = replace(config, **changes)
            scores[index].append(
                precision(pair, [lda.select(a, b, variant), lda.select(b, a, variant)], events)
            )
    return [mean_and_error(values) for values in scores.values()]


def report_sweep(events: Topics, options: argparse.Namespace) -> None:
    """One prior at a time, with the other at the paper's value."""
    pairs = event_pairs(events, "identical", options.pairs, options.seed)
    config = CompareConfig(sweeps=options.sweeps)
    print_row(LDA_VARIANTS)
    print_row(lda_precisions(pairs, events, config, LDA_VARIANTS))
    print_row(["Value", "alpha, eq. 3", "alpha, eq. 4", "beta, eq. 3", "beta, eq. 4"])
    for value in PRIORS:
        swept = replace(config, alpha=value), replace(config, beta=value)
        cells = [cell for each in swept for cell in lda_precisions(pairs, events, each, LDA_VARIANTS[:2])]
        print_row([f"{value:g}", *cells])


def report_verdict(events: Topics, options: argparse.Namespace) -> None:
    rng = random.Random(options.seed)
    cases = {}
    for n_events in 1, 3, 10:
        sets = [rng.sample(list(events.values()), n_events) for _ in range(options.pairs)]
        pooled = [[document for event in chosen for document in event] for chosen in sets]
        cases[f"random halves of {n_events} events"] = [random_halves(each, rng) for each in pooled]
    shuffled = [rng.sample(each, len(each)) for each in pooled]
    cases["5 random articles against the rest of 10 events"] = [(each[:5], each[5:]) for each in shuffled]
    for protocol in PROTOCOLS:
        cases[protocol] = [(p.a, p.b) for p in event_pairs(events, protocol, options.pairs, options.seed)]
    outcomes = ("different", "chance", "untested")
    print_row(["Pairs", *outcomes])
    for name, pairs in cases.items():
        split = (split_sides(as_rows(a, b, ENGLISH), ENGLISH, no_scratch) for a, b in pairs)
        counted = ([count_side(side, terms) for side in sides] for sides, terms in split)
        found = Counter[str](judge(a, b, seed).outcome for seed, (a, b) in enumerate(counted))
        print_row([name, *(found[outcome] for outcome in outcomes)])


def first_words(picks: Summary, n_words: int) -> str:
    words = [word for pick in picks for word in pick.text.split() if any(map(str.isalnum, word))]
    if len(words) < n_words:
        raise ValueError(f"a summary has {len(words)} words, too few to compare at {n_words}")
    return " ".join(words[:n_words])


def report_rouge(reviews: Topics, options: argparse.Namespace) -> None:
    """Recall of the human summaries of each side's own topic, with every summary cut to one length."""
    from rouge_score.rouge_scorer import RougeScorer
    from rouge_score.tokenizers import DefaultTokenizer

    tokenizer = DefaultTokenizer(use_stemmer=True)
    tokenizer.tokenize = cache(tokenizer.tokenize)
    scorer = RougeScorer(["rouge1", "rouge2"], tokenizer=tokenizer)
    references = defaultdict(list)
    for row in read_rows(options.files[1]):
        references[row["topic"]].append(row["summary"])

    def recall(picks: Summary, topic: str, measure: str, n_words: int) -> float:
        summary = first_words(picks, n_words)
        return fmean(scorer.score(reference, summary)[measure].recall for reference in references[topic])

    columns = [(measure, n_words) for measure in scorer.rouge_types for n_words in SUMMARY_WORDS]
    print_row(["Method", *(f"{measure} at {n_words}" for measure, n_words in columns)])
    for method in options.methods:
        recalls = defaultdict(list)
        for pair in review_pairs(reviews, options.pairs, options.seed):
            picks_a, picks_b = summaries(pair, method, CompareConfig(sentences=20))
            for column in columns:
                both = recall(picks_a, pair.own_a, *column), recall(picks_b, pair.own_b, *column)
                recalls[column].append(fmean(both))
        print_row([method, *map(mean_and_error, recalls.values())])


REPORTS = {
    "precision": report_precision,
    "sweep": report_sweep,
    "verdict": report_verdict,
    "rouge": report_rouge,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("report", choices=REPORTS)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--pairs", type=int, default=100)
    parser.add_argument("--seed", type=int, default=2, help="of the pairs; tuning used 1")
    parser.add_argument("--part", choices=("held-out", "tuning", "all"), default="held-out")
    parser.add_argument("--methods", choices=METHODS, nargs="+", default=METHODS)
    parser.add_argument("--sweeps", type=int, help="Gibbs sweeps in the sweep over priors")
    options = parser.parse_args()
    if len(options.files) != (2 if options.report == "rouge" else 1):
        parser.error("rouge takes the reviews and their summaries; the other reports take the events")
    group_of = str if options.report == "rouge" else kind_of
    REPORTS[options.report](part_of(read_topics(options.files[0]), options.part, group_of), options)


if __name__ == "__main__":
    main()
