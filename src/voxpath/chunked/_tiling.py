"""How a volume divides into chunks, and where chunks meet."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from voxpath.grid import boxes
from voxpath.grid.boxes import Box, Shape
from voxpath.grid.moves import Moves
from voxpath.grid.selection import Selection

Chunk = tuple[int, ...]


def around(chunk: Chunk) -> Iterator[Chunk]:
    """Yield a chunk and all that touch it, even those beyond the volume."""
    return itertools.product(*((at - 1, at, at + 1) for at in chunk))


class Contact(NamedTuple):
    """The cells of a neighbouring chunk that are one step away."""

    chunk: Chunk
    face: int  # a face of that chunk which holds them all: 2 * axis, + 1 for the last one
    theirs: Box  # in that chunk, and in that face too
    ours: Box  # in this chunk, with its halo of one cell


@dataclass(frozen=True)
class Tiling:
    shape: Shape
    side: int

    @property
    def counts(self) -> list[int]:
        return [-(-length // self.side) for length in self.shape]

    @property
    def axes(self) -> int:
        return len(self.shape)

    @property
    def interior(self) -> Box:
        """A chunk's own cells, within the chunk and its halo."""
        return (_OURS[0],) * self.axes

    @property
    def faces(self) -> list[Box]:
        """The first and last layer of a chunk along each axis."""
        whole = (slice(None),) * self.axes
        return [
            (*whole[:axis], end, *whole[axis + 1 :])
            for axis in range(self.axes)
            for end in (_FIRST, _LAST)
        ]

    def chunks(self, box: Box | None = None) -> Iterator[Chunk]:
        """Yield every chunk, or those that meet a box."""
        parts = box or boxes.whole(self.shape)
        return itertools.product(
            *(range(part.start // self.side, -(-part.stop // self.side)) for part in parts)
        )

    def chunks_touching(self, cells: Selection) -> set[Chunk]:
        found: set[Chunk] = set(map(tuple, np.unique(cells.listed // self.side, axis=0).tolist()))
        for index in cells.slices:
            axes = ({at // self.side for at in span} for span in cells.ranges(index))
            found.update(itertools.product(*axes))
        if cells.mask is not None:
            found.update(chunk for chunk in self.chunks() if cells.mask[self.box(chunk)].any())
        return found

    def grouped(self, cells: NDArray[np.int64]) -> Iterator[tuple[Chunk, NDArray[np.bool_]]]:
        """Yield each chunk that holds any of a list of cells, and which those are."""
        numbers = np.ravel_multi_index(tuple(cells.T // self.side), self.counts)
        for number in np.unique(numbers):
            yield tuple(map(int, np.unravel_index(number, self.counts))), numbers == number

    def has(self, chunk: Chunk) -> bool:
        return all(
            0 <= at * self.side < length for at, length in zip(chunk, self.shape, strict=True)
        )

    def box(self, chunk: Chunk) -> Box:
        return tuple(
            slice(at * self.side, min((at + 1) * self.side, length))
            for at, length in zip(chunk, self.shape, strict=True)
        )

    def extent(self, chunk: Chunk) -> Shape:
        pairs = zip(chunk, self.shape, strict=True)
        return tuple([min(self.side, length - at * self.side) for at, length in pairs])

    def face_shapes(self, chunk: Chunk) -> list[Shape]:
        extent = self.extent(chunk)
        shapes = [(*extent[:axis], 1, *extent[axis + 1 :]) for axis in range(self.axes)]
        return [shape for shape in shapes for _ in (_FIRST, _LAST)]

    def contacts(self, chunk: Chunk, moves: Moves) -> Iterator[Contact]:
        for delta in moves.deltas.tolist():
            other = tuple(at + step for at, step in zip(chunk, delta, strict=True))
            if self.has(other):
                axis = next(axis for axis, step in enumerate(delta) if step)
                theirs = tuple(_THEIRS[step] for step in delta)
                ours = tuple(_OURS[step] for step in delta)
                yield Contact(other, 2 * axis + (delta[axis] < 0), theirs, ours)


_FIRST, _LAST = slice(0, 1), slice(-1, None)
_THEIRS = {-1: _LAST, 0: slice(None), 1: _FIRST}
_OURS = {-1: _FIRST, 0: slice(1, -1), 1: _LAST}
