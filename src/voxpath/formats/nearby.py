"""The usable cell nearest to a point, in a volume that is too large to read whole."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from voxpath._limits import check_size
from voxpath.formats.costs import cost_volume
from voxpath.formats.ends import Ground
from voxpath.formats.faults import DAMAGED, naming_file
from voxpath.formats.field_store import ROCK, FieldStore, is_reached, is_usable_mark
from voxpath.formats.openness import Open, open_rule
from voxpath.formats.volume import Box, Cell, FilePath, Volume
from voxpath.grid import Grid, boxes
from voxpath.grid.radius import checked_radius, margins, usable
from voxpath.grid.selection import Selection

ReadMask: TypeAlias = Callable[[Box], NDArray[np.bool_]]

_CELLS_LOOKED_AROUND = 32  # at least, so that an error can name an open cell
_BYTES_A_CELL = 16  # for the widest values, distances and masks


def in_volume(
    volume: Volume, open: Open, cost: FilePath | None, reach: float, radius: float = 0
) -> Ground:
    """Return a search that is sure to find a usable cell within `reach`."""
    rule, costs = open_rule(volume, open), cost_volume(cost, volume) if cost else None
    sides, radius = volume.frame.sides, checked_radius(radius)

    def read_open(box: Box) -> NDArray[np.bool_]:
        is_open = rule(volume.values[box]) if rule else volume.values[box]
        return is_open & (costs.values[box] != np.inf) if costs else is_open

    def read_usable(box: Box) -> NDArray[np.bool_]:
        """Rock outside the box may be near enough to close cells inside it."""
        wider = boxes.widened(box, margins(sides, radius), volume.shape)
        check_size(boxes.extent(wider), _BYTES_A_CELL)
        is_usable = usable(read_open(wider), sides, radius)
        return is_usable[boxes.counted_from(boxes.corner(wider), box)]

    nearest = partial(_nearest, read_usable if radius else read_open, volume, reach)
    return Ground(nearest, partial(_is_closed, read_open), radius)


def in_stored_field(store: FieldStore, volume: Volume, reach: float) -> Ground:
    """Like `in_volume`, for the grid that a stored field was made from."""

    def read_open(box: Box) -> NDArray[np.bool_]:
        return np.asarray(_marks(store, volume, box) != ROCK)

    def read_usable(box: Box) -> NDArray[np.bool_]:
        return is_usable_mark(_marks(store, volume, box))

    nearest = partial(_nearest, read_usable, volume, reach)
    return Ground(nearest, partial(_is_closed, read_open), store.radius)


def closest_in_stored_field(
    store: FieldStore, volume: Volume, goal: Selection, limit: float
) -> Cell | None:
    """Return the cell nearest to a goal, of those that a field reaches within the limit."""
    goals, sides = goal.in_order(), volume.frame.sides
    for box, covered in _boxes_around(goals.min(axis=0), goals.max(axis=0), volume):
        distances, marks = volume.values[box], _marks(store, volume, box)
        # With a fill value, only the marks tell which cells were reached.
        in_reach = is_reached(marks) & (distances < np.inf) & (distances <= np.float64(limit))
        if not in_reach.any():
            continue
        # Were the goals rock, clearance would be the distance to the nearest of them.
        gaps = Grid(~goal.within(box).as_mask(), spacing=sides).clearance()
        if (least := gaps[in_reach].min()) <= covered:
            closest = np.argwhere(in_reach & (gaps == least))
            first_reached = closest[distances[tuple(closest.T)].argmin()]
            return tuple((first_reached + boxes.corner(box)).tolist())
    return None


def _marks(store: FieldStore, volume: Volume, box: Box) -> NDArray[np.uint8]:
    with naming_file(volume.source, DAMAGED):
        return np.asarray(store.marks()[box])


def _is_closed(read_open: ReadMask, cell: Cell) -> bool:
    return not read_open(boxes.spanning(cell, cell)).any()


def _nearest(
    read_usable: ReadMask, volume: Volume, reach: float, point: NDArray[np.float64]
) -> Cell | None:
    sides = volume.frame.sides
    for box, covered in _boxes_around(point, point, volume):
        low = np.array(boxes.corner(box))
        found = Grid(read_usable(box), spacing=sides).nearest_open(point - low)
        if found and np.linalg.norm((low + found - point) * sides) <= covered:
            return tuple((low + found).tolist())
        if covered > max(reach, _CELLS_LOOKED_AROUND * min(sides)):
            break
    return None


def _boxes_around(
    first: NDArray[Any], last: NDArray[Any], volume: Volume
) -> Iterator[tuple[Box, float]]:
    """Yield a box around two corners, twice as wide each time, up to the whole volume.

    With it comes a length: the box holds every cell that lies within that of the corners' own box.
    """
    sides, end, covered = np.array(volume.frame.sides), np.subtract(volume.shape, 1), 0.0
    while covered < np.inf:
        low = np.floor(first - covered / sides).clip(0, end).astype(int)
        high = np.ceil(last + covered / sides).clip(0, end).astype(int)
        box = boxes.spanning(low.tolist(), high.tolist())
        check_size(boxes.extent(box), _BYTES_A_CELL)
        covered = np.inf if box == boxes.whole(volume.shape) else covered
        yield box, covered
        covered = max(2 * covered, sides.min())
