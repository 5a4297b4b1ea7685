"""What a store records of its run, and whether a later call may go on with it."""

import hashlib
import math
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from voxpath._messages import warn
from voxpath.chunked._bars import Survey
from voxpath.chunked._cluster import Client
from voxpath.chunked._input import ChunkedInputs
from voxpath.chunked._staging import survey
from voxpath.formats.faults import FileError
from voxpath.formats.field_store import FieldStore
from voxpath.formats.outputs.raster import checked_fill
from voxpath.grid import checks
from voxpath.grid.faces import NO_FACES
from voxpath.grid.selection import Selection

_ADVICE = "delete it or choose another output"


def recorded_options(given: ChunkedInputs, limit: float | None, fill: float) -> dict[str, Any]:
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
    if given.open_faces:
        options["open_faces"] = sorted(map(list, given.open_faces))
    return options


def check_resumable(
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
            raise FileError(output, f"was made with other {other}; {_ADVICE}")

    if given.radius and store.radius and store.has_older_format and store.is_finished:
        raise FileError(output, f"was made with an older rule for a radius; {_ADVICE}")
    check_same({"fill": None, "radius": None, "open_faces": None} | options)
    if store.moves().shear != given.moves.shear:
        raise FileError(output, f"was made with other shear; {_ADVICE}")
    if not (_is_left_by_older_release(store) or store.has_frame(given.volume.frame)):
        raise FileError(output, "has other axes, units or origin; choose another output")
    found = survey(client, given, store.path.parent, is_kept=False)
    check_same({"input": f"{found.fingerprint:064x}"})
    return found


def under_its_own_rules(given: ChunkedInputs, store: FieldStore) -> ChunkedInputs:
    """Return what this call meant to an older release, if that left the store unfinished.

    It stepped through faces in an image, had another rule for a radius, and may have read less from
    the same file, such as no shear or coordinates.
    """
    if not _is_left_by_older_release(store):
        return given
    volume, moves, made = given.volume, given.moves, store.moves()
    has_files_spacing = volume.stated_frame and volume.stated_frame.spacing == volume.frame.spacing
    is_new_default = moves.is_any_angle and not given.are_neighbours_named
    moves = replace(
        moves,
        neighbours=2 * given.tiling.axes if is_new_default else moves.neighbours,
        spacing=made.spacing if has_files_spacing else moves.spacing,
        shear=made.shear,
    )
    return replace(given, moves=moves, open_faces=NO_FACES, has_old_radius=given.radius > 0)


def tell_of_older_rules(asked: ChunkedInputs, kept: ChunkedInputs, output: Path) -> None:
    differs = {
        f"{kept.moves.neighbours} neighbours": kept.moves.neighbours != asked.moves.neighbours,
        "spacing": kept.moves.spacing != asked.moves.spacing,
        "right angles": kept.moves.shear != asked.moves.shear,
        "older rule for a radius": kept.has_old_radius,
    }
    if rules := " and ".join(rule for rule, is_other in differs.items() if is_other):
        warn(f"{output.name}: goes on with the {rules} that it began with")


def _is_left_by_older_release(store: FieldStore) -> bool:
    return store.has_older_format and not store.is_finished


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
