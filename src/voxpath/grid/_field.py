"""A field: distances to every cell, and the way back from each."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from voxpath import _core, _limits
from voxpath.grid import _blocks, _threads, boxes, selection, snapping
from voxpath.grid._engine import Engine
from voxpath.grid._layers import Nodes
from voxpath.grid._results import Route
from voxpath.grid.boxes import Box
from voxpath.grid.selection import Cells


class Predecessors:
    """The way back from each cell of a field.

    A pickle holds only the grid and the sources, and the search is repeated when it is needed.
    """

    def __init__(
        self, engine: Engine, sources: Nodes, limit: float, found: _core.PredecessorMap | None
    ) -> None:
        self.engine, self.limit, self._found = engine, limit, found
        self.sources = sources  # as they were named, with any rock in slices and masks

    def __getstate__(self) -> tuple[Engine, NDArray[np.int64], float]:
        return self.engine, self.engine.layers.cells_of(self.sources), self.limit

    def __setstate__(self, state: tuple[Engine, NDArray[np.int64], float]) -> None:
        self.engine, cells, self.limit = state
        self.sources, self._found = self.engine.nodes(cells, "source", rock="keep"), None

    @property
    def map(self) -> _core.PredecessorMap:
        if self._found is None:
            usable = self.sources[self.engine.layers.usable.open_at(self.sources)]
            self._found = self.engine.flood(usable, self.limit, _threads.core_count()).predecessors
        assert self._found
        return self._found

    def parent_moves(self, box: Box) -> NDArray[np.uint8]:
        return _blocks.read_parent_moves(self.map, box)

    def parents(self, box: Box) -> NDArray[np.int32]:
        """Return, for each cell of a box, the indices of the waypoint before it, or -1."""
        found = np.empty((*boxes.extent(box), 3), np.int32)
        self.map.get_parents(*_blocks.placed(box, found))
        return _blocks.own_cells(found, self.engine.shape)


@dataclass(frozen=True, eq=False)
class Field:
    """The distance from the nearest source to every cell: inf where unreached or rock.

    It describes the grid as it was when the field was made, whatever is edited later.
    """

    __module__ = "voxpath"

    distances: NDArray[np.float32]
    predecessors: Predecessors = field(repr=False)

    def route_to(self, cell: Cells) -> Route | None:
        """Return the route from the nearest source to `cell`, or None if it was not reached."""
        engine = self.predecessors.engine
        end = engine.nodes(cell, "cell")
        if len(end) != 1:
            raise ValueError(f"route_to takes one cell, not {len(end)}")
        return engine.as_route(self.predecessors.map.route_to(end, engine.report))

    def next_cells(self, cells: Cells) -> NDArray[np.int32]:
        """Return, for each cell, the next one on its way to the nearest source.

        A source stays where it is, and so does a cell that is rock or was not reached. With
        any-angle steps, the next cell is the next waypoint. One bare cell gives one bare cell.

        An open cell that is too near rock for the radius steps through open cells towards the
        nearest that was reached or, if there is no way to one, the nearest that is usable.

        >>> from voxpath import Grid
        >>> Grid(np.ones((1, 4), bool)).field((0, 0)).next_cells([(0, 0), (0, 3)]).tolist()
        [[0, 0], [0, 2]]
        """
        engine = self.predecessors.engine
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
        numbers = self.predecessors.map.nearest_sources(self.predecessors.sources, engine.report)
        return numbers.reshape(engine.shape)
