"""Which cells a ball can stand in, for a volume that is read a box at a time."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from voxpath.grid import boxes, faces, radius
from voxpath.grid.boxes import Box, Shape
from voxpath.grid.metric import Metric


@dataclass(frozen=True)
class Ball:
    radius: float
    metric: Metric
    shape: Shape  # of the whole volume
    open_faces: faces.Faces
    is_by_centres: bool  # the rule of stores of format 2

    @property
    def margins(self) -> list[int]:
        """How many cells along each axis can lie between a cell and rock that is too near."""
        return list(map(min, radius.margins(self.metric, self.radius), self.shape))

    def around(self, box: Box) -> Box:
        return boxes.widened(box, self.margins, self.shape)

    def usable_in(self, box: Box, is_open: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Return the usable cells of a box, given the open ones `around` it."""
        around = self.around(box)
        if self.is_by_centres and self.radius:
            is_usable = radius.usable_by_centres(is_open, self.metric, self.radius)
        else:
            open_faces = faces.open_faces_of(around, self.shape, self.open_faces)
            is_usable = radius.usable(is_open, self.metric, self.radius, open_faces)
        return is_usable[boxes.counted_from(boxes.corner(around), box)]
