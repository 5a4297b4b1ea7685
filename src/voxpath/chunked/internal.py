"""Chunked work for the command line, which has read the file and starts the cluster itself."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from voxpath.chunked._cluster import Client, connect
from voxpath.chunked._field import write_field
from voxpath.chunked._staging import DEFAULT_CHUNK, Input, checked_input
from voxpath.chunked._tortuosity import measure_tortuosity
from voxpath.formats.openness import Open
from voxpath.formats.volume import FilePath, Volume
from voxpath.grid import Tortuosity
from voxpath.grid.moves import Moves
from voxpath.grid.selection import Selection


@dataclass(frozen=True)
class VolumeOnCluster:
    _client: Client
    _given: Input

    def write_field(
        self, sources: Selection, output: FilePath, limit: float | None, fill: float
    ) -> None:
        write_field(self._client, self._given, sources, Path(output), limit, fill)

    def tortuosities(self, axes: Sequence[int]) -> list[Tortuosity]:
        return measure_tortuosity(self._client, self._given, axes)


@contextmanager
def on_cluster(
    volume: Volume,
    open: Open,
    moves: Moves,
    cost: FilePath | None,
    *,
    chunk: int | None,
    workers: int | None,
    scheduler: str | None,
) -> Iterator[VolumeOnCluster]:
    """Check the input, and only then start a local cluster or join one."""
    given = checked_input(volume, open, moves, cost, DEFAULT_CHUNK if chunk is None else chunk)
    with connect(workers, scheduler) as client:
        yield VolumeOnCluster(client, given)
