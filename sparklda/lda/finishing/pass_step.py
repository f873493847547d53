"""What both kernels of a finishing pass compute. For each distinct word w of document d:

    g_k ~ (n_dk + alpha_k) (n_wk + beta) / (n_k + V beta)
    r_k ~ (max(n_dk - g_k, 0) + alpha_k) (max(n_wk - m g_k, 0) + beta) / (n_k + V beta)

Both are normalised over k. g estimates the token's own share of the counts and r leaves it out, as
CVB0 does (Asuncion et al. 2009), but with nothing kept for each token. The new counts are the sums of
c x r_k, where c is what the word's uses in the document weigh.

Words come in bursts, and a burst says less about new documents than as many uses in different ones. So c is
a little less than the count, and m leaves out some of the word's other uses in the document too.

The new n_wk is summed in integers, units[w] to a token, so the order of the sums cannot matter.
Each term is rounded up or down at random, without bias: most become 0, and the table stays sparse.
"""

from typing import NamedTuple

import numpy as np

from sparklda.lda.kernels.jit import inlined, kernel

_OTHER_USES = 0.4


class Topics(NamedTuple):
    """What a pass reads, in padded rows. `inverse` is 1 / (n_k + V beta), and c is count^`burst_power`."""

    word_topic: np.ndarray
    inverse: np.ndarray
    alpha: np.ndarray
    beta: np.float32
    units: np.ndarray
    burst_power: float

    def bursts(self, counts: np.ndarray) -> np.ndarray:
        """c and m, for each count up to the largest."""
        weights = np.arange(counts.max(initial=0) + 1) ** self.burst_power
        return np.stack([weights, 1 + _OTHER_USES * (weights - 1)], axis=1).astype(np.float32)


@inlined
def carried_on(new: np.float32, earlier: np.float32, momentum: np.float32) -> np.float32:
    """A count, moved further the way that it changed, but at least a third of it.

    It keeps 16 of its 32 bits, which halves what a round sends.
    """
    moved, least = new + momentum * (new - earlier), new * np.float32(1 / 3)
    bits = np.float32(moved if moved > least else least).view(np.uint32)
    return np.uint32((bits + 0x8000) & 0xFFFF0000).view(np.float32)


@kernel
def advance_table(
    sums: np.ndarray, units: np.ndarray, momentum: np.float32, counts: np.ndarray, table: np.ndarray
) -> None:
    """`counts` becomes the new n_wk, and `table` what the next pass reads."""
    for w in range(len(sums)):
        to_tokens = np.float32(1) / units[w]
        for k in range(sums.shape[1]):
            count = np.float32(sums[w, k]) * to_tokens
            table[w, k] = carried_on(count, counts[w, k], momentum)
            counts[w, k] = count
