"""Breadth-first search through faces, on bricks of 4 x 4 x 4 cells held in one word each.

Bit 16 * a + 4 * b + c is cell (a, b, c) of a brick, so a step is a shift and a mask. Each
minute visits only the bricks that the frontier touches. Empty bricks form a border.

Two more words hold 1 + minute % 3 for each cell reached. Neighbours differ by a minute at
most, so that is enough to tell which of them is nearer to a source.
"""

from typing import NamedTuple

import numpy as np

from voxpath._kernels.instructions import count_bits, lowest_bit, without_lowest
from voxpath._kernels.jit import EXHAUSTED, FOUND, PAUSED, Array, helper, kernel, u, whole
from voxpath._kernels.lattice import Lattice, bits_from, cell_of
from voxpath.moves import DELTAS, STAY, Cell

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
    return Flood(np.zeros(1, COUNTERS), state, *lists, offsets)


@helper
def _place(bricks: Bricks, a: int, b: int, c: int) -> tuple[int, int]:
    """Return a cell's brick and its bit there."""
    brick = bricks.origin + (a >> 2) * bricks.level + (b >> 2) * bricks.row
    return brick + (c >> 2) * bricks.column, (a & 3) << 4 | (b & 3) << 2 | c & 3


@kernel
def _fill(lattice: Lattice, bricks: Bricks) -> None:
    levels, height, width = lattice.shape
    for a in range(levels):
        for b in range(height):
            first = lattice.origin + a * lattice.level + b * lattice.row
            brick, bit = _place(bricks, a, b, whole(0))
            for c in range(0, width, 4):
                nibble = bits_from(lattice.bits, first + c) & (1 << min(width - c, 4)) - 1
                bricks.words[u(brick + (c >> 2))] |= nibble << bit


@kernel
def words_of(lattice: Lattice, bricks: Bricks, numbers: Array, words: Array) -> None:
    """Set the bits of these cells."""
    for number in numbers:
        a, b, c = cell_of(lattice, whole(number))
        brick, bit = _place(bricks, a, b, c)
        words[brick] |= 1 << bit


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


@kernel
def search(
    lattice: Lattice,
    bricks: Bricks,
    flood: Flood,
    sources: Array,
    first_minutes: Array,
    last_minute: int,
    goals: Array,
    step: float,
    out: Array,
) -> int:
    """Flood from the sources, each joining at its minute (in order; 0 if none are given).

    Stops at a cell in `goals`, and writes minute * step to `out`, if these have entries.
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
            brick, bit = _place(bricks, a, b, c)
            entry = brick << 32 | ((a & ~3) * height + (b & ~3)) * width + (c & ~3)
            count = _offer(state, active, count, brick, entry, 1 << bit)
            run.seeded += 1
        if count == 0 and run.seeded == len(sources):
            return EXHAUSTED

        code, distance = minute % 3 + 1, np.float32(minute * step)
        low, high = -(code & 1), -(code >> 1)
        for index in range(count):
            brick, first = active[index] >> 32, active[index] & 0xFFFFFFFF
            cells = flood.frontier[index] = state[u(brick), ARRIVING]
            state[u(brick), ARRIVING] = 0
            run.reached += count_bits(cells)
            state[u(brick), LOW] |= cells & low
            state[u(brick), HIGH] |= cells & high
            if len(goals) and cells & goals[u(brick)]:
                run.found = first + flood.bit_offsets[lowest_bit(cells & goals[u(brick)])]
                return FOUND
            while len(out) and cells:
                out[u(first + flood.bit_offsets[u(lowest_bit(cells))])] = distance
                cells = without_lowest(cells)
        fuel -= count + 1
        minute += 1
        count = _spread(lattice, bricks, flood, active, count, flood.active[minute & 1])
    run.minute, run.active = minute, count
    return PAUSED


@helper
def _code(bricks: Bricks, state: Array, a: int, b: int, c: int) -> int:
    """Return 1 + minute % 3 for a cell that was reached, and 0 for any other."""
    brick, bit = _place(bricks, a, b, c)
    code: int = state[u(brick), LOW] >> bit & 1 | (state[u(brick), HIGH] >> bit & 1) << 1
    return code


@helper
def _move_into(bricks: Bricks, state: Array, a: int, b: int, c: int, code: int) -> int:
    """Return a move that leads to this cell from one a minute nearer, or STAY at a source."""
    before = code - 1 if code > 1 else 3
    move = STAY
    move = STAY - 9 if _code(bricks, state, a + 1, b, c) == before else move
    move = STAY + 9 if _code(bricks, state, a - 1, b, c) == before else move
    move = STAY - 3 if _code(bricks, state, a, b + 1, c) == before else move
    move = STAY + 3 if _code(bricks, state, a, b - 1, c) == before else move
    move = STAY - 1 if _code(bricks, state, a, b, c + 1) == before else move
    return STAY + 1 if _code(bricks, state, a, b, c - 1) == before else move


_DELTAS = DELTAS.astype(np.int8)


@kernel
def trace(bricks: Bricks, state: Array, cell: Cell, out: Array) -> int:
    """Return the steps back from `cell` to a source, or -1. Fill `out` if it has rows."""
    (a, b, c), steps = cell, 0
    code = _code(bricks, state, a, b, c)
    while code:
        if len(out):
            out[-1 - steps, 0], out[-1 - steps, 1], out[-1 - steps, 2] = a, b, c
        move = u(_move_into(bricks, state, a, b, c, code))
        if move == STAY:
            return steps
        a, b, c = a - _DELTAS[move, 0], b - _DELTAS[move, 1], c - _DELTAS[move, 2]
        steps, code = steps + 1, code - 1 if code > 1 else 3
    return -1


@kernel
def write_marks(bricks: Bricks, state: Array, first: Cell, out: Array) -> None:
    """Write 1 + the move that led there, for each cell reached in a box that begins at `first`."""
    for a in range(first[0], first[0] + out.shape[0]):
        for b in range(first[1], first[1] + out.shape[1]):
            for c in range(first[2], first[2] + out.shape[2]):
                code = _code(bricks, state, a, b, c)
                if code:
                    move = _move_into(bricks, state, a, b, c, code)
                    out[u(a - first[0]), u(b - first[1]), u(c - first[2])] = move + 1


@kernel
def label(lattice: Lattice, bricks: Bricks, state: Array, labels: Array, new_label: int) -> None:
    """Give each cell that was reached this label."""
    levels, height, width = lattice.shape
    for a in range(levels):
        for b in range(height):
            first = lattice.origin + a * lattice.level + b * lattice.row
            for c in range(width):
                if _code(bricks, state, a, b, c):
                    labels[u(first + c)] = new_label
