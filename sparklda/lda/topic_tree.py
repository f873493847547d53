"""The tree of topics: the two most alike are merged, again and again, at Ward's cost (Ward 1963).

SciPy's `linkage` cannot stand in: it gives every leaf one weight, and takes distances in one space.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np


class Merge(NamedTuple):
    kept: int
    gone: int
    cost: float


def ward_merges(tables: Sequence[np.ndarray]) -> Iterator[Merge]:
    """Each table has a row of counts for each topic. A merge adds the row `gone` to the row `kept`, in place.

    A topic weighs what its row of the first table sums to. The distance of two is the product, over the
    tables, of the squared sines between the roots of their rows. So to be alike in one table is enough.
    """
    roots = [_unit_roots(table) for table in tables]
    weights, is_gone = tables[0].sum(axis=1) + 1e-6, np.zeros(len(tables[0]), bool)

    def costs_of(topic: int) -> np.ndarray:
        costs = weights * weights[topic] / (weights + weights[topic])
        for each in roots:
            costs *= 1 - (each @ each[topic]) ** 2
        costs[is_gone] = costs[topic] = np.inf
        return np.asarray(costs)

    costs = np.array([costs_of(topic) for topic in range(len(weights))])
    least = costs.min(axis=1)
    for _ in range(len(weights) - 1):
        kept = int(least.argmin())
        gone = int(costs[kept].argmin())
        is_stale = ~is_gone & (np.minimum(costs[:, kept], costs[:, gone]) == least)
        cost, is_gone[gone] = float(costs[kept, gone]), True
        for sums in (*tables, weights):
            sums[kept] += sums[gone]
        for table, root in zip(tables, roots, strict=True):
            root[kept] = _unit_roots(table[kept])
        costs[kept] = costs[:, kept] = costs_of(kept)
        costs[gone] = costs[:, gone] = np.inf
        # Only the rows whose least cost was with one of the two need a new search.
        least = np.minimum(least, costs[kept])
        least[is_stale], least[gone] = costs[is_stale].min(axis=1), np.inf
        yield Merge(kept, gone, cost)


def _unit_roots(counts: np.ndarray) -> np.ndarray:
    return np.asarray(np.sqrt(counts / (counts.sum(axis=-1, keepdims=True) + 1e-9)))
