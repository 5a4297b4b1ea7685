"""A field, from a file to a store that a later run can resume."""

import hashlib
import math
import os
import shutil
from pathlib import Path
from typing import Any

import numpy as np

from voxpath.chunked._claims import claimed, is_in_use
from voxpath.chunked._cluster import Client, Task, run_all
from voxpath.chunked._flooding import ChunkedFlood, write_chunk
from voxpath.chunked._input import ChunkedInputs
from voxpath.chunked._scratch import Scratch, working_in
from voxpath.chunked._settling import settle
from voxpath.chunked._staging import is_staged, stage, survey
from voxpath.chunked._tiling import Chunk, around
from voxpath.formats.faults import FileError
from voxpath.formats.field_store import FieldStore
from voxpath.formats.outputs.raster import checked_fill
from voxpath.formats.outputs.whole_file import whole_file
from voxpath.grid import checks
from voxpath.grid.selection import Selection
from voxpath.scene.seeds import SeedTally


def write_field(
    client: Client,
    given: ChunkedInputs,
    sources: Selection,
    output: Path,
    limit: float | None,
    fill: float,
) -> SeedTally:
    """Make or finish the store. Return the tally of the seeds, which is empty without any."""
    farthest, store = checks.checked_limit(limit), FieldStore(output.absolute())
    if output.suffix.lower() != ".zarr":
        raise FileError(output, "a field that is made chunk by chunk must end in .zarr")
    options = _recorded_options(given, sources, limit, fill)

    def flood_in(folder: Path) -> ChunkedFlood:
        unit = given.moves.spacing[0] if given.moves.has_even_spacing else 1.0
        return ChunkedFlood(
            "border",
            Scratch(folder, given.tiling),
            given.moves,
            has_costs=bool(given.costs),
            unit=unit,
            limit=farthest,
            keeps_routes=True,
            has_seeds=bool(given.seeds),
        )

    first = given.tiling.chunks_touching(sources)
    with working_in(output):
        if is_resumed := os.path.lexists(output):
            _check_resumable(output, store, given, options)
            found = survey(client, given, sources, store.path.parent)
            _check_same(output, store, {"input": f"{found.fingerprint:064x}"})
            first |= found.seeded_chunks
        else:
            inputs = [*given.files, *(given.seeds.files if given.seeds else ())]
            with whole_file(output, inputs, is_store=True) as draft:
                flood = flood_in(FieldStore(draft).own_folder / "work")
                flood.scratch.folder.mkdir(parents=True)
                found = stage(client, given, sources, flood.scratch)
                first |= found.seeded_chunks
                run = {**options, "input": f"{found.fingerprint:064x}"}
                shape, side, frame = given.tiling.shape, given.tiling.side, given.volume.frame
                has_costs = bool(given.costs)
                FieldStore(draft).create(shape, side, frame, has_costs, given.radius, fill, run)
        _check_not_in_use(output, store)
        if not store.is_finished:
            with claimed(store.own_folder, "work") as folder:
                flood = flood_in(folder)
                if is_resumed and not is_staged(given, flood.scratch):
                    stage(client, given, sources, flood.scratch)
                reached = settle(client, flood, sources, first)
                _write(client, flood, sources, first, reached, store)
        for leftover in store.own_folder.glob("work*"):
            shutil.rmtree(leftover)
    return found.seeds


def _recorded_options(
    given: ChunkedInputs, sources: Selection, limit: float | None, fill: float
) -> dict[str, Any]:
    """Return what a store records of its run, so that only the same call resumes it."""
    options = {
        "shape": list(given.tiling.shape),
        "chunk": given.tiling.side,
        "neighbours": given.moves.neighbours,
        "cut_corners": given.moves.cut_corners,
        "spacing": list(given.moves.spacing),
        "sources": _fingerprint(sources),
        "limit": None if checks.checked_limit(limit) == math.inf else float(limit or 0),
    }
    if checked_fill(fill) != math.inf:
        options["fill"] = str(fill)  # JSON has no NaN
    if given.radius:
        options["radius"] = given.radius
    return options


def _check_resumable(
    output: Path, store: FieldStore, given: ChunkedInputs, options: dict[str, Any]
) -> None:
    """Make the checks that need no pass over the input."""
    _check_same(output, store, {"fill": None, "radius": None} | options)
    if not store.has_frame(given.volume.frame):
        raise FileError(output, "has other axes, units or origin; choose another output")
    _check_not_in_use(output, store)


def _check_not_in_use(output: Path, store: FieldStore) -> None:
    if any(map(is_in_use, store.own_folder.glob("work*"))):
        raise FileError(output, "another run is making it now; wait for that, or stop it")


def _fingerprint(sources: Selection) -> str:
    """Hash the sources as format 1 does: sorted rows of indices, with -1 for a `:`.

    A mask, or a slice that such a row cannot express, is added to the hash after them.
    """
    rows, others = [sources.listed], set()
    for index in sources.slices:
        row = [-1 if part == slice(None) else part for part in index]
        if all(isinstance(part, int) for part in row):
            rows.append(np.array([row]))
        else:
            others.add(repr(sources.ranges(index)))
    digest = hashlib.sha256(np.unique(np.concatenate(rows), axis=0).astype("<i8").data)
    digest.update("".join(sorted(others)).encode())
    if sources.mask is not None:
        digest.update(np.packbits(sources.mask).data)
    return digest.hexdigest()


def _check_same(output: Path, store: FieldStore, expected: dict[str, Any]) -> None:
    if not store.is_ours:
        raise FileError(output, "exists, and voxpath did not make it; choose another output")
    store.check_format()
    recorded = store.record().get("run")
    if not recorded:
        raise FileError(output, "holds a field from another run; choose another output")
    if other := [name for name, value in expected.items() if recorded.get(name) != value]:
        raise FileError(
            output, f"was made with other {' and '.join(other)}; delete it or choose another output"
        )


def _write(
    client: Client,
    flood: ChunkedFlood,
    sources: Selection,
    first: set[Chunk],
    reached: set[Chunk],
    store: FieldStore,
) -> None:
    tiling, written = flood.scratch.tiling, flood.scratch.chunks_with("written")
    has_radius = store.radius > 0

    def task_for(chunk: Chunk) -> Task:
        own = sources.within(tiling.box(chunk)) if chunk in first else None
        near = reached.intersection(around(chunk))
        return write_chunk, flood, chunk, own, near, store.path, has_radius

    tasks = (task_for(chunk) for chunk in tiling.chunks() if chunk not in written)
    for _ in run_all(client, tasks, "Writing", math.prod(tiling.counts) - len(written)):
        pass
    store.finish()
