"""A volume that stays on disk, and the two questions that a cluster answers about it."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from voxpath._limits import check_size
from voxpath._messages import option
from voxpath.chunked._cluster import Client
from voxpath.chunked._field import write_field
from voxpath.chunked._input import DEFAULT_CHUNK, ChunkedInputs
from voxpath.chunked._nearby import BYTES_A_CELL, SceneOnDisk
from voxpath.chunked._tortuosity import measure_tortuosity
from voxpath.formats.faults import FileError, naming_file
from voxpath.formats.volume import Box, FilePath, Source, Volume
from voxpath.grid import Tortuosity, boxes, checks, wrapping
from voxpath.grid.selection import Cells
from voxpath.results import TortuosityRow
from voxpath.scene import tables
from voxpath.scene.inputs import Options
from voxpath.scene.openness import open_in
from voxpath.scene.seeds import SeedTally


class ChunkedVolume(SceneOnDisk):
    def __init__(self, inputs: ChunkedInputs) -> None:
        super().__init__(
            inputs.volume, inputs.files, inputs.moves.metric, inputs.radius, inputs.moves.wrap
        )
        self.inputs = inputs

    def field(
        self,
        sources: Cells | None,
        output: FilePath,
        *,
        client: Client,
        limit: float | None = None,
        seeds: Source | None = None,
        fill: float | None = None,
    ) -> SeedTally:
        """Write or resume the store of a field. Return the count of any seeds."""
        with naming_file(self.name):
            chosen = self.sources(sources, seeds)
        if isinstance(chosen, Volume):
            given = replace(self.inputs, seeds=chosen)
        else:
            given = replace(self.inputs, sources=chosen)
        return write_field(client, given, Path(output), limit, math.inf if fill is None else fill)

    def tortuosity(
        self,
        axes: int | str | Sequence[int | str] | None = None,
        *,
        client: Client,
        bottleneck: bool = False,
    ) -> list[TortuosityRow]:
        """Return what `Loaded.tortuosity` would."""
        given = self.inputs.for_tortuosity()
        with naming_file(self.name):
            axes = tables.checked_axes(axes, self.volume)
            widths = self._bottlenecks(axes) if bottleneck else [None] * len(axes)  # may be refused
            results = measure_tortuosity(client, given, axes)
        rows = zip(axes, results, widths, strict=True)
        return [tables.row_of(given, bool(given.costs), *row) for row in rows]

    def _bottlenecks(self, axes: list[int]) -> list[float]:
        try:
            grid = self.inputs.grid()
            return [tables.bottleneck_along(grid, axis) for axis in axes]
        except MemoryError as error:
            advice = f"{option('bottleneck', '', 'True')} needs the whole grid in memory"
            raise FileError(self.name, f"{advice}, even on a cluster; {error}") from None

    def open_in_box(self, box: Box) -> NDArray[np.bool_]:
        check_size(boxes.extent(box), BYTES_A_CELL)
        is_open, costs = open_in(self.volume.values[box], self.inputs.rule), self.inputs.costs
        return is_open & (costs.values[box] != np.inf) if costs else is_open

    def usable_in_box(self, box: Box) -> NDArray[np.bool_]:
        ball = self.inputs.ball
        is_open = wrapping.read(self.open_in_box, ball.around(box), ball.shape, ball.wrap)
        return ball.usable_in(box, is_open)


def load(path: Source, *, chunk: int = DEFAULT_CHUNK, **options: Any) -> ChunkedVolume:
    """Like `voxpath.load`, but leave the values on disk for a cluster to work on."""
    return ChunkedVolume(ChunkedInputs.checked(Options(**options).read_one(path), chunk))


def field(
    path: Source,
    sources: Cells,
    output: FilePath,
    *,
    client: Client,
    limit: float | None = None,
    **options: Any,
) -> None:
    """Write the distance from the nearest source to every cell, as a Zarr array at `output`.

    The options are those of `load`. The same call resumes a run that was stopped.
    """
    load(path, **options).field(sources, output, client=client, limit=limit)


def tortuosity(path: Source, axis: int, *, client: Client, **options: Any) -> Tortuosity:
    """Return what `Grid.tortuosity` would. The options are those of `load`."""
    inputs = load(path, **options).inputs.for_tortuosity()
    return measure_tortuosity(client, inputs, [checks.checked_axis(axis, inputs.volume.shape)])[0]
