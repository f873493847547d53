"""A comparison as JSON, as text, as table rows and as a page."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import PurePosixPath
from typing import Any

from sparklda.analysis.compare.results import PairResult, Pick, Side
from sparklda.analysis.disclosure import LEAST_DOCUMENTS
from sparklda.report.credit import are_from_wikipedia
from sparklda.report.origins import Origins, is_shown
from sparklda.report.private import without_folders
from sparklda.report.rendering import render
from sparklda.report.terminal import table

_PAIRS_ON_A_PAGE = 200


def as_json(result: PairResult) -> dict[str, Any]:
    """Plain values; the other forms are made from them."""
    comparison = result.comparison
    if comparison is None:
        verdict = {"outcome": "error", "message": result.error, "p_value": None, "unit": None}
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
            | ({} if side.sentiment is None else {"sentiment": side.sentiment})
            for name, side in sides.items()
        },
        "words": {name: list(map(asdict, side.words)) for name, side in sides.items()},
        "topics": [
            {key: value for key, value in asdict(topic).items() if key != "sayable"}
            for topic in (comparison.topics if comparison else ())
        ],
    }


def as_private(result: PairResult) -> PairResult:
    """Without sentences, titles, the cause of an error, and the words that too few documents have."""
    if result.comparison is None:
        return PairResult(result.a, result.b, None, error="the pair could not be compared")
    a, b = (
        replace(
            side,
            picks=(),
            sentiment=side.sentiment if side.n_documents >= LEAST_DOCUMENTS else None,
            words=tuple(each for each in side.words if each.word in side.sayable),
        )
        for side in (result.comparison.a, result.comparison.b)
    )
    topics = tuple(
        replace(topic, words=tuple(word for word in topic.words if word in topic.sayable))
        for topic in result.comparison.topics
        if topic.sayable
    )
    verdict = result.comparison.verdict
    verdict = replace(verdict, message=verdict.message.removesuffix(f", by {verdict.unit}"), unit=None)
    shown = replace(result.comparison, verdict=verdict, a=a, b=b, topics=topics, warnings=())
    return PairResult(result.a, result.b, shown)


def labels_of_paths(results: Sequence[PairResult], *, private: bool) -> dict[str, str]:
    """For sets that are files: as few of their last names as tell them apart, or if private, a number."""
    paths = list(dict.fromkeys(name for result in results for name in (result.a, result.b)))
    parts = [[part for part in PurePosixPath(path).parts if part != "/"] for path in paths]
    for length in range(1, 1 if private else max(map(len, parts)) + 1):
        labels = ["/".join(its[-length:]) or "." for its in parts]
        if len(set(labels)) == len(paths):
            return dict(zip(paths, labels, strict=True))
    return {path: f"Set {number}" for number, path in enumerate(paths, 1)}


def labelled(result: PairResult, labels: Mapping[str, str]) -> PairResult:
    a, b = (labels.get(name, name) for name in (result.a, result.b))
    return replace(result, a=a, b=b, error=result.error and without_folders(result.error))


def as_text(result: PairResult) -> str:
    shown = as_json(result)
    parts = [f"{result.a} against {result.b}: {shown['verdict']['message']}."]
    for side in "ab":
        if shown[side] or shown["words"][side]:
            about = shown["sets"][side]
            size = f"{about['documents']:,} documents, {about['sentences']:,} sentences"
            size += f", tone {about['sentiment']:+.2f}" if "sentiment" in about else ""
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


def stored_for_page(stored: Any, group: Sequence[str], *, private: bool) -> Any:
    """From what a snapshot's drift/ records: the result of `with_origins`, with its `private` form."""
    if private or not stored:
        return stored and stored.get("private")

    def shown(pick: dict[str, Any]) -> dict[str, Any]:
        # Format 2 stored every cell.
        origin = pick.get("origin")
        cells = [cell for cell in origin["cells"] if is_shown(cell[0], group)] if origin else []
        return pick | {"origin": origin and origin | {"cells": cells}}

    return stored | {side: list(map(shown, stored[side])) for side in "ab"}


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
