"""The calls that search a terrain, and the scratch memory that they keep."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from voxpath import _core, _limits, _progress
from voxpath.grid import _blocks, checks
from voxpath.grid._results import Route
from voxpath.grid._terrain import Nodes, Terrain
from voxpath.grid.moves import Moves


class Flood(NamedTuple):
    distances: NDArray[Any]
    trail: _core.Trail
    fits: bool  # whether the type of `distances` could hold them all
    is_exact: bool


class Engine(Terrain):
    def __init__(
        self,
        passable: NDArray[np.bool_],
        moves: Moves,
        cost: NDArray[Any] | None,
        ball_radius: float = 0,
    ) -> None:
        super().__init__(passable, moves, cost, ball_radius)
        self.idle_routers: list[_core.Router] = []

    def __reduce__(self) -> tuple[Any, ...]:
        return Engine, (self.passable(), self.moves, self.cost(), self.radius)

    def report(self, cells_reached: int) -> None:
        _progress.report("Searching", cells_reached, self.usable_count)

    # Routes.

    def route(self, starts: Nodes, goals: Nodes, limit: float, closest: bool) -> Route | None:
        router = self._take_router()
        search = router.closest_route if closest else router.route
        found = search(self.core, starts, goals, limit, self.report)
        self.idle_routers.append(router)
        return self.as_route(found)

    def as_route(self, found: tuple[NDArray[np.int32], float] | None) -> Route | None:
        if found is None:
            return None
        cells, length = self.checked_cells(found[0]), found[1]
        has_costs = self.cost_type is not None
        return Route(cells, length, self.moves.geometric_length(cells) if has_costs else length)

    def checked_cells(self, cells: NDArray[np.int32]) -> NDArray[np.int32]:
        if max(self.shape) > 2**31 and cells.min(initial=0) < 0:
            raise ValueError("a route's cells are int32, so they cannot go past index 2**31 - 1")
        return self.own_indices(cells)

    def measure(
        self, starts: Nodes, goals: Nodes, limit: float, lengths: NDArray[np.float64]
    ) -> None:
        """Fill in `lengths`: one for all the starts and goals, or one for each pair."""
        router = self._take_router()
        router.measure(self.core, starts, goals, limit, lengths, self.report)
        self.idle_routers.append(router)

    def routers_that_fit(self) -> int:
        each = self._search_bytes(self.has_equal_steps, False) * math.prod(self.shape)
        return len(self.idle_routers) + int(_limits.free_memory() / each)

    def _take_router(self) -> _core.Router:
        """Return a router, with its scratch memory, that no other thread has."""
        try:
            return self.idle_routers.pop()
        except IndexError:
            _limits.check_size(self.shape, self._search_bytes(self.has_equal_steps, False))
            return _core.Router()

    # Floods.

    def flood(self, sources: Nodes, limit: float, threads: int) -> Flood:
        """Return float32 distances."""
        share = _core.share_in_reach(self.core, sources, limit) if limit < math.inf else 1
        whole = self._search_bytes(self.has_equal_steps, for_field=True)
        _limits.check_size(self.shape, whole if share == 1 else 4 + share * whole)
        flood = self._flood(sources, _core.Precision.FLOAT32, limit=limit, threads=threads)
        if not flood.fits:
            raise ValueError(checks.BEYOND_FLOAT32)
        return flood

    def exact_flood(self, sources: Nodes, **job: Any) -> Flood:
        """Return distances as exact as float64. The options are FloodJob's, in core/dijkstra.h."""
        if self.has_equal_steps:  # then float32 takes half the memory, and nearly always will do
            _limits.check_size(self.shape, self._search_bytes(True, for_field=True))
            flood = self._flood(sources, _core.Precision.FLOAT32, **job)
            if flood.is_exact:
                return flood
            del flood
        _limits.check_size(self.shape, self._search_bytes(False, for_field=True))
        return self._flood(sources, _core.Precision.FLOAT64, **job)

    def count_joined(self, sources: Nodes) -> int:
        """Return how many cells the sources can reach."""
        _limits.check_size(self.shape, _limits.fill_bytes(self.core_shape))
        return _core.count_joined(self.core, sources, self.report)

    def joins(self, starts: Nodes, goals: Nodes, cutting_corners: bool = False) -> bool:
        """Tell whether any start reaches any goal, under the grid's rules or with corners cut."""
        _limits.check_size(self.shape, _limits.fill_bytes(self.core_shape))
        cut_corners = cutting_corners or self.moves.cut_corners
        terrain = self.core_under(replace(self.moves, cut_corners=cut_corners))
        from_starts, from_goals, from_both = (
            _core.count_joined(terrain, sources, self.report)
            for sources in (starts, goals, np.concatenate([starts, goals]))
        )
        return from_both < from_starts + from_goals  # some cells were counted twice

    def sees(self, firsts: NDArray[np.int64], lasts: NDArray[np.int64]) -> NDArray[np.bool_]:
        answers = np.empty(len(firsts), np.uint8)
        self.core.sees(_blocks.core_cells(firsts), _blocks.core_cells(lasts), answers, self.report)
        return answers.view(bool)

    def _flood(self, sources: Nodes, precision: _core.Precision, **job: Any) -> Flood:
        job.setdefault("head_starts", np.empty(0))
        distances, trail, fits, is_exact = _core.flood(
            self.core, sources, **job, precision=precision, report=self.report
        )
        return Flood(distances.reshape(self.shape), trail, fits, is_exact)

    def _search_bytes(self, has_equal_steps: bool, for_field: bool) -> float:
        is_any_angle = self.moves.is_any_angle
        return _limits.search_bytes(self.core_shape, has_equal_steps, for_field, is_any_angle)
