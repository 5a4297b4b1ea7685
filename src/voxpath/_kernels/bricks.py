"""Breadth-first search through faces, on bricks of 4 x 4 x 4 cells held in one word each.

Bit 16 * a + 4 * b + c is cell (a, b, c) of a brick, so a step is a shift and a mask. Each
minute visits only the bricks that the frontier touches. Empty bricks form a border.

Two more words hold 1 + minute % 3 for each cell reached. Neighbours differ by a minute at
most, so that is enough to tell which of them is nearer to a source.
"""

from typing import NamedTuple

import numpy as np

from voxpath._kernels.instructions import count_bits, lowest_bit, prefetch, without_lowest
from voxpath._kernels.jit import EXHAUSTED, FOUND, PAUSED, Array, helper, kernel, u, whole
from voxpath._kernels.lattice import Lattice, bits_from, cell_of, cells_of

_LOOK_AHEAD, _WAITING = 8, 32
UNSEEN, ARRIVING, LOW, HIGH = range(4)
COUNTERS = np.dtype([(name, "i8") for name in ("minute", "active", "seeded", "reached", "found")])


def _word(axis: int, index: int) -> int:
    """Return the cells of a brick that have this index along this axis."""
    bits = np.indices((4, 4, 4))[axis].ravel() == index
    return int(np.packbits(bits, bitorder="little").view("<i8")[0])


_A0, _A3, _B0, _B3, _C0, _C3 = (_word(axis, index) for axis in range(3) for index in (0, 3))


class Bricks(NamedTuple):
    """Brick (a, b, c) has number origin + a * level + b * row + c * column."""

    words: Array
    level: int
    row: int
    column: int
    origin: int


class Flood(NamedTuple):
    run: Array  # one record of counters
    state: Array  # four words a brick
    active: Array  # two lists of: a brick's number << 32 | the flat index of its first cell
    frontier: Array
    waiting: Array  # a ring of cells to write
    bit_offsets: Array  # from a brick's first cell to each of its cells, as flat indices


def lay(lattice: Lattice) -> Bricks:
    strides, count = [], 1
    for side in reversed(lattice.shape):
        # Under 4 cells, a step out of a brick may wrap round: it lands on rock.
        strides.append(count if side >= 4 else 0)
        count *= (side + 3) // 4 + (side >= 4)
    origin = max(strides)
    bricks = Bricks(np.zeros(count + origin, np.int64), strides[2], strides[1], strides[0], origin)
    _fill(lattice, bricks)
    return bricks


def new_flood(lattice: Lattice, bricks: Bricks) -> Flood:
    count, (_, height, width) = len(bricks.words), lattice.shape
    state = np.zeros((count, 4), np.int64)
    state[:, UNSEEN] = bricks.words
    offsets = np.indices((4, 4, 4)).reshape(3, 64).T @ (height * width, width, 1)
    lists = np.empty((2, count + 1), np.int64), np.empty(count, np.int64)
    return Flood(np.zeros(1, COUNTERS), state, *lists, np.empty(_WAITING, np.int64), offsets)


@helper
def place(bricks: Bricks, a: int, b: int, c: int) -> tuple[int, int]:
    """Return a cell's brick and its bit there."""
    brick = bricks.origin + (a >> 2) * bricks.level + (b >> 2) * bricks.row
    return brick + (c >> 2) * bricks.column, (a & 3) << 4 | (b & 3) << 2 | c & 3


@kernel
def _fill(lattice: Lattice, bricks: Bricks) -> None:
    levels, height, width = lattice.shape
    for a in range(levels):
        for b in range(height):
            first = lattice.origin + a * lattice.level + b * lattice.row
            brick, bit = place(bricks, a, b, whole(0))
            for c in range(0, width, 4):
                nibble = bits_from(lattice.bits, first + c) & (1 << min(width - c, 4)) - 1
                bricks.words[u(brick + (c >> 2))] |= nibble << bit


def words_of(lattice: Lattice, bricks: Bricks, numbers: Array) -> tuple[int, Array]:
    """Return the first brick that holds one of these cells, and the words up to the last."""
    words, first, last = np.zeros(len(bricks.words), np.int64), len(bricks.words), 0
    for at in range(0, len(numbers), 1 << 16):
        cells = cells_of(lattice, numbers[at : at + (1 << 16)])
        held = bricks.origin + (cells >> 2) @ (bricks.level, bricks.row, bricks.column)
        np.bitwise_or.at(words, held, 1 << (cells & 3) @ (16, 4, 1))
        first, last = min(first, int(held.min())), max(last, int(held.max()))
    return first, words[first : last + 1]


@helper
def _offer(state: Array, active: Array, count: int, brick: int, entry: int, cells: int) -> int:
    """Let the frontier enter these cells of a brick. Return the new length of `active`."""
    cells &= state[u(brick), UNSEEN]
    if cells:
        state[u(brick), UNSEEN] ^= cells
        before = state[u(brick), ARRIVING]
        state[u(brick), ARRIVING] = before | cells
        active[u(count)] = entry
        count += before == 0
    return count


