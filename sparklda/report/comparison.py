"""A comparison as JSON, as text, as table rows and as a page."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from sparklda.analysis.compare.results import PairResult, Pick, Side
from sparklda.report.credit import are_from_wikipedia
from sparklda.report.origins import Origins
from sparklda.report.rendering import render
from sparklda.report.terminal import table

_PAIRS_ON_A_PAGE = 200


def as_json(result: PairResult) -> dict[str, Any]:
    """Plain values; the other forms are made from them."""
    comparison = result.comparison
    if comparison is None:
        verdict = {"outcome": "error", "message": result.error, "p_value": None}
        sides = dict.fromkeys("ab", Side(0, 0, (), ()))
    else:
        verdict, sides = asdict(comparison.verdict), {"a": comparison.a, "b": comparison.b}
    picks = {
        name: [asdict(pick) | {"title": titles.get(pick.document)} for pick in side.picks]
        for (name, side), titles in zip(sides.items(), result.titles, strict=True)
    }
    return picks | {
        "verdict": verdict,
        "sets": {
            name: {
                "name": getattr(result, name),
                "documents": side.n_documents,
                "sentences": side.n_sentences,
            }
            for name, side in sides.items()
        },
        "words": {name: list(map(asdict, side.words)) for name, side in sides.items()},
        "topics": list(map(asdict, comparison.topics)) if comparison else [],
    }


def as_text(result: PairResult) -> str:
    shown = as_json(result)
    parts = [f"{result.a} against {result.b}: {shown['verdict']['message']}."]
    for side in "ab":
        if shown[side] or shown["words"][side]:
            about = shown["sets"][side]
            size = f"{about['documents']:,} documents, {about['sentences']:,} sentences"
            heading = f"{side.upper()}: {about['name']} ({size})"
            picks = [
                f"{rank:>3}. {pick['text']} [{pick['title'] or pick['document']}]"
                for rank, pick in enumerate(shown[side], 1)
            ]
            words = ", ".join(
                f"{word['word']} {word['count']:,}/{word['other_count']:,}" for word in shown["words"][side]
            )
            parts.append("\n".join([heading, *picks, f"Words (count here/there): {words or 'none'}"]))
    if shown["topics"]:
        rows = [
            [topic["trend"], f"{topic['share_a']:.1%}", f"{topic['share_b']:.1%}", " ".join(topic["words"])]
            for topic in shown["topics"]
        ]
        parts.append(table([["From A to B", "In A", "In B", "Words"], *rows], [False, True, True, False]))
    return "\n\n".join(parts)


def comparison_rows(results: Sequence[PairResult]) -> dict[str, list[dict[str, Any]]]:
    tables: dict[str, list[dict[str, Any]]] = {"verdicts": [], "sentences": [], "words": [], "topics": []}
    for result in results:
        shown, pair = as_json(result), {"a": result.a, "b": result.b}
        tables["verdicts"].append(pair | shown["verdict"])
        tables["topics"] += [pair | topic for topic in shown["topics"]]
        for side in "ab":
            for name, items in (("sentences", shown[side]), ("words", shown["words"][side])):
                tables[name] += [
                    pair | item | {"side": side, "rank": rank} for rank, item in enumerate(items, 1)
                ]
    return tables


def picks_by_set(results: Sequence[PairResult]) -> dict[str, list[Pick]]:
    """Of the pairs that fit on a page."""
    picks: dict[str, list[Pick]] = defaultdict(list)
    for result in results[:_PAIRS_ON_A_PAGE]:
        if result.comparison:
            picks[result.a] += result.comparison.a.picks
            picks[result.b] += result.comparison.b.picks
    return dict(picks)


def with_origins(result: PairResult, origins: Mapping[str, Origins]) -> dict[str, Any]:
    """As JSON, with each sentence's `origin`. `origins` are by set."""
    shown = as_json(result)
    for side, name in (("a", result.a), ("b", result.b)):
        for pick in shown[side]:
            pick["origin"] = origins.get(name, {}).get((pick["document"], pick["text"]))
    return shown


def comparison_page(results: Sequence[PairResult], origins: Mapping[str, Origins], *, private: bool) -> str:
    pairs = [with_origins(result, origins) for result in results[:_PAIRS_ON_A_PAGE]]
    urls = [dict(origin["cells"]).get("url") for found in origins.values() for origin in found.values()]
    return render(
        "comparison.html",
        pairs=pairs,
        left_out=len(results) - len(pairs),
        private=private,
        is_wikipedia=are_from_wikipedia(urls),
    )
