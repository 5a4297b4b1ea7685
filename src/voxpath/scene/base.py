"""What a grid in memory, a volume in chunks and a stored field share: their place in the world."""

import math
from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from voxpath._messages import worded
from voxpath.formats.faults import naming_file
from voxpath.formats.volume import Cell, FilePath, Source, Volume
from voxpath.grid.selection import Cells, Selection, select
from voxpath.scene import ends, saving
from voxpath.scene.overlay import overlaid_volume


class Scene(ABC):
    def __init__(self, volume: Volume, files: tuple[str, ...], radius: float) -> None:
        self.volume, self.frame, self.name = volume, volume.frame, volume.name
        self.start, self.dungeon = volume.start, volume.dungeon
        self.files, self.radius = files, radius

    @property
    def axes(self) -> tuple[str, ...]:
        """The name of each index."""
        return self.frame.axes

    @property
    def unit(self) -> str | None:
        """The unit of the spacing, and so of lengths and world coordinates, if it is known."""
        return self.frame.unit

    @property
    def affine(self) -> NDArray[np.float64]:
        """The 4 x 4 matrix that takes a cell's indices to the world's x, y and z; in 2D, 3 x 3."""
        return self.frame.affine

    def to_world(self, cells: ArrayLike) -> NDArray[np.float64]:
        """Return the x, y and z of the centre of one cell, or of each of many. 2D has no z."""
        return self.frame.to_world(cells)

    def to_index(self, points: ArrayLike) -> NDArray[np.float64]:
        """Undo `to_world`. The indices may have fractions, and may lie outside the grid."""
        return self.frame.to_index(points)

    def cell_at(
        self,
        point: ArrayLike,
        *,
        snap: float = 0,
        world: bool = True,
        allow_rock: bool = False,
        name: str = "the point",
    ) -> Cell:
        """Return the usable cell at a point of the world, or the nearest within `snap`.

        Raises ValueError if there is none, and there the point is called `name`. Without `world`,
        the point is given as indices. With `allow_rock`, one that cannot leave rock stays in it.
        """
        with naming_file(self.name):
            return ends.cell_at(self, point, snap, world, allow_rock, name)

    def save(
        self,
        result: Any,
        path: FilePath,
        *,
        fill: float = math.inf,
        nearest: FilePath | None = None,
    ) -> None:
        """Write a line, a field, rows of tortuosity or a batch. The suffix picks the format.

        In a field, `fill` is written in place of inf. `nearest` is a second file, for the label or
        the number of each cell's nearest source.
        """
        saving.save(result, path, self.volume, self.files, fill, nearest)

    def sources(self, cells: Cells | None, seeds: Source | None) -> Selection | Volume:
        """Return a field's sources: these cells, an image of seeds, or else the file's start."""
        choice = worded("--from or --seeds", "sources or seeds")
        if seeds is not None and cells is not None:
            raise ValueError(f"give {choice}, not both")
        if seeds is not None:
            return overlaid_volume(seeds, self.volume, "seed")
        if cells is None and self.start is None:
            raise ValueError(f"marks no start; give {choice}")
        return select(self.start if cells is None else cells, self.volume.shape, "source")

    @abstractmethod
    def nearest_usable(self, index: NDArray[np.float64], reach: float) -> Cell | None:
        """As `Grid.nearest_open`, but it need not find a cell that is farther than `reach`."""

    @abstractmethod
    def is_rock(self, cell: Cell) -> bool:
        """Tell real rock from a cell that is only too near it."""
