"""Searches that spread from sources to everything in reach, and the routes that they leave."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from voxpath import _cells, _progress
from voxpath._kernels import best_first, bricks, buckets, lattice, queries, rules
from voxpath._kernels.jit import Array
from voxpath._kernels.terrain import Terrain
from voxpath.moves import Moves
from voxpath.results import Route

_NO_CELLS = np.empty((0, 3), np.int32)
_NO_WORDS = np.empty(0, np.int64)
_NO_DISTANCES = np.empty(0, np.float32)
_NO_HEAD_STARTS = np.empty(0, np.float64)


def _fill_with_inf(values: Array) -> None:
    for box in _cells.blocks(values.shape, 1 << 24):  # in pieces, to give way to Ctrl-C
        values[box] = np.inf


class CountedFlood:
    """A flood in which every step is as long as every other."""

    def __init__(self, terrain: Terrain) -> None:
        self.terrain = terrain
        self.flood = bricks.new_flood(terrain.lattice, terrain.bricks)
        self.state = self.flood.state

    def run(
        self,
        sources: Array,
        *,
        goals: Array | None = None,
        first_minutes: Array = _NO_WORDS,
        last_minute: float = math.inf,
        step: float = 1.0,
        out: Array = _NO_DISTANCES,
    ) -> Array | None:
        """Flood, once. Return the first of the goals to be reached, if any."""
        grid, flood, goal_words = (self.terrain.lattice, self.terrain.bricks), self.flood, _NO_WORDS
        del self.flood  # only the state is needed afterwards
        if goals is not None:
            goal_words = np.zeros(len(self.state), np.int64)
            bricks.words_of(*grid, goals, goal_words)
        job = (sources, first_minutes, int(min(last_minute, 2**62)), goal_words, step, out)
        while (status := bricks.search(*grid, flood, *job)) == bricks.PAUSED:
            _progress.report("Searching", flood.run[0]["reached"], self.terrain.open_cells)
        self.last_minute, self.reached = int(flood.run[0]["minute"]), int(flood.run[0]["reached"])
        if status != bricks.FOUND:
            return None
        return np.array(np.unravel_index(flood.run[0]["found"], grid[0].shape))

    def route_to(self, cell: Array, steps: int | None = None) -> Route | None:
        trail = (self.terrain.bricks, self.state, tuple(cell.tolist()))
        if steps is None and (steps := bricks.trace(*trail, _NO_CELLS)) < 0:
            return None
        cells = np.empty((steps + 1, 3), np.int32)
        bricks.trace(*trail, cells)
        return Route(cells, steps * self.terrain.moves.spacing[0])

    def marks(self, box: _cells.Box) -> Array:
        """Return, for each cell in the box, 1 + the move that led to it, or 0."""
        marks = np.zeros(_cells.extent(box), np.uint8)
        first = (box[0].start, box[1].start, box[2].start)
        bricks.write_marks(self.terrain.bricks, self.state, first, marks)
        return marks


class MeasuredFlood:
    """A flood whose steps differ in length."""

    def __init__(self, terrain: Terrain, limit: float, unit: float) -> None:
        self.terrain = terrain
        self.rules = rules.for_field(terrain.lattice, terrain.moves, terrain.costs, limit, unit)

    def run(self, sources: Array, head_starts: Array, distances: Array) -> None:
        """Flood, once, and write the distance to each cell number."""
        _fill_with_inf(distances)
        work = best_first.new_work(self.terrain.lattice, distances, 0, queries.COUNTERS)
        job, run = (self.terrain.lattice, self.rules, work), work.run[0]
        buckets.make_room(work.queue, len(sources))
        best_first.seed(*job, sources, head_starts)
        status = best_first.PAUSED
        while status != best_first.EXHAUSTED:
            if status == best_first.NEEDS_ROOM:
                buckets.make_room(work.queue, len(work.queue.cells) * 5 // 4)
            run["fuel"] = 1 << 20
            if (status := best_first.search(*job)) == best_first.PAUSED:
                _progress.report("Searching", run["logged"], self.terrain.open_cells)
        self.all_marks, self.reached = work.marks, int(np.count_nonzero(work.marks))

    def route_to(self, cell: Array) -> Route | None:
        number = int(lattice.numbers_of(self.terrain.lattice, cell))
        if not self.all_marks[number]:
            return None
        steps, length = best_first.measure(self.rules, self.all_marks, number)
        cells = np.empty((steps + 1, 3), np.int32)
        best_first.trace(self.terrain.lattice, self.rules, self.all_marks, number, cells)
        return Route(cells, length)

    def marks(self, box: _cells.Box) -> Array:
        """Return, for each cell in the box, 1 + the move that led to it, or 0."""
        return lattice.unpadded(self.terrain.lattice, self.all_marks)[box] & best_first.MOVE


Flood = CountedFlood | MeasuredFlood


@dataclass(frozen=True)
class Trail:
    """Gives a field's routes."""

    flood: Flood

    @property
    def has_costs(self) -> bool:
        return self.flood.terrain.costs.given

    @cached_property
    def _is_open(self) -> Array:
        return lattice.unpack(self.flood.terrain.lattice)

    def marks(self, box: _cells.Box) -> tuple[Array, Array]:
        """Return a box's marks, and which of its cells are open."""
        return self.flood.marks(box), self._is_open[box]

    def route_to(self, cell: ArrayLike) -> Route | None:
        packed = self.flood.terrain.lattice
        numbers = lattice.listed_numbers(packed, cell, "cell")
        if len(numbers) != 1:
            raise ValueError(f"route_to takes one cell, not {len(numbers)}")
        return self.flood.route_to(lattice.cells_of(packed, numbers)[0])


