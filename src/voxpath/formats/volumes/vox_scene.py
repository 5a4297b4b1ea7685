"""The placed models of a .vox file, as one grid. It takes no more memory than the models do."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from voxpath._limits import check_size
from voxpath.formats.faults import Fault
from voxpath.formats.volume import Box, LazyValues, Shape, Volume
from voxpath.formats.volumes.listed import FRAME, index_in_box
from voxpath.formats.volumes.vox_graph import Placement
from voxpath.frame import placed_at
from voxpath.grid import boxes

_MOST_VOXELS = 1_000_000_000
_LARGEST_MODEL = 256  # a voxel's index is one byte


class Model(NamedTuple):
    shape: Shape
    voxels: NDArray[np.uint8]  # (n, 3)


def scene_volume(
    path: Path, models: Mapping[int, Model], placements: Sequence[Placement]
) -> Volume:
    """Return the smallest box that holds each placed model's box. Its voxels are the rock."""
    placed = [models[placement.model] for placement in placements]
    if sum(len(model.voxels) for model in placed) > _MOST_VOXELS:
        raise Fault(f"the scene is past the limit of {_MOST_VOXELS:,} placed voxels")
    matrices = np.array([placement.matrix for placement in placements])
    rotations, translations = matrices[:, :3, :3], matrices[:, :3, 3]

    # The pivot is the corner of a cell, at half of each side rounded down. Turning the box's own
    # corners about it, and not its cells, puts odd and even sides right when they are mirrored.
    sides = np.array([model.shape for model in placed])
    corners = [
        np.einsum("nij,nj->ni", rotations, corner - sides // 2) + translations
        for corner in (0, sides)
    ]
    lows, highs = np.min(corners, axis=0), np.max(corners, axis=0)

    origin = lows.min(axis=0)
    shape = tuple((highs.max(axis=0) - origin).tolist())
    check_size(shape, 0)
    scene = _Scene(placed, rotations, lows - origin, highs - origin)
    chunks = (_LARGEST_MODEL,) * 3
    values = LazyValues(str(path), shape, np.dtype(bool), chunks, scene.read, is_on_disk=False)
    return Volume(values, placed_at(origin, FRAME))


@dataclass(frozen=True)
class _Scene:
    """For each placement: its model, its rotation, and where its box begins and ends."""

    models: list[Model]
    rotations: NDArray[np.int64]
    lows: NDArray[np.int64]
    highs: NDArray[np.int64]

    def read(self, box: Box) -> NDArray[np.bool_]:
        corner, extent = np.array(boxes.corner(box)), boxes.extent(box)
        is_open = np.ones(extent, bool)
        meets_box = ((self.lows < corner + extent) & (self.highs > corner)).all(axis=1)
        for number in np.flatnonzero(meets_box).tolist():
            is_open[index_in_box(self._voxels_of(number), box)] = False
        return is_open

    def _voxels_of(self, number: int) -> NDArray[np.int64]:
        """Return the cells that one placement fills, as (3, n)."""
        rotation = self.rotations[number]
        own_axes, signs = np.abs(rotation).argmax(axis=1), rotation.sum(axis=1)
        # A mirrored axis counts back from the last cell of the box.
        first = np.where(signs > 0, self.lows[number], self.highs[number] - 1)
        return np.asarray(first[:, None] + signs[:, None] * self.models[number].voxels.T[own_axes])
