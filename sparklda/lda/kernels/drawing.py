"""Random draws that depend only on where they are used, not on the order of the work."""

import numpy as np

from sparklda.lda.kernels.jit import inlined
from sparklda.lda.kernels.lanes import LANES, count_at_most, load, store, sums_before

# A sampler's list of documents has this many spare items at its end, so that it can look ahead.
READ_AHEAD = 12
# Halving takes branches that the processor cannot foresee, so among this many rows it is quicker to count.
_MOST_ROWS_COUNTED = 16


@inlined
def position_at(running: np.ndarray, width: int, lane_starts: np.ndarray, target: np.float32) -> int:
    """Where the weight is that covers the target. running[:width] has each lane's running sums.

    Rounding can give a position whose weight is 0. `lane_starts` is scratch.
    """
    starts = sums_before(load(running, width - LANES))
    store(lane_starts, 0, starts)
    position = count_at_most(starts, target) - 1
    rest = target - lane_starts[np.uint64(position)]
    rows = np.int64(np.uint64(width) // np.uint64(LANES))
    while rows > _MOST_ROWS_COUNTED:
        half = rows >> 1
        position += half * LANES * (running[np.uint64(position + (half - 1) * LANES)] <= rest)
        rows -= half
    passed = 0
    for row in range(rows - 1):
        passed += running[np.uint64(position + row * LANES)] <= rest
    return position + passed * LANES  # type: ignore[no-any-return]


@inlined
def uniform(stream: np.uint64, position: int) -> np.float32:
    """The position-th number in [0, 1) of a stream (SplitMix64; Steele, Lea & Flood 2014)."""
    bits = stream + np.uint64(position) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.float32(np.int32(bits >> np.uint64(40))) * np.float32(2.0**-24)
