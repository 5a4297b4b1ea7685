"""The grid and the questions that it answers. Input is checked here, and the engine searches."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from voxpath._messages import brief, counted, option
from voxpath.grid import _pickling, _threads, checks, faces, snapping
from voxpath.grid._editing import Editor, one_each
from voxpath.grid._engine import Engine
from voxpath.grid._field import Field, Predecessors
from voxpath.grid._results import Route, Tortuosity
from voxpath.grid._sample import Sample
from voxpath.grid.boxes import Cell, Shape
from voxpath.grid.metric import Shear, Spacing
from voxpath.grid.moves import (
    CostRule,
    Moves,
    Neighbours,
    check_one_rule,
    checked_flag,
    moves_option,
)
from voxpath.grid.radius import checked_radius
from voxpath.grid.selection import Cells, Selection, is_one_cell, select
from voxpath.grid.walking import Walk


class Grid:
    """A 3D or 2D grid of open cells and rock, with its rules of movement.

    `passable` is a bool array, True where open. A cell has 6 `neighbours` (faces, the default), 18
    (and edges) or 26 (and corners); in 2D, 4 or 8. `neighbors` is the same option. A diagonal step
    needs its whole bounding box open, or with `cut_corners` only its two ends. A step's length is
    its Euclidean length under `spacing`, times the mean `cost` of its two cells. A cell that is
    masked, or whose cost is inf, is rock, so `cost` alone will do. Where the axes are not at right
    angles, `shear` gives the cosines of the angles between axes 0 and 1, 0 and 2, and 1 and 2.

    A ball of `radius`, swept along any route, may touch rock or the grid's edge but never overlaps
    them, so it cuts no corners. A face that is named whole as an end is no wall for that call.

    With `neighbours="any"`, a step joins any two cells that see each other, and a route lists only
    its waypoints. It is then near the shortest, and never longer than with 26 neighbours.

    `moves` takes the place of `neighbours`: a `Walk`, or leaps, as offsets or a dictionary of
    offset to length. `links` are one-way rows of (cell, cell, length), and `wrap` the axes whose
    two faces are joined. `size` makes the agent a box of that many cells, whose cell is its lowest
    corner. With `cost_rule="enter"`, a step pays only the cost of the cell that it enters.

    A grid keeps its own copy of the arrays, and changes only through `edit`. Threads may share it.

    >>> import numpy as np
    >>> passable = np.ones((1, 3, 3), bool)
    >>> passable[0, :2, 1] = False
    >>> Grid(passable).route((0, 0, 0), (0, 0, 2)).steps
    6
    >>> round(Grid(passable, neighbours=26, cut_corners=True).distance((0, 0, 0), (0, 0, 2)), 6)
    4.828427
    """

    __module__ = "voxpath"  # so that pickles hold the public name
    __slots__ = ("__weakref__", "_editor", "_sample")

    def __init__(
        self,
        passable: ArrayLike | None = None,
        *,
        neighbours: Neighbours | None = None,
        cut_corners: bool = False,
        spacing: float | Sequence[float] | NDArray[Any] = 1,
        cost: ArrayLike | None = None,
        radius: float = 0,
        shear: Sequence[float] | float | None = None,
        moves: Walk | Mapping[Cell, float] | ArrayLike | None = None,
        links: Iterable[tuple[ArrayLike, ArrayLike, float]] | None = (),
        wrap: int | Sequence[int] = (),
        size: int | Sequence[int] | None = None,
        cost_rule: CostRule = "cross",
        neighbors: Neighbours | None = None,
    ) -> None:
        if neighbours is not None and neighbors is not None:
            raise ValueError("neighbours and neighbors are one option; give only one of them")
        cells, costs = checks.checked_arrays(passable, cost)
        rule = neighbors if neighbours is None else neighbours
        check_one_rule(rule, moves)
        rules = Moves.checked(rule, cut_corners, spacing, cells.ndim, shear)
        rules = rules.extended(
            cells.shape, checked_radius(radius), moves, links, wrap, size, cost_rule
        )
        self._editor = Editor(Engine(cells, rules, costs, float(radius)))
        self._sample = Sample.of((passable, cost), rule is not None)

    @property
    def _engine(self) -> Engine:
        """The grid as it is now. Ask once in a call, or an edit could come in between.

        Keep it in a name while using its parts: once it is dropped, an edit may change them.
        """
        return self._editor.lend()

    def __getstate__(self) -> dict[str, Any]:
        return _pickling.state_of(self._engine, self._sample)

    def __setstate__(self, state: Any) -> None:
        Grid.__init__(self, **_pickling.arguments_in(state))
        self._sample = _pickling.sample_in(state, self.shape)

    def __repr__(self) -> str:
        rules = f"neighbours={self.neighbours!r}, cut_corners={self.cut_corners}"
        rest = f", shear={self.shear}" * bool(self.shear)
        for name in ("radius", "moves", "wrap", "size"):
            rest += f", {name}={brief(value)}" if (value := getattr(self, name)) else ""
        rest += f", {counted(len(links), 'link')}" if (links := self._editor.moves.links) else ""
        rest += ", cost_rule='enter'" * (self.cost_rule == "enter")
        return f"<Grid of shape {self.shape}, {rules}, spacing={self.spacing}{rest}>"

    @property
    def shape(self) -> Shape:
        return self._editor.shape

    @property
    def passable(self) -> NDArray[np.bool_]:
        """A new copy of the open cells. To change the grid, use `edit`."""
        engine = self._engine
        return engine.layers.open_cells()

    @property
    def cost(self) -> NDArray[np.floating] | None:
        """A new copy of the costs, if there are any. Those of rock mean nothing."""
        return self._engine.cost()

    @property
    def has_costs(self) -> bool:
        return self._engine.has_costs

    @property
    def neighbours(self) -> Neighbours | None:
        """It is None if the grid has `moves`."""
        moves = self._editor.moves
        return None if moves.moves else moves.neighbours

    @property
    def moves(self) -> Walk | dict[Cell, float] | None:
        moves = self._editor.moves.moves
        return dict(moves) if isinstance(moves, tuple) else moves

    @property
    def links(self) -> tuple[tuple[Cell, Cell, float], ...]:
        return tuple(self._editor.moves.links or ())

    @property
    def wrap(self) -> tuple[int, ...]:
        return self._editor.moves.wrap

    @property
    def size(self) -> Shape | None:
        return self._editor.moves.size

    @property
    def cost_rule(self) -> CostRule:
        return self._editor.moves.cost_rule

    @property
    def cut_corners(self) -> bool:
        return self._editor.moves.cut_corners

    @property
    def spacing(self) -> Spacing:
        return self._editor.moves.spacing

    @property
    def shear(self) -> Shear:
        return self._editor.moves.shear

    @property
    def radius(self) -> float:
        return self._editor.radius

    def edit(
        self, cells: Cells, *, passable: ArrayLike | None = None, cost: ArrayLike | None = None
    ) -> None:
        """Open or close cells, or change their cost. Each is one value, or one for each cell.

        The grid then answers as a new one would, made from arrays with the same change. A search
        on another thread sees all of an edit or none of it, and earlier results never change.

        >>> import numpy as np
        >>> grid = Grid(np.ones((5, 1, 1), bool))
        >>> grid.edit((2, 0, 0), passable=False)
        >>> grid.distance((0, 0, 0), (4, 0, 0))
        inf
        """
        self._editor.edit(cells, passable, cost)

    def route(
        self, start: Cells, goal: Cells, *, limit: float | None = None, closest: bool = False
    ) -> Route | None:
        """Return a shortest route, or None if there is none within `limit`.

        Each end is a cell, a slice such as `np.s_[0, :, :]`, a sequence of those or a bool mask;
        the nearest pair wins. Time grows with the cells that the search visits, not with the grid.

        With `closest`, a search that fails gives the route to the cell in reach that is nearest to
        a goal in a straight line. The goal may then be rock.

        >>> import numpy as np
        >>> Grid(np.array([[1, 1, 1, 0, 1]], bool)).route((0, 0), (0, 4), closest=True).steps
        2
        """
        engine = self._engine.between(start, goal)
        closest = closest is not False and checked_flag(closest, "closest")
        starts = engine.nodes(start, "start")
        goals = engine.nodes(goal, "goal", rock="keep" if closest else "skip")
        return engine.route(starts, goals, checks.checked_limit(limit), closest)

    def distance(self, start: Cells, goal: Cells, *, limit: float | None = None) -> float:
        """Return the length of `route(start, goal)`, or inf if there is none within `limit`."""
        engine, length = self._engine.between(start, goal), np.empty(1)
        starts, goals = engine.nodes(start, "start"), engine.nodes(goal, "goal")
        engine.measure(starts, goals, checks.checked_limit(limit), length)
        return float(length[0])

    def distances(
        self,
        starts: Cells,
        goals: Cells,
        threads: int | None = None,
        *,
        limit: float | None = None,
    ) -> NDArray[np.float64]:
        """Return the distance from each start to the goal in the same place in `goals`.

        It uses `threads` threads; by default one a core, as far as memory allows.
        """
        engine, farthest = self._engine.between(starts, goals), checks.checked_limit(limit)
        # Leaving rock out would shift the pairs.
        firsts = engine.nodes(starts, "start", rock="refuse")
        lasts = engine.nodes(goals, "goal", rock="refuse")
        if len(firsts) != len(lasts):
            raise ValueError(f"there are {len(firsts)} starts but {len(lasts)} goals")
        most, lengths = _threads.checked(threads), np.empty(len(firsts))

        def count_threads() -> int:
            return most if threads else max(min(most, engine.routers_that_fit()), 1)

        def measure(part: slice) -> None:
            engine.measure(firsts[part], lasts[part], farthest, lengths[part])

        _threads.spread(measure, len(lengths), count_threads)
        return lengths

    def field(
        self,
        sources: Cells,
        limit: float | None = None,
        *,
        threads: int | None = None,
        initial: ArrayLike | None = None,
        towards: bool = False,
    ) -> Field:
        """Return the distance from the nearest source to every cell, up to `limit` inclusive.

        It uses up to `threads` threads, by default one a core. Their number changes no result.

        `initial` has a value for each source or cell, at which its distance begins. With `towards`,
        distances are to the sources and not from them, which matters where steps are one-way.

        >>> import numpy as np
        >>> Grid(np.ones((1, 1, 5), bool)).field([(0, 0, 0), (0, 0, 4)]).distances.tolist()
        [[[0.0, 1.0, 2.0, 1.0, 0.0]]]
        """
        engine = self._engine
        chosen = select(sources, engine.shape, "source")
        farthest = checks.checked_limit(limit, may_be_negative=initial is not None)
        engine = engine.between(chosen, chosen)
        engine.nodes(Selection(engine.shape, chosen.listed), "source")  # refuses any that is rock
        named = engine.nodes(chosen, "source", rock="keep")
        if initial is not None:
            if np.shape(initial) == engine.shape:  # a value for every cell
                initial = np.asanyarray(initial)[tuple(engine.layers.cells_of(named).T)]
            initial = one_each(initial, "initial", engine, chosen, len(named), if_masked=np.nan)
            initial = checks.checked_initial(initial, engine.layers.usable.open_at(named))
        ways = Predecessors(engine, named, farthest, initial, checked_flag(towards, "towards"))
        return Field(ways.search(_threads.checked(threads)), ways)

    def tortuosity(self, axis: int, *, threads: int | None = None) -> Tortuosity:
        """Return the geodesic tortuosity from the first face along `axis` to the last.

        Its routes run at any angle, unless the grid was given `neighbours`.
        """
        axis, count = checks.checked_axis(axis, self.shape), _threads.checked(threads)
        return self._sample.tortuosity(self._engine, axis, count)

    def sees(self, a: Cells, b: Cells) -> bool | NDArray[np.bool_]:
        """Tell whether the segment between two cells' centres keeps clear of rock.

        It may touch rock at an edge or a corner only with `cut_corners`. A cell of rock sees
        nothing. With a `radius`, it tells whether a route may go straight from one to the other.

        Two lists of cells give an array, pair by pair, and so do one cell and a list.

        >>> import numpy as np
        >>> Grid(np.array([[[1, 1, 0, 1]]], bool)).sees((0, 0, 0), [(0, 0, 1), (0, 0, 3)]).tolist()
        [True, False]
        """
        chosen = select(a, self.shape, "a"), select(b, self.shape, "b")
        firsts, lasts = (cells.in_order() for cells in chosen)
        if len(firsts) != len(lasts) and 1 not in (len(firsts), len(lasts)):
            raise ValueError(f"a has {len(firsts)} cells, but b has {len(lasts)}")
        answers = self._engine.sees(*np.broadcast_arrays(firsts, lasts))
        is_one_pair = is_one_cell(a, chosen[0]) and is_one_cell(b, chosen[1])
        return bool(answers[0]) if is_one_pair else answers

    def clearance(self) -> NDArray[np.float32]:
        """Return the distance from each cell's centre to the nearest surface of rock; 0 in rock.

        The grid's edge counts as rock, except along an axis that is one cell long.

        >>> import numpy as np
        >>> Grid(np.ones((3, 9), bool)).clearance()[:, 4].tolist()
        [0.5, 1.5, 0.5]
        """
        engine = self._engine
        return engine.layers.clearance()

    def nearest_open(self, point: ArrayLike) -> Cell | None:
        """Return the usable cell nearest to a point, under `spacing`, or None if there is none.

        The point is in index units. It may have fractions, and may lie outside the grid. The way
        from an open cell never passes through rock; from elsewhere it begins at the nearest one.
        """
        return snapping.nearest_in(self._engine, point)

    def bottleneck(self, start: Cells, goal: Cells) -> float:
        """Return the largest `radius` that has a route, or 0. The grid's own radius is ignored."""
        ends = select(start, self.shape, "start"), select(goal, self.shape, "goal")
        engine = self._engine
        if engine.moves.moves or engine.moves.size:
            other = moves_option(engine.moves.moves) if engine.moves.moves else option("size")
            raise ValueError(f"a bottleneck is a radius, which a grid with {other} cannot have")
        # A ball cuts no corners, so it goes wherever steps through faces do.
        moves = replace(engine.moves, neighbours=2 * len(self.shape), cut_corners=False)
        plain = Engine(engine.layers.open_cells(), moves, None)
        starts, goals = plain.nodes(ends[0], "start"), plain.nodes(ends[1], "goal")
        return plain.bottleneck(starts, goals, faces.named_whole(*ends))


def with_rule_by_default(grid: Grid) -> Grid:
    """Mark a new grid's neighbours as its file's default, which tortuosity does not follow."""
    grid._sample = replace(grid._sample, is_rule_named=False)
    return grid
