"""How a grid is laid out in a picture: always as levels of rows of columns."""

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from voxpath.formats import Frame
from voxpath.grid import Grid

Indices: TypeAlias = NDArray[np.integer]


@dataclass(frozen=True)
class Stage:
    """A 2D grid is one level, the way up that its file has: a first index that is x runs across."""

    grid: Grid
    is_turned: bool

    @classmethod
    def of(cls, grid: Grid, frame: Frame | None) -> "Stage":
        return cls(grid, bool(frame and frame.is_xyz_stated and frame.runs_along == "xy"))

    @property
    def is_flat(self) -> bool:
        return len(self.grid.shape) == 2

    @property
    def names(self) -> tuple[str, str, str]:
        return ("level", "y", "x") if self.is_turned else ("level", "row", "column")

    @property
    def shape(self) -> tuple[int, ...]:
        return self._for_each_axis(self.grid.shape)

    @property
    def spacing(self) -> tuple[float, ...]:
        return self._for_each_axis(self.grid.spacing)

    def array(self, values: NDArray[Any]) -> NDArray[Any]:
        """Return an array of the grid's shape by level, row and column."""
        values = values.T if self.is_turned else values
        return values[np.newaxis] if self.is_flat else values

    def cells(self, cells: Indices) -> Indices:
        """Return a list of the grid's cells as levels, rows and columns."""
        cells = cells[:, ::-1] if self.is_turned else cells
        return np.insert(cells, 0, 0, axis=1) if self.is_flat else cells

    def _for_each_axis(self, items: tuple[Any, ...]) -> tuple[Any, ...]:
        items = items[::-1] if self.is_turned else items
        return (1, *items) if self.is_flat else items
