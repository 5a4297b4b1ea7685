"""A field: distances to every cell, and the way back from each."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from voxpath import _core, _limits
from voxpath.grid import _blocks, _threads, selection
from voxpath.grid._engine import Engine
from voxpath.grid._layers import Nodes
from voxpath.grid._results import Route
from voxpath.grid.selection import Cells


@dataclass
class Routes:
    """The routes of one field. A pickle holds only the question, and asks it again if needed."""

    engine: Engine
    sources: Nodes  # as they were named, with any rock in slices and masks
    limit: float
    known_trail: _core.PredecessorMap | None = None

    def __getstate__(self) -> tuple[Engine, NDArray[np.int64], float]:
        return self.engine, self.engine.layers.cells_of(self.sources), self.limit

    def __setstate__(self, state: tuple[Engine, NDArray[np.int64], float]) -> None:
        self.engine, cells, self.limit = state
        self.sources = self.engine.nodes(cells, "source", rock="keep")

    @property
    def trail(self) -> _core.PredecessorMap:
        if self.known_trail is None:
            usable = self.sources[self.engine.layers.usable.open_at(self.sources)]
            self.known_trail = self.engine.flood(usable, self.limit, _threads.core_count()).trail
        assert self.known_trail
        return self.known_trail


@dataclass(frozen=True, eq=False)
class Field:
    """The distance from the nearest source to every cell: inf where unreached or rock.

    It speaks of the grid as it was when the field was made, whatever is edited later.
    """

    __module__ = "voxpath"

    distances: NDArray[np.float32]
    _routes: Routes = field(repr=False)

    def route_to(self, cell: Cells) -> Route | None:
        """Return the route from the nearest source to `cell`, or None if it was not reached."""
        engine = self._routes.engine
        end = engine.nodes(cell, "cell")
        if len(end) != 1:
            raise ValueError(f"route_to takes one cell, not {len(end)}")
        return engine.as_route(self._routes.trail.route_to(end, engine.report))

    def next_cells(self, cells: Cells) -> NDArray[np.int32]:
        """Return, for each cell, the next one on its way to the nearest source.

        A source stays where it is, and so does a cell that is rock or was not reached. With
        any-angle steps, the next cell is the next waypoint. One bare cell gives one bare cell.

        >>> from voxpath import Grid
        >>> Grid(np.ones((1, 4), bool)).field((0, 0)).next_cells([(0, 0), (0, 3)]).tolist()
        [[0, 0], [0, 2]]
        """
        engine = self._routes.engine
        chosen = selection.select(cells, engine.shape, "cell")
        listed = _blocks.core_cells(chosen.in_order())
        following = engine.checked_cells(self._routes.trail.cells_before(listed))
        return following[0] if selection.is_one_cell(cells, chosen) else following

    def nearest_sources(self) -> NDArray[np.int32]:
        """Return, for each cell, the index among the sources at which `route_to` begins, or -1.

        A mask's cells are numbered in `np.argwhere` order, and a slice's likewise, rock included.

        >>> from voxpath import Grid
        >>> Grid(np.ones((1, 4), bool)).field([(0, 3), (0, 0)]).nearest_sources().tolist()
        [[1, 1, 0, 0]]
        """
        engine = self._routes.engine
        _limits.check_size(engine.shape, 4)
        numbers = self._routes.trail.nearest_sources(self._routes.sources, engine.report)
        return numbers.reshape(engine.shape)
