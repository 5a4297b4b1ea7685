"""What moves: a ball, a box or a walker. Each says which cells it can use, and why not another."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from voxpath import _limits
from voxpath._messages import shape_text
from voxpath.grid import boxes, faces, radius, selection, walking, wrapping
from voxpath.grid.boxes import Box, Cell, CellsIn, Shape
from voxpath.grid.moves import Moves
from voxpath.grid.walking import Walk


class Body(Protocol):
    @property
    def margins(self) -> tuple[int, ...]:
        """How many cells away, along each axis, rock can decide whether a cell is usable."""

    def usable_in(
        self, box: Box, open_in: CellsIn, open_faces: faces.Faces
    ) -> NDArray[np.bool_]: ...

    def fault_at(self, cell: Cell, open_in: CellsIn) -> str:
        """Say why an open cell is not usable."""


def body_of(shape: Shape, moves: Moves, ball_radius: float) -> Body | None:
    """Return None if every open cell is usable."""
    if isinstance(moves.moves, Walk):
        return _Walker(shape, moves, moves.moves)
    if moves.size and max(moves.size) > 1:
        return _Box(shape, moves, moves.size)
    ball = _Ball(shape, moves, ball_radius, radius.margins(moves.metric, ball_radius))
    return ball if any(ball.margins) else None


@dataclass(frozen=True)
class _InGrid:
    shape: Shape
    moves: Moves

    def _all_in(self, part: Box, box: Box, cells_in: CellsIn) -> NDArray[np.bool_]:
        """Tell for each cell of a box whether all of `part`, counted from it, is in a mask."""
        return _reduced(np.logical_and, self._read(part, box, cells_in), boxes.extent(part))

    def _read(self, part: Box, box: Box, cells_in: CellsIn) -> NDArray[np.bool_]:
        pairs = zip(part, box, strict=True)
        around = tuple(slice(own.start + at.start, own.stop + at.stop - 1) for at, own in pairs)
        _limits.check_size(boxes.extent(around), 3)
        return wrapping.read(cells_in, around, self.shape, self.moves.wrap)


def _reduced(combine: np.ufunc, cells: NDArray[Any], window: Shape) -> NDArray[np.bool_]:
    """Combine the cells in each place of a sliding window, which doubles at each pass."""
    for axis, side in enumerate(window):
        covered, before = 1, (slice(None),) * axis
        while covered < side:
            shift = min(covered, side - covered)
            cells = combine(cells[*before, :-shift], cells[*before, shift:])
            covered += shift
    return cells


@dataclass(frozen=True)
class _Ball(_InGrid):
    radius: float
    margins: tuple[int, ...]

    def usable_in(self, box: Box, open_in: CellsIn, open_faces: faces.Faces) -> NDArray[np.bool_]:
        shape, wrap = self.shape, self.moves.wrap
        around = wrapping.widened(box, self.margins, shape, wrap)
        _limits.check_size(boxes.extent(around), _limits.RADIUS_BYTES)
        is_open = wrapping.read(open_in, around, shape, wrap)
        open_faces = faces.open_faces_of(around, shape, open_faces | wrapping.joined_faces(wrap))
        is_usable = radius.usable(is_open, self.moves.metric, self.radius, open_faces)
        return is_usable[boxes.counted_from(boxes.corner(around), box)]

    def fault_at(self, cell: Cell, open_in: CellsIn) -> str:
        return radius.unusable_for(self.radius)


@dataclass(frozen=True)
class _Box(_InGrid):
    size: Shape

    @property
    def margins(self) -> tuple[int, ...]:
        return tuple(side - 1 for side in self.size)

    def usable_in(self, box: Box, open_in: CellsIn, open_faces: faces.Faces) -> NDArray[np.bool_]:
        return self._all_in(boxes.whole(self.size), box, open_in)

    def fault_at(self, cell: Cell, open_in: CellsIn) -> str:
        return f"has no room for a box of {shape_text(self.size)} whose lowest corner it is"


@dataclass(frozen=True)
class _Walker(_InGrid):
    walk: Walk

    @property
    def _filled(self) -> Box:
        return walking.filled_by(self.walk, self.moves.size, self.shape)

    @property
    def margins(self) -> tuple[int, ...]:
        sides = boxes.extent(self._filled)
        return tuple(max(side - 1, axis == self.walk.up) for axis, side in enumerate(sides))

    def usable_in(self, box: Box, open_in: CellsIn, open_faces: faces.Faces) -> NDArray[np.bool_]:
        floor, feet = (
            walking.floor_of(self.walk, self.moves.size, self.shape, at) for at in (-1, 0)
        )
        is_held = ~self._all_in(floor, box, open_in)
        if self.walk.ladders is not None:
            ladders = self._read(feet, box, np.asarray(self.walk.ladders).__getitem__)
            is_held |= _reduced(np.logical_or, ladders, boxes.extent(feet))
        return is_held & self._all_in(self._filled, box, open_in)

    def fault_at(self, cell: Cell, open_in: CellsIn) -> str:
        walk, column = self.walk, list(boxes.spanning(cell, cell))
        if not self._all_in(self._filled, tuple(column), open_in).all():
            return f"has no room for a walker of {shape_text(boxes.extent(self._filled))} cells"
        column[walk.up] = slice(0, self.shape[walk.up])
        levels = np.flatnonzero(self.usable_in(tuple(column), open_in, faces.NO_FACES))
        falls = (cell[walk.up] - levels) * walk.rise % self.shape[walk.up]
        if not len(levels):
            return "is in mid-air, with nowhere to stand below it"
        below = (*cell[: walk.up], int(levels[falls.argmin()]), *cell[walk.up + 1 :])
        return f"is in mid-air; the walker could stand below it, at {selection.name(below)}"
