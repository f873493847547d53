"""Make one set of topics from those of several sketches.

Each sketch settles in another local optimum. Real topics come up again and again, while accidents do not.
So K of all the sketches' topics are chosen to cover the rest, and each becomes the mean of those it covers.
"""

import heapq
from collections.abc import Sequence

import numpy as np

from sparklda.lda.kernels.products import product_blocks
from sparklda.lda.sparse_counts import SparseCounts

_COMPARED_WORDS, _LENGTH = 300, 2048
# Topics less alike than this have nothing to do with each other.
_LEAST_SIMILARITY = 0.25
# A sketch has found a topic if one of its own is this much like it.
_FOUND_SIMILARITY = 0.6
# Half of a word goes to the broad topics if this many others have it, for each root of the number of topics.
_SPREAD_A_ROOT = 0.35


def combine(
    sketches: Sequence[SparseCounts], n_words: int, n_topics: int, n_broad: int = 0
) -> tuple[np.ndarray, np.ndarray]:
    """From tables of topics by words: their mean n_wk, and the share of them that found each topic.

    The last `n_broad` topics are broad ones, which take the words that many of the others would share.
    """
    renumbered = (each._replace(rows=each.rows + n * n_topics) for n, each in enumerate(sketches))
    pool, n_pooled = (
        SparseCounts(*map(np.concatenate, zip(*renumbered, strict=True))),
        len(sketches) * n_topics,
    )
    directions = _directions(pool)
    chosen = choose_cover(_neighbours(directions, n_pooled), n_pooled, n_topics - n_broad)

    def means(centres: np.ndarray, power: int) -> SparseCounts:
        """A topic that only one sketch has says little about the centre that it is nearest to."""
        nearest_of = _some_rows(directions, centres, n_pooled)
        home, similarity = _nearest(directions, nearest_of, n_pooled, len(centres))
        home[centres] = np.arange(len(centres))
        weighted = pool.values * (similarity**power / len(sketches))[pool.rows]
        return SparseCounts.summed(pool.columns, home[pool.rows], weighted)

    cells = [means(chosen, 2)]
    if n_broad:
        cells = _divided(cells[0], means(chosen[:n_broad], 1), n_words, n_topics)
        cells[1] = cells[1]._replace(columns=cells[1].columns + (n_topics - n_broad))
    combined = SparseCounts(*map(np.concatenate, zip(*cells, strict=True)))
    by_topic = combined.transposed()
    support = _support(directions, by_topic.where(by_topic.values > 0), len(sketches), n_topics)
    return combined.table(n_words, n_topics), support


def _divided(narrow: SparseCounts, broad: SparseCounts, n_words: int, n_topics: int) -> list[SparseCounts]:
    """Both are words by topics. The more narrow topics have a word, the more of it goes to the broad ones."""
    totals, broad_totals = (np.bincount(each.rows, each.values, n_words) + 1e-9 for each in (narrow, broad))
    # The effective number of topics that have the word.
    spread = totals**2 / (np.bincount(narrow.rows, np.square(narrow.values, dtype=float), n_words) + 1e-9)
    odds = np.square(np.square(spread) / (_SPREAD_A_ROOT**2 * n_topics))
    scales = 1 / (1 + odds), odds / (1 + odds) * totals / broad_totals
    return [
        each._replace(values=each.values * scale[each.rows])
        for each, scale in zip((narrow, broad), scales, strict=True)
    ]


def choose_cover(neighbours: SparseCounts, n_pooled: int, count: int) -> np.ndarray:
    """Greedily, the topics that most raise the sum over topics of similarity^4 to the nearest one chosen.

    A topic's gain can only fall as others are chosen, so few gains need computing again (Minoux 1978).
    """
    starts, worth = neighbours.row_starts(n_pooled), np.square(np.square(neighbours.values, dtype=np.float64))
    cover = np.zeros(n_pooled)

    def gain(topic: int) -> float:
        near = slice(starts[topic], starts[topic + 1])
        return float(np.maximum(worth[near] - cover[neighbours.columns[near]], 0).sum())

    def take(topic: int) -> None:
        near = slice(starts[topic], starts[topic + 1])
        np.maximum.at(cover, neighbours.columns[near], worth[near])

    chosen: list[int] = []
    waiting = sorted((-gain(topic), topic) for topic in range(n_pooled))
    while len(chosen) < count:
        _, topic = heapq.heappop(waiting)
        if waiting and (updated := (-gain(topic), topic)) > waiting[0]:
            heapq.heappush(waiting, updated)
        else:
            chosen.append(topic)
            take(topic)
    return np.array(chosen)


def _directions(topics: SparseCounts) -> SparseCounts:
    """The square roots of each topic's largest counts. The cosine of two of these is their *similarity*."""
    # A positive float's bits sort as it does. Ties go to the commoner word.
    keys = topics.rows.astype(np.int64) << 32 | (2**31 - 1 - topics.values.view(np.int32))
    ranks = np.empty(len(keys), np.int64)
    ranks[keys.argsort(kind="stable")] = np.arange(len(keys)) - topics.rows.searchsorted(topics.rows)
    largest = topics.where(ranks < _COMPARED_WORDS)
    return largest._replace(values=np.sqrt(largest.values)).at_length(_LENGTH)


def _some_rows(cells: SparseCounts, rows: np.ndarray, n_rows: int) -> SparseCounts:
    new_row = np.full(n_rows, -1, np.int32)
    new_row[rows] = np.arange(len(rows))
    return cells._replace(rows=new_row[cells.rows]).where(new_row[cells.rows] >= 0)


def _neighbours(directions: SparseCounts, n_pooled: int) -> SparseCounts:
    """The similarity of every two topics that have any."""
    parts = []
    for rows, dots in product_blocks(directions, directions.transposed(), (n_pooled, n_pooled)):
        near = SparseCounts.of(dots * (dots >= _LEAST_SIMILARITY * _LENGTH**2))
        parts.append(SparseCounts(near.rows + rows.start, near.columns, near.values / _LENGTH**2))
    return SparseCounts(*map(np.concatenate, zip(*parts, strict=True)))


def _nearest(
    directions: SparseCounts, topics: SparseCounts, n_pooled: int, n_topics: int
) -> tuple[np.ndarray, np.ndarray]:
    """For each pooled topic, the nearest of `topics`, and their similarity."""
    home, similarity = np.empty(n_pooled, np.int64), np.empty(n_pooled, np.float32)
    for rows, dots in product_blocks(directions, topics.transposed(), (n_pooled, n_topics)):
        home[rows], similarity[rows] = dots.argmax(axis=1), dots.max(axis=1) / _LENGTH**2
    return home, similarity


def _support(directions: SparseCounts, combined: SparseCounts, n_sketches: int, n_topics: int) -> np.ndarray:
    home, similarity = _nearest(directions, _directions(combined), n_sketches * n_topics, n_topics)
    found = np.flatnonzero(similarity >= _FOUND_SIMILARITY)
    has_found = np.zeros((n_sketches, n_topics), bool)
    has_found[found // n_topics, home[found]] = True
    return np.asarray(has_found.mean(axis=0))
