"""Tortuosity, from a file: one flood inwards for the lengths, and one back for what is joined."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

from voxpath import formats
from voxpath.chunked._cluster import Client, run_all, thread_count
from voxpath.chunked._flooding import ChunkedFlood, sum_face
from voxpath.chunked._scratch import Scratch, take_over, working_in
from voxpath.chunked._settling import mark_sources_due, settle
from voxpath.chunked._staging import DEFAULT_CHUNK, Input, checked_input, stage
from voxpath.formats.faults import FileError
from voxpath.formats.openness import Open
from voxpath.formats.volume import FilePath
from voxpath.grid import Tortuosity, checks
from voxpath.grid.selection import Selection
from voxpath.grid.tortuosity import summarise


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
    axes = [checks.checked_axis(axis, given.tiling.shape) for axis in axes]
    home, no_sources = _home(client, given, axes), Selection(given.tiling.shape)
    with working_in(home):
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
    inlet, outlet = (Selection.face(tiling.shape, axis, at) for at in (0, tiling.shape[axis] - 1))
    far_face = 2 * axis + 1
    inward = ChunkedFlood(f"in{axis}", scratch, moves, bool(given.costs), moves.spacing[axis])
    mark_sources_due(inward, inlet)
    settle(client, inward, inlet)

    def count_through() -> int:
        joins, joined_to = moves.simplest_that_join_alike(), (inward.name, far_face)
        back = ChunkedFlood(f"back{axis}", scratch, joins, False, 1.0, joined_to=joined_to)
        mark_sources_due(back, outlet)
        settle(client, back, outlet)
        kind = f"{back.name}-count"
        return sum(int(scratch.load(kind, chunk)[0]) for chunk in scratch.chunks_with(kind))

    last_chunks = sorted(tiling.chunks_touching(outlet))
    tasks = ((sum_face, inward, chunk, far_face) for chunk in last_chunks)
    last_face = run_all(client, tasks, "Measuring", len(last_chunks))
    return summarise(tiling.shape, axis, open_cells, last_face, count_through)


def _home(client: Client, given: Input, axes: Sequence[int]) -> Path:
    """Name this job's working folder: a temporary one if the workers see it, or by the input."""
    source = Path(given.volume.source).absolute()
    job = (str(Path.home()), str(source), given.moves, given.tiling, bool(given.costs), axes)
    thread_count(client)
    for parent in (Path(tempfile.gettempdir()), source.parent):
        with working_in(parent), tempfile.NamedTemporaryFile(dir=parent) as probe:
            if all(client.run(os.path.exists, probe.name).values()):
                home = parent / f".voxpath-{hashlib.sha256(repr(job).encode()).hexdigest()[:16]}"
                if home.exists() and home.lstat().st_uid != os.stat(probe.name).st_uid:
                    raise FileError(f"{home}: belongs to another user")
                return home
    raise FileError(f"{source}: the workers do not share this machine's storage")
