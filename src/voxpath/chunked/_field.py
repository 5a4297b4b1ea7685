"""A field, from a file to a store that a later run can resume."""

import hashlib
import math
import os
import shutil
from pathlib import Path
from typing import Any

import numpy as np

from voxpath.chunked._bars import Survey
from voxpath.chunked._claims import claimed, is_in_use
from voxpath.chunked._cluster import Client, Task, run_all
from voxpath.chunked._flooding import ChunkedFlood, write_chunk
from voxpath.chunked._input import ChunkedInputs
from voxpath.chunked._scratch import Scratch, working_in
from voxpath.chunked._settling import settle
from voxpath.chunked._staging import is_staged, survey
from voxpath.chunked._tiling import Chunk, around
from voxpath.formats.faults import FileError
from voxpath.formats.field_store import FieldStore
from voxpath.formats.outputs.raster import checked_fill
from voxpath.formats.outputs.whole_file import whole_file
from voxpath.grid import checks
from voxpath.grid.selection import Selection
from voxpath.scene.seeds import SeedTally


def write_field(
    client: Client, given: ChunkedInputs, output: Path, limit: float | None, fill: float
) -> SeedTally:
    """Make or finish the store. Return the tally of the seeds, which is empty without any."""
    farthest, store = checks.checked_limit(limit), FieldStore(output.absolute())
    if output.suffix.lower() != ".zarr":
        raise FileError(output, "a field that is made chunk by chunk must end in .zarr")
    options = _recorded_options(given, limit, fill)
    with working_in(output):
        if is_resumed := os.path.lexists(output):
            found = _check_resumable(client, given, output, options)
        else:
            found = _begin(client, given, output, options, fill)
        _check_not_in_use(output, store)
        if not store.is_finished:
            with claimed(store.own_folder, "work") as folder:
                scratch, moves = Scratch(folder, given.tiling), given.moves
                if is_resumed and not is_staged(given, scratch):
                    survey(client, given, folder, is_kept=True)
                flood = ChunkedFlood(
                    "border",
                    scratch,
                    moves,
                    has_costs=bool(given.costs),
                    unit=moves.spacing[0] if moves.has_even_spacing else 1.0,
                    limit=farthest,
                    keeps_routes=True,
                    has_seeds=bool(given.seeds),
                )
                first = given.tiling.chunks_touching(given.sources) | found.seeded_chunks
                reached = settle(client, flood, given.sources, first)
                _write(client, flood, given.sources, first, reached, store)
        for leftover in store.own_folder.glob("work*"):
            shutil.rmtree(leftover)
    return found.seeds


def _begin(
    client: Client, given: ChunkedInputs, output: Path, options: dict[str, Any], fill: float
) -> Survey:
    """Make an unfinished store, which appears only once the input is staged in it."""
    inputs = [*given.files, *(given.seeds.files if given.seeds else ())]
    with whole_file(output, inputs, is_store=True) as draft:
        store, tiling = FieldStore(draft), given.tiling
        (folder := store.own_folder / "work").mkdir(parents=True)
        found = survey(client, given, folder, is_kept=True)
        run = options | {"input": f"{found.fingerprint:064x}"}
        record = {"costs": bool(given.costs), "radius": given.radius, "run": run}
        store.create(tiling.shape, tiling.side, given.volume.frame, fill, record)
    return found


def _recorded_options(given: ChunkedInputs, limit: float | None, fill: float) -> dict[str, Any]:
    """Return what a store records of its run, so that only the same call resumes it."""
    options = {
        "shape": list(given.tiling.shape),
        "chunk": given.tiling.side,
        "neighbours": given.moves.neighbours,
        "cut_corners": given.moves.cut_corners,
        "spacing": list(given.moves.spacing),
        "sources": _fingerprint(given.sources),
        "limit": None if checks.checked_limit(limit) == math.inf else float(limit or 0),
    }
    if checked_fill(fill) != math.inf:
        options["fill"] = str(fill)  # JSON has no NaN
    if given.radius:
        options["radius"] = given.radius
    return options


def _check_resumable(
    client: Client, given: ChunkedInputs, output: Path, options: dict[str, Any]
) -> Survey:
    """Refuse a store that this call did not begin. The pass over the input is slow, so is last."""
    store = FieldStore(output.absolute())
    if not store.is_ours:
        raise FileError(output, "exists, and voxpath did not make it; choose another output")
    store.check_format()
    if not (recorded := store.record().get("run")):
        raise FileError(output, "holds a field from another run; choose another output")

    def check_same(expected: dict[str, Any]) -> None:
        if other := " and ".join(key for key in expected if recorded.get(key) != expected[key]):
            raise FileError(
                output, f"was made with other {other}; delete it or choose another output"
            )

    check_same({"fill": None, "radius": None} | options)
    if not store.has_frame(given.volume.frame):
        raise FileError(output, "has other axes, units or origin; choose another output")
    _check_not_in_use(output, store)
    found = survey(client, given, store.path.parent, is_kept=False)
    check_same({"input": f"{found.fingerprint:064x}"})
    return found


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


def _write(
    client: Client,
    flood: ChunkedFlood,
    sources: Selection,
    first: set[Chunk],
    reached: set[Chunk],
    store: FieldStore,
) -> None:
    tiling, written = flood.scratch.tiling, flood.scratch.chunks_with("written")

    def task_for(chunk: Chunk) -> Task:
        own = sources.within(tiling.box(chunk)) if chunk in first else None
        near = reached.intersection(around(chunk))
        return write_chunk, flood, chunk, own, near, store

    tasks = (task_for(chunk) for chunk in tiling.chunks() if chunk not in written)
    for _ in run_all(client, tasks, "Writing", math.prod(tiling.counts) - len(written)):
        pass
    store.finish()
