"""Best-first search: Dijkstra's for fields, and A* towards the goals' bounding box for routes.

A cell's 3 x 3 x 3 surroundings are read as 27 bits, one a move, so the corner rule and the
cells already settled are a few masks, and the loop visits only the moves that are left.

Each cell has a mark of one byte: 1 + the move that led to it in the low five bits, then GOAL.
Where every step has length 1 no distances are kept. A waiting cell's key is then at most 2 above
the current one, so the mark's top two bits hold all that is needed of it.
"""

from typing import NamedTuple

import numpy as np

from voxpath._kernels import buckets
from voxpath._kernels.buckets import SPARE_BLOCKS, Buckets
from voxpath._kernels.jit import (
    Array,
    Record,
    helper,
    kernel,
    lowest_bit,
    u,
    without_lowest,
)
from voxpath._kernels.lattice import Lattice, bits_from, cell_of
from voxpath._kernels.rules import Rules
from voxpath.moves import AXES_CHANGED, DELTAS, STAY, move_set

MOVE, GOAL, SOURCE = 31, 32, STAY + 1
EXHAUSTED, FOUND, PAUSED, NEEDS_ROOM = range(4)
COUNTERS = [
    *buckets.COUNTERS,
    ("fuel", "i8"),  # cells to take from the queue before a pause
    ("logged", "i8"),
    ("found", "i8"),
    *((f"{end}{axis}", "i8") for end in ("low", "high") for axis in range(3)),
]

_FACES, _EDGES, _CORNERS = (move_set(count == AXES_CHANGED) for count in (1, 2, 3))
_SAME_LEVEL, _SAME_ROW, _SAME_COLUMN = (move_set(DELTAS[:, axis] == 0) for axis in range(3))
_MOVE_AT = np.array([*range(27), *range(27), 0, 18, 2, 20, 0, 0, 6, 24, 8, 26], np.uint8)
_DELTAS = DELTAS.astype(np.int8)
_EXACT_BELOW = 2.0**53
_KEY_SHIFT = int(np.float64(_EXACT_BELOW).view(np.int64)) - 2**53


class Work(NamedTuple):
    run: Array  # one record of counters
    queue: Buckets
    unsettled: Array  # bits, as in the lattice
    marks: Array
    distances: Array  # valid where a mark has a move; empty when steps are counted
    log: Array  # the first cells to be marked, so that a short search is soon undone


def new_work(lattice: Lattice, distances: Array, log_size: int, counters: np.dtype) -> Work:
    run = np.zeros(1, counters)
    run["fresh_block"] = 1
    marks, log = np.zeros(lattice.size, np.uint8), np.empty(log_size, np.uint32)
    return Work(run, buckets.empty(), lattice.bits.copy(), marks, distances, log)


@helper
def note(work: Work, run: Record, cell: int) -> None:
    if run.logged < len(work.log):
        work.log[u(run.logged)] = cell
    run.logged += 1


@helper
def cost_of(rules: Rules, cell: int) -> float:
    if len(rules.costs.narrow):
        return np.float64(rules.costs.narrow[u(cell)])
    return rules.costs.wide[u(cell)] if len(rules.costs.wide) else 1.0


@helper
def _surroundings(bits: Array, offsets: Array, cell: int) -> int:
    found = 0
    for first in range(0, 27, 3):
        found |= (bits_from(bits, cell - 1 + offsets[first + 1]) & 7) << first
    return found


@helper
def _with_open_box(around: int) -> int:
    """Keep the moves whose bounding box is open: an axis at a time, each needs its shadow."""
    for same, shift in ((_SAME_COLUMN, 1), (_SAME_ROW, 3), (_SAME_LEVEL, 9)):
        shadow = around & same
        around &= shadow | shadow << shift | shadow >> shift
    return around


@helper
def _moves_from(lattice: Lattice, rules: Rules, work: Work, cell: int) -> int:
    """Return the moves to try, as bits of _MOVE_AT: longest last, so that they come out first."""
    moves = rules.allowed & _surroundings(work.unsettled, rules.offsets, cell)
    if rules.needs_box or rules.prunes:
        around = _surroundings(lattice.bits, rules.offsets, cell)
        if rules.prunes and rules.allowed & ~around == 0:
            moves &= rules.onward[u((work.marks[u(cell)] & MOVE) - 1)]
        elif rules.needs_box:
            moves &= _with_open_box(around)
    corners = moves & _CORNERS
    return moves & _FACES | (moves & _EDGES) << 27 | (corners & 511 | corners >> 17) << 54


