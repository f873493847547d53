"""What to use on a corpus: the quickest setting that is about as good as the best."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import mean, stdev

from sparklda.analysis.study.labels import Row, setting_labels
from sparklda.config.steering import ENOUGH_GAIN

PERPLEXITY_MARGIN, NPMI_MARGIN = 0.01, 0.05

IDENTITY = (
    *("corpus", "language", "engine", "summarizer", "rate", "rate_unit", "topics", "iterations"),
    *("finish_passes", "control_for", "model", "command"),
)
AVERAGED = (
    *("sketch_tokens", "summarize_core_seconds", "train_core_seconds", "core_seconds"),
    *("perplexity", "perplexity_own_vocabulary", "npmi", "diversity", "js_paper", "js_mean"),
)
SPREAD = ("core_seconds", "perplexity", "npmi")


def by_setting(models: Sequence[Row]) -> list[Row]:
    """Means and standard deviations over seeds. `model` and `command` are those of the lowest seed."""
    groups: dict[tuple[str, str], dict[int, Row]] = defaultdict(dict)
    # A study's command trains one of its models again, as `default`. That is no second seed.
    for row in sorted(models, key=lambda row: (row["seed"], row["model"] == "default")):
        if row["npmi"] is not None:
            cost = row["summarize_core_seconds"] + row["train_core_seconds"]
            groups[row["corpus"], row["options"]].setdefault(row["seed"], row | {"core_seconds": cost})
    settings = []
    seeded = [list(by_seed.values()) for by_seed in groups.values()]
    for rows, label in zip(seeded, setting_labels([rows[0] for rows in seeded]), strict=True):
        values = {name: [row[name] for row in rows if row[name] is not None] for name in AVERAGED}
        settings.append(
            {name: rows[0][name] for name in IDENTITY}
            | {
                "setting": label,
                "seeds": len(rows),
                "sketch_sampled": rows[0]["sketch_sampled"],
            }
            | {name: float(mean(found)) if found else None for name, found in values.items()}
            | {f"{name}_sd": stdev(values[name]) if len(values[name]) > 1 else None for name in SPREAD}
        )
    return sorted(settings, key=lambda row: (row["corpus"], row["topics"], row["core_seconds"]))


def answers(settings: Sequence[Row]) -> list[Row]:
    """One for each corpus and number of topics, since more topics nearly always lower perplexity.

    Within a corpus, the one chosen among the most settings comes first, and then the lowest perplexity.
    """
    groups: dict[tuple[str, int], list[Row]] = defaultdict(list)
    for row in settings:
        groups[row["corpus"], row["topics"]].append(row)
    found = map(_answer, groups.values())
    return sorted(found, key=lambda row: (row["corpus"], -row["compared"], row["perplexity"] or 0))


def _answer(rivals: list[Row]) -> Row:
    best_perplexity = min(row["perplexity"] or 0 for row in rivals)
    best_npmi = max(row["npmi"] for row in rivals)

    def gaps(row: Row) -> tuple[float, float]:
        perplexity = row["perplexity"] / best_perplexity - 1 if best_perplexity else 0.0
        return perplexity, (best_npmi - row["npmi"]) / max(abs(best_npmi), 1e-9)

    def margins_used(row: Row) -> float:
        perplexity, npmi = gaps(row)
        return max(round(perplexity / PERPLEXITY_MARGIN, 9), round(npmi / NPMI_MARGIN, 9), 1)

    plain = [row for row in rivals if is_baseline(row)]
    baseline = min(plain or rivals, key=lambda row: row["perplexity"] or 0)
    worthwhile = (
        row for row in rivals if row["core_seconds"] <= baseline["core_seconds"] or _is_better(row, baseline)
    )
    # If none is within both margins, the one that is nearest.
    chosen = min(worthwhile, key=lambda row: (margins_used(row), row["core_seconds"]))
    return chosen | {
        "compared": len(rivals),
        "is_within_margins": margins_used(chosen) == 1,
        "perplexity_gap": gaps(chosen)[0],
        "npmi_gap": gaps(chosen)[1],
        "baseline": baseline["setting"],
        "baseline_core_seconds": baseline["core_seconds"],
        "time_saved": 1 - chosen["core_seconds"] / baseline["core_seconds"],
    }


def _is_better(row: Row, other: Row) -> bool:
    """By more than one margin, with a loss in one measure set against a gain in the other."""
    by_perplexity = 1 - row["perplexity"] / other["perplexity"] if other["perplexity"] else 0.0
    by_npmi = (row["npmi"] - other["npmi"]) / max(abs(other["npmi"]), 1e-9)
    return bool(by_perplexity / PERPLEXITY_MARGIN + by_npmi / NPMI_MARGIN > 1)


def is_baseline(row: Row) -> bool:
    """The paper's: all of the text, and no finishing."""
    return row["summarizer"] == "full" and not (
        row["finish_passes"] or row["sketch_sampled"] or row["control_for"]
    )


def compared_topic_counts(chosen: Sequence[Row], models: Sequence[Row]) -> Iterator[str]:
    """For each corpus that has several numbers of topics: which to use, by the rule of --topics auto."""
    unigram = {row["corpus"]: row["unigram_perplexity"] for row in models if row["unigram_perplexity"]}
    for corpus, without_topics in unigram.items():
        own = [row for row in chosen if row["corpus"] == corpus and row["perplexity"]]
        gains = {row["topics"]: math.log(without_topics / row["perplexity"]) for row in own}
        if len(gains) > 1 and (most := max(gains.values())) > 0:
            fewest = min(topics for topics, gain in gains.items() if gain >= ENOUGH_GAIN * most)
            coherent = max(own, key=lambda row: row["npmi"])["topics"]
            yield (
                f"{corpus}: {fewest} topics are the fewest that give {ENOUGH_GAIN:.0%} of what any number "
                f"tried adds in predicting held-out words, and {coherent} are the most coherent."
            )
