"""What `trends` finds. The fields of a Trend are the keys of its JSON, which docs/trends.md explains."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Value:
    """`share` is the documents' mean, `low` to `high` its 95% interval, and `lift` share / overall."""

    value: str
    documents: int
    share: float
    low: float
    high: float
    lift: float
    is_thin: bool


@dataclass(frozen=True)
class Group(Value):
    """A category. `effect` is its share less that of the others. Without an error it cannot be tested.

    Its p-value is corrected for the number of groups. It `stands_out` if it has more of a theme that differs.
    """

    effect: float
    effect_low: float | None
    effect_high: float | None
    effect_error: float | None
    effect_p_value: float
    stands_out: bool


@dataclass(frozen=True)
class OutcomeValue(Value):
    """`mean` is that of the outcome, with each document weighted by its share."""

    mean: float
    mean_low: float | None
    mean_high: float | None


@dataclass(frozen=True)
class Burst:
    """`value` is its day or its main period, and `lift` is share / usual."""

    value: str
    lift: float
    within: str | None
    period: str
    start: str
    end: str
    documents: int
    share: float
    usual: float
    p_value: float


@dataclass(frozen=True)
class Trend:
    """`topic` is the theme's first. The column accounts for the part `explained` of its variance.

    `highest` and `lowest` go by the intervals, so that a value with a few documents is neither by luck.
    """

    topic: int
    topics: list[int]
    name: str
    share: float
    p_value: float
    is_significant: bool
    slope: float | None
    slope_low: float | None
    slope_high: float | None
    slope_error: float | None
    explained: float
    highest: str
    lowest: str
    unit: str | None
    adjusted_for: list[str]
    explained_by: list[str]
    bursts: list[Burst]
    values: list[Value]


@dataclass(frozen=True)
class OutcomeTrend(Trend):
    """`effect` is the theme's weighted `mean` of the outcome, less the mean of all documents."""

    of: str
    mean: float
    effect: float
    effect_low: float | None
    effect_high: float | None
    effect_p_value: float


@dataclass(frozen=True)
class Trends:
    """Of the columns held fixed, the user named those `adjusted`. `years` is the span of the dates."""

    by: str
    of: str | None
    kind: str
    every: str | None
    years: float
    documents: int
    left_out: int
    unit: str | None
    units: int
    adjusted: list[str]
    confounders: list[str]
    themes: list[Trend]
    others: list[Trend]
