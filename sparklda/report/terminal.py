"""Results as plain text, for stdout."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from sparklda.analysis.study.labels import Row
from sparklda.report.figures import FIGURES

_SHOWN_TEMPLATES = 10


def printable(text: str) -> str:
    """Users' text must not steer the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "\ufffd", text)


def table(rows: Sequence[Sequence[str]], is_number: Sequence[bool]) -> str:
    widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
    aligned = (
        (
            cell.rjust(width) if right else cell.ljust(width)
            for cell, width, right in zip(row, widths, is_number, strict=True)
        )
        for row in rows
    )
    return "\n".join("  ".join(cells).rstrip() for cells in aligned)


def metrics_table(metrics: Sequence[Row]) -> str:
    rows = [
        [figure.heading for figure in FIGURES],
        *([figure.show(row) for figure in FIGURES] for row in metrics),
    ]
    return table(rows, [figure.is_number for figure in FIGURES])


def one_line(text: str) -> str:
    return " ".join(text.split())


def scores_table(scores: Mapping[str, float | None]) -> str:
    return table(
        [[name, "-" if value is None else f"{value:,.6g}"] for name, value in scores.items()], [False, True]
    )


def answers_table(answers: Sequence[Row]) -> str:
    rows = [
        [
            row["corpus"],
            str(row["topics"]),
            row["setting"] + ("" if row["is_within_margins"] else " (nearest)"),
            f"{row['core_seconds']:,.1f}",
            f"{row['time_saved']:.0%}",
            f"{row['perplexity']:,.0f}" if row["perplexity"] else "-",
            f"{row['npmi']:.3f}",
        ]
        for row in sorted(answers, key=lambda row: (row["corpus"], row["topics"]))
    ]
    heading = [
        "Corpus",
        "Topics",
        "Quickest setting that is about the best",
        "Core seconds",
        "Saved",
        "Perplexity",
        "NPMI",
    ]
    return table([heading, *rows], [False, True, False, True, True, True, True])


def duration(seconds: float) -> str:
    size, unit = (1, "s") if seconds < 120 else (60, "min") if seconds < 7200 else (3600, "h")
    return f"{seconds / size:,.0f} {unit}"


def ingest_counts(facts: Mapping[str, Any]) -> str:
    skipped = facts["skipped"]
    reasons = ", ".join(f"{reason} {count:,}" for reason, count in skipped.items())
    line = f"{facts['articles']:,} articles ({facts['language']}), {sum(skipped.values()):,} skipped"
    return f"{line}: {reasons}" if skipped else line


def dropped_templates(facts: Mapping[str, Any]) -> str:
    commonest = list(facts["dropped_templates"].items())[:_SHOWN_TEMPLATES]
    return "Templates dropped most often: " + ", ".join(f"{name} {count:,}" for name, count in commonest)
