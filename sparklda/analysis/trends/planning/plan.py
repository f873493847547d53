"""From a question to what will be computed: the axis, the unit, and what is held fixed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparklda.analysis.trends.axis import READ_AS, Axis, choose_axis, order_for
from sparklda.analysis.trends.column_survey import NUMBER, Survey, read_numbers
from sparklda.analysis.trends.columns import Articles, Column
from sparklda.analysis.trends.covariates import Covariate
from sparklda.analysis.trends.dates import ORDERS, PERIODS
from sparklda.analysis.trends.planning.confounders import find_confounders
from sparklda.analysis.trends.planning.likeness import Likeness
from sparklda.analysis.trends.planning.sample import Sample
from sparklda.analysis.trends.planning.units import Unit, find_units, own_units
from sparklda.errors import ConfigError, InputError

# For `unit` and `adjust`: not even what would be found.
NONE = "none"
# Values x themes. Each is a row of the answer.
MOST_CELLS = 1_000_000
MOST_ADJUSTED_VALUES, MOST_HELD_GROUPS = 300, 1000

# Slots x groups x themes, in the search for bursts.
_MOST_SLOT_CELLS, _MOST_DAYS, _MOST_GROUPS = 1_500_000, 4000, 200
# With fewer distinct numbers, such as ratings, rows of one number do not belong together for that.
_MANY_NUMBERS = 20


@dataclass(frozen=True, kw_only=True)
class Question:
    """The flags of `trends`, but for those that choose the documents and the themes."""

    by: str | None = None
    of: str | None = None
    every: str | None = None
    read_as: str | None = None
    unit: str | None = None
    adjust: str | Sequence[str] | None = None
    within: str | None = None

    def __post_init__(self) -> None:
        for key, value, allowed in (("every", self.every, PERIODS), ("read_as", self.read_as, READ_AS)):
            if value is not None and value not in allowed:
                raise ConfigError(f"{key} is {value!r}; use one of {', '.join(allowed)}")
        if self.by is None and self.of is None:
            raise ConfigError(
                "trends needs a column: --by one of dates, numbers or categories, or --of a number"
            )
        if self.by is None and self.every:
            raise ConfigError("--every needs --by a column of dates")

    def adjusted_names(self, articles: Articles) -> list[str]:
        """A text is a list with commas, unless it is one column's name."""
        given = [self.adjust] if isinstance(self.adjust, str) else self.adjust or ()
        lists = ([each] if each in articles.schema.names else each.split(",") for each in given)
        return list(dict.fromkeys(name.strip() for names in lists for name in names if name.strip()))

    @property
    def order(self) -> str | None:
        """Of day and month. It holds for every column of written dates."""
        return self.read_as if self.read_as in ORDERS else None

    def about_outcome(self) -> Self:
        return replace(self, by=self.of, every=None)


@dataclass(frozen=True)
class Plan:
    """`adjusted` is what the user holds fixed, and a finding must also hold with the `confounders` fixed.

    Bursts are sought among the `slots`, in all the documents and in each group of `within`. Where the unit
    is the date itself, the `inner_unit` is what groups a day's documents.
    """

    by: Column
    axis: Axis
    n_tested: int
    outcome: Column | None = None
    adjusted: Sequence[Covariate] = ()
    confounders: Sequence[Covariate] = ()
    unit: Unit | None = None
    inner_unit: Unit | None = None
    slots: Axis | None = None
    within: Covariate | None = None

    @property
    def held(self) -> list[Covariate]:
        return [*self.adjusted, *self.confounders]

    @property
    def columns(self) -> list[Column]:
        parts = [self.unit, self.inner_unit, self.within, *self.held]
        return [each for each in [self.by, self.outcome, *(part.column for part in parts if part)] if each]

    def locate(self, cells: Callable[[Column], pa.Array]) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        """Which documents have all that is needed, and the numbers that stand for their cells."""
        values, positions = self.axis.locate(own := cells(self.by))
        numbers = {f"held_{n}": each.read(cells(each.column)) for n, each in enumerate(self.held)}
        if self.outcome:
            numbers["outcome"] = read_numbers(cells(self.outcome))
        if self.slots:
            numbers["slot"] = values if self.slots == self.axis else self.slots.locate(own)[0]
        if self.within:
            numbers["group"] = self.within.read(cells(self.within.column))
        numbers = {name: each.astype(float) for name, each in numbers.items()}
        is_whole = (values >= 0) & np.isfinite([positions, *numbers.values()]).all(axis=0)
        return is_whole, numbers | {"value": values.astype(float), "position": positions}


