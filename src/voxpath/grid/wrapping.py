"""Boxes that run off the grid. Along an axis that wraps they come in again at the other face."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from voxpath._messages import brief
from voxpath.grid import boxes, faces
from voxpath.grid.boxes import Box, CellsIn, Shape

Wrap = tuple[int, ...]  # the axes whose two faces are joined


def checked_wrap(wrap: Any, axes: int) -> Wrap:
    given = [] if wrap is None else np.array(wrap, object).ravel().tolist()
    given = list(given[0]) if len(given) == 1 and isinstance(given[0], set | frozenset) else given
    for axis in given:
        if isinstance(axis, bool) or not isinstance(axis, int | np.integer) or not 0 <= axis < axes:
            raise ValueError(f"wrap must list axes from 0 to {axes - 1}, not {brief(wrap)}")
    if len(set(given)) < len(given):  # such as (0, 1, 1), meant as a yes or no for each axis
        raise ValueError(f"wrap must list each axis by its number, and once, not {brief(wrap)}")
    return tuple(sorted(set(map(int, given))))


def joined_faces(wrap: Wrap) -> faces.Faces:
    return faces.NO_FACES.union(*map(faces.across, wrap))


def widened(box: Box, margins: Sequence[int], shape: Shape, wrap: Wrap) -> Box:
    """Like `boxes.widened`, but the box runs on past faces that are joined."""
    if not wrap:
        return boxes.widened(box, margins, shape)
    parts = list(boxes.widened(box, margins, shape))
    for axis in wrap:
        margin = min(margins[axis], shape[axis])  # any more only repeats what is nearer
        parts[axis] = slice(box[axis].start - margin, box[axis].stop + margin)
    return tuple(parts)


def pieces(box: Box, shape: Shape, wrap: Wrap) -> Iterator[tuple[Box, Box]]:
    """Yield each part of the grid that a box covers, and where that lies in the box."""
    runs = []
    for axis, (part, side) in enumerate(zip(box, shape, strict=True)):
        laps = range(part.start // side, (part.stop - 1) // side + 1) if axis in wrap else [0]
        spans = ((max(part.start, at * side), min(part.stop, (at + 1) * side), at) for at in laps)
        runs.append(
            [
                (
                    slice(low - lap * side, high - lap * side),
                    slice(low - part.start, high - part.start),
                )
                for low, high, lap in spans
                if low < high
            ]
        )
    for pairs in itertools.product(*runs):
        in_grid, in_box = zip(*pairs, strict=True)
        yield in_grid, in_box


def read(read_box: CellsIn, box: Box, shape: Shape, wrap: Wrap) -> NDArray[np.bool_]:
    """Return a mask in any box. It is False outside the grid."""
    if all(part.start >= 0 and part.stop <= side for part, side in zip(box, shape, strict=True)):
        return read_box(box)
    block = np.zeros(boxes.extent(box), bool)
    for in_grid, in_box in pieces(box, shape, wrap):
        block[in_box] = read_box(in_grid)
    return block


class Unrolled:
    """A wrapped grid as a larger plain one, which goes on for half a side past each joined face."""

    def __init__(self, shape: Shape, wrap: Wrap) -> None:
        self._sides, self._wrap = shape, wrap
        self.origin = np.array([(side + 1) // 2 * (at in wrap) for at, side in enumerate(shape)])
        self.shape: Shape = tuple((shape + 2 * self.origin).tolist())

    def reading(self, read_box: CellsIn) -> CellsIn:
        """Turn what reads boxes of the grid into what reads boxes of this."""
        if not self._wrap:
            return read_box
        origin = self.origin.tolist()
        return lambda box: read(read_box, boxes.counted_from(origin, box), self._sides, self._wrap)

    def rolled_up(self, cells: Any) -> NDArray[np.int64]:
        return np.asarray((cells - self.origin) % self._sides)


def shorter_offsets(offsets: NDArray[Any], shape: Shape, wrap: Wrap) -> NDArray[Any]:
    """Return the offsets that go the shorter way round each axis that wraps."""
    sides = np.array([side if axis in wrap else 0 for axis, side in enumerate(shape)])
    return np.asarray(offsets - sides * np.sign(offsets) * (2 * np.abs(offsets) > sides))
