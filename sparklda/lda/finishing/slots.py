"""The topics that documents hold, laid out in lanes for a sparse pass."""

from typing import NamedTuple, Self

import numpy as np

from sparklda.lda.documents import offsets_of
from sparklda.lda.finishing.batch import Held
from sparklda.lda.finishing.pass_step import carried_on
from sparklda.lda.kernels import lanes
from sparklda.lda.kernels.drawing import uniform
from sparklda.lda.kernels.jit import kernel
from sparklda.lda.kernels.lanes import LANES

# The rows of a block: n_dk, alpha_k, 1 / (n_k + V beta), and the new n_dk.
HELD, ALPHA, INVERSE, NEW = range(4)
# A smaller count is raised to this or dropped, at random and without bias, so a document holds few topics.
LEAST_COUNT = np.float32(0.25)
# In a long document the least count is higher, so that about this many topics are left at most.
_MOST_TOPICS = 128
# Keeps a topic's random number apart from any word's.
_TOPIC_POSITIONS = 2**40


class Slots(NamedTuple):
    """Document d has the blocks from block_starts[d] to block_starts[d + 1], each of LANES topics.

    Its slots from slot_ends[d] on are spare, and 0 in every row. Topics that enter the document are listed
    with their counts in `entered`, from room[d] to entered_ends[d]; each of its distinct words can bring one.
    """

    block_starts: np.ndarray
    slot_ends: np.ndarray
    topics: np.ndarray
    blocks: np.ndarray
    entered_ends: np.ndarray
    entered: np.ndarray

    @classmethod
    def of(cls, held: Held, room: np.ndarray, alpha: np.ndarray, inverse: np.ndarray) -> Self:
        sizes = np.diff(held.offsets)
        block_starts = offsets_of(-(-sizes // LANES))
        # Spare slots name different topics, so that adding 0 to one need not wait for another.
        topics = np.tile(np.arange(LANES, dtype=np.uint16), block_starts[-1])
        blocks = lanes.zeros(block_starts[-1], 4 * LANES).reshape(-1, 4, LANES)
        _lay_out(*held, alpha, inverse, block_starts, topics, blocks)
        entered = room[:-1].copy(), np.empty((room[-1], 2), np.float32)
        return cls(block_starts, block_starts[:-1] * LANES + sizes, topics, blocks, *entered)

    def new_counts(self, room: np.ndarray, streams: np.ndarray, momentum: np.float32, width: int) -> Held:
        held = Held.with_room(len(streams), len(self.topics) + (self.entered_ends - room[:-1]).sum() + 1)
        _list_counts(*self, room, streams, momentum, np.zeros(width, np.float32), *held)
        return held.trimmed()


@kernel
def _lay_out(
    offsets: np.ndarray,
    topics: np.ndarray,
    counts: np.ndarray,
    alpha: np.ndarray,
    inverse: np.ndarray,
    block_starts: np.ndarray,
    slot_topics: np.ndarray,
    blocks: np.ndarray,
) -> None:
    for d in range(len(offsets) - 1):
        for i in range(offsets[d], offsets[d + 1]):
            slot, k = np.uint64(block_starts[d] * LANES + i - offsets[d]), topics[np.uint64(i)]
            b, lane = slot // np.uint64(LANES), slot % np.uint64(LANES)
            slot_topics[slot], blocks[b, HELD, lane] = k, counts[np.uint64(i)]
            blocks[b, ALPHA, lane], blocks[b, INVERSE, lane] = alpha[k], inverse[k]


@kernel
def _list_counts(
    block_starts: np.ndarray,
    slot_ends: np.ndarray,
    slot_topics: np.ndarray,
    blocks: np.ndarray,
    entered_ends: np.ndarray,
    entered: np.ndarray,
    room: np.ndarray,
    streams: np.ndarray,
    momentum: np.float32,
    by_topic: np.ndarray,
    offsets: np.ndarray,
    topics: np.ndarray,
    counts: np.ndarray,
) -> None:
    end = 0
    for d in range(len(streams)):
        first = end
        for slot in range(block_starts[d] * LANES, slot_ends[d]):
            b, lane = np.uint64(slot) // np.uint64(LANES), np.uint64(slot) % np.uint64(LANES)
            count = carried_on(blocks[b, NEW, lane], blocks[b, HELD, lane], momentum)
            topics[end], counts[end] = slot_topics[slot], count
            end += 1
        for i in range(room[d], entered_ends[d]):
            by_topic[np.uint16(entered[i, 0])] += entered[i, 1]
        for i in range(room[d], entered_ends[d]):
            k = np.uint16(entered[i, 0])
            topics[end], counts[end] = k, carried_on(by_topic[k], by_topic[k], momentum)
            end += by_topic[k] > 0
            by_topic[k] = 0

        least = LEAST_COUNT
        while end - first > _MOST_TOPICS:
            kept = np.float32(0)
            for i in range(first, end):
                kept += min(counts[i] / least, np.float32(1))
            if kept <= _MOST_TOPICS:
                break
            least *= np.float32(2)
        listed, end = range(first, end), first
        for i in listed:
            k, count = topics[i], counts[i]
            topics[end], counts[end] = k, max(count, least)
            end += count > least * uniform(streams[d], _TOPIC_POSITIONS + k)
        offsets[d + 1] = end
