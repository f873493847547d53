"""How a model's row of metrics is shown, the same on the page and in the terminal."""

from collections.abc import Callable
from typing import NamedTuple

from sparklda.analysis.study.labels import Row, trained_on


class Figure(NamedTuple):
    heading: str
    meaning: str
    show: Callable[[Row], str]
    is_number: bool = True


def _number(column: str, form: str) -> Callable[[Row], str]:
    return lambda row: "-" if row[column] is None else format(row[column], form)


def seconds(value: float) -> str:
    """With enough digits for a reader to check a ratio of two."""
    return format(value, ",.2f" if value < 10 else ",.1f")


FIGURES = (
    Figure("Model", "", lambda row: row["model"] + (" (stale)" if row["stale"] else ""), is_number=False),
    Figure("Engine", "The method that trained the sketch.", lambda row: row["engine"], is_number=False),
    Figure(
        "Sketch",
        "A model starts as a rough sketch, trained on this text. “auto 30%” means summaries of 30% of each "
        "document's sentences, chosen by the summarizer named auto.",
        trained_on,
        is_number=False,
    ),
    Figure(
        "Passes", "How often the sketch was then refined on the full text.", _number("finish_passes", "d")
    ),
    Figure("Topics", "", _number("topics", "d")),
    Figure(
        "Core seconds",
        "The time that summarizing and training would take on one processor core.",
        lambda row: seconds(row["summarize_core_seconds"] + row["train_core_seconds"]),
    ),
    Figure(
        "Perplexity",
        "How hard the model finds it to predict documents that it never saw, as if it were choosing each "
        "word from this many. Lower is better.",
        _number("perplexity", ",.0f"),
    ),
    Figure(
        "NPMI",
        "Coherence: whether a topic's top words really occur together. 0 is chance, and 1 is always.",
        _number("npmi", ".3f"),
    ),
    Figure(
        "Diversity",
        "The share of all the topics' top words that are distinct. It is low when topics repeat each other.",
        _number("diversity", ".2f"),
    ),
)
# The page has room for two more than the terminal.
SCORES = (
    *FIGURES,
    Figure(
        "JS, mean",
        "How far apart two topics are on average (Jensen-Shannon divergence): 0 if equal, 0.693 if they "
        "share no word.",
        _number("js_mean", ".3f"),
    ),
    Figure("JS, paper", "A sum of such distances, as the paper reports it.", _number("js_paper", ",.0f")),
)
