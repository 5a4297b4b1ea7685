"""Tortuosity, from a file: one flood inwards for the lengths, and one back for what is joined."""

import hashlib
import math
import os
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

from voxpath import _cells, formats
from voxpath._regions import Regions
from voxpath.chunked._cluster import Client, run_all, thread_count
from voxpath.chunked._scratch import Scratch, explaining, take_over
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
    home, no_sources = _home(client, given, axes), Regions([])
    with explaining(home):
        # Staging ends by leaving a file named for the input's fingerprint.
        survey = stage(client, given, no_sources, None) if any(home.glob("input-*")) else None
        if survey is None or not (home / f"input-{survey.fingerprint:x}").exists():
            shutil.rmtree(home, ignore_errors=True)
            home.mkdir(mode=0o700)
            (home / "work").mkdir()
            try:
                survey = stage(client, given, no_sources, Scratch(take_over(home), given.tiling))
            except BaseException:
                shutil.rmtree(home, ignore_errors=True)
                raise
            (home / f"input-{survey.fingerprint:x}").touch()
        scratch = Scratch(take_over(home), given.tiling)
        results = [_along(client, given, scratch, axis, survey.open_cells) for axis in axes]
        shutil.rmtree(home)
    return results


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
    settle(client, back, outlet)
    kind = f"{back.name}-count"
    through = sum(int(scratch.load(kind, at)[0]) for at in scratch.chunks_with(kind)) / open_cells
    return Tortuosity(math.fsum(sums) / sum(counts) / span, min(least) / span, porosity, through)


def _home(client: Client, given: Input, axes: Sequence[int]) -> Path:
    """Name this job's working folder: a temporary one if the workers see it, or by the input."""
    source = Path(given.volume.source).absolute()
    job = (str(Path.home()), str(source), given.moves, given.tiling, bool(given.costs), axes)
    thread_count(client)
    for parent in (Path(tempfile.gettempdir()), source.parent):
        with explaining(parent), tempfile.NamedTemporaryFile(dir=parent) as probe:
            if all(client.run(os.path.exists, probe.name).values()):
                home = parent / f".voxpath-{hashlib.sha256(repr(job).encode()).hexdigest()[:16]}"
                if home.exists() and home.lstat().st_uid != os.stat(probe.name).st_uid:
                    raise FileError(f"{home}: belongs to another user")
                return home
    raise FileError(f"{source}: the workers do not share this machine's storage")
