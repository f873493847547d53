"""What changed since the last snapshot, as the page tells it."""

from collections.abc import Mapping, Sequence
from typing import Any

from sparklda.analysis.drift.changed_text import COMPARED_ARTICLES
from sparklda.analysis.study.labels import Row
from sparklda.report.comparison import stored_for_page
from sparklda.report.views import ModelView
from sparklda.schemas import REMOVED
from sparklda.store.models import Topic

_SHOWN_MOVES = 10
_WORD_LISTS = ("words", "words_gained", "words_lost")
_CHECKS = {
    "articles": "The number of documents",
    "tokens_an_article": "The number of words in a document",
    "skip_reasons": "Records that were skipped",
    "surging_words": "Words that are suddenly common",
}


def refresh_view(
    facts: Mapping[str, Mapping[str, Any]],
    drift: Sequence[Row],
    model: ModelView,
    group: Sequence[str],
    *,
    private: bool,
) -> Row:
    """`facts` are by stage, and `drift` has a row for each topic of the model."""

    def word_lists(row: Row, topic: Topic) -> Row:
        return {key: [word for word in row[key] if not private or word in topic.words] for key in _WORD_LISTS}

    rows: list[Row] = [
        row | word_lists(row, topic) | {"name": topic.name, "change": row["share"] - row["previous_share"]}
        for row, topic in zip(drift, model.topics, strict=True)
        if row["is_new"] or not topic.is_hidden
    ]
    # A new topic takes the number of the one that it retires, and the earlier share is that one's.
    new = sorted((row for row in rows if row["is_new"]), key=lambda row: -row["share"])
    kept = sorted((row for row in rows if not row["is_new"]), key=lambda row: -abs(row["change"]))

    def retired(row: Row) -> Row:
        unknown = {"name": f"Topic {row['topic']}", "words": row["words_lost"]}
        return {
            "share": row["previous_share"],
            **facts["details"]["retired"].get(row["previous_topic_uid"], unknown),
        }

    def topic_name(topic: int | None, kind: str) -> str:
        if topic is None:
            return "No topic"
        is_retired = kind == REMOVED and drift[topic]["is_new"]
        return str(retired(drift[topic])["name"]) if is_retired else model.topics[topic].name

    def overridden(check: Row) -> Row:
        has_words = private and check["name"] == "surging_words"
        return {
            "name": _CHECKS.get(check["name"], check["name"]),
            "found": "left out of a private page" if has_words else check["found"],
        }

    failed = [check for check in facts.get("accepted", {}).get("checks", []) if not check["passed"]]
    return {
        **facts["drift"],
        "comparison": stored_for_page(facts["drift"]["comparison"], group, private=private),
        "is_compared_in_part": sum(facts["drift"]["changes"].values()) > COMPARED_ARTICLES,
        "model": model.name,
        "documents": {
            kind: [each | {"name": topic_name(each["topic"], kind)} for each in topics]
            for kind, topics in facts["details"]["changed"].items()
        },
        "overridden": list(map(overridden, failed)),
        "new": new,
        "retired": list(map(retired, new)),
        "grew": [row for row in kept if row["change"] > 0][:_SHOWN_MOVES],
        "shrank": [row for row in kept if row["change"] < 0][:_SHOWN_MOVES],
    }
