"""A grid's copy in the core, and the calls that search it."""

from __future__ import annotations

import bisect
import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from voxpath import _core, _limits, _progress
from voxpath.grid import _blocks, _step_set, boxes, checks
from voxpath.grid._layers import Flags, Layers, Nodes
from voxpath.grid._nodes import Rock, nodes_of
from voxpath.grid._results import Route
from voxpath.grid.boxes import Shape
from voxpath.grid.faces import Faces, named_whole
from voxpath.grid.moves import Moves
from voxpath.grid.selection import Cells, is_plain_cell, select
from voxpath.grid.walking import Walk

_MOST_RAISED = 1e9  # in steps; float64 then still has seven digits for each
_SORTED_CELLS = 1 << 18  # at once, since sorting copies them


class Flood(NamedTuple):
    distances: NDArray[Any]
    predecessors: _core.PredecessorMap | None  # unless the job needs none
    fits: bool  # whether the type of `distances` could hold them all
    is_exact: bool


class Engine:
    """Holds the cells, the core's terrain with the rules and the costs, and the idle routers."""

    def __init__(
        self,
        passable: NDArray[np.bool_],
        moves: Moves,
        cost: NDArray[Any] | None,
        radius: float = 0,
    ) -> None:
        self.shape: Shape = passable.shape
        self.core_shape = _blocks.core_shape(self.shape)
        self.moves = moves
        self.cost_type = None if cost is None else checks.cost_type_for(cost.dtype)
        checks.check_step_range(moves, cost is not None)
        self._check_size(self.cost_type)
        self.layers = Layers(passable, moves, cost, radius)
        self.terrain, self._step_set = self._terrain_under(moves), None
        if moves.needs_step_set:
            self._step_set = _step_set.step_set_of(self.layers, moves.for_radius(radius))
            self._use_step_set()
        if cost is not None:
            for box, block in _blocks.blocks_of(cost, _blocks.COST_BLOCK_CELLS):
                costs = block.astype(self.cost_type, copy=False)
                self.terrain.set_costs(*_blocks.placed(box, costs))
            self.terrain.find_least_cost()
        self._idle_routers: list[_core.Router] = []
        self._last_opened: Engine | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        given = self.layers.open_cells(), self.moves, self.cost(), self.layers.radius
        return _unpickled, (given, self.layers.open_faces)

    def _check_size(self, cost_type: np.dtype[Any] | None) -> None:
        cost_size = 0 if cost_type is None else cost_type.itemsize
        _limits.check_size(self.shape, _limits.grid_bytes(self.core_shape, cost_size))

    def _terrain_under(self, moves: Moves) -> _core.Terrain:
        adjacent = {4: 6, 8: 26}.get(moves.adjacent, moves.adjacent)  # 2D is one plane there
        has_body = self.layers.radius > 0 or moves.size is not None
        rules = (adjacent, moves.cut_corners and not has_body, moves.metric.in_core())
        return _core.Terrain(self.layers.usable, *rules, moves.is_any_angle, has_body)

    def _use_step_set(self) -> None:
        if self._step_set:
            is_walker = isinstance(self.moves.moves, Walk)  # its steps pass where it cannot stand
            room = self.layers.open if is_walker else self.layers.usable
            self.terrain.use_step_set(self._step_set, room)

    def under(self, moves: Moves) -> Engine:
        """Return the same grid with other rules of movement."""
        if moves == self.moves:
            return self
        return Engine(self.layers.open_cells(), moves, self.cost(), self.layers.radius)

    def cost(self) -> NDArray[Any] | None:
        if self.cost_type is None:
            return None
        cost = np.empty(self.shape, self.cost_type)
        for box in boxes.blocks(self.shape, _blocks.BLOCK_CELLS):
            self.terrain.get_costs(*_blocks.placed(box, cost[box]))
        return cost

    @property
    def has_costs(self) -> bool:
        return self.cost_type is not None

    @property
    def has_equal_steps(self) -> bool:
        return self.moves.has_equal_steps(self.has_costs)

    @property
    def shortest_step(self) -> float:
        return self.moves.shortest * self.terrain.least_cost

    def nodes(self, cells: Cells, role: str, rock: Rock = "skip") -> Nodes:
        return nodes_of(self.layers, cells, role, rock)

    def report(self, cells_reached: int) -> None:
        _progress.report("Searching", cells_reached, self.layers.usable_count)

    @property
    def _minds_walls(self) -> bool:
        return self.layers.radius > 0 and self.layers.usable is not self.layers.open

    @property
    def is_two_way(self) -> bool:
        """Whether every distance is the same in both directions."""
        return self.moves.are_two_way and not (self.moves.cost_rule == "enter" and self.has_costs)

    def opened(self, open_faces: Faces) -> Engine:
        """Return the grid with no walls at these faces either. Any copy is kept until an edit."""
        if open_faces <= self.layers.open_faces or not self._minds_walls:
            return self
        open_faces |= self.layers.open_faces
        other = self._last_opened
        if other is None or other.layers.open_faces != open_faces:
            other = self.copy(self.cost_type, splits_given=False)
            other._idle_routers = []  # ours remember which of our own cells are joined
            changed, is_usable = other.layers.begin_opening(open_faces)
            other.terrain.edit(changed, is_usable, changed[:0], np.empty(0))
            self._last_opened = other
        return other

    def between(self, start: Cells, goal: Cells) -> Engine:
        """Return the grid with no wall at any face that an end names whole."""
        if not self._minds_walls:
            return self
        ends = {"start": start, "goal": goal}.items()
        shape = self.shape
        named = [select(end, shape, role) for role, end in ends if not is_plain_cell(end, shape)]
        return self.opened(named_whole(*named))

    # Edits. Only an Editor makes them, since it knows whether anything else is using the engine.

    def copy(self, cost_type: np.dtype[Any] | None, splits_given: bool) -> Engine:
        """Return a copy to edit, with costs of this type. `splits_given` is for `Layers.copy`."""
        self._check_size(cost_type)
        other = object.__new__(Engine)
        vars(other).update(vars(self), cost_type=cost_type, layers=self.layers.copy(splits_given))
        other.terrain = _core.Terrain(self.terrain, other.layers.usable)
        other._use_step_set()
        other._last_opened = None
        if cost_type is not self.cost_type:
            other.terrain.convert_costs(cost_type == np.float64)
            if self.cost_type is None:
                other._idle_routers = []  # ours are set up for a grid without costs
        return other

    def edit(self, nodes: Nodes, given: Flags, is_open: Flags, costs: NDArray[np.float64]) -> None:
        """Change the layers and any costs or, on Ctrl-C or a want of memory, nothing."""
        self._last_opened = None
        if len(costs):
            self.terrain.unshare_costs()  # now, so that the last step cannot fail
        changed, is_usable = self.layers.begin_edit(nodes, given, is_open)
        self.terrain.edit(changed, is_usable, nodes, costs)

    # Routes.

    def route(self, starts: Nodes, goals: Nodes, limit: float, closest: bool) -> Route | None:
        router = self._take_router()
        search = router.closest_route if closest else router.route
        found = search(self.terrain, starts, goals, limit, self.report)
        self._idle_routers.append(router)
        return self.as_route(found)

    def as_route(self, found: tuple[NDArray[np.int32], float, Flags | None] | None) -> Route | None:
        if found is None:
            return None
        cells, length = self.checked_cells(found[0]), found[1]
        if self._step_set:
            legs = _step_set.legs_in(found[2], len(self.shape))
            return Route(
                cells, length, math.fsum(legs["length"]) if self.has_costs else length, legs
            )
        geometric = self.moves.geometric_length(cells) if self.has_costs else length
        return Route(cells, length, geometric)

    def checked_cells(self, cells: NDArray[np.int32]) -> NDArray[np.int32]:
        if max(self.shape) > 2**31 and cells.min(initial=0) < 0:
            raise ValueError("a route's cells are int32, so they cannot go past index 2**31 - 1")
        return _blocks.own_cells(cells, self.shape)

    def measure(
        self, starts: Nodes, goals: Nodes, limit: float, lengths: NDArray[np.float64]
    ) -> None:
        """Fill in `lengths`: one for all the starts and goals, or one for each pair."""
        router = self._take_router()
        router.measure(self.terrain, starts, goals, limit, lengths, self.report)
        self._idle_routers.append(router)

    def routers_that_fit(self) -> int:
        each = self._search_bytes(self.has_equal_steps, for_field=False) * math.prod(self.shape)
        return len(self._idle_routers) + int(_limits.free_memory() / each)

    def _take_router(self) -> _core.Router:
        """Return a router, with its scratch memory, that no other thread has."""
        try:
            return self._idle_routers.pop()
        except IndexError:
            _limits.check_size(
                self.shape, self._search_bytes(self.has_equal_steps, for_field=False)
            )
            return _core.Router()

    # Floods.

    def flood(
        self,
        sources: Nodes,
        limit: float,
        threads: int = 1,
        initial: NDArray[np.float64] | None = None,
        towards: bool = False,
    ) -> Flood:
        """Return float32 distances."""
        job = {"threads": threads, "is_backward": towards}
        if initial is not None:
            return self._flood_from(
                sources[initial <= limit], initial[initial <= limit], limit, job
            )
        share = _core.share_in_reach(self.terrain, sources, limit) if limit < math.inf else 1
        share = 1 if self._step_set else share  # a leap or a link may lead anywhere
        searching = self._search_bytes(self.has_equal_steps, for_field=True)
        # With a limit, only the boxes in reach are searched, but every cell gets a float32.
        _limits.check_size(self.shape, searching if share == 1 else 4 + share * searching)
        flood = self._flood(sources, _core.Precision.FLOAT32, limit=limit, **job)
        if not flood.fits:
            raise ValueError(checks.BEYOND_FLOAT32)
        return flood

    def _flood_from(
        self, sources: Nodes, initial: NDArray[np.float64], limit: float, job: dict[str, Any]
    ) -> Flood:
        """The core takes no distance below 0, so all are raised for the search."""
        _limits.check_size(self.shape, self._search_bytes(False, for_field=True) + 4)
        lowest, order = float(initial.min(initial=0)), np.argsort(initial, kind="stable")
        if -lowest > _MOST_RAISED * self.shortest_step > 0:
            raise ValueError(
                f"an initial distance of {lowest:g} is too low to add steps to exactly"
            )
        sources, firsts = np.unique(sources[order], return_index=True)
        job |= {
            "initial_distances": initial[order[firsts]] - lowest,
            "limit": (limit - lowest) * (1 + 1e-11),
        }
        flood = self._flood(sources, _core.Precision.FLOAT64, **job)
        distances = np.add(flood.distances, lowest, out=flood.distances)
        return flood._replace(distances=checks.as_float32(distances))

    def exact_flood(self, sources: Nodes, **job: Any) -> Flood:
        """Return distances as exact as float64. The options are those in core/grid/flood_job.h."""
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
        if self._step_set:
            return int(np.count_nonzero(self.reached(sources)))
        _limits.check_size(self.shape, _limits.fill_bytes(self.core_shape))
        return _core.count_joined(self.terrain, sources, self.report)

    def reached(self, sources: Nodes, towards: bool = False) -> NDArray[np.bool_]:
        """Return the cells that the sources can reach, or that can reach them."""
        flood = self.exact_flood(sources, is_backward=towards, needs_predecessors=False)
        return np.asarray(flood.distances < np.inf)

    def joins(self, starts: Nodes, goals: Nodes, cutting_corners: bool = False) -> bool:
        """Tell whether any start reaches any goal, under the grid's rules or with corners cut."""
        if self._step_set:
            moves = replace(self.moves, neighbours=self.moves.adjacent)
            plain = self.under(replace(moves, cut_corners=cutting_corners or moves.cut_corners))
            return plain.route(starts, goals, math.inf, closest=False) is not None
        _limits.check_size(self.shape, _limits.fill_bytes(self.core_shape))
        cut_corners = cutting_corners or self.moves.cut_corners
        terrain = self._terrain_under(replace(self.moves, cut_corners=cut_corners))
        return _core.joins(terrain, starts, goals, self.report)

    def bottleneck(self, starts: Nodes, goals: Nodes, open_faces: Faces) -> float:
        """Find by bisection the greatest clearance whose cells still join the ends."""
        if not self.joins(starts, goals):
            return 0.0
        room = self.layers.clearance(open_faces)
        at_starts, at_goals = (
            room[tuple(self.layers.cells_of(ends).T)] for ends in (starts, goals)
        )
        present = [np.unique(room[box]) for box in boxes.blocks(room.shape, _SORTED_CELLS)]
        levels = np.unique(np.concatenate(present))
        levels = levels[(levels > 0) & (levels <= min(at_starts.max(), at_goals.max()))]

        def is_too_wide(level: np.float32) -> bool:
            narrowed = Engine(room >= level, self.moves, None)  # its nodes have the same numbers
            return not narrowed.joins(starts[at_starts >= level], goals[at_goals >= level])

        return float(levels[bisect.bisect_left(levels, True, 1, key=is_too_wide) - 1])

    def sees(self, firsts: NDArray[np.int64], lasts: NDArray[np.int64]) -> NDArray[np.bool_]:
        answers = np.empty(len(firsts), np.uint8)
        terrain = self.terrain
        if self._step_set and isinstance(self.moves.moves, Walk):  # it sees where it cannot stand
            rules = 26, self.moves.cut_corners, self.moves.metric.in_core(), False, False
            terrain = _core.Terrain(self.layers.open, *rules)
            terrain.use_step_set(self._step_set, self.layers.open)
        terrain.sees(_blocks.core_cells(firsts), _blocks.core_cells(lasts), answers, self.report)
        return answers.view(bool)

    def _flood(self, sources: Nodes, precision: _core.Precision, **job: Any) -> Flood:
        job.setdefault("initial_distances", np.empty(0))
        distances, predecessors, fits, is_exact = _core.flood(
            self.terrain, sources, **job, precision=precision, report=self.report
        )
        return Flood(distances.reshape(self.shape), predecessors, fits, is_exact)

    def _search_bytes(self, has_equal_steps: bool, for_field: bool) -> float:
        is_any_angle = self.moves.is_any_angle
        if self.moves.needs_step_set:
            return _limits.step_search_bytes(self.core_shape, for_field, is_any_angle)
        return _limits.search_bytes(self.core_shape, has_equal_steps, for_field, is_any_angle)


def _unpickled(given: tuple[Any, ...], open_faces: Faces) -> Engine:
    return Engine(*given).opened(open_faces)
