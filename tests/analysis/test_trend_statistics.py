from functools import reduce
from operator import add

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.stats import norm
from statsmodels.stats.multitest import multipletests

from sparklda.analysis.trends.covariates import indicators, line, side_by_side, slope_contrast
from sparklda.analysis.trends.intervals import intervals_of_units
from sparklda.analysis.trends.regression import Fit, Moments, Pulls, regress
from sparklda.analysis.trends.significance import any_difference, differences, holm
from sparklda.analysis.trends.sums import Scatter, Totals, sums_by

# As skewed as real mixtures: most documents have almost none of a topic.
PRIOR = np.linspace(0.02, 0.2, 10)


def shares_of(units, random, similarity=0.0):
    """Each document's expected shares are those of PRIOR. `similarity` of them is drawn once for its unit."""
    shared = random.dirichlet(PRIOR, units.max() + 1)[units]
    return similarity * shared + (1 - similarity) * random.dirichlet(PRIOR, len(units))


def sums_of(shares, values, units):
    totals = Totals.of(shares, values, values.max() + 1)
    return totals, Scatter.of(shares, values, units, totals)


def slope_p_values(shares, values, units):
    return regress(line(values), shares, units, slope_contrast(2)).p_values[0]


def difference_p_values(shares, values, units):
    totals, scatter = sums_of(shares, values, units)
    return any_difference(
        differences(totals, scatter), totals.documents, are_apart=scatter.cells.sum() == scatter.units
    )


def uneven_units(count, random):
    return np.repeat(np.arange(count), random.integers(2, 20, count))


def finds_anything(test, *data):
    return holm(test(*data)).min() < 0.05


@pytest.mark.parametrize("test", [slope_p_values, difference_p_values])
@pytest.mark.parametrize("chances", [[0.5, 0.5], [0.9, 0.05, 0.05], [0.1] * 10])
@pytest.mark.parametrize("is_clustered", [False, True])
def test_at_most_one_shuffled_column_in_twenty_shows_anything(test, chances, is_clustered):
    random = np.random.default_rng(0)
    units = uneven_units(80, random) if is_clustered else np.arange(400)
    shares = shares_of(units, random, 0.5 * is_clustered)
    columns = (random.choice(len(chances), units.max() + 1, p=chances)[units] for _ in range(100))
    assert sum(finds_anything(test, shares, values, units) for values in columns) <= 5


def test_rows_that_belong_together_mislead_unless_their_unit_is_named():
    random = np.random.default_rng(0)
    units = uneven_units(80, random)
    shares, alone = shares_of(units, random, 0.5), np.arange(len(units))
    columns = (random.integers(2, size=80)[units] for _ in range(20))
    assert sum(finds_anything(difference_p_values, shares, values, alone) for values in columns) >= 15


def test_units_that_span_values_show_nothing_by_chance():
    random = np.random.default_rng(0)
    units, found = uneven_units(60, random), 0
    for _ in range(100):
        values = 5 * (units % 2) + random.integers(5, size=len(units))
        found += finds_anything(difference_p_values, shares_of(units, random, 0.7), values, units)
    assert found <= 5


@pytest.mark.parametrize(("n_units", "n_values", "similarity"), [(1000, 4, 0), (150, 10, 0), (100, 4, 0.5)])
def test_intervals_cover_the_true_share(n_units, n_values, similarity):
    random, truth, covered = np.random.default_rng(0), PRIOR / PRIOR.sum(), []
    for _ in range(60):
        units = uneven_units(n_units, random) if similarity else np.arange(n_units)
        low, high = intervals_of_units(
            *sums_of(shares_of(units, random, similarity), units % n_values, units)
        )
        covered.append((low <= truth) & (truth <= high))
    assert 0.935 < np.mean(covered) < 0.975


def test_a_planted_rise_is_found_among_a_dozen_units():
    random, units = np.random.default_rng(0), np.repeat(np.arange(12), 50)
    shares = shares_of(units, random)
    shares[:, 3] += 0.03 * units
    assert np.flatnonzero(holm(slope_p_values(shares, units, units)) < 0.05).tolist() == [3]


