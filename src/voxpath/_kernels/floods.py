"""Searches that spread from sources to everything in reach, and the routes that they leave."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from voxpath import _cells, _progress
from voxpath._kernels import brick_trails, bricks, buckets, dijkstra, lattice, steps
from voxpath._kernels.jit import EXHAUSTED, FOUND, NEEDS_ROOM, PAUSED, Array
from voxpath._kernels.terrain import Terrain
from voxpath.moves import Moves
from voxpath.results import Route

_NO_CELLS = np.empty((0, 3), np.int32)
_NO_WORDS = np.empty(0, np.int64)
_NO_DISTANCES = np.empty(0, np.float32)
_NO_HEAD_STARTS = np.empty(0, np.float64)
# For each byte of a lattice, the distances of its eight cells before a search.
_AT_FIRST = np.where(np.arange(256)[:, None] >> np.arange(8) & 1, np.inf, -np.inf)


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
        goals: Array = _NO_WORDS,
        first_minutes: Array = _NO_WORDS,
        last_minute: float = math.inf,
        step: float = 1.0,
        out: Array = _NO_DISTANCES,
    ) -> Array | None:
        """Flood, once. Return the first of the goals to be reached, if any."""
        packed, laid, flood = self.terrain.lattice, self.terrain.bricks, self.flood
        del self.flood  # only the state is needed afterwards
        targets = bricks.words_of(packed, laid, goals)
        job = (sources, first_minutes, int(min(last_minute, 2**62)), *targets, step, out)
        while (status := bricks.search(packed, laid, flood, *job)) == PAUSED:
            _progress.report("Searching", flood.run[0]["reached"], self.terrain.open_cells)
        self.last_minute, self.reached = int(flood.run[0]["minute"]), int(flood.run[0]["reached"])
        if status != FOUND:
            return None
        return np.array(np.unravel_index(flood.run[0]["found"], packed.shape))

    def route_to(self, cell: Array, minute: int = -1) -> Route | None:
        trail = (self.terrain.bricks, self.state, tuple(cell.tolist()))
        if minute < 0 and (minute := brick_trails.trace(*trail, _NO_CELLS)) < 0:
            return None
        cells = np.empty((minute + 1, 3), np.int32)
        brick_trails.trace(*trail, cells)
        return Route(cells, minute * self.terrain.moves.spacing[0])

    def marks(self, box: _cells.Box) -> Array:
        """Return, for each cell in the box, 1 + the move that led to it, or 0."""
        marks = np.zeros(_cells.extent(box), np.uint8)
        first = (box[0].start, box[1].start, box[2].start)
        brick_trails.write_marks(self.terrain.bricks, self.state, first, marks)
        return marks


class MeasuredFlood:
    """A flood whose steps differ in length."""

    def __init__(self, terrain: Terrain, distances: Array, unit: float, limit: float) -> None:
        self.terrain, bits = terrain, terrain.lattice.bits
        for box in _cells.blocks((len(distances) // 8,), 1 << 20):
            _AT_FIRST.take(bits[box], axis=0, out=distances.reshape(-1, 8)[box], mode="clip")
        self.sweep = dijkstra.new_sweep(
            terrain.steps, distances, unit, terrain.shortest_step, limit
        )
        self.all_marks = self.sweep.marks

    def run(self, sources: Array, head_starts: Array = _NO_HEAD_STARTS) -> None:
        """Flood, once. Rock is left at a distance of -inf."""
        terrain, sweep = self.terrain, self.sweep
        del self.sweep  # only the marks are needed afterwards
        sweep = sweep._replace(queue=buckets.with_room(sweep.queue, len(sources)))
        dijkstra.seed(sweep, sources, head_starts)
        job = (terrain.lattice, terrain.steps, sweep, terrain.costs)
        while (status := dijkstra.search(*job)) != EXHAUSTED:
            if status == NEEDS_ROOM:
                buckets.grow(sweep.queue)
            else:
                _progress.report("Searching", sweep.run[0]["reached"], terrain.open_cells)
        self.reached = int(sweep.run[0]["reached"])

    def route_to(self, cell: Array) -> Route | None:
        number = int(lattice.numbers_of(self.terrain.lattice, cell))
        if not self.all_marks[number]:
            return None
        count, length = steps.measure(
            self.terrain.steps, self.terrain.costs, self.all_marks, number
        )
        cells = np.empty((count + 1, 3), np.int32)
        steps.trace(self.terrain.lattice, self.terrain.steps, self.all_marks, number, cells)
        return Route(cells, length)

    def marks(self, box: _cells.Box) -> Array:
        """Return, for each cell in the box, 1 + the move that led to it, or 0."""
        return lattice.unpadded(self.terrain.lattice, self.all_marks)[box]


Flood = CountedFlood | MeasuredFlood


@dataclass(frozen=True)
class Trail:
    """Gives a field's routes."""

    flood: Flood

    @property
    def has_costs(self) -> bool:
        return self.flood.terrain.costs is not None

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
        step = terrain.shortest_step
        distances, counted = _count(terrain, sources, _NO_WORDS, limit, step)
        _cells.as_float32(np.array([step, step * counted.last_minute]))
        return distances, counted
    terrain.check_memory(for_field=True)
    # The float32 result overwrites the float64 distances from the front, to save its memory.
    memory = np.empty(2 * terrain.lattice.size, np.float32)
    flood = MeasuredFlood(terrain, memory.view(np.float64), 1.0, limit)
    flood.run(sources)
    wide = lattice.unpadded(terrain.lattice, memory.view(np.float64))
    narrow = memory[: math.prod(shape)].reshape(shape)
    for box in _cells.blocks(shape, 1 << 17):
        np.abs(_cells.as_float32(wide[box]), out=narrow[box])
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
    distances = np.empty(terrain.lattice.size)
    measured = MeasuredFlood(terrain, distances, unit, limit)
    measured.run(sources, head_starts)
    return lattice.unpadded(terrain.lattice, np.abs(distances, out=distances)), measured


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
    for box in _cells.blocks(out.shape, 1 << 24):  # in pieces, to give way to Ctrl-C
        out[box] = np.inf
    last_minute = limit / terrain.moves.spacing[0]
    flood.run(sources, first_minutes=first_minutes, last_minute=last_minute, step=step, out=out)
    return out.reshape(shape), flood
