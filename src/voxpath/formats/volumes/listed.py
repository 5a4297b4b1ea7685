"""A map that lists its rock, or its open cells. It takes no more memory than the list."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from voxpath.formats.volume import Box, LazyValues, Shape
from voxpath.frame import Frame
from voxpath.grid import boxes

FRAME = Frame(("x", "y", "z"), "xyz", is_xyz_stated=True, is_z_up=True)


def listed_values(
    path: Path, shape: Shape, cells: NDArray[np.integer], are_open: bool
) -> LazyValues:
    """Return the open cells of a map that lists these, as (n, 3)."""
    cells = cells[cells[:, 0].argsort(kind="stable")]
    listing = _Listing(np.ascontiguousarray(cells.T, np.int64), are_open)
    chunks = (1, shape[1], shape[2])
    return LazyValues(str(path), shape, np.dtype(bool), chunks, listing.read, is_on_disk=False)


def index_in_box(cells: NDArray[np.int64], box: Box) -> tuple[NDArray[np.int64], ...]:
    """Given cells as (3, n), return what picks those that lie in a box out of its block."""
    indices = cells - np.array(boxes.corner(box))[:, None]
    is_inside = ((indices >= 0) & (indices < np.array(boxes.extent(box))[:, None])).all(axis=0)
    return tuple(indices[:, is_inside])


@dataclass(frozen=True)
class _Listing:
    indices: NDArray[np.int64]  # (3, n), in order of the first
    are_open: bool

    def read(self, box: Box) -> NDArray[np.bool_]:
        first, last = self.indices[0].searchsorted([box[0].start, box[0].stop])
        block = np.full(boxes.extent(box), not self.are_open)
        block[index_in_box(self.indices[:, first:last], box)] = self.are_open
        return block
