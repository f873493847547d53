"""The text of each of several sketches: all the summaries if they are small, or else a part of its own."""

import numpy as np

from sparklda.lda.documents import Documents

# A sketch reads a tenth as many tokens as finishing will, but enough for every topic. Past the first
# hundred, topics are smaller ones, and get less.
_SHARE_OF_FULL_TEXT = 0.1
_FIRST_TOPICS, _TOKENS_A_FIRST_TOPIC, _TOKENS_A_LATER_TOPIC = 100, 5000, 500
# The opening of a summary names its subject, and every article is more use than more of each.
_LEAST_OPENING_SHARE, _LEAST_OPENING_TOKENS = 1 / 3, 25


def budget_tokens(full_tokens: int, n_topics: int) -> int:
    first = min(n_topics, _FIRST_TOPICS)
    for_topics = first * _TOKENS_A_FIRST_TOPIC + (n_topics - first) * _TOKENS_A_LATER_TOPIC
    return max(int(_SHARE_OF_FULL_TEXT * full_tokens), for_topics)


def tokens_of_each(summary_tokens: int, full_tokens: int, n_topics: int, sketches: int) -> int:
    """About how many tokens one sketch reads. A single chain reads all the summaries."""
    return min(summary_tokens, budget_tokens(full_tokens, n_topics)) if sketches > 1 else summary_tokens


def openings(summaries: Documents, budget: int) -> np.ndarray:
    """How many tokens to take of each summary."""
    share = max(budget / len(summaries.word_ids), _LEAST_OPENING_SHARE)
    wanted = np.maximum(np.ceil(share * summaries.lengths), _LEAST_OPENING_TOKENS)
    return np.asarray(np.minimum(summaries.lengths, wanted), np.int64)


def draw_text(
    summaries: Documents,
    lengths: np.ndarray,
    full_lengths: np.ndarray,
    budget: int,
    random: np.random.Generator,
) -> Documents:
    """The first `lengths` tokens of as many summaries as the budget holds.

    A summary's chance follows the full text that each of its tokens stands for. With equal chances, short
    articles would get more topics than their share of the text deserves.
    """
    by_luck = np.argsort(random.random(len(lengths)) * lengths / np.maximum(full_lengths, 1), kind="stable")
    drawn = np.sort(by_luck[: lengths[by_luck].cumsum().searchsorted(budget) + 1])
    return summaries.take(drawn, lengths[drawn])
