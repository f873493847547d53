"""The figures of docs/trends.md: the findings of `trends`, on real mixtures where the truth is known.

A model is trained once. Each run then draws new columns for its documents, and asks the product.
"""

import argparse
import logging
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

import sparklda
from sparklda.analysis.compare.cells import with_cells
from sparklda.analysis.compare.counts import SideCounts
from sparklda.analysis.compare.results import Verdict
from sparklda.analysis.compare.verdict import judge_units
from sparklda.analysis.subjects.themes import Theme
from sparklda.analysis.trends.answers import Inquiry
from sparklda.analysis.trends.columns import Articles
from sparklda.analysis.trends.planning.plan import Question
from sparklda.analysis.trends.results import Group, Trend
from sparklda.config import CompareConfig
from sparklda.report.details.breakdowns import headlines
from sparklda.runners.embedded.runner import EmbeddedRunner
from sparklda.sources.records import POSITION
from sparklda.text.languages import Language

FIRST_DAY = np.datetime64("2024-03-01")
_ROWS = 3000

Topic = int | np.integer
Outcome = dict[str, bool | float]


def inquiry(shares: np.ndarray, **columns: Any) -> Inquiry:
    """About documents with these mixtures and cells, in this order."""
    runner, (n, n_topics) = EmbeddedRunner(cores=1), shares.shape
    ids = pa.array(np.arange(n)).cast(pa.string())
    table = pa.table({"id": ids, POSITION: np.arange(n)} | columns)
    mixtures = pa.FixedSizeListArray.from_arrays(shares.ravel(), n_topics).cast(pa.list_(pa.float32()))
    articles = Articles(table.schema, n, lambda names: runner.rows(table.select(names)))
    themes = [Theme(str(topic), (topic,), 0) for topic in range(n_topics)]
    return Inquiry(articles, runner.rows(pa.table({"id": ids, "mixture": mixtures})), themes)


def ask(shares: np.ndarray, columns: dict[str, Any], **question: Any) -> list[Trend]:
    """By topic."""
    return sorted(inquiry(shares, **columns).answer(Question(**question)).themes, key=lambda each: each.topic)


@dataclass(frozen=True)
class Corpus:
    """In the order of the input. `units` numbers the groups of rows that belong together."""

    shares: np.ndarray
    units: np.ndarray
    texts: np.ndarray

    def by_unit(self, values: np.ndarray, random: np.random.Generator) -> np.ndarray:
        return np.asarray(random.choice(values, self.units.max() + 1)[self.units])

    def independent(
        self, random: np.random.Generator, weights: np.ndarray | None = None, n: int = _ROWS
    ) -> np.ndarray:
        return self.shares[
            random.choice(len(self.shares), n, p=None if weights is None else weights / weights.sum())
        ]

    def on(self, topic: Topic, n: int, random: np.random.Generator) -> np.ndarray:
        """Documents that are much about the topic."""
        return self.independent(random, self.shares[:, topic] ** 2, n)


def groups(count: int) -> np.ndarray:
    return np.array([f"group {number}" for number in range(count)])


def anything(trends: list[Trend]) -> Outcome:
    found = {"a finding": any(each.is_significant for each in trends)}
    if trends[0].slope is None:
        return dict(found)
    burst = any(each.bursts for each in trends)
    return {"a slope": found["a finding"], "a burst": burst, "either": found["a finding"] or burst}


def noise(values: np.ndarray, has_column: bool, is_sorted: bool = False) -> Callable[..., Outcome]:
    def run(corpus: Corpus, random: np.random.Generator) -> Outcome:
        cells = corpus.by_unit(values, random)
        order = np.argsort(cells, kind="stable") if is_sorted else np.arange(len(cells))
        columns = {"asked": cells[order]} | ({"source": corpus.units[order]} if has_column else {})
        return anything(ask(corpus.shares[order], columns, by="asked"))

    return run


def noise_of_rows(values: np.ndarray) -> Callable[..., Outcome]:
    def run(corpus: Corpus, random: np.random.Generator) -> Outcome:
        trends = ask(
            corpus.shares,
            {"asked": random.choice(values, len(corpus.units)), "source": corpus.units},
            by="asked",
        )
        return anything(trends) | {"a unit": bool(trends[0].unit)}

    return run


