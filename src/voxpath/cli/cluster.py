"""Working chunk by chunk, for the commands that can."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from voxpath.cli import feedback
from voxpath.cli.options import GridFile

if TYPE_CHECKING:
    from voxpath.chunked.internal import Cluster, VolumeOnCluster
    from voxpath.formats import Volume


def wants_chunks(workers: int | None, scheduler: str | None, chunk: int | None) -> bool:
    if workers and scheduler is not None:
        raise click.UsageError("give --workers or --scheduler, not both")
    if chunk is not None and not workers and scheduler is None:
        raise click.UsageError("--chunk needs --workers N or --scheduler ADDRESS")
    return bool(workers or scheduler is not None)


def shared_cluster(**flags: Any) -> Cluster:
    from voxpath.chunked.internal import Cluster  # here, since Dask is an extra and slow to load

    return Cluster(**flags)


@contextmanager
def cluster_job(given: GridFile, volume: Volume, **flags: Any) -> Iterator[VolumeOnCluster]:
    """Put one volume on a cluster of its own."""
    with shared_cluster(**flags) as cluster:
        moves = volume.moves(given.neighbours, given.cut_corners)
        job = cluster.take(volume, given.open, moves, given.cost, given.radius)
        with feedback.progress_bar():
            yield job
