"""Let a subject that is really new take over a weak topic of the last model.

Finishing alone would spread such a subject over the topics that exist.
"""

from collections.abc import Collection

import numpy as np

from sparklda.lda.documents import Documents
from sparklda.lda.topic_model import Counts
from sparklda.lda.updating.new_subjects import find_subjects

# One topic in twenty at most is replaced, so that a user's names for the rest hold.
_TOPICS_A_REPLACEMENT = 20
# So that of two equal topics the smaller goes.
_LEAST_DISTANCE = 0.01


def renew(
    earlier: Counts,
    earlier_shares: np.ndarray,
    fresh: Documents,
    seed: int,
    threads: int = 1,
    spared: Collection[int] = (),
) -> tuple[np.ndarray, list[int]]:
    """n_wk to finish from, and the topics in it that are new. No `spared` topic is replaced."""
    counts = earlier.word_topic
    most = min(max(counts.shape[1] // _TOPICS_A_REPLACEMENT, 1), counts.shape[1] - len(spared))
    subjects: list[np.ndarray] = []
    # A large subject may take every empty topic, so the documents that it leaves are searched again.
    while len(subjects) < most:
        found, is_explained = find_subjects(earlier, earlier_shares, fresh, seed, threads)
        if not found:
            break
        subjects += found
        fresh = fresh.keep_tokens(~is_explained[fresh.owners])
    if not subjects:
        return counts, []
    replaced = weakest_topics(counts, len(subjects[:most]), spared)
    counts = counts.copy()
    counts[:, replaced] = np.stack(subjects[:most], axis=1)
    return counts, replaced


def weakest_topics(word_topic: np.ndarray, count: int, spared: Collection[int] = ()) -> list[int]:
    """Those missed least: by tokens x squared Hellinger distance to the nearest topic that stays."""
    tokens = word_topic.sum(axis=0)
    roots = np.sqrt(word_topic / np.maximum(tokens, 1))
    distances = 1 - roots.T @ roots
    np.fill_diagonal(distances, 1)
    weakest: list[int] = []
    for _ in range(count):
        costs = tokens * (distances.min(axis=1) + _LEAST_DISTANCE)
        costs[[*weakest, *spared]] = np.inf
        weakest.append(int(costs.argmin()))
        distances[:, weakest[-1]] = 1
    return weakest