@helper
def _estimate(rules: Rules, run: Record, level: int, row: int, column: int) -> float:
    """Return the distance through open space to the goals' bounding box."""
    a = max(max(run.low0 - level, level - run.high0), 0)
    b = max(max(run.low1 - row, row - run.high1), 0)
    c = max(max(run.low2 - column, column - run.high2), 0)
    spans = rules.spans
    if rules.pairs_axes:
        pairs = min(a + b + c >> 1, a + b + c - max(max(a, b), c))
        distance: float = pairs * spans[STAY + 4] + (a + b + c - 2 * pairs) * spans[STAY + 1]
        return distance
    ab, ac, bc = min(a, b), min(a, c), min(b, c)
    abc = min(ab, c)
    distance = abc * spans[STAY + 13] + (ab - abc) * spans[STAY + 12]
    distance += (ac - abc) * spans[STAY + 10] + (bc - abc) * spans[STAY + 4]
    distance += (a - max(ab, ac)) * spans[STAY + 9] + (b - max(ab, bc)) * spans[STAY + 3]
    distance += (c - max(ac, bc)) * spans[STAY + 1]
    return distance


@helper
def _key(rules: Rules, run: Record, distance: float) -> int:
    bucket = distance * rules.buckets_per_unit + 0.5
    if bucket < _EXACT_BELOW:
        return max(int(bucket), run.key)  # type: ignore[no-any-return]
    # From here on every float is whole, and its bits are in the same order.
    return max(np.float64(bucket).view(np.int64) - _KEY_SHIFT, run.key)  # type: ignore[no-any-return]


@kernel
def seed(lattice: Lattice, rules: Rules, work: Work, sources: Array, head_starts: Array) -> None:
    """Queue the sources: at distance 0, or each at its own if `head_starts` has entries."""
    run = work.run[0]
    for index in range(len(sources)):
        cell = np.int64(sources[index])
        distance = head_starts[index] if len(head_starts) else 0.0
        note(work, run, cell)
        work.marks[cell] = work.marks[cell] & GOAL | SOURCE
        if len(work.distances):
            work.distances[cell] = distance
        if rules.guided:
            level, row, column = cell_of(lattice, cell)
            distance += _estimate(rules, run, level, row, column)
        buckets.push(work.queue, run, _key(rules, run, distance), cell)


@kernel
def search(lattice: Lattice, rules: Rules, work: Work) -> int:
    """Settle cells in order until a goal is settled, none is left, or Python is needed."""
    run, queue, marks, distances = work.run[0], work.queue, work.marks, work.distances
    counting = len(distances) == 0
    level = row = column = 0
    while run.fuel > 0:
        if run.fresh_block + SPARE_BLOCKS > len(queue.links):
            return NEEDS_ROOM
        if queue.tops[u(run.key & 63)] == 0:
            if not buckets.advance(queue, run):
                return EXHAUSTED
            continue
        entry = buckets.pop(queue, run, run.key & 63)
        cell = np.int64(queue.cells[u(entry)])
        if not work.unsettled[u(cell >> 3)] >> (cell & 7) & 1:
            continue
        work.unsettled[u(cell >> 3)] ^= 1 << (cell & 7)
        run.fuel -= 1
        if rules.guided:
            if marks[u(cell)] & GOAL:
                run.found = cell
                return FOUND
            level, row, column = cell_of(lattice, cell)
        if counting:
            here = run.key - _estimate(rules, run, level, row, column)
        else:
            here = distances[u(cell)]
        own_cost = cost_of(rules, cell)

        moves = _moves_from(lattice, rules, work, cell)
        while moves:
            move = _MOVE_AT[u(lowest_bit(moves))]
            moves = without_lowest(moves)
            near = cell + rules.offsets[move]
            distance = here + rules.steps[move] * ((own_cost + cost_of(rules, near)) * rules.weight)
            mark = marks[u(near)]
            if not counting:
                if (mark & MOVE and distances[u(near)] <= distance) or distance > rules.limit:
                    continue
                distances[u(near)] = distance
            if rules.guided:
                a, b, c = _DELTAS[move, 0], _DELTAS[move, 1], _DELTAS[move, 2]
                distance += _estimate(rules, run, level + a, row + b, column + c)
            key = _key(rules, run, distance)
            if mark == 0:
                note(work, run, near)
            elif counting and mark & MOVE:
                if mark & MOVE == SOURCE or (mark >> 6) - run.key & 3 <= key - run.key:
                    continue
            marks[u(near)] = (key & 3) << 6 | mark & GOAL | move + 1
            buckets.push(queue, run, key, near)
    return PAUSED


@kernel
def measure(rules: Rules, marks: Array, cell: int) -> tuple[int, float]:
    """Follow the marks back from `cell`. Return the route's steps and its length."""
    steps, length = 0, 0.0
    while True:
        move = (marks[cell] & MOVE) - 1
        if move == STAY:
            return steps, length
        before = cell - rules.offsets[move]
        length += rules.lengths[move] * ((cost_of(rules, cell) + cost_of(rules, before)) * 0.5)
        steps, cell = steps + 1, before


@kernel
def trace(lattice: Lattice, rules: Rules, marks: Array, cell: int, out: Array) -> None:
    """Write the route that ends at `cell`."""
    for index in range(len(out) - 1, -1, -1):
        out[index, 0], out[index, 1], out[index, 2] = cell_of(lattice, cell)
        cell -= rules.offsets[(marks[cell] & MOVE) - 1]
