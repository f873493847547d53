"""A model's settings in words, from its row of metrics."""

import json
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

Row = dict[str, Any]


def text_label(summary: Row) -> str:
    if summary["summarizer"] == "full":
        return "full text"
    unit = " of tokens" if summary["rate_unit"] == "tokens" else ""
    return f"{summary['summarizer']} {100 * summary['rate']:.3g}%{unit}"


def trained_on(row: Row) -> str:
    if row["control_for"]:
        return f"whole articles, as much as {row['control_for']}"
    return text_label(row) + (", sampled" if row["sketch_sampled"] else "")


def setting_label(row: Row) -> str:
    engine = f"{row['iterations']:,} " + (
        "sweeps" if row["engine"] == "gibbs" else f"iterations of {row['engine']}"
    )
    if (sketches := row.get("sketches") or 1) > 1:
        engine = f"{sketches} sketches of {engine}"
    parts = [trained_on(row), engine if row["iterations"] else "from an earlier model"]
    parts += ["learned priors"] if row["learn_priors"] else []
    return ", ".join([*parts, f"{row['finish_passes']} passes"] if row["finish_passes"] else parts)


def setting_labels(rows: Sequence[Row]) -> list[str]:
    """Models that `setting_label` would call the same also get the options in which they differ."""
    keys = [(row["corpus"], row["topics"], setting_label(row)) for row in rows]
    options = [json.loads(row["options"]) for row in rows]
    alike: dict[tuple[str, int, str], list[Row]] = defaultdict(list)
    for key, its in zip(keys, options, strict=True):
        alike[key].append(its)

    def differences(own: Row, others: list[Row]) -> list[str]:
        names = [name for name, value in own.items() if any(other.get(name) != value for other in others)]
        shown = {name: own[name] for name in names if own[name] is not None}
        return [
            f"{name} {value if isinstance(value, int | float | str) else 'given'}"
            for name, value in shown.items()
        ]

    return [
        ", ".join([key[2], *differences(its, alike[key])]) for key, its in zip(keys, options, strict=True)
    ]
