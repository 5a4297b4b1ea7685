"""Reading what a flood on bricks leaves: which cells it reached, and the way back from each."""

import numpy as np

from voxpath._kernels.bricks import HIGH, LOW, Bricks, place
from voxpath._kernels.instructions import lowest_bit
from voxpath._kernels.jit import Array, helper, kernel, u, whole
from voxpath._kernels.lattice import Lattice
from voxpath.moves import DELTAS, FACE_MOVES, STAY, Cell

_DELTAS = DELTAS.astype(np.int8)
_CELLS = np.indices((4, 4, 4)).reshape(3, 64).T
# For each bit of a brick, the bits one step away; for each difference of bits + 16, the move.
_BESIDE = np.packbits(abs(_CELLS[:, None] - _CELLS).sum(2) == 1, bitorder="little").view("<i8")
_MOVE_BY_BITS = np.zeros(33, np.int8)
_MOVE_BY_BITS[16 + DELTAS[list(FACE_MOVES)] @ (16, 4, 1)] = FACE_MOVES


@helper
def _code(bricks: Bricks, state: Array, a: int, b: int, c: int) -> int:
    """Return 1 + minute % 3 for a cell that was reached, and 0 for any other."""
    brick, bit = place(bricks, a, b, c)
    code: int = state[u(brick), LOW] >> bit & 1 | (state[u(brick), HIGH] >> bit & 1) << 1
    return code


@helper
def _move_into(bricks: Bricks, state: Array, a: int, b: int, c: int, code: int) -> int:
    """Return a move that leads to this cell from one a minute nearer, or STAY at a source."""
    before = code - 1 if code > 1 else 3
    brick, bit = place(bricks, a, b, c)
    low, high = state[u(brick), LOW], state[u(brick), HIGH]
    nearer = (low if before & 1 else ~low) & (high if before & 2 else ~high) & _BESIDE[u(bit)]
    if nearer:  # within the brick, which is usual and needs no more memory
        return whole(_MOVE_BY_BITS[u(16 + bit - lowest_bit(nearer))])
    for move in FACE_MOVES:
        back = a - _DELTAS[move, 0], b - _DELTAS[move, 1], c - _DELTAS[move, 2]
        if _code(bricks, state, back[0], back[1], back[2]) == before:
            return move
    return STAY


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
