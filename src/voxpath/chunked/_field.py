"""A field, from a file to a store that a later run can resume."""

import hashlib
import math
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from voxpath.chunked._any_angle import lengths
from voxpath.chunked._any_angle.rounds import settle_in_rounds
from voxpath.chunked._bars import Survey
from voxpath.chunked._claims import claimed, is_in_use
from voxpath.chunked._cluster import Client, Task, run_all
from voxpath.chunked._flooding import ChunkedFlood, write_chunk
from voxpath.chunked._input import ChunkedInputs
from voxpath.chunked._resuming import (
    check_resumable,
    recorded_options,
    tell_of_older_rules,
    under_its_own_rules,
)
from voxpath.chunked._scratch import Scratch, working_in
from voxpath.chunked._settling import settle
from voxpath.chunked._staging import is_staged, survey
from voxpath.chunked._tiling import Chunk, around
from voxpath.formats.faults import UNWRITABLE, FileError
from voxpath.formats.field_store import FieldStore
from voxpath.formats.outputs.whole_file import whole_file
from voxpath.grid import boxes, checks, faces
from voxpath.grid.boxes import Box
from voxpath.grid.selection import Selection
from voxpath.scene.seeds import SeedTally, marked_cells


def write_field(
    client: Client, given: ChunkedInputs, output: Path, limit: float | None, fill: float
) -> SeedTally:
    """Make or finish the store. Return the tally of the seeds, which is empty without any."""
    farthest, store = checks.checked_limit(limit), FieldStore.at(output.absolute())
    if output.suffix.lower() != ".zarr":
        raise FileError(output, "a field that is made chunk by chunk must end in .zarr")
    given.volume.frame.check_place()
    asked = given = replace(given, open_faces=_faces_named_whole(given))
    with working_in(output), _alone_on(output):
        if is_resumed := os.path.lexists(output):
            given = under_its_own_rules(asked, store)
            found = check_resumable(client, given, output, recorded_options(given, limit, fill))
            tell_of_older_rules(asked, given, output)
        else:
            found = _begin(client, given, output, recorded_options(given, limit, fill), fill)
        if not store.is_finished:
            with claimed(store.own_folder, "work") as folder:
                scratch = Scratch(folder, given.tiling)
                if is_resumed and not is_staged(given, scratch):
                    survey(client, given, folder, is_kept=True)
                first = given.tiling.chunks_touching(given.sources) | found.seeded_chunks
                flood = _flood(given, scratch, farthest)
                search = _search_any_angle if given.moves.is_any_angle else _search
                _write(client, scratch, store, search(client, flood, given.sources, first, store))
        for leftover in store.own_folder.glob("work*"):
            shutil.rmtree(leftover)
    return found.seeds


def _faces_named_whole(given: ChunkedInputs) -> faces.Faces:
    """Return the faces that the sources or the seeds cover, which are no walls to a ball."""
    if not given.radius:
        return faces.NO_FACES
    if not (seeds := given.seeds):
        return faces.named_whole(given.sources)
    shape, sides = seeds.shape, [given.tiling.side] * given.tiling.axes

    def is_covered(face: Box) -> bool:
        return all(marked_cells(seeds.values[box]).all() for box in boxes.tiles_in(face, sides))

    walls = faces.walls_of(shape, faces.NO_FACES)
    return frozenset(face for face in walls if is_covered(faces.cells_by(face, shape)))


def _begin(
    client: Client, given: ChunkedInputs, output: Path, options: dict[str, Any], fill: float
) -> Survey:
    """Make an unfinished store, which appears only once the input is staged in it."""
    inputs = [*given.files, *(given.seeds.files if given.seeds else ())]
    with whole_file(output, inputs, is_store=True) as draft:
        store, tiling = FieldStore.at(draft), given.tiling
        (folder := store.own_folder / "work").mkdir(parents=True)
        found = survey(client, given, folder, is_kept=True)
        run = options | {"input": f"{found.fingerprint:064x}"}
        record = {"costs": bool(given.costs), "radius": given.radius, "shear": given.moves.shear}
        rule = {"neighbours": given.moves.is_any_angle and "any", "run": run}
        store.create(tiling.shape, tiling.side, given.volume.frame, fill, record | rule)
    return found


@contextmanager
def _alone_on(output: Path) -> Iterator[None]:
    """Claim a folder beside the store, since that does not exist while the input is first read."""
    target = output.resolve()
    if not target.parent.is_dir():
        raise FileError(output, f"{UNWRITABLE}: there is no folder {target.parent}")
    prefix = f".voxpath-{hashlib.sha256(os.fsencode(target.name)).hexdigest()[:16]}"
    with claimed(target.parent, prefix) as ours:
        try:
            if any(is_in_use(claim) for claim in target.parent.glob(f"{prefix}*") if claim != ours):
                raise FileError(output, "a run that makes it is under way; wait for it, or stop it")
            yield
        finally:
            ours.rmdir()


def _flood(given: ChunkedInputs, scratch: Scratch, limit: float) -> ChunkedFlood:
    moves, sources = given.moves, given.sources
    listed = np.unique(sources.listed, axis=0)
    is_alone = len(listed) == 1 and not sources.slices and sources.mask is None
    return given.flood(
        "border",
        scratch,
        unit=moves.spacing[0] if moves.has_even_spacing else 1.0,
        limit=limit,
        keeps_routes=True,
        has_seeds=bool(given.seeds),
        only_source=tuple(listed[0].tolist()) if is_alone else (),
    )


def _search(
    client: Client, flood: ChunkedFlood, sources: Selection, first: set[Chunk], store: FieldStore
) -> Callable[[Chunk], Task]:
    """Settle the flood. Return what makes the task that stores a chunk."""
    reached = settle(client, flood, sources, first)

    def task_for(chunk: Chunk) -> Task:
        own = sources.within(flood.scratch.tiling.box(chunk)) if chunk in first else None
        return write_chunk, flood, chunk, own, reached.intersection(around(chunk)), store

    return task_for


def _search_any_angle(
    client: Client, flood: ChunkedFlood, sources: Selection, first: set[Chunk], store: FieldStore
) -> Callable[[Chunk], Task]:
    records = settle_in_rounds(client, flood, sources, first)
    lengths.measure_entries(client, records)
    return lambda chunk: (lengths.write_chunk, records.near({chunk}), chunk, store)


def _write(
    client: Client, scratch: Scratch, store: FieldStore, task_for: Callable[[Chunk], Task]
) -> None:
    tiling, written = scratch.tiling, scratch.chunks_with("written") & store.whole_chunks()
    tasks = (task_for(chunk) for chunk in tiling.chunks() if chunk not in written)
    for _ in run_all(client, tasks, "Writing", math.prod(tiling.counts) - len(written)):
        pass
    store.finish()
