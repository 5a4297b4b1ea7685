"""From a place that a user names, in the world or by indices, to a usable cell."""

import math
from numbers import Real
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from voxpath._messages import IN_WORDS, brief, option, with_unit, written
from voxpath.formats.volume import Cell, Volume
from voxpath.grid.radius import too_near
from voxpath.grid.selection import name

_FARTHEST_INDEX = 1e14  # Grid.nearest_open goes no farther than 1e15


class Ground(Protocol):
    """What placing an end needs to know of a grid, which may be too large to hold."""

    volume: Volume
    radius: float

    def nearest_usable(self, index: NDArray[np.float64], reach: float) -> Cell | None: ...
    def is_rock(self, cell: Cell) -> bool: ...


def cell_at(
    ground: Ground, point: Any, snap: Any, is_world: bool, allows_rock: bool, role: str
) -> Cell:
    if not isinstance(snap, Real) or not float(snap) >= 0:
        raise ValueError(f"{option('snap')} takes a length of 0 or more, not {brief(snap)}")
    volume, frame, reach = ground.volume, ground.volume.frame, float(snap)
    index, subject = _checked_point(volume, point, is_world, role)
    cell = tuple(math.floor(at + 0.5) for at in index)  # on a face the higher one wins, as in ITK
    is_inside = _fits(cell, volume)
    may_stay = is_inside and allows_rock
    if may_stay and not reach:
        return cell
    if is_inside and ground.nearest_usable(np.array(cell, float), 0) == cell:
        return cell
    nearest = ground.nearest_usable(index, reach)
    distance = math.inf if nearest is None else math.hypot(*((nearest - index) * frame.sides))
    # The margin keeps rounding from refusing a cell that lies exactly so far away.
    if nearest is not None and distance <= reach * (1 + 1e-6):
        return nearest
    if may_stay:
        return cell

    if not is_inside:
        cause = f"is outside the grid{_hint_for_outside(cell, volume, is_world)}"
    else:
        cause = (
            too_near(ground.radius) if ground.radius and not ground.is_rock(cell) else "is in rock"
        )
    kind = "usable cell" if ground.radius else "open cell"
    if nearest is None:
        raise ValueError(f"{subject} {cause}, and no {kind} is near")
    place = name(nearest) + f", at {frame.written_point(nearest)}" * is_world
    given = option("snap", f"{reach:g}" if reach else "LENGTH")
    advice = f"that is beyond {given}" if reach else f"{given} moves an end"
    far = with_unit(distance, frame.unit, digits=4)
    raise ValueError(f"{subject} {cause}; the nearest {kind} is {place}, {far} away; {advice}")


def _checked_point(
    volume: Volume, point: Any, is_world: bool, role: str
) -> tuple[NDArray[np.float64], str]:
    """Return a point's indices, and what to call it."""
    parts, count = np.array(point, object), len(volume.shape)
    if parts.ndim != 1 or not all(isinstance(part, Real) and part == part for part in parts):
        raise ValueError(f"{role} must be {IN_WORDS[count]} numbers, not {brief(point)}")
    if len(parts) != count:
        wanted = f"{IN_WORDS[count]} {'coordinates' if is_world else 'indices'}"
        names = ", ".join("xyz"[:count] if is_world else volume.frame.axes)
        raise ValueError(f"the grid is {count}D, so {role} {name(parts)} needs {wanted}: {names}")
    numbers = parts.clip(-1e300, 1e300).astype(float)
    subject = f"{role} at {written(numbers)}" if is_world else f"{role} {name(parts)}"
    with np.errstate(all="ignore"):
        index = volume.frame.to_index(numbers) if is_world else numbers
    if not (np.abs(index) <= _FARTHEST_INDEX).all():
        raise ValueError(f"{subject} is far outside the grid")
    return index, subject


def _fits(cell: Cell, volume: Volume) -> bool:
    return all(0 <= at < side for at, side in zip(cell, volume.shape, strict=True))


def _hint_for_outside(cell: Cell, volume: Volume, is_world: bool) -> str:
    frame = volume.frame
    if is_world:
        return " (x, y, z are read as RAS; from LPS, negate x and y)" * frame.is_anatomical
    if not (frame.is_flat and _fits(cell[::-1], volume)):
        return f", of shape {volume.shape}"
    order = ", ".join(frame.axes) if frame.is_xyz_stated else "row, column"
    return f", of shape {volume.shape} (cells are {order}, so {name(cell[::-1])} may be meant)"
