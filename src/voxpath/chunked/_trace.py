"""A route out of a stored field, reading only the chunks that it crosses."""

import math
from array import array
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from voxpath.chunked._tiling import Tiling
from voxpath.formats.faults import DAMAGED, Fault, naming_file
from voxpath.formats.field_store import NEAR_ROCK, ROCK, FieldStore, is_reached
from voxpath.formats.volume import FilePath
from voxpath.grid import Route, boxes, selection
from voxpath.grid.boxes import Cell
from voxpath.grid.moves import DELTAS, STAY, Moves
from voxpath.grid.radius import too_near

_CHUNKS_KEPT = 64


def route(store: FilePath, goal: selection.Cells) -> Route | None:
    """Return the route from the nearest source in a finished field, or None if there is none.

    `goal` names cells as for `Grid.route`; the nearest wins.
    """
    stored = FieldStore(Path(store))
    with naming_file(str(store), DAMAGED):
        stored.check_finished()
        distances, parent_moves = stored.distances(), stored.parent_moves()
        tiling = Tiling(distances.shape, max(distances.chunks))
        moves = Moves.checked(None, True, stored.spacing(), tiling.axes)
        has_costs, near_rock = stored.record()["costs"], too_near(stored.radius)
    goals = selection.select(goal, tiling.shape, "goal")
    parent_moves_of = lru_cache(_CHUNKS_KEPT)(lambda at: np.asarray(parent_moves[tiling.box(at)]))
    nearest, end = math.inf, None
    with naming_file(str(store), DAMAGED):
        for chunk in sorted(tiling.chunks_touching(goals)):
            box, codes = tiling.box(chunk), parent_moves_of(chunk)
            inside = goals.within(box)
            listed, at_listed = inside.listed + boxes.corner(box), codes[tuple(inside.listed.T)]
            with naming_file(str(store)):  # these errors are the caller's, and no damage
                selection.refuse(listed, at_listed == ROCK, "goal", "is in rock")
                selection.refuse(listed, at_listed == NEAR_ROCK, "goal", near_rock)
            # The parent moves say what was reached, since the store may have another value for inf.
            found = np.where(inside.as_mask() & is_reached(codes), distances[box], np.inf)
            if found.min() < nearest:
                nearest = float(found.min())
                end = np.add(boxes.corner(box), np.unravel_index(found.argmin(), found.shape))
        if end is None:
            return None
        if stored.is_any_angle:
            cells = np.array(_waypoints_back(tiling, stored, tuple(end.tolist()))[::-1], np.int32)
        else:
            taken = np.array(_moves_back(tiling, parent_moves_of, end.tolist()), int)
            steps = DELTAS[taken[::-1], -tiling.axes :]
            cells = np.cumsum(np.vstack([end - steps.sum(axis=0), steps]), axis=0, dtype=np.int32)
    geometric = moves.geometric_length(cells)
    # Costs are not kept, so with them the stored distance is all there is.
    return Route(cells, nearest if has_costs else geometric, geometric)


def _waypoints_back(tiling: Tiling, store: FieldStore, cell: Cell) -> list[Cell]:
    parents = store.parents()
    parents_of = lru_cache(2)(lambda chunk: np.asarray(parents[tiling.box(chunk)]))
    waypoints: dict[Cell, None] = {}  # in order, and quick to search
    while cell not in waypoints:
        if not all(0 <= at < side for at, side in zip(cell, tiling.shape, strict=True)):
            raise Fault(DAMAGED)
        waypoints[cell] = None
        chunk, inside = zip(*(divmod(at, tiling.side) for at in cell), strict=True)
        cell = tuple(parents_of(chunk)[inside].tolist())
    if cell != next(reversed(waypoints)):  # only a source leads back, and then to itself
        raise Fault(DAMAGED)
    return list(waypoints)


def _moves_back(tiling: Tiling, parent_moves_of: Any, cell: list[int]) -> "array[int]":
    if tiling.axes == 2:  # its parent moves are those of a volume with one level
        one_level = lru_cache(1)(lambda chunk: parent_moves_of(chunk[1:])[np.newaxis])
        return _moves_back(Tiling((1, *tiling.shape), tiling.side), one_level, [0, *cell])
    (a, b, c), side, deltas, taken = cell, tiling.side, DELTAS.tolist(), array("B")
    landmark = None
    while True:
        parent_moves = parent_moves_of((a // side, b // side, c // side))
        move = int(parent_moves[a % side, b % side, c % side]) - 1
        if move == STAY:
            return taken
        if not 0 <= move < len(deltas) or (a, b, c) == landmark:
            raise Fault(DAMAGED)
        # A damaged store may lead in a circle. Brent's method finds that: move the landmark each
        # time that the count of steps doubles.
        if len(taken) & (len(taken) - 1) == 0:
            landmark = (a, b, c)
        taken.append(move)
        a, b, c = a - deltas[move][0], b - deltas[move][1], c - deltas[move][2]
