"""The race's table and plot, for one number of topics. `clock` is "wall" or "core"."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from statistics import mean
from typing import Any

import numpy as np

from benchmarks.race.task import FULL_SWEEPS, Seconds
from sparklda.lda.metrics.agreement import agreement

OURS, MALLET, AVERAGED = "sparklda", "mallet", "mallet, averaged"
MOST_PERPLEXITY, LEAST_NPMI = 1.01, 0.95

_COLUMNS = {
    "iterations": ("Iterations", ",.0f"),
    "seeds": ("Seeds", "d"),
    "seconds": ("Seconds", ",.1f"),
    "fuller_seconds": ("Fuller", ",.1f"),
    "scoring_seconds": ("Scoring", ",.1f"),
    "perplexity": ("Perplexity", ",.1f"),
    "npmi": ("NPMI", ".3f"),
    "diversity": ("Diversity", ".2f"),
    "agreement": ("Agreement", ".2f"),
    "nmi": ("NMI", ".3f"),
    "purity": ("Purity", ".3f"),
}
Row = dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class Point:
    """One trainer, from one seed, after some iterations."""

    trainer: str
    iterations: int
    learns_priors: bool
    seconds: Seconds
    fuller_seconds: Seconds | None = None
    scoring_seconds: Seconds
    perplexity: float
    npmi: float
    diversity: float
    nmi: float | None = None
    purity: float | None = None
    top_words: list[list[int]]


def means(points: Sequence[Point], clock: str) -> list[Row]:
    """A row for each trainer and number of iterations, over its seeds."""
    groups: dict[tuple[str, int], list[Point]] = {}
    for point in points:
        groups.setdefault((point.trainer, point.iterations), []).append(point)
    rows = []
    for (trainer, _), its in groups.items():
        row: Row = {"trainer": trainer, "seeds": len(its)}
        for name in _COLUMNS:
            if getattr(its[0], name, None) is not None:
                values = (getattr(point, name) for point in its)
                row[name] = mean(
                    getattr(each, clock) if isinstance(each, Seconds) else each for each in values
                )
        if pairs := list(combinations((np.array(point.top_words) for point in its), 2)):
            row["agreement"] = mean(agreement(*pair) for pair in pairs)
        rows.append(row)
    return rows


def _full_run(rows: Sequence[Row], trainer: str) -> Row | None:
    return next((row for row in rows if (row["trainer"], row["iterations"]) == (trainer, FULL_SWEEPS)), None)


def _bounds(mallet: Row) -> tuple[float, float]:
    """The perplexity and the NPMI that count as equal quality."""
    return MOST_PERPLEXITY * mallet["perplexity"], mallet["npmi"] - (1 - LEAST_NPMI) * abs(mallet["npmi"])


def _is_equal(row: Row, mallet: Row | None) -> bool:
    return (
        mallet is not None and row["perplexity"] <= _bounds(mallet)[0] and row["npmi"] >= _bounds(mallet)[1]
    )


def _shown(rows: Sequence[Row]) -> Iterator[Row]:
    """Each trainer's soonest row of equal quality, and its last."""
    for trainer in dict.fromkeys(row["trainer"] for row in rows):
        *earlier, last = sorted(
            (row for row in rows if row["trainer"] == trainer), key=lambda row: row["seconds"]
        )
        yield from [row for row in earlier if _is_equal(row, _full_run(rows, MALLET))][:1]
        yield last


def _ratios(rows: Sequence[Row]) -> Iterator[str]:
    ours = next(row for row in rows if row["trainer"] == OURS)
    peers = [row for row in rows if not row["trainer"].startswith(OURS)]
    equal = [row for row in peers if _is_equal(row, _full_run(rows, MALLET))]
    soonest = min(equal, key=lambda row: row["seconds"], default=None)
    for peer in filter(None, [_full_run(rows, MALLET), _full_run(rows, AVERAGED), soonest]):
        sooner, fuller = (peer["seconds"] / ours[name] for name in ("seconds", "fuller_seconds"))
        yield (
            f"- Against {peer['trainer']} at {peer['iterations']:,.0f} iterations: {sooner:.1f}x sooner, or "
            f"{fuller:.1f}x by the fuller time; perplexity {ours['perplexity'] / peer['perplexity']:.3f} "
            f"and NPMI {ours['npmi'] / peer['npmi']:.2f} times theirs"
        )


def table(rows: Sequence[Row]) -> str:
    names = [name for name in _COLUMNS if any(name in row for row in rows)]
    lines = [
        ["Trainer", *(_COLUMNS[name][0] for name in names), "Equal quality"],
        ["---", *["--:"] * len(names), "---"],
    ]
    mallet = _full_run(rows, MALLET)
    for row in _shown(rows):
        cells = (format(row[name], _COLUMNS[name][1]) if name in row else "" for name in names)
        lines.append([row["trainer"], *cells, ("yes" if _is_equal(row, mallet) else "no") if mallet else ""])
    return "\n".join([*(f"| {' | '.join(line)} |" for line in lines), "", *_ratios(rows)])


def write_plot(rows: Sequence[Row], clock: str, path: Path) -> None:
    from matplotlib.figure import Figure
    from matplotlib.ticker import StrMethodFormatter

    figure, mallet = Figure(figsize=(9, 3.6), layout="constrained"), _full_run(rows, MALLET)
    titles = {"perplexity": "Perplexity (lower is better)", "npmi": "Coherence, NPMI (higher is better)"}
    trainers = dict.fromkeys(row["trainer"] for row in rows if not row["trainer"].startswith(f"{OURS},"))
    for axes, (measure, title) in zip(figure.subplots(1, 2), titles.items(), strict=True):
        for trainer in trainers:
            its = sorted((row["seconds"], row[measure]) for row in rows if row["trainer"] == trainer)
            style, size = ("*", 12) if trainer == OURS else (".-", 6)
            axes.plot(*zip(*its, strict=True), style, markersize=size, label=trainer)
        if mallet:
            axes.axhline(mallet[measure], color="grey", linestyle=":", label="MALLET's 1,000 sweeps")
        axes.set(xscale="log", xlabel="Core seconds" if clock == "core" else "Seconds", title=title)
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        axes.spines[["top", "right"]].set_visible(False)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right center", frameon=False)
    figure.savefig(path, metadata={"Date": None} if path.suffix == ".svg" else None)
