"""The usable cell nearest to a point, in a volume that is too large to read whole."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from voxpath._limits import check_size
from voxpath.grid import Grid, boxes
from voxpath.grid.boxes import Box, Cell
from voxpath.scene.base import Scene

_CELLS_LOOKED_AROUND = 32  # at least, so that an error can name an open cell
BYTES_A_CELL = 16  # for the widest values, distances and masks


class SceneOnDisk(Scene):
    @abstractmethod
    def open_in_box(self, box: Box) -> NDArray[np.bool_]: ...

    @abstractmethod
    def usable_in_box(self, box: Box) -> NDArray[np.bool_]: ...

    def is_rock(self, cell: Cell) -> bool:
        return not self.open_in_box(boxes.spanning(cell, cell)).any()

    def nearest_usable(self, index: NDArray[np.float64], reach: float) -> Cell | None:
        metric = self.metric
        for box, covered in self._boxes_around(index, index):
            low = np.array(boxes.corner(box))
            grid = Grid(self.usable_in_box(box), spacing=metric.spacing, shear=metric.shear)
            found = grid.nearest_open(index - low)
            if found and metric.lengths(low + found - index) <= covered:
                return tuple((low + found).tolist())
            if covered > max(reach, _CELLS_LOOKED_AROUND * min(metric.spacing)):
                break
        return None

    def _boxes_around(self, first: NDArray[Any], last: NDArray[Any]) -> Iterator[tuple[Box, float]]:
        """Yield a box around two corners, twice as wide each time, up to the whole volume.

        With it comes a length: the box holds every cell within that of the corners' own box.
        """
        shape, sides, covered = self.volume.shape, self.metric.heights, 0.0
        while covered < np.inf:
            low = np.floor(first - covered / sides).clip(0, np.subtract(shape, 1)).astype(int)
            high = np.ceil(last + covered / sides).clip(0, np.subtract(shape, 1)).astype(int)
            box = boxes.spanning(low.tolist(), high.tolist())
            check_size(boxes.extent(box), BYTES_A_CELL)
            covered = np.inf if box == boxes.whole(shape) else covered
            yield box, covered
            covered = max(2 * covered, sides.min())
