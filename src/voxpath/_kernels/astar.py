"""A* towards the goals' bounding box, in units of the shortest and cheapest step.

A mark holds the move that led to a cell, then GOAL. Where every step has length 1 no distances
are kept: a waiting cell's key is at most 2 above the current one, so the mark's top two bits
hold all that is needed of it.
"""

import math
from typing import NamedTuple

import numpy as np

from voxpath._kernels import buckets
from voxpath._kernels.buckets import Buckets
from voxpath._kernels.instructions import lowest_bit, without_lowest
from voxpath._kernels.jit import (
    EXHAUSTED,
    FOUND,
    NEEDS_ROOM,
    PAUSED,
    Array,
    Record,
    helper,
    u,
    whole,
)
from voxpath._kernels.lattice import Lattice, cell_of
from voxpath._kernels.steps import MOVE, SOURCE, Steps, surroundings, with_open_box
from voxpath.moves import AXES_CHANGED, DELTAS, STAY, Moves, move_set

GOAL = 32
COUNTERS = [
    *buckets.COUNTERS,
    ("fuel", "i8"),  # cells to settle before a pause
    ("logged", "i8"),
    ("found", "i8"),
    *((f"{end}{axis}", "i8") for end in ("low", "high") for axis in range(3)),
]

_FACES, _EDGES, _CORNERS = (move_set(count == AXES_CHANGED) for count in (1, 2, 3))
_MOVE_AT = np.array([*range(27), *range(27), 0, 18, 2, 20, 0, 0, 6, 24, 8, 26], np.uint8)
_DELTAS = DELTAS.astype(np.int8)
# After a move in open space, some shortest route goes on only with that move or a part of it.
_ONWARD = np.array([move_set(((move == DELTAS) | (DELTAS == 0)).all(axis=1)) for move in DELTAS])
_ONWARD[STAY] = -1


class Guide(NamedTuple):
    lengths: Array  # by move
    spans: Array  # by move: the distance that it covers in open space
    prunes: bool  # whether _ONWARD holds
    pairs_axes: bool  # whether the tighter bound for 18 even neighbours holds
    weight: float  # a step's two costs, added, times this is its factor
    keys_per_unit: float


class Work(NamedTuple):
    run: Array  # one record of counters
    queue: Buckets
    unsettled: Array  # bits, as in the lattice
    marks: Array
    distances: Array  # valid where a mark has a move; empty where steps are counted
    log: Array  # the first cells to be marked, so that a short search is soon undone


def guide_for(lattice: Lattice, moves: Moves, least_cost: float | None) -> Guide:
    """Round the steps to multiples of a tiny power of two, so that their sums are exact.

    Equal routes then tie. Otherwise rounding would send the search through every one of them.
    """
    lengths, has_costs = moves.lengths / min(moves.spacing), least_cost is not None
    fineness = 1.0
    if not moves.counts_steps(has_costs):
        farthest = 2 * sum(lattice.shape) * float(lengths.max())
        fineness = 2.0 ** max(52 - math.ceil(math.log2(farthest)), 34)
        lengths = np.round(lengths * fineness) / fineness
    faces = lengths[[STAY + 9, STAY + 3, STAY + 1]]
    # With more uneven spacing, a detour's excess could be lost in rounding.
    near_even = max(moves.spacing) <= 100 * min(moves.spacing)
    return Guide(
        lengths=lengths,
        spans=abs(DELTAS) @ faces if moves.neighbours == 6 else lengths,
        prunes=moves.neighbours == 26 and near_even and not has_costs,
        pairs_axes=moves.neighbours == 18 and moves.even,
        weight=0.5 / (least_cost or 1),
        keys_per_unit=fineness,
    )


@helper
def _note(work: Work, run: Record, cell: int) -> None:
    if run.logged < len(work.log):
        work.log[u(run.logged)] = cell
    run.logged += 1


@helper
def _moves_from(lattice: Lattice, steps: Steps, guide: Guide, work: Work, cell: int) -> int:
    """Return the moves to try, as bits of _MOVE_AT: longest last, so that they come out first."""
    moves = steps.allowed & surroundings(work.unsettled, steps, cell)
    if steps.needs_box or guide.prunes:
        around = surroundings(lattice.bits, steps, cell)
        if guide.prunes and steps.allowed & ~around == 0:
            moves &= _ONWARD[u((work.marks[u(cell)] & MOVE) - 1)]
        elif steps.needs_box:
            moves &= with_open_box(around)
    corners = moves & _CORNERS
    return moves & _FACES | (moves & _EDGES) << 27 | (corners & 511 | corners >> 17) << 54