def make_plan(
    question: Question, articles: Articles, sample: Callable[[list[Column]], Sample], n_themes: int
) -> Plan:
    """`sample` is asked for one with the columns that it is given, if anything is left to be found."""
    assert question.by is not None
    outcome = None if question.of is None else replace(articles.column(question.of, "--of"), is_outcome=True)
    by = outcome if outcome and question.by == question.of else articles.column(question.by, "--by")
    names = question.adjusted_names(articles)
    fixed = [articles.column(name, "--adjust") for name in names if name != NONE]
    within = None if question.within is None else articles.column(question.within, "--within")
    unit = (
        None
        if question.unit in (None, NONE)
        else Unit(articles.column(str(question.unit), "--unit", may_nest=True))
    )
    if by.path in [each.path for each in [*fixed, within] if each]:
        raise ConfigError(f"the column {by.name!r} is the one asked about, so it cannot also be held fixed")

    columns = list(dict.fromkeys(filter(None, [by, outcome, within, *fixed])))
    surveys = dict(zip(columns, articles.surveys(columns), strict=True))
    if outcome:
        _require_numbers(surveys[outcome], outcome, is_axis=outcome == by)
    stated = order_for(surveys[by], question.order) if question.order else question.read_as
    axis = choose_axis(surveys[by], by.name, question.every, NUMBER if by == outcome else stated)
    plan = Plan(
        by,
        axis,
        n_themes,
        outcome,
        [Covariate.of(column, surveys[column], question.order) for column in fixed],
        unit=unit,
    )
    days = axis.by_day(surveys[by]) if axis.kind == "time" else None
    if within:
        plan = _within(plan, within, surveys[within], n_themes)
    _require_room(plan, n_themes)
    if days and not outcome:
        n_series = 1 + (plan.within.width if plan.within else 0)
        fits = len(days.names) <= min(_MOST_DAYS, _MOST_SLOT_CELLS / n_series / max(n_themes, 1))
        plan = replace(plan, slots=days if fits and not question.every else axis)

    seeks_confounders = axis.kind == "time" and NONE not in names
    if question.unit is not None and not seeks_confounders:
        return plan
    drawn = sample(plan.columns)
    drawn = drawn.only(plan.locate(drawn.cells.__getitem__)[0])
    if len(drawn.features) < 3:
        return plan
    if question.unit is None:
        plan = _with_unit(plan, drawn, days, articles.source)
    if seeks_confounders and (found := _confounders(plan, drawn)):
        plan = replace(plan, confounders=[*plan.confounders, *found])
        # What looked like the likeness of a day's rows may have been the mix.
        plan = plan if question.unit else _with_unit(plan, drawn, days, articles.source)
    return plan


def _require_numbers(survey: Survey, column: Column, *, is_axis: bool) -> None:
    if (numbers := survey.readings[NUMBER]).count <= survey.stated / 2:
        example = f", such as {numbers.unread_example[:40]!r}" if numbers.unread_example else ""
        raise InputError(
            f"--of needs numbers, and the column {column.name!r} has other cells{example}; use --by"
        )
    if not is_axis:
        choose_axis(survey, column.name, stated=NUMBER)


def _within(plan: Plan, column: Column, survey: Survey, n_themes: int) -> Plan:
    """The groups are held fixed too. The smallest are taken together where there are too many."""
    if not survey.spellings:
        raise InputError(f"the column {column.name!r} is empty")
    if survey.has_too_many:
        raise InputError(f"the column {column.name!r} has too many values for --within; name one of groups")
    room = max(_MOST_SLOT_CELLS // (len(plan.axis.names) * n_themes) - 2, 1)
    groups = Covariate(
        column, Axis("category", list(survey.groups())[: min(_MOST_GROUPS, room)]), has_rest=True
    )
    if column in [each.column for each in plan.adjusted]:
        return replace(plan, within=groups)
    if plan.axis.kind == "category":
        return replace(plan, adjusted=[*plan.adjusted, groups])
    return replace(plan, within=groups, confounders=[groups])


def _require_room(plan: Plan, n_themes: int) -> None:
    n_values, name = len(plan.axis.names), plan.by.name
    if n_values * n_themes > MOST_CELLS:
        raise InputError(
            f"{n_values:,} values of {name!r} for {n_themes:,} topics are over {MOST_CELLS:,} "
            "shares; name a column with fewer values, or pass a longer --every"
        )
    if plan.held and plan.axis.kind == "category" and n_values > MOST_ADJUSTED_VALUES:
        raise InputError(
            f"{name!r} has {n_values:,} values, and at most {MOST_ADJUSTED_VALUES} can be adjusted"
        )
    if (width := sum(each.width for each in plan.adjusted)) > MOST_HELD_GROUPS:
        raise InputError(
            f"--adjust takes at most {MOST_HELD_GROUPS:,} groups in all, and its columns have {width:,}; "
            "a column of many small groups may be a --unit"
        )


def _with_unit(plan: Plan, sample: Sample, days: Axis | None, source: str | None) -> Plan:
    _, numbers = plan.locate(sample.cells.__getitem__)
    distinct = len(np.unique(numbers["position"]))
    is_line = distinct >= (2 if plan.axis.kind == "time" else _MANY_NUMBERS)
    # Roots are less skewed than shares, so the tests of likeness hold better.
    features = np.sqrt(sample.features)
    if plan.outcome not in (None, plan.by):
        features = np.column_stack([features, numbers["outcome"]])
    likeness = Likeness(
        features,
        numbers["value"],
        numbers["position"] if is_line else None,
        [each.design(numbers[f"held_{n}"]) for n, each in enumerate(plan.held)],
        sample.scale,
    )
    found, inner = find_units(
        sample, likeness, own_units(plan.by, plan.axis, days) if is_line else [], plan.by, source
    )
    # The pieces of one text are known to belong together, if there are several texts to a value.
    texts = sample.cells.get(Column((source or "",)))
    is_known = texts is not None and pc.count_distinct(texts).as_py() > (
        2 if is_line else len(set(numbers["value"]))
    )
    found = found or (Unit(Column((str(source),))) if is_known else None)
    return replace(plan, unit=found, inner_unit=inner if plan.slots else None)


def _confounders(plan: Plan, sample: Sample) -> list[Covariate]:
    positions = plan.axis.locate(sample.cells[plan.by])[1]
    units = plan.unit.groups(sample) if plan.unit else np.arange(len(positions))
    responses = sample.features
    if plan.outcome:
        outcomes = read_numbers(sample.cells[plan.outcome])
        responses = responses * (
            outcomes[:, None] - outcomes @ responses / np.maximum(responses.sum(axis=0), 1e-30)
        )
    return find_confounders(
        sample, responses, positions, units, plan.held, [plan.by, *(each.column for each in plan.held)]
    )
