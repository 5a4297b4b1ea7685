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

from voxpath._messages import warn
from voxpath.chunked._any_angle import lengths
from voxpath.chunked._any_angle.rounds import settle_in_rounds
from voxpath.chunked._bars import Survey
from voxpath.chunked._claims import claimed, is_in_use
from voxpath.chunked._cluster import Client, Task, run_all
from voxpath.chunked._flooding import ChunkedFlood, write_chunk
from voxpath.chunked._input import ChunkedInputs
from voxpath.chunked._scratch import Scratch, working_in
from voxpath.chunked._settling import settle
from voxpath.chunked._staging import is_staged, survey
from voxpath.chunked._tiling import Chunk, around
from voxpath.formats.faults import UNWRITABLE, FileError
from voxpath.formats.field_store import FORMAT, FieldStore
from voxpath.formats.outputs.raster import checked_fill
from voxpath.formats.outputs.whole_file import whole_file
from voxpath.grid import checks
from voxpath.grid.selection import Selection
from voxpath.scene.seeds import SeedTally


def write_field(
    client: Client, given: ChunkedInputs, output: Path, limit: float | None, fill: float
) -> SeedTally:
    """Make or finish the store. Return the tally of the seeds, which is empty without any."""
    farthest, store = checks.checked_limit(limit), FieldStore.at(output.absolute())
    if output.suffix.lower() != ".zarr":
        raise FileError(output, "a field that is made chunk by chunk must end in .zarr")
    given.volume.frame.check_place()
    with working_in(output), _alone_on(output):
        if is_resumed := os.path.lexists(output):
            given = _under_its_own_rules(given, store)
            found = _check_resumable(client, given, output, _recorded_options(given, limit, fill))
        else:
            found = _begin(client, given, output, _recorded_options(given, limit, fill), fill)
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
                search = _search_any_angle if moves.is_any_angle else _search
                _write(client, scratch, store, search(client, flood, given.sources, first, store))
        for leftover in store.own_folder.glob("work*"):
            shutil.rmtree(leftover)
    return found.seeds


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
        record["neighbours"] = given.moves.is_any_angle and "any"
        store.create(tiling.shape, tiling.side, given.volume.frame, fill, record | {"run": run})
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
    store = FieldStore.at(output.absolute())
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
    if store.moves().shear != given.moves.shear:
        raise FileError(output, "was made with other shear; delete it or choose another output")
    if not (_is_left_by_older_release(store) or store.has_frame(given.volume.frame)):
        raise FileError(output, "has other axes, units or origin; choose another output")
    found = survey(client, given, store.path.parent, is_kept=False)
    check_same({"input": f"{found.fingerprint:064x}"})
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


def _is_left_by_older_release(store: FieldStore) -> bool:
    return store.is_ours and store.record()["format"] in range(FORMAT) and not store.is_finished


def _under_its_own_rules(given: ChunkedInputs, store: FieldStore) -> ChunkedInputs:
    """An older release may have read less from the same file, such as no shear or coordinates."""
    if not _is_left_by_older_release(store):
        return given
    volume, made = given.volume, store.moves()
    has_files_spacing = volume.stated_frame and volume.stated_frame.spacing == volume.frame.spacing
    spacing = made.spacing if has_files_spacing else given.moves.spacing
    moves = replace(given.moves, spacing=spacing, shear=made.shear)
    if moves != given.moves:
        warn(f"{store.path.name}: goes on with the spacing and right angles that it began with")
    return replace(given, moves=moves)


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
