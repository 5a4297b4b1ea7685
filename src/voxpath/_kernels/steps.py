"""A grid's steps as tables by move, the corner rule, and the way back along a search's marks.

A cell's 3 x 3 x 3 surroundings are read as 27 bits, one a move, so rules are masks.
A mark is a byte whose low five bits are 1 + the move that led to the cell, or 0.
"""

from typing import NamedTuple

import numpy as np

from voxpath._kernels.jit import Array, helper, kernel
from voxpath._kernels.lattice import Lattice, bits_from, cell_of
from voxpath.moves import DELTAS, STAY, Moves, move_set

MOVE, SOURCE = 31, STAY + 1
_SAME_LEVEL, _SAME_ROW, _SAME_COLUMN = (move_set(DELTAS[:, axis] == 0) for axis in range(3))


class Steps(NamedTuple):
    offsets: Array
    lengths: Array
    allowed: int
    needs_box: bool  # whether a diagonal step needs its whole bounding box open


def steps_of(lattice: Lattice, moves: Moves) -> Steps:
    has_steps = np.array(lattice.shape) > 1
    return Steps(
        offsets=DELTAS @ (has_steps * (lattice.level, lattice.row, 1)),
        lengths=moves.lengths,
        allowed=move_set(moves.exist & ~DELTAS[:, ~has_steps].any(axis=1)),
        needs_box=moves.neighbours > 6 and not moves.cut_corners,
    )


@helper
def surroundings(bits: Array, steps: Steps, cell: int) -> int:
    found = 0
    for first in range(0, 27, 3):
        found |= (bits_from(bits, cell - 1 + steps.offsets[first + 1]) & 7) << first
    return found


@helper
def with_open_box(around: int) -> int:
    """Keep the moves whose bounding box is open: an axis at a time, each needs its shadow."""
    for same, shift in ((_SAME_COLUMN, 1), (_SAME_ROW, 3), (_SAME_LEVEL, 9)):
        shadow = around & same
        around &= shadow | shadow << shift | shadow >> shift
    return around


@kernel
def measure(steps: Steps, costs: Array | None, marks: Array, cell: int) -> tuple[int, float]:
    """Return the steps and the length of the route that ends at `cell`."""
    count, length = 0, 0.0
    while marks[cell] & MOVE != SOURCE:
        move = (marks[cell] & MOVE) - 1
        before, step = cell - steps.offsets[move], steps.lengths[move]
        if costs is not None:
            step *= (np.float64(costs[cell]) + np.float64(costs[before])) * 0.5
        count, length, cell = count + 1, length + step, before
    return count, length


@kernel
def trace(lattice: Lattice, steps: Steps, marks: Array, cell: int, out: Array) -> None:
    """Write the route that ends at `cell`."""
    for index in range(len(out) - 1, -1, -1):
        out[index, 0], out[index, 1], out[index, 2] = cell_of(lattice, cell)
        cell -= steps.offsets[(marks[cell] & MOVE) - 1]
