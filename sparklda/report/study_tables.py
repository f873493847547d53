"""A study's Parquet reports. Tables 1 to 4 and Figures 5 to 8 are numbered as in the paper."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import mean

import pyarrow as pa

from sparklda import schemas
from sparklda.analysis.study.answers import answers, is_baseline
from sparklda.analysis.study.labels import Row

_PROTOCOL = ("corpus", "language", "engine", "iterations")
_PERPLEXITIES, _DIVERGENCES = ("perplexity", "perplexity_own_vocabulary", "npmi"), ("js_paper", "js_mean")


def study_tables(
    settings: Sequence[Row], sizes: Sequence[Row], summaries: Sequence[Row]
) -> dict[str, pa.Table]:
    """`sizes` has a row for each corpus, and `summaries` one for each of their settings of summaries."""
    full = [row for row in settings if is_baseline(row)]
    summarized = [row for row in settings if _follows_paper(row)]
    by_topics, by_rate = [*_PROTOCOL, "summarizer", "topics"], [*_PROTOCOL, "summarizer", "rate"]
    tables = {
        "settings": settings,
        "answers": answers(settings),
        "table_1": sizes,
        "table_2": list(map(_an_article, sizes)),
        "table_3": _means(full, [*_PROTOCOL, "topics"], ["train_core_seconds"]),
        "table_4": _with_savings(_means(summarized, by_topics, ["train_core_seconds", "core_seconds"]), full),
        "figure_5": _means(full + summarized, by_topics, _PERPLEXITIES),
        "figure_6": _means(full + summarized, by_rate, _PERPLEXITIES),
        "figure_7": _means(full + summarized, by_topics, _DIVERGENCES),
        "figure_8": _means(full + summarized, by_rate, _DIVERGENCES),
        "summary_quality": summaries,
    }
    return {name: pa.Table.from_pylist(list(rows), schemas.STUDY[name]) for name, rows in tables.items()}


def _follows_paper(row: Row) -> bool:
    is_plain = not (row["finish_passes"] or row["sketch_sampled"])
    return is_plain and row["summarizer"] != "full" and row["rate_unit"] == "sentences"


def _an_article(size: Row) -> Row:
    totals = {
        "words": size["words"],
        "unique_words": size["unique_words_summed"],
        "sentences": size["sentences"],
    }
    return size | {name: (total or 0) / size["articles"] for name, total in totals.items()}


def _means(rows: Sequence[Row], keys: Sequence[str], measures: Sequence[str]) -> list[Row]:
    groups: dict[tuple[object, ...], list[Row]] = defaultdict(list)
    for row in sorted(rows, key=lambda row: [row[key] for key in keys]):
        groups[tuple(row[key] for key in keys)].append(row)
    return [
        dict(zip(keys, values, strict=True))
        | {name: None if its[0][name] is None else mean(row[name] for row in its) for name in measures}
        for values, its in groups.items()
    ]


def _with_savings(summarized: list[Row], full: Sequence[Row]) -> list[Row]:
    keys = [*_PROTOCOL, "topics"]
    baselines = {tuple(row[key] for key in keys): row["train_core_seconds"] for row in full}
    for row in summarized:
        if baseline := baselines.get(tuple(row[key] for key in keys)):
            row["time_saved"] = 1 - row["train_core_seconds"] / baseline
            row["time_saved_with_summarizing"] = 1 - row["core_seconds"] / baseline
    return summarized
