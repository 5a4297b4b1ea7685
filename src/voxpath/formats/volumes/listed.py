"""A map that lists its rock, or its open cells. It takes no more memory than the list."""

from functools import partial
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
    read_box = partial(_read_box, np.ascontiguousarray(cells.T, np.int64), are_open)
    chunks = (1, shape[1], shape[2])
    return LazyValues(str(path), shape, np.dtype(bool), chunks, read_box, is_on_disk=False)


def index_in_box(cells: NDArray[np.int64], box: Box) -> tuple[NDArray[np.int64], ...]:
    """Given cells as (3, n), return what picks those that lie in a box out of its block."""
    indices = cells - np.array(boxes.corner(box))[:, None]
    is_inside = ((indices >= 0) & (indices < np.array(boxes.extent(box))[:, None])).all(axis=0)
    return tuple(indices[:, is_inside])


def _read_box(cells: NDArray[np.int64], are_open: bool, box: Box) -> NDArray[np.bool_]:
    """The cells are (3, n), in order of their first index."""
    first, last = cells[0].searchsorted([box[0].start, box[0].stop])
    block = np.full(boxes.extent(box), not are_open)
    block[index_in_box(cells[:, first:last], box)] = are_open
    return block
