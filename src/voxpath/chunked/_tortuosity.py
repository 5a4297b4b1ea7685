"""Tortuosity, from a file: one flood inwards for the lengths, and one back for what is joined."""

import math
import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from voxpath import _cells, formats
from voxpath._regions import Regions
from voxpath.chunked._cluster import Client, run_all, thread_count
from voxpath.chunked._scratch import Scratch, explaining
from voxpath.chunked._search import Search, sum_face
from voxpath.chunked._settling import mark_sources_due, settle
from voxpath.chunked._staging import DEFAULT_CHUNK, Input, checked_input, stage
from voxpath.formats.faults import FileError
from voxpath.formats.openness import Open
from voxpath.formats.volume import FilePath
from voxpath.results import Tortuosity


def tortuosity(
    path: FilePath,
    axis: int,
    *,
    client: Client,
    open: Open = None,
    array: str | None = None,
    neighbours: int | None = None,
    cut_corners: bool = False,
    spacing: Sequence[float] | None = None,
    cost: FilePath | None = None,
    chunk: int = DEFAULT_CHUNK,
) -> Tortuosity:
    """Return what `Grid.tortuosity` would. The options are those of `voxpath.load`."""
    volume = formats.read_one(path, array=array)
    given = checked_input(volume, open, volume.moves(neighbours, cut_corners, spacing), cost, chunk)
    return measure_tortuosity(client, given, [axis])[0]


def measure_tortuosity(client: Client, given: Input, axes: Sequence[int]) -> list[Tortuosity]:
    axes = [_cells.checked_axis(axis, given.tiling.shape) for axis in axes]
    with _shared_folder(client, Path(given.volume.source)) as folder, explaining(folder):
        scratch = Scratch(folder, given.tiling)
        open_cells = stage(client, given, Regions([]), scratch).open_cells
        return [_along(client, given, scratch, axis, open_cells) for axis in axes]


def _along(
    client: Client, given: Input, scratch: Scratch, axis: int, open_cells: int
) -> Tortuosity:
    tiling, moves = given.tiling, given.moves
    span, far_face = tiling.shape[axis] - 1, 2 * axis + 1
    inlet, outlet = Regions.face(axis, 0), Regions.face(axis, span)
    inward = Search(f"in{axis}", scratch, moves, bool(given.costs), moves.spacing[axis])
    mark_sources_due(inward, inlet)
    settle(client, inward, inlet)

    last_chunks = sorted(tiling.chunks_touching(outlet))
    tasks = ((sum_face, inward, chunk, far_face) for chunk in last_chunks)
    counts, sums, least = zip(*run_all(client, tasks, "Measuring", len(last_chunks)), strict=True)
    porosity = open_cells / math.prod(tiling.shape)
    if not sum(counts):
        return Tortuosity(math.inf, math.inf, porosity, 0.0)

    joins = moves.joins_only()
    back = Search(f"back{axis}", scratch, joins, False, 1.0, joined_to=(inward.name, far_face))
    mark_sources_due(back, outlet)
    through = settle(client, back, outlet) / open_cells
    return Tortuosity(math.fsum(sums) / sum(counts) / span, min(least) / span, porosity, through)


@contextmanager
def _shared_folder(client: Client, source: Path) -> Iterator[Path]:
    """Make a temporary folder that every worker sees: the system's, or else beside the input."""
    thread_count(client)
    for parent in (None, source.absolute().parent):
        with tempfile.TemporaryDirectory(prefix=".voxpath-", dir=parent) as folder:
            if all(client.run(os.path.isdir, folder).values()):
                yield Path(folder)
                return
    raise FileError(f"{source}: the workers do not share this machine's storage")
