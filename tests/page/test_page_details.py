"""The arithmetic behind the page, against plain loops and SciPy."""

import numpy as np
import pyarrow as pa
import pytest

from sparklda.report.details.columns import choose_columns
from sparklda.report.details.documents import fair_limit
from sparklda.report.details.top_entries import largest_cells
from sparklda.report.details.words import slider_words

SEEDS = pytest.mark.parametrize("seed", range(10))


@SEEDS
def test_a_slider_has_just_the_words_that_lead_at_its_stops(seed):
    table = np.random.default_rng(seed).dirichlet(np.full(500, 0.2), 6) + 1e-6
    overall = table.mean(axis=0)
    leading = {word for stop in range(11) for word in np.argsort(-table[0] / overall ** (1 - stop / 10))[:20]}
    assert set(slider_words(table[0], overall)) == leading


@SEEDS
def test_the_fair_limit_is_the_greatest_that_fits(seed):
    random = np.random.default_rng(seed)
    lengths, total = random.integers(1, 200, 12), random.integers(12, 1600)
    fitting = [limit for limit in range(lengths.max() + 1) if np.minimum(lengths, limit).sum() <= total]
    assert fair_limit(lengths, total) == max(fitting)


def test_the_largest_cells_of_a_peaked_and_of_a_flat_mixture():
    shares = np.array([[0.01, 0.3, 0.6, 0.09], [0.004, 0.01, 0.002, 0.006]])
    lists = largest_cells(shares, np.array([2, 3]), 0.02).as_lists(3)
    assert lists == {"lengths": [2, 2, 0], "topics": [2, 1, 1, 3], "per_mille": [600, 300, 10, 6]}


def test_dates_and_categories_are_told_from_other_columns():
    cells = {
        "year": lambda row: 1990 + row % 30,
        "account": lambda row: 1_700_000_000 + 9973 * row,
        "created_utc": lambda row: 1_700_000_000 + 9973 * row,
        "closed": lambda row: f"2024-03-{row % 28 + 1:02}" if row < 20 else None,
        "opened": lambda row: f"{row % 28 + 1} March 2024",
        "team": lambda row: "abcdefg"[row % 7] if row else "once",
        "stars": lambda row: row % 5 + 1,
        "customer": lambda row: f"person {row // 2}",
        "mail": lambda row: f"person{row % 20}@mail.example",
        "phone": lambda row: f"+44 20 7946 00{row % 4}0",
        "retweet_count": lambda row: 1 + row % 3,
        "reason": lambda row: f"reason {row % 9}" if row < 120 else None,
        "source": lambda row: "web",
        "reply": lambda row: "We are sorry to hear that. " * 4 + "ab"[row % 2],
    }
    texts = {name: [cell(row) and str(cell(row)) for row in range(300)] for name, cell in cells.items()}
    chosen = choose_columns({name: pa.chunked_array([column]) for name, column in texts.items()})
    assert chosen.dates == ["opened", "created_utc", "year", "closed"]
    assert list(chosen.categories) == ["stars", "team", "reason"]
    assert (chosen.categories["stars"], chosen.categories["team"]) == (list("12345"), list("abcdefg"))
