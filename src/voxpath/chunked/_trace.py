"""A route out of a stored field, reading only the chunks that it crosses."""

import math
from array import array
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from voxpath import _cells, _regions
from voxpath.chunked._tiling import Chunk, Tiling
from voxpath.formats.faults import DAMAGED, Fault, blaming
from voxpath.formats.field_store import ROCK, FieldStore
from voxpath.formats.volume import FilePath
from voxpath.moves import DELTAS, STAY, Moves
from voxpath.results import Route

_CHUNKS_KEPT = 64


def route(store: FilePath, goal: Any) -> Route | None:
    """Return the route from the nearest source in a finished field, or None if there is none.

    `goal` is a cell or a sequence of cells, as for `field`; the nearest wins.
    """
    stored = FieldStore(Path(store))
    with blaming(str(store)):
        stored.check_finished()
        distances, marks = stored.distances(), stored.marks()
        levels, height, width = distances.shape
        tiling = Tiling((levels, height, width), max(distances.chunks))

    @lru_cache(_CHUNKS_KEPT)
    def marks_of(chunk: Chunk) -> Any:
        with blaming(str(store)):
            return marks[tiling.box(chunk)]

    goals = _regions.checked(goal, tiling.shape, "goal")
    nearest, end = math.inf, None
    for chunk in sorted(tiling.chunks_touching(goals)):
        box = tiling.box(chunk)
        listed = goals.touching(box).cells
        in_rock = marks_of(chunk)[tuple((listed - _cells.corner(box)).T)] == ROCK
        _cells.refuse(listed, in_rock, f"{store}: goal", "is in rock")
        with blaming(str(store)):
            found = np.where(goals.mask(box), distances[box], np.inf)
        if found.min() < nearest:
            nearest = float(found.min())
            end = _cells.corner(box) + np.unravel_index(found.argmin(), found.shape)
    if end is None:
        return None

    with blaming(str(store)):
        taken = np.array(_moves_back(tiling.side, marks_of, end.tolist()))[::-1]
    steps = DELTAS[taken]
    cells = np.cumsum(np.vstack([end - steps.sum(axis=0), steps]), axis=0, dtype=np.int32)
    if stored.mark()["costs"]:  # they are not kept, so the stored distance is all there is
        return Route(cells, nearest)
    return Route(cells, math.fsum(Moves(26, True, stored.spacing()).lengths[taken]))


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
