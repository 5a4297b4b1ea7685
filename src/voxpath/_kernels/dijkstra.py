"""Dijkstra's search, for fields whose steps differ in length.

Buckets are one shortest step wide. No step stays within a bucket, so the order inside one does
not matter and the result is exact. Rock lies at distance -inf, which nothing improves, so one
vector comparison tries a whole row of neighbours, and only the few that gain are visited.

A wide frontier does not fit the cache, so WINDOW buckets of it are done in one pass over memory.
The cells are cut into bands at least one step thick. Bucket j of band b depends only on earlier
buckets of bands b - 1 to b + 1, so taking them in order of (b + j, j) is exact too.
"""

from typing import NamedTuple

import numpy as np

from voxpath._kernels import buckets
from voxpath._kernels.buckets import SLOTS, Buckets
from voxpath._kernels.instructions import lowest_bit, prefetch, shorter_in_row, without_lowest
from voxpath._kernels.jit import (
    EXHAUSTED,
    NEEDS_ROOM,
    PAUSED,
    Array,
    Record,
    helper,
    kernel,
    u,
    whole,
)
from voxpath._kernels.lattice import Lattice
from voxpath._kernels.steps import SOURCE, Steps, surroundings, with_open_box
from voxpath.moves import FACE_MOVES

COUNTERS = np.dtype([*buckets.COUNTERS, ("reached", "i8"), ("window_slot", "i8")])
WINDOW = 32
_MOST_BANDS = 1024
_LOOK_AHEAD = 8
_WIDE = 8  # blocks in one bucket, from which on a window pays
# A step too small to register still adds this, so the way back always leads downhill.
_LEAST_GROWTH = 1 + 2**-50
# A window relies on every step leaving its bucket, rounding or not. These two see to that.
_NARROWER, _LAST_WINDOW = 1 + 2**-20, 2**30


class Sweep(NamedTuple):
    run: Array  # one record of counters
    queue: Buckets  # a window's lists are further slots of it
    distances: Array
    marks: Array
    batch: Array  # the cells in hand
    lengths: Array  # by move
    lanes: Array  # for each row of three moves, four lengths: inf where there is no step
    diagonal: bool
    bands_per_cell: int  # times 2**32
    buckets_per_unit: float
    limit: float


