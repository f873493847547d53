"""One sweep of collapsed Gibbs sampling (Griffiths & Steyvers 2004) over a block of tokens.

A token of word w in document d takes topic k with probability proportional to

    (n_dk + alpha_k) (n_wk + beta) / (n_k + V beta),        counts without the token itself.

Only the weight of the token's current topic depends on leaving the token out. So the other weights
are computed from the tables as they stand, and a token that stays, as most do, writes nothing.
"""

import numpy as np

from sparklda.lda.kernels.drawing import position_at, uniform
from sparklda.lda.kernels.jit import kernel
from sparklda.lda.kernels.lanes import LANES, load, prefetch, splat, store, total

_ONE = np.float32(1)


@kernel
def sweep(
    documents: np.ndarray,
    words: np.ndarray,
    topics: np.ndarray,
    document_topic: np.ndarray,
    word_topic: np.ndarray,
    topic_tokens: np.ndarray,
    alpha: np.ndarray,
    beta: np.float32,
    v_beta: float,
    stream: np.uint64,
    scratch: np.ndarray,
) -> None:
    """Resample each token (documents[i], words[i], topics[i]), updating the three counts in place.

    `scratch` is four rows of zeros, each twice as long as alpha.
    """
    n_topics, width = len(topic_tokens), len(alpha)
    inverse, running, lane_starts, all_but = scratch[0], scratch[1], scratch[2], scratch[3]
    for k in range(n_topics):  # an inverse of 0 keeps padding from being drawn
        inverse[k] = 1 / (topic_tokens[k] + v_beta)
    for k in range(2 * width):  # read from width - k on, it is 0 at k and 1 elsewhere
        all_but[k] = k != width

    for i in range(len(words)):
        d, w, old = documents[i], words[i], topics[i]
        ahead = min(i + 4, len(words) - 1)
        sums = splat(0)
        for k in range(0, width, LANES):
            prefetch(word_topic, (words[ahead], k))
            in_document = load(document_topic, (d, k)) + load(alpha, k)
            in_topic = (load(word_topic, (w, k)) + beta) * load(inverse, k)
            sums += in_document * load(all_but, width - old + k) * in_topic
            store(running, k, sums)
        moving = total(sums)
        staying = (document_topic[d, old] - _ONE + alpha[old]) * (word_topic[w, old] - _ONE + beta)
        staying /= np.float32(topic_tokens[old] - 1 + v_beta)
        target = uniform(stream, i) * (moving + staying)
        if target >= moving:
            continue
        new = np.uint64(position_at(running, width, lane_starts, target))
        if new >= n_topics:  # rounding can carry the target into the padding
            continue
        topics[i] = new
        document_topic[d, old] -= _ONE
        document_topic[d, new] += _ONE
        word_topic[w, old] -= _ONE
        word_topic[w, new] += _ONE
        topic_tokens[old] -= 1
        topic_tokens[new] += 1
        inverse[old] = 1 / (topic_tokens[old] + v_beta)
        inverse[new] = 1 / (topic_tokens[new] + v_beta)


@kernel
def count_topics(rows: np.ndarray, topics: np.ndarray, table: np.ndarray) -> None:
    for i in range(len(rows)):
        table[rows[i], topics[i]] += _ONE