def page(has_column: bool) -> Callable[..., Outcome]:
    """Three columns of noise, each as `trends` takes it, and then as the page's brief sums them up."""

    def run(corpus: Corpus, random: np.random.Generator) -> Outcome:
        cells = {"date": DATES, "2 groups": groups(2), "5 groups": groups(5)}
        columns = {name: corpus.by_unit(values, random) for name, values in cells.items()}
        asked = inquiry(corpus.shares, **columns | ({"source": corpus.units} if has_column else {}))
        answers = [asked.answer(Question(by=name)) for name in cells]
        found = {each.by: anything(each.themes)["a finding"] for each in answers[1:]}
        return found | anything(answers[0].themes) | {"a headline": bool(headlines(answers))}

    return run


def comparison(has_column: bool, a_side: int = 5, are_eras: bool = False) -> Callable[..., Outcome]:
    """Random units against others. Or some of the first fifth of the input against some of the last.

    The documents are taken to differ, so this is the test of units alone, and bounds how often both agree.
    """

    def run(corpus: Corpus, random: np.random.Generator) -> Outcome:
        units = np.arange(corpus.units.max() + 1)
        pools = np.array_split(units, 5)[::4] if are_eras else np.array_split(random.permutation(units), 2)
        sides, counts = [], []
        for pool in pools:
            rows = np.flatnonzero(np.isin(corpus.units, random.choice(pool, a_side, replace=False)))
            columns = {
                "id": rows.astype(str),
                "title": pa.nulls(len(rows), pa.string()),
                "text": corpus.texts[rows],
                POSITION: rows,
            }
            table = pa.table(columns | ({"source": corpus.units[rows]} if has_column else {}))
            sides.append(with_cells(EmbeddedRunner(cores=1).rows(table), "id", "title", "text"))
            words = Counter(word for text in corpus.texts[rows] for word in set(text.lower().split()))
            counts.append(SideCounts(len(rows), len(rows), 0, words, words, words, {}, []))
        verdict = judge_units(Verdict("different", ""), sides, counts, Language.of("en"), CompareConfig())
        return {"different": verdict.outcome == "different", "untested": verdict.outcome == "untested"}

    return run


def scaled(shares: np.ndarray, topic: Topic, factors: np.ndarray) -> np.ndarray:
    shares = shares.copy()
    shares[:, topic] *= factors
    return np.asarray(shares / shares.sum(axis=1, keepdims=True))


def rise(n_days: int, is_step: bool = False) -> Callable[..., Outcome]:
    def run(corpus: Corpus, random: np.random.Generator) -> Outcome:
        topic, days = random.integers(corpus.shares.shape[1]), random.integers(n_days, size=_ROWS)
        course = days >= n_days / 2 if is_step else days / (n_days - 1)
        shares = scaled(corpus.independent(random), topic, 0.6 + (0.8 if is_step else 1.2) * course)
        columns = {"date": FIRST_DAY + days, "company": random.choice(groups(5), _ROWS)}
        found, plain = (
            ask(shares, columns, by="date", **flags)[topic]
            for flags in ({}, {"unit": "none", "adjust": "none"})
        )
        return {"found": found.is_significant, "found with --unit none --adjust none": plain.is_significant}

    return run


def confounder(is_sudden: bool) -> Callable[..., Outcome]:
    """A company with a favourite topic enters late, or grows. In a second run another truly rises."""

    def run(corpus: Corpus, random: np.random.Generator) -> Outcome:
        favourite, rising = random.choice(corpus.shares.shape[1], 2, replace=False)
        days = random.integers(9 if is_sudden else 365, size=_ROWS)
        course, shares = days / days.max(), corpus.independent(random)
        is_new = random.random(_ROWS) < (0.5 * (days > 5) if is_sudden else 0.1 + 0.5 * course)
        is_on = is_new & (random.random(_ROWS) < 0.5)
        shares[is_on] = corpus.on(favourite, is_on.sum(), random)
        columns = {
            "date": FIRST_DAY + days,
            "company": np.where(is_new, "new", random.choice(groups(4), _ROWS)),
        }
        trends = ask(shares, columns, by="date")
        is_rising = random.random(_ROWS) < 0.1 * course
        shares[is_rising] = corpus.on(rising, is_rising.sum(), random)
        return {
            "a finding": anything(trends)["either"],
            "named": trends[favourite].explained_by == ["company"],
            "a real rise found": ask(shares, columns, by="date")[rising].is_significant,
        }

    return run


