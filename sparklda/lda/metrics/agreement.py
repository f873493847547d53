"""Whether two models over one vocabulary have the same topics."""

import numpy as np

_SHARED_SHARE = 0.6


def agreement(top_words: np.ndarray, other_top_words: np.ndarray) -> float:
    """The share of topics that have 6 of their 10 top words in common with their match.

    Topics are matched one to one by the Hungarian method, for the most words in common.
    """
    from scipy.optimize import linear_sum_assignment

    common = np.array([np.isin(other_top_words, words).sum(axis=1) for words in top_words])
    matched = common[linear_sum_assignment(common, maximize=True)]
    return float(np.mean(matched / top_words.shape[1] >= _SHARED_SHARE))
