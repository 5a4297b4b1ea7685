"""How a volume divides into chunks, and where chunks meet."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from voxpath import _cells
from voxpath._cells import Box
from voxpath._regions import EVERY, Regions
from voxpath.moves import DELTAS, Cell, Moves

Chunk = tuple[int, ...]


class Contact(NamedTuple):
    """The cells of a neighbouring chunk that are one step away."""

    chunk: Chunk
    face: int  # a face of that chunk which holds them all: 2 * axis, + 1 for the last one
    theirs: Box  # in that chunk, and in that face too
    ours: Box  # in this chunk, with its halo of one cell


@dataclass(frozen=True)
class Tiling:
    shape: Cell
    side: int

    @property
    def counts(self) -> list[int]:
        return [-(-length // self.side) for length in self.shape]

    def chunks(self, box: Box | None = None) -> Iterator[Chunk]:
        """Yield every chunk, or those that meet a box."""
        parts = box or _cells.whole(self.shape)
        return itertools.product(
            *(range(part.start // self.side, -(-part.stop // self.side)) for part in parts)
        )

    def chunks_touching(self, regions: Regions) -> set[Chunk]:
        found: set[Chunk] = set()
        for region in np.unique(regions.rows // self.side, axis=0).tolist():
            axes = zip(region, self.counts, strict=True)
            found.update(itertools.product(*(range(n) if at == EVERY else [at] for at, n in axes)))
        return found

    def box(self, chunk: Chunk) -> Box:
        return tuple(
            slice(at * self.side, min((at + 1) * self.side, length))
            for at, length in zip(chunk, self.shape, strict=True)
        )

    def extent(self, chunk: Chunk) -> list[int]:
        return _cells.extent(self.box(chunk))

    def contacts(self, chunk: Chunk, moves: Moves) -> Iterator[Contact]:
        for delta in DELTAS[moves.exist].tolist():
            other = tuple(at + step for at, step in zip(chunk, delta, strict=True))
            if all(0 <= at < count for at, count in zip(other, self.counts, strict=True)):
                axis = next(axis for axis, step in enumerate(delta) if step)
                theirs = tuple(_THEIRS[step] for step in delta)
                ours = tuple(_OURS[step] for step in delta)
                yield Contact(other, 2 * axis + (delta[axis] < 0), theirs, ours)


_FIRST, _LAST = slice(0, 1), slice(-1, None)
_THEIRS = {-1: _LAST, 0: slice(None), 1: _FIRST}
_OURS = {-1: _FIRST, 0: slice(1, -1), 1: _LAST}
INTERIOR: Box = (_OURS[0],) * 3
FACES: list[Box] = [
    tuple(end if along == axis else slice(None) for along in range(3))
    for axis in range(3)
    for end in (_FIRST, _LAST)
]
