"""The flags for working chunk by chunk: --workers, --scheduler and --chunk."""

from __future__ import annotations

from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

import click

import voxpath
from voxpath._extras import require
from voxpath.cli.options import Flag, GridFile, flag_group


@dataclass(frozen=True)
class ClusterFlags:
    workers: int | None
    scheduler: str | None
    chunk: int | None

    def want_chunks(self) -> bool:
        """Tell whether the flags ask for a cluster. Refuse those that do not go together."""
        if self.workers and self.scheduler is not None:
            raise click.UsageError("give --workers or --scheduler, not both")
        is_wanted = bool(self.workers) or self.scheduler is not None
        if self.chunk is not None and not is_wanted:
            raise click.UsageError("--chunk needs --workers N or --scheduler ADDRESS")
        return is_wanted

    def load(self, given: GridFile) -> voxpath.chunked.ChunkedVolume:
        chunk = {} if self.chunk is None else {"chunk": self.chunk}
        return voxpath.chunked.load(given.file, **given.options, **chunk)

    def client(self) -> AbstractContextManager[Any]:
        require("distributed")
        from voxpath.cli.dask_cluster import connect  # Dask is an extra, and slow to load

        return connect(self.workers, self.scheduler)


_CLUSTER_FLAGS: list[Flag] = [
    click.option(
        "--workers",
        metavar="N",
        type=click.IntRange(1),
        help="Work in chunks, in N local processes.",
    ),
    click.option("--scheduler", metavar="ADDRESS", help="Work in chunks, on this Dask cluster."),
    click.option(
        "--chunk", metavar="N", type=int, help="A chunk's side, on a cluster. [default: 128]"
    ),
]
on_cluster = flag_group("cluster_flags", ClusterFlags, _CLUSTER_FLAGS)
