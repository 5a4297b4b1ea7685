"""Chunked work for the command line, which has read the file and starts the cluster itself."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from voxpath.chunked._cluster import Client, connect
from voxpath.chunked._field import write_field
from voxpath.chunked._input import DEFAULT_CHUNK, Input, checked_input
from voxpath.chunked._tortuosity import measure_tortuosity
from voxpath.formats.faults import naming_file
from voxpath.formats.openness import Open
from voxpath.formats.seeds import SeedTally
from voxpath.formats.volume import FilePath, Volume
from voxpath.grid import Tortuosity, checks
from voxpath.grid.moves import Moves
from voxpath.grid.selection import Selection


@dataclass(frozen=True)
class VolumeOnCluster:
    _client: Client
    _given: Input

    def write_field(
        self, sources: Selection | Volume, output: FilePath, limit: float | None, fill: float
    ) -> SeedTally:
        """`sources` are cells, or an image of seeds."""
        given = self._given
        if isinstance(sources, Volume):
            given, sources = replace(given, seeds=sources), Selection(given.tiling.shape)
        return write_field(self._client, given, sources, Path(output), limit, fill)

    def tortuosities(self, axes: Sequence[int]) -> list[Tortuosity]:
        return measure_tortuosity(self._client, self._given, axes)


class Cluster:
    """A cluster for any number of volumes. It starts once one of them has passed its checks."""

    def __init__(self, *, chunk: int | None, workers: int | None, scheduler: str | None) -> None:
        self._chunk = DEFAULT_CHUNK if chunk is None else chunk
        self._workers, self._scheduler = workers, scheduler
        self._stack = ExitStack()
        self._client: Client | None = None

    def __enter__(self) -> "Cluster":
        return self

    def __exit__(self, *fault: Any) -> None:
        self._stack.__exit__(*fault)  # `connect` puts a lost scheduler into words

    def take(
        self, volume: Volume, open: Open, moves: Moves, cost: FilePath | None, radius: float = 0
    ) -> VolumeOnCluster:
        with naming_file(volume.source):  # the spacing is this file's, unlike the other options
            checks.check_step_range(moves)
        given = checked_input(volume, open, moves, radius, cost, self._chunk)
        if self._client is None:
            self._client = self._stack.enter_context(connect(self._workers, self._scheduler))
        return VolumeOnCluster(self._client, given)
