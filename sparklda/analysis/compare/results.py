"""What a comparison returns. All of it is plain values."""

from dataclasses import dataclass, field
from typing import Literal

Outcome = Literal["different", "chance", "untested", "identical"]
Trend = Literal["emerging", "activating", "non-activating", "perishing"]


@dataclass(frozen=True)
class Verdict:
    """`unit` is a column, or "row order", if documents that belong together counted as one."""

    outcome: Outcome
    message: str
    p_value: float | None = None
    unit: str | None = None


@dataclass(frozen=True)
class Pick:
    document: str
    position: int  # Among the document's sentences, from 0.
    text: str
    score: float


@dataclass(frozen=True)
class DistinctiveWord:
    word: str
    count: int
    other_count: int
    documents: int
    other_documents: int
    score: float


@dataclass(frozen=True)
class Side:
    """`sayable` are those of its words that a private comparison may show."""

    n_documents: int
    n_sentences: int
    picks: tuple[Pick, ...]
    words: tuple[DistinctiveWord, ...]
    sayable: tuple[str, ...] = ()
    sentiment: float | None = None


@dataclass(frozen=True)
class TopicUpdate:
    trend: Trend
    words: tuple[str, ...]
    share_a: float  # Of the terms of A.
    share_b: float
    sayable: tuple[str, ...] = ()


@dataclass(frozen=True)
class Comparison:
    verdict: Verdict
    a: Side
    b: Side
    topics: tuple[TopicUpdate, ...] = ()
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class PairResult:
    """`a` and `b` are the sets as the user named them. `titles` has, by side, those of the picked documents.

    Among many pairs, one that cannot be compared has an error in place of its comparison.
    """

    a: str
    b: str
    comparison: Comparison | None
    titles: tuple[dict[str, str | None], ...] = field(default=({}, {}))
    error: str | None = None
