"""The grid and the questions that it answers. Input is checked here; `_kernels` does the work."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from voxpath import _cells, _threads
from voxpath._kernels import floods, lattice, router
from voxpath._kernels.terrain import Terrain
from voxpath._limits import free_memory
from voxpath._regions import Regions
from voxpath.moves import Cell, Moves, Spacing
from voxpath.results import Field, Route, Tortuosity


class Grid:
    """A 3D grid of open cells and rock, with its rules of movement.

    `passable` is a 3D bool array, True where open. A cell has 6 `neighbours` (faces), 18 (and
    edges) or 26 (and corners). A diagonal step needs its whole bounding box open, or with
    `cut_corners` only its two ends. A step's length is its Euclidean length under `spacing`,
    times the mean `cost` of its two cells.

    A grid keeps its own copy of the arrays, never changes, and may be shared by threads.

    >>> import numpy as np
    >>> passable = np.ones((1, 3, 3), bool)
    >>> passable[0, :2, 1] = False
    >>> Grid(passable).route((0, 0, 0), (0, 0, 2)).steps
    6
    >>> round(Grid(passable, neighbours=26, cut_corners=True).distance((0, 0, 0), (0, 0, 2)), 6)
    4.828427
    """

    __slots__ = ("__weakref__", "_idle_routers", "_terrain")

    def __init__(
        self,
        passable: ArrayLike,
        *,
        neighbours: int = 6,
        cut_corners: bool = False,
        spacing: Sequence[float] | NDArray[Any] = (1, 1, 1),
        cost: ArrayLike | None = None,
    ) -> None:
        cells = np.asarray(passable)
        if cells.ndim != 3 or cells.size == 0:
            raise ValueError(f"passable must be a 3D array with cells, not of shape {cells.shape}")
        if cells.dtype != bool:
            raise ValueError(
                f"passable must be a bool array, not {cells.dtype}, since 1 means rock to some "
                "and pore to others: pass `a == 0` or `a > 0`"
            )
        costs = None if cost is None else np.asarray(cost)
        if costs is not None and costs.shape != cells.shape:
            raise ValueError(f"cost has shape {costs.shape}, but passable has {cells.shape}")
        moves = Moves.checked(neighbours, cut_corners, spacing)
        self.__setstate__((Terrain.build(cells, moves, costs),))

    def __getstate__(self) -> tuple[Terrain]:
        return (replace(self._terrain),)  # a copy has none of the cached tables

    def __setstate__(self, state: tuple[Terrain]) -> None:
        (self._terrain,) = state
        self._idle_routers: list[router.Router] = []

    def __repr__(self) -> str:
        rules = f"neighbours={self.neighbours}, cut_corners={self.cut_corners}"
        return f"<Grid of shape {self.shape}, {rules}, spacing={self.spacing}>"

    @property
    def shape(self) -> Cell:
        return self._terrain.lattice.shape

    @property
    def passable(self) -> NDArray[np.bool_]:
        """A new copy of the open cells."""
        return lattice.unpack(self._terrain.lattice)

    @property
    def neighbours(self) -> int:
        return self._terrain.moves.neighbours

    @property
    def cut_corners(self) -> bool:
        return self._terrain.moves.cut_corners

    @property
    def spacing(self) -> Spacing:
        return self._terrain.moves.spacing

    def route(self, start: ArrayLike, goal: ArrayLike) -> Route | None:
        """Return a shortest route, or None if there is none.

        Each end is a cell, a sequence of cells or a bool mask; the nearest pair wins.
        Time grows with the cells that the search visits, not with the grid.
        """
        starts, goals = self._numbers(start, "start"), self._numbers(goal, "goal")
        with self._router() as searcher:
            return searcher.route(starts, goals)

    def distance(self, start: ArrayLike, goal: ArrayLike) -> float:
        """Return the length of `route(start, goal)`, or inf if there is none."""
        starts, goals = self._numbers(start, "start"), self._numbers(goal, "goal")
        length = np.empty(1)
        with self._router() as searcher:
            searcher.measure(starts[None], goals[None], length)
        return float(length[0])

    def distances(
        self, starts: ArrayLike, goals: ArrayLike, threads: int | None = None
    ) -> NDArray[np.float64]:
        """Return the distance from each start to the goal in the same place in `goals`.

        It uses `threads` threads; by default one a core, as far as memory allows.
        """
        firsts = lattice.listed_numbers(self._terrain.lattice, starts, "start")[:, None]
        lasts = lattice.listed_numbers(self._terrain.lattice, goals, "goal")[:, None]
        if len(firsts) != len(lasts):
            raise ValueError(f"there are {len(firsts)} starts but {len(lasts)} goals")
        if threads is None:
            each = self._terrain.search_bytes(for_field=False)
            room = len(self._idle_routers) + int(free_memory() / each)
            threads = max(min(_threads.core_count(), room), 1)
        elif not isinstance(threads, int | np.integer) or threads < 1:
            raise ValueError(f"threads must be a whole number, 1 or more, not {threads!r}")
        lengths = np.empty(len(firsts))

        def measure(part: slice) -> None:
            with self._router() as searcher:
                searcher.measure(firsts[part], lasts[part], lengths[part])

        _threads.spread(measure, len(lengths), int(threads))
        return lengths

    def field(self, sources: ArrayLike, limit: float | None = None) -> Field:
        """Return the distance from the nearest source to every cell, up to `limit` inclusive.

        >>> Grid(np.ones((1, 1, 5), bool)).field([(0, 0, 0), (0, 0, 4)]).distances.tolist()
        [[[0.0, 1.0, 2.0, 1.0, 0.0]]]
        """
        numbers, farthest = self._numbers(sources, "source"), _cells.checked_limit(limit)
        distances, flood = floods.field(self._terrain, numbers, farthest)
        return Field(distances, floods.Trail(flood))

    def tortuosity(self, axis: int) -> Tortuosity:
        """Return the geodesic tortuosity from the first face along `axis` to the last."""
        terrain, axis = self._terrain, _cells.checked_axis(axis, self.shape)
        span = self.shape[axis] - 1
        inlets = self._numbers(Regions.face(axis, 0), "source")
        # Measured in steps along the axis, a straight run adds up with no rounding.
        distances = floods.precise_field(terrain, inlets, self.spacing[axis])[0]
        far_face = distances[(slice(None),) * axis + (slice(span, None),)].astype(float)
        del distances
        porosity = terrain.open_cells / math.prod(self.shape)
        reached = np.isfinite(far_face)
        if not reached.any():
            return Tortuosity(math.inf, math.inf, porosity, 0.0)
        outlets = lattice.open_numbers(terrain.lattice, reached, np.eye(3, dtype=int)[axis] * span)
        through = floods.reach(terrain, outlets).reached / terrain.open_cells
        lengths = far_face[reached]
        return Tortuosity(
            float(lengths.mean() / span), float(lengths.min() / span), porosity, through
        )

    def _numbers(self, spec: object, role: str) -> NDArray[np.uint32]:
        return lattice.checked_numbers(self._terrain.lattice, spec, role)

    def _listed(self, spec: ArrayLike, role: str) -> NDArray[np.int64]:
        return lattice.cells_of(self._terrain.lattice, self._numbers(spec, role))

    def _count_reachable(self, start: ArrayLike) -> int:
        return floods.reach(self._terrain, self._numbers(start, "start")).reached

    @contextmanager
    def _router(self) -> Iterator[router.Router]:
        """Lend a router to one thread. One that is interrupted midway is not taken back."""
        try:
            searcher = self._idle_routers.pop()
        except IndexError:
            searcher = router.Router(self._terrain)
        yield searcher
        self._idle_routers.append(searcher)
