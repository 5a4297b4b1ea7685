"""Which cells are joined to which, whatever the distance. This explains a route that fails."""

import numpy as np
from numpy.typing import NDArray

from voxpath.grid import snapping
from voxpath.grid._editing import Editor
from voxpath.grid._grid import Grid
from voxpath.grid.boxes import Cell
from voxpath.grid.selection import Cells


def between(grid: Grid, start: Cells, goal: Cells) -> Grid:
    """Return the grid as a route between these ends finds it, to ask of but never to edit."""
    engine = grid._engine
    if (opened := engine.between(start, goal)) is engine:
        return grid
    view = object.__new__(Grid)
    view._editor, view._sample = Editor(opened), grid._sample
    return view


def usable_cells(grid: Grid) -> NDArray[np.bool_]:
    engine = grid._engine
    return engine.layers.usable_cells()


def nearest_usable(grid: Grid, point: NDArray[np.float64], snap: float) -> Cell | None:
    return snapping.nearest_in(grid._engine, point, snap)


def fault_at(grid: Grid, cell: Cell) -> str:
    """Say why a cell is not usable."""
    engine = grid._engine
    return engine.layers.fault_at(cell)


def usable_among(grid: Grid, cells: Cells, role: str) -> NDArray[np.int64]:
    """Return the usable cells that a caller names, a row for each."""
    engine = grid._engine
    return engine.layers.cells_of(engine.nodes(cells, role))


def count_reachable(grid: Grid, start: Cells, goal: Cells) -> int:
    """The goal matters only where it is a whole face, which is then no wall."""
    engine = grid._engine.between(start, goal)
    return engine.count_joined(engine.nodes(start, "start"))


def would_join_by_cutting_corners(grid: Grid, start: Cells, goal: Cells) -> bool:
    """For ends that have no route, tell whether only the rule for corners keeps them apart."""
    engine = grid._engine
    if not engine.moves.has_diagonals or grid.cut_corners or grid.radius or grid.size:
        return False
    starts, goals = engine.nodes(start, "start"), engine.nodes(goal, "goal", rock="keep")
    return engine.joins(starts, goals[engine.layers.usable.open_at(goals)], cutting_corners=True)
