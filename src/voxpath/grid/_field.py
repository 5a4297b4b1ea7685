"""A field: distances to every cell, and the way back from each."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from voxpath import _core
from voxpath.grid._engine import Engine, Nodes
from voxpath.grid._results import Route
from voxpath.grid.selection import Cells


@dataclass
class Routes:
    """The routes of one field. A pickle holds only the question, and asks it again if needed."""

    engine: Engine
    sources: Nodes
    limit: float
    known_trail: _core.Trail | None = None

    def __getstate__(self) -> tuple[Engine, NDArray[np.int64], float]:
        return self.engine, self.engine.cells_of(self.sources), self.limit

    def __setstate__(self, state: tuple[Engine, NDArray[np.int64], float]) -> None:
        self.engine, cells, self.limit = state
        self.sources = self.engine.nodes(cells, "source")

    @property
    def trail(self) -> _core.Trail:
        if self.known_trail is None:
            self.known_trail = self.engine.flood(self.sources, self.limit).trail
        return self.known_trail


@dataclass(frozen=True, eq=False)
class Field:
    """The distance from the nearest source to every cell: inf where unreached or rock."""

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