def field(terrain: Terrain, sources: Array, limit: float) -> tuple[Array, Flood]:
    """Return the distance to each cell as float32."""
    shape = terrain.lattice.shape
    if terrain.counts_steps:
        return _count(terrain, sources, _NO_WORDS, limit, terrain.moves.spacing[0])
    terrain.check_memory(for_field=True)
    flood = MeasuredFlood(terrain, limit, 1.0)
    # The float32 result overwrites the float64 distances from the front, to save its memory.
    memory = np.empty(2 * terrain.lattice.size, np.float32)
    flood.run(sources, _NO_HEAD_STARTS, memory.view(np.float64))
    wide = lattice.unpadded(terrain.lattice, memory.view(np.float64))
    narrow = memory[: math.prod(shape)].reshape(shape)
    for box in _cells.blocks(shape, 1 << 17):
        narrow[box] = wide[box]
    del wide, narrow
    memory.resize(shape, refcheck=False)
    return memory, flood


def precise_field(
    terrain: Terrain,
    sources: Array,
    unit: float,
    head_starts: Array = _NO_HEAD_STARTS,
    limit: float = math.inf,
) -> tuple[Array, Flood]:
    """Return the distance to each cell in multiples of `unit`, as precisely as float64 would.

    Where steps are counted, `unit` must be their length. Head starts are in units too.
    """
    if terrain.counts_steps:
        order = np.argsort(head_starts, kind="stable")
        ordered = sources[order] if len(order) else sources
        minutes, flood = _count(terrain, ordered, head_starts[order].astype(np.int64), limit, 1.0)
        if flood.last_minute <= 2**24:  # so far, float32 holds every whole number
            return minutes, flood
        del minutes, flood
    terrain.check_memory(for_field=True)
    measured, distances = MeasuredFlood(terrain, limit, unit), np.empty(terrain.lattice.size)
    measured.run(sources, head_starts, distances)
    return lattice.unpadded(terrain.lattice, distances), measured


def reach(terrain: Terrain, sources: Array) -> Flood:
    """Flood all that is joined to the sources, as quickly as can be."""
    plain = terrain.joins_only()
    if not plain.counts_steps:
        return precise_field(plain, sources, 1.0)[1]
    flood = CountedFlood(plain)
    flood.run(sources)
    return flood


def count_minutes(passable: Array, starts: Array, goals: Array) -> int | None:
    """Answer the contest's question, for masks, with the loop that is quickest to compile."""
    terrain = Terrain.build(passable, Moves(6, False, (1.0, 1.0, 1.0)), None)
    sources, targets = (lattice.open_numbers(terrain.lattice, mask) for mask in (starts, goals))
    flood = CountedFlood(terrain)
    return None if flood.run(sources, goals=targets) is None else flood.last_minute


def _count(
    terrain: Terrain, sources: Array, first_minutes: Array, limit: float, step: float
) -> tuple[Array, CountedFlood]:
    terrain.check_memory(for_field=True)
    flood, shape = CountedFlood(terrain), terrain.lattice.shape
    out = np.empty(math.prod(shape), np.float32)
    _fill_with_inf(out)
    last_minute = limit / terrain.moves.spacing[0]
    flood.run(sources, first_minutes=first_minutes, last_minute=last_minute, step=step, out=out)
    return out.reshape(shape), flood
