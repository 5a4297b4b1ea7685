"""A field: distances to every cell, and the way back from each."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from voxpath import _core, _limits
from voxpath.grid import _blocks, _threads, selection, snapping
from voxpath.grid._engine import Engine
from voxpath.grid._layers import Nodes
from voxpath.grid._results import Route
from voxpath.grid.boxes import Box
from voxpath.grid.selection import Cells
from voxpath.grid.walking import Walk


class Predecessors:
    """The way back from each cell of a field.

    A pickle holds only the grid and the sources, and the search is repeated when it is needed.
    """

    def __init__(
        self,
        engine: Engine,
        sources: Nodes,
        limit: float,
        initial: NDArray[np.float64] | None,
        towards: bool,
    ) -> None:
        self.engine, self.limit, self.initial, self.towards = engine, limit, initial, towards
        self.sources = sources  # as they were named, with any rock in slices and masks
        self._found: _core.PredecessorMap | None = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_found": None}

    def search(self, threads: int) -> NDArray[np.float32]:
        is_usable = self.engine.layers.usable.open_at(self.sources)
        initial = None if self.initial is None else self.initial[is_usable]
        flood = self.engine.flood(
            self.sources[is_usable], self.limit, threads, initial, self.towards
        )
        self._found = flood.predecessors
        return flood.distances

    @property
    def map(self) -> _core.PredecessorMap:
        if self._found is None:
            self.search(_threads.core_count())
        assert self._found
        return self._found

    def nearest_sources(self) -> NDArray[np.int32]:
        engine = self.engine
        if self.initial is None:
            return self.map.nearest_sources(self.sources, engine.report)
        # A source that is nearer to another than its own initial distance begins no route.
        order = np.argsort(self.initial, kind="stable").astype(np.int32)
        cells = engine.layers.usable.cells_of(self.sources[order])
        roots = order[(self.map.cells_before(cells) == cells).all(axis=1)]
        numbers = self.map.nearest_sources(self.sources[roots], engine.report)
        return np.asarray(np.append(roots, np.int32(-1))[numbers])

    def parent_moves(self, box: Box) -> NDArray[np.uint8]:
        return _blocks.read_parent_moves(self.map, box)

    def parents(self, box: Box) -> NDArray[np.int32]:
        return _blocks.read_parents(self.map, box)


@dataclass(frozen=True, eq=False)
class Field:
    """The distance from the nearest source to every cell: inf where unreached or rock.

    It describes the grid as it was when the field was made, whatever is edited later.
    """

    __module__ = "voxpath"

    distances: NDArray[np.float32]
    predecessors: Predecessors = field(repr=False)

    def route_to(self, cell: Cells) -> Route | None:
        """Return the route from the nearest source to `cell`, or None if it was not reached.

        In a field `towards` its sources, the route runs from the cell to the source.
        """
        engine = self.predecessors.engine
        end = engine.nodes(cell, "cell")
        if len(end) != 1:
            raise ValueError(f"route_to takes one cell, not {len(end)}")
        route = engine.as_route(self.predecessors.map.route_to(end, engine.report))
        if route and self.predecessors.towards and route.legs is None:  # no backward search ran
            return replace(route, cells=route.cells[::-1].copy())
        return route

    def next_cells(self, cells: Cells) -> NDArray[np.int32]:
        """Return, for each cell, the next one on its way to the nearest source.

        A source stays where it is, and so does a cell that is rock or was not reached. With
        any-angle steps, the next cell is the next waypoint. One bare cell gives one bare cell.

        An open cell that is not usable steps through open cells towards the nearest that was
        reached or, if there is no way to one, the nearest that is usable. A walker falls.

        >>> from voxpath import Grid
        >>> Grid(np.ones((1, 4), bool)).field((0, 0)).next_cells([(0, 0), (0, 3)]).tolist()
        [[0, 0], [0, 2]]
        """
        engine = self.predecessors.engine
        if not (self.predecessors.towards or engine.is_two_way):
            raise ValueError(
                "the way to a source is not the way from it in this grid; "
                "for next_cells, make the field with towards=True"
            )
        chosen = selection.select(cells, engine.shape, "cell")
        listed = chosen.in_order()
        following = self.predecessors.map.cells_before(_blocks.core_cells(listed))
        following = engine.checked_cells(following)
        if engine.layers.usable is not engine.layers.open:
            self._lead_off_rock(listed, following)
        return following[0] if selection.is_one_cell(cells, chosen) else following

    def _lead_off_rock(self, cells: NDArray[np.int64], following: NDArray[np.int32]) -> None:
        """Fill in `following` for those of the cells that are open but not usable."""
        engine = self.predecessors.engine
        layers, nodes = engine.layers, engine.nodes(cells, "cell", rock="keep")
        stuck = np.flatnonzero(layers.open.open_at(nodes) & ~layers.usable.open_at(nodes))
        if isinstance(walk := engine.moves.moves, Walk):
            below = cells[stuck] - walk.rise * np.eye(len(engine.shape), dtype=int)[walk.up]
            below[:, engine.moves.wrap] %= np.array(engine.shape)[[*engine.moves.wrap]]
            below = below.clip(0, np.subtract(engine.shape, 1))
            is_falling = layers.open.open_at(engine.nodes(below, "cell", rock="keep"))
            is_falling &= (below != cells[stuck]).any(axis=1)
            following[stuck[is_falling]], stuck = below[is_falling], stuck[~is_falling]
        for targets_in in (lambda box: self.distances[box] < np.inf, layers.usable_cells):
            following[stuck] = snapping.steps_towards(engine, cells[stuck], targets_in)
            stuck = stuck[(following[stuck] == cells[stuck]).all(axis=1)]

    def nearest_sources(self) -> NDArray[np.int32]:
        """Return, for each cell, the index among the sources at which `route_to` begins, or -1.

        A mask's cells are numbered in `np.argwhere` order, and a slice's likewise, rock included.

        >>> from voxpath import Grid
        >>> Grid(np.ones((1, 4), bool)).field([(0, 3), (0, 0)]).nearest_sources().tolist()
        [[1, 1, 0, 0]]
        """
        engine = self.predecessors.engine
        _limits.check_size(engine.shape, 4)
        return self.predecessors.nearest_sources().reshape(engine.shape)