def confounded_groups(corpus: Corpus, random: np.random.Generator) -> Outcome:
    """A topic has a hump in time, when one party speaks most. In a second run that favours another."""
    humped, favoured = random.choice(corpus.shares.shape[1], 2, replace=False)
    years, shares = random.integers(1950, 2020, size=_ROWS), corpus.independent(random)
    hump = np.exp(-(((years - 1990) / 15) ** 2))
    is_on, is_red = random.random(_ROWS) < 0.3 * hump, random.random(_ROWS) < 0.2 + 0.6 * hump
    shares[is_on] = corpus.on(humped, is_on.sum(), random)
    columns = {"party": np.where(is_red, "red", "blue"), "year": years}
    found = {"a finding": anything(ask(shares, columns, by="party", adjust="year"))["a finding"]}
    is_on = is_red & (random.random(_ROWS) < 0.08)
    shares[is_on] = corpus.on(favoured, is_on.sum(), random)
    return found | {
        "a real effect found": ask(shares, columns, by="party", adjust="year")[favoured].is_significant
    }


def burst(n_days: int, a_day: int, part: float, within: str | None = None) -> Callable[..., Outcome]:
    """On one day, a part of the documents, or of one company's, are on one topic."""

    def run(corpus: Corpus, random: np.random.Generator) -> Outcome:
        n, topic, day = n_days * a_day, random.integers(corpus.shares.shape[1]), random.integers(n_days)
        days, companies, shares = (
            random.integers(n_days, size=n),
            random.choice(groups(4), n),
            corpus.independent(random, n=n),
        )
        is_on = (days == day) & (random.random(n) < part) & ((companies == within) | (within is None))
        shares[is_on] = corpus.on(topic, is_on.sum(), random)
        trends = ask(
            shares, {"date": FIRST_DAY + days, "company": companies}, by="date", within=within and "company"
        )
        found = [(each.value, each.within) for each in trends[topic].bursts]
        return {
            "found and dated": found == [(str(FIRST_DAY + day), within)],
            "a slope": anything(trends)["a slope"],
        }

    return run


def burst_among_units(corpus: Corpus, random: np.random.Generator) -> Outcome:
    """Whole units make every day uneven, and one day gains 300 separate documents on a topic."""
    topic, day = random.integers(corpus.shares.shape[1]), random.choice(DAYS)
    columns = {
        "date": np.append(corpus.by_unit(DAYS, random), np.repeat(day, 300)),
        "source": np.append(corpus.units, -np.arange(1, 301)),
    }
    trends = ask(np.vstack([corpus.shares, corpus.on(topic, 300, random)]), columns, by="date")
    return {"found and dated": [each.value for each in trends[topic].bursts] == [str(day)]}


def coverage(corpus: Corpus, random: np.random.Generator) -> Outcome:
    """Units are drawn with replacement, so each group's true share is that of the whole, and its effect 0."""
    drawn = random.integers(corpus.units.max() + 1, size=80)
    members = [np.flatnonzero(corpus.units == unit) for unit in drawn]
    units = np.repeat(np.arange(len(drawn)), list(map(len, members)))
    trends = ask(
        corpus.shares[np.concatenate(members)], {"asked": groups(4)[units % 4], "source": units}, by="asked"
    )
    pairs = [
        (value, truth)
        for trend, truth in zip(trends, corpus.shares.mean(axis=0), strict=True)
        for value in trend.values
    ]
    effects = [
        (value.effect_low or -1, value.effect_high or 1) for value, _ in pairs if isinstance(value, Group)
    ]
    return {
        "shares covered": float(np.mean([value.low <= truth <= value.high for value, truth in pairs])),
        "effects covered": float(np.mean([low <= 0 <= high for low, high in effects])),
    }


