"""Cells in which an index may mean "every": `0,:,:` is a face."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from voxpath import _cells
from voxpath._cells import Box
from voxpath.moves import Cell

EVERY = -1


class Regions:
    """Rows of three indices, known to be inside the grid. EVERY stands for every index."""

    def __init__(self, rows: ArrayLike) -> None:
        self.rows = np.asarray(rows, np.int64).reshape(-1, 3)

    @classmethod
    def face(cls, axis: int, index: int) -> "Regions":
        return cls([index if along == axis else EVERY for along in range(3)])

    @property
    def cells(self) -> NDArray[np.int64]:
        """The rows that name one cell each."""
        return np.asarray(self.rows[(self.rows != EVERY).all(axis=1)])

    def boxes(self, within: Box) -> Iterator[Box]:
        """Yield the other rows."""
        for row in self.rows[(self.rows == EVERY).any(axis=1)].tolist():
            axes = zip(row, within, strict=True)
            yield tuple(every if at == EVERY else slice(at, at + 1) for at, every in axes)

    def touching(self, box: Box) -> "Regions":
        inside = (self.rows >= _cells.corner(box)) & (self.rows < [part.stop for part in box])
        return Regions(self.rows[(inside | (self.rows == EVERY)).all(axis=1)])

    def mask(self, box: Box) -> NDArray[np.bool_]:
        """Return which cells of a box the regions cover."""
        covered, rows = np.zeros(_cells.extent(box), bool), self.touching(box).rows
        local = Regions(np.where(rows == EVERY, EVERY, rows - _cells.corner(box)))
        covered[tuple(local.cells.T)] = True
        for part in local.boxes(_cells.whole(covered.shape)):
            covered[part] = True
        return covered


def checked(spec: Any, shape: Cell, role: str) -> Regions:
    """Read one cell or a sequence of them, with `slice(None)` for every index."""
    if getattr(spec, "ndim", 0) == 3:
        raise ValueError(f"{role} must be cells or faces, such as np.s_[0, :, :], not a mask")
    indices = np.array(spec, object)
    every = np.asarray(indices == slice(None))
    zeroed = np.where(every, 0, indices)
    try:
        cells = _cells.listed(zeroed.tolist(), shape, role)
    except _cells.CellError as error:  # name the cell as it was given
        given, seen = (
            a.reshape(-1, 3)[error.position] for a in (np.where(every, ":", indices), zeroed)
        )
        raise ValueError(
            str(error).replace(_cells.name(seen), f"({', '.join(map(str, given))})")
        ) from None
    return Regions(np.where(every.reshape(cells.shape), EVERY, cells))
