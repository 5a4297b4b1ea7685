"""A priority queue of cells for keys that never fall: a radix heap in base 64.

An entry lies in the slot named by the highest digit in which its key differs from the current
key. So each of the first 64 slots holds one exact key, and the others are dealt out again when
their turn comes. A slot is a stack of linked blocks: among equal keys, the newest comes first.
"""

from typing import NamedTuple

import numpy as np

from voxpath._kernels.jit import Array, Record, helper, leading_zeros, lowest_bit, u

DIGITS = 11
SLOTS = 64 * DIGITS
BLOCK = 128
SPARE_BLOCKS = 128  # enough for one cell's pushes, or to deal out one slot
COUNTERS = [("key", "i8"), ("free_block", "i8"), ("fresh_block", "i8")]


class Buckets(NamedTuple):
    tops: Array  # for each slot, one past its newest entry; 0 if it is empty
    occupied: Array  # for each digit, a bit for each slot that may hold entries
    links: Array  # for each block, the top that lies under it, or the next free block
    cells: Array
    keys: Array


def empty() -> Buckets:
    tops, occupied = np.zeros(SLOTS, np.int64), np.zeros(DIGITS, np.int64)
    return Buckets(tops, occupied, *(np.empty(0, kind) for kind in ("i8", "u4", "i8")))


def make_room(queue: Buckets, entries: int) -> None:
    """Make room for at least this many entries, keeping those that are there."""
    blocks = entries // BLOCK + min(entries, SLOTS) + 2 * SPARE_BLOCKS
    if blocks > len(queue.links):
        for array in queue[2:]:  # in place, so that old and new never take memory at once
            array.resize(blocks * (1 if array is queue.links else BLOCK), refcheck=False)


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
def push(queue: Buckets, run: Record, key: int, cell: int) -> None:
    digit = (63 - leading_zeros(key ^ run.key | 1)) * 43 >> 8  # the highest bit, over 6
    place = key >> 6 * digit & 63
    slot = u(64 * digit + place)
    top = queue.tops[slot]
    if top & BLOCK - 1 == 0:
        block = run.free_block
        if block:
            run.free_block = queue.links[u(block)]
        else:
            block = run.fresh_block
            run.fresh_block += 1
        queue.links[u(block)] = top
        queue.occupied[u(digit)] |= 1 << place
        top = block * BLOCK
    queue.cells[u(top)] = cell
    if digit:
        queue.keys[u(top)] = key
    queue.tops[slot] = top + 1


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
        push(queue, run, queue.keys[u(entry)], np.int64(queue.cells[u(entry)]))  # type: ignore[arg-type]
