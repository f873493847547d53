"""A model's settings in words, from its row of metrics."""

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
