"""What a worker does with one chunk: search it, with the kernels that `Grid` uses."""

import hashlib
import math
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from distributed import get_worker

from voxpath import _cells
from voxpath._regions import Regions
from voxpath.chunked._cluster import COMPILING
from voxpath.chunked._scratch import Array, Scratch, border_of
from voxpath.chunked._tiling import FACES, INTERIOR, Chunk, Contact
from voxpath.formats.field_store import FieldStore
from voxpath.formats.volume import WHOLE
from voxpath.moves import Moves

if TYPE_CHECKING:
    from voxpath._kernels.floods import Flood

# Gains below this share are rounding, and not worth another search.
_ROUNDING = 1e-13


@dataclass(frozen=True)
class Search:
    """One flood of the whole volume. Its borders are scratch files of the kind `name`."""

    name: str
    scratch: Scratch
    moves: Moves
    has_costs: bool
    unit: float  # distances are kept in multiples of this
    limit: float = math.inf
    # To ask only what is joined: another search and its face, whose reached cells are the sources.
    joined_to: tuple[str, int] | None = None


class Outcome(NamedTuple):
    border_digest: bytes
    improvable: dict[Chunk, float]  # neighbours, with the least distance that each could gain


class _Found(NamedTuple):
    distances: Array  # of the chunk and its halo, less `base`
    base: float
    halo: list[tuple[Contact, Array]]
    flood: "Flood"


def update_border(search: Search, chunk: Chunk, sources: Regions) -> Outcome:
    """Search a chunk and publish its border. Doing so twice does no harm."""
    found = _flood(search, chunk, sources)

    def absolute(distances: Array) -> Array:
        if search.joined_to:
            return np.where(distances < np.inf, 0.0, np.inf)
        return distances.astype(np.float64) + found.base

    border = absolute(border_of(found.distances[INTERIOR]))
    search.scratch.save(search.name, chunk, border)
    # Overlooking a whole step would let two chunks each name the other as the way back.
    improvable, half_step = {}, found.flood.terrain.shortest_step / search.unit / 2
    for contact, theirs in found.halo:
        ours = absolute(found.distances[contact.ours])
        if (better := ours + np.minimum(ours * _ROUNDING, half_step) < theirs).any():
            improvable[contact.chunk] = float(ours[better].min())
    if search.joined_to:
        reached = np.count_nonzero(found.distances[INTERIOR] < np.inf)
        search.scratch.save(f"{search.name}-count", chunk, np.array([reached]))
    return Outcome(hashlib.sha256(border.data).digest(), improvable)


def write_chunk(search: Search, chunk: Chunk, sources: Regions, store: Path) -> None:
    """Search a chunk whose neighbours' borders are final, and store its part of the field."""
    scratch, extent = search.scratch, search.scratch.tiling.extent(chunk)
    distances, marks = np.full(extent, np.inf, np.float32), np.zeros(extent, np.uint8)
    if scratch.path(search.name, chunk).exists():
        found = _flood(search, chunk, sources)
        for box in _cells.blocks(distances.shape, 1 << 17):
            part = found.distances[INTERIOR][box].astype(np.float64)
            distances[box] = _cells.as_float32((part + found.base) * search.unit)
        marks = found.flood.marks(tuple(slice(1, side + 1) for side in extent))
    is_open = scratch.load_open(chunk, WHOLE)
    FieldStore(store).write(scratch.tiling.box(chunk), distances, marks, is_open)
    scratch.path("written", chunk).touch()


def sum_face(search: Search, chunk: Chunk, face: int) -> tuple[int, float, float]:
    """Return the count, sum and least of the finite distances on a chunk's face."""
    distances = search.scratch.load_face(search.name, chunk, face)
    reached = distances[distances < np.inf]
    return len(reached), float(reached.sum()), float(reached.min(initial=np.inf))


def _flood(search: Search, chunk: Chunk, sources: Regions) -> _Found:
    # Imported here, so that the client never loads Numba.
    from voxpath._kernels import floods, jit, lattice
    from voxpath._kernels.terrain import Terrain

    scratch = search.scratch
    contacts = list(scratch.tiling.contacts(chunk, search.moves))
    # Borders are read first: if another run takes the folder away, what follows fails.
    halo = [(at, scratch.load_face(search.name, at.chunk, at.face)[at.theirs]) for at in contacts]
    is_open, cost = _with_halo(search, chunk, contacts)
    terrain = Terrain.build(is_open, search.moves, cost)

    own = _own_sources(search, chunk, sources) if len(sources.rows) else np.zeros((1, 1, 1), bool)
    numbers = [lattice.open_numbers(terrain.lattice, own, (1, 1, 1))]
    starts = [np.zeros(len(numbers[0]))]
    for contact, theirs in halo:
        first = [
            part.indices(side)[0] for part, side in zip(contact.ours, is_open.shape, strict=True)
        ]
        numbers.append(lattice.open_numbers(terrain.lattice, theirs < np.inf, first))
        starts.append(theirs[theirs < np.inf])
    head_starts, base = np.concatenate(starts), 0.0
    if terrain.counts_steps and len(head_starts):
        base = float(head_starts.min())  # small counts are exact in float32

    with jit.on_compiling(lambda: get_worker().log_event(COMPILING, None)):
        limit = search.limit - base * search.unit
        seeds = np.concatenate(numbers)
        distances, flood = floods.precise_field(
            terrain, seeds, search.unit, head_starts - base, limit
        )
    return _Found(distances, base, halo, flood)


def _own_sources(search: Search, chunk: Chunk, sources: Regions) -> Array:
    own = sources.mask(search.scratch.tiling.box(chunk))
    if search.joined_to:
        name, face = search.joined_to
        own[FACES[face]] &= search.scratch.load_face(name, chunk, face) < np.inf
    return own


def _with_halo(search: Search, chunk: Chunk, contacts: list[Contact]) -> tuple[Array, Array | None]:
    scratch = search.scratch
    parts = [Contact(chunk, 0, WHOLE, INTERIOR), *contacts]
    is_open = np.zeros(np.add(scratch.tiling.extent(chunk), 2), bool)
    for part in parts:
        is_open[part.ours] = scratch.load_open(part.chunk, part.theirs)
    if not search.has_costs:
        return is_open, None
    cost = np.ones(is_open.shape, scratch.load("cost", chunk).dtype)
    for part in parts:
        cost[part.ours] = scratch.load("cost", part.chunk)[part.theirs]
    return is_open, cost
