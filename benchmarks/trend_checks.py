"""For benchmarks/answers.py: the statistics of `trends` on real mixtures, where the truth is known."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from sparklda import Model
from sparklda.analysis.trends.intervals import intervals_of_units
from sparklda.analysis.trends.significance import LEVEL, difference_p_values, holm, slope_p_values
from sparklda.analysis.trends.sums import Observed, Scatter, Totals

SHUFFLES, SAMPLES = 1000, 200


def check_trends(model: Model, paragraphs: pd.DataFrame) -> Iterator[str]:
    rows = model.transform(paragraphs).query("status == 'ok'").drop_duplicates("text")
    shares, random = np.stack(rows.mixture).astype(float), np.random.default_rng(0)
    years, speeches = pd.factorize(rows.date.str[:4], sort=True)[0], pd.factorize(rows.speech)[0]
    columns = {"year": years, "party": pd.factorize(rows.party)[0], "decade as a category": years // 10}
    for unit, units in (("paragraph", np.arange(len(rows))), ("speech", speeches)):
        for name, values in columns.items():
            test = slope_p_values if name == "year" else difference_p_values
            by_unit = values[np.unique(units, return_index=True)[1]]
            shuffled = (_sums(shares, random.permutation(by_unit)[units], units) for _ in range(SHUFFLES))
            found = np.mean([holm(test(*each)).min() < LEVEL for each in shuffled])
            yield f"{name}, shuffled by {unit}: {found:.1%} of {SHUFFLES} runs report anything"
        for drawn, n_values in ((400, 8), (4000, 4)) if unit == "paragraph" else ((80, 8), (80, 2)):
            covered = _coverage(shares, units, drawn, n_values, random)
            yield f"{drawn} of unit {unit} in {n_values} values: intervals cover {covered:.1%}"
        yield f"a planted rise, by {unit}: found in {_power(shares, units, random):.0%} of runs"
    yield _beside_statsmodels(model, rows, shares)


def _sums(shares: np.ndarray, values: np.ndarray, units: np.ndarray) -> tuple[Totals, Scatter]:
    seen = Observed(shares, values, values.astype(float))
    totals = Totals.of(seen, values.max() + 1)
    return totals, Scatter.of(seen, units, totals)


def _coverage(
    shares: np.ndarray, units: np.ndarray, drawn: int, n_values: int, random: np.random.Generator
) -> float:
    """Units are drawn with replacement, so the true share at each value is that of the whole."""
    members, truth, covered = pd.Series(units).groupby(units).indices, shares.mean(axis=0), []
    for _ in range(SAMPLES):
        sample = [members[unit] for unit in random.integers(len(members), size=drawn)]
        numbers = np.repeat(np.arange(drawn), list(map(len, sample)))
        low, high = intervals_of_units(*_sums(shares[np.concatenate(sample)], numbers % n_values, numbers))
        covered.append((low <= truth) & (truth <= high))
    return float(np.mean(covered))


def _power(shares: np.ndarray, units: np.ndarray, random: np.random.Generator) -> float:
    """Each topic in turn is made to grow threefold, from half its share, over 80 shuffled years."""
    found = []
    for topic in list(range(shares.shape[1])) * 3:
        years, planted = random.integers(80, size=units.max() + 1)[units], shares.copy()
        planted[:, topic] *= 0.5 + years / 79
        found.append(holm(slope_p_values(*_sums(planted, years, units)))[topic] < LEVEL)
    return float(np.mean(found))


def _beside_statsmodels(model: Model, rows: pd.DataFrame, shares: np.ndarray) -> str:
    """This one goes through the public method."""
    import statsmodels.api as sm

    ours = model.trends(rows[["text", "date", "speech"]], by="date", unit="speech").sort_values("topic")
    years = sm.add_constant((pd.to_datetime(rows.date) - pd.Timestamp("1946")).dt.days.to_numpy() / 365.2425)
    clusters = {"groups": pd.factorize(rows.speech)[0]}
    fits = [sm.OLS(share, years).fit(cov_type="cluster", cov_kwds=clusters, use_t=True) for share in shares.T]
    gap = np.abs(ours.slope / [fit.params[1] for fit in fits] - 1).max()
    theirs = sm.stats.multipletests([fit.pvalues[1] for fit in fits], method="holm")[0]
    return (
        f"slopes are within {gap:.1e} of statsmodels'. Significant: {ours.is_significant.sum()} here, "
        f"{theirs.sum()} there, {(ours.is_significant & theirs).sum()} in both"
    )
