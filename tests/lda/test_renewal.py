import numpy as np
import pyarrow as pa
import pytest
from scipy.spatial.distance import jensenshannon

from sparklda.lda.documents import Documents
from sparklda.lda.topic_model import Counts
from sparklda.lda.updating.matching import earlier_word_ids, js_divergence_bits
from sparklda.lda.updating.renewal import renew


def about(subject, count, random):
    return [subject * 20 + random.integers(20, size=80) for _ in range(count)]


@pytest.mark.parametrize("seed", range(3))
def test_a_new_subject_takes_a_redundant_topic_and_a_growing_one_takes_none(seed):
    random = np.random.default_rng(seed)
    counts = np.zeros((100, 5), np.float32)
    # Topics 1 and 4 share a subject, and words from 80 on are in none.
    for topic, (subject, count) in enumerate([(0, 400), (1, 300), (2, 50), (3, 400), (1, 100)]):
        counts[subject * 20 : subject * 20 + 20, topic] = count
    earlier, shares = Counts(counts, np.full(5, 0.1), 0.01), np.repeat([0.3, 0.3, 0.04, 0.3, 0.005], 20)

    table, new = renew(
        earlier, shares, Documents.from_lists(about(4, 30, random) + about(0, 30, random)), seed
    )
    assert new == [4]
    assert table[80:, 4].sum() > 0.9 * 30 * 80 > 20 * table[:80, 4].sum()
    assert np.array_equal(table[:, :4], counts[:, :4])
    for fresh in (about(2, 60, random), about(4, 2, random) + about(0, 30, random)):
        assert renew(earlier, shares, Documents.from_lists(fresh), seed)[1] == []


@pytest.mark.parametrize("seed", range(3))
def test_the_small_parts_of_one_subject_take_one_topic_and_another_subject_its_own(seed):
    random = np.random.default_rng(seed)
    counts = np.zeros((2000, 80), np.float32)
    counts[:1600] = np.kron(np.eye(80), np.full((20, 1), 1000))
    earlier, shares = Counts(counts, np.full(80, 0.1), 0.01), np.repeat([0.02, 0.001], [1600, 400])
    # Every document of the first subject has the words 1600 to 1659, and the 20 of its part.
    parts = [np.append(np.arange(1600, 1660), each) for part in (83, 84) for each in about(part, 30, random)]

    table, new = renew(earlier, shares, Documents.from_lists(parts + about(90, 30, random)), seed)
    held = sorted(zip(table[1660:1700, new].sum(0) > 4000, table[1800:1820, new].sum(0) > 2000, strict=True))
    assert held == [(False, True), (True, False)]


def test_divergence_across_two_vocabularies_is_that_over_their_union():
    ids = earlier_word_ids(pa.array(["b", "new", "a"]), pa.array(["a", "b", "gone"]))
    expected = jensenshannon([0.3, 0.5, 0.2, 0], [0.1, 0.6, 0, 0.3], base=2) ** 2
    assert js_divergence_bits(np.array([0.5, 0.2, 0.3]), np.array([0.1, 0.6, 0.3]), ids) == pytest.approx(
        expected
    )
