import numpy as np
import pytest

from sparklda.analysis.subjects.topic_tree import families, similarity
from sparklda.lda.topic_tree import ward_merges


@pytest.mark.parametrize("seed", range(5))
def test_each_merge_is_the_cheapest_of_all_pairs(seed):
    random = np.random.default_rng(seed)
    tables = [random.gamma(0.5, size=(9, width)) for width in (20, 7)]
    groups = {topic: [table[topic].copy() for table in tables] for topic in range(9)}

    def cost(a, b):
        sines = [1 - np.sqrt(x * y).sum() ** 2 / x.sum() / y.sum() for x, y in zip(a, b, strict=True)]
        return np.prod(sines) / (1 / a[0].sum() + 1 / b[0].sum())

    for merge in ward_merges(tables):
        least, *pair = min((cost(groups[a], groups[b]), a, b) for a in groups for b in groups if a < b)
        assert (sorted(merge[:2]), merge.cost) == (pair, pytest.approx(least, rel=1e-4))
        groups[merge.kept] = [x + y for x, y in zip(groups[merge.kept], groups.pop(merge.gone), strict=True)]
    assert len(groups) == 1


@pytest.mark.parametrize("seed", range(5))
def test_families_are_the_planted_ones(seed):
    random = np.random.default_rng(seed)
    planted = random.permutation(np.repeat(range(5), [2, 2, 3, 4, 4]))
    shared, own = (random.dirichlet(np.full(400, 0.05), size) for size in (5, 15))
    found, heights = families(similarity(0.4 * shared[planted] + 0.6 * own))
    assert sorted(map(sorted, found)) == sorted(np.flatnonzero(planted == n).tolist() for n in range(5))
    assert [heights[family[0]] for family in found] == [0] * 5
