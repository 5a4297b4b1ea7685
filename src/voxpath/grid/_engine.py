"""A grid's copy in the core, and the calls that search it.

Arrays go in and out a block at a time, which keeps them in the cache and lets Ctrl-C through.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from voxpath import _core, _limits, _progress
from voxpath.grid import boxes, checks, selection
from voxpath.grid._results import Route
from voxpath.grid.boxes import Box, Shape
from voxpath.grid.moves import Moves

Nodes = NDArray[np.uint32]  # the core's own numbers for open cells

_BLOCK_CELLS = 1 << 20
_COST_BLOCK_CELLS = 1 << 16
# Transposing is several times quicker in tiles that fit the cache.
_TRANSPOSED_TILE = (64, 32, 64)


class Flood(NamedTuple):
    distances: NDArray[Any]
    trail: _core.Trail
    fits: bool  # whether the type of `distances` could hold them all
    is_exact: bool


class Engine:
    def __init__(self, passable: NDArray[np.bool_], moves: Moves, cost: NDArray[Any] | None):
        a, b, c = passable.shape
        self.shape: Shape = (a, b, c)
        self.moves, self.has_equal_steps = moves, moves.has_equal_steps(cost is not None)
        self.cost_type = None if cost is None else checks.cost_type_for(cost.dtype)
        cost_size = 0 if self.cost_type is None else self.cost_type.itemsize
        _limits.check_size(self.shape, _limits.grid_bytes(self.shape, cost_size))

        self._lattice = _core.Lattice(self.shape)
        for box, block in _blocks_of(passable, _BLOCK_CELLS):
            self._lattice.set_open(boxes.corner(box), block.view(np.uint8))
        self._terrain = self._terrain_under(moves)
        if cost is None:
            checks.check_step_range(moves)
        else:
            self._set_costs(cost)
        self._idle_routers: list[_core.Router] = []

    def __reduce__(self) -> tuple[Any, ...]:
        return Engine, (self.passable(), self.moves, self.cost())

    def _terrain_under(self, moves: Moves) -> _core.Terrain:
        rules = (moves.adjacent, moves.cut_corners, moves.spacing, moves.is_any_angle)
        return _core.Terrain(self._lattice, *rules)

    def _set_costs(self, cost: NDArray[Any]) -> None:
        least, greatest = math.inf, 0.0
        for box, block in _blocks_of(cost, _COST_BLOCK_CELLS):
            was_open = self.passable(box)
            is_open, low, high = checks.open_cells_and_cost_range(block, was_open, box)
            if is_open is not was_open:
                self._lattice.set_open(boxes.corner(box), is_open.view(np.uint8))
            least, greatest = min(least, low), max(greatest, high)
            self._terrain.set_costs(boxes.corner(box), block.astype(self.cost_type, copy=False))
        if not greatest:  # no cell is open
            least = greatest = 1.0
        checks.check_step_range(self.moves, least, greatest)
        self._terrain.least_cost = least

    # What the grid holds.

    def passable(self, box: Box | None = None) -> NDArray[np.bool_]:
        """Return a new copy of the open cells, in one box or in all the grid."""
        is_open = np.empty(boxes.extent(box) if box else self.shape, np.uint8)
        if box:
            self._lattice.get_open(boxes.corner(box), is_open)
        else:
            for block in boxes.blocks(self.shape, _BLOCK_CELLS):
                self._lattice.get_open(boxes.corner(block), is_open[block])
        return is_open.view(bool)

    def cost(self) -> NDArray[Any] | None:
        if self.cost_type is None:
            return None
        cost = np.empty(self.shape, self.cost_type)
        for block in boxes.blocks(self.shape, _BLOCK_CELLS):
            self._terrain.get_costs(boxes.corner(block), cost[block])
        return cost

    @cached_property
    def open_count(self) -> int:
        return self._lattice.count_open()

    @property
    def shortest_step(self) -> float:
        return min(self.moves.spacing) * self._terrain.least_cost

    # From cells to nodes, and back.

    def nodes(self, cells: selection.Cells, role: str, skips_rock: bool = True) -> Nodes:
        """Return the open cells that a caller names, in the order given.

        Rock in a slice or a mask is left out or else refused. A listed cell is never left out.
        """
        chosen = selection.select(cells, self.shape, role)

        def open_nodes(masks: Iterator[tuple[Box, NDArray[np.bool_]]]) -> Nodes:
            parts = [np.empty(0, np.uint32)]
            for box, mask in masks:
                parts.append(self.open_nodes_in(box, mask))
                if not skips_rock and len(parts[-1]) < np.count_nonzero(mask):
                    in_rock = np.argwhere(mask & ~self.passable(box)) + boxes.corner(box)
                    selection.refuse(in_rock, np.True_, role, "is in rock")
            return np.concatenate(parts)

        if chosen.mask is not None:
            return open_nodes(_blocks_of(chosen.mask, _BLOCK_CELLS, in_order=True))
        listed = self._lattice.nodes_of(chosen.listed)
        if len(listed) < len(chosen.listed):
            is_rock = np.arange(len(chosen.listed)) == len(listed)
            selection.refuse(chosen.listed, is_rock, role, "is in rock")
        if not chosen.slices:
            return listed
        first_run, *later_runs = np.split(listed, chosen.listed_before)
        parts = [first_run]
        for index, run in zip(chosen.slices, later_runs, strict=True):
            parts += [open_nodes(chosen.masks_of(index)), run]
        return np.concatenate(parts)

    def open_nodes_in(self, box: Box, mask: NDArray[np.bool_]) -> Nodes:
        return self._lattice.open_nodes(boxes.corner(box), mask.view(np.uint8))

    def cells_of(self, nodes: Nodes) -> NDArray[np.int64]:
        return self._lattice.cells_of(nodes)

    # Searches.

    def report(self, cells_reached: int) -> None:
        _progress.report("Searching", cells_reached, self.open_count)

    def route(self, starts: Nodes, goals: Nodes) -> Route | None:
        with self._router() as router:
            return self.as_route(router.route(starts, goals, self.report))

    def as_route(self, found: tuple[NDArray[np.int32], float] | None) -> Route | None:
        if found and max(self.shape) > 2**31 and found[0].min() < 0:
            raise ValueError("a route's cells are int32, so they cannot go past index 2**31 - 1")
        if found is None:
            return None
        cells, length = found
        has_costs = self.cost_type is not None
        return Route(cells, length, self.moves.geometric_length(cells) if has_costs else length)

    def measure(self, starts: Nodes, goals: Nodes, lengths: NDArray[np.float64]) -> None:
        """Fill in `lengths`: one for all the starts and goals, or one for each pair."""
        with self._router() as router:
            router.measure(starts, goals, lengths, self.report)

    def routers_that_fit(self) -> int:
        each = self._search_bytes(self.has_equal_steps, False) * math.prod(self.shape)
        return len(self._idle_routers) + int(_limits.free_memory() / each)

    @contextmanager
    def _router(self) -> Iterator[_core.Router]:
        """Lend a router, with its scratch memory, to one thread."""
        try:
            router = self._idle_routers.pop()
        except IndexError:
            self._check_memory(self.has_equal_steps, for_field=False)
            router = _core.Router(self._terrain)
        yield router
        self._idle_routers.append(router)

    def flood(self, sources: Nodes, limit: float) -> Flood:
        """Return float32 distances."""
        self._check_memory(self.has_equal_steps, for_field=True)
        flood = self._flood(sources, _core.Precision.FLOAT32, limit=limit)
        if not flood.fits:
            raise ValueError(checks.BEYOND_FLOAT32)
        return flood

    def exact_flood(self, sources: Nodes, **job: Any) -> Flood:
        """Return distances as exact as float64. The options are FloodJob's, in core/dijkstra.h."""
        if self.has_equal_steps:  # then float32 takes half the memory, and nearly always will do
            self._check_memory(has_equal_steps=True, for_field=True)
            flood = self._flood(sources, _core.Precision.FLOAT32, **job)
            if flood.is_exact:
                return flood
            del flood
        self._check_memory(has_equal_steps=False, for_field=True)
        return self._flood(sources, _core.Precision.FLOAT64, **job)

    def count_joined(self, sources: Nodes) -> int:
        """Return how many cells the sources can reach."""
        _limits.check_size(self.shape, _limits.fill_bytes(self.shape))
        return _core.count_joined(self._terrain, sources, self.report)

    def joins(self, starts: Nodes, goals: Nodes, cutting_corners: bool = False) -> bool:
        """Tell whether any start reaches any goal, under the grid's rules or with corners cut."""
        _limits.check_size(self.shape, _limits.fill_bytes(self.shape))
        cut_corners = cutting_corners or self.moves.cut_corners
        terrain = self._terrain_under(replace(self.moves, cut_corners=cut_corners))
        from_starts, from_goals, from_both = (
            _core.count_joined(terrain, sources, self.report)
            for sources in (starts, goals, np.concatenate([starts, goals]))
        )
        return from_both < from_starts + from_goals  # some cells were counted twice

    def sees(self, firsts: NDArray[np.int64], lasts: NDArray[np.int64]) -> NDArray[np.bool_]:
        answers = np.empty(len(firsts), np.uint8)
        firsts, lasts = np.ascontiguousarray(firsts), np.ascontiguousarray(lasts)
        self._terrain.sees(firsts, lasts, answers, self.report)
        return answers.view(bool)

    def _flood(self, sources: Nodes, precision: _core.Precision, **job: Any) -> Flood:
        job.setdefault("head_starts", np.empty(0))
        found = _core.flood(self._terrain, sources, **job, precision=precision, report=self.report)
        return Flood(*found)

    def _check_memory(self, has_equal_steps: bool, for_field: bool) -> None:
        _limits.check_size(self.shape, self._search_bytes(has_equal_steps, for_field))

    def _search_bytes(self, has_equal_steps: bool, for_field: bool) -> float:
        return _limits.search_bytes(self.shape, has_equal_steps, for_field, self.moves.is_any_angle)


def _blocks_of(
    array: NDArray[Any], cells: int, in_order: bool = False
) -> Iterator[tuple[Box, NDArray[Any]]]:
    """Yield C-ordered blocks that cover an array, and in index order if that is asked for."""
    if array.size <= cells:  # small grids may come by the thousand
        yield boxes.whole(array.shape), np.require(array, requirements=["C", "A"])
    elif array.flags.f_contiguous and min(array.shape) > 1 and not in_order:
        for box in boxes.tiles(array.shape, _TRANSPOSED_TILE):
            yield box, np.ascontiguousarray(array[box].copy(order="F"))
    else:
        for box in boxes.blocks(array.shape, cells):
            yield box, np.require(array[box], requirements=["C", "A"])
