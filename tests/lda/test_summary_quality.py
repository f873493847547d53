from collections import Counter
from itertools import chain, pairwise

import numpy as np
import pytest
from scipy.spatial.distance import jensenshannon

from sparklda.lda.documents import Documents
from sparklda.lda.metrics.summary_quality import summary_divergences


def divergence(whole, kept):
    whole, kept = Counter(chain(*whole)), Counter(chain(*kept))
    return (
        jensenshannon(list(whole.values()), [kept[item] for item in whole], base=2) ** 2 if kept else np.nan
    )


@pytest.mark.parametrize("seed", range(5))
def test_divergences_equal_scipys_for_each_article(seed):
    random = np.random.default_rng(seed)
    articles = [[random.integers(8, size=random.integers(6)).tolist() for _ in range(4)] for _ in range(12)]
    positions = [sorted(random.choice(4, 2, replace=False)) for _ in articles]
    expected = []
    for sentences, chosen in zip(articles, positions, strict=True):
        kept = [sentences[position] for position in chosen]
        pairs = divergence(map(pairwise, sentences), map(pairwise, kept))
        expected.append([sum(map(len, kept)), divergence(sentences, kept), pairs])
    columns = (
        [list(chain(*each)) for each in articles],
        [list(map(len, each)) for each in articles],
        positions,
    )
    np.testing.assert_allclose(
        summary_divergences(*map(Documents.from_lists, columns)).T, expected, atol=1e-9
    )