def beside_statsmodels(corpus: Corpus, random: np.random.Generator) -> Outcome:
    """Ours over theirs, for the effect of a party given a region and a number, with clusters of units."""
    import statsmodels.formula.api as smf

    cells = {"party": groups(2), "region": groups(3), "size": np.arange(50.0)}
    table = pd.DataFrame({name: corpus.by_unit(values, random) for name, values in cells.items()}).assign(
        source=corpus.units
    )
    topic = random.integers(corpus.shares.shape[1])
    ours = ask(corpus.shares, dict(table), by="party", adjust="region,size", unit="source")[topic].values[1]
    fit = smf.ols("share ~ party + region + size", table.assign(share=corpus.shares[:, topic])).fit(
        cov_type="cluster", cov_kwds={"groups": corpus.units}
    )
    assert isinstance(ours, Group) and ours.effect_error
    return {
        "effects equal": bool(np.isclose(ours.effect, fit.params.iloc[1], rtol=1e-4, atol=1e-8)),
        "ratio of errors": ours.effect_error / fit.bse.iloc[1],
    }


DATES, DAYS = FIRST_DAY - np.arange(80 * 365), FIRST_DAY + np.arange(30)
CASES: dict[str, Callable[..., Outcome]] = {
    "noise by unit, its column present": page(True),
    "noise by unit, order only": page(False),
    "noise by unit, 30 days, its column present": noise(DAYS, True),
    "noise by unit, 30 days, order only": noise(DAYS, False),
    "noise by unit, 9 days, order only": noise(DAYS[:9], False),
    "noise by unit, 30 days, sorted by date": noise(DAYS, False, True),
    "noise by unit, 2 groups, sorted by group": noise(groups(2), False, True),
    "compare 5 random units with 5, their column present": comparison(True),
    "compare 5 random units with 5, order only": comparison(False),
    "compare 8 early units with 8 late, their column present": comparison(True, 8, are_eras=True),
    "compare 8 early units with 8 late, order only": comparison(False, 8, are_eras=True),
    "noise by row, 6 groups": noise_of_rows(groups(6)),
    "noise by row, 30 days": noise_of_rows(DAYS),
    "rise over 9 days": rise(9),
    "rise over 3 years": rise(1100),
    "rise in one step, 9 days": rise(9, is_step=True),
    "confounder, enters late": confounder(is_sudden=True),
    "confounder, grows": confounder(is_sudden=False),
    "confounder, --adjust year": confounded_groups,
    "burst in 9 days of 300": burst(9, 300, 0.25),
    "burst in 200 days of 40": burst(200, 40, 0.5),
    "burst --within a company, 14 days of 300": burst(14, 300, 0.5, "group 1"),
    "burst among units, 30 days": burst_among_units,
    "intervals": coverage,
    "statsmodels": beside_statsmodels,
}


def mixtures_of(table: pd.DataFrame, unit: str, cache: Path) -> Corpus:
    if not cache.exists():
        rows = (
            sparklda.fit(table[["text"]], topics=30).transform(table[["text", unit]]).query("status == 'ok'")
        )
        cache.parent.mkdir(parents=True, exist_ok=True)
        rows[["text", unit, "mixture"]].to_parquet(cache)
    rows = pd.read_parquet(cache)
    return Corpus(np.stack(rows.mixture).astype(float), pd.factorize(rows[unit])[0], rows.text.to_numpy())


def check(corpus: Corpus, cases: str, runs: int) -> Iterator[str]:
    for name, run in CASES.items():
        if re.search(cases, name):
            means = pd.DataFrame([run(corpus, np.random.default_rng(seed)) for seed in range(runs)]).mean()
            yield f"{name}: " + ", ".join(f"{key} {mean:.1%}" for key, mean in means.items())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "table", type=Path, help="Parquet, with `text` and a column of units, whose rows are together"
    )
    parser.add_argument("unit", help="that column")
    parser.add_argument("--cases", default="", help="only those whose names match this pattern")
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--cache", type=Path, default=Path("build/trend_checks"), help="for the mixtures")
    arguments = parser.parse_args()
    corpus = mixtures_of(
        pd.read_parquet(arguments.table), arguments.unit, arguments.cache / arguments.table.name
    )
    logging.disable(logging.WARNING)
    for line in check(corpus, arguments.cases, arguments.runs):
        print(line, flush=True)


if __name__ == "__main__":
    main()
