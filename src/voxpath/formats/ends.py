"""From the places that a user names, as cells or in world coordinates, to open cells."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from voxpath._messages import option
from voxpath.formats.frame import COUNTS, Frame, written
from voxpath.formats.volume import Cell, Volume
from voxpath.grid import Grid
from voxpath.grid.radius import too_near
from voxpath.grid.selection import Selection, name, select

_FARTHEST_INDEX = 1e14  # Grid.nearest_open goes no farther than 1e15


class Ground(NamedTuple):
    """What placing an end needs to know of a grid, which may be too large to hold."""

    nearest_usable: Callable[[NDArray[np.float64]], Cell | None]  # as Grid.nearest_open
    is_rock: Callable[[Cell], bool]  # real rock, as opposed to a cell that is too near it
    radius: float

    @classmethod
    def of(cls, grid: Grid) -> "Ground":
        return cls(grid.nearest_open, lambda cell: not grid.passable[cell], grid.radius)

    def why_unusable(self, cell: Cell) -> str:
        return too_near(self.radius) if self.radius and not self.is_rock(cell) else "is in rock"


@dataclass(frozen=True)
class EndFinder:
    volume: Volume
    ground: Ground
    is_world: bool  # whether ends are x, y and z, or else cells
    snap: float | None  # how far an end may be moved
    say: Callable[[str], None]  # is told of each move
    allows_rock: bool = False  # whether an end that cannot be moved out of rock may stay there

    def select(self, ends: Sequence[tuple[Any, ...]], role: str) -> Selection:
        """Return the cells for these ends. `role` is their name in messages, such as "start"."""
        return select_cells([self._cell_for(end, role) for end in ends], self.volume, role)

    def _cell_for(self, end: tuple[Any, ...], role: str) -> tuple[Any, ...]:
        frame, shape = self.volume.frame, self.volume.shape
        self._check_axis_count(end, role)
        if any(isinstance(part, slice) for part in end):
            return end  # a slice leaves out its rock
        if not self.is_world and (self.snap is None or max(map(abs, end)) > _FARTHEST_INDEX):
            select_cells([end], self.volume, role)  # refuses a cell outside the grid
        with np.errstate(all="ignore"):
            point = frame.to_index(end) if self.is_world else np.array(end, float)
        subject = f"{role} at {written(end)}" if self.is_world else f"{role} {name(end)}"
        if not (np.abs(point) <= _FARTHEST_INDEX).all():
            raise ValueError(f"{subject} is far outside the grid")

        # On a face between two cells, the higher index wins, as in ITK.
        cell = tuple(math.floor(index + 0.5) for index in point)
        is_inside = all(0 <= index < side for index, side in zip(cell, shape, strict=True))
        may_stay = is_inside and self.allows_rock
        if may_stay and self.snap is None:
            return cell
        if is_inside and self.ground.nearest_usable(np.array(cell, float)) == cell:
            return cell
        nearest = self.ground.nearest_usable(point)
        distance = math.inf if nearest is None else math.hypot(*((nearest - point) * frame.sides))
        far = with_unit(distance, frame, digits=4)
        # The margin keeps rounding from refusing a cell that lies exactly so far away.
        if nearest is not None and self.snap is not None and distance <= self.snap * (1 + 1e-6):
            self.say(f"moved the {subject} by {far}, to cell {self._named(nearest)}")
            return nearest
        if may_stay:
            return cell

        cause = self.ground.why_unusable(cell) if is_inside else self._why_outside(end)
        raise ValueError(f"{subject} {cause}{self._advice(nearest, far)}")

    def _check_axis_count(self, end: tuple[Any, ...], role: str) -> None:
        if len(end) != (count := len(self.volume.shape)):
            parts = f"{COUNTS[count]} {'coordinates' if self.is_world else 'indices'}"
            names = ", ".join("xyz"[:count] if self.is_world else self.volume.frame.axes)
            raise ValueError(f"the grid is {count}D, so {role} {name(end)} needs {parts}: {names}")

    def _why_outside(self, end: tuple[Any, ...]) -> str:
        if not self.is_world:
            return f"is outside the grid{_order_hint(end, self.volume)}"
        if self.volume.frame.is_anatomical:
            return "is outside the grid (x, y, z are read as RAS; from LPS, negate x and y)"
        return "is outside the grid"

    def _advice(self, nearest: Cell | None, far: str) -> str:
        """Return how a refusal ends: with the cell that would do, and how far away it is."""
        kind = "usable cell" if self.ground.radius else "open cell"
        if nearest is None:
            return f", and no {kind} is near"
        snap = option("snap", "LENGTH" if self.snap is None else f"{self.snap:g}")
        advice = f"{snap} moves an end" if self.snap is None else f"that is beyond {snap}"
        return f"; the nearest {kind} is {self._named(nearest)}, {far} away; {advice}"

    def _named(self, cell: Cell) -> str:
        frame = self.volume.frame
        in_world = f", at {written_point(frame.to_world(cell), frame)}" if self.is_world else ""
        return name(cell) + in_world


def select_cells(ends: Sequence[tuple[Any, ...]], volume: Volume, role: str) -> Selection:
    """Return the cells for ends that are given by their indices, without looking for rock."""
    for end in ends:
        if hint := _order_hint(end, volume):
            raise ValueError(
                f"{role} {name(end)} is outside the grid, of shape {volume.shape}{hint}"
            )
    return select(ends, volume.shape, role)


def _order_hint(end: tuple[Any, ...], volume: Volume) -> str:
    """Return a remark if an end is outside a 2D grid, but would fit with its indices swapped."""

    def fits(cell: tuple[Any, ...]) -> bool:
        pairs = zip(cell, volume.shape, strict=True)
        return all(isinstance(at, slice) or 0 <= at < side for at, side in pairs)

    frame = volume.frame
    if not (frame.is_flat and len(end) == 2) or fits(end) or not fits(end[::-1]):
        return ""
    order = ", ".join(frame.axes) if frame.is_xyz_stated else "row, column"
    return f" (cells are {order}, so {name(end[::-1])} may be meant)"


def with_unit(length: float, frame: Frame, digits: int) -> str:
    return f"{length:.{digits}g} {frame.unit or ''}".rstrip()


def written_point(point: NDArray[np.float64], frame: Frame) -> str:
    """Write x, y and z as they would be typed, without noise far below a cell's size."""
    decimals = 4 - math.floor(math.log10(min(frame.sides)))
    return ",".join(f"{round(float(part), decimals) + 0.0:.12g}" for part in point)
