"""A priority queue of cells for keys that never fall: a radix heap in base 64.

An entry lies in the slot named by the highest digit in which its key differs from the current
key. So each of the first 64 slots holds one exact key, and the others are dealt out again when
their turn comes. A slot is a stack of linked blocks: among equal keys, the newest comes first.
"""

from typing import NamedTuple

import numpy as np

from voxpath._kernels.instructions import leading_zeros, lowest_bit
from voxpath._kernels.jit import Array, Record, helper, u, whole

DIGITS = 11
SLOTS = 64 * DIGITS
BLOCK = 64
_MOST_PUSHES = 26 * 256  # between two checks for room
COUNTERS = [("key", "i8"), ("free_block", "i8"), ("fresh_block", "i8")]
_ALL_WHOLE = 2.0**53
_BITS_SHIFT = int(np.float64(_ALL_WHOLE).view(np.int64)) - 2**53


class Buckets(NamedTuple):
    tops: Array  # for each slot, one past its newest entry; 0 if it is empty
    occupied: Array  # for each digit, a bit for each slot that may hold entries
    links: Array  # for each block, the top that lies under it, or the next free block
    cells: Array
    keys: Array


def empty(counters: np.dtype, more_slots: int = 0) -> tuple[Array, Buckets]:
    """Return a record of counters, which include the queue's own, and the queue."""
    run = np.zeros(1, counters)
    run["fresh_block"] = 1
    tops, occupied = np.zeros(SLOTS + more_slots, np.int64), np.zeros(DIGITS, np.int64)
    return run, Buckets(tops, occupied, *(np.empty(0, kind) for kind in ("i8", "u4", "i8")))


def _blocks_for(queue: Buckets, entries: int) -> int:
    return entries // BLOCK + SLOTS + len(queue.tops) + _MOST_PUSHES // BLOCK + 4


def with_room(queue: Buckets, entries: int) -> Buckets:
    """Like `make_room` for an empty queue, but the room takes no memory until it is used."""
    blocks = _blocks_for(queue, entries * 9 // 8)
    cells, keys = np.empty(blocks * BLOCK, np.uint32), np.empty(blocks * BLOCK, np.int64)
    return queue._replace(links=np.empty(blocks, np.int64), cells=cells, keys=keys)


def make_room(queue: Buckets, entries: int) -> None:
    """Make room for at least this many entries, keeping those that are there."""
    blocks = _blocks_for(queue, entries)
    if blocks > len(queue.links):
        for array in queue[2:]:  # in place, so that old and new never take memory at once
            array.resize(blocks * (1 if array is queue.links else BLOCK), refcheck=False)


def grow(queue: Buckets) -> None:
    make_room(queue, len(queue.cells) * 9 // 8 - BLOCK * len(queue.tops))


@helper
def key_of(value: float) -> int:
    """Round to a whole number. From 2**53 on every float is one, and its bits keep the order."""
    if value < _ALL_WHOLE:
        return int(value + 0.5)
    return whole(np.float64(value).view(np.int64)) - _BITS_SHIFT


@helper
def is_nearly_full(queue: Buckets, run: Record) -> bool:
    """Whether moving entries about, with a part-filled block in each slot, could overflow."""
    return bool(run.fresh_block + len(queue.tops) + _MOST_PUSHES // BLOCK + 2 > len(queue.links))


@helper
def is_drained(queue: Buckets, run: Record) -> bool:
    """Whether nothing is left at the current key."""
    return bool(queue.tops[u(run.key & 63)] == 0)


@helper
def clear(queue: Buckets, run: Record) -> None:
    for digit in range(DIGITS):
        while queue.occupied[digit]:
            slot = lowest_bit(queue.occupied[digit])
            queue.occupied[digit] ^= 1 << slot
            queue.tops[64 * digit + slot] = 0
    run.key = run.free_block = 0
    run.fresh_block = 1


@helper
def holds_blocks(queue: Buckets, slot: int, count: int) -> bool:
    top = queue.tops[u(slot)]
    while top and count:
        top, count = queue.links[u(top - 1) // u(BLOCK)], count - 1
    return count == 0


@helper
def append(queue: Buckets, run: Record, slot: int, cell: int) -> int:
    """Add a cell to a slot, and return its place."""
    top: int = queue.tops[u(slot)]
    if top & BLOCK - 1 == 0:
        block = run.free_block
        if block:
            run.free_block = queue.links[u(block)]
        else:
            block = run.fresh_block
            run.fresh_block += 1
        queue.links[u(block)] = top
        top = block * BLOCK
    queue.cells[u(top)] = cell
    queue.tops[u(slot)] = top + 1
    return top


@helper
def push(queue: Buckets, run: Record, key: int, cell: int) -> None:
    digit = (63 - leading_zeros(key ^ run.key | 1)) * 43 >> 8  # the highest bit, over 6
    place = key >> 6 * digit & 63
    entry = append(queue, run, 64 * digit + place, cell)
    queue.occupied[u(digit)] |= 1 << place
    if digit:
        queue.keys[u(entry)] = key


@helper
def pop(queue: Buckets, run: Record, slot: int) -> int:
    """Take a slot's newest entry, and return its place, which holds until the next push."""
    entry: int = queue.tops[u(slot)] - 1
    if entry & BLOCK - 1:
        queue.tops[u(slot)] = entry
    else:
        block = u(entry) // u(BLOCK)
        queue.tops[u(slot)] = queue.links[block]
        queue.links[block] = run.free_block
        run.free_block = block
    return entry


@helper
def advance(queue: Buckets, run: Record) -> bool:
    """Raise the current key to the least in the queue. Return False if it is empty."""
    queue.occupied[0] &= ~(1 << (run.key & 63))
    for digit in range(DIGITS):
        if queue.occupied[digit]:
            place = lowest_bit(queue.occupied[digit])
            if digit:
                queue.occupied[digit] ^= 1 << place
                _deal_out(queue, run, 64 * digit + place)
            else:
                run.key = run.key & ~63 | place
            return True
    return False


@helper
def _deal_out(queue: Buckets, run: Record, slot: int) -> None:
    top = queue.tops[slot]
    least = queue.keys[top - 1]
    while top:
        first = top - 1 & -BLOCK
        for entry in range(first, top):
            least = min(least, queue.keys[u(entry)])
        top = queue.links[first // BLOCK]
    run.key = least
    while queue.tops[u(slot)]:
        entry = pop(queue, run, slot)
        push(queue, run, queue.keys[u(entry)], whole(queue.cells[u(entry)]))
