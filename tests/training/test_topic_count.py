import numpy as np
import pytest

from sparklda.lda.documents import Documents
from sparklda.training.topic_count import Curve, merges, topic_curve
from tests.corpora import drawn_documents


@pytest.mark.parametrize("planted", [5, 12])
def test_the_choice_is_within_a_quarter_of_the_planted_number(planted):
    documents = Documents.from_lists(drawn_documents(500, 100, 800, planted, seed=0))
    assert topic_curve(documents, 800, seed=0).choice == pytest.approx(planted, rel=0.25)


def test_the_choice_is_interpolated_and_rounded_up():
    gains = np.array([0.5, 0.92, 1.0, 0.99])
    curve = Curve(np.array([2, 10, 20, 40]), 1000 * np.exp(-gains), 1000.0)
    assert curve.gain == pytest.approx(gains)
    assert curve.choice == 17  # 10 + 10 x (0.97 - 0.92) / (1 - 0.92) is 16.25.


def test_copies_and_halves_are_merged_before_subjects():
    # Topics 0 and 1 have the same words, and topics 2 and 3 the same documents.
    words = np.array([[9, 0, 0], [9, 0, 0], [0, 9, 0], [0, 0, 9]], np.float32).T
    documents = np.array([[9, 0, 0], [0, 9, 0], [0, 0, 9], [0, 0, 9]], np.float32).T
    *_, (merged, members) = merges(words, documents)
    assert (merged.T.tolist(), members.tolist()) == ([[18, 0, 0], [0, 9, 9]], [2, 2])


def test_too_few_documents_give_no_curve():
    assert topic_curve(Documents.from_lists([[0, 1, 0, 1]] * 5), 2, seed=0) is None


@pytest.mark.parametrize(
    ("gains", "is_rising"), [([0.5, 1.0, 0.8, 0.7], False), ([0.3, 0.5, 0.7, 1.0], True)]
)
def test_more_topics_are_advised_only_when_the_most_that_were_tried_did_best(gains, is_rising):
    curve = Curve(np.array([2, 27, 80, 160]), 1000 * np.exp(-np.array(gains)), 1000.0)
    assert ("More than were tried" in curve.why) == is_rising
