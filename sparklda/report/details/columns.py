"""Which of the user's columns is a date, and which are categories, judged on the sample."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparklda import schemas
from sparklda.analysis.trends.axis import Axis, choose_axis, holds_dates
from sparklda.analysis.trends.column_survey import NUMBER, Survey, as_keys
from sparklda.analysis.trends.columns import Articles
from sparklda.errors import InputError
from sparklda.sources.records import INTERNAL
from sparklda.sources.tables.columns import folded

_MOST_TRIED, _CELLS_TRIED = 40, 200
_MOST_CATEGORIES, _MOST_GROUPS, _MOST_NAMED_GROUPS = 4, 40, 200
# Numbers are counts or measures if they have more values than a rating, or one value nearly always.
_MOST_GRADES, _NEARLY_ALL = 11, 0.9
_COUNT_NAME = re.compile(r"count|^n(um)?[_ ]|likes|votes|retweets|replies|confidence", re.IGNORECASE)
# An e-mail address, or the many digits of a telephone, a card or an account.
_OF_A_PERSON = r"\S@\S+\.\S|^\+?(\d[ ().-]{0,2}){9,}$"
_LEAST_IN_GROUP, _LEAST_GROUPED = 3, 0.8
_MOST_PERIODS = 300
_DATES, _NUMBERED_DATES, _YEARS = range(3)


@dataclass(frozen=True)
class Chosen:
    """`dates` are best first. `categories` has each one's groups."""

    dates: list[str]
    categories: dict[str, list[str]]


def groupable_columns(articles: pa.Schema) -> list[str]:
    """The user's own and the language, without lists and the like."""
    return [
        field.name
        for field in articles
        if field.name not in ("id", "title", "text", "url", *INTERNAL)
        and not (
            pa.types.is_nested(field.type) or pa.types.is_null(field.type) or "binary" in str(field.type)
        )
    ]


def plain_columns(articles: pa.Schema) -> list[str]:
    """Those among which the page chooses by itself."""
    return [name for name in groupable_columns(articles) if name not in schemas.ARTICLES.names][:_MOST_TRIED]


def present_columns(articles: pa.Schema, named: Sequence[str]) -> list[str]:
    """As the table spells them. A later input may lack one that was named for an earlier."""
    spelled = {folded(name): name for name in groupable_columns(articles)}
    return [spelled[folded(name)] for name in named if folded(name) in spelled]


def choose_axes(
    articles: Articles, cells: Mapping[str, pa.ChunkedArray], named: Sequence[str] | None
) -> tuple[dict[str, Axis], str | None]:
    """By column; and one that looks like dates and cannot be read, if there is no time among them."""
    chosen = choose_columns(cells, named)
    names = list(dict.fromkeys([*chosen.dates[:3], *chosen.categories]))
    surveys = dict(
        zip(
            names,
            articles.surveys([articles.column(name, "--group") for name in names]) if names else (),
            strict=True,
        )
    )
    categories = {name: _category_axis(groups, surveys[name]) for name, groups in chosen.categories.items()}
    for name in chosen.dates[:3]:
        # Its reason may quote a cell, of a column that the page then does not use.
        with suppress(InputError):
            time = choose_axis(surveys[name], name)
            if time.kind == "time" and 2 <= len(time.names) <= _MOST_PERIODS:
                return {name: time} | {
                    column: axis for column, axis in categories.items() if column != name
                }, None
    return categories, next(iter(chosen.dates), None)


def _category_axis(groups: list[str], survey: Survey) -> Axis:
    """Under the spellings that are commonest among all the documents."""
    if survey.has_too_many:
        return Axis("category", groups)
    names = pa.array(sorted(survey.groups()), pa.string())
    return Axis("category", names.filter(Axis("category", groups).locate(names)[0] >= 0).to_pylist())


def choose_columns(cells: Mapping[str, pa.ChunkedArray], named: Sequence[str] | None = None) -> Chosen:
    """With `named`, those columns and no others are the categories, and a date among them comes first."""
    filled = {name: _one_spelling(column.drop_null().combine_chunks()) for name, column in cells.items()}
    varied = {name: column for name, column in filled.items() if len(column.unique()) > 1}
    kinds = {name: kind for name, column in varied.items() if (kind := _date_kind(name, column)) is not None}

    def is_sparse(name: str) -> bool:
        return 2 * len(filled[name]) < len(cells[name])

    dates = sorted(kinds, key=lambda name: (name not in (named or ()), is_sparse(name), kinds[name]))
    if named is not None:
        commonest = {name: _commonest(filled[name], _MOST_NAMED_GROUPS)["values"] for name in named}
        return Chosen(dates, {name: sorted(values.to_pylist()) for name, values in commonest.items()})
    groups = {name: _groups(name, column) for name, column in varied.items() if name not in kinds}

    def is_rare(name: str) -> bool:
        return 10 * len(filled[name]) < len(cells[name])

    # A column with few values makes the plainest contrast.
    categories = sorted(filter(groups.get, groups), key=lambda name: (is_rare(name), len(groups[name])))
    return Chosen(dates, {name: groups[name] for name in categories[:_MOST_CATEGORIES]})


def _one_spelling(cells: pa.Array) -> pa.Array:
    keys = as_keys(cells)
    return cells.take(pc.index_in(keys, keys))


def _date_kind(name: str, cells: pa.Array) -> int | None:
    """Written dates are the surest, and years the coarsest."""
    survey = Survey.of(cells.take(np.arange(0, len(cells), len(cells) // _CELLS_TRIED + 1)))
    if not holds_dates(survey, name):
        return None
    numbers = survey.readings[NUMBER]
    return (
        _DATES
        if 2 * numbers.count <= survey.stated
        else _YEARS
        if numbers.distinct[-1] < 1e4
        else _NUMBERED_DATES
    )


def _commonest(cells: pa.Array, most: int) -> pa.Table:
    counted = pa.Table.from_struct_array(cells.value_counts())
    commonest = counted.sort_by([("counts", "descending"), ("values", "ascending")])[:most]
    return commonest.filter(pc.greater_equal(commonest["counts"], _LEAST_IN_GROUP))


def _groups(name: str, cells: pa.Array) -> list[str]:
    """The commonest values, if they hold most of the documents and are labels."""
    groups = _commonest(cells, _MOST_GROUPS)
    values, counts = groups["values"], groups["counts"].to_numpy()
    if len(groups) < 2 or counts.sum() < _LEAST_GROUPED * len(cells):
        return []
    if pc.all(pc.match_substring_regex(values, r"^-?[\d.]+$")).as_py() and (
        len(cells.unique()) > _MOST_GRADES or counts[0] > _NEARLY_ALL * len(cells) or _COUNT_NAME.search(name)
    ):
        return []
    # A longer value was cut in the sample, and is prose rather than a label.
    is_prose = pc.max(pc.utf8_length(values)).as_py() > 80
    is_personal = pc.any(pc.match_substring_regex(values, _OF_A_PERSON)).as_py()
    return [] if is_prose or is_personal else sorted(values.to_pylist())
