"""Whether a snapshot's data looks like the last accepted one's.

Perplexity cannot tell: it improves when articles go missing, when they are cut short, and when markup leaks.
"""

from dataclasses import dataclass
from typing import Any, Self

from sparklda import schemas
from sparklda.sources.records import Reason
from sparklda.store.workspace import Workspace

# As multiples of max_change. A corpus may grow, and a new subject may bring its words to many new articles.
_GROWTH, _SKIP_RISE, _RISE_WITH_NEW_ARTICLES = 10, 0.5, 4
_SURGE_RATIO, _LEAST_SURGE_ARTICLES, _SHOWN_WORDS = 3, 10, 10


@dataclass(frozen=True, kw_only=True)
class Profile:
    """`words` has the share of articles that hold each common word, and the share of those not added."""

    articles: int
    tokens: int
    skipped: dict[str, int]
    words: dict[str, tuple[float, float]]

    @classmethod
    def of(cls, workspace: Workspace) -> Self:
        articles, corpus = (workspace.require(name).facts for name in ("articles", "corpus"))
        words = (workspace / "common_words").read_small(schemas.COMMON_WORDS).to_pylist()
        return cls(
            articles=articles["articles"],
            tokens=sum(count for name, count in corpus.items() if name.endswith("_tokens")),
            skipped={
                reason: count for reason, count in articles["skipped"].items() if reason != Reason.NOT_SAMPLED
            },
            words={row["word"]: (row["share"], row["share_of_kept"]) for row in words},
        )

    def skipped_share(self, reason: str) -> float:
        return self.skipped.get(reason, 0) / (self.articles + sum(self.skipped.values()))


def run_checks(now: Profile, before: Profile, max_change: float) -> list[dict[str, Any]]:
    """Each has a `name`, whether it `passed`, and what it `found`."""
    growth = now.articles / before.articles - 1
    length, earlier_length = (each.tokens / each.articles for each in (now, before))
    lengthening = length / earlier_length - 1
    risen = [
        f"{reason} {now.skipped_share(reason):.1%} of records, after {before.skipped_share(reason):.1%}"
        for reason in now.skipped
        if now.skipped_share(reason) - before.skipped_share(reason) > _SKIP_RISE * max_change
    ]
    surging = _surging_words(now, before, max_change)[:_SHOWN_WORDS]
    checks = [
        (
            "articles",
            -max_change <= growth <= _GROWTH * max_change,
            f"{now.articles:,}, after {before.articles:,} ({growth:+.1%})",
        ),
        (
            "tokens_an_article",
            abs(lengthening) <= max_change,
            f"{length:,.1f}, after {earlier_length:,.1f} ({lengthening:+.1%})",
        ),
        ("skip_reasons", not risen, ", ".join(risen) or "none has risen"),
        ("surging_words", not surging, ", ".join(surging) or "none"),
    ]
    return [{"name": name, "passed": passed, "found": found} for name, passed, found in checks]


def _surging_words(now: Profile, before: Profile, max_change: float) -> list[str]:
    def surges(share: float, earlier: float, limit: float) -> bool:
        rise = share - earlier
        return share >= _SURGE_RATIO * earlier and rise > max(limit, _LEAST_SURGE_ARTICLES / now.articles)

    surging = []
    for word, (share, share_of_kept) in now.words.items():
        earlier, _ = before.words.get(word, (0, 0))
        if surges(share_of_kept, earlier, max_change) or surges(
            share, earlier, _RISE_WITH_NEW_ARTICLES * max_change
        ):
            surging.append(word)
    return surging
