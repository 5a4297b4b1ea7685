"""A route out of a stored field, reading only the chunks that it crosses."""

import math
from array import array
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from voxpath.chunked._tiling import Chunk, Tiling
from voxpath.formats.faults import DAMAGED, Fault, naming_file
from voxpath.formats.field_store import ROCK, FieldStore
from voxpath.formats.volume import FilePath
from voxpath.grid import Route, boxes, selection
from voxpath.grid.moves import DELTAS, STAY, Moves

_CHUNKS_KEPT = 64


def route(store: FilePath, goal: selection.Cells) -> Route | None:
    """Return the route from the nearest source in a finished field, or None if there is none.

    `goal` names cells as for `Grid.route`; the nearest wins.
    """
    stored = FieldStore(Path(store))
    with naming_file(str(store), DAMAGED):
        stored.check_finished()
        distances, marks = stored.distances(), stored.marks()
        levels, height, width = distances.shape
        tiling = Tiling((levels, height, width), max(distances.chunks))
        moves, has_costs = Moves.checked(26, True, stored.spacing()), stored.mark()["costs"]

    @lru_cache(_CHUNKS_KEPT)
    def marks_of(chunk: Chunk) -> Any:
        with naming_file(str(store), DAMAGED):
            return marks[tiling.box(chunk)]

    goals = selection.select(goal, tiling.shape, "goal")
    nearest, end = math.inf, None
    for chunk in sorted(tiling.chunks_touching(goals)):
        box = tiling.box(chunk)
        inside = goals.within(box)
        in_rock = marks_of(chunk)[tuple(inside.listed.T)] == ROCK
        selection.refuse(inside.listed + boxes.corner(box), in_rock, f"{store}: goal", "is in rock")
        with naming_file(str(store), DAMAGED):
            # The marks say what was reached, since the store may have another value for inf.
            is_reached = (marks_of(chunk) != 0) & (marks_of(chunk) != ROCK)
            found = np.where(inside.as_mask() & is_reached, distances[box], np.inf)
        if found.min() < nearest:
            nearest = float(found.min())
            end = np.add(boxes.corner(box), np.unravel_index(found.argmin(), found.shape))
    if end is None:
        return None

    with naming_file(str(store), DAMAGED):
        if stored.is_any_angle:
            cells = np.array(_waypoints_back(tiling, stored, tuple(end.tolist()))[::-1], np.int32)
        else:
            steps = DELTAS[np.array(_moves_back(tiling.side, marks_of, end.tolist()), int)[::-1]]
            cells = np.cumsum(np.vstack([end - steps.sum(axis=0), steps]), axis=0, dtype=np.int32)
    geometric = moves.geometric_length(cells)
    # Costs are not kept, so with them the stored distance is all there is.
    return Route(cells, nearest if has_costs else geometric, geometric)


def _waypoints_back(
    tiling: Tiling, store: FieldStore, cell: tuple[int, ...]
) -> list[tuple[int, ...]]:
    anchors = store.anchors()
    anchors_of = lru_cache(2)(lambda chunk: np.asarray(anchors[tiling.box(chunk)]))
    waypoints: dict[tuple[int, ...], None] = {}  # in order, and quick to search
    while cell not in waypoints:
        if not all(0 <= at < side for at, side in zip(cell, tiling.shape, strict=True)):
            raise Fault(DAMAGED)
        waypoints[cell] = None
        chunk, inside = zip(*(divmod(at, tiling.side) for at in cell), strict=True)
        cell = tuple(anchors_of(chunk)[inside].tolist())
    if cell != next(reversed(waypoints)):  # only a source leads back, and then to itself
        raise Fault(DAMAGED)
    return list(waypoints)


def _moves_back(side: int, marks_of: Any, cell: list[int]) -> "array[int]":
    (a, b, c), deltas, taken = cell, DELTAS.tolist(), array("B")
    landmark = None
    while (
        move := int(marks_of((a // side, b // side, c // side))[a % side, b % side, c % side]) - 1
    ) != STAY:
        if not 0 <= move < len(deltas) or (a, b, c) == landmark:
            raise Fault(DAMAGED)
        if len(taken) & (len(taken) - 1) == 0:  # a damaged store must not lead round for ever
            landmark = (a, b, c)
        taken.append(move)
        a, b, c = a - deltas[move][0], b - deltas[move][1], c - deltas[move][2]
    return taken
