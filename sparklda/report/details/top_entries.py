"""The few large cells of a table of items by topics, and numbers in few digits."""

from typing import Any, NamedTuple

import numpy as np


class Cells(NamedTuple):
    items: np.ndarray
    topics: np.ndarray
    shares: np.ndarray

    def in_order(self) -> "Cells":
        """By item, and then largest first."""
        return self.take(np.lexsort((self.topics, -self.shares, self.items)))

    def take(self, chosen: np.ndarray) -> "Cells":
        return Cells(*(column[chosen] for column in self))

    def as_lists(self, n_items: int) -> dict[str, list[int]]:
        """The cells are in order, and each item takes the next `lengths` of them."""
        lengths = np.bincount(self.items, minlength=n_items)
        return {
            "lengths": lengths.tolist(),
            "topics": self.topics.tolist(),
            "per_mille": per_mille(self.shares),
        }


def largest_cells(shares: np.ndarray, most: int | np.ndarray, least_share: float) -> Cells:
    """Up to `most` for each item. Where a mixture is flat, those of at least half its largest count too."""
    floors = np.minimum(least_share, shares.max(axis=1, initial=0) / 2)
    items, topics = np.nonzero(shares >= floors[:, None])
    cells = Cells(items, topics, shares[items, topics]).in_order()
    ranks = np.arange(len(items)) - cells.items.searchsorted(cells.items)
    return cells.take(ranks < np.broadcast_to(most, len(shares))[cells.items])


def per_mille(shares: Any) -> list[int]:
    """As fine as the page shows a share."""
    return list(np.rint(1000 * np.asarray(shares, np.float64)).astype(int).tolist())


def rounded(values: np.ndarray, digits: int) -> Any:
    """To so many significant digits, which JSON then writes briefly."""
    exact = values.astype(np.float64)
    scale = 10 ** (digits - 1 - np.floor(np.log10(np.maximum(exact, 1e-15))))
    return (np.rint(exact * scale) / scale).tolist()
