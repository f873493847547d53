"""Group columns whose shifting mix moves the topics' shares, judged on a sample that is in memory.

When a company enters the data late, its favourite topic rises although nobody writes more about it. The
slope within companies then differs from the plain slope by more than chance (Hausman 1978).
"""

import re
from collections.abc import Collection

import numpy as np
import pyarrow as pa
from scipy.special import ndtri

from sparklda.analysis.trends.axis import Axis, holds_dates
from sparklda.analysis.trends.column_survey import Survey
from sparklda.analysis.trends.columns import Column
from sparklda.analysis.trends.covariates import Covariate, line, side_by_side, slope_contrast
from sparklda.analysis.trends.planning.sample import Sample
from sparklda.analysis.trends.regression import regress
from sparklda.analysis.trends.sums import squares, sums_by

_MOST_CONFOUNDERS, _LEVEL = 3, 0.05
# Smaller groups are taken together.
_LEAST_GROUP_SHARE, _LEAST_GROUP = 0.01, 5
# A column that accounts for this much of the time names eras, and is no rival explanation.
_ERAS = 0.9
# Nor is one that names subjects: it accounts for this much of the topics, or they are this unevenly spread.
_SUBJECTS, _LEAST_EVENNESS = 0.75, 0.45
# Sources with strong favourites look much like subjects, so a plain name has a say.
_SUBJECT_NAME = re.compile(r"label|topic|subject|theme|categor|intent|^tags?$", re.IGNORECASE)
_SOURCE_NAME = re.compile(
    r"company|source|brand|author|channel|site|outlet|publisher|region|country", re.IGNORECASE
)
_LEAST_EVENNESS_SO_NAMED = 0.8


def find_confounders(
    sample: Sample,
    responses: np.ndarray,
    positions: np.ndarray,
    units: np.ndarray,
    held: list[Covariate],
    skipped: Collection[Column],
) -> list[Covariate]:
    """The strongest first, and each given those before it and those that are `held` fixed already.

    The `responses` are the numbers whose slopes are asked about: the shares, or what stands for an outcome.
    """
    rivals = [
        rival
        for column, texts in sample.cells.items()
        if column not in skipped and (rival := _rival(column, texts, positions, sample.features))
    ]
    designs = {each.column: each.design(each.read(sample.cells[each.column])) for each in [*held, *rivals]}
    found: list[Covariate] = []

    def slopes(covariates: list[Covariate]) -> tuple[np.ndarray, np.ndarray]:
        design = side_by_side([line(positions), *(designs[each.column] for each in [*held, *covariates])])
        estimates = regress(design, responses, units, slope_contrast(design.shape[1]))
        return estimates.values[0], np.maximum(estimates.errors[0, 0], 1e-12)

    def strength(rival: Covariate) -> float:
        """The largest shift that is beyond chance, in errors of the slope on all the documents."""
        within, errors = slopes([*found, rival])
        shift = (np.abs(before - within) / errors).max()
        taken = _explained(rival.read(sample.cells[rival.column]).astype(int), positions[:, None])
        by_chance = -ndtri(_LEVEL / 2 / len(within)) * taken**0.5
        return float(shift * (sample.scale / (1 - taken)) ** 0.5) if shift > by_chance else 0

    while rivals and len(found) < _MOST_CONFOUNDERS:
        before, _ = slopes(found)
        strengths = list(map(strength, rivals))
        if max(strengths) < 1:
            break
        found.append(rivals.pop(int(np.argmax(strengths))))
    return found


def _rival(column: Column, texts: pa.Array, positions: np.ndarray, features: np.ndarray) -> Covariate | None:
    encoded = texts.dictionary_encode(null_encoding="encode")
    groups, least = encoded.indices.to_numpy(), max(_LEAST_GROUP_SHARE * len(texts), _LEAST_GROUP)
    if (
        len(encoded.dictionary) < 2
        or np.bincount(groups).max() < least
        or _explained(groups, positions[:, None]) > _ERAS
    ):
        return None
    survey = Survey.of(texts)
    names = [name for name, size in survey.groups().items() if size >= least]
    if not names or holds_dates(survey, column.name):
        return None
    rival = Covariate(column, Axis("category", names), has_rest=True)
    groups = rival.read(texts).astype(int)
    # Only a mix that shifts can explain a change.
    shift = _explained(groups, positions[:, None])
    return (
        rival
        if 4 / len(texts) < shift < _ERAS and not _names_subjects(column.name, groups, features)
        else None
    )


def _names_subjects(name: str, groups: np.ndarray, shares: np.ndarray) -> bool:
    """Sources have favourites, but subjects lack each other's topics, as a geometric mean shows."""
    sizes = np.bincount(groups)
    means = sums_by(groups, shares) / np.maximum(sizes, 1)[:, None]
    evenness = np.exp(sizes @ np.log(np.maximum(means, 1e-6)) / len(groups)).sum()
    if _SUBJECT_NAME.search(name):
        return bool(evenness < _LEAST_EVENNESS_SO_NAMED)
    return not _SOURCE_NAME.search(name) and bool(
        evenness < _LEAST_EVENNESS or _explained(groups, shares) > _SUBJECTS
    )


def _explained(groups: np.ndarray, rows: np.ndarray) -> float:
    """The part of the rows' variance that lies between the groups, less what chance would put there."""
    centred, sizes = rows - rows.mean(axis=0), np.bincount(groups)
    total = max(squares(centred).sum(), 1e-300)
    between = (np.square(sums_by(groups, centred)).sum(axis=1) / np.maximum(sizes, 1)).sum()
    return float(1 - (1 - between / total) * (len(rows) - 1) / max(len(rows) - np.count_nonzero(sizes), 1))
