"""The usable cell nearest to a point, in a volume that is too large to read whole."""

from abc import abstractmethod

import numpy as np
from numpy.typing import NDArray

from voxpath.grid import boxes
from voxpath.grid.boxes import Box, Cell
from voxpath.grid.radius import unusable_for
from voxpath.grid.selection import IN_ROCK
from voxpath.grid.snapping import Ground
from voxpath.scene.base import Scene

_CELLS_LOOKED_AROUND = 32  # at least, so that an error can name an open cell
BYTES_A_CELL = 16  # for the widest values, distances and masks


class SceneOnDisk(Scene):
    @abstractmethod
    def open_in_box(self, box: Box) -> NDArray[np.bool_]: ...

    @abstractmethod
    def usable_in_box(self, box: Box) -> NDArray[np.bool_]: ...

    def fault_at(self, cell: Cell) -> str:
        is_open = self.open_in_box(boxes.spanning(cell, cell)).all()
        return unusable_for(self.radius) if is_open else IN_ROCK

    def nearest_usable(self, index: NDArray[np.float64], reach: float) -> Cell | None:
        cells = self.open_in_box, self.usable_in_box
        ground = Ground(self.volume.shape, self.metric, *cells, self._farthest(reach), self.wrap)
        return ground.nearest_usable(index, reach)

    def _farthest(self, reach: float) -> float:
        return max(reach, _CELLS_LOOKED_AROUND * min(self.metric.spacing))