@pytest.mark.parametrize(("test", "n_values"), [(slope_p_values, 12), (difference_p_values, 2)])
def test_it_agrees_with_a_cluster_robust_regression(test, n_values):
    random = np.random.default_rng(1)
    units = uneven_units(1500, random)
    shares, values = shares_of(units, random, 0.5), units % n_values
    fits = [
        sm.OLS(share, sm.add_constant(values)).fit(cov_type="cluster", cov_kwds={"groups": units})
        for share in shares.T
    ]
    # Ours is the more cautious of that test and another.
    caution = np.array([abs(fit.tvalues[1]) for fit in fits]) - norm.isf(test(shares, values, units) / 2)
    assert ((caution > -0.01) & (caution < 0.15)).all()


def test_intervals_agree_with_a_bootstrap_of_units():
    random = np.random.default_rng(0)
    units = uneven_units(2000, random)
    shares = shares_of(units, random, 0.5)
    low, high = intervals_of_units(*sums_of(shares, units % 2, units))
    drawn = random.multinomial(1000, np.full(1000, 1 / 1000), 2000)
    means = drawn @ sums_by(units, shares)[::2] / (drawn @ np.bincount(units)[::2])[:, None]
    assert np.array([low[0], high[0]]) == pytest.approx(
        np.quantile(means, [0.025, 0.975], axis=0), abs=0.0015
    )


def test_holm_agrees_with_statsmodels():
    p_values = np.random.default_rng(0).random(30) ** 4
    assert holm(p_values) == pytest.approx(multipletests(p_values, method="holm")[1])


def test_batches_of_whole_units_give_the_sums_of_one_batch():
    random = np.random.default_rng(0)
    units = uneven_units(50, random)
    shares, values = shares_of(units, random, 0.3), random.integers(4, size=len(units))
    parts = [units % 3 == part for part in range(3)]
    design = line(values)
    totals = reduce(add, (Totals.of(shares[part], values[part], 4) for part in parts))
    scatter = reduce(
        add, (Scatter.of(shares[part], values[part], units[part] // 3, totals) for part in parts)
    )
    fit = Fit.of(reduce(add, (Moments.of(design[part], shares[part]) for part in parts)), slope_contrast(2))
    pulls = reduce(add, (Pulls.of(design[part], shares[part], units[part] // 3, fit) for part in parts))
    for name, expected in vars(sums_of(shares, values, units)[1]).items():
        assert getattr(scatter, name) == pytest.approx(expected), name
    assert pulls.estimates(fit).errors == pytest.approx(regress(design, shares, units, fit.contrasts).errors)


def test_adjusted_slopes_and_both_their_errors_are_those_of_statsmodels():
    random, rows = np.random.default_rng(0), np.arange(200)
    shares, groups = shares_of(rows, random), random.integers(4, size=200)
    positions = groups + random.normal(size=200)
    design = side_by_side([line(positions), indicators(groups)])
    ours = regress(design, shares, rows, slope_contrast(6))
    fits = [sm.OLS(share, design.toarray()[:, :-1]).fit() for share in shares.T]
    assert ours.values[0] == pytest.approx([fit.params[1] for fit in fits])
    assert ours.errors[0, 0] == pytest.approx([fit.bse[1] for fit in fits])
    assert ours.errors[1, 0] == pytest.approx([fit.HC2_se[1] for fit in fits])


def test_both_errors_of_few_uneven_units_are_unbiased():
    random = np.random.default_rng(0)
    units = uneven_units(12, random)
    design = side_by_side([line(random.normal(size=12)[units]), indicators(units % 3)])
    noise = random.normal(size=(12, 20_000))[units] + random.normal(size=(len(units), 20_000))
    ours = regress(design, noise, units, slope_contrast(5))
    assert np.square(ours.errors[:, 0]).mean(axis=1) == pytest.approx([ours.values.var()] * 2, rel=0.15)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(40))
def test_tiny_tables_give_numbers_in_range(seed):
    random = np.random.default_rng(seed)
    size = random.integers(1, 8)
    units = np.unique(random.integers(4, size=size), return_inverse=True)[1]
    shares = shares_of(units, random) if seed % 3 else np.ones((size, 1))
    values = random.integers(3, size=size)
    totals, scatter = sums_of(shares, values, units)
    low, high = intervals_of_units(totals, scatter)
    assert ((low >= 0) & (low <= totals.means) & (totals.means <= high) & (high <= 1)).all()
    for test in (slope_p_values, difference_p_values):
        assert ((test(shares, values, units) > 0.01) & (test(shares, values, units) <= 1)).all()