def new_sweep(steps: Steps, distances: Array, unit: float, shortest: float, limit: float) -> Sweep:
    is_step = steps.allowed >> np.arange(27) & 1
    lengths = np.where(is_step, steps.lengths / unit, np.inf)
    band = max(int(steps.offsets.max()), len(distances) // _MOST_BANDS) + 1
    return Sweep(
        *buckets.empty(COUNTERS, (len(distances) // band + WINDOW) * WINDOW),
        distances=distances,
        marks=np.zeros(len(distances), np.uint8),
        batch=np.empty(256, np.int64),
        lengths=lengths,
        lanes=np.column_stack([lengths.reshape(9, 3), np.full(9, np.inf)]).ravel(),
        diagonal=bool(is_step.sum() > is_step[list(FACE_MOVES)].sum()),
        bands_per_cell=2**32 // band,
        buckets_per_unit=unit / shortest * _NARROWER,
        limit=limit / unit,
    )


@kernel
def seed(sweep: Sweep, sources: Array, head_starts: Array) -> None:
    """Queue the sources: at distance 0, or each at its own if `head_starts` has entries."""
    for index, cell in enumerate(sources):
        if not sweep.marks[cell]:
            distance = head_starts[index] if len(head_starts) else 0.0
            sweep.distances[cell], sweep.marks[cell] = distance, SOURCE
            key = buckets.key_of(distance * sweep.buckets_per_unit)
            buckets.push(sweep.queue, sweep.run[0], key, whole(cell))


@helper
def _push_in_window(sweep: Sweep, run: Record, key: int, cell: int) -> None:
    band, late = cell * sweep.bands_per_cell >> 32, key & WINDOW - 1
    buckets.append(sweep.queue, run, SLOTS + (band + late) * WINDOW + late, cell)


@helper
def _next_slot(sweep: Sweep, run: Record) -> int:
    """Return the slot to take cells from, opening or closing a window; -1 if none are left."""
    queue = sweep.queue
    while run.window_slot:
        if queue.tops[u(run.window_slot)]:
            return whole(run.window_slot)
        run.window_slot = run.window_slot + 1 if run.window_slot + 1 < len(queue.tops) else 0
    if buckets.is_drained(queue, run) and not buckets.advance(queue, run):
        return -1
    if run.key > _LAST_WINDOW or not buckets.holds_blocks(queue, run.key & 63, _WIDE):
        return whole(run.key & 63)
    for key in range(run.key, (run.key | WINDOW - 1) + 1):
        while queue.tops[u(key & 63)]:
            cell = whole(queue.cells[u(buckets.pop(queue, run, key & 63))])
            _push_in_window(sweep, run, key, cell)
    run.window_slot = SLOTS
    return SLOTS


@helper
def _fetch_around(steps: Steps, sweep: Sweep, costs: Array | None, cell: int) -> None:
    prefetch(sweep.marks, cell)
    if sweep.diagonal:
        for first in range(0, 27, 3):
            for end in (cell + steps.offsets[first], cell + steps.offsets[first] + 3):
                prefetch(sweep.distances, end)
                if costs is not None:
                    prefetch(costs, end)
    else:
        for move in FACE_MOVES:
            prefetch(sweep.distances, cell + steps.offsets[move])
            if costs is not None:
                prefetch(costs, cell + steps.offsets[move])


@helper
def _through(sweep: Sweep, costs: Array | None, cell: int, move: int, near: int) -> float:
    """Return the distance to `near` by way of `cell`."""
    length: float = sweep.lengths[u(move)]
    if costs is not None:
        length *= (np.float64(costs[u(cell)]) + np.float64(costs[u(near)])) * 0.5
    return float(sweep.distances[u(cell)] + length)


@helper
def _gains(lattice: Lattice, steps: Steps, sweep: Sweep, costs: Array | None, cell: int) -> int:
    """Return the moves that bring a neighbour nearer."""
    moves = 0
    if not sweep.diagonal:
        for move in FACE_MOVES:
            near = cell + steps.offsets[move]
            moves |= (_through(sweep, costs, cell, move, near) < sweep.distances[u(near)]) << move
        return moves
    here, own = sweep.distances[u(cell)], 1.0 if costs is None else np.float64(costs[u(cell)])
    for row in range(9):
        left = cell - 1 + steps.offsets[3 * row + 1]
        moves |= (
            shorter_in_row(sweep.distances, costs, left, sweep.lanes, row, here, own) << 3 * row
        )
    if steps.needs_box and moves:
        moves &= with_open_box(surroundings(lattice.bits, steps, cell))
    return moves


@kernel
def search(lattice: Lattice, steps: Steps, sweep: Sweep, costs: Array | None) -> int:
    run, queue, distances, batch = sweep.run[0], sweep.queue, sweep.distances, sweep.batch
    pause_at = run.reached + (1 << 21)
    while run.reached < pause_at:
        if buckets.is_nearly_full(queue, run):
            return NEEDS_ROOM
        slot = _next_slot(sweep, run)
        if slot < 0:
            return EXHAUSTED
        count, in_window = 0, slot >= SLOTS
        current = run.key & -WINDOW | slot & WINDOW - 1
        while count < len(batch) and queue.tops[u(slot)]:
            batch[u(count)] = queue.cells[u(buckets.pop(queue, run, slot))]
            if in_window and count < _LOOK_AHEAD:
                _fetch_around(steps, sweep, costs, batch[u(count)])
            count += 1

        for index in range(count):
            if index + _LOOK_AHEAD < count:
                _fetch_around(steps, sweep, costs, batch[u(index + _LOOK_AHEAD)])
            cell = batch[u(index)]
            if buckets.key_of(distances[u(cell)] * sweep.buckets_per_unit) != current:
                continue  # it has since moved to an earlier bucket
            run.reached += 1
            moves = _gains(lattice, steps, sweep, costs, cell)
            while moves:
                move = lowest_bit(moves)
                moves = without_lowest(moves)
                near = cell + steps.offsets[u(move)]
                before, distance = distances[u(near)], _through(sweep, costs, cell, move, near)
                distance = max(distance, distances[u(cell)] * _LEAST_GROWTH)
                if distance > sweep.limit or distance >= before:
                    continue
                distances[u(near)], sweep.marks[u(near)] = distance, move + 1
                key = buckets.key_of(distance * sweep.buckets_per_unit)
                if key == buckets.key_of(before * sweep.buckets_per_unit):
                    continue
                if in_window and key ^ current < WINDOW:
                    _push_in_window(sweep, run, key, near)
                else:
                    buckets.push(queue, run, key, near)
                    if count < 4 * _LOOK_AHEAD and not in_window:
                        # On a thin frontier its turn comes soon, and passages tend to run on.
                        _fetch_around(steps, sweep, costs, near)
                        _fetch_around(steps, sweep, costs, near + 2 * steps.offsets[u(move)])
    return PAUSED
