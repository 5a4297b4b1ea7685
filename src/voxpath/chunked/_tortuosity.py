"""Tortuosity, from a file: one flood inwards for the lengths, and one back for what is joined."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from voxpath.chunked._any_angle.rounds import settle_in_rounds
from voxpath.chunked._bars import Survey
from voxpath.chunked._claims import MACHINE, claimed
from voxpath.chunked._cluster import Client, run_all, wait_for_a_worker
from voxpath.chunked._flooding import ChunkedFlood, read_face
from voxpath.chunked._input import ChunkedInputs
from voxpath.chunked._scratch import Scratch, working_in
from voxpath.chunked._settling import settle
from voxpath.chunked._staging import is_staged, survey
from voxpath.formats.faults import FileError
from voxpath.grid import Tortuosity, faces
from voxpath.grid.selection import Selection
from voxpath.grid.tortuosity import summarise


def measure_tortuosity(
    client: Client, given: ChunkedInputs, axes: Sequence[int]
) -> list[Tortuosity]:
    # Runs that differ in any of these must not discard each other's unfinished work.
    volumes = [at for at in (given.volume, given.costs) if at]
    files = [(*map(os.path.abspath, (at.source, *at.files)), at.choice) for at in volumes]
    job = (MACHINE, Path.home(), files, given.rule, given.moves, given.radius, given.tiling, axes)
    prefix = f".voxpath-{hashlib.sha256(repr(job).encode()).hexdigest()[:16]}"
    with claimed(_shared_folder(client, given, prefix), prefix, 0o700) as home, working_in(home):
        results: list[Tortuosity] = []
        # The faces that a ball crosses are no walls, so each axis has its own usable cells.
        for group in [[axis] for axis in axes] if given.radius else [axes]:
            opened = replace(given, open_faces=faces.across(group[0])) if given.radius else given
            with claimed(home, f"work-{group[0]}") as folder:
                scratch = Scratch(folder, given.tiling)
                found = _staged(client, opened, scratch)
                results += [_along(client, opened, scratch, axis, found) for axis in group]
        shutil.rmtree(home)
    return results


def _staged(client: Client, given: ChunkedInputs, scratch: Scratch) -> Survey:
    """Stage the input, unless a stopped run has left all of the very same."""
    folder = scratch.folder
    # Staging ends by leaving a file that is named for the input's fingerprint.
    if any(folder.glob("input-*")) and is_staged(given, scratch):
        found = survey(client, given, folder, is_kept=False)
        if (folder / f"input-{found.fingerprint:x}").exists():
            return found
    for marker in folder.glob("input-*"):
        marker.unlink()
    shutil.rmtree(folder)
    folder.mkdir()
    try:
        found = survey(client, given, folder, is_kept=True)
    except BaseException:
        if len(list(folder.parent.iterdir())) == 1:  # there is no earlier axis to keep
            shutil.rmtree(folder.parent, ignore_errors=True)
        raise
    (folder / f"input-{found.fingerprint:x}").touch()
    return found


def _along(
    client: Client, given: ChunkedInputs, scratch: Scratch, axis: int, found: Survey
) -> Tortuosity:
    inward = given.flood(f"in{axis}", scratch, given.moves.spacing[axis])
    tiling, moves = given.tiling, inward.moves
    inlet, outlet = (Selection.face(tiling.shape, axis, at) for at in (0, tiling.shape[axis] - 1))
    far_face = 2 * axis + 1
    first, last = tiling.chunks_touching(inlet), tiling.chunks_touching(outlet)
    if moves.is_any_angle:
        records = settle_in_rounds(client, inward, inlet, first)
        last_chunks = last & records.versions.keys()
        saving = ((records.near({chunk}).save_plain_border, chunk) for chunk in last_chunks)
        for _ in run_all(client, saving, "Measuring", len(last_chunks)):
            pass
    else:
        last_chunks = last & settle(client, inward, inlet, first)

    def count_through() -> int:
        joins, joined_to = moves.simplest_that_join_alike(), (inward.name, far_face)
        back = ChunkedFlood(f"back{axis}", scratch, joins, False, 1.0, joined_to=joined_to)
        joined = settle(client, back, outlet, last_chunks)
        return sum(int(scratch.load(f"{back.name}-count", chunk)[0]) for chunk in joined)

    tasks = ((read_face, inward, chunk, far_face) for chunk in last_chunks)
    last_face = np.full(np.delete(tiling.shape, axis), np.inf)
    for chunk, distances in run_all(client, tasks, "Measuring", len(last_chunks)):
        box = tiling.box(chunk)
        last_face[box[:axis] + box[axis + 1 :]] = distances.squeeze(axis)
    return summarise(
        tiling.shape,
        moves.metric,
        axis,
        found.sample_cells,
        found.open_cells,
        last_face,
        count_through,
    )


def _shared_folder(client: Client, given: ChunkedInputs, prefix: str) -> Path:
    """Return where to work: the temporary folder if the workers see it, or else by the input."""
    source = Path(given.volume.source).absolute()
    wait_for_a_worker(client)
    for parent in (Path(tempfile.gettempdir()), source.parent):
        with working_in(parent), tempfile.NamedTemporaryFile(dir=parent) as probe:
            if all(client.run(os.path.exists, probe.name).values()):
                for older in parent.glob(f"{prefix}*"):
                    with suppress(FileNotFoundError):  # its run has just ended
                        if older.lstat().st_uid != os.stat(probe.name).st_uid:
                            raise FileError(older, "belongs to another user")
                return parent
    raise FileError(source, "the workers do not share this machine's storage")
