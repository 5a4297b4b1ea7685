"""How a grid is laid out in a picture: always as levels of rows of columns.

Levels rise. Seen from above, rows run down and columns to the right. The file says which of its
indices plays each part, and whether that index runs the other way. Indices are never renumbered.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from voxpath._messages import printable
from voxpath.formats.volume import Values
from voxpath.formats.volumes.dungeon import FRAME as DUNGEON
from voxpath.frame import Frame, bearings
from voxpath.grid import Grid, Walk

Indices: TypeAlias = NDArray[np.integer]

_LONGEST_DUNGEON_SIDE = 30
_ANATOMY = (("left", "right"), ("posterior", "anterior"), ("inferior", "superior"))


class Axis(NamedTuple):
    name: str
    cells: int
    spacing: float
    is_reversed: bool = False
    unit: str = ""
    heading: str = ""  # where in the body its index grows to

    @property
    def sign(self) -> int:
        return -1 if self.is_reversed else 1

    @property
    def scale(self) -> float:
        """What its ruler counts for one cell: a length if there is a unit, and otherwise 1."""
        return self.spacing if self.unit else 1

    @property
    def label(self) -> str:
        unit = f" ({self.unit})" if self.unit else ""
        return self.name + unit + (f", + is {self.heading}" if self.heading else "")


class Climb(NamedTuple):
    """A step to another level."""

    change: int  # of the level's index
    meaning: str


@dataclass(frozen=True)
class Stage:
    grid: Grid
    frame: Frame
    is_dungeon: bool
    order: tuple[int, ...]  # the grid's indices for level, row and column; 2D has no level
    axes: tuple[Axis, ...]  # always three: a 2D grid is one level

    @classmethod
    def of(cls, grid: Grid, frame: Frame | None) -> "Stage":
        count = len(grid.shape)
        if frame is None:  # a Grid does not know its file, so one of a dungeon's size counts as one
            frame = Frame(DUNGEON.axes[-count:], DUNGEON.runs_along[-count:])
            is_dungeon = max(grid.shape) <= _LONGEST_DUNGEON_SIDE
        else:
            is_dungeon = frame.axes == DUNGEON.axes
        order, reversals = upright(frame)
        if isinstance(walk := grid.moves, Walk):  # its way up counts, whatever the file's
            others = [
                (at, turn) for at, turn in zip(order, reversals, strict=True) if at != walk.up
            ]
            is_reversed = (walk.rise > 0) == (count == 2)  # in 2D that axis runs down the page
            order, reversals = zip((int(walk.up), is_reversed), *others, strict=True)
        unit = printable(frame.unit or "")
        axes = [Axis("level", 1, 1)] * (3 - count)
        for index, is_reversed in zip(order, reversals, strict=True):
            world_axis, rises = bearings(frame.affine)[index]
            heading = (
                _ANATOMY[world_axis][rises]
                if frame.is_anatomical and not frame.place_needed
                else ""
            )
            name, cells = printable(frame.axes[index]), grid.shape[index]
            axes.append(Axis(name, cells, grid.spacing[index], is_reversed, unit, heading))
        return cls(grid, frame, is_dungeon, order, tuple(axes))

    @property
    def is_flat(self) -> bool:
        return len(self.order) == 2

    @property
    def unit(self) -> str:
        return self.axes[2].unit

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(axis.cells for axis in self.axes)

    @property
    def spacing(self) -> tuple[float, ...]:
        return tuple(axis.spacing for axis in self.axes)

    @property
    def file_order(self) -> list[int]:
        """For each of the grid's indices, which of level, row and column it is."""
        return [self.order.index(index) + self.is_flat for index in range(len(self.order))]

    @property
    def climbs(self) -> tuple[Climb, Climb]:
        """The steps that an upward and a downward triangle stand for."""
        level = self.axes[0]
        higher, lower = f"to the next {level.name}", f"to the previous {level.name}"
        if not level.is_reversed:
            return Climb(1, f"up {higher}"), Climb(-1, f"down {lower}")
        if self.frame.knows_up:
            return Climb(-1, f"up {lower}"), Climb(1, f"down {higher}")
        return Climb(1, higher), Climb(-1, lower)  # the pages of a stack

    def array(self, values: NDArray[Any]) -> NDArray[Any]:
        """Return an array of the grid's shape by level, row and column."""
        values = values.transpose(self.order)
        return values[np.newaxis] if self.is_flat else values

    def plane(self, values: Values, axis: int, index: int) -> NDArray[Any]:
        """Return one slice of what `array` would, and read no more of the file than that."""
        cut = slice(index, index + 1)
        box = tuple(cut if part == axis else slice(None) for part in self.file_order)
        return self.array(values[box]).squeeze(axis)

    def cells(self, cells: NDArray[Any]) -> NDArray[Any]:
        """Return a list of the grid's cells as levels, rows and columns."""
        cells = cells[:, self.order]
        return np.insert(cells, 0, 0, axis=1) if self.is_flat else cells


def upright(frame: Frame) -> tuple[tuple[int, ...], tuple[bool, ...]]:
    """Return the indices that run up, forwards and right, and whether each is the reverse.

    Forwards is towards the viewer, so down the page when seen from above. 2D has no up. Where z is
    not up, the file is a stack of pictures: y runs down each, and the first lies on top. An array
    that does not say which axis is which keeps its order.

    >>> upright(Frame.named("xy"))
    ((1, 0), (False, False))
    >>> upright(Frame(is_xyz_stated=True, is_z_up=True))
    ((2, 1, 0), (False, True, False))
    """
    indices, in_world = range(len(frame.axes)), bearings(frame.affine)
    if not frame.is_xyz_stated:
        return tuple(indices), (False,) * len(indices)
    order = sorted(indices, key=lambda index: -in_world[index][0])
    # Whether z runs up, y forwards, and x right. Neither set is a mirror image of the world.
    usual = (True, False, True) if frame.knows_up else (False, True, True)
    pairs = zip(order, usual[-len(order) :], strict=True)
    reversals = [in_world[index][1] != rises for index, rises in pairs]
    # A slice may be seen from either side, so keep the file's own.
    if frame.is_flat and not frame.is_map:
        reversals[-1] = False
    return tuple(order), tuple(reversals)