@helper
def _estimate(guide: Guide, run: Record, level: int, row: int, column: int) -> float:
    """Return the distance through open space to the goals' bounding box."""
    a = max(run.low0 - level, level - run.high0, 0)
    b = max(run.low1 - row, row - run.high1, 0)
    c = max(run.low2 - column, column - run.high2, 0)
    spans = guide.spans
    if guide.pairs_axes:
        pairs = min((a + b + c) >> 1, a + b + c - max(a, b, c))
        distance = pairs * spans[STAY + 4] + (a + b + c - 2 * pairs) * spans[STAY + 1]
        return float(distance)
    ab, ac, bc = min(a, b), min(a, c), min(b, c)
    abc = min(ab, c)
    distance = abc * spans[STAY + 13] + (ab - abc) * spans[STAY + 12]
    distance += (ac - abc) * spans[STAY + 10] + (bc - abc) * spans[STAY + 4]
    distance += (a - max(ab, ac)) * spans[STAY + 9] + (b - max(ab, bc)) * spans[STAY + 3]
    distance += (c - max(ac, bc)) * spans[STAY + 1]
    return float(distance)


@helper
def begin(lattice: Lattice, guide: Guide, work: Work, starts: Array, goals: Array) -> None:
    run = work.run[0]
    run.low0, run.low1, run.low2 = lattice.shape
    run.high0 = run.high1 = run.high2 = 0
    for goal in goals:
        _note(work, run, whole(goal))
        work.marks[goal] = GOAL
        level, row, column = cell_of(lattice, whole(goal))
        run.low0, run.high0 = min(run.low0, level), max(run.high0, level)
        run.low1, run.high1 = min(run.low1, row), max(run.high1, row)
        run.low2, run.high2 = min(run.low2, column), max(run.high2, column)
    for start in starts:
        _note(work, run, whole(start))
        work.marks[start] |= SOURCE
        if len(work.distances):
            work.distances[start] = 0
        level, row, column = cell_of(lattice, whole(start))
        key = buckets.key_of(_estimate(guide, run, level, row, column) * guide.keys_per_unit)
        buckets.push(work.queue, run, key, whole(start))


@helper
def search(lattice: Lattice, steps: Steps, guide: Guide, work: Work, costs: Array | None) -> int:
    """Settle cells in order until a goal is settled, none is left, or Python is needed."""
    run, queue, marks, distances = work.run[0], work.queue, work.marks, work.distances
    counting = len(distances) == 0
    while run.fuel > 0:
        if buckets.is_nearly_full(queue, run):
            return NEEDS_ROOM
        if buckets.is_drained(queue, run) and not buckets.advance(queue, run):
            return EXHAUSTED
        cell = whole(queue.cells[u(buckets.pop(queue, run, run.key & 63))])
        if not work.unsettled[u(cell >> 3)] >> (cell & 7) & 1:
            continue
        work.unsettled[u(cell >> 3)] ^= 1 << (cell & 7)
        run.fuel -= 1
        if marks[u(cell)] & GOAL:
            run.found = cell
            return FOUND
        level, row, column = cell_of(lattice, cell)
        here = (
            run.key - _estimate(guide, run, level, row, column) if counting else distances[u(cell)]
        )

        moves = _moves_from(lattice, steps, guide, work, cell)
        while moves:
            move = _MOVE_AT[u(lowest_bit(moves))]
            moves = without_lowest(moves)
            near, length = cell + steps.offsets[move], guide.lengths[move]
            if costs is not None:
                length *= (np.float64(costs[u(cell)]) + np.float64(costs[u(near)])) * guide.weight
            mark = marks[u(near)]
            if not counting:
                if mark & MOVE and distances[u(near)] <= here + length:
                    continue
                distances[u(near)] = here + length
            a, b, c = level + _DELTAS[move, 0], row + _DELTAS[move, 1], column + _DELTAS[move, 2]
            bound = here + length + _estimate(guide, run, a, b, c)
            key = max(buckets.key_of(bound * guide.keys_per_unit), run.key)
            if mark == 0:
                _note(work, run, near)
            elif counting and mark & MOVE:
                lead = ((mark >> 6) - run.key) & 3
                if mark & MOVE == SOURCE or lead <= key - run.key:
                    continue
            marks[u(near)] = (key & 3) << 6 | mark & GOAL | move + 1
            buckets.push(queue, run, key, near)
    return PAUSED