@helper
def _spread(
    lattice: Lattice, bricks: Bricks, flood: Flood, old: Array, count: int, new: Array
) -> int:
    state, (_, height, width) = flood.state, lattice.shape
    level, row, column = bricks.level, bricks.row, bricks.column
    up, south, east = (
        (level << 32) + 4 * height * width,
        (row << 32) + 4 * width,
        (column << 32) + 4,
    )
    size = 0
    for index in range(count):
        ahead = old[u(min(index + _LOOK_AHEAD, count - 1))] >> 32
        for near in (ahead, ahead - level, ahead + level, ahead - row, ahead + row):
            prefetch(state, 4 * near)
        entry, cells = old[index], flood.frontier[index]
        brick = entry >> 32
        inside = cells << 1 & ~_C0 | cells >> 1 & ~_C3 | cells << 4 & ~_B0 | cells >> 4 & ~_B3
        inside |= cells << 16 | cells >> 16 & ~_A3
        size = _offer(state, new, size, brick - level, entry - up, cells << 48)
        size = _offer(state, new, size, brick - row, entry - south, cells << 12 & _B3)
        size = _offer(state, new, size, brick - column, entry - east, cells << 3 & _C3)
        size = _offer(state, new, size, brick, entry, inside)
        size = _offer(state, new, size, brick + column, entry + east, cells >> 3 & _C0)
        size = _offer(state, new, size, brick + row, entry + south, cells >> 12 & _B0)
        size = _offer(state, new, size, brick + level, entry + up, cells >> 48 & _A0)
    return size


@helper
def _write(flood: Flood, active: Array, count: int, distance: np.float32, out: Array) -> None:
    """Write the frontier's cells, each a little after asking for its memory."""
    waiting, asked = flood.waiting, 0
    for index in range(count):
        first, cells = active[index] & 0xFFFFFFFF, flood.frontier[index]
        while cells:
            cell = first + flood.bit_offsets[u(lowest_bit(cells))]
            cells = without_lowest(cells)
            prefetch(out, cell)
            if asked >= _WAITING:
                out[u(waiting[u(asked & _WAITING - 1)])] = distance
            waiting[u(asked & _WAITING - 1)] = cell
            asked += 1
    for place in range(min(asked, _WAITING)):
        out[u(waiting[place])] = distance


@kernel
def search(
    lattice: Lattice,
    bricks: Bricks,
    flood: Flood,
    sources: Array,
    first_minutes: Array,
    last_minute: int,
    first_goal: int,
    goals: Array,
    step: float,
    out: Array,
) -> int:
    """Flood from the sources, each joining at its minute (in order; 0 if none are given).

    Stops at a cell in `goals`, which are the words from brick `first_goal` on.
    Writes minute * step to `out`, if it has entries.
    """
    run, state, (_, height, width) = flood.run[0], flood.state, lattice.shape
    minute, count, fuel = run.minute, run.active, 1 << 23
    while fuel > 0:
        if count == 0 and run.seeded < len(first_minutes):
            minute = first_minutes[run.seeded]
        if minute > last_minute:
            return EXHAUSTED
        run.minute, active = minute, flood.active[minute & 1]
        while run.seeded < len(sources):
            if len(first_minutes) and first_minutes[run.seeded] > minute:
                break
            a, b, c = cell_of(lattice, whole(sources[run.seeded]))
            brick, bit = place(bricks, a, b, c)
            entry = brick << 32 | ((a & ~3) * height + (b & ~3)) * width + (c & ~3)
            count = _offer(state, active, count, brick, entry, 1 << bit)
            run.seeded += 1
        if count == 0 and run.seeded == len(sources):
            return EXHAUSTED

        code = minute % 3 + 1
        low, high = -(code & 1), -(code >> 1)
        for index in range(count):
            prefetch(state, 4 * (active[u(min(index + 2 * _LOOK_AHEAD, count - 1))] >> 32))
            brick, first = active[index] >> 32, active[index] & 0xFFFFFFFF
            cells = flood.frontier[index] = state[u(brick), ARRIVING]
            state[u(brick), ARRIVING] = 0
            run.reached += count_bits(cells)
            state[u(brick), LOW] |= cells & low
            state[u(brick), HIGH] |= cells & high
            if u(brick - first_goal) < u(len(goals)) and cells & goals[brick - first_goal]:
                run.found = first + flood.bit_offsets[lowest_bit(cells & goals[brick - first_goal])]
                return FOUND
        if len(out):
            _write(flood, active, count, np.float32(minute * step), out)
        fuel -= count + 1
        minute += 1
        count = _spread(lattice, bricks, flood, active, count, flood.active[minute & 1])
    run.minute, run.active = minute, count
    return PAUSED
