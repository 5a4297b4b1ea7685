"""A route out of a stored field, reading only the chunks that it crosses."""

import math
from array import array
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from voxpath.chunked._tiling import Tiling
from voxpath.formats.faults import DAMAGED, Fault, naming_file
from voxpath.formats.field_store import LINK, NEAR_ROCK, ROCK, FieldStore, is_reached
from voxpath.formats.volume import FilePath
from voxpath.grid import Route, boxes, selection
from voxpath.grid.boxes import Cell
from voxpath.grid.legs import leg_records
from voxpath.grid.moves import DELTAS, STAY
from voxpath.grid.radius import unusable_for

_CHUNKS_KEPT = 64


def route(store: FilePath, goal: selection.Cells) -> Route | None:
    """Return the route from the nearest source in a finished field, or None if there is none.

    `goal` names cells as for `Grid.route`; the nearest wins. In a field towards its sources, the
    route runs from there to the source.
    """
    stored = FieldStore.at(Path(store))
    with naming_file(str(store), DAMAGED):
        stored.check_finished()
        distances, parent_moves = stored.distances(), stored.parent_moves()
        tiling = Tiling(distances.shape, max(distances.chunks), stored.wrap)
        record, near_rock = stored.record(), unusable_for(stored.radius)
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
        if stored.has_parents:
            offsets = np.array(_offsets_back(tiling, stored, tuple(end.tolist()))[::-1], int)
        else:
            taken = np.array(_moves_back(tiling, parent_moves_of, end.tolist()), int)
            offsets = DELTAS[taken[::-1], -tiling.axes :]
        offsets = offsets.reshape(-1, tiling.axes)
        cells = np.vstack([end - offsets.sum(axis=0), offsets]).cumsum(axis=0) % tiling.shape
        lengths, legs = _lengths(stored, cells, offsets)
        # Costs are not kept, so with them the stored distances are all there is.
        first = float(np.asarray(distances[tuple(cells[0].tolist())]))
    geometric = math.fsum(lengths)
    if record.get("towards"):
        cells = cells[::-1]
        legs = None if legs is None else leg_records(-offsets, lengths, legs["is_link"])[::-1]
    length = nearest - first if record["costs"] else geometric
    return Route(cells.astype(np.int32), length, geometric, legs)


def _lengths(
    store: FieldStore, cells: NDArray[Any], offsets: NDArray[Any]
) -> tuple[NDArray[np.float64], NDArray[Any] | None]:
    """Return each step's length without costs, and the route's `legs` if it needs any."""
    record, lengths = store.record(), store.moves().metric.lengths(offsets)
    if not (record.get("long_steps") or store.wrap):
        return lengths, None
    is_link = np.asarray(store.parent_moves().vindex[tuple(cells.T)])[1:] == LINK
    sign = -1 if record.get("towards") else 1
    if leaps := {tuple(offset): length for offset, length in record.get("leaps", ())}:
        lengths[~is_link] = [leaps[tuple(offset)] for offset in (sign * offsets[~is_link]).tolist()]
    if is_link.any():
        rises = np.diff(np.asarray(store.distances().vindex[tuple(cells.T)], float))
        lengths[is_link] = rises[is_link]
    return lengths, leg_records(offsets, lengths, is_link)


def _wrapped(cell: Cell, tiling: Tiling) -> Cell:
    shape, wrap = tiling.shape, tiling.wrap
    return tuple(at % shape[axis] if axis in wrap else at for axis, at in enumerate(cell))


def _offsets_back(tiling: Tiling, store: FieldStore, cell: Cell) -> list[list[int]]:
    """A parent across joined faces lies outside the grid, as if that went on."""
    parents = store.parents()
    parents_of = lru_cache(2)(lambda chunk: np.asarray(parents[tiling.box(chunk)]))
    offsets: dict[Cell, list[int]] = {}  # by the cell that each leads to
    while True:
        is_inside = all(0 <= at < side for at, side in zip(cell, tiling.shape, strict=True))
        if cell in offsets or not is_inside:
            raise Fault(DAMAGED)
        chunk, inside = zip(*(divmod(at, tiling.side) for at in cell), strict=True)
        if (parent := tuple(parents_of(chunk)[inside].tolist())) == cell:
            return list(offsets.values())
        offsets[cell] = np.subtract(cell, parent).tolist()
        cell = _wrapped(parent, tiling)


def _moves_back(tiling: Tiling, parent_moves_of: Any, cell: list[int]) -> "array[int]":
    if tiling.axes == 2:  # its parent moves are those of a volume with one level
        one_level = lru_cache(1)(lambda chunk: parent_moves_of(chunk[1:])[np.newaxis])
        lifted = Tiling((1, *tiling.shape), tiling.side, tuple(at + 1 for at in tiling.wrap))
        return _moves_back(lifted, one_level, [0, *cell])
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
        if tiling.wrap:
            a, b, c = _wrapped((a, b, c), tiling)
