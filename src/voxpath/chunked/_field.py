"""A field, from a file to a store that a later run can resume."""

import hashlib
import math
import os
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from voxpath import _cells, _regions, formats
from voxpath._regions import Regions
from voxpath.chunked._cluster import Client, run_all
from voxpath.chunked._scratch import Scratch, explaining, take_over
from voxpath.chunked._search import Search, write_chunk
from voxpath.chunked._settling import mark_sources_due, settle
from voxpath.chunked._staging import DEFAULT_CHUNK, Input, checked_input, stage
from voxpath.formats.faults import FileError, naming
from voxpath.formats.field_store import FieldStore
from voxpath.formats.openness import Open
from voxpath.formats.volume import FilePath


def field(
    path: FilePath,
    sources: Any,
    output: FilePath,
    *,
    client: Client,
    open: Open = None,
    array: str | None = None,
    neighbours: int | None = None,
    cut_corners: bool = False,
    spacing: Sequence[float] | None = None,
    cost: FilePath | None = None,
    limit: float | None = None,
    chunk: int = DEFAULT_CHUNK,
) -> None:
    """Write the distance from the nearest source to every cell, as a Zarr array at `output`.

    `sources` is a cell or a sequence of cells, in which a slice means every index:
    `np.s_[0, :, :]` is a face. The other options are those of `voxpath.load` and `Grid.field`.
    The same call resumes a run that was stopped.
    """
    volume = formats.read_one(path, array=array)
    given = checked_input(volume, open, volume.moves(neighbours, cut_corners, spacing), cost, chunk)
    regions = _regions.checked(sources, volume.shape, "source")
    write_field(client, given, regions, Path(output), limit)


def write_field(
    client: Client, given: Input, regions: Regions, output: Path, limit: float | None
) -> None:
    farthest, store = _cells.checked_limit(limit), FieldStore(output.absolute())
    if output.suffix.lower() != ".zarr":
        raise FileError(f"{output}: a field that is made chunk by chunk must end in .zarr")
    options = {
        "shape": list(given.tiling.shape),
        "chunk": given.tiling.side,
        "neighbours": given.moves.neighbours,
        "cut_corners": given.moves.cut_corners,
        "spacing": list(given.moves.spacing),
        "sources": hashlib.sha256(np.unique(regions.rows, axis=0).astype("<i8").data).hexdigest(),
        "limit": None if farthest == math.inf else float(limit or 0),
    }

    def search_in(folder: Path) -> Search:
        unit = given.moves.spacing[0] if given.moves.even else 1.0
        scratch = Scratch(folder, given.tiling)
        return Search("border", scratch, given.moves, bool(given.costs), unit, farthest)

    with explaining(output):
        if os.path.lexists(output):
            _check_same(output, store, options)
            survey = stage(client, given, regions, None)
            _check_same(output, store, {"input": f"{survey.fingerprint:064x}"})
        else:
            inputs = [volume.source for volume in (given.volume, given.costs) if volume]
            with formats.whole_file(output, inputs) as draft:
                search = search_in(FieldStore(draft).own_folder / "work")
                search.scratch.folder.mkdir(parents=True)
                survey = stage(client, given, regions, search.scratch)
                mark_sources_due(search, regions)
                FieldStore(draft).create(
                    given.tiling.shape,
                    given.tiling.side,
                    given.moves.spacing,
                    given.volume.unit,
                    has_costs=bool(given.costs),
                    run={**options, "input": f"{survey.fingerprint:064x}"},
                )
        if not store.is_finished:
            _finish(client, search_in(take_over(store.own_folder)), regions, store)
        for leftover in store.own_folder.glob("work*"):
            shutil.rmtree(leftover)


def _check_same(output: Path, store: FieldStore, expected: dict[str, Any]) -> None:
    if not store.is_ours:
        raise FileError(f"{output}: exists, and voxpath did not make it; choose another output")
    with naming(str(output)):
        store.check_format()
    recorded = store.mark().get("run")
    if not recorded:
        raise FileError(f"{output}: holds a field from another run; choose another output")
    if other := [name for name, value in expected.items() if recorded.get(name) != value]:
        raise FileError(
            f"{output}: was made with other {' and '.join(other)}; "
            "delete it or choose another output"
        )


def _finish(client: Client, search: Search, regions: Regions, store: FieldStore) -> None:
    settle(client, search, regions)
    tiling, written = search.scratch.tiling, search.scratch.chunks_with("written")
    tasks = (
        (write_chunk, search, chunk, regions.touching(tiling.box(chunk)), store.path)
        for chunk in tiling.chunks()
        if chunk not in written
    )
    for _ in run_all(client, tasks, "Writing", math.prod(tiling.counts) - len(written)):
        pass
    store.finish()
